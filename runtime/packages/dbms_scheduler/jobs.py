"""Creating, running, stopping and dropping jobs."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from orajobs.grammars.errors import OracleError
from orajobs.runtime.functions.general import flag_text
from orajobs.runtime.packages.dbms_scheduler.commit_semantics import Change, batch, for_each
from orajobs.runtime.packages.dbms_scheduler.objects import plan_attribute
from orajobs.runtime.packages.dbms_scheduler.programs import position_in
from orajobs.runtime.packages.implements import implements
from orajobs.runtime.scheduler.lifecycle.job import ExtraRun, Job
from orajobs.runtime.scheduler.objects.attributes import checked_value, invalid_value
from orajobs.runtime.scheduler.objects.event_spec import EventSpec
from orajobs.runtime.scheduler.objects.names import name_if_valid, parse_name, quoted, required
from orajobs.runtime.scheduler.objects.programs import Program
from orajobs.runtime.scheduler.runs.coordinator import CANCELLED, Stopped
from orajobs.runtime.scheduler.scheduler import Scheduler
from orajobs.runtime.sessions.session import Session
from orajobs.translator.job_attributes import JOB_TYPES, Attribute, AttributeType
from orajobs.translator.packages.dbms_scheduler import PACKAGE
from orajobs.translator.typed.symbols import Name, Signature
from orajobs.translator.types import TEXT


@implements("DBMS_SCHEDULER.CREATE_JOB")
def create_job(
    session: Session, scheduler: Scheduler, job_name: str | None, enabled: bool | None, **given: Any
) -> None:
    job_type = given.get("job_type") or ""
    program = job_type.upper() not in JOB_TYPES and name_if_valid(job_type, session.schema)
    if program and scheduler.catalog.get(program, Program):
        # Three positional strings fit the form with a program and a schedule too.
        given["program_name"], given["schedule_name"] = given.pop("job_type"), given.pop("job_action")
    _plan_job(session, scheduler, job_name, enabled, given)()


def _plan_job(
    session: Session, scheduler: Scheduler, name: str | None, enabled: bool | None, given: dict[str, Any]
) -> Change:
    condition, queue, arguments = (given.pop(key, None) for key in ("event_condition", "queue_spec", "arguments"))
    if condition or queue:
        given["event_spec"] = EventSpec.read(condition, queue, session.schema)
    required(given["job_class"], "JOB_CLASS")
    catalog = scheduler.catalog
    catalog.check_free(parse_name(name, session.schema))
    job = Job(scheduler, session, name, **given)
    _take_arguments(job, arguments)
    if enabled:
        job.validate()

    def create() -> None:
        catalog.add(job)
        scheduler.log.add_operation(job, "CREATE")
        if enabled:
            job.enable()

    return create


@implements("DBMS_SCHEDULER.COPY_JOB")
def copy_job(session: Session, scheduler: Scheduler, old_job: str | None, new_job: str | None) -> None:
    catalog = scheduler.catalog
    if old := catalog.find(session, old_job, Job):
        new = Job(
            scheduler, session, new_job, **{key: value for key, value in old.attributes.items() if key != "restartable"}
        )
        new.arguments, new.nls = dict(old.arguments), old.nls
        catalog.add(new)
        scheduler.log.add_operation(new, "CREATE")


@implements("DBMS_SCHEDULER.GENERATE_JOB_NAME")
def generate_job_name(session: Session, scheduler: Scheduler, prefix: str | None) -> str:
    if prefix and not re.fullmatch(r"[^\W\d_](?:[\w$#]{0,16}(?:[^\W\d]|[$#]))?", prefix):
        hint = "A prefix is a name of at most 18 characters that does not end in a digit."
        raise OracleError(27452, f"{prefix} is an invalid name for a database object", hint)
    name = f"{(prefix or '').upper()}{next(scheduler.name_numbers)}"
    if not session.in_job:
        scheduler.generated_names.add(name)
    return name


@implements("DBMS_SCHEDULER.RUN_JOB")
def run_job(session: Session, scheduler: Scheduler, job_name: str | None, use_current_session: bool | None) -> None:
    def run_here(job: Job) -> None:
        if error := ExtraRun(job).run_in(session):
            raise error

    def plan(job: Job) -> Change:
        if not job.attributes["program_name"]:
            job.inline_action.check()
        job.check_arguments()
        if not use_current_session:
            return job.run_in_background
        if job.needs_background:
            hint = "Chain, detached and remote jobs need use_current_session => FALSE."
            raise invalid_value("TRUE", "use_current_session", hint)
        return partial(run_here, job)

    for_each(session, scheduler, job_name, Job, plan)


@implements("DBMS_SCHEDULER.STOP_JOB")
def stop_job(
    session: Session, scheduler: Scheduler, job_name: str | None, force: bool | None, commit_semantics: str | None
) -> None:
    def plan(job: Job) -> Change:
        if not job.run:
            raise job.not_running()
        return job.stop

    def plan_step(job: Job, name: str) -> Change:
        step = job.chain_run and job.chain_run.step(name)
        if not (step and step.has_run):
            raise job.not_running()
        return step.stop

    if (commit_semantics or "").upper() == "TRANSACTIONAL":
        raise invalid_value(commit_semantics, "commit_semantics", "A stop cannot be undone.")
    for_each(
        session, scheduler, job_name, Job, plan, commit_semantics, of_class=lambda job: job.run, plan_step=plan_step
    )


@implements("DBMS_SCHEDULER.DROP_JOB")
def drop_job(
    session: Session,
    scheduler: Scheduler,
    job_name: str | None,
    force: bool | None,
    defer: bool | None,
    commit_semantics: str | None,
) -> None:
    def drop_later(job: Job) -> None:
        job.drop_deferred = True

    def plan(job: Job) -> Change:
        if defer and job.run:
            return partial(drop_later, job)
        if not force:
            job.check_unused("drop")
        return job.drop

    if force and defer:
        raise invalid_value("TRUE", "defer", "Pass either force or defer.")
    for_each(session, scheduler, job_name, Job, plan, commit_semantics, force=force)


@implements("DBMS_SCHEDULER.END_DETACHED_JOB_RUN")
def end_detached_job_run(
    session: Session, scheduler: Scheduler, job_name: str | None, error_number: int | None, additional_info: str | None
) -> None:
    if job := scheduler.catalog.find(session, job_name, Job):
        own = (each for each in scheduler.coordinator.running if isinstance(each, Job | ExtraRun) and each.job is job)
        if not (runner := next((each for each in own if each.held_open and not each.chain_run), None)):
            raise job.not_running()
        number = abs(error_number or 0)
        failure = OracleError(number, additional_info or "the detached job failed") if number else None
        runner.end_detached_run(Stopped() if number == CANCELLED else failure)


# The calls that take arrays, and the constructors of their elements


@implements("DBMS_SCHEDULER.CREATE_JOBS")
def create_jobs(session: Session, scheduler: Scheduler, jobdef_array: Any, commit_semantics: str | None) -> None:
    seen: set[Name] = set()

    def plan(given: dict[str, Any]) -> Change:
        name = parse_name(given["job_name"], session.schema)
        if name in seen:
            raise OracleError(27357, f"duplicate reference to job {quoted(name)} in one call")
        seen.add(name)
        del given["aq_job"]
        enabled = checked_value(
            "enabled", Attribute("JOB", AttributeType.BOOLEAN), given.pop("enabled") or False, session
        )
        # The halves of restartable override the whole, if they are given.
        given = {key: value for key, value in given.items() if value or not key.startswith("restart_on")}
        try:
            return _plan_job(session, scheduler, given.pop("job_name"), enabled, given)
        except OracleError as error:
            if error.number == 27488:
                raise OracleError(27351, f"conflicting values of job attributes\n{error}") from error
            raise

    definitions = _elements(jobdef_array, "JOB_DEFINITION")
    batch(session, scheduler, ((given["job_name"], given) for given in definitions), plan, commit_semantics)


@implements("DBMS_SCHEDULER.SET_JOB_ATTRIBUTES")
def set_job_attributes(
    session: Session, scheduler: Scheduler, jobattr_array: Any, commit_semantics: str | None
) -> None:
    def plan(given: dict[str, Any]) -> Change | None:
        if given["args_value"]:
            job = scheduler.catalog.find(session, given["job_name"], Job)
            return partial(_take_arguments, job, given["args_value"]) if job else None
        values = (given[f"{kind}_value"] for kind in ("char", "num", "timestamp", "interval"))
        value = next((value for value in values if value is not None), None)
        return plan_attribute(session, scheduler, given["job_name"], given["attr_name"], value, given["char_value2"])

    changes = _elements(jobattr_array, "JOBATTR")
    batch(session, scheduler, ((given["job_name"], given) for given in changes), plan, commit_semantics)


def _take_arguments(job: Job, jobarg_array: Any) -> None:
    for given in _elements(jobarg_array, "JOBARG"):
        position = position_in(job.action, given["arg_position"] and int(given["arg_position"]))
        if given["arg_operation"] == "RESET":
            job.arguments.pop(position, None)
        else:
            job.arguments[position] = given["arg_anydata_value"] or (TEXT, given["arg_text_value"])


def _elements(array: Any, type_name: str) -> Iterator[dict[str, Any]]:
    fields = [name.lower() for name, _ in PACKAGE.types[type_name].fields]
    return (dict(zip(fields, record, strict=True)) for record in (array.values() if array else ()) if record)


@implements("DBMS_SCHEDULER.JOB_DEFINITION", "DBMS_SCHEDULER.SCHEDULER$_STEP_TYPE")
def construct(session: Session, signature: Signature, **given: Any) -> list[Any]:
    """A Boolean is kept as text."""
    values = (given.get(name.lower()) for name, _ in PACKAGE.types[signature.name].fields)
    return [flag_text(value) if isinstance(value, bool) else value for value in values]


@implements("DBMS_SCHEDULER.JOBARG")
def jobarg(session: Session, arg_position: Any, arg_value: Any = None, arg_reset: bool | None = False) -> list[Any]:
    values = (None, arg_value) if isinstance(arg_value, tuple) else (arg_value, None)
    return [arg_position, *values, "RESET" if arg_reset else "SET"]


@implements("DBMS_SCHEDULER.JOBATTR")
def jobattr(
    session: Session, signature: Signature, attr_value: Any, attr_value2: str | None = None, **names: Any
) -> list[Any]:
    """The value goes in the field of its type, and a Boolean as text."""
    declared = signature.parameters[2].variable.type
    if isinstance(attr_value, bool):
        declared, attr_value = TEXT, flag_text(attr_value)
    text, _, *others = (attr_value if of == declared else None for _, of in PACKAGE.types["JOBATTR"].fields[2:])
    return [*names.values(), text, attr_value2, *others]
