"""Lets the dumps' objects take the places of the scripts', on a server where the scripts have run."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any, Protocol

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Finding, Refusal
from orajobs.grammars.source import Span
from orajobs.merging import inheritance, matching, meaning
from orajobs.merging.coverage import Coverage
from orajobs.merging.created import Created, places_of
from orajobs.merging.differences import Difference, differences, texts_of
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.job_summary import JobSummary, job_summaries
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.runtime.scheduler.objects.limits import Limit, Member
from orajobs.runtime.scheduler.objects.schedules import timed_objects
from orajobs.runtime.server import Server
from orajobs.translator.analysis.ddl.mview_refresh import refresh_job_name
from orajobs.translator.typed.symbols import Name


class Formulas(Protocol):
    """Knows which of the values that calls gave were computed from the clock."""

    def is_from_clock(self, spans: list[Span | None], value: object) -> bool: ...

    def hand_on(self, spans: list[Span | None], value: object, heir: Span | None) -> None: ...


class Merger:
    def __init__(
        self,
        server: Server,
        coverage: Coverage,
        formulas: Formulas,
        remarks: defaultdict[Name, list[Finding]],
        file_of: Callable[[Created], str],
    ) -> None:
        """`remarks` are the findings about each object, which this keeps up to date."""
        self._scheduler, self._coverage, self._formulas = server.scheduler, coverage, formulas
        self._catalog, self._queue = server.scheduler.catalog, server.scheduler.job_queue
        self._session = server.open_session(server.settings.user)
        self._remarks, self._file_of = remarks, file_of
        self.twins: dict[Created, Created] = {}
        """The dump's object that has replaced each of the scripts'."""
        self.moved: list[DbmsJob] = []
        """The scripts' jobs that gave up their number to a dumped one."""
        self.as_written: list[JobSummary] = []
        """The jobs of both, before they were merged."""
        self.findings: list[Finding] = []
        self._displaced: SchedulerObject | None = None
        self._heir: SchedulerObject | None = None

    def is_dumped(self, made: Created) -> bool:
        return self._file_of(made) in self._coverage.columns

    @contextmanager
    def dumps(self) -> Iterator[None]:
        """The dumps' statements run within this, each within `statement`."""
        queue = self._queue
        self.as_written += job_summaries(self._scheduler, dropped=True)
        live, removed = list(queue.jobs.values()), list(queue.removed.values())
        queue.jobs, queue.removed = {}, {}
        yield
        self.as_written += job_summaries(self._scheduler)
        dumped = [job for job in self._jobs() if self.is_dumped(job)]
        self._merge_queue(live, removed)
        self._merge_refreshes(dumped)
        self._merge_generated()
        self._follow_twins()
        self._report_absent({job.name.owner for job in dumped})

    @contextmanager
    def statement(self) -> Iterator[None]:
        self._displaced = self._heir = None
        yield
        old, new, self._displaced = self._displaced, self._heir, None
        if old and new and old.kind == new.kind:
            inheritance.on_completion(new, old, self._coverage)
        if old and new:
            self._join(old, new)
        elif old and self._catalog.dropped.get(old.name) is not old:
            self._catalog.objects.setdefault(old.name, old)  # The dump's row is at fault, and has its own finding.

    def make_room(self, name: Name) -> None:
        old = self._catalog.objects.pop(name, None) or self._catalog.dropped.get(name)
        if old and not old.predefined_state:
            self._displaced = old

    def made(self, new: Created) -> None:
        old = self._displaced
        if old and isinstance(new, SchedulerObject) and new.name == old.name:
            self._heir = new
            self._remarks.pop(new.name, None)
            if old.kind == new.kind:
                self._hand_on(old, new, inheritance.on_creation(new, old, self._coverage, self._session))

    def _jobs(self) -> list[Created]:
        return [*self._queue.jobs.values(), *self._catalog.all(Job)]

    def _hand_on(self, old: Created, new: Created, values: list[Any]) -> None:
        for value in values:
            self._formulas.hand_on(places_of(old), value, new.span)

    def _join(self, old: Created, new: Created) -> None:
        self.twins[old] = new
        if isinstance(old, SchedulerObject) and isinstance(new, SchedulerObject) and old.kind != new.kind:
            found = [Difference("its kind", old.kind, new.kind)]
        else:
            found = differences(old, new, self._coverage, lambda it: self._formulas.is_from_clock(places_of(old), it))
        if self.is_dumped(old) and not getattr(old, "ever_enabled", True):
            found = [each for each in found if each.attribute != "enabled"]  # It lacked what the scripts gave it.
        is_gone = not old.row.exists if isinstance(old, DbmsJob) else getattr(old, "dropped", False)
        said = "the scripts drop it" if is_gone else "; ".join(map(str, found))
        scripted = (
            span for span in reversed(places_of(old)) if span and span.source.file not in self._coverage.columns
        )
        if said and (span := next(scripted, None)):
            kind = "job" if isinstance(new, DbmsJob) else new.kind.lower()
            message = f"The {kind} {new.name} is also at {span.place}, and the dump wins: {said}."
            hint = "If the script is right, change the server and dump it again."
            self._report(new, message, hint)

    def _merge_queue(self, live: list[DbmsJob], removed: list[DbmsJob]) -> None:
        queue = self._queue
        remarks = {job: self._remarks.pop(job.name, []) for job in (*live, *removed)}
        copies = matching.copies(live, self._file_of)
        found = matching.matches((job for job in live if job not in copies), queue.jobs.values())
        for others in (copies, removed):
            taken = set(found.values())
            found |= matching.matches(others, (job for job in queue.jobs.values() if job not in taken))
        for old, new in found.items():
            self._hand_on(old, new, inheritance.of_dbms_job(new, old, self._coverage))
            self._join(old, new)
        self.twins.update({job: found[last] for job, last in copies.items() if last in found and job not in found})
        dumped = set(queue.jobs)
        free = count(max((*dumped, *(job.number for job in remarks)), default=0) + 1)
        for jobs, kept in ((live, queue.jobs), (removed, queue.removed)):
            for job in (job for job in jobs if job not in self.twins):
                if job.number in dumped:
                    job.renumber(next(free))
                    self.moved.append(job)
                kept[job.number] = job
                self._remarks[job.name] += remarks[job]

    def _merge_refreshes(self, dumped: list[Created]) -> None:
        """On the server a view's job refreshes a group of the view's name, which only Oracle can do."""
        matched = set(self.twins.values())
        for new in (job for job in dumped if job not in matched):
            action, owner = texts_of(new)[0], new.name.owner
            groups = meaning.refreshed(action, owner, "REFRESH")
            may_be_oracles = isinstance(new, DbmsJob) or new.name.name.startswith("MV_RF$")
            views = groups or (meaning.refreshed(action, owner, "MVIEW") if may_be_oracles else [])
            for old in (self._catalog.get(refresh_job_name(view), Job) for view in views):
                if old and not self.is_dumped(old):
                    del self._catalog.objects[old.name]
                    if groups and isinstance(new, DbmsJob):
                        new.row.what = old.attributes["job_action"]
                    elif groups and isinstance(new, Job):
                        new.assign(self._session, {key: old.attributes[key] for key in ("job_type", "job_action")})
                    self._join(old, new)

    def _merge_generated(self) -> None:
        """GENERATE_JOB_NAME gave the server's job another number."""
        jobs, matched = list(self._catalog.all(Job)), set(self.twins.values())
        ours = (job for job in jobs if job.name.name in self._scheduler.generated_names and not self.is_dumped(job))
        theirs = (job for job in jobs if self.is_dumped(job) and job not in matched)
        for old, new in matching.generated(ours, theirs).items():
            del self._catalog.objects[old.name]
            self._remarks.pop(old.name, None)
            self._hand_on(old, new, inheritance.on_creation(new, old, self._coverage, self._session))
            inheritance.on_completion(new, old, self._coverage)
            self._join(old, new)

    def _follow_twins(self) -> None:
        """What only the scripts have may use what a dump has replaced."""
        for member in self._catalog.all(Member):
            for limit in list(member.limits):
                if isinstance(twin := self.twins.get(limit), Limit):
                    member.limits.setdefault(twin, member.limits.pop(limit))
        replaced = {new.name for new in self.twins.values()}
        for each in timed_objects(self._catalog):
            if each.enabled and not replaced.isdisjoint(each.timing.follows):
                with suppress(OracleError, Refusal):
                    each.retime()

    def _report_absent(self, owners: set[str]) -> None:
        """A dump of the USER_ views says nothing of other owners."""
        has_queue, has_scheduler = self._coverage.has_queue, self._coverage.has_scheduler
        for job in self._jobs():
            is_refresh = job.name.name.startswith("MV_RF$")
            is_covered = has_queue if isinstance(job, DbmsJob) else has_scheduler and (has_queue or not is_refresh)
            if is_covered and job.name.owner in owners and not self.is_dumped(job):
                message = (
                    f"The dumps have jobs of {job.name.owner}, but not {job.name.name}."
                    " If they are whole, the server does not have it."
                )
                hint = "If it must not start to run, leave it out with --exclude."
                self._report(job, message, hint)

    def _report(self, made: Created, message: str, hint: str) -> None:
        self.findings.append(Code.REDEFINED.at(made.span, message, hint))
        self._remarks[made.name].append(self.findings[-1])
