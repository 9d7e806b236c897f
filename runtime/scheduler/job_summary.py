"""The jobs of both packages in one shape."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from orajobs.grammars.source import Span
from orajobs.runtime.calendar.calendar import Calendar
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob, is_null
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import Catalog
from orajobs.runtime.scheduler.objects.chains import Chain
from orajobs.runtime.scheduler.objects.programs import Program
from orajobs.runtime.scheduler.runs.dates import FAR_FUTURE
from orajobs.runtime.scheduler.scheduler import Scheduler
from orajobs.runtime.values.value import Typed
from orajobs.translator.job_attributes import TIMING, defaults
from orajobs.translator.typed.symbols import Name

_SHOWN_APART = {*TIMING, "job_type", "job_action", "program_name", "number_of_arguments", "nls_env"} - {"event_spec"}


NOT_CREATED = "NOT CREATED"
"""The state of a job that is listed from its call alone."""


@dataclass(frozen=True, slots=True, kw_only=True)
class JobSummary:
    """A job of either package, with its program and its schedule looked up."""

    owner: str
    name: str
    state: str
    enabled: bool
    next_run: datetime | None
    span: Span | None
    """The statement that created it."""
    job_type: str | None
    action: str | None
    schedule_type: str
    """IMMEDIATE, ONCE, CALENDAR, PLSQL (a date expression), EVENT, WINDOW or WINDOW_GROUP."""
    start_date: datetime | None
    """As it was given, in its own zone."""
    repeat_interval: str | None
    end_date: datetime | None = None
    calendar: Calendar | None = None
    """For a calendar string; with no start_date it counts from when the job was enabled, or else from now."""
    arguments: Sequence[Typed | None] = ()
    """By position, defaults included; None for one that has no value or is metadata."""
    event_queue: str | None = None
    """The queue or file watcher that it waits for."""
    program_name: str | None = None
    schedule_name: str | None = None
    steps: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For a chain: the type and action of each step's program, nested chains included."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """The other attributes that differ from their defaults, such as max_runs, by lower-case name."""
    limits: Sequence[str] = ()
    """The resources and incompatibilities that it or its program comes under, as in `the resource R`."""
    nls_env: str | None = None
    ever_enabled: bool = True
    number: int | None = None
    """Set for a DBMS_JOB job."""
    is_number_given: bool = False
    """Whether a dump or an ISUBMIT gave the number, so that it is the real server's."""
    schema: str | None = None
    """Where a DBMS_JOB job's names are looked up."""
    committed_by_exit: bool = False
    """Whether only the end of the input committed this DBMS_JOB job."""


def job_summaries(scheduler: Scheduler, dropped: bool = False) -> list[JobSummary]:
    """In order of creation. `dropped` adds those that the scripts created and that are gone."""
    catalog, queue = scheduler.catalog, scheduler.job_queue
    objects = [*catalog.objects.values(), *(catalog.dropped.values() if dropped else ())]
    queued = (queue.removed if dropped else {}) | {number: job for number, job in queue.jobs.items() if job.row.exists}
    found = {job.order: _of_job(job) for job in objects if isinstance(job, Job)}
    found |= {job.order: _of_dbms_job(job) for job in queued.values()}
    return [found[order] for order in sorted(found)]


def unmatched_job_options(scheduler: Scheduler) -> list[str]:
    """The names in --duration and --fail that no job or step has."""
    options = scheduler.coordinator.options
    for job in job_summaries(scheduler, dropped=True):
        for step in (None, *job.steps):
            options.match(job.owner, job.name, step)
    return sorted(options.unmatched)


def _of_job(job: Job) -> JobSummary:
    scheduler, attributes, timing = job.scheduler, job.attributes, job.current_timing()
    action, chain = job.action, job.chain_name
    if not action and not (chain and scheduler.catalog.get(chain, Chain)):
        chain = None
    follows_windows = job.enabled and timing.kind.startswith("WINDOW")
    return JobSummary(
        owner=job.name.owner,
        name=job.name.name,
        state=job.state,
        enabled=job.enabled,
        next_run=scheduler.windows.next_opening(timing.follows) if follows_windows else job.next_start,
        span=job.span,
        job_type=action.type if action else chain and "CHAIN",
        action=action.text if action else chain and chain.name,
        schedule_type=timing.kind,
        start_date=timing.start,
        repeat_interval=timing.interval,
        end_date=timing.end,
        calendar=timing.calendar,
        arguments=_arguments(job),
        event_queue=timing.event.queue.name if timing.event else None,
        program_name=attributes["program_name"] and attributes["program_name"].name,
        schedule_name=attributes["schedule_name"] and attributes["schedule_name"].name,
        steps=dict(_steps(scheduler.catalog, chain, "", ())) if chain else {},
        attributes={
            name: value.name if isinstance(value, Name) else value
            for name, value in attributes.items()
            if name not in _SHOWN_APART and value != defaults("JOB")[name]
        },
        limits=[f"the {limit.kind.lower()} {limit.name.name}" for member in job.members for limit in member.limits],
        nls_env=job.nls.env,
        ever_enabled=job.ever_enabled,
    )


def _arguments(job: Job) -> list[Typed | None]:
    action = job.action
    values = (action.value(position, job.arguments) for position in action.positions) if action else ()
    return [None if isinstance(value, str) else value for value in values]


def _steps(catalog: Catalog, name: Name, prefix: str, outer: tuple[Name, ...]) -> Iterator[tuple[str, tuple[str, str]]]:
    chain = catalog.get(name, Chain)
    for step_name, step in chain.steps.items() if chain and name not in outer else ():
        if program := step.program and catalog.get(step.program, Program):
            yield prefix + step_name, (program.action.type, program.action.text)
        elif step.program and catalog.get(step.program, Chain):
            yield prefix + step_name, ("CHAIN", step.program.name)
            yield from _steps(catalog, step.program, f"{prefix}{step_name}.", (*outer, name))


def _of_dbms_job(job: DbmsJob) -> JobSummary:
    row = job.row
    enabled = row.exists and not row.broken
    return JobSummary(
        owner=job.name.owner,
        name=job.name.name,
        state=job.state(row),
        enabled=enabled,
        next_run=row.next_date if enabled and (job.wall(row.next_date) or FAR_FUTURE) < FAR_FUTURE else None,
        span=job.span,
        job_type="PLSQL_BLOCK",
        action=row.what,
        schedule_type="ONCE" if is_null(row.interval) else "PLSQL",
        start_date=job.first_date and job.first_date.astimezone(job.coordinator.settings.zone),
        repeat_interval=None if is_null(row.interval) else row.interval,
        nls_env=row.nls.env,
        number=job.number,
        is_number_given=job.is_number_given,
        schema=job.schema,
        committed_by_exit=job.committed_by_exit,
    )
