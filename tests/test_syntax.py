"""The readers that every language shares: conditionals, CMake's conditions and Spack's specs."""

import pytest

from migrator.languages import Language
from migrator.source import Source
from migrator.syntax import cmake, make, preprocessor, shell
from migrator.syntax.cmake_conditions import cmake_condition
from migrator.syntax.conditions import evaluate
from migrator.syntax.spack_spec import parse_spec, satisfies, specs_in

NESTED = {
    preprocessor: "#if A\none\n#elif B\n#ifdef C\ntwo\n#endif\n#else\nthree\n#endif\nfour\n",
    cmake: "if(A)\none()\nELSEIF(B)\nif(C)\ntwo()\nendif()\nelse()\nthree()\nendif()\nfour()\n",
    make: "ifdef A\none\nelse ifeq (B,1)\n  ifdef C\ntwo\n  endif\nelse\nthree\nendif\nfour\n",
    shell: "if A; then one\nelif B\nthen case $x in C) two;; esac\nelse three # fi\nfi\nfour\n",
}


@pytest.mark.parametrize("reader", NESTED, ids=lambda reader: reader.__name__)
def test_each_language_gives_the_same_guards(reader):
    source = Source("file", NESTED[reader].encode(), Language.TEXT)

    def guards(word):
        found = reader.conditionals(source).guards_at(source.data.index(word))
        texts = ((source.text(opener.start, opener.end), value) for opener, value in found)
        return [(next(letter for letter in "ABC" if letter in text), value) for text, value in texts]

    assert guards(b"one") == [("A", True)]
    assert guards(b"two") == [("C", True), ("B", True), ("A", False)]
    assert guards(b"three") == [("B", False), ("A", False)]
    assert guards(b"four") == []


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("YES OR NO AND NO", 0),  # from left to right
        ("YES OR (NO AND NO)", 1),
        ("NOT NO AND YES", 1),
        ("NOT A STREQUAL B OR YES", 1),
        ("UNKNOWN AND YES", None),
        ("YES YES YES YES", None),
    ],
)
def test_cmake_conditions(condition, expected):
    (command,) = cmake.commands(Source("a.cmake", f"if({condition})".encode(), Language.CMAKE))
    assert evaluate(cmake_condition(command), lambda leaf: {"YES": 1, "NO": 0}.get(leaf.name)) == expected


def test_a_spec_has_a_package_and_dependencies():
    app, compiler, library = parse_spec("app @2: +mpi~x target=a,b %gcc@13 ^hdf5@=1.14 api='v18' other@3")
    assert (app.name, app.versions) == ("app", "2:")
    assert {name: each.value for name, each in app.variants.items()} == {
        "mpi": "true",
        "x": "false",
        "target": "a,b",
    }
    assert (compiler.edge, library.edge, library.versions) == ("%", "^", "=1.14")
    assert library.variants["api"].value == "v18"


def test_specs_are_found_in_a_script():
    text = "spack install é lib \\\n  @4.1 +a && cd lib\nspack add 'app ^lib@:3' my-lib@9 lib-tools@9\n"
    source = Source("a.sh", text.encode(), Language.SHELL)
    found = list(specs_in(source, "lib"))
    assert [each.versions for each in found] == ["4.1", ":3"]
    assert source.data.startswith(b":3", found[1].versions_start)


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [("4", True), ("4.1", True), (":4.1", True), ("4.2:", False), ("3,4.1.00", True), ("develop", False)],
)
def test_a_version_constraint(constraint, expected):
    assert satisfies("4.1.00", constraint) is expected
