"""Runs the rules whose triggers a file holds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from migrator.findings import Finding
from migrator.languages import Language, language_by_name
from migrator.project.tree import Project
from migrator.project.vendored import vendored_root
from migrator.registry import Rule
from migrator.search import Words
from migrator.source import Source


class Diagnostic(NamedTuple):
    """A finding, with the rule that made it and the file that it is about."""

    rule: str
    source: Source
    finding: Finding


class Checker:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._words: dict[Language, Words] = {}

    def check(self, project: Project, paths: Iterable[str]) -> list[Diagnostic]:
        return [diagnostic for path in paths for diagnostic in self._check_file(project, path)]

    def _check_file(self, project: Project, path: str) -> list[Diagnostic]:
        language = language_by_name(path)
        data = project.read(path) if language else None
        if not language or not data or not (found := self._triggers(language).found_in(data)):
            return []
        source = project.source(path, data)
        if source is None or vendored_root(project, path):
            return []
        if source.language is not language:
            found = self._triggers(source.language).found_in(data)
        diagnostics = [
            Diagnostic(rule.name, source, finding)
            for rule in self._rules
            if not found.isdisjoint(rule.triggers.get(source.language, ()))
            for finding in rule.check(source, project)
        ]
        return sorted(diagnostics, key=lambda diagnostic: (diagnostic.finding.start, diagnostic.rule))

    def _triggers(self, language: Language) -> Words:
        if language not in self._words:
            # A file whose name tells nothing may turn out to be in any language.
            languages = list(Language) if language is Language.TEXT else [language]
            self._words[language] = Words(
                word for rule in self._rules for each in languages for word in rule.triggers.get(each, ())
            )
        return self._words[language]
