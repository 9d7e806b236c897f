"""The simulation's side of a comparison."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from orajobs.dependencies.needs import Needs, follow
from orajobs.estate import Estate
from orajobs.grammars.source import Span
from orajobs.options import WhatIfOptions
from orajobs.runtime.scheduler.objects.event_spec import QUEUE
from orajobs.runtime.scheduler.runs.run import Run
from orajobs.runtime.server import Server
from orajobs.runtime.sessions.session import Session
from orajobs.runtime.values.value import Row
from orajobs.simulator import Simulator
from orajobs.translator.analysis.usage.text_references import TextTracer
from orajobs.translator.analysis.usage.tracer import Tracer
from orajobs.translator.job_attributes import EXTERNAL_TYPES
from orajobs.translator.typed.schema import Table
from orajobs.translator.typed.symbols import Name
from orajobs.verification.record import Record, job_key
from orajobs.verification.unchecked import not_runnable, why_idle, why_unrunnable, with_chains

REFUSED = 3001
"""The error number of a run that reached something unsupported."""


@dataclass(frozen=True)
class SimulationRecord:
    record: Record
    tables: list[Table]
    spans: dict[str, Span | None]
    """The statement that created each job."""
    unchecked: dict[str, str]
    """The jobs whose runs say nothing about Oracle, and why."""
    idle: dict[str, str]
    """The jobs that have no run, and why."""
    assuming: set[str]
    """The unchecked jobs that may succeed here and fail elsewhere, as they call what is only assumed to exist."""
    loaded: LoadedData
    assumed_zone: str
    start: Start | None
    """Of a link, whose scripts run no job."""


class Start(NamedTuple):
    """What the first job finds."""

    scripted: dict[Table, list[Row]]
    """The rows that did not come from --load."""
    sequences: dict[Name, int]
    """The next value of each."""


class LoadedData:
    """Watches what --load does, so that PostgreSQL can be given the same."""

    def __init__(self, simulator: Simulator) -> None:
        self.rows: dict[Table, list[Row]] = {}
        self.sequences: dict[Name, int] = {}
        """The last value of each sequence that had given one by then."""
        self._during: Span | None = None
        self._simulator = simulator

    def comes_before(self, statement: Span) -> bool:
        """As a rule it comes after all statements, but a script that sleeps or runs a job brings it forward."""
        return bool(self._during and statement.source is self._during.source and statement.end > self._during.start)

    @contextmanager
    def __call__(self, names: Iterable[Name], session: Session) -> Iterator[None]:
        server, wanted = self._simulator.server, set(names)
        tables = [each for each in server.analyzer.catalog.objects() if isinstance(each, Table) and each.name in wanted]
        before = {table: Counter(server.database.rows(table.name, session)) for table in tables}
        yield
        for table, old in before.items():
            self.rows[table] = list((Counter(server.database.rows(table.name, session)) - old).elements())
        self.sequences = {
            each.sequence.name: each.last for each in server.database.sequences() if each.last is not None
        }
        self._during = self._simulator.scripts.in_hand


def record_simulation(
    estate: Estate, options: WhatIfOptions, end: datetime, progress: Callable[[float], None]
) -> SimulationRecord:
    runs: list[Run] = []
    record = Record(estate.settings.zone)
    with Simulator(estate, options, runs.append) as simulator:
        loaded = simulator.around_load = LoadedData(simulator)
        start = _start(simulator, loaded) if estate.link else None
        simulator.run_window(end, progress)
        server = simulator.server
        for run in sorted(runs, key=lambda run: run.number):
            record.add_run(job_key(run.owner, run.job, run.step), run.start, run.status, run.error_number)
        for job in server.jobs():
            record.add_next_run(job_key(job.owner, job.name), job.next_run)
        tables = _tables(server)
        for table in tables:
            rows = server.database.rows(table.name, simulator.scripts.session)
            record.add_table(str(table.name), [column.name for column in table.columns], rows)
        spans = {
            job_key(job.owner, job.name, step): job.span
            for job in server.jobs(dropped=True)
            for step in (None, *job.steps)
        }
        errors: defaultdict[str, list[str | None]] = defaultdict(list)
        for run in runs:
            errors[job_key(run.owner, run.job, run.step)].append(run.error)
        unrunnable = {name: reason for name, each in errors.items() if (reason := why_unrunnable(each))}
        assuming = dict(_assuming(server))
        unchecked = with_chains(assuming | unrunnable | dict(_not_simulated(server, runs)), errors)
        jobs = {job_key(job.owner, job.name): job for job in server.jobs()}
        idle = {name: why_idle(job) for name, job in jobs.items() if name not in errors}
        assumed = {*assuming, *(name for name in unchecked for step in assuming if step.startswith(f"{name}."))}
        return SimulationRecord(
            record, tables, spans, unchecked, idle, assumed, loaded, simulator.assumed_zone(), start
        )


def _tables(server: Server) -> list[Table]:
    return [each for each in server.analyzer.catalog.objects() if isinstance(each, Table) and not each.temporary]


def _start(simulator: Simulator, loaded: LoadedData) -> Start:
    server = simulator.server
    server.scheduler.run_until_done(simulator.installation)
    rows = {table: server.database.rows(table.name, simulator.scripts.session) for table in _tables(server)}
    # In their order, which a query without ORDER BY shows. The loaded ones come last.
    scripted = {table: each[: len(each) - len(loaded.rows.get(table, ()))] for table, each in rows.items()}
    return Start(scripted, {each.sequence.name: each.following for each in server.database.sequences()})


def _assuming(server: Server) -> Iterator[tuple[str, str]]:
    settings, texts = server.settings, TextTracer(server.analyzer)
    for job in server.jobs(dropped=True) if settings.assume_existing and not settings.no_bodies else ():
        for step, (kind, action) in [(None, (job.job_type, job.action)), *job.steps.items()]:
            tracer = Tracer(server.analyzer, texts)
            follow(Needs(job, tracer.usage), tracer, kind, action, len(job.arguments))
            usage = tracer.finish()
            if routine := next((name for name in usage.calls if name in usage.missing), None):
                yield job_key(job.owner, job.name, step), f"{routine} is only assumed to exist, and so does nothing"


def _not_simulated(server: Server, runs: list[Run]) -> Iterator[tuple[str, str]]:
    for job in () if server.settings.no_bodies else server.jobs(dropped=True):
        for step, (kind, _) in [(None, (job.job_type, job.action)), *job.steps.items()]:
            if kind in EXTERNAL_TYPES:
                yield job_key(job.owner, job.name, step), f"a job of type {kind} is never executed"
        if job.attributes.get("destination_name"):
            yield job_key(job.owner, job.name), "a job with a destination is never executed"
    for job in server.jobs():
        if job.event_queue not in (None, QUEUE):
            yield job_key(job.owner, job.name), "the events that start it are not simulated"
    for run in reversed(runs):
        if run.error_number == REFUSED:
            yield job_key(run.owner, run.job, run.step), not_runnable(run.error)
