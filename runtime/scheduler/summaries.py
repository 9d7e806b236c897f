"""The jobs of both packages in one shape."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from orajobs.grammars.errors import OracleError
from orajobs.runtime.interpreter.frame import Typed
from orajobs.runtime.scheduler.attributes import TIMING, defaults
from orajobs.runtime.scheduler.chains import Chain
from orajobs.runtime.scheduler.job import Job
from orajobs.runtime.scheduler.legacy import LegacyJob, is_null
from orajobs.runtime.scheduler.programs import Program
from orajobs.runtime.scheduler.results import JobSummary
from orajobs.runtime.scheduler.timing import FAR_FUTURE, Timing, timing_of
from orajobs.translator.typed.symbols import Name

if TYPE_CHECKING:
    from orajobs.runtime.scheduler.scheduler import Scheduler

_SHOWN_APART = {*TIMING, "job_type", "job_action", "program_name", "number_of_arguments", "nls_env"} - {"event_spec"}


def summaries(scheduler: Scheduler, dropped: bool) -> list[JobSummary]:
    objects = [*scheduler.catalog.objects.values(), *(scheduler.catalog.dropped.values() if dropped else ())]
    legacy = {
        **(scheduler.removed if dropped else {}),
        **{n: job for n, job in scheduler.legacy.items() if job.row.exists},
    }
    found = {job.order: _of_job(job) for job in objects if isinstance(job, Job)}
    found |= {job.order: _of_legacy_job(job) for job in legacy.values()}
    return [found[order] for order in sorted(found)]


def current_timing(job: Job) -> Timing:
    """A disabled job's schedule may have changed since it was enabled, and need not be valid."""
    if job.enabled:
        return job.timing
    try:
        return timing_of(job, job.anchor)
    except OracleError:
        return Timing("CALENDAR", job.attributes["start_date"], job.attributes["repeat_interval"])


def _of_job(job: Job) -> JobSummary:
    scheduler, attributes, timing = job.scheduler, job.attributes, current_timing(job)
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
        steps=dict(_steps(scheduler, chain, "", ())) if chain else {},
        attributes={
            name: value.name if isinstance(value, Name) else value
            for name, value in attributes.items()
            if name not in _SHOWN_APART and value != defaults("JOB")[name]
        },
        nls_env=job.nls.env,
        ever_enabled=job.ever_enabled,
    )


def _arguments(job: Job) -> list[Typed | None]:
    action = job.action
    values = (action.value(position, job.arguments) for position in action.positions) if action else ()
    return [None if isinstance(value, str) else value for value in values]


def _steps(
    scheduler: Scheduler, name: Name, prefix: str, outer: tuple[Name, ...]
) -> Iterator[tuple[str, tuple[str, str]]]:
    chain = scheduler.catalog.get(name, Chain)
    for step_name, step in chain.steps.items() if chain and name not in outer else ():
        if program := step.program and scheduler.catalog.get(step.program, Program):
            yield prefix + step_name, (program.action.type, program.action.text)
        elif step.program and scheduler.catalog.get(step.program, Chain):
            yield prefix + step_name, ("CHAIN", step.program.name)
            yield from _steps(scheduler, step.program, f"{prefix}{step_name}.", (*outer, name))


def _of_legacy_job(job: LegacyJob) -> JobSummary:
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
        start_date=job.first_date and job.first_date.astimezone(job.scheduler.server.zone),
        repeat_interval=None if is_null(row.interval) else row.interval,
        nls_env=row.nls.env,
        number=job.number,
        schema=job.schema,
        committed_by_exit=job.committed_by_exit,
    )
