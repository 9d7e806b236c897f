"""The Oracle calls for what jobs share: windows and their groups, limits, and the scheduler's own attributes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from orajobs.exports import calls
from orajobs.exports.calls import Parts, own_name, qualified, text, whole, word
from orajobs.exports.dumps import Record
from orajobs.grammars.findings import Code, Refusal
from orajobs.plsql_text import call
from orajobs.translator.job_attributes import defaults
from orajobs.translator.packages.predefined import GROUPS, MEMBERS, WINDOWS

_LENGTH = re.compile(r"\+?(\d{1,9}) (\d\d?):(\d\d):(\d\d)(?:[.,]0*)?")


def with_oracles_windows_settled(rows: list[Record]) -> list[Record]:
    """Oracle's windows exist here only once they are named, so those that make no difference are not named.

    They do if the site has changed them, or has windows of its own, since only one is open at a time.
    """
    windows = {row.key[1]: row for row in rows if row.view == "SCHEDULER_WINDOWS"}
    oracles = [row for name, row in windows.items() if name in WINDOWS]
    if not oracles:
        return rows
    dropped = [replace(oracles[0], cells={"WINDOW_NAME": name, "ENABLED": "FALSE"}) for name in MEMBERS]
    rows = [*rows, *(row for row in dropped if row.key[1] not in windows)]
    if len(oracles) < len(windows):
        return rows
    return [row for row in rows if not (row.view == "SCHEDULER_WINDOWS" and _is_as_supplied(row))]


def _is_as_supplied(row: Record) -> bool:
    try:
        return not _changes(row) and calls.is_enabled(row) == WINDOWS[row.key[1]].enabled
    except Refusal:
        return False


def _attributes(row: Record) -> dict[str, str | None]:
    schedule = calls.object_name(row, "SCHEDULE_NAME")
    timing = {"schedule_name": schedule} if schedule else calls.timing(row)
    return {**timing, "duration": calls.period(row, "DURATION"), "window_priority": word(row, "WINDOW_PRIORITY")}


def _changes(row: Record) -> dict[str, str]:
    """The attributes in which one of Oracle's windows differs from a new database's."""
    supplied, length = WINDOWS[row.key[1]], _LENGTH.fullmatch(row["DURATION"] or "")
    days, hours, minutes, seconds = map(int, length.groups()) if length else (0, 0, 0, 0)
    is_same = {
        "repeat_interval": re.sub(r"\s", "", row["REPEAT_INTERVAL"] or "").upper() in ("", supplied.calendar.upper()),
        "duration": timedelta(days, seconds, minutes=minutes, hours=hours) == timedelta(hours=supplied.hours),
        "window_priority": word(row, "WINDOW_PRIORITY") == "'LOW'",
    }
    return {key: value for key, value in _attributes(row).items() if value and not is_same.get(key)}


def window_calls(row: Record, parts: Parts) -> Iterator[str]:
    name = own_name(row)
    if row.key[1] in WINDOWS:
        changes = _changes(row)
        yield call("disable", name, force="TRUE")
        if "schedule_name" in changes:
            yield call("set_attribute_null", name, "'repeat_interval'")
        yield from (call("set_attribute", name, f"'{key}'", value) for key, value in changes.items())
        yield from calls.enabling(row)
    else:
        attributes = _attributes(row)
        # A window is created enabled, which it cannot be once its end has passed.
        end = None if calls.is_enabled(row) else attributes.pop("end_date", None)
        yield call("create_window", name, text(row, "RESOURCE_PLAN"), **attributes, comments=text(row, "COMMENTS"))
        yield from _disabling(row)
        yield from [call("set_attribute", name, "'end_date'", end)] if end else []


def group_calls(row: Record, parts: Parts) -> Iterator[str]:
    name, count = own_name(row), whole(row, "NUMBER_OF_WINDOWS")
    members = [member.key[2] for member in parts.get("SCHEDULER_WINGROUP_MEMBERS", ())]
    if count and int(count) != len(members):
        message = f"The group {row.key[1]} has {count} windows, and the dumps give {len(members)}."
        raise Refusal(message, "Add the whole dump of DBA_SCHEDULER_WINGROUP_MEMBERS.", row.span, Code.BAD_INPUT)
    supplied = MEMBERS if row.key[1] in GROUPS else ()
    if not supplied:
        yield call("create_group", name, "'WINDOW'", comments=text(row, "COMMENTS"))
    if members or count:
        yield from (call("add_group_member", name, qualified("SYS", it)) for it in members if it not in supplied)
        yield from (call("remove_group_member", name, qualified("SYS", it)) for it in supplied if it not in members)
    yield from _disabling(row)


def _disabling(row: Record) -> list[str]:
    return [] if calls.is_enabled(row) else [call("disable", own_name(row), force="TRUE")]


def resource_calls(row: Record, parts: Parts) -> Iterator[str]:
    units, status = whole(row, "RESOURCE_UNITS"), word(row, "STATUS")
    yield call("create_resource", own_name(row), units, status=status, comments=text(row, "COMMENTS"))


def incompatibility_calls(row: Record, parts: Parts) -> Iterator[str]:
    """Each member joins it as that is created."""
    level, enabled, comments = word(row, "CONSTRAINT_LEVEL"), calls.flag(row, "ENABLED"), text(row, "COMMENTS")
    yield call(
        "create_incompatibility", own_name(row), None, constraint_level=level, enabled=enabled, comments=comments
    )


def attribute_calls(row: Record, parts: Parts) -> Iterator[str]:
    """The view also shows what cannot be set, such as the window that is open."""
    if row.key[1].lower() in defaults("SCHEDULER") and row["VALUE"]:
        yield call("set_scheduler_attribute", word(row, "ATTRIBUTE_NAME"), text(row, "VALUE"))
