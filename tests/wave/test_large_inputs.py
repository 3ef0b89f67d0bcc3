"""Deep, long and circular code neither crashes the wave rules nor hides a fault."""

import json

import pytest

from tests.cases import migrate

FAULT = "__device__ int fault(bool p) { unsigned m = __ballot(p); return __popc(m); }\n"


def failing_lines(root, text):
    (root / "code.hip").write_text(text)
    findings = json.loads(migrate(root, "--output-format", "json").stdout)["findings"]
    return [finding["line"] for finding in findings if finding["level"] != "note"]


NO_OPTION = " && ".join(f"!defined(OPT{n})" for n in range(12))
DEEP = {
    "parentheses": "__device__ int f(int v) { return __shfl_down(v, %s1%s); }" % ("(" * 3000, ")" * 3000),  # noqa: UP031
    "sum": "__device__ int f(int v) { return __shfl_down(v, 1" + " + 0" * 3000 + "); }",
    "constants": "constexpr int c0 = 1;"
    + "".join(f"constexpr int c{n + 1} = c{n} * c{n};" for n in range(500))
    + "__device__ int f(int v) { return __shfl_down(v, c500); }",
    "macros in a circle": "#define A B\n#define B A\n#define SHFL(v) SHFL(v)\n"
    "__device__ int f(int v) { return __shfl_down(SHFL(v), A); }",
    "functions in a circle": "__device__ auto ballot_a(bool p) { return ballot_b(p); }"
    "__device__ auto ballot_b(bool p) { return ballot_a(p); }",
    "switches that test each other": "".join(f"#if {NO_OPTION}\n#define OPT{n}\n#endif\n" for n in range(12))
    + "#ifdef OPT3\n#error\n#endif\n",
    "aliases in a circle": "using a_t = b_t; using b_t = a_t; __device__ void f() { a_t m = __ballot(1); }",
}


@pytest.mark.parametrize("name", DEEP)
def test_what_lies_too_deep_is_unknown_and_hides_nothing_else(name, tmp_path):
    assert failing_lines(tmp_path, FAULT + DEEP[name]) == [1]


GROWING = {
    "functions": lambda n: "".join(FAULT.replace("fault", f"f{i}") for i in range(n)),
    "shuffles": lambda n: "__device__ void f(int v) {\n" + "v += __shfl_sync(~0u, v, 1);\n" * n + "}",
    "masks": lambda n: (
        "__device__ void f(int v) {\n"
        + "".join(f"unsigned m{i} = __ballot(v); v += __popc(m{i});\n" for i in range(n))
        + "}"
    ),
    "arrays": lambda n: (
        "__device__ void f() {\n" + "".join(f"float a{i}[warpSize];\n" for i in range(n)) + "}"
    ),
}


@pytest.mark.parametrize("name", GROWING)
def test_no_finding_is_lost_in_a_large_file(name, tmp_path):
    assert len(failing_lines(tmp_path, GROWING[name](400))) == 400
