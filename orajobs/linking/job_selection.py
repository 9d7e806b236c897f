"""Which jobs a command is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from orajobs.grammars.findings import InputError
from orajobs.options import job_matches
from orajobs.runtime.scheduler.job_summary import JobSummary
from orajobs.translator.typed.symbols import Name


@dataclass(frozen=True)
class JobSelection:
    jobs: Sequence[str] = ()
    excluded: Sequence[str] = ()
    tables: Sequence[Name] = ()
    """Wanted even if no job reaches them."""

    def among(self, jobs: list[JobSummary], others: Iterable[Name] = ()) -> list[JobSummary]:
        """A pattern that matches nothing, not even one of the `others`, is taken for a slip."""
        names = [*(Name(job.owner, job.name) for job in jobs), *others]
        for option, patterns in (("--job", self.jobs), ("--exclude", self.excluded)):
            for pattern in patterns:
                if not any(job_matches(*name, [pattern]) for name in names):
                    hint = "Name it as inspect lists it; * stands for any text."
                    raise InputError(f"{option}: no job matches {pattern}. {hint}")
        return [job for job in jobs if self.takes(Name(job.owner, job.name))]

    def takes(self, job: Name) -> bool:
        return (not self.jobs or job_matches(*job, self.jobs)) and not job_matches(*job, self.excluded)
