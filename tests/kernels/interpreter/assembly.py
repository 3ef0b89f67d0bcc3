"""Splits clang's output into kernels: their instructions, labels, settings and arguments."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from .operands import parse_operand

_FLAGS = {"glc", "slc", "dlc", "sc0", "sc1", "nt", "clamp", "gds", "row_mirror", "row_half_mirror"}


@dataclass
class Instruction:
    text: str

    @cached_property
    def opcode(self):
        return re.sub(r"_(e32|e64|sdwa)$", "", self.text.split()[0])

    @cached_property
    def table_entry(self):
        """The opcode, or the name of the form that wraps it."""
        if "::" in self.text:
            return "v_dual"
        return "v_dpp" if self.opcode.endswith("_dpp") else self.opcode

    @cached_property
    def operands(self):
        return [parse_operand(word) for word in self._words if not _is_modifier(word)]

    @cached_property
    def modifiers(self):
        return dict(word.partition(":")[::2] for word in self._words if _is_modifier(word))

    @cached_property
    def halves(self):
        """The two instructions of `v_dual_a ... :: v_dual_b ...`."""
        return [Instruction(half.strip().replace("v_dual_", "v_")) for half in self.text.split("::")]

    @property
    def _words(self):
        return [word.rstrip(",") for word in self.text.split()[1:]]


def _is_modifier(word):
    return word in _FLAGS or re.match(r"\w+:", word)


@dataclass(frozen=True)
class Argument:
    kind: str
    offset: int
    size: int


@dataclass
class Kernel:
    name: str
    target: str
    width: int
    arguments: list[Argument]
    settings: dict[str, int]  # the .amdhsa_ directives, without that prefix
    instructions: list[Instruction] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)


def parse_kernels(assembly):
    target = re.search(r'\.amdgcn_target "\S*--(gfx\w+)', assembly)[1]
    metadata = assembly.partition("amdhsa.kernels:")[2].partition("\namdhsa.")[0]
    kernels = [_parse_kernel(assembly, target, record) for record in re.split(r"(?m)^  - ", metadata)[1:]]
    return {kernel.name: kernel for kernel in kernels}


def _parse_kernel(assembly, target, record):
    name = re.search(r"\.symbol: +(\S+)\.kd", record)[1]
    descriptor = assembly.partition(f".amdhsa_kernel {name}\n")[2].partition(".end_amdhsa_kernel")[0]
    kernel = Kernel(
        name,
        target,
        width=int(_field(record, "wavefront_size")),
        arguments=[
            Argument(_field(entry, "value_kind"), int(_field(entry, "offset")), int(_field(entry, "size")))
            for entry in re.split(r"(?m)^      - (?=\.)", record)[1:]
        ],
        settings={key: int(value) for key, value in re.findall(r"\.amdhsa_(\w+) (\d+)\n", descriptor)},
    )
    body = assembly.partition(f"\n{name}:")[2].partition(".amdhsa_kernel")[0]
    for line in body.splitlines():
        text = line.partition(";")[0].strip()
        if text.endswith(":"):
            kernel.labels[text[:-1]] = len(kernel.instructions)
        elif text and not text.startswith("."):
            kernel.instructions.append(Instruction(text))
    return kernel


def _field(record, key):
    return re.search(rf"\.{key}: +(\S+)", record)[1]
