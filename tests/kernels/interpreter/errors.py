"""The ways in which a run stops early."""


class Unsupported(Exception):
    """The interpreter does not know an instruction, operand or modifier. The kernel may be fine."""


class MemoryFault(Exception):
    """The kernel touched memory outside every buffer."""


class Hang(Exception):
    """The kernel ran past its limit of instructions."""
