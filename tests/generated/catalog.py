"""The forms in forms/*.toml: the pieces that a project is put together from.

A form's text is written for VEGA90A, with VEGA908 as its second GPU, and each project puts its own two GPUs
in their place. `«a¦b»` is one of a and b. These blanks are filled in:

    <configure>   the start of the CMake command that configures Kokkos
    <kokkos>      where Kokkos's source is
    <release>     the pinned release; <minor> is its first two numbers, and <commit> its commit
    <newer>       a release that has the new names

A line of output such as `[tuning] wide` is a probe, and the judge compares the probes.
"""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class SampleForm:
    name: str
    # True if the design lets the tool hold a fix because of this form.
    obstacle: bool = False
    # True if its legacy names may stay as they are, so that they do not count in the share that is fixed.
    needs_no_fix: bool = False
    # How often it is drawn, beside the others of its kind.
    weight: int = 1
    # The traits that it needs, and those that it gives to the other forms. The generator gives these:
    #   cmake, make   the build system; "subdirectory" or "installed" says how CMake gets Kokkos
    #   cmake only, make only
    #   vega          the GPUs are VEGA90A and VEGA908, as written
    needs: list[str] = field(default_factory=list)
    gives: list[str] = field(default_factory=list)

    files: dict[str, str] = field(default_factory=dict)
    # Text for the project's CMakeLists.txt or Makefile, by its place: cmake_early and make_early come before
    # Kokkos, cmake_late and make_late after it, and cmake_kokkos and make_kokkos bring it in.
    slots: dict[str, str] = field(default_factory=dict)
    # Shell commands for the fresh git repository, after its files are added.
    git: list[str] = field(default_factory=list)

    # Builds that the project writes down, as shell steps. Each runs with every value of the variables.
    jobs: list[str] = field(default_factory=list)
    variables: dict[str, list[str]] = field(default_factory=dict)
    # Builds that a user types, or the paths of documents that the user follows.
    commands: list[str] = field(default_factory=list)
    # Shell steps that join a job, before and after its own.
    before: str = ""
    after: str = ""

    # A pin puts Kokkos in a "folder" of the project, or names it in the "environment", or "cmake" fetches it.
    source: str = "folder"
    # The releases that it allows, where "4.3:" is 4.3 and later.
    allows: list[str] = field(default_factory=lambda: ["<release>"])
    # True if the judge must supply the release, because no program here acts on the pin.
    supplied: bool = False
    # The release of the Kokkos tree that the project holds.
    vendored: str = ""

    # C++ to preprocess. Its probe is named "code", and is all that the preprocessor prints.
    code: str = ""
    # The probes that test for both families where nothing handles newer GPUs, and what the test gives.
    newer_gpus_may_get: dict[str, str] = field(default_factory=dict)


@cache
def forms(kind):
    table = tomllib.loads((Path(__file__).with_name("forms") / f"{kind}.toml").read_text(encoding="utf-8"))
    return [SampleForm(f"{kind}: {name}", **keys) for name, keys in table.items()]
