"""What `verify` was asked, and what comes of it."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from orajobs.estate import Estate
from orajobs.linking.target.earlier_jobs import Target
from orajobs.options import Length, Pairs, PathName, Paths, WindowOptions
from orajobs.output_files import refuse_overwriting
from orajobs.progress import Progress, no_progress
from orajobs.results import Check

SIMULATION = "the simulation"


@dataclass(frozen=True)
class Request:
    paths: Paths
    text: str | None
    options: WindowOptions
    postgres: str | None = None
    history: PathName | None = None
    snapshot: PathName | None = None
    update: bool = False
    tolerance: Length | None = None
    allow_unchecked: bool = False
    progress: Progress = no_progress
    output: PathName | None = None
    """Where the report will be written."""
    template: str | None = None
    schemas: Pairs[str] | None = None

    def estate(self, options: WindowOptions, target: Target | None = None) -> Estate:
        estate = Estate.read(self.paths, self.text, options, target is not None, self.progress, target)
        read, written = (None, self.snapshot) if self.update else (self.snapshot, None)
        refuse_overwriting(estate, options, (self.output, written), (self.history, read))
        return estate

    def report(self, share: float) -> None:
        self.progress("Verifying", share)


class Comparison(NamedTuple):
    estate: Estate
    options: WindowOptions
    """Those that were used, which a snapshot or a log may have supplied."""
    end: datetime
    expected: str
    actual: str
    checks: list[Check]
    notes: list[str]
    assumed_zone: str
