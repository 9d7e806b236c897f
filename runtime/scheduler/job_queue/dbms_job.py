"""DBMS_JOB's queue. A job is a row of a table, so a change to it counts only once it is committed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Refusal
from orajobs.runtime.clock import Timer
from orajobs.runtime.scheduler.runs.assumptions import Assumption
from orajobs.runtime.scheduler.runs.block_text import check_terminated, mentioned
from orajobs.runtime.scheduler.runs.coordinator import SHUTDOWN, Body, Coordinator, Runnable, rank_of
from orajobs.runtime.scheduler.runs.dates import FAR_FUTURE, SECOND, date_of, evaluate_date, instant_of
from orajobs.runtime.scheduler.runs.run import Run
from orajobs.runtime.sessions.session import Session
from orajobs.runtime.values.nls import Nls
from orajobs.runtime.values.value import Typed
from orajobs.translator.packages.dbms_job import WHAT_VARIABLES
from orajobs.translator.typed.symbols import Name

DBMS_JOB_NAME = re.compile(r"DBMS_JOB\$_(\d+)")
_PRIORITY = 3
_LONGEST_WAIT_MINUTES = 1440


@dataclass(slots=True)
class JobRow:
    """A row of SYS.JOB$."""

    what: str | None
    interval: str | None
    next_date: datetime | None
    """In UTC. None is never, which Oracle writes as 4000-01-01."""
    nls: Nls
    broken: bool = False
    instance: int = 0
    exists: bool = False


class JobQueue:
    def __init__(self) -> None:
        self.jobs: dict[int, DbmsJob] = {}
        """By number, including those whose submission is not committed."""
        self.removed: dict[int, DbmsJob] = {}
        """Those that the scripts submitted and that are gone."""
        self.last_number = 0
        self.on_added: Callable[[DbmsJob], object] = lambda _: None

    def seen_by(self, session: Session) -> Iterator[tuple[DbmsJob, JobRow]]:
        return ((job, row) for job in self.jobs.values() if (row := job.row_for(session)).exists)

    def before_exit_commit(self, session: Session) -> None:
        for job, _ in self.seen_by(session):
            job.committed_by_exit |= not job.row.exists


class DbmsJob(Runnable):
    """A job under Oracle's rules."""

    default_threshold = 16

    def __init__(
        self, coordinator: Coordinator, queue: JobQueue, session: Session, number: int, owner: str, schema: str
    ) -> None:
        self.name, self.span, self.nls = Name(owner, f"DBMS_JOB$_{number}"), session.span, session.nls
        super().__init__(coordinator, coordinator.guard_for(self))
        self._queue = queue
        self.number = number
        self.is_number_given = True
        """Whether its call chose the number. Otherwise it has another on the real server."""
        self.schema = schema
        self.row = JobRow(None, None, None, session.nls)
        """As committed."""
        self.pending: list[tuple[object, dict[str, Any]]] = []
        """The uncommitted changes, each with its transaction."""
        self.from_scripts = not session.in_job
        self.committed_by_exit = False
        self.failures = self.run_count = 0
        self.last_success: datetime | None = None
        self.total_time = timedelta()
        self.threshold = self.coordinator.settings.failure_threshold or self.default_threshold
        self.order = coordinator.next_in_order()
        self.first_date: datetime | None = None
        self._rank = rank_of(_PRIORITY, self.order)
        self._following: datetime | None = None
        """The next date, should the run in progress succeed."""
        self._wants_broken = False
        self._alarm: Timer | None = None

    def state(self, row: JobRow) -> str:
        return "DROPPED" if not row.exists else "RUNNING" if self.run else "BROKEN" if row.broken else "SCHEDULED"

    def renumber(self, number: int) -> None:
        self.number, self.name, self.is_number_given = number, Name(self.name.owner, f"DBMS_JOB$_{number}"), False

    def row_for(self, session: Session) -> JobRow:
        """As this session sees it."""
        row = self.row
        for transaction, changes in self.pending:
            if transaction is session.transaction:
                row = replace(row, **changes)
        return row

    def change(self, session: Session, **changes: Any) -> None:
        entry = session.transaction, changes

        def forget() -> None:
            self.pending = [other for other in self.pending if other is not entry]
            self._leave_if_gone()

        def apply() -> None:
            existed, self.row = self.row.exists, replace(self.row, **changes)
            if self.row.nls is not self.nls:
                self.nls = self.row.nls
                vars(self).pop("side_session", None)
            if existed and not self.row.exists:
                self._delete()
            forget()
            self._book()

        self.pending.append(entry)
        session.transaction.on_commit(apply)
        session.transaction.on_rollback(forget)

    def check_what(self, session: Session, what: str | None, no_parse: bool | None) -> None:
        if what and not no_parse:
            check_terminated(what)
            span = self.span or session.span
            assert span
            try:
                # What orajobs cannot translate is reported when the job runs.
                with suppress(Refusal):
                    self.coordinator.interpreter.check_action(session, what, self._variables(what), span)
            except OracleError as error:
                if not (error.missing and self.coordinator.settings.assume_existing):
                    raise

    def check_interval(self, session: Session, interval: str | None, nls: Nls | None = None) -> None:
        outer, session.nls = session.nls, nls or session.nls
        try:
            self.next_date_by(interval, session)
        except Refusal as refusal:
            self.reporter.failure(self, refusal)
        except OracleError as error:
            if error.number == 23420:
                raise
            if not (error.missing and self.coordinator.settings.assume_existing):
                raise OracleError(23319, f'parameter value "{interval}" is not appropriate', str(error)) from error
        finally:
            session.nls = outer

    def next_date_by(self, interval: str | None, session: Session | None = None) -> datetime | None:
        if is_null(interval):
            return None
        assert interval
        following = evaluate_date(self.coordinator.interpreter, session or self.side_session, interval, self.span)
        if following and following.microsecond:
            following = following.replace(microsecond=0)
        if following and following <= self.clock.now:
            raise OracleError(23420, "interval must evaluate to a time in the future")
        return following

    def run_now(self, session: Session) -> None:
        """In the caller's session, even if broken."""
        if self.run:
            raise OracleError(12011, "execution of 1 jobs failed", f"Job {self.number} is running.")
        self.clock.cancel(self._alarm)
        if self.row.broken or is_null(self.row.interval):
            self.reporter.assume(self, Assumption.RUN_MENDS)
        session.packages.clear()
        error = self.run_in(session)
        session.packages.clear()
        if isinstance(error, OracleError):
            raise OracleError(12011, "execution of 1 jobs failed", f"The cause is {error}") from error
        if error:
            raise error

    def count_successes(self, runs: int, last_start: datetime, next_run: datetime) -> None:
        """Takes some runs as made."""
        self.run_count += runs
        self.failures, self.last_success, self.row.next_date = 0, last_start, next_run
        self._book()

    def started(self, run: Run) -> None:
        self._following, self._wants_broken = None, False
        try:
            self._following = self.next_date_by(self.row.interval)
        except OracleError as error:
            if error.number == 23420:
                self.reporter.assume(self, Assumption.PAST_INTERVAL)
            raise

    def body(self, run: Run) -> Body | None:
        return None if self.coordinator.settings.no_bodies or not self.row.what else self.perform

    def perform(self, session: Session) -> None:
        """The block can assign `next_date` and `broken`, which are read back if it succeeds."""
        what = self.row.what
        assert what and self.span
        check_terminated(what)
        session.schema, variables = self.schema, self._variables(what)
        final = self.coordinator.interpreter.run_action(session, what, variables, self.span)
        self._wants_broken = bool(final.get("BROKEN"))
        if "NEXT_DATE" in final and (wall := final["NEXT_DATE"]) != variables["NEXT_DATE"][1]:
            if wall is None or self._following is None:
                self.reporter.assume(self, Assumption.NEXT_DATE_VARIABLE)
            self._following = wall and instant_of(wall, session.server_zone, session.now)

    def ended(self, run: Run) -> None:
        assert run.end
        self.total_time += run.end - run.start
        self.run_count += 1
        if run.status == "SUCCEEDED":
            self.failures, self.last_success = 0, run.start
            self.after_success(run.end)
        elif run.error_number != SHUTDOWN:
            self.failures += 1
            self.after_failure(run)
        self._book()

    def after_success(self, now: datetime) -> None:
        """This overwrites whatever was set during the run. If the run outlasted the next date, that becomes now."""
        row, following = self.row, self._following
        row.broken = self._wants_broken
        row.next_date = following and max(following, now.replace(microsecond=0) if now.microsecond else now)
        if following is None and not row.broken:
            self._delete()

    def after_failure(self, run: Run) -> None:
        row = self.row
        if self.failures >= self.threshold or self.guard.halted_by:
            row.broken, row.next_date = True, None
            if not self.guard.halted_by:
                self.reporter.assume(self, Assumption.BREAKING)
            return
        wait = timedelta(minutes=min(2 ** min(self.failures, 16), _LONGEST_WAIT_MINUTES))
        retry = run.start.replace(microsecond=0) + wait
        if self._following is None or retry < self._following:
            self.reporter.assume(self, Assumption.BACK_OFF)
        row.broken = row.broken and self.in_caller
        row.next_date = max(min(retry, self._following or retry), self.clock.now.replace(microsecond=0))

    def wall(self, instant: datetime | None) -> datetime | None:
        return date_of(instant, self.coordinator.settings.zone)

    def shown_next_date(self, row: JobRow) -> datetime | None:
        return self.wall(row.next_date) or FAR_FUTURE

    def _variables(self, what: str) -> dict[str, Typed]:
        values = {"JOB": Decimal(self.number), "NEXT_DATE": self.wall(self._following), "BROKEN": False}
        return {name: (WHAT_VARIABLES[name], values[name]) for name in mentioned(what, tuple(values))}

    def _delete(self) -> None:
        self.row.exists = False
        self._leave_if_gone()
        if self.from_scripts:
            self._queue.removed[self.number] = self

    def _leave_if_gone(self) -> None:
        """Its number may belong to a new job by now."""
        if not (self.row.exists or self.pending) and self._queue.jobs.get(self.number) is self:
            del self._queue.jobs[self.number]

    def _book(self) -> None:
        coordinator, row = self.coordinator, self.row
        self.clock.cancel(self._alarm)
        if row.exists and row.next_date and not row.broken and not self.run:
            self._alarm = coordinator.book(coordinator.start_of(self.name, row.next_date), self._due, self._rank)

    def _due(self) -> None:
        requested, now = self.row.next_date, self.clock.now
        assert requested
        if not self.coordinator.closed:
            if requested != now and now - requested >= SECOND:
                self.reporter.assume(self, Assumption.PAST_NEXT_DATE)
            self.launch(requested)


def is_null(interval: str | None) -> bool:
    """Whether a job runs only once. The default interval is the text 'null'."""
    return interval is None or interval.strip().lower() == "null"
