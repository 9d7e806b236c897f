"""What a dumped object takes from its script, because the dump cannot say it."""

from dataclasses import replace
from typing import Any

from orajobs.merging import meaning
from orajobs.merging.coverage import Coverage
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.runtime.scheduler.objects.chains import Chain
from orajobs.runtime.scheduler.objects.limits import Member
from orajobs.runtime.scheduler.objects.plain_objects import Group
from orajobs.runtime.scheduler.objects.programs import Program
from orajobs.runtime.sessions.session import Session
from orajobs.runtime.values.value import Typed
from orajobs.translator.job_attributes import EXCLUSIVE, defaults
from orajobs.translator.types import Kind


def on_creation(new: SchedulerObject, old: SchedulerObject, coverage: Coverage, session: Session) -> list[Any]:
    """The dump's other calls follow, and may need this to enable it. Gives the values that it took."""
    assert new.span
    taken: dict[str, Any] = {}
    for key, usual in defaults(new.kind).items():
        is_open = key == "nls_env" or (not coverage.gives(new, key) and new.attributes[key] == usual)
        if is_open and old.attributes[key] != usual and key != "restartable" and not _is_excluded(new, key):
            taken[key] = old.attributes[key]
    if isinstance(new, Job) and isinstance(old, Job):
        actions = {meaning.code(each.attributes["job_action"], new.name.owner) for each in (new, old)}
        if not coverage.gives(new, "job_type") and len(actions) == 1:
            taken["job_type"] = old.attributes["job_type"]
        new.nls, new.session_zone = old.nls, old.session_zone
        new.notifications.update({} if coverage.has("JOB_NAME", "RECIPIENT") else old.notifications)
    if taken:
        new.assign(session, taken)
    if isinstance(new, Member) and isinstance(old, Member):
        new.limits.update(
            each for each in old.limits.items() if not coverage.has("OBJECT_NAME", f"{each[0].kind}_NAME")
        )
    if isinstance(new, Group) and isinstance(old, Group) and not coverage.has("WINDOW_GROUP_NAME", "WINDOW_NAME"):
        new.members.update(old.members)
    return [*taken.values(), *_take_parts(new, old, coverage, new.span.source.text)]


def _is_excluded(new: SchedulerObject, key: str) -> bool:
    rivals = (rival for one, others in EXCLUSIVE for rival in (others if key == one else [one] * (key in others)))
    return any(map(new.attributes.get, rivals))


def _take_parts(new: SchedulerObject, old: SchedulerObject, coverage: Coverage, calls: str) -> list[Any]:
    """Arguments, steps and rules are in dumps of their own. Gives the values of the arguments."""
    if isinstance(new, Job) and isinstance(old, Job):
        is_dumped, action = coverage.has("JOB_NAME", "ARGUMENT_POSITION"), new.action
        for position, value in old.arguments.items():
            # Where the dump has no value, the server uses the program's default.
            if not action or (position in action.positions and not (is_dumped and action.value(position, {}))):
                new.arguments[position] = value
        return [value for _, value in new.arguments.values()]
    if isinstance(new, Program) and isinstance(old, Program) and "_argument(" not in calls:
        new.arguments.update((at, each) for at, each in old.arguments.items() if at in new.action.positions)
        return [each.default[1] for each in new.arguments.values() if each.default]
    if isinstance(new, Chain) and isinstance(old, Chain):
        new.steps.update({} if "_step(" in calls else old.steps)
        new.rules.update({} if "define_chain_rule(" in calls else old.rules)
    return []


def on_completion(new: SchedulerObject, old: SchedulerObject, coverage: Coverage) -> None:
    """Takes back what the dump's calls only assumed."""
    if new.switchable and not old.enabled and not coverage.gives(new, "enabled"):
        new.disable()
    if isinstance(new, Job) and isinstance(old, Job):
        for position, value in old.arguments.items():
            if _is_anydata(value) and position in new.arguments and new.arguments[position][1] is None:
                new.arguments[position] = value
    elif isinstance(new, Program) and isinstance(old, Program):
        has_defaults = coverage.has("PROGRAM_NAME", "DEFAULT_VALUE")
        for position, argument in new.arguments.items():
            default = old.arguments[position].default if position in old.arguments else None
            # A dump shows a default of NULL as it shows none.
            if default and not argument.default and (not has_defaults or default[1] is None or _is_anydata(default)):
                new.arguments[position] = replace(argument, default=default)
    elif isinstance(new, Chain) and isinstance(old, Chain):
        for name in new.steps.keys() & old.steps.keys():
            own = old.steps[name].attributes
            unsaid = [key for key in own if not coverage.has("STEP_NAME", key.upper())]
            new.steps[name].attributes.update({key: own[key] for key in unsaid})


def _is_anydata(value: Typed) -> bool:
    return value[0].kind is not Kind.TEXT


def of_dbms_job(new: DbmsJob, old: DbmsJob, coverage: Coverage) -> list[Any]:
    """Gives the values that it took."""
    assert new.span
    file = new.span.source.file
    if not coverage.tells(file, "broken"):
        new.row.broken |= old.row.broken
    if not coverage.tells(file, "nls_env"):
        new.nls = new.row.nls = old.nls
    if not coverage.tells(file, "schema_user"):
        new.schema = old.schema
    if coverage.tells(file, "next_date"):
        return []
    new.first_date, new.row.next_date = old.first_date, old.row.next_date
    return [old.row.next_date]
