"""The Oracle calls that create what a dump's row describes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal

from orajobs.exports.dumps import COLUMNS, Record
from orajobs.grammars.findings import Code, Refusal
from orajobs.grammars.lexer.lexemes import string_literal
from orajobs.grammars.redaction.masking import MASK, redacted_output
from orajobs.grammars.redaction.patterns import is_password_name
from orajobs.plsql_text import call, dotted_name, literal
from orajobs.runtime.calendar.calendar import is_calendar
from orajobs.translator.job_attributes import ATTRIBUTES, STEP_ATTRIBUTES, AttributeType, defaults
from orajobs.translator.packages.dbms_scheduler import EVENT_SETS, EVENTS, LOGGING_LEVELS, PACKAGE

Parts = Mapping[str, Sequence[Record]]
"""An object's arguments, steps, rules, limits and the like, by view."""

Reader = Callable[[Record, str], str | None]
"""A cell as an Oracle expression, or None if it is NULL."""

# A spreadsheet writes TRUE and FALSE in its own language.
_TRUE = {"TRUE", "Y", "YES", "1", "WAHR", "VRAI", "VERDADERO", "VERDADEIRO", "ИСТИНА"}
_FALSE = {"FALSE", "N", "NO", "0", "FALSCH", "FAUX", "FALSO", "ЛОЖЬ"}
_NUMBER = re.compile(r"[0-9]{1,30}(\.[0-9]*)?([eE]\+?[0-9]{1,2})?")
_AT_REST = {"DISABLED", "BROKEN", "COMPLETED", "SUCCEEDED", "FAILED", "STOPPED"}


def _string(value: str | None) -> str | None:
    return value and string_literal(re.sub(r"\r*\n|\r", "\n", value))


def text(row: Record, column: str) -> str | None:
    return _string(row.cells.get(column))


def word(row: Record, column: str) -> str | None:
    return _string((row[column] or "").upper() or None)


def flag(row: Record, column: str) -> str | None:
    cell = (row[column] or "").upper()
    if cell and cell not in _TRUE | _FALSE:
        raise unreadable(row, column, "TRUE or FALSE")
    return str(cell in _TRUE).upper() if cell else None


def whole(row: Record, column: str) -> str | None:
    """Since it has no fraction, a mark before three digits can only be a thousands mark."""
    if not (cell := row[column]):
        return None
    digits = re.sub(r"(?<=\d)[,.\s](?=\d{3}\b)", "", cell).replace(",", ".")
    if not _NUMBER.fullmatch(digits) or (number := Decimal(digits)) != int(number):
        raise unreadable(row, column, "a whole number")
    return str(int(number))


def moment(row: Record, column: str) -> str | None:
    found = row.moment(column)
    return literal(found) if found else None


def _runs_left(row: Record, column: str) -> str | None:
    """The job's count starts again from 0."""
    most, made = whole(row, column), whole(row, "RUN_COUNT")
    return str(max(int(most) - int(made), 1)) if most and made and is_enabled(row) else most


def period(row: Record, column: str) -> str | None:
    cell = row[column]
    return cell and f"TO_DSINTERVAL({_string(cell.replace(',', '.'))})"


def _level(row: Record, column: str) -> str | None:
    name = f"LOGGING_{(row[column] or 'OFF').upper().replace(' ', '_')}"
    if name not in LOGGING_LEVELS:
        raise unreadable(row, column, "OFF, FAILED RUNS, RUNS or FULL")
    return f"dbms_scheduler.{name.lower()}" if row[column] else None


def _job_level(row: Record, column: str) -> str | None:
    """A job's default is OFF, and a class's is not."""
    return None if (row[column] or "").upper() == "OFF" else _level(row, column)


def _events(row: Record, column: str) -> str | None:
    names = re.findall(r"\w+", (row[column] or "").upper())
    if any(name not in EVENTS | EVENT_SETS for name in names):
        raise unreadable(row, column, "a list of job events")
    return " + ".join(f"dbms_scheduler.{name.lower()}" for name in names) or None


def object_name(row: Record, column: str) -> str | None:
    """A name that has a column for its owner beside it."""
    name = row[column]
    return name and qualified((row[column.removesuffix("NAME") + "OWNER"] or row.owner).upper(), name)


def own_name(row: Record) -> str:
    return qualified(*row.key[:2])


def qualified(*names: str) -> str:
    return str(_string(dotted_name(*names)))


def unreadable(row: Record, column: str, wanted: str) -> Refusal:
    message = f"{column} is {redacted_output(repr(row[column]))}, where {wanted} belongs."
    return Refusal(message, "", row.span, Code.BAD_INPUT)


_READERS: dict[AttributeType, Reader] = {
    AttributeType.BOOLEAN: flag,
    AttributeType.INTEGER: whole,
    AttributeType.INTERVAL: period,
    AttributeType.TIMESTAMP: moment,
    AttributeType.NAME: object_name,
}
_OWN_READERS: dict[str, Reader] = {"max_runs": _runs_left, "logging_level": _job_level, "raise_events": _events}
_SET_FIRST = (
    *("job_priority", "max_runs", "max_failures", "schedule_limit", "max_run_duration", "logging_level"),
    *("raise_events", "restartable", "restart_on_failure", "restart_on_recovery", "stop_on_window_close"),
    *("store_output", "nls_env", "credential_name", "destination"),
)
"""In this order. Any other attribute of a job follows, if it has an effect and CREATE_JOB does not take it."""
_CREATED_WITH = {each.variable.name.lower() for form in PACKAGE.routines["CREATE_JOB"] for each in form.parameters}
_EFFECTIVE = [key for key in defaults("JOB") if ATTRIBUTES[key].has_effect and key not in _CREATED_WITH]


def is_enabled(row: Record) -> bool:
    return flag(row, "ENABLED") == "TRUE" if row["ENABLED"] else (row["STATE"] or "").upper() not in _AT_REST


def _event(row: Record) -> dict[str, str | None]:
    source = object_name(row, "FILE_WATCHER_NAME") or object_name(row, "EVENT_QUEUE_NAME")
    if source and (agent := text(row, "EVENT_QUEUE_AGENT")):
        source = f"{source[:-1]},{agent[1:]}"
    return {"event_condition": text(row, "EVENT_CONDITION") or "NULL", "queue_spec": source} if source else {}


def timing(row: Record) -> dict[str, str | None]:
    interval = row["REPEAT_INTERVAL"]
    # A date expression counts from the last run, so the job goes on from where it has got to.
    goes_on = interval and row["NEXT_RUN_DATE"] and not (is_calendar(interval) and row["START_DATE"])
    start = moment(row, "NEXT_RUN_DATE" if goes_on else "START_DATE")
    when = _event(row) or {"repeat_interval": text(row, "REPEAT_INTERVAL") or "NULL"}
    return {"start_date": start, **when, "end_date": moment(row, "END_DATE")}


def job_calls(row: Record, parts: Parts) -> Iterator[str]:
    name, program, schedule = own_name(row), object_name(row, "PROGRAM_NAME"), object_name(row, "SCHEDULE_NAME")
    if program:
        style = word(row, "JOB_STYLE")
        what = {"program_name": program, "job_style": None if style == "'REGULAR'" else style}
    elif action := row["JOB_ACTION"]:
        guess = "'STORED_PROCEDURE'" if re.fullmatch(r'[\w$#."]+', action) else "'PLSQL_BLOCK'"
        kind = word(row, "JOB_TYPE") or guess
        what = {"job_type": kind, "job_action": text(row, "JOB_ACTION"), **_argument_count(row)}
    else:
        raise unreadable(row, "JOB_ACTION", "an action, or else a PROGRAM_NAME,")
    job_class = row["JOB_CLASS"]
    yield call(
        "create_job",
        job_name=name,
        **what,
        **({"schedule_name": schedule} if schedule else timing(row)),
        job_class=qualified(job_class) if job_class and job_class != "DEFAULT_JOB_CLASS" else None,
        auto_drop=flag(row, "AUTO_DROP"),
        comments=text(row, "COMMENTS"),
    )
    for key in dict.fromkeys([*_SET_FIRST, *_EFFECTIVE]):
        read = _OWN_READERS.get(key) or _READERS.get(ATTRIBUTES[key].type, text)
        if (value := read(row, key.upper())) not in (None, literal(ATTRIBUTES[key].default)):
            yield call("set_attribute", name, _string(key), value)
    for argument in parts.get("SCHEDULER_JOB_ARGS", ()):
        position, value = whole(argument, "ARGUMENT_POSITION"), text(argument, "VALUE") or "NULL"
        if is_password_name(argument["ARGUMENT_NAME"] or "") and argument["VALUE"]:
            value = string_literal(MASK)
        yield call("set_job_argument_value", job_name=name, argument_position=position, argument_value=value)
    for mail in parts.get("SCHEDULER_NOTIFICATIONS", ()):
        texts = {column.lower(): text(mail, column) for column in ("SENDER", "SUBJECT", "BODY", "FILTER_CONDITION")}
        yield call("add_job_email_notification", name, text(mail, "RECIPIENT"), events=word(mail, "EVENT"), **texts)
    yield from _limits(name, parts)
    yield from enabling(row)


def _limits(name: str, parts: Parts) -> Iterator[str]:
    for use in parts.get("SCHEDULER_RSC_CONSTRAINTS", ()):
        yield call("set_resource_constraint", name, object_name(use, "RESOURCE_NAME"), whole(use, "UNITS_USED"))
    for member in parts.get("SCHEDULER_INCOMPAT_MEMBER", ()):
        yield call("add_to_incompatibility", object_name(member, "INCOMPATIBILITY_NAME"), name)


def _argument_count(row: Record) -> dict[str, str | None]:
    count = whole(row, "NUMBER_OF_ARGUMENTS")
    return {"number_of_arguments": None if count == "0" else count}


def enabling(row: Record) -> list[str]:
    return [call("enable", own_name(row))] if is_enabled(row) else []


def program_calls(row: Record, parts: Parts) -> Iterator[str]:
    name, kind, action = own_name(row), word(row, "PROGRAM_TYPE"), text(row, "PROGRAM_ACTION")
    yield call("create_program", name, kind, action, **_argument_count(row), comments=text(row, "COMMENTS"))
    if flag(row, "DETACHED") == "TRUE":
        yield call("set_attribute", name, "'detached'", "TRUE")
    for argument in parts.get("SCHEDULER_PROGRAM_ARGS", ()):
        position, label = whole(argument, "ARGUMENT_POSITION"), word(argument, "ARGUMENT_NAME")
        if metadata := word(argument, "METADATA_ATTRIBUTE"):
            yield call("define_metadata_argument", name, metadata, position, label)
        else:
            of, default = word(argument, "ARGUMENT_TYPE"), text(argument, "DEFAULT_VALUE")
            yield call("define_program_argument", name, position, label, of, default_value=default)
    yield from _limits(name, parts)
    yield from enabling(row)


def schedule_calls(row: Record, parts: Parts) -> Iterator[str]:
    routine = "create_event_schedule" if _event(row) else "create_schedule"
    yield call(routine, own_name(row), **timing(row), comments=text(row, "COMMENTS"))


def class_calls(row: Record, parts: Parts) -> Iterator[str]:
    level, history = _level(row, "LOGGING_LEVEL"), whole(row, "LOG_HISTORY")
    name = qualified(row.key[1])
    yield call("create_job_class", name, logging_level=level, log_history=history, comments=text(row, "COMMENTS"))


def chain_calls(row: Record, parts: Parts) -> Iterator[str]:
    name = own_name(row)
    yield call(
        "create_chain", name, evaluation_interval=period(row, "EVALUATION_INTERVAL"), comments=text(row, "COMMENTS")
    )
    for step in parts.get("SCHEDULER_CHAIN_STEPS", ()):
        label = qualified(step.key[2])
        if program := object_name(step, "PROGRAM_NAME"):
            yield call("define_chain_step", name, label, program)
        else:
            event = _event(step) or {"event_schedule_name": object_name(step, "EVENT_SCHEDULE_NAME") or "NULL"}
            yield call("define_chain_event_step", name, label, **event, timeout=period(step, "TIMEOUT"))
        for column in COLUMNS[step.view]:
            if STEP_ATTRIBUTES.get(column.lower()) is False and flag(step, column) == "TRUE":
                yield call("alter_chain", name, label, _string(column), "TRUE")
    for rule in parts.get("SCHEDULER_CHAIN_RULES", ()):
        condition, action, label = text(rule, "CONDITION"), text(rule, "ACTION"), qualified(rule.key[2])
        yield call("define_chain_rule", name, condition, action, label, comments=text(rule, "COMMENTS"))
    yield from enabling(row)


def dbms_job_calls(row: Record, next_date: datetime | None, *, any_user: bool) -> Iterator[str]:
    """Only DBMS_IJOB, which `any_user` allows, gives a job its owner and its NLS settings."""
    number, broken, owner = whole(row, "JOB"), flag(row, "BROKEN") or "FALSE", _string(row.owner)
    date = f"TO_DATE('{next_date:%Y-%m-%d %H:%M:%S}', 'YYYY-MM-DD HH24:MI:SS')" if next_date else "SYSDATE"
    job = {"job": number, "what": text(row, "WHAT"), "next_date": date, "interval": text(row, "INTERVAL") or "'null'"}
    if any_user:
        users = {"luser": owner, "puser": owner, "cuser": _string(row["SCHEMA_USER"]) or owner}
        yield call("dbms_ijob.submit", **job, broken=broken, **users, nlsenv=text(row, "NLS_ENV") or "NULL", env="NULL")
    else:
        yield call("dbms_job.isubmit", **job, no_parse="TRUE")
        if broken == "TRUE":
            yield call("dbms_job.broken", number, broken)
    yield "COMMIT;"
