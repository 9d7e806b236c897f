"""What the scheduler tells about runs and jobs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from orajobs.grammars.errors import OracleError
from orajobs.grammars.source import Span
from orajobs.runtime.interpreter.frame import Typed

if TYPE_CHECKING:
    from orajobs.runtime.calendar import Calendar

Status = Literal["SUCCEEDED", "FAILED", "STOPPED", "RUNNING"]
NOT_CREATED = "NOT CREATED"
"""The state of a job that is listed from its call alone."""


@dataclass(slots=True)
class Run:
    """One attempt of a job or of a chain step. Instants are in UTC."""

    number: int
    """Its place in the order of start, from 1."""
    owner: str
    job: str
    step: str | None
    scheduled: datetime
    start: datetime
    end: datetime | None = None
    status: Status = "RUNNING"
    error: str | None = None
    error_number: int = 0
    output: Sequence[str] = ()


class WhatIf(NamedTuple):
    """What is supposed about a run: how long it takes at least, and the error it ends with instead of its action."""

    duration: timedelta = timedelta()
    error: OracleError | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class JobSummary:
    """A job of either package, with its program and its schedule looked up."""

    owner: str
    name: str
    state: str
    enabled: bool
    next_run: datetime | None
    span: Span | None
    """The statement that created it."""
    job_type: str | None
    action: str | None
    schedule_type: str
    """IMMEDIATE, ONCE, CALENDAR, PLSQL (a date expression), EVENT, WINDOW or WINDOW_GROUP."""
    start_date: datetime | None
    """As it was given, in its own zone."""
    repeat_interval: str | None
    end_date: datetime | None = None
    calendar: Calendar | None = None
    """For a calendar string; with no start_date it counts from when the job was enabled, or else from now."""
    arguments: Sequence[Typed | None] = ()
    """By position, defaults included; None for one that has no value or is metadata."""
    event_queue: str | None = None
    """The queue or file watcher that it waits for."""
    program_name: str | None = None
    schedule_name: str | None = None
    steps: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For a chain: the type and action of each step's program, nested chains included."""
    attributes: Mapping[str, Any] = field(default_factory=dict)
    """The other attributes that differ from their defaults, such as max_runs, by lower-case name."""
    nls_env: str | None = None
    ever_enabled: bool = True
    number: int | None = None
    """Set for a DBMS_JOB job."""
    schema: str | None = None
    """Where a DBMS_JOB job's names are looked up."""
    committed_by_exit: bool = False
    """Whether only the end of the input committed this DBMS_JOB job."""
