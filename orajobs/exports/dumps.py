"""Recognises a dump by its header, and reads its rows."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from orajobs.exports.detection import is_named_for_view
from orajobs.grammars.filesystem.input_files import load_text
from orajobs.grammars.findings import Code, Finding, Findings, InputError, Refusal
from orajobs.grammars.redaction.masking import redacted_output
from orajobs.grammars.source import Source, Span
from orajobs.runtime.database.files.data_file import DataFile, find_header, read_csv
from orajobs.runtime.database.files.format_detection import BadCell, read_moments
from orajobs.runtime.database.files.sqlplus_output import BEGINNING, FailedExport, check_count, spool_as_csv
from orajobs.runtime.settings import Settings
from orajobs.translator.job_views import JOB_VIEWS
from orajobs.translator.types import TEXT, ZONED, Kind, Type


class ViewColumns(NamedTuple):
    """Each is a list of columns, in which A|B stands for either."""

    key: str
    """Those that tell the view from the ones after it, and its rows from each other."""
    required: str = ""
    expected: str = ""
    """Those without which the result may differ."""
    telling: str = ""
    """Those that tell it from an application's table, in which its key is common."""


VIEWS = {
    "SERVER": ViewColumns("SERVER_TIME", telling="LETTER_CODES"),
    "REFRESH_CHILDREN": ViewColumns("NAME RNAME ROWNER"),
    "JOBS": ViewColumns("JOB", "WHAT INTERVAL", "NEXT_DATE BROKEN", telling="WHAT|NEXT_DATE"),
    "SCHEDULER_NOTIFICATIONS": ViewColumns("JOB_NAME RECIPIENT EVENT"),
    "SCHEDULER_JOB_ARGS": ViewColumns("JOB_NAME ARGUMENT_POSITION", "VALUE"),
    "SCHEDULER_JOBS": ViewColumns(
        "JOB_NAME", "JOB_ACTION|PROGRAM_NAME REPEAT_INTERVAL|SCHEDULE_NAME", "START_DATE|NEXT_RUN_DATE ENABLED|STATE"
    ),
    "SCHEDULER_CHAIN_RULES": ViewColumns("CHAIN_NAME RULE_NAME", "CONDITION ACTION"),
    "SCHEDULER_CHAIN_STEPS": ViewColumns("CHAIN_NAME STEP_NAME", "PROGRAM_NAME"),
    "SCHEDULER_CHAINS": ViewColumns("CHAIN_NAME"),
    "SCHEDULER_PROGRAM_ARGS": ViewColumns("PROGRAM_NAME ARGUMENT_POSITION", "ARGUMENT_TYPE", "DEFAULT_VALUE"),
    "SCHEDULER_PROGRAMS": ViewColumns("PROGRAM_NAME", "PROGRAM_TYPE PROGRAM_ACTION"),
    "SCHEDULER_WINGROUP_MEMBERS": ViewColumns("WINDOW_GROUP_NAME WINDOW_NAME"),
    "SCHEDULER_WINDOW_GROUPS": ViewColumns("WINDOW_GROUP_NAME", expected="ENABLED"),
    "SCHEDULER_WINDOWS": ViewColumns(
        "WINDOW_NAME", "DURATION REPEAT_INTERVAL|SCHEDULE_NAME", "START_DATE ENABLED", "DURATION|REPEAT_INTERVAL"
    ),
    "SCHEDULER_SCHEDULES": ViewColumns("SCHEDULE_NAME", "REPEAT_INTERVAL", "START_DATE"),
    "SCHEDULER_JOB_CLASSES": ViewColumns("JOB_CLASS_NAME"),
    "SCHEDULER_RSC_CONSTRAINTS": ViewColumns("OBJECT_NAME RESOURCE_NAME RESOURCE_OWNER", "UNITS_USED"),
    "SCHEDULER_RESOURCES": ViewColumns("RESOURCE_NAME", expected="STATUS", telling="RESOURCE_UNITS"),
    "SCHEDULER_INCOMPAT_MEMBER": ViewColumns("OBJECT_NAME INCOMPATIBILITY_NAME INCOMPATIBILITY_OWNER"),
    "SCHEDULER_INCOMPATS": ViewColumns("INCOMPATIBILITY_NAME", expected="CONSTRAINT_LEVEL ENABLED"),
    "SCHEDULER_GLOBAL_ATTRIBUTE": ViewColumns("ATTRIBUTE_NAME", telling="VALUE"),
}
"""SERVER is no view of Oracle's, but the export script's row about the server itself."""
OF_SYS = (
    *("SCHEDULER_JOB_CLASSES", "SCHEDULER_WINDOWS", "SCHEDULER_WINDOW_GROUPS", "SCHEDULER_WINGROUP_MEMBERS"),
    "SCHEDULER_GLOBAL_ATTRIBUTE",
)
"""Their objects belong to SYS, so they have no USER_ form."""
_OTHER_VIEWS = {"LOG_ID", "LOG_DATE", "ACTUAL_START_DATE", "WINDOW_NEXT_TIME", "SESSION_ID", "STEP_JOB_SUBNAME"}
"""Columns of the logs and of other views that also name a job or a schedule."""
_ONLY_ORACLES = {"JOB_ACTION", "JOB_STYLE", "JOB_CREATOR", "REPEAT_INTERVAL", "PROGRAM_ACTION", "NEXT_SEC", "PRIV_USER"}
"""Columns that an application's own table of jobs is unlikely to have."""
_OWNERS = ("OWNER", "OBJECT_OWNER", "PRIV_USER", "SCHEMA_USER", "LOG_USER")
_NO_HEADER = "its header is not that of a view that defines jobs"
_PLSQL = re.compile(r""";["' ]*(?:,|\r?$)""", re.MULTILINE)
_OF_EXPORT = re.compile(
    r"\b(?:JOB_NAME|PROGRAM_NAME|SCHEDULE_NAME|JOB_CLASS_NAME|CHAIN_NAME|NEXT_DATE|WHAT(?=.*INTERVAL))\b|^orajobs: "
    r"|^(?:(?:ERROR|FEHLER|ERREUR|ERRORE)\b.*[:-]\s*$|SQL Error: |SP2-)|\A\s*(?:ORA-(?:009|010|031|12)\d|TNS-)",
    re.MULTILINE | re.IGNORECASE,
)
"""A view's columns, or the way in which a query fails. A table's rows may quote other errors."""
_ROW_OF_JOB = re.compile(r"\s*.*(?:\b(?:PLSQL_BLOCK|STORED_PROCEDURE)\b|[,;|\t\"]FREQ=|;.*\bSYSDATE\b)", re.IGNORECASE)
_NO_ROWS = re.compile(r"\s*(?:no rows selected\s*)?")

_NOT_SIMULATED = {
    "SERVER": {"SERVER_TIME": ZONED, "LETTERS": TEXT, "LETTER_CODES": TEXT},
    "REFRESH_CHILDREN": dict.fromkeys(("OWNER", "NAME", "ROWNER", "RNAME"), TEXT),
}


def _columns(view: str) -> dict[str, Type]:
    listed = _NOT_SIMULATED.get(view) or {each.name: each.type for each in JOB_VIEWS[f"DBA_{view}"].columns}
    return {name: of for name, of in listed.items() if not (name == "OWNER" and view in OF_SYS)}


COLUMNS = {view: _columns(view) for view in VIEWS}
_ALL_COLUMNS = _OTHER_VIEWS.union(*COLUMNS.values())


@dataclass(frozen=True, slots=True)
class Record:
    """One row of a dump."""

    view: str
    cells: Mapping[str, str]
    """Those that are not NULL."""
    moments: Mapping[str, datetime]
    """The file's dates, by their text."""
    file: str
    line: int
    owner: str

    def __getitem__(self, column: str) -> str | None:
        """Without the blanks around it."""
        return self.cells.get(column, "").strip() or None

    def moment(self, column: str) -> datetime | None:
        return self.moments.get(self[column] or "")

    @property
    def key(self) -> tuple[str, ...]:
        """The owner, the object's name, and then what tells apart an object's parts."""
        return self.owner, *(self[column] or "" for column in VIEWS[self.view].key.split())

    @property
    def span(self) -> Span:
        return place(self.file, self.line)


def place(file: str | Path, line: int = 1) -> Span:
    return Span(Source(str(file), "", line), 0, 0)


def read_dump(path: Path, named: bool, encoding: str | None, settings: Settings, findings: Findings) -> list[Record]:
    """A file that is no dump is an InputError if it was `named`, and is otherwise passed over."""
    about_text, whole = Findings(), ""
    is_meant = named or is_named_for_view(path)
    try:
        is_empty = path.is_file() and not path.stat().st_size
        whole = "" if is_empty else load_text(path, encoding, settings.limits, about_text)
        text = spool_as_csv(path, whole, _ALL_COLUMNS)
        header = find_header(path, text, _ALL_COLUMNS)
        view = _view_of(header.names)
    except FailedExport as error:
        if is_meant or path.stem.lower() == "jobs" or _OF_EXPORT.search(whole):
            findings.add(Code.BAD_INPUT.at(place(path), f"This dump was not read: {error}"))
        else:
            findings.add(_passed_over(path, _NO_HEADER))
        return []
    except Refusal as refusal:
        findings.add(refusal.finding() if is_meant else _passed_over(path, refusal.message))
        return []
    except InputError as error:
        if named:
            raise
        message = f"This dump was not read: {error}"
        findings.add(Code.BAD_INPUT.at(place(path), message) if is_meant else _passed_over(path, str(error)))
        return []
    if not whole.strip() and (is_meant or path.stem.lower() == "jobs") and not _is_older_export(path):
        hint = "Export it again, or remove it if the view has no rows."
        findings.add(Code.BAD_INPUT.at(place(path), "This dump is empty, so its export may have failed.", hint))
    if _NO_ROWS.fullmatch(text):
        return []
    if "\n" not in text.lstrip() and "\r" not in text and (view or is_named_for_view(path) or path.stem == "jobs"):
        findings.add(Code.BAD_INPUT.at(place(path), "This dump is cut short in its header.", "Export it again."))
        return []
    if named and view is None and header.names.isdisjoint(_OTHER_VIEWS):
        hint = "Its header must name the view's columns, such as JOB_NAME and JOB_ACTION. Fill a table with --load."
        raise InputError(f"{path} is no dump of one of Oracle's job views. {hint}")
    if view is None and (is_named_for_view(path) or _ROW_OF_JOB.match(text)) and header.names.isdisjoint(_OTHER_VIEWS):
        hint = "Export it again with SET HEADING ON and a PAGESIZE above 0; `orajobs export-script` does."
        findings.add(Code.BAD_INPUT.at(place(path), "This dump has no header that names the view's columns.", hint))
        return []
    if view is None:
        findings.add(_passed_over(path, _NO_HEADER))
        return []
    findings.extend(about_text)
    at, hint = place(path, header.line), "Export all of the view's columns; `orajobs export-script` does."
    if missing := _missing(VIEWS[view].required, header.names):
        message = f"This looks like a dump of DBA_{view}, but was not read, because it lacks {missing}."
        is_dump = is_meant or not header.names.isdisjoint(_ONLY_ORACLES) or (view == "JOBS" and _PLSQL.search(text))
        findings.add((Code.BAD_INPUT if is_dump else Code.IGNORED_TEXT).at(at, message, hint))
        return []
    if missing := _missing(VIEWS[view].expected, header.names):
        findings.add(Code.APPROXIMATION.at(at, f"This dump lacks {missing}, so defaults stand in.", hint))
    try:
        sheet = read_csv(path, text, COLUMNS[view])
        check_count(path, text, len(sheet.lines))
        if not text.endswith(("\n", "\r", '"')):
            message = "The last line of this dump has no end. It is taken to be whole, and not cut short."
            findings.add(Code.ASSUMED_RULE.at(place(path, text.count("\n") + 1), message))
        return _records(view, sheet, settings.user)
    except InputError as error:
        hint = "" if text.endswith("\n") else "Its last line has no end, so it may be cut short. Export it again."
        findings.add(Code.BAD_INPUT.at(at, f"This dump was not read: {redacted_output(str(error))}", hint))
        return []


def _is_older_export(path: Path) -> bool:
    """The export script once printed nothing for a view with no rows. Oracle has jobs and classes of its own."""
    classes = path.with_name("scheduler_job_classes.csv")
    if path.stem in ("scheduler_jobs", classes.stem) or not classes.is_file():
        return False
    return BEGINNING.encode() not in classes.read_bytes()


def _passed_over(path: Path, reason: str) -> Finding:
    hint = "Fill a table with --load, and compare a run history with `orajobs verify --history`."
    return Code.IGNORED_COMMAND.at(place(path), f"This file was passed over: {reason}.", hint)


def _view_of(names: set[str]) -> str | None:
    fitting = (view for view, columns in VIEWS.items() if not _missing(f"{columns.key} {columns.telling}", names))
    return next(fitting, None) if names.isdisjoint(_OTHER_VIEWS) else None


def _missing(columns: str, names: set[str]) -> str:
    return ", ".join(either.replace("|", " or ") for either in columns.split() if names.isdisjoint(either.split("|")))


def _records(view: str, sheet: DataFile, user: str) -> list[Record]:
    rows = [
        {name: cell for name, cell in zip(sheet.columns, cells, strict=True) if cell.strip() not in ("", "(null)")}
        for cells in zip(*sheet.columns.values(), strict=True)
    ]
    moments = _moments(sheet, rows, [name for name, of in COLUMNS[view].items() if of.kind in (Kind.DATE, Kind.ZONED)])
    default_owner = "SYS" if view in OF_SYS else user
    owners = (next((row[name].strip().upper() for name in _OWNERS if name in row), default_owner) for row in rows)
    return [
        Record(view, row, moments, str(sheet.path), line, owner)
        for row, line, owner in zip(rows, sheet.lines, owners, strict=True)
    ]


def _moments(sheet: DataFile, rows: list[dict[str, str]], columns: Iterable[str]) -> dict[str, datetime]:
    """All the file's dates together, since any of them may show whether the day comes first."""
    places = {row[name].strip(): (number, name) for name in columns for number, row in enumerate(rows) if name in row}
    try:
        return read_moments([text for text in places if text.upper() != "NULL"])
    except BadCell as bad:
        number, name = places[bad.text]
        raise sheet.error(number, f"in {name}, {bad}") from None
