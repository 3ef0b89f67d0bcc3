"""Turns the paths on the command line into projects, and the files to check in each."""

import os
import stat
from collections.abc import Callable, Iterable
from functools import cache

from migrator.config.patterns import matches
from migrator.config.settings import SETTINGS_FILE, Settings
from migrator.files.folders import folders_up, is_within
from migrator.files.git import is_work_tree, require_git, work_tree
from migrator.files.listing import walk
from migrator.files.project import Project
from migrator.files.roots import find_root
from migrator.files.vendored import KOKKOS_MARKER

_SPECIAL_ENDINGS = ("/", f"/{SETTINGS_FILE}", f"/{KOKKOS_MARKER}")


class SelectedFiles:
    """The part of one project that a run is about."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.paths: set[str] = set()
        self._folders: list[str] = []

    @property
    def has_folders(self) -> bool:
        """False where only files were named, as in a hook."""
        return bool(self._folders)

    def covers(self, path: str) -> bool:
        """Whether the run would have checked this path, had it existed."""
        if path in self.paths:
            return True
        return path.startswith(tuple(self._folders)) and not matches(path, *self.project.settings.exclude)

    def add_file(self, path: str) -> None:
        settings = self.project.settings
        if not (settings.force_exclude and matches(path, *settings.exclude)):
            self.paths.add(path)

    def add_folder(self, prefix: str, listed: Iterable[str]) -> None:
        settings = self.project.settings
        overrides = bool(prefix) and not settings.force_exclude
        patterns = [each for each in settings.exclude if not (overrides and matches(prefix, each))]
        self.paths.update((path for path in listed if not matches(path, *patterns)) if patterns else listed)
        self._folders.append(prefix)


class Selection:
    def __init__(self, arguments: Iterable[str], settings_for: Callable[[str], Settings]) -> None:
        self.by_root: dict[str, SelectedFiles] = {}
        self.unreadable: list[OSError] = []
        self.remarks: list[str] = []
        self._settings_for = settings_for
        self._here = os.getcwd()
        self._root_of = cache(self._find_root)
        self._real = cache(os.path.realpath)
        for argument in arguments:
            try:
                self._add(argument)
            except OSError as error:
                self.unreadable.append(error)

    def _add(self, argument: str) -> None:
        is_regular = stat.S_ISREG(os.lstat(argument).st_mode)
        folder, name = os.path.split(argument)
        # A hook names thousands of files, in far fewer folders.
        path = os.path.join(self._real(folder), name) if is_regular else os.path.realpath(argument)
        if self._leaves_the_project(os.path.normpath(os.path.join(self._here, argument)), path):
            self.remarks.append(f"Passed over {argument}: it is a symbolic link out of the project.")
        elif not is_regular and not os.path.exists(path):
            self.remarks.append(f"Passed over {argument}: it is a symbolic link that leads nowhere.")
        elif not is_regular and os.path.isdir(path):
            self._add_folder(self._files_of(self._root_of(path, True)), path)
        else:
            selected = self._files_of(self._root_of(os.path.dirname(path), False))
            selected.add_file(path[len(selected.project.root) :].lstrip("/"))

    def _leaves_the_project(self, given: str, real: str) -> bool:
        root = find_root(self._here) if given != real else None
        return root is not None and is_within(given, root) and not is_within(real, root)

    def _find_root(self, folder: str, pointed_at: bool) -> str:
        parent = os.path.dirname(folder)
        is_plain = not (pointed_at or parent == folder or is_work_tree(folder) or _is_kokkos(folder))
        if is_plain and is_work_tree(inherited := self._root_of(parent, False)):
            return inherited
        kokkos = next(filter(_is_kokkos, folders_up(folder)), None)
        if kokkos is None:
            return find_root(folder) or folder
        if pointed_at or is_within(self._here, kokkos):
            return kokkos
        return find_root(os.path.dirname(kokkos)) or kokkos

    def _files_of(self, root: str) -> SelectedFiles:
        if root not in self.by_root:
            require_git(root)
            self.by_root[root] = SelectedFiles(Project(root, self._settings_for(root)))
        return self.by_root[root]

    def _add_folder(self, selected: SelectedFiles, folder: str) -> None:
        root, listing = selected.project.root, selected.project.listing()
        prefix = f"{folder}/"[len(root) :].lstrip("/")
        paths = [path for path in listing.paths if path.startswith(prefix)] if prefix else listing.paths
        if listing.by_git and not paths:
            # Git ignores this folder, but the user has pointed at it.
            listing = walk(root, prefix)
            paths = listing.paths
        elif not listing.by_git and paths and is_work_tree(root):
            self.remarks.append(f"Git lists no files in {root}, so those that it ignores were checked too.")
        self.unreadable += [error for error in listing.unreadable if is_within(error.filename, folder)]
        special = [path for path in paths if path.endswith(_SPECIAL_ENDINGS)]
        repositories = tuple(path for path in special if path.endswith("/"))
        copies = tuple(path.removesuffix(KOKKOS_MARKER) for path in special if path.endswith(KOKKOS_MARKER))
        if foreign := repositories + copies:
            paths = [path for path in paths if not path.startswith(foreign)]
        selected.add_folder(prefix, paths)
        for path in special:
            if path in selected.paths:
                self.remarks.append(f"{path} is not read: settings belong in {root}/{SETTINGS_FILE}.")
            elif path in repositories and not listing.by_git and selected.covers(path):
                self._add_checkout(root, f"{root}/{path[:-1]}")

    def _add_checkout(self, root: str, folder: str) -> None:
        """In a plain folder of checkouts, each is a project of its own."""
        if not _is_kokkos(folder) and work_tree(os.path.dirname(folder)) == work_tree(root):
            self._add_folder(self._files_of(folder), folder)


def _is_kokkos(folder: str) -> bool:
    return os.path.lexists(f"{folder}/{KOKKOS_MARKER}")
