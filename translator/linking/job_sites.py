"""The calls that would make a job, read without running anything, as far as their arguments are written out."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from orajobs.grammars.findings import INTERNAL_ERRORS, Refusal
from orajobs.grammars.lexer.lexemes import Lexeme, scan
from orajobs.grammars.parsing.package_members import routines_around
from orajobs.grammars.source import Source, Span
from orajobs.translator.linking.index import Entry

MAKES_JOB = re.compile(
    r'\b(?:DBMS_SCHEDULER"?\s*\.\s*"?(?:CREATE_JOBS?|COPY_JOB|RUN_CHAIN)|DBMS_I?JOB"?\s*\.\s*"?I?SUBMIT'
    r'|DBMS_REFRESH"?\s*\.\s*"?MAKE)\b',
    re.IGNORECASE,
)
UNKNOWN = re.compile("‹[^›]*›")
"""Stands in a text for a part that is known only at run time."""
MOST_CALLERS = 50
_DEEPEST = 4
# The parameters of each call in order, as far as a listing needs them.
_PARAMETERS = {
    "DBMS_SCHEDULER.CREATE_JOB": "JOB_NAME JOB_TYPE JOB_ACTION - START_DATE REPEAT_INTERVAL",
    "DBMS_SCHEDULER.CREATE_JOBS": "",
    "DBMS_SCHEDULER.COPY_JOB": "- NEW_JOB",
    "DBMS_SCHEDULER.RUN_CHAIN": "CHAIN_NAME - JOB_NAME",
    "DBMS_JOB.SUBMIT": "- WHAT NEXT_DATE INTERVAL",
    "DBMS_JOB.ISUBMIT": "JOB WHAT NEXT_DATE INTERVAL",
    "DBMS_IJOB.SUBMIT": "JOB - - - NEXT_DATE INTERVAL - WHAT",
    "DBMS_REFRESH.MAKE": "NAME LIST NEXT_DATE INTERVAL",
    "JOB_DEFINITION": "JOB_NAME",
}
_BEFORE_STATEMENT = (";", "DECLARE", "IS", "AS", "BEGIN", "THEN", "ELSE", "LOOP")
_ENDS_TYPE = (":=", "DEFAULT", ";")
Lexemes = list[Lexeme]
Bindings = dict[str, str]


@dataclass(frozen=True, slots=True)
class JobSite:
    call: str
    entry: Entry
    span: Span
    routine: str | None
    """The stored code that holds it."""
    arguments: Bindings
    is_quoted: bool = False

    @property
    def name(self) -> str | None:
        return self.argument("JOB_NAME", "NEW_JOB", "NAME")

    def argument(self, *names: str) -> str | None:
        return next(filter(None, map(self.arguments.get, names)), None)


class JobSites:
    def __init__(self, code: list[Entry]) -> None:
        """`code` is the scripts' blocks and prose, and the stored code that counts."""
        self._code = code
        self._scanned: dict[Entry, _Code] = {}
        self._packages: dict[str | None, list[Entry]] = {}
        for entry in (each for each in code if each.head.kind == "PACKAGE"):
            self._packages.setdefault(entry.name.name, []).append(entry)

    def all(self) -> Iterator[JobSite]:
        for entry in self._code:
            if "DBMS_" in entry.capitals and MAKES_JOB.search(entry.span.written):
                try:
                    yield from self._sites(self._scan(entry))
                except INTERNAL_ERRORS:
                    # The job is still listed, with nothing known of it.
                    yield JobSite("DBMS_SCHEDULER.CREATE_JOB", entry, entry.span, None, {})

    def _scan(self, entry: Entry) -> _Code:
        if entry not in self._scanned:
            self._scanned[entry] = _Code(entry, entry.span, self._specifications)
        return self._scanned[entry]

    def _specifications(self, name: str | None) -> list[_Code]:
        return [self._scan(each) for each in self._packages.get(name, ())]

    def _sites(self, code: _Code) -> Iterator[JobSite]:
        lexemes = code.lexemes
        for at, lexeme in enumerate(lexemes):
            span = Span(code.span.source, lexeme.start, lexeme.end)
            if lexeme.kind == "STRING" and MAKES_JOB.search(lexeme.value) and lexemes[at - 1].kind != "||":
                text = code.value(code.expression(at), at, {})
                quoted = Span.whole(Source(span.source.file, UNKNOWN.sub("X", text), span.line))
                inner = _Code(code.entry, quoted, self._specifications)
                sites = self._sites(inner) if len(text) < len(code.span.written) else ()
                yield from (replace(site, span=span, routine=code.holder(at), is_quoted=True) for site in sites)
            elif call := _call_at(lexemes, at):
                given = code.arguments(at + 1, _PARAMETERS[call].split())
                span = Span(span.source, lexemes[at - 2 * ("." in call)].start, span.end)
                for arguments in self._evaluated(code, at, given, 0):
                    yield JobSite(call, code.entry, span, code.holder(at), arguments)

    def _evaluated(self, code: _Code, at: int, given: dict[str, Lexemes], depth: int) -> list[Bindings]:
        """Some arguments, once for each call of the routine around them if that tells more."""
        alone = {name: code.value(value, at, {}) for name, value in given.items()}
        for routine, parameters in code.around(at) if depth < _DEEPEST else ():
            if any(f"‹{parameter}›" in text for parameter in parameters for text in alone.values()):
                found = [
                    {name: code.value(value, at, passed) for name, value in given.items()}
                    for caller, place in self._calls_of(routine, code)[:MOST_CALLERS]
                    for passed in self._evaluated(caller, place, caller.arguments(place + 1, parameters), depth + 1)
                ]
                return found[:MOST_CALLERS] or [alone]
        return [alone]

    def _calls_of(self, routine: str, home: _Code) -> list[tuple[_Code, int]]:
        unit = home.entry.head.name.name if home.entry.head.name else None
        naming = (each for each in self._code if unit and unit in each.capitals and routine in each.capitals)
        others = (
            each for each in naming if each is not home.entry and any({unit, routine} <= {*p} for p in each.paths)
        )
        return [
            (code, at)
            for code in (home, *map(self._scan, others))
            for at in code.places.get(routine, ())
            if code.lexemes[at + 1].kind == "("
            and code.lexemes[at - 1].value not in ("PROCEDURE", "FUNCTION")
            and not (code is home and any(name == routine for name, _ in code.around(at)))
        ]


def _call_at(lexemes: Lexemes, at: int) -> str | None:
    name = lexemes[at].value
    if lexemes[at].kind == "STRING" or at + 1 == len(lexemes) or lexemes[at + 1].kind not in ("(", "LINK"):
        return None
    name = name if name == "JOB_DEFINITION" else f"{lexemes[at - 2].value}.{name}" if at > 1 else ""
    if name == "DBMS_SCHEDULER.CREATE_JOBS" and any(each.value == "JOB_DEFINITION" for each in lexemes):
        return None
    return name if name in _PARAMETERS else None


class _Code:
    def __init__(self, entry: Entry, span: Span, specifications: Callable[[str | None], list[_Code]]) -> None:
        self._specifications = specifications
        self.entry = entry
        self.span = span

    @cached_property
    def lexemes(self) -> Lexemes:
        """A string that is never closed hides only what follows it."""
        try:
            return scan(self.span)
        except Refusal as refusal:
            with suppress(Refusal):
                return scan(replace(self.span, end=refusal.span.start if refusal.span else self.span.start))
        return []

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each word stands."""
        places: dict[str, list[int]] = {}
        for at, lexeme in enumerate(self.lexemes):
            if lexeme.kind == "WORD":
                places.setdefault(lexeme.value, []).append(at)
        return places

    @cached_property
    def _routines(self) -> list[tuple[int, int]]:
        return routines_around(self.lexemes)

    def around(self, at: int) -> list[tuple[str, list[str]]]:
        """The routines around a place, innermost first, each with its parameters."""
        found = []
        for start, end in reversed(self._routines):
            if start < at < end:
                name = start + (3 if self.lexemes[start + 2].kind == "." else 1)
                parameters = [each[0].value for each in self._items(name + 1) if each]
                found.append((self.lexemes[name].value, parameters))
        return found

    def holder(self, at: int) -> str | None:
        head = self.entry.head
        if head.verb != "CREATE" or not head.name:
            return None
        around = self.around(at) if head.kind.endswith("BODY") else []
        return f"{head.name.name}.{around[-1][0]}" if around else head.name.name

    def expression(self, start: int) -> Lexemes:
        """Up to the comma, the bracket or the `;` that ends it."""
        depth, at = 0, start
        while (kind := self.lexemes[at].kind) not in (";", "END") and (depth or kind not in (",", ")")):
            depth += (kind == "(") - (kind == ")")
            at += 1
        return self.lexemes[start:at]

    def _items(self, at: int) -> Iterator[Lexemes]:
        at += self.lexemes[at].kind == "LINK"
        separator = "("
        while self.lexemes[at].kind == separator:
            item = self.expression(at + 1)
            yield item
            at, separator = at + 1 + len(item), ","

    def arguments(self, bracket: int, parameters: list[str]) -> dict[str, Lexemes]:
        given = {}
        for position, item in enumerate(self._items(bracket)):
            if item[1:] and item[1].kind == "=>":
                given[item[0].value] = item[2:]
            elif position < len(parameters):
                given[parameters[position]] = item
        return given

    def value(self, expression: Lexemes, at: int, passed: Bindings, depth: int = 0) -> str:
        terms: list[Lexemes] = [[]]
        nesting = 0
        for lexeme in expression:
            nesting += (lexeme.kind == "(") - (lexeme.kind == ")")
            if lexeme.kind == "||" and not nesting:
                terms.append([])
            else:
                terms[-1].append(lexeme)
        return "".join(self._term(term, at, passed, depth) for term in terms if term)[:10_000]

    def _term(self, term: Lexemes, at: int, passed: Bindings, depth: int) -> str:
        first, last = term[0], term[-1]
        if len(term) == 1 and (first.kind in ("STRING", "NUMBER") or first.value == "NULL"):
            return "" if first[:2] == ("WORD", "NULL") else first.value
        if len(term) == 1 and first.value in passed:
            return passed[first.value]
        if len(term) == 1 and depth < _DEEPEST and (place := self._assignment(first.value, at)):
            return self.value(self.expression(place + 1), place - 1, passed, depth + 1)
        if [each.kind for each in term] in (["WORD"], ["WORD", ".", "WORD"]) and depth < _DEEPEST:
            home = first.value if term[1:] else self.entry.head.name and self.entry.head.name.name
            for code in (each for each in self._specifications(home) if each is not self):
                if place := code._assignment(last.value, len(code.lexemes) - 1):
                    return code.value(code.expression(place + 1), place - 1, {}, depth + 1)
        if first.value in ("UPPER", "TRIM") and len(term) > 3 and last.kind == ")":
            inner = self.value(term[2:-1], at, passed, depth)
            return inner.upper() if first.value == "UPPER" else inner.strip()
        is_name = all(each.kind in ("WORD", "QUOTED", "BIND", ".") for each in term)
        return f"‹{last.value if is_name else '…'}›"

    def _assignment(self, name: str, at: int) -> int | None:
        """The `:=` that last gave a variable its value, in the routines around a place or in their package."""
        lexemes, places = self.lexemes, self.places.get(name, [])
        for place in reversed(places[: bisect_left(places, at)]):
            before = lexemes[place - 1].value
            if before in ("INTO", *_BEFORE_STATEMENT) and not any(a < place < b <= at for a, b in self._routines):
                signs = (n for n in range(place, min(place + 14, at)) if lexemes[n].value in _ENDS_TYPE)
                sign = next(signs, None)
                if before == "INTO" or sign:
                    return sign if sign and before != "INTO" and lexemes[sign].value != ";" else None
        return None
