"""Runs the scripts' schedules without bodies, with each run's start, length and result taken from the log."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from orajobs.estate import Estate
from orajobs.grammars.findings import Findings
from orajobs.options import WindowOptions
from orajobs.runtime.schedule_analysis.job_schedule import schedule_of
from orajobs.runtime.scheduler.job_summary import JobSummary
from orajobs.runtime.scheduler.runs.forced_outcomes import ForcedOutcome
from orajobs.runtime.scheduler.runs.run import Run
from orajobs.runtime.server import Server
from orajobs.simulator import Simulator
from orajobs.translator.analysis.usage.tracer import usage_of
from orajobs.translator.job_attributes import PLSQL_TYPES
from orajobs.translator.typed.symbols import Name
from orajobs.verification.history.differences import Window
from orajobs.verification.history.inferred_starts import EARLIER, infer_start, start_is_open
from orajobs.verification.history.job_matching import JobName, assign
from orajobs.verification.history.log import LoggedRun
from orajobs.verification.history.paired_runs import SECOND, PairedRuns
from orajobs.verification.record import job_key

_CHANGES_SCHEDULES = re.compile(r"\b(next_date|broken|dbms_scheduler|dbms_job)\b", re.IGNORECASE)


class Replay:
    def __init__(self, estate: Estate, options: WindowOptions, log: Sequence[LoggedRun], tolerance: timedelta) -> None:
        self.pairings: dict[str, PairedRuns] = {}
        self.notes: list[str] = []
        self._estate = estate
        self._options = options
        self._zone_given = "zone" in estate.settings.given
        self._log = log
        self._tolerance = tolerance
        self._twins: dict[JobName, JobSummary] = {}
        self._self_scheduling: set[JobName] = set()

    def run(self, window: Window, progress: Callable[[float], None]) -> None:
        estate = self._estate
        earlier = replace(estate, settings=replace(estate.settings, start=window.begins - EARLIER), findings=Findings())
        with earlier.installed() as server:
            self._twins = {(job.owner, job.name): job for job in server.jobs()}
            # These pairings serve only to book the first runs, which happens while the scripts install.
            self._pair_runs(server)
        with Simulator(estate, self._options) as simulator:
            server = simulator.server
            self._follow_log(server, window)
            server.scheduler.run_until_done(simulator.installation)
            self._pair_runs(server)
            inferred = [
                paired.job.name
                for paired in self.pairings.values()
                if not paired.step
                and infer_start(server, paired.job, self._twin(paired.job), paired.log, self._zone_given)
            ]
            self._pair_runs(server)
            jobs = server.jobs()
            self._self_scheduling = {(job.owner, job.name) for job in jobs if _schedules_itself(job, server)}
            if inferred:
                self.notes.append(f"These jobs take their start from their first logged runs: {', '.join(inferred)}.")
            latest = max(window.ends, *(run.start + SECOND for run in self._log))
            simulator.run_window(latest + self._tolerance, progress)
            for job in server.jobs():
                if paired := self.pairings.get(job_key(job.owner, job.name)):
                    paired.next_run = job.next_run

    def unchecked(self, paired: PairedRuns, *, differs: bool) -> str | None:
        """Why the log says nothing about this job, if so."""
        job = paired.job
        if job.schedule_type == "NAMED":
            return "its schedule is not in the input"
        if job.schedule_type == "EVENT" and "SCHEDULER$_EVENT_QUEUE" not in str(job.attributes).upper():
            return "the events that start it are not simulated"
        if job.number is not None and not paired.log:
            return "the log has no run that is plainly its own; DBMS_JOB jobs are logged only from 19c, if at all"
        is_unlogged = job.enabled and not (paired.log or paired.step)
        if is_unlogged and start_is_open(job, self._twin(job)) and len(paired.runs) < 2:
            return "its start depends on when it was installed, and the log has no run to show that"
        if differs and (job.owner, job.name) in self._self_scheduling:
            return "its action changes schedules, and actions are not replayed"
        return None

    def _twin(self, job: JobSummary) -> JobSummary | None:
        return self._twins.get((job.owner, job.name))

    def _pair_runs(self, server: Server) -> None:
        jobs = server.jobs()
        self.pairings, self.notes = {}, []
        logs = assign(self._log, jobs, server.settings.user, self.notes)
        for job in jobs:
            log = logs[job.owner, job.name]
            schedule = schedule_of(job, server.clock.now, server.zone)
            steps = {*job.steps, *(run.step for run in log)} if any(run.step for run in log) else ()
            for step in {None, *steps}:
                own = [run for run in log if run.step == step]
                paired = PairedRuns(job, step, None if step else schedule, own, self._tolerance)
                self.pairings[job_key(job.owner, job.name, step)] = paired

    def _follow_log(self, server: Server, window: Window) -> None:
        def pairing_of(owner: str, job: str, step: str | None, requested: datetime) -> PairedRuns | None:
            return self.pairings.get(job_key(owner, job, step)) if requested >= window.begins else None

        def start_of(name: Name, due: datetime) -> datetime:
            paired = pairing_of(*name, None, due)
            return paired.start_of(due) if paired else due

        def outcome_of(owner: str, job: str, step: str | None, requested: datetime) -> ForcedOutcome | None:
            if not (paired := pairing_of(owner, job, step, requested)):
                return None
            # A chain whose steps are logged gets its result from them.
            by_steps = not step and any(job_key(owner, job, name) in self.pairings for name in paired.job.steps)
            return paired.what_if(requested, server.clock.now, with_error=not by_steps)

        def record(run: Run) -> None:
            if paired := pairing_of(run.owner, run.job, run.step, run.scheduled):
                paired.runs.append(run)

        coordinator = server.scheduler.coordinator
        coordinator.start_of, coordinator.outcome_of, coordinator.on_run = start_of, outcome_of, record


def _schedules_itself(job: JobSummary, server: Server) -> bool:
    if not (job.action and job.span and job.job_type in PLSQL_TYPES):
        return False
    text = job.action
    if job.job_type == "STORED_PROCEDURE":
        text += f"({', '.join(['NULL'] * len(job.arguments))});" if job.arguments else ";"
    calls = usage_of(server.analyzer, text, job.owner, (), job.span).calls
    return any(_CHANGES_SCHEDULES.search(each) for each in (job.action, *calls))
