"""Which of the scripts' jobs are which of the dumps', where the server chose their numbers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from string import digits

from orajobs.merging import meaning
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.lifecycle.job import Job

Key = Callable[[DbmsJob], Hashable]


def _number(job: DbmsJob) -> Hashable:
    return job.number if job.is_number_given else job


def _exactly(job: DbmsJob) -> Hashable:
    return meaning.code(job.row.what, job.name.owner)


def _what(job: DbmsJob) -> Hashable:
    return meaning.loosely(job.row.what, job.name.owner)


def _outline(job: DbmsJob) -> Hashable:
    """A dump's refresh of a group may have become one of its views."""
    what, owner = job.row.what, job.name.owner
    is_refresh = any(meaning.refreshed(what, owner, package) for package in ("REFRESH", "MVIEW"))
    return is_refresh or meaning.outline(what, owner)


def _interval(job: DbmsJob) -> Hashable:
    return meaning.loosely(job.row.interval or "null", job.name.owner)


def _broken(job: DbmsJob) -> Hashable:
    return job.row.broken


_SURE: tuple[tuple[Key, ...], ...] = (
    (_what, _number),
    (_exactly, _interval, _broken),
    (_exactly, _interval),
    (_what, _interval),
    (_what,),
    (_number,),
)
"""The closest likeness first. Jobs that are equally alike are paired in their order."""
_LIKELY: tuple[tuple[Key, ...], ...] = ((_outline, _interval), (_outline,))
"""The same calls with other arguments. That counts only if no other job is left that has them."""


def matches(scripted: Iterable[DbmsJob], dumped: Iterable[DbmsJob]) -> dict[DbmsJob, DbmsJob]:
    """The dump's job for each of the scripts' that has one."""
    ours, theirs, found = list(scripted), list(dumped), dict[DbmsJob, DbmsJob]()
    for keys in (*_SURE, *_LIKELY):
        candidates = _grouped(theirs, keys)
        for likeness, jobs in _grouped(ours, keys).items():
            if keys in _SURE or len(jobs) == len(candidates[likeness]) == 1:
                found.update(zip(jobs, candidates[likeness], strict=False))
        taken = set(found.values())
        ours, theirs = [job for job in ours if job not in found], [job for job in theirs if job not in taken]
    return found


def generated(scripted: Iterable[Job], dumped: Iterable[Job]) -> dict[Job, Job]:
    """The same for the scheduler's jobs whose names are a prefix and a number."""
    theirs, found = [job for job in dumped if job.name.name[-1].isdigit()], dict[Job, Job]()
    ours = list(scripted)
    for keys in (("job_action", "program_name", "repeat_interval"), ("job_action", "program_name")):
        waiting = defaultdict[Hashable, list[Job]](list)
        taken = set(found.values())
        for job in (each for each in theirs if each not in taken):
            waiting[_likeness(job, keys)].append(job)
        for job in (each for each in ours if each not in found):
            if alike := waiting[_likeness(job, keys)]:
                found[job] = alike.pop(0)
    return found


def _likeness(job: Job, keys: tuple[str, ...]) -> Hashable:
    owner, prefix = job.name.owner, job.name.name.rstrip(digits)
    return owner, prefix, *(meaning.loosely(str(job.attributes[key]), owner) for key in keys)


def copies(jobs: Iterable[DbmsJob], file_of: Callable[[DbmsJob], str]) -> dict[DbmsJob, DbmsJob]:
    """Each job that a later file submits again, with that file's."""
    groups = _grouped(jobs, (_what, _interval)).values()
    return {job: same[-1] for same in groups for job in same if file_of(job) != file_of(same[-1])}


def _grouped(jobs: Iterable[DbmsJob], keys: tuple[Key, ...]) -> defaultdict[Hashable, list[DbmsJob]]:
    groups = defaultdict[Hashable, list[DbmsJob]](list)
    for job in jobs:
        groups[job.name.owner, *(key(job) for key in keys)].append(job)
    return groups
