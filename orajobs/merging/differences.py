"""Where a script's object and the dump's differ in meaning."""

from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from orajobs.grammars.redaction.masking import MASK, redacted, without_passwords
from orajobs.merging import meaning
from orajobs.merging.coverage import Coverage
from orajobs.merging.created import Created
from orajobs.runtime.calendar.calendar import is_calendar
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.runtime.scheduler.objects.chains import Chain, Step
from orajobs.runtime.scheduler.objects.event_spec import EventSpec
from orajobs.runtime.scheduler.objects.limits import Member
from orajobs.runtime.scheduler.objects.plain_objects import Group
from orajobs.runtime.scheduler.objects.programs import Argument, Program
from orajobs.runtime.values.zones import zone_name
from orajobs.translator.job_attributes import DEFAULT_CLASS, EXTERNAL_TYPES
from orajobs.translator.packages.dbms_scheduler import LOGGING_LEVELS
from orajobs.translator.typed.symbols import Name

_LONGEST_SHOWN = 200
_LEVELS = {level: name for name, level in LOGGING_LEVELS.items()}


class Difference(NamedTuple):
    attribute: str
    scripted: Any
    dumped: Any

    def __str__(self) -> str:
        if MASK in f"{self.scripted}{self.dumped}":
            return f"{self.attribute} differs, and is not shown because it holds a password"
        scripted, dumped = _shown(self.scripted), _shown(self.dumped)
        if max(len(scripted), len(dumped)) > _LONGEST_SHOWN:
            pairs = enumerate(zip(scripted, dumped, strict=False))
            first = next((at for at, (one, other) in pairs if one != other), min(len(scripted), len(dumped)))
            scripted, dumped = (_part(text, max(first - _LONGEST_SHOWN // 4, 0)) for text in (scripted, dumped))
        return f"{self.attribute} is {scripted} in the script and {dumped} in the dump"


def _shown(value: object) -> str:
    match value:
        case None | bool():
            return "NULL" if value is None else str(value).upper()
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S} {zone_name(value.tzinfo) if value.tzinfo else ''}".strip()
        case EventSpec():
            return f"{_shown(value.condition)} on {value.queue}"
        case str():
            return f"'{' '.join(redacted(without_passwords(value)).split())}'"
    return str(value)


def _part(text: str, start: int) -> str:
    end = start + _LONGEST_SHOWN
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def differences(
    old: Created, new: Created, coverage: Coverage, is_from_clock: Callable[[Any], bool]
) -> list[Difference]:
    """What the script computes from the clock was something else on the day when it ran."""
    if isinstance(old, SchedulerObject) and isinstance(new, SchedulerObject) and old.name == new.name:
        found = [*_attributes(old, new, coverage), *_parts(old, new)]
    else:
        found = list(_of_unnamed(old, new))
    return [each for each in found if not is_from_clock(each.scripted)]


def _of_unnamed(old: Created, new: Created) -> Iterator[Difference]:
    """DBMS_JOB jobs, and a materialized view's refresh in either package."""
    owner, (old_action, old_interval), (action, interval) = new.name.owner, texts_of(old), texts_of(new)
    is_resolved_group = meaning.refreshed(old_action, owner, "REFRESH") and meaning.refreshed(action, owner, "MVIEW")
    if (
        isinstance(old, DbmsJob)
        and not is_resolved_group
        and meaning.code(old_action, owner) != meaning.code(action, owner)
    ):
        yield Difference("what", old_action, action)
    if meaning.interval(old_interval, owner) != meaning.interval(interval, owner):
        yield Difference("interval" if isinstance(new, DbmsJob) else "repeat_interval", old_interval, interval)
    was, now = (not each.row.broken if isinstance(each, DbmsJob) else each.enabled for each in (old, new))
    if was != now:
        yield Difference("broken", now, was) if isinstance(new, DbmsJob) else Difference("enabled", was, now)


def texts_of(job: Created) -> tuple[str | None, str | None]:
    """Its action and its interval."""
    if isinstance(job, DbmsJob):
        return job.row.what, job.row.interval
    return job.attributes.get("job_action"), job.attributes.get("repeat_interval")


def _attributes(old: SchedulerObject, new: SchedulerObject, coverage: Coverage) -> Iterator[Difference]:
    for key, dumped in new.attributes.items():
        scripted = old.attributes[key]
        dumped = coverage.max_runs.get(new.name, dumped) if key == "max_runs" else dumped
        if not (_is_unimportant(key, old, new, coverage) or _agree(key, scripted, dumped, new)):
            shown = (_LEVELS[each] if key == "logging_level" else each for each in (scripted, dumped))
            yield Difference(key, *shown)
    if new.switchable and old.enabled != new.enabled:
        yield Difference("enabled", old.enabled, new.enabled)


def _is_unimportant(key: str, old: SchedulerObject, new: SchedulerObject, coverage: Coverage) -> bool:
    match key:
        case "start_date":
            # Oracle fills in a missing start. A job with a date expression is given its next run for one.
            interval = new.attributes["repeat_interval"]
            return not (old.attributes[key] and coverage.gives(new, key)) or bool(
                interval and not is_calendar(interval)
            )
        case "logging_level":
            # The default class logs runs in any case.
            levels = {_LEVELS[each.attributes[key]] for each in (old, new)}
            return new.attributes.get("job_class") == DEFAULT_CLASS and "LOGGING_FULL" not in levels
        case "raise_events":
            # A notification turns its events on.
            return isinstance(old, Job) and bool(old.notifications)
    return key in ("nls_env", "restartable")


def _agree(key: str, scripted: Any, dumped: Any, new: SchedulerObject) -> bool:
    owner, catalog = new.name.owner, new.catalog
    if isinstance(scripted, datetime) and isinstance(dumped, datetime):
        one, other = (each.replace(microsecond=0) for each in (scripted, dumped))
        zones = {zone_name(each.tzinfo) for each in (one, other)}
        # A date that was written with no zone has the one that is assumed here.
        is_one_zone = len(zones) == 1 or zone_name(catalog.coordinator.settings.zone) in zones
        if is_one_zone and one.replace(tzinfo=None) == other.replace(tzinfo=None):
            return True
        return one == other and (key == "end_date" or not new.attributes["repeat_interval"])

    def meant(value: Any) -> object:
        if isinstance(value, Name):
            return catalog.get(value, SchedulerObject) or value
        if isinstance(value, EventSpec):
            return value.queue, value.agent, meaning.code(value.condition)
        if key == "repeat_interval":
            return meaning.interval(value, owner)
        if key.endswith("_action") and new.attributes[key.replace("action", "type")] not in EXTERNAL_TYPES:
            return meaning.code(value, owner)
        return value.split() if isinstance(value, str) else value or None

    return meant(scripted) == meant(dumped)


def _parts(old: SchedulerObject, new: SchedulerObject) -> Iterator[Difference]:
    scripted, dumped = _parts_of(old), _parts_of(new)
    for label in {**scripted, **dumped}:
        one, other = scripted.get(label), dumped.get(label)
        if _as_text(one) != _as_text(other) and MASK not in (one, other):
            yield Difference(label, one, other)
    if isinstance(old, Chain) and isinstance(new, Chain):
        # The names of rules are mostly made up.
        ours, theirs = (_rules_of(each) for each in (old, new))
        if ours.keys() != theirs.keys():
            alone = ([text for key, text in a.items() if key not in b] for a, b in ((ours, theirs), (theirs, ours)))
            yield Difference("a rule", *("; ".join(texts) or None for texts in alone))


def _as_text(value: object) -> object:
    return f"{value:f}" if isinstance(value, Decimal) else value


def _parts_of(made: SchedulerObject) -> dict[str, object]:
    limits = made.limits.items() if isinstance(made, Member) else ()
    parts: dict[str, object] = {f"its share of {limit.name}": units for limit, units in limits}
    if isinstance(made, Job):
        parts.update((f"argument {position}", value) for position, (_, value) in made.arguments.items())
        parts["the mail"] = ", ".join(sorted(f"{event} to {whom}" for whom, event in made.notifications)) or None
    elif isinstance(made, Program):
        parts.update(part for position, each in made.arguments.items() for part in _of_argument(position, each))
    elif isinstance(made, Chain):
        parts.update(part for name, step in made.steps.items() for part in _of_step(name, step))
    elif isinstance(made, Group):
        parts["the membership"] = ", ".join(sorted(name.name for name in made.members)) or None
    return parts


def _of_argument(position: int, argument: Argument) -> Iterator[tuple[str, object]]:
    yield f"the name of argument {position}", argument.name
    yield f"the metadata of argument {position}", argument.metadata and argument.metadata.upper()
    yield f"the default of argument {position}", argument.default and argument.default[1]


def _of_step(name: str, step: Step) -> Iterator[tuple[str, object]]:
    yield f"the step {name}", step.program or step.event_schedule or (step.event and step.event.queue)
    yield from ((f"{key} of the step {name}", value) for key, value in step.attributes.items() if value)


def _rules_of(chain: Chain) -> dict[meaning.Tokens, str]:
    texts = (f"IF {rule.condition_text} THEN {rule.action_text}" for rule in chain.rules.values())
    return {meaning.code(text): text for text in texts}
