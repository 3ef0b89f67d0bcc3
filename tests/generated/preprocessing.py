"""Runs cpp on one file under many sets of macros."""

import re
import subprocess

MARK = "next_configuration"


def preprocess(root, path, configurations):
    """What the file becomes under each set of macros, with its white space folded, or else "error".

    One run of cpp includes the file once for each set, since starting cpp takes longer than the work. So
    the file may have an include guard, but no `#pragma once`.
    """
    own_macros = set()
    for file in (root / path).parent.iterdir():
        own_macros.update(re.findall(r"#\s*define\s+(\w+)", file.read_text(encoding="utf-8")))
    lines = []
    for macros in configurations:
        lines += [MARK, f"#warning {MARK}"]
        lines += [f"#define {name} {value}" for name, value in macros.items()]
        lines.append(f'#include "{path}"')
        lines += [f"#undef {name}" for name in (*macros, *own_macros)]
    # Fortran's preprocessor is the traditional one, which keeps a // comment.
    language = ["-traditional-cpp"] if path.endswith(".F90") else ["-x", "c++"]
    done = subprocess.run(
        ["cpp", "-P", "-nostdinc", "-fno-diagnostics-show-caret", *language, "-"],
        input="\n".join(lines) + "\n",
        cwd=root,
        capture_output=True,
        encoding="utf-8",
    )
    outputs, messages = done.stdout.split(MARK)[1:], done.stderr.split(MARK)[1:]
    # A fatal error ends the run early, and counts for all the sets that are left.
    results = ["error"] * len(configurations)
    for index, (output, message) in enumerate(zip(outputs, messages, strict=False)):
        if "error: " not in message:
            results[index] = " ".join(output.split())
    return results
