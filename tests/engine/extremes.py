"""Files that are extreme in one way, at a given size: name, and content."""

FLAG = "-DKokkos_ARCH_VEGA90A=ON"
SET = 'set(Kokkos_ARCH_VEGA90A ON CACHE BOOL "")\n'
TEST = "defined(KOKKOS_ARCH_VEGA90A)"
HIP = "#include <hip/hip_runtime.h>\n"
MASK = "x = __popc(__ballot(x));"


def long_lines(size):
    words = "word" * 5 + " "
    words *= size // len(words)
    return {
        "a.sh": f"cmake {words}{FLAG}\n",
        "a.cmake": f"set(A {words}) {SET}",
        "Makefile": f"A = {words}\nKOKKOS_ARCH = Vega90A\n",
        "a.cpp": f"/* {words} */ int a;\n#if {TEST}\n#endif\n",
        "a.hip": f'{HIP}__global__ void f(int x) {{ puts("{words}"); {MASK} }}\n',
        "a.py": f'a = ["{words}", "{FLAG}"]\n',
        "a.yml": f"job:\n  script: cmake {words}{FLAG}\n",
        "a.json": f'{{"a": "{words}", "Kokkos_ARCH_VEGA90A": "ON"}}\n',
        "a.md": f"{words}`{FLAG}`\n",
        "Dockerfile": f"FROM a\nRUN cmake {words}{FLAG}\n",
        "Jenkinsfile": f"sh 'cmake {words}{FLAG}'\n",
        "a.dat": f"{words}{FLAG}\n",
    }


def many_findings(count):
    def numbered(text):
        return "".join(text.replace("@", str(number)) for number in range(count))

    return {
        "a.sh": f"cmake {FLAG} ..\n" * count,
        "one-line.sh": f"cmake {FLAG} ..; " * count,
        "a.cmake": SET * count,
        "Makefile": numbered(f"t@:\n\tcmake {FLAG}\n"),
        "a.cpp": f"#if {TEST}\n#endif\n" * count,
        "a.hip": HIP + numbered(f"__global__ void f@(int x) {{ {MASK} }}\n"),
        "a.py": f'run(["cmake", "{FLAG}"])\n' * count,
        "a.yml": numbered(f"job@:\n  script: cmake {FLAG}\n"),
        "a.json": "[" + '{"Kokkos_ARCH_VEGA90A": "ON"},\n' * count + "{}]\n",
        "a.md": f"Run `cmake {FLAG}`.\n\n" * count,
        "Dockerfile": "FROM a\n" + f"RUN cmake {FLAG}\n" * count,
        "Jenkinsfile": f"sh 'cmake {FLAG}'\n" * count,
        "a.dat": f"{FLAG}\n" * count,
    }


def deep_nesting(depth):
    def nested(opener, core, closer):
        return opener * depth + core + closer * depth

    return {
        "a.sh": nested("echo $(", f"cmake {FLAG}", ")") + "\n",
        "if.sh": nested("if true; then\n", f"cmake {FLAG}\n", "fi\n"),
        "a.cmake": f"if({nested('(', 'Kokkos_ARCH_VEGA90A', ')')})\nendif()\n",
        "if.cmake": nested("if(A)\n", SET, "endif()\n"),
        "Makefile": f"A = {nested('$(strip ', FLAG, ')')}\n",
        "if.mk": nested("ifdef A\n", "KOKKOS_ARCH = Vega90A\n", "endif\n"),
        "a.cpp": f"#if {nested('(', TEST, ')')}\n#endif\n",
        "if.cpp": nested("#if A\n", f"#if {TEST}\n#endif\n", "#endif\n"),
        "a.hip": f"{HIP}__global__ void f(int x) {nested('{', MASK, '}')}\n",
        "value.hip": f"{HIP}__global__ void f(int x) {{ x = __popc({nested('(', '__ballot(x)', ')')}); }}\n",
        "a.py": f"a = {nested('[', repr(FLAG), ']')}\n",
        "a.yml": f"a: {nested('[', repr(FLAG), ']')}\n",
        "a.json": nested("[", '{"Kokkos_ARCH_VEGA90A": "ON"}', "]"),
        "Jenkinsfile": nested("stage('a') {\n", f"sh 'cmake {FLAG}'\n", "}\n"),
    }
