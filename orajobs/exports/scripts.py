"""Turns dumps into scripts: a block for each object, on the line of its row, in the order in which they depend."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, time
from pathlib import Path

from orajobs.exports import calls, shared_calls
from orajobs.exports.dumps import Record, read_dump
from orajobs.exports.refresh_groups import with_groups_resolved
from orajobs.exports.server import lost_letters
from orajobs.grammars.findings import Code, Findings, Refusal
from orajobs.grammars.parsing.statements import read_statement
from orajobs.grammars.redaction.masking import without_passwords
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax.nodes import Node, Script
from orajobs.runtime.scheduler.job_queue.dbms_job import DBMS_JOB_NAME
from orajobs.runtime.scheduler.runs.dates import FAR_FUTURE
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.zones import wall_time

_CALLS = {
    "SCHEDULER_GLOBAL_ATTRIBUTE": shared_calls.attribute_calls,
    "SCHEDULER_JOB_CLASSES": calls.class_calls,
    "SCHEDULER_SCHEDULES": calls.schedule_calls,
    "SCHEDULER_WINDOWS": shared_calls.window_calls,
    "SCHEDULER_WINDOW_GROUPS": shared_calls.group_calls,
    "SCHEDULER_RESOURCES": shared_calls.resource_calls,
    "SCHEDULER_INCOMPATS": shared_calls.incompatibility_calls,
    "SCHEDULER_PROGRAMS": calls.program_calls,
    "SCHEDULER_CHAINS": calls.chain_calls,
    "SCHEDULER_JOBS": calls.job_calls,
}
_PART_OF = {
    "SCHEDULER_JOB_ARGS": "SCHEDULER_JOBS",
    "SCHEDULER_PROGRAM_ARGS": "SCHEDULER_PROGRAMS",
    "SCHEDULER_CHAIN_STEPS": "SCHEDULER_CHAINS",
    "SCHEDULER_CHAIN_RULES": "SCHEDULER_CHAINS",
    "SCHEDULER_NOTIFICATIONS": "SCHEDULER_JOBS",
    "SCHEDULER_WINGROUP_MEMBERS": "SCHEDULER_WINDOW_GROUPS",
    "SCHEDULER_RSC_CONSTRAINTS": "SCHEDULER_JOBS",
    "SCHEDULER_INCOMPAT_MEMBER": "SCHEDULER_JOBS",
}
_LIMITS = {"SCHEDULER_RSC_CONSTRAINTS": "SCHEDULER_RESOURCES", "SCHEDULER_INCOMPAT_MEMBER": "SCHEDULER_INCOMPATS"}
"""The views that put a job or a program under a limit, and those of the limits."""

_ORACLES_SCHEMAS = re.compile(
    r"ORACLE_OCM|EXFSYS|XDB|[CM]TXSYS|MDSYS|WMSYS|AUDSYS|SYSMAN|DBSNMP|GSMADMIN_INTERNAL|ORDS_METADATA|(APEX|FLOWS)_\d+"
)
# People keep jobs of their own in SYS too, so only these names are taken for Oracle's.
_ORACLES_IN_SYS = re.compile(
    r"""(ORA|AQ|SCHED|KWQI|SYS)[$_].* | DEFAULT_(JOB|IN_MEMORY_JOB)_CLASS | DBMS_JOB\$ | XMLDB_NFS_.*
      | PURGE_LOG | AUTO_SPACE_ADVISOR_JOB | GATHER_STATS_JOB | BSLN_MAINTAIN_STATS_JOB | DRA_REEVALUATE_OPEN_FAILURES
      | CLEANUP_(NON_EXIST_OBJ|ONLINE_IND_BUILD|ONLINE_PMO|TAB_IOT_PMO|TRANSIENT_PKG|TRANSIENT_TYPE|UNNEEDED_\w+)
      | FGR\$AUTOPURGE_JOB | FILE_SIZE_UPD | FILE_WATCHER | HM_CREATE_OFFLINE_DICTIONARY | LOAD_OPATCH_INVENTORY
      | PMO_DEFERRED_GIDX_MAINT_JOB | RSE\$CLEAN_RECOVERABLE_SCRIPT | SM\$CLEAN_AUTO_SPLIT_MERGE""",
    re.VERBOSE,
)
_BETWEEN = "\0"


def read_dumps(
    files: Mapping[Path, bool],
    encoding: str | None,
    settings: Settings,
    findings: Findings,
) -> list[Script]:
    rows = [row for path, named in files.items() for row in read_dump(path, named, encoding, settings, findings)]
    findings.extend(lost_letters(rows))
    rows = _users_own([row for row in rows if row.view != "SERVER"], findings)
    rows = shared_calls.with_oracles_windows_settled(with_groups_resolved(rows, findings))
    programs = {row.key for row in rows if row.view == "SCHEDULER_PROGRAMS"}
    objects: dict[tuple[str, ...], Record] = {}
    parts: defaultdict[tuple[str, ...], dict[tuple[str, ...], Record]] = defaultdict(dict)
    # A USER_ view repeats rows of the DBA_ view. A row with a JOB_SUBNAME is a step of a running chain.
    for row in sorted(rows, key=lambda row: row.view != "JOBS"):
        if row.view in _PART_OF:
            whole = "SCHEDULER_PROGRAMS" if row.view in _LIMITS and row.key[:2] in programs else _PART_OF[row.view]
            parts[whole, *row.key[:2]].setdefault((row.view, *row.key), row)
        elif not row["JOB_SUBNAME"]:
            row = _as_dbms_job(row)
            objects.setdefault((row.view, *row.key[row.view == "JOBS" :]), row)

    order = [*_CALLS, "JOBS"]
    statements: defaultdict[tuple[int, str], list[Node]] = defaultdict(list)
    blocks: list[tuple[Record, str]] = []
    for key, row in objects.items():
        try:
            own = _with_known_limits(row, list(parts.pop(key, {}).values()), objects, findings)
            if body := " ".join(_calls(row, own, settings, findings)):
                blocks.append((row, f"BEGIN {body} END;".replace(_BETWEEN, "")))
        except Refusal as refusal:
            findings.add(refusal.finding())
    # Together, since a program tells which of a job's arguments is a password.
    masked = without_passwords(f"\n/\n{_BETWEEN}\n".join(block for _, block in blocks)).split(f"\n/\n{_BETWEEN}\n")
    for (row, _), block in zip(blocks, masked, strict=bool(blocks)):
        source = Source(row.file, block, row.line)
        statements[order.index(row.view), row.file].append(read_statement(Span.whole(source), settings.limits))
    for (view, owner, name), (row, *_) in ((key, list(found.values())) for key, found in parts.items()):
        message = f"The rows for {owner}.{name} were left out, because no dump of DBA_{view} has it."
        listed = [each.key[1] for each in objects.values() if each.view == view]
        if row.view not in _LIMITS and listed and listed == sorted(listed) and name > listed[-1]:
            hint = f"That dump ends at {listed[-1]}, so it may be cut short. Export it again, or remove these rows."
            findings.add(Code.BAD_INPUT.at(row.span, message, hint))
        else:
            findings.add(Code.IGNORED_TEXT.at(row.span, message, "Add that dump to the input."))

    by_file: defaultdict[str, list[Node]] = defaultdict(list)
    for (_, file), nodes in sorted(statements.items()):
        by_file[file] += nodes
    return [Script(file, tuple(nodes)) for file, nodes in by_file.items()]


def _users_own(rows: list[Record], findings: Findings) -> list[Record]:
    """Without the objects that come with Oracle, unless a user's job names them."""

    def is_oracles(row: Record) -> bool:
        """A site changes Oracle's windows, so those are kept."""
        return not row.view.startswith("SCHEDULER_WIN") and bool(
            _ORACLES_SCHEMAS.fullmatch(row.owner) or (row.owner == "SYS" and _ORACLES_IN_SYS.fullmatch(row.key[1]))
        )

    naming = ("SCHEDULER_JOBS", "SCHEDULER_CHAIN_STEPS", "SCHEDULER_WINDOWS")
    users = (row for row in rows if row.view in naming and not is_oracles(row))
    named = {row[column] for row in users for column in ("PROGRAM_NAME", "SCHEDULE_NAME")}
    kept, left_out = [], defaultdict[str, list[Record]](list)
    for row in rows:
        only_if_named = row.owner == "SYS" and row.view.startswith(("SCHEDULER_PROGRAM", "SCHEDULER_SCHEDULE"))
        if row.key[1] not in named if only_if_named else is_oracles(row):
            left_out[row.file].append(row)
        else:
            kept.append(row)
    for found in left_out.values():
        names = ", ".join(dict.fromkeys(".".join(row.key[:2]) for row in found))
        findings.add(
            Code.IGNORED_COMMAND.at(found[0].span, f"These are taken for Oracle's own, and left out: {names}.")
        )
    return kept


def _as_dbms_job(row: Record) -> Record:
    """Since 19c a DBMS_JOB job is listed among the scheduler's too. It keeps DBMS_JOB's rules, and counts once."""
    match = DBMS_JOB_NAME.fullmatch(row.key[1])
    if row.view != "SCHEDULER_JOBS" or not match:
        return row
    sources = {"WHAT": "JOB_ACTION", "INTERVAL": "REPEAT_INTERVAL", "NLS_ENV": "NLS_ENV"}
    sources["NEXT_DATE"] = "NEXT_RUN_DATE" if row["NEXT_RUN_DATE"] else "START_DATE"
    cells = {column: row.cells[source] for column, source in sources.items() if source in row.cells}
    cells["BROKEN"] = "N" if calls.is_enabled(row) else "Y"
    return replace(row, view="JOBS", cells={**row.cells, **cells, "JOB": match[1]})


def _with_known_limits(
    row: Record, parts: list[Record], objects: Container[tuple[str, ...]], findings: Findings
) -> list[Record]:
    """Its parts, without the limits that no dump defines. It would run unchecked, so each of those is an error."""
    limits = [part for part in parts if part.view in _LIMITS]
    unknown = [part for part in limits if (_LIMITS[part.view], part.key[3], part.key[2]) not in objects]
    for part in unknown:
        message = f"It comes under {part.key[3]}.{part.key[2]}, which no dump of DBA_{_LIMITS[part.view]} has."
        findings.add(Code.BAD_INPUT.at(row.span, message, "Export again with the DBA_ views."))
    if not limits and calls.flag(row, "HAS_CONSTRAINTS") == "TRUE":
        message = "It comes under a resource or an incompatibility, which the dumps do not hold."
        findings.add(Code.BAD_INPUT.at(row.span, message, "Export again with `orajobs export-script`."))
    if row.view == "SCHEDULER_PROGRAMS" and any(part.view == "SCHEDULER_RSC_CONSTRAINTS" for part in limits):
        message = "No view shows a resource's constraint_level, so each job of this program takes units of its own."
        findings.add(Code.APPROXIMATION.at(row.span, message, "That is Oracle's default, JOB_LEVEL."))
    return [part for part in parts if part not in unknown]


def _calls(row: Record, parts: list[Record], settings: Settings, findings: Findings) -> Iterator[str]:
    def lacks(message: str, hint: str) -> None:
        """The object is still listed."""
        findings.add(Code.BAD_INPUT.at(row.span, message, hint))

    if not row.key[1]:
        raise Refusal("This row names no object.", "Remove totals and notes from the file.", row.span, Code.BAD_INPUT)
    if row.view == "JOBS":
        has_time = row["NEXT_SEC"] or re.search(r"\s\d+[:.]\d\d|T\d", row["NEXT_DATE"] or "")
        if row["NEXT_DATE"] and not has_time and calls.flag(row, "BROKEN") != "TRUE":
            lacks("NEXT_DATE has no time of day, and there is no NEXT_SEC.", "Export all of the view's columns.")
        return calls.dbms_job_calls(row, _next_date(row, settings), any_user=settings.profile == "oracle")
    if row["MAX_FAILURES"] and row["FAILURE_COUNT"] not in (None, "0") and calls.is_enabled(row):
        message = "A dump does not say how many failures came in a row, so the last run is taken to have succeeded."
        findings.add(Code.ASSUMED_RULE.at(row.span, message))
    by_view = defaultdict(list)
    for part in parts:
        by_view[part.view].append(part)
        if any(part[f"{prefix}ANYDATA_VALUE"] and not part[f"{prefix}VALUE"] for prefix in ("", "DEFAULT_")):
            message = f"Argument {part['ARGUMENT_POSITION']} is an ANYDATA value, which a dump cannot hold."
            lacks(message, f"Write its value in {part.span.place}, or give the script that sets it.")
    return _CALLS[row.view](row, by_view)


def _next_date(row: Record, settings: Settings) -> datetime | None:
    found = row.moment("NEXT_DATE")
    if found is None:
        return None
    found = wall_time(found.astimezone(settings.zone)) if found.tzinfo else found
    # Oracle's default format shows only a date, with two digits of its year.
    if found == FAR_FUTURE.replace(year=2000):
        return FAR_FUTURE
    if found.time() != time() or not row["NEXT_SEC"]:
        return found
    try:
        return datetime.combine(found, time.fromisoformat((row["NEXT_SEC"] or "").zfill(8)))
    except ValueError:
        raise calls.unreadable(row, "NEXT_SEC", "a time like 14:30:00") from None
