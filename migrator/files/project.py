"""A project's files, as they are on disk or as the fixes so far would leave them."""

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import filterfalse
from weakref import WeakValueDictionary

from migrator.config.settings import Settings
from migrator.files.git import git
from migrator.files.listing import Listing, list_files
from migrator.files.reading import UTF16_MARKS, read_file
from migrator.languages import Language, language_by_content, language_by_name
from migrator.memo import Memo, remembered
from migrator.search import Words, search_for
from migrator.source import Source

_LARGEST_KEPT = 32 << 10  # a larger file is read again faster than fresh memory is mapped for it
_MOST_CPP_KEPT = 6 << 20  # bytes


class _KeptContents:
    """Questions about a project search the same files again and again."""

    def __init__(self) -> None:
        self.by_path: dict[str, bytes] = {}
        self.room = 8 << 20  # bytes


class Project(Memo):
    """All I/O behind a rule goes through here. Paths are from the root, with forward slashes."""

    def __init__(self, root: str, settings: Settings, edited: Mapping[str, bytes] | None = None) -> None:
        super().__init__()
        self.root = root
        self.settings = settings
        self.edited = edited or {}
        self.utf16: set[str] = set()  # these are read as UTF-8, so no edit fits them
        self._sources: dict[str, Source] = {}
        self._released: WeakValueDictionary[str, Source] = WeakValueDictionary()
        self._cpp_in_use: deque[Source] = deque()
        self._cpp_bytes = 0
        self._listing: Listing | None = None
        self._searched = _KeptContents()
        self._lacking: defaultdict[Words, set[str]] = defaultdict(set)

    def with_edits(self, edited: Mapping[str, bytes]) -> Project:
        project = Project(self.root, self.settings, {**self.edited, **edited})
        project._listing, project._searched, project.utf16 = self._listing, self._searched, self.utf16
        project._sources = {path: source for path, source in self._sources.items() if path not in edited}
        return project

    def listing(self) -> Listing:
        self._listing = self._listing or list_files(self.root)
        return self._listing

    @property
    def is_listed(self) -> bool:
        """False in a hook run, until some question needs the whole project."""
        return self._listing is not None

    @remembered
    def paths(self) -> list[str]:
        listed = self.listing().paths
        return sorted({*listed, *self.edited}) if self.edited else listed

    @remembered
    def paths_by_language(self) -> dict[Language | None, list[str]]:
        groups: dict[Language | None, list[str]] = {}
        for path in self.paths():
            groups.setdefault(language_by_name(path), []).append(path)
        return groups

    def exists(self, path: str) -> bool:
        return path in self.edited or os.path.lexists(f"{self.root}/{path}")

    @remembered
    def is_behind_link(self, path: str) -> bool:
        """Whether the path is a symbolic link, passes through one, or leaves the root."""
        folder, _, name = path.rpartition("/")
        is_link = name == ".." or os.path.islink(f"{self.root}/{path}")
        return is_link or (bool(folder) and self.is_behind_link(folder))

    def link_target(self, path: str) -> str:
        """Empty for anything but a symbolic link."""
        return os.readlink(f"{self.root}/{path}") if os.path.islink(f"{self.root}/{path}") else ""

    def git(self, *arguments: str) -> bytes | None:
        return git(self.root, *arguments)

    def read(self, path: str) -> bytes | None:
        """Raises OSError for a file that exists and cannot be read."""
        if path in self.edited:
            return self.edited[path]
        data = self._searched.by_path.get(path) or read_file(f"{self.root}/{path}")
        if data and data.startswith(UTF16_MARKS):
            self.utf16.add(path)
            return data.decode("utf-16", "replace").encode()
        return data

    def contents(self, path: str) -> bytes:
        """Empty for a file that is missing or cannot be read."""
        try:
            return self.read_and_keep(path) or b""
        except OSError:
            return b""

    def source(self, path: str, data: bytes | None = None) -> Source | None:
        """None for a file that is missing, unreadable, binary or left alone. Pass `data` if it is at hand."""
        if path not in self._sources and (in_use := self._released.get(path)):
            self._keep(in_use)
        if path not in self._sources:
            by_name = language_by_name(path)
            if by_name and data is None:
                with suppress(OSError):
                    data = self.read(path)
            if not by_name or data is None or b"\0" in data:
                return None
            language = language_by_content(path, data, by_name)
            if language is None:
                return None
            self._keep(Source(path, data, language))
        return self._sources[path]

    def _keep(self, source: Source) -> None:
        self._sources[source.path] = source
        if source.language is Language.CPP:
            self._cpp_in_use.append(source)
            self._cpp_bytes += len(source.data)

    def release(self, source: Source) -> None:
        """Frees a file, unless some answer refers to it: few are asked about again.

        The headers that were read for it go too, oldest first, once they take too much memory.
        """
        self._released[source.path] = self._sources.pop(source.path)
        while self._cpp_bytes > _MOST_CPP_KEPT:
            oldest = self._cpp_in_use.popleft()
            self._cpp_bytes -= len(oldest.data)
            self._released[oldest.path] = self._sources.pop(oldest.path, oldest)
            oldest.answers.clear()  # they are many times its size, and refer to it

    def note_lacking(self, path: str, words: Words) -> None:
        """Spares later searches a file that holds none of the words."""
        self._lacking[words].add(path)

    def search(self, words: Iterable[bytes], languages: Iterable[Language]) -> Iterator[Source]:
        """The files that hold one of the words. Scripts that only their content reveals are under TEXT."""
        groups = self.paths_by_language()
        return self.search_in(words, (path for language in languages for path in groups.get(language, ())))

    def search_in(self, words: Iterable[bytes], paths: Iterable[str]) -> Iterator[Source]:
        wanted = search_for(*words)
        for path in self.may_hold(wanted, paths):
            try:
                data = self.read_and_keep(path)
            except OSError:
                continue
            if data and wanted.found_in(data) and (source := self.source(path, data)):
                yield source

    def may_hold(self, words: Words, paths: Iterable[str]) -> Iterable[str]:
        """The paths, less those that an earlier search has shown to lack the words."""
        for searched, lacking in self._lacking.items():
            if searched.covers(words):
                paths = filterfalse(lacking.__contains__, paths)
        return paths

    def read_and_keep(self, path: str) -> bytes | None:
        """As `read`, for a file that later searches are likely to read again."""
        if path not in self.edited and (kept := self._searched.by_path.get(path)):
            return kept
        data = self.read(path)
        if data and path not in self.edited and len(data) <= min(_LARGEST_KEPT, self._searched.room):
            self._searched.room -= len(data)
            self._searched.by_path[path] = data
        return data
