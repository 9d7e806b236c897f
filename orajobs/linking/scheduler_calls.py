"""The calls that create the scheduler's objects as the scripts leave them."""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any

from sqlglot import exp

from orajobs.dependencies.removed_passwords import removed_from
from orajobs.grammars.findings import Code, Finding
from orajobs.grammars.parsing.statements import read_statement
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax import nodes
from orajobs.linking.discovery import Discovery
from orajobs.linking.start_dates import NoFormula
from orajobs.merging.created import Created, places_of
from orajobs.plsql_text import PLACEHOLDER, call, dotted_name, fill_placeholders, literal
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import INITIAL_GLOBAL_ATTRIBUTES, SchedulerObject
from orajobs.runtime.scheduler.objects.chains import Chain
from orajobs.runtime.scheduler.objects.event_spec import EventSpec
from orajobs.runtime.scheduler.objects.limits import Incompatibility, Member, Resource
from orajobs.runtime.scheduler.objects.plain_objects import Group, JobClass
from orajobs.runtime.scheduler.objects.programs import Program
from orajobs.runtime.scheduler.objects.schedules import Schedule, scheduler_time
from orajobs.runtime.scheduler.runs.dates import FAR_FUTURE
from orajobs.runtime.scheduler.services.windows import Window
from orajobs.runtime.values.nls import Nls
from orajobs.runtime.values.zones import zone_name
from orajobs.translator import types
from orajobs.translator.job_attributes import STEP_ATTRIBUTES, defaults
from orajobs.translator.packages.predefined import MEMBERS
from orajobs.translator.typed.expressions import Builtin
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Kind, Type

KINDS = (JobClass, Schedule, Window, Group, Resource, Incompatibility, Program, Chain, Job, DbmsJob)
"""In the order in which they are created."""
_TIMING = ("start_date", "end_date", "repeat_interval")
_CREATED_WITH = {
    "JOB": ("job_type", "job_action", "number_of_arguments", "program_name", "schedule_name", *_TIMING, "job_class",
            "job_style", "auto_drop", "comments"),
    "PROGRAM": ("program_type", "program_action", "number_of_arguments", "comments"),
    "SCHEDULE": (*_TIMING, "comments"),
    "WINDOW": ("resource_plan", "schedule_name", *_TIMING, "duration", "window_priority", "comments"),
    "JOB CLASS": ("resource_consumer_group", "service", "logging_level", "log_history", "comments"),
    "CHAIN": ("rule_set_name", "evaluation_interval", "comments"),
    "GROUP": ("group_type", "comments"),
    "RESOURCE": ("units", "status", "constraint_level", "comments"),
    "INCOMPATIBILITY": ("constraint_level", "comments"),
}  # fmt: skip
"""The attributes that each CREATE_ call is given, in this order. SET_ATTRIBUTE sets any other."""
_ANYDATA = {Kind.NUMBER: "NUMBER", Kind.DATE: "DATE", Kind.TIMESTAMP: "TIMESTAMP", Kind.ZONED: "TIMESTAMPTZ"}


class SchedulerCalls:
    def __init__(self, discovery: Discovery, keeps_numbers: bool = False) -> None:
        """O2 has no call that gives a job its number, so there a job has another unless it `keeps_numbers`."""
        self._keeps_numbers = keeps_numbers
        self._discovery = discovery
        self._server = discovery.server
        self._formulas: list[exp.Expr] = []
        self._nls = Nls()
        self._zone: tzinfo | None = None
        self.findings: list[Finding] = []
        """Those about the object that was written last."""
        self.text = ""
        """Its calls, without what is computed from the clock."""

    def scheduler(self, span: Span) -> list[nodes.Node]:
        given = self._server.scheduler.catalog.global_attributes
        unusual = [key for key, value in given.items() if value != INITIAL_GLOBAL_ATTRIBUTES[key]]
        calls = [call("set_scheduler_attribute", literal(key), literal(str(given[key]))) for key in unusual]
        return [self._block(calls, span)] if calls else []

    def job_class(self, name: Name, span: Span) -> nodes.Node:
        return self._block([call("create_job_class", self._name(name))], span)

    def statements(self, made: Created) -> list[nodes.Node]:
        """The last one creates it. One of Oracle's own has none, unless the scripts change it."""
        assert made.span
        self.text = ""
        if isinstance(made, SchedulerObject) and made.predefined_state:
            self.findings = []
            changes = list(self._changes(made, made.predefined_state))
            return [self._block(changes, made.span)] if changes else []
        self.findings = list(self._fixed(made))
        calls = list(self._dbms_job(made) if isinstance(made, DbmsJob) else self._object(made))
        session: list[nodes.Node] = []
        if isinstance(made, Job | DbmsJob | Window):
            nls = self._nls if isinstance(made, Window) else made.nls
            session = self.session(nls, None if isinstance(made, DbmsJob) else self._zone_for(made), made.span)
        return [*session, self._block(calls, made.span)]

    def start_of(self, made: Created) -> str:
        """A text that stays the same for as long as the input's start does."""
        start_dates = self._discovery.start_dates
        start = made.row.next_date if isinstance(made, DbmsJob) else made.attributes.get("start_date")
        formula = start and start_dates.formula(places_of(made), start)
        if isinstance(formula, exp.Expr):
            return _outline(formula)
        is_now = isinstance(made, DbmsJob) and start == self._server.clock.now
        return "" if is_now or start is None else repr(start)

    def clocked(self, made: Created) -> dict[str, str]:
        """The same for each other attribute that follows from the clock."""
        dates, end = self._discovery.start_dates, None if isinstance(made, DbmsJob) else made.attributes.get("end_date")
        formulas = {"end_date": end and dates.formula(places_of(made), end), "comments": dates.comments.get(made.span)}
        return {key: _outline(formula) for key, formula in formulas.items() if isinstance(formula, exp.Expr)}

    def _zone_for(self, made: Job | Window) -> tzinfo | None:
        """The session's zone that anchors it as it is, now that the default zone is set before everything."""
        chosen = made.session_zone if isinstance(made, Job) else None
        is_right = scheduler_time(self._server.scheduler.catalog, chosen).tzinfo == made.anchor.tzinfo
        return chosen if is_right or made.attributes["start_date"] else made.anchor.tzinfo

    def _changes(self, made: SchedulerObject, supplied: dict[str, Any]) -> Iterator[str]:
        name = self._name(made.name)
        changed = [key for key, value in made.attributes.items() if value != supplied[key]]
        cleared = [key for key in changed if made.attributes[key] is None]
        # A window cannot have both a schedule and a calendar, nor neither while it is enabled.
        is_enabled = supplied["enabled"] and not cleared
        if supplied["enabled"] and cleared:
            yield call("disable", name, force="TRUE")
        yield from (call("set_attribute_null", name, literal(key)) for key in cleared)
        for key in (key for key in changed if key not in cleared):
            yield call("set_attribute", name, literal(key), self._value(made, key))
        if isinstance(made, Group):
            members = [Name("SYS", each) for each in MEMBERS]
            yield from (call("add_group_member", name, self._name(it)) for it in made.members if it not in members)
            yield from (call("remove_group_member", name, self._name(it)) for it in members if it not in made.members)
        if made.enabled != is_enabled:
            yield call("enable", name) if made.enabled else call("disable", name, force="TRUE")

    def _fixed(self, made: Created) -> Iterator[Finding]:
        """What follows from the clock, and is not computed again on loading."""
        start_dates, name = self._discovery.start_dates, made.name.name
        if any(made.span and fork.holds(made.span) for fork in start_dates.forks):
            message = f"{name} is created under an IF that reads the clock, and is taken as it is at --from."
            yield self._fixed_at_start(made, message)
        for parameter in sorted({each for span in places_of(made) for each in start_dates.frozen.get(span, ())}):
            if parameter == "JOB_NAME":
                message = "A job's name is computed from the clock, so no two installations agree on it."
                yield Code.UNSUPPORTED.at(made.span, message, "Give it a fixed name.")
            else:
                message = f"The {parameter.lower()} of {name} is computed from the clock, and is fixed at --from."
                yield self._fixed_at_start(made, message)

    def _fixed_at_start(self, made: Created, message: str) -> Finding:
        """It is Oracle's result only if the output is loaded then, which only the user can say."""
        if "from_" in self._server.settings.given:
            return Code.APPROXIMATION.at(made.span, message, "Load the output at that time, or pass --everything.")
        return Code.UNSUPPORTED.at(made.span, message, "Pass --everything, or the time of the load with --from.")

    def notifications(self, job: Job) -> list[nodes.Node]:
        assert job.span
        calls = [
            call("add_job_email_notification", self._name(job.name), literal(recipient), events=literal(event), **texts)
            for (recipient, event), mail in job.notifications.items()
            for texts in [{key: literal(text) for key, text in mail.items()}]
        ]
        return [self._block(calls, job.span)] if calls else []

    def session(self, nls: Nls, zone: tzinfo | None, span: Span) -> list[nodes.Node]:
        """A job keeps the language and the zone of the session that creates it."""
        settings = [] if zone == self._zone else [("TIME_ZONE", zone_name(zone) if zone else "LOCAL")]
        self._zone = zone
        for name in sorted(nls.settings, key=lambda name: name not in ("NLS_LANGUAGE", "NLS_TERRITORY")):
            if (value := nls.settings[name]) and value != self._nls.settings.get(name):
                settings.append((name, value))
                self._nls = self._nls.altered(name, value)
        return [nodes.AlterSession(tuple(settings), span=_apart(span))] if settings else []

    def _block(self, calls: list[str], span: Span) -> nodes.Node:
        source = Source(span.source.file, text := f"BEGIN {' '.join(calls)} END;", span.line)
        self.text += re.sub(rf"{re.escape(PLACEHOLDER)}\d+", "", text)
        if source.text != text:
            self.findings.append(removed_from(span, "a value that this call computes"))
        block, span = read_statement(Span.whole(source), self._server.limits), _apart(span)
        if not isinstance(block, nodes.Block):
            return replace(block, span=span)
        inner = (each for statement in block.body for each in getattr(statement, "body", (statement,)))
        for statement in inner:
            if isinstance(statement, nodes.ProcedureCall):
                fill_placeholders(statement.call, self._formulas)
        return replace(block, body=tuple(replace(each, span=span) for each in block.body), span=span)

    def _name(self, name: Name, unowned: str | None = None) -> str:
        parts = name[1:] if name.owner == (unowned or self._server.settings.user) else name
        return literal(dotted_name(*parts))

    def _standing_for(self, formula: exp.Expr) -> str:
        self._formulas.append(formula)
        return f"{PLACEHOLDER}{len(self._formulas) - 1}"

    def _text(self, made: Created, value: object) -> str:
        formula = self._discovery.start_dates.text_formula(places_of(made), value) if isinstance(value, str) else None
        return self._standing_for(formula) if formula else literal(value)

    def _argument(self, made: Created, of: Type, value: Any) -> str:
        if of.kind in _ANYDATA:
            return f"SYS.ANYDATA.CONVERT{_ANYDATA[of.kind]}({literal(value, of)})"
        return self._text(made, value) if of.kind is Kind.TEXT else literal(value, of)

    def _date(self, made: Created, value: datetime, of: Type | None = None) -> str:
        formula = self._discovery.start_dates.formula(places_of(made), value)
        if isinstance(formula, exp.Expr):
            return self._standing_for(formula)
        if formula is NoFormula:
            message = (
                f"A date of {made.name.name} is computed from the clock in a way that cannot be repeated on loading,"
                f" so it is fixed at {value.isoformat(' ', 'seconds')}."
            )
            self.findings.append(self._fixed_at_start(made, message))
        return literal(value.astimezone(self._server.zone).replace(tzinfo=None) if of else value, of)

    def _value(self, made: SchedulerObject, key: str) -> str:
        value = made.attributes[key]
        if isinstance(value, Name):
            found = self._server.scheduler.catalog.get(value, SchedulerObject)
            return self._name(found.name if found else value, "SYS" if key == "job_class" else None)
        return self._date(made, value) if isinstance(value, datetime) else self._text(made, value)

    def _object(self, made: SchedulerObject) -> Iterator[str]:
        kind, usual = made.kind, defaults(made.kind)
        name = self._name(made.name, "SYS" if made.in_sys or isinstance(made, Group) else None)
        unusual = [key for key, value in made.attributes.items() if value != usual[key] and key != "event_spec"]
        if "restartable" in unusual:
            unusual = [key for key in unusual if not key.startswith("restart_on")]
        given = {key: self._value(made, key) for key in _CREATED_WITH[kind] if key in (*unusual, "group_type")}
        event: EventSpec | None = made.attributes.get("event_spec")
        given |= self._event(event) if event else {}
        if kind in ("SCHEDULE", "WINDOW") and not (event or "schedule_name" in given):
            given.setdefault("repeat_interval", "NULL")
        if isinstance(made, Window):
            given.setdefault("resource_plan", "NULL")
        elif isinstance(made, JobClass):
            given["logging_level"] = self._value(made, "logging_level")
        elif isinstance(made, Group):
            given["member"] = literal(", ".join(self._name(each, "SYS")[1:-1] for each in made.members) or None)
        elif isinstance(made, Incompatibility):
            given["object_name"] = "NULL"  # Each member joins it before it is enabled, and may be left out.
        later = [key for key in unusual if key not in given]
        if kind == "JOB" and "program_name" not in given and "job_style" in given:
            del given["job_style"]
        parts = [call("set_attribute", self._name(made.name), literal(key), self._value(made, key)) for key in later]
        parts += self._parts(made, self._name(made.name))
        is_enabled_at_once = made.enabled and not parts and kind in ("JOB", "PROGRAM")
        noun = "event_schedule" if event and kind == "SCHEDULE" else kind.lower().replace(" ", "_")
        yield call(f"create_{noun}", name, **given, enabled="TRUE" if is_enabled_at_once else None)
        yield from parts
        if isinstance(made, Window | Group | Incompatibility):
            yield from [] if made.enabled else [call("disable", self._name(made.name), force="TRUE")]
        elif made.enabled and not is_enabled_at_once:
            yield call("enable", name)

    def _event(self, event: EventSpec) -> dict[str, str]:
        queue = self._name(event.queue)
        spec = f"{queue[:-1]},{event.agent}'" if event.agent else queue
        return {"event_condition": literal(event.condition), "queue_spec": spec}

    def _parts(self, made: SchedulerObject, name: str) -> Iterator[str]:
        for limit, units in made.limits.items() if isinstance(made, Member) else ():
            if isinstance(limit, Resource):
                yield call("set_resource_constraint", name, self._name(limit.name), str(units))
            else:
                yield call("add_to_incompatibility", self._name(limit.name), name)
        if isinstance(made, Job):
            for position, (of, value) in sorted(made.arguments.items()):
                routine = "set_job_anydata_value" if of.kind in _ANYDATA else "set_job_argument_value"
                argument_value = self._argument(made, of, value)
                yield call(routine, name, argument_position=str(position), argument_value=argument_value)
        elif isinstance(made, Program):
            for position, argument in sorted(made.arguments.items()):
                label = argument.name and literal(dotted_name(argument.name))
                if argument.metadata:
                    yield call("define_metadata_argument", name, literal(argument.metadata), str(position), label)
                    continue
                is_any = argument.default and argument.default[0].kind in _ANYDATA
                routine = "define_anydata_argument" if is_any else "define_program_argument"
                default = argument.default and self._argument(made, *argument.default)
                yield call(routine, name, str(position), label, literal(argument.type), default_value=default)
        elif isinstance(made, Chain):
            yield from self._chain(made, name)

    def _chain(self, chain: Chain, name: str) -> Iterator[str]:
        for step_name, step in chain.steps.items():
            label = literal(dotted_name(step_name))
            if step.program:
                yield call("define_chain_step", name, label, self._name(step.program))
            elif step.event:
                yield call("define_chain_event_step", name, label, **self._event(step.event))
            elif step.event_schedule:
                yield call("define_chain_event_step", name, label, event_schedule_name=self._name(step.event_schedule))
            for key, value in step.attributes.items():
                if value != STEP_ATTRIBUTES[key]:
                    yield call("alter_chain", name, label, literal(key), literal(value))
        for label, rule in chain.rules.items():
            texts = map(literal, (rule.condition_text, rule.action_text))
            given = None if label.startswith("SCHED_RULE$") else literal(dotted_name(label))
            comments = rule.comments and literal(rule.comments)
            yield call("define_chain_rule", name, *texts, rule_name=given, comments=comments)

    def _dbms_job(self, job: DbmsJob) -> Iterator[str]:
        row, start_dates = job.row, self._discovery.start_dates
        if row.next_date is None:
            date = literal(FAR_FUTURE, types.DATE)
        elif start_dates.was_given(job.span, row.next_date) or row.next_date != self._server.clock.now:
            date = self._date(job, row.next_date, types.DATE)
        else:
            date = "SYSDATE"
        given = {"what": self._text(job, row.what), "next_date": date}
        given["interval"] = self._text(job, row.interval or "null")
        if self._server.settings.profile == "o2" and not self._keeps_numbers:
            broken = " dbms_job.broken(job, TRUE);" * row.broken
            yield f"DECLARE job NUMBER; BEGIN {call('dbms_job.submit', 'job', **given)}{broken} END;"
        else:
            users = {"luser": literal(job.name.owner), "puser": literal(job.name.owner), "cuser": literal(job.schema)}
            unused = {"nlsenv": "NULL", "env": "NULL"}
            yield call("dbms_ijob.submit", job=str(job.number), **given, broken=literal(row.broken), **users, **unused)
        yield "COMMIT;"


def _outline(formula: exp.Expr) -> str:
    return " ".join(each.function.name if isinstance(each, Builtin) else each.name for each in formula.dfs())


def _apart(span: Span) -> Span:
    """The same place, but equal to no other span, since one statement may make many jobs."""
    return Span(copy(span.source), span.start, span.end)
