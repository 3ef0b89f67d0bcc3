"""Runs the rules whose triggers a file holds."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrator.config.validation import unknown
from migrator.errors import MigrateError
from migrator.files.project import Project
from migrator.files.reading import TooLarge, read_in_parts
from migrator.files.vendored import vendored_root
from migrator.findings import Finding, Level
from migrator.languages import Language, language_by_content, language_by_name, may_be_any_language
from migrator.registry import UNUSED_SUPPRESSION, Rule, known_rules
from migrator.search import Words, search_for
from migrator.source import Source
lazy from migrator.suppression import EVERY_RULE, Suppression, suppressions

_FREE_TEXT = (Language.TEXT, Language.DOC, Language.JSON)


class Diagnostic(NamedTuple):
    """A finding, with the rule that made it and the file that it is about."""

    rule: str
    source: Source
    finding: Finding


class Linter:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._words: dict[Language | None, Words] = {}
        self._to_preview: dict[tuple[str, str], Rule] = {}  # by path and rule, where a trigger was found

    def triggers_in(self, project: Project, path: str) -> set[bytes]:
        language = language_by_name(path)
        if language is None:
            return set()
        try:
            data = project.read(path)
        except OSError as error:
            too_large = isinstance(error, TooLarge)
            if _is_foreign(project, path) or (too_large and not self._holds_trigger(project, path, language)):
                return set()
            raise
        is_unknown = language is Language.TEXT and may_be_any_language(path)
        words = self._triggers(None if is_unknown else language)
        found = words.found_in(data or b"")
        if not found:
            project.note_lacking(path, words)
        return found

    def check(self, project: Project, path: str, triggers: set[bytes]) -> list[Diagnostic]:
        source = project.source(path, project.read(path))
        if source is None or _is_foreign(project, path):
            return []
        if source.language is not language_by_name(path):
            triggers = self._triggers(source.language).found_in(source.data)
        diagnostics = self._run_rules(project, source, triggers)
        if not diagnostics:
            project.release(source)
        return diagnostics

    def _run_rules(self, project: Project, source: Source, found: set[bytes]) -> list[Diagnostic]:
        rules = [rule for rule in self._rules if not project.settings.ignores_in(source.path, rule.name)]
        comments = suppressions(source)
        # A file is often ignored because it cannot be read, so no rule is tried on it.
        if any(each.whole_file and each.rule == EVERY_RULE for each in comments.all):
            return []
        if source.language not in _FREE_TEXT and b"\n" not in source.data and source.data.count(b"\r") > 1:
            raise MigrateError("its lines end in CR alone: save it with LF or CRLF")
        diagnostics = []
        used: set[Suppression] = set()
        for rule in rules:
            if not found.isdisjoint(rule.triggers.get(source.language, ())):
                if rule.preview:
                    self._to_preview[source.path, rule.name] = rule
                for finding in rule.check(source, project):
                    if covering := comments.covering(rule.name, finding.start):
                        used.update(covering)
                    else:
                        diagnostics.append(Diagnostic(rule.name, source, finding))
        if UNUSED_SUPPRESSION in rules:
            # A suppression may be there for a finding that only `--to` gives.
            ran = [rule for rule in rules if project.settings.to.kokkos or not rule.preview]
            diagnostics += _unused(source, [each for each in comments.all if each not in used], ran)
        return sorted(diagnostics, key=lambda diagnostic: (diagnostic.finding.start, diagnostic.rule))

    def previews(self, project: Project) -> Iterator[Finding]:
        """The errors and warnings that `--to kokkos` would add in the files that were checked."""
        for (path, name), rule in self._to_preview.items():
            if rule.preview and (source := project.source(path)):
                failing = (each for each in rule.preview(source, project) if each.level is not Level.NOTE)
                yield from (each for each in failing if not suppressions(source).covering(name, each.start))

    def _holds_trigger(self, project: Project, path: str, by_name: Language) -> bool:
        """A large data file is no reason to fail, unless a rule would have read it."""
        parts = read_in_parts(f"{project.root}/{path}")
        head = next(parts, b"")
        language = language_by_content(path, head, by_name)
        if language is None:
            return False
        words = self._triggers(language)
        return bool(words.found_in(head)) or any(map(words.found_in, parts))

    def _triggers(self, language: Language | None) -> Words:
        """With None, those of every language."""
        if language not in self._words:
            languages = [language] if language else list(Language)
            self._words[language] = search_for(
                *(word for rule in self._rules for each in languages for word in rule.triggers.get(each, ()))
            )
        return self._words[language]


def _is_foreign(project: Project, path: str) -> bool:
    return bool(vendored_root(project, path)) or project.is_behind_link(path)


def _unused(source: Source, idle: list[Suppression], ran: list[Rule]) -> Iterator[Diagnostic]:
    not_run = known_rules().keys() - {rule.name for rule in ran}
    for start, end, rule, _ in idle:
        if rule in not_run or (rule == EVERY_RULE and not_run):
            continue
        if rule == EVERY_RULE:
            message = "This suppression silences nothing. Remove it."
        elif rule in known_rules():
            message = f"This suppression silences no `{rule}` finding. Remove it."
        else:
            message = f"This suppression silences nothing: {unknown('rule', rule, known_rules())}"
        yield Diagnostic(UNUSED_SUPPRESSION.name, source, Finding(Level.NOTE, start, end, message))
