"""Puts a project together from the forms, the same one for the same seed."""

from collections import defaultdict
from random import Random

from tests.generated import hosts, skeletons
from tests.generated.blanks import filled, gpu_blanks, release_blanks
from tests.generated.catalog import forms
from tests.generated.sample import SampleBuild, SampleProject
from tests.generated.stand_in_kokkos import LEGACY_NAMES, RELEASES, keywords, source_tree

# A project has one obstacle or none, as a rule: a second would hold the fix, and hide a missed first.
OBSTACLES = {None: 46, "pins": 26, "options": 12, "readers": 9, "side_builds": 4, "conditions": 3}
CHANCE_OF_ANOTHER_OBSTACLE = 0.02
BUILD_SYSTEMS = {
    ("cmake", "cmake only", "subdirectory"): 52,
    ("cmake", "cmake only", "installed"): 15,
    ("make", "make only"): 27,
    ("cmake", "subdirectory", "make"): 6,
}
KOKKOS_FOLDERS = ("kokkos", "extern/kokkos", "tpl/kokkos", "third_party/Kokkos")


def generate(seed):
    return ProjectGenerator(seed).generate()


class ProjectGenerator:
    def __init__(self, seed):
        self.random = Random(seed)
        self.traits = set(self.choose(BUILD_SYSTEMS))
        self.systems = tuple(system for system in ("cmake", "make") if system in self.traits)
        self.obstacles = {self.choose(OBSTACLES)} - {None}
        self.obstacles |= {kind for kind in OBSTACLES if kind and self.chance(CHANCE_OF_ANOTHER_OBSTACLE)}
        self.project = SampleProject(systems=self.systems, is_plain=not self.obstacles)
        self.slots = defaultdict(str)
        self.git_commands = []
        # add_pin sets these.
        self.blanks = self.pin = self.unfilled_pin = None

        # Make went in 5.0. It got the new names in 4.3, a release after CMake.
        self.releases = [release for release in RELEASES if release < "5.0" or "make" not in self.traits]
        self.old = self.random.choice([release for release in self.releases if release < "4.3"])
        self.newer = self.random.choice([release for release in self.releases if release >= "4.3"])
        self.gpus = self.choose_gpus()
        if self.gpus == ("gfx90a", "gfx908"):
            self.traits.add("vega")

    def choose(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def chance(self, probability):
        return self.random.random() < probability

    def choose_gpus(self):
        if self.chance(0.55):
            return "gfx90a", "gfx908"
        oldest = self.old if self.obstacles & {"pins", "side_builds"} else "4.3"
        known = [gpu for gpu, name in LEGACY_NAMES.items() if name in keywords(oldest, "make")]
        return tuple(self.random.sample(known, 2))

    def release_for(self, kind):
        return self.old if kind in self.obstacles else self.newer

    def draw(self, kind, traits, obstacle=None, where=lambda form: True):
        """A form that fits the traits and takes no file of another, or None. `obstacle=None` takes any."""
        fitting = [
            form
            for form in forms(kind)
            if traits.issuperset(form.needs)
            and obstacle in (None, form.obstacle)
            and where(form)
            and form.name not in self.project.forms
            and not form.files.keys() & self.project.files.keys()
        ]
        return self.random.choices(fitting, [form.weight for form in fitting])[0] if fitting else None

    def add(self, form, release):
        """Fill the form in, and add its files to the project. Its builds are left to the caller."""
        form = filled(form, self.blanks | release_blanks(release), self.random)
        self.project.forms.append(form.name)
        self.project.files |= form.files
        self.project.newer_gpus_may_get |= form.newer_gpus_may_get
        self.git_commands += form.git
        for slot, text in form.slots.items():
            self.slots[slot] += text
        return form

    def generate(self):
        self.add_pin()
        tasks = [task for system in self.systems for task in self.add_options(system)]
        self.add_readers(tasks)
        self.add_mentions(tasks)
        self.add_builds(tasks)
        self.add_conditions()
        self.add_side_build()
        self.project.files |= skeletons.build_files(self.traits, self.blanks["<kokkos>"], self.slots)
        if self.chance(0.05):
            for path in {"CMakeLists.txt", *self.project.sources} & self.project.files.keys():
                self.project.files[path] = self.project.files[path].replace("\n", "\r\n")
        if self.git_commands or self.chance(0.1):
            self.project.setup = ["git init -q --template=", "git add -A", *self.git_commands]
            self.project.setup.append("git commit -q --allow-empty -m 'Add files'")
        return self.project

    def add_pin(self):
        if "pins" in self.obstacles:
            form = self.draw("pins", self.traits, where=lambda form: "<release>" in form.allows[0])
        else:
            form = self.draw("pins", self.traits, obstacle=False)
        kokkos = self.random.choice(KOKKOS_FOLDERS) if form.source == "folder" else "${KOKKOS_PATH}"
        self.blanks = gpu_blanks(*self.gpus) | {
            "<kokkos>": kokkos,
            "<newer>": self.newer,
            "<configure>": skeletons.configure_command(self.traits, kokkos),
        }
        self.unfilled_pin = form
        self.pin = self.add(form, self.release_for("pins"))
        if self.pin.vendored:
            for path, text in source_tree(self.pin.vendored).items():
                self.project.files[f"{kokkos}/{path}"] = text
                self.project.mark_harmless(text)
        for allowed in self.pin.allows:
            if allowed.endswith(":"):
                self.project.releases.update(release for release in self.releases if release >= allowed[:-1])
            else:
                self.project.releases.add(allowed)

    def add_options(self, system):
        other_systems = {"cmake", "subdirectory", "installed"} if system == "make" else {"make"}
        traits = self.traits - other_systems
        is_obstacle = "options" in self.obstacles
        first = self.draw("options", traits, obstacle=is_obstacle)
        # Many readers test a variable that few options have, and would otherwise be rare.
        if "readers" in self.obstacles and not is_obstacle and self.chance(0.4):
            first = self.draw("options", traits, where=lambda form: form.gives)
        chosen = [self.add(first, self.newer)]
        # A GPU that the build files choose would meet the second form's GPU.
        if not first.slots and self.chance(0.2):
            second = self.draw("options", traits, obstacle=False, where=lambda form: not form.slots)
            chosen.append(self.add(second, self.newer))

        last_steps = [skeletons.steps_after_configure(traits)] if system == "cmake" else []
        tasks = []
        for form in chosen:
            for steps in form.jobs:
                tasks.append(hosts.ShellTask([steps, *last_steps], form.variables, traits | {*form.gives}))
            for command in form.commands:
                tasks.append(hosts.ShellTask([command, *last_steps], {}, traits, is_typed=True))
        return tasks

    def add_readers(self, tasks):
        wanted = [True] if "readers" in self.obstacles else []
        wanted += [False] * self.choose({0: 5, 1: 4, 2: 1})
        for is_obstacle in wanted:
            task = self.random.choice([task for task in tasks if not task.is_typed])
            if form := self.draw("readers", task.traits, obstacle=is_obstacle):
                task.surround(self.add(form, self.newer))

    def add_mentions(self, tasks):
        task = self.random.choice([task for task in tasks if not task.is_typed])
        for _ in range(self.choose({0: 3, 1: 4, 2: 2, 3: 1})):
            form = self.add(self.draw("mentions", task.traits), self.newer)
            task.surround(form)
            for text in (*form.files.values(), *form.slots.values(), form.before):
                self.project.mark_harmless(text)

    def add_builds(self, tasks):
        """Write the jobs down. The pin's steps go into each job, or into one script that users run first."""
        supplied = self.releases_that_differ() if self.pin.supplied else (None,)
        has_own_script = bool(self.pin.before) and not self.pin.variables and self.chance(0.3)
        is_in_jobs = bool(self.pin.before) and not has_own_script
        first = ""
        if has_own_script:
            self.project.files["get-kokkos.sh"] = f"#!/bin/bash\n{self.pin.before}\n"
            first = "source ./get-kokkos.sh"
        for number, task in enumerate(tasks):
            if task.is_typed:
                # If only the jobs fetch Kokkos, nothing says which release a user's own command meets.
                if not is_in_jobs:
                    self.project.add_build(SampleBuild("\n".join(task.steps), supplied, first))
                continue
            if is_in_jobs:
                task.fetch_with(self.pin if number == 0 else self.pin_of_another_job())
            entry = hosts.write(task, self.project, self.random)
            self.project.add_build(SampleBuild(entry, supplied, first))

    def pin_of_another_job(self):
        """Where a pin is all in the job, the jobs of one project may pin different releases."""
        pin = self.pin
        if pin.files or pin.slots or pin.vendored or pin.obstacle or "pins" not in self.obstacles:
            return pin
        if self.chance(0.4):
            return pin
        self.project.releases.add(self.newer)
        return filled(self.unfilled_pin, self.blanks | release_blanks(self.newer), self.random)

    def releases_that_differ(self):
        """One allowed release for each way in which they treat the names of the project's GPUs."""
        by_behaviour = {}
        for release in sorted(self.project.releases):
            behaviour = frozenset(
                (system, keyword)
                for system in self.systems
                for keyword, gpu in keywords(release, system).items()
                if gpu in self.gpus
            )
            by_behaviour.setdefault(behaviour, release)
        return tuple(by_behaviour.values())

    def add_conditions(self):
        wanted = [True] if "conditions" in self.obstacles else []
        wanted += [False] * self.choose({0: 4, 1: 4, 2: 2})
        for name, is_obstacle in zip(("kernels", "tuning", "traits"), wanted, strict=False):
            form = self.draw("conditions", self.traits, obstacle=is_obstacle)
            form = self.add(form, self.newer)
            self.project.sources += [path for path in form.files if path.endswith(".F90")]
            if form.needs_no_fix:
                self.project.mark_harmless(form.code)
            if form.code:
                path = f"src/{name}{self.random.choice(['.cpp', '.hpp', '.h', '.hip'])}"
                self.project.files[path] = form.code
                self.project.sources.append(path)
                if "code" in self.project.newer_gpus_may_get:
                    self.project.newer_gpus_may_get[path] = self.project.newer_gpus_may_get.pop("code")

    def add_side_build(self):
        is_obstacle = "side_builds" in self.obstacles
        if is_obstacle or self.chance(0.05):
            form = self.draw("side_builds", self.traits, obstacle=None if is_obstacle else False)
            for command in self.add(form, self.release_for("side_builds")).commands:
                self.project.add_build(SampleBuild(command))
