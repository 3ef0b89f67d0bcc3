"""Shows how the cost grows with the size of one file: python -m benchmarks.growth [SHAPE ...]

Each shape is a piece of text that is repeated. With four times the text, a linear cost is about four times as
high.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.measuring import Case, measure
from migrator.files.reading import MAX_SIZE

_FLAG = "-DKokkos_ARCH_VEGA90A=ON"
_SET = 'set(Kokkos_ARCH_VEGA90A ON CACHE BOOL "")\n'


class Shape(NamedTuple):
    file: str
    piece: str  # `@` stands for the number of the piece
    once: str = ""  # comes before the pieces
    is_filler: bool = False  # the pieces have no finding, so the file is made as large as the limit allows


_SHAPES = frozendict(
    {
        "make-ifeq": Shape(
            "Makefile", "KOKKOS_ARCH = Vega90A\nifeq ($(KOKKOS_ARCH),Vega90A)\nA@ = 1\nendif\n"
        ),
        "shell-variable": Shape("build.sh", "GPU=VEGA90A\ncmake -B b@ -DKokkos_ARCH_$GPU=ON\n"),
        "shell-pins": Shape(
            "build.sh", f"git clone -b 4.1.00 https://github.com/kokkos/kokkos k@\ncmake {_FLAG} k@\n"
        ),
        "cmake-if-set": Shape(
            "gpu.cmake", f"if(MACHINE_@)\n  {_SET}endif()\nif(Kokkos_ARCH_VEGA90A)\nendif()\n"
        ),
        "cpp-conditions": Shape(
            "tile.cpp", "#if defined(KOKKOS_ARCH_VEGA) || defined(KOKKOS_ARCH_NAVI)\n#endif\n"
        ),
        "large-cmake": Shape("gpu.cmake", "if(A@)\nset(B a b c)\nendif()\n", _SET, is_filler=True),
        "large-json": Shape(
            "presets.json", '{"a":["b",@]},\n', '[{"Kokkos_ARCH_VEGA90A": "ON"},\n', is_filler=True
        ),
        "large-python": Shape("build.py", 'f("a",[@])\n', f'run(["cmake", "{_FLAG}"])\n', is_filler=True),
        "large-make": Shape("Makefile", "ifdef A\nB=@\nendif\n", "KOKKOS_ARCH = Vega90A\n", is_filler=True),
        "large-shell": Shape("build.sh", "if a; then b @; fi\n", f"cmake {_FLAG}\n", is_filler=True),
        "large-cpp": Shape(
            "tile.cpp", "#if A@\nint a;\n#endif\n", "#ifdef KOKKOS_ARCH_VEGA90A\n#endif\n", is_filler=True
        ),
    }
)
_PIECES = 500


def _write(shape: Shape, folder: Path, scale: int) -> int:
    """Writes the file at one or four times the smaller size, and returns its size in bytes."""
    count = MAX_SIZE // 4 // (len(shape.piece) + len("1234567")) if shape.is_filler else _PIECES
    text = shape.once + "".join(shape.piece.replace("@", str(number)) for number in range(count * scale))
    return (folder / shape.file).write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shapes", nargs="*", choices=list(_SHAPES))
    command = [sys.executable, "-m", "migrator", "--diff"]
    print(f"| shape | larger file, kB | CPU, s | over a quarter of it | peak MB |\n{'| --- ' * 5}|")
    for name in parser.parse_args().shapes or _SHAPES:
        costs = []
        for scale in (1, 4):
            with TemporaryDirectory() as folder:
                size = _write(_SHAPES[name], Path(folder), scale)
                costs += measure([Case(name, command, Path(folder))], runs=1)
        small, large = costs
        cells = f"{size / 1000:,.0f} | {large.cpu:.2f} | {large.cpu / small.cpu:.1f} | {large.megabytes:.0f}"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
