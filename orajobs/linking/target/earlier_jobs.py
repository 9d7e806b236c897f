"""Which of the input's jobs are those that an earlier deploy put on the target."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

from orajobs.linking.discovery import Discovery
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.translator.typed.live import LiveCatalog
from orajobs.translator.typed.symbols import Name


def digest(*texts: str) -> str:
    return sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:20]


class Marks(NamedTuple):
    """Digests by which a DBMS_JOB job is known again, since it has no name and a script gives it no number."""

    what: str
    interval: str
    file: str

    def is_like(self, other: "Marks") -> bool:
        return self.what == other.what or (self.interval, self.file) == (other.interval, other.file)


class DeployedJob(NamedTuple):
    name: Name
    application: str
    """Jobs that came from one input share this, also after its folder has moved."""
    number: int | None = None
    marks: Marks | None = None


@dataclass(frozen=True)
class Target:
    live: LiveCatalog
    user: str | None = None
    """The Oracle user that the role stands for there."""
    installer: str | None = None
    """The one for which the library is installed, if that can no longer change."""
    application: str = ""
    """For an input that has none of the `deployed` jobs."""
    deployed: Sequence[DeployedJob] = ()
    numbers: Set[int] = frozenset()
    """Those of the DBMS_JOB jobs that it has."""
    variables: Mapping[str, Set[str]] = field(default_factory=dict)
    """Those of each deployed package. They keep their first values, since jobs that are not linked may read them."""
    takes_deployed: bool = False
    """Jobs that are deployed and not chosen are linked too, so that the code which they share keeps suiting them."""
    left_out: Set[Name] = frozenset()


@dataclass
class EarlierJobs:
    applications: list[str] = field(default_factory=list)
    """Those to which the input belongs. Its new jobs join the first."""
    formerly: dict[Name, Name] = field(default_factory=dict)
    """For each job of the input that is deployed, its name there."""
    marks: dict[Name, Marks] = field(default_factory=dict)


def recognised(discovery: Discovery, names: Set[Name], target: Target) -> EarlierJobs:
    """`names` are those of the scheduler's jobs. DBMS_JOB's get the numbers that they have there, or free ones."""
    queue = discovery.server.scheduler.job_queue
    named = [each for each in target.deployed if each.name in names]
    marks = {job: _marks_of(job) for job in queue.jobs.values()}
    numbered = [each for each in target.deployed if each.marks]
    pairs = _paired(marks, numbered, ("what", "interval", "file"))
    applications = [*dict.fromkeys([*(each.application for each in (*named, *pairs.values())), target.application])]
    # Only a job that does the same at the same times can be another application's.
    own = [each for each in numbered if each.application in applications]
    # One that does something else than a job which has finished is a new one.
    waiting = [each for each in own if each.number in target.numbers]
    for among, likeness in (
        (numbered, ("what", "interval")),
        (own, ("what",)),
        (own, ("number",)),
        (waiting, ("interval", "file")),
    ):
        rest = {job: marks[job] for job in marks if job not in pairs}
        pairs |= _paired(rest, set(among).difference(pairs.values()), likeness)

    given = {job.number for job in marks if job.is_number_given}
    taken = {*target.numbers, *given, *(each.number for each in numbered)}
    used = taken.union(job.number for job in marks if job not in pairs)
    free = (number for number in count(1) if number not in used)
    remarks = {job: discovery.remarks.pop(job.name, []) for job in marks}
    for job in (each for each in marks if not each.is_number_given):
        wanted = pairs[job].number if job in pairs else None if job.number in taken else job.number
        job.renumber(next(free) if wanted is None or wanted in given else wanted)
    queue.jobs = {job.number: job for job in marks}
    discovery.remarks.update((job.name, found) for job, found in remarks.items())
    formerly = {each.name: each.name for each in named} | {job.name: each.name for job, each in pairs.items()}
    return EarlierJobs(applications, formerly, {job.name: marks[job] for job in marks})


def _marks_of(job: DbmsJob) -> Marks:
    what, interval = ("".join((text or "").upper().split()) for text in (job.row.what, job.row.interval))
    what = what.removeprefix("BEGIN").removesuffix("END;") if what.startswith("BEGIN") else what
    return Marks(digest(what), digest(interval), digest(Path(job.span.source.file).name if job.span else ""))


def _paired(
    jobs: dict[DbmsJob, Marks], deployed: Iterable[DeployedJob], likeness: tuple[str, ...]
) -> dict[DbmsJob, DeployedJob]:
    """Jobs that do the same at the same times pair in their order. Of others that are alike, none is paired."""
    theirs, ours = defaultdict[object, list[DeployedJob]](list), defaultdict[object, list[DbmsJob]](list)
    for each in sorted(deployed, key=lambda each: -(each.number or 0)):
        theirs[_key(each.name.owner, each.number, each.marks, likeness)].append(each)
    for job, marks in jobs.items():
        ours[_key(job.name.owner, job.number if job.is_number_given else None, marks, likeness)].append(job)
    pairs: dict[DbmsJob, DeployedJob] = {}
    for key, group in ours.items():
        alike = theirs[key]
        is_sure = {"what", "interval"} <= {*likeness} or len(group) == len(alike) == 1
        for job in (each for each in group if is_sure and alike):
            pairs[job] = next((each for each in alike if job.is_number_given and each.number == job.number), alike[-1])
            alike.remove(pairs[job])
    return pairs


def _key(owner: str, number: int | None, marks: Marks | None, likeness: tuple[str, ...]) -> object:
    return owner, *(number if part == "number" else getattr(marks, part) for part in likeness)
