"""What orajobs has to say about a script, and where."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from traceback import extract_tb
from typing import Literal

from orajobs.grammars.source import Span
from orajobs.grammars.template_holes import without_holes

Severity = Literal["error", "warning", "note"]


class Code(Enum):
    """Every kind of finding, with its severity. docs/findings.md explains each."""

    SYNTAX = "syntax", "error"
    UNSUPPORTED = "unsupported", "error"
    ORACLE_ERROR = "oracle-error", "error"
    LIMIT = "limit", "error"
    BAD_INPUT = "bad-input", "error"
    INTERNAL = "internal", "error"
    NOT_VERIFIED = "not-verified", "error"
    NOT_CRON = "not-cron", "error"
    MISFIT = "misfit", "error"
    NOT_DEPLOYED = "not-deployed", "error"
    MISSING_OBJECT = "missing-object", "warning"
    APPROXIMATION = "approximation", "warning"
    NOT_SIMULATED = "not-simulated", "warning"
    PASSWORD_REMOVED = "password-removed", "warning"
    ENCODING_GUESSED = "encoding-guessed", "warning"
    IGNORED_TEXT = "ignored-text", "warning"
    FIXED_OFFSET_START = "fixed-offset-start", "warning"
    INHERITED_TIME = "inherited-time", "warning"
    DRIFTING_INTERVAL = "drifting-interval", "warning"
    DAYLIGHT_SAVING_GAP = "daylight-saving-gap", "warning"
    MONTH_END = "month-end", "warning"
    NEVER_FIRES = "never-fires", "warning"
    NEVER_ENABLED = "never-enabled", "warning"
    NEVER_COMMITTED = "never-committed", "warning"
    JOB_IN_ROUTINE = "job-in-routine", "warning"
    REDEFINED = "redefined", "warning"
    COMPUTED_NAME = "computed-name", "warning"
    INVALIDATED = "invalidated", "warning"
    LEFT_OUT = "left-out", "warning"
    ON_TARGET = "on-target", "warning"
    LEFT_INPUT = "left-input", "warning"
    CRON_DROPS_RULES = "cron-drops-rules", "warning"
    NEEDS_PRIVILEGE = "needs-privilege", "note"
    NEEDS_RUNTIME = "needs-runtime", "note"
    IGNORED_COMMAND = "ignored-command", "note"
    ASSUMED_EXISTING = "assumed-existing", "note"
    ASSUMED_RULE = "assumed-rule", "note"

    def __init__(self, label: str, severity: Severity) -> None:
        self.label = label
        self.severity = severity

    def at(self, span: Span | None, message: str, hint: str = "") -> Finding:
        message, hint = without_holes(message), without_holes(hint)
        if span is None:
            return Finding(self.label, self.severity, None, None, None, message, hint)
        place = span.source.file, span.line, span.column
        return Finding(self.label, self.severity, *place, message, hint, without_holes(span.first_line))


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that a person should know about a script."""

    code: str
    severity: Severity
    file: str | None
    line: int | None
    column: int | None
    message: str
    hint: str
    source_line: str = field(default="", compare=False)


class Findings:
    """Findings in order of discovery, each once."""

    def __init__(self, findings: Iterable[Finding] = ()) -> None:
        self._seen = dict.fromkeys(findings)
        self._recordings: list[list[Finding]] = []

    def add(self, finding: Finding) -> None:
        self._seen[finding] = None
        for recording in self._recordings:
            recording.append(finding)

    def extend(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.add(finding)

    @contextmanager
    def recorded(self) -> Iterator[list[Finding]]:
        """Those that are added meanwhile, new or not."""
        self._recordings.append([])
        try:
            yield self._recordings[-1]
        finally:
            self._recordings.pop()

    def take_errors(self) -> list[Finding]:
        errors = [finding for finding in self._seen if finding.severity == "error"]
        for error in errors:
            del self._seen[error]
        return errors

    def __iter__(self) -> Iterator[Finding]:
        return iter(self._seen)


class Refusal(Exception):
    """orajobs cannot do this right. It ends the statement or the run, and no PL/SQL handler catches it.

    Code that does not know the place leaves `span` out, and the statement that was in hand supplies it.
    """

    def __init__(self, message: str, hint: str = "", span: Span | None = None, code: Code = Code.UNSUPPORTED) -> None:
        self.message = without_holes(message)
        super().__init__(self.message)
        self.hint = without_holes(hint)
        self.span = span
        self.code = code

    def finding(self, statement: Span | None = None) -> Finding:
        return self.code.at(self.span or statement, self.message, self.hint)


INTERNAL_ERRORS = (ArithmeticError, AssertionError, AttributeError, LookupError, StopIteration, TypeError, ValueError)
"""How a mistake in orajobs itself shows. It costs the statement in hand, and never the report."""


def internal_error(fault: Exception, span: Span | None = None) -> Refusal:
    """The exception's text is left out, since it may quote a value."""
    if isinstance(fault, InputError):
        raise fault
    place = extract_tb(fault.__traceback__)[-1]
    message = (
        f"orajobs failed on this statement ({type(fault).__name__} in {Path(place.filename).name}:{place.lineno})."
    )
    return Refusal(message, "Please report it. Meanwhile, write the statement another way.", span, Code.INTERNAL)


class InputError(ValueError):
    """Wrong usage, or input that cannot be read at all."""
