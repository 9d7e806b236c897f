"""What the public functions return. Times are in the zone that was asked for."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from orajobs.grammars.findings import Finding

Verdict = Literal["clean", "warnings", "needs-input", "needs-person"]
ProblemKind = Literal["hidden", "no-worker", "lost", "broken", "stalled", "failing", "failed", "overrunning", "overdue"]
"""In the order in which they are listed."""


@dataclass(frozen=True, slots=True)
class Job:
    owner: str
    name: str
    state: str
    enabled: bool
    next_run: datetime | None


@dataclass(frozen=True, slots=True)
class Run:
    """One attempt of a job, or of one step of a chain job."""

    owner: str
    job: str
    step: str | None
    scheduled: datetime
    start: datetime
    end: datetime | None
    status: Literal["SUCCEEDED", "FAILED", "STOPPED", "RUNNING"]
    error: str | None
    output: list[str]


@dataclass(frozen=True, slots=True)
class QueryResult:
    """A NUMBER is a Decimal, a DATE or TIMESTAMP a datetime, and a day-to-second interval a timedelta."""

    columns: list[str]
    rows: list[tuple[Any, ...]]


@dataclass(frozen=True, slots=True)
class Result:
    findings: tuple[Finding, ...]

    @property
    def ok(self) -> bool:
        """Whether the command would exit with 0."""
        return not any(finding.severity == "error" for finding in self.findings)


@dataclass(frozen=True, slots=True)
class SimulationResult(Result):
    jobs: list[Job]
    """Those that exist at the end."""
    runs: list[Run]
    """In order of start."""
    output: list[str]
    """The DBMS_OUTPUT lines of the scripts themselves."""
    queries: list[QueryResult]


@dataclass(frozen=True, slots=True)
class Translation(Result):
    script: str


@dataclass(frozen=True, slots=True)
class Change:
    """What deploy does to one object, or would do."""

    action: Literal["create", "change", "keep", "drop"]
    kind: str
    name: str


@dataclass(frozen=True, slots=True)
class Deployment(Result):
    changes: list[Change]
    left_out: list[str]
    """The chosen jobs that are not in place."""
    applied: bool
    """False for a dry run, and if there was nothing to change."""


@dataclass(frozen=True, slots=True)
class InspectedJob(Job):
    verdict: Verdict
    schedule: str
    """In plain English."""
    repeat_interval: str | None
    zone: str
    next_runs: list[datetime]
    type: str | None
    action: str | None
    calls: list[str]
    """The routines that it reaches, directly or not."""
    missing: list[str]
    """What it uses and the input does not define."""
    privileges: list[str]
    codes: list[str]
    """Those of the findings that concern it."""
    file: str | None
    line: int | None
    causes: list[str]
    """What blocks it."""


@dataclass(frozen=True, slots=True)
class Cause:
    """One construct or absent object that blocks jobs."""

    cause: str
    jobs: list[str]
    frees: int
    """The jobs that nothing else blocks."""
    hint: str


@dataclass(frozen=True, slots=True)
class MissingObject:
    """Something that is still to be exported."""

    kind: str
    name: str
    jobs: list[str]


@dataclass(frozen=True, slots=True)
class PassedOver:
    """How much of the input no chosen job reaches. Only the lines of statements count."""

    files: int
    of_files: int
    lines: int
    of_lines: int


@dataclass(frozen=True, slots=True)
class Site:
    """A call that would create a job, and that installing the scripts did not reach."""

    call: str
    routine: str | None
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Inspection(Result):
    causes: list[Cause]
    """Worst first."""
    missing: list[MissingObject]
    jobs: list[InspectedJob]
    """Disabled ones too; in state DROPPED those that the scripts drop again, and NOT CREATED those of the sites."""
    sites: list[Site]
    passed_over: PassedOver | None
    """None if everything was read."""


@dataclass(frozen=True, slots=True)
class Check:
    """How one job's runs or one table's rows compare. `expected` and `actual` are the first that differ."""

    kind: Literal["job", "table"]
    name: str
    outcome: Literal["agrees", "differs", "unchecked"]
    compared: int = 0
    differences: int = 0
    expected: str | None = None
    actual: str | None = None
    cause: str | None = None
    """The likely cause of the difference, or why there was no check."""
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Verification(Result):
    expected: str
    """Where the expected runs come from."""
    actual: str
    checks: list[Check]
    notes: list[str]

    @property
    def ok(self) -> bool:
        return all(check.outcome != "differs" for check in self.checks) and super(Verification, self).ok


@dataclass(frozen=True, slots=True)
class RoleStatus:
    """A PostgreSQL role, whose jobs only its own workers and slots run."""

    name: str
    workers: int
    slots: int
    jobs: int
    """Those that are enabled, or that RUN_JOB has asked for."""


@dataclass(frozen=True, slots=True)
class Problem:
    """Something that an operator must look at. It concerns a job, or with no `job` all of a role."""

    kind: ProblemKind
    role: str
    owner: str | None = None
    job: str | None = None
    since: datetime | None = None
    """When it fell due, when its run started, or when it last failed."""
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Status(Result):
    database: str
    role: str
    """The one that asked."""
    jobs: int
    hidden_jobs: int
    """Those that the role may not see, and of which nothing is known."""
    roles: list[RoleStatus]
    problems: list[Problem]

    @property
    def ok(self) -> bool:
        return not self.problems
