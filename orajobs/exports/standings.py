"""Where each job stood on Oracle when its dump was made."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, tzinfo
from typing import TypeVar

from orajobs.exports import calls
from orajobs.exports.detection import dump_files
from orajobs.exports.dumps import Record, read_dump
from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Findings, InputError, Refusal
from orajobs.runtime.functions.conversions import to_dsinterval
from orajobs.runtime.scheduler.runs.dates import FAR_FUTURE, NEVER_YEAR, instant_of
from orajobs.runtime.settings import Settings
from orajobs.translator.typed.symbols import Name

T = TypeVar("T")
_IN_A_RUN = ("RUNNING", "CHAIN_STALLED")
_TIME_OF_DAY = re.compile(r"\s\d+[:.]\d\d|T\d")
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class Standing:
    """None means that the dump does not say. Dates are aware."""

    next_run: datetime | None = None
    """Also None for Oracle's date for never."""
    run_count: int | None = None
    failure_count: int | None = None
    failures_in_a_row: int | None = None
    """DBMS_JOB's FAILURES."""
    max_runs: int | None = None
    """The dump's own value, and not the runs that are left."""
    last_start: datetime | None = None
    last_duration: timedelta | None = None
    total_time: timedelta | None = None
    is_running: bool = False
    """That run is Oracle's, and must not be made again. DBMS_JOB moves its next date only when the run ends."""
    state: str | None = None


def standings(paths: list[str], encoding: str | None, settings: Settings) -> dict[Name, Standing]:
    """By the names that linking gives. What cannot be read is left to the reading of the jobs to report."""
    listed: dict[str, dict[Name, Standing]] = {"JOBS": {}, "SCHEDULER_JOBS": {}}
    for row in _rows(paths, encoding, settings):
        if row.view == "JOBS" and (number := _count(row, "JOB")) is not None:
            name, standing = Name(row.owner, f"DBMS_JOB$_{number}"), _of_dbms_job(row, settings.zone)
        elif row.view == "SCHEDULER_JOBS" and row["JOB_NAME"] and not row["JOB_SUBNAME"]:
            name, standing = Name(*row.key), _of_job(row, settings.zone)
        else:
            continue
        listed[row.view][name] = max(listed[row.view].get(name, standing), standing, key=_progress)
    found = listed["SCHEDULER_JOBS"]
    for name, standing in listed["JOBS"].items():
        found[name] = _joined(standing, found.get(name, Standing()))
    return found


def _rows(paths: list[str], encoding: str | None, settings: Settings) -> Iterator[Record]:
    for path, named in dump_files(paths).items():
        with suppress(InputError):
            yield from read_dump(path, named, encoding, settings, Findings())


def _progress(standing: Standing) -> tuple[datetime, int, bool]:
    """Of two dumps the later counts, or a run would be made twice."""
    return standing.last_start or _LONG_AGO, standing.failures_in_a_row or 0, not standing.is_running


def _joined(own: Standing, listing: Standing) -> Standing:
    """Since 19c the scheduler lists a DBMS_JOB job too, and there it has counts."""
    said = {key: value for key, value in vars(own).items() if value is not None}
    return replace(replace(listing, **said), is_running=own.is_running or listing.is_running)


def _of_job(row: Record, zone: tzinfo) -> Standing:
    state = (row["STATE"] or "").upper() or None
    return Standing(
        next_run=_instant(row, "NEXT_RUN_DATE", zone),
        run_count=_count(row, "RUN_COUNT"),
        failure_count=_count(row, "FAILURE_COUNT"),
        max_runs=_count(row, "MAX_RUNS"),
        last_start=_instant(row, "LAST_START_DATE", zone),
        last_duration=_if_readable(lambda: _period(row["LAST_RUN_DURATION"] or "")),
        is_running=state in _IN_A_RUN,
        state=state,
    )


def _of_dbms_job(row: Record, zone: tzinfo) -> Standing:
    return Standing(
        next_run=_instant(row, "NEXT_DATE", zone),
        failures_in_a_row=_count(row, "FAILURES"),
        last_start=_instant(row, "THIS_DATE", zone) or _instant(row, "LAST_DATE", zone),
        total_time=_if_readable(lambda: timedelta(seconds=float((row["TOTAL_TIME"] or "").replace(",", ".")))),
        is_running=row.moment("THIS_DATE") is not None,
        state="BROKEN" if _if_readable(lambda: calls.flag(row, "BROKEN")) == "TRUE" else None,
    )


def _instant(row: Record, column: str, zone: tzinfo) -> datetime | None:
    found, clock = row.moment(column), row[column.replace("_DATE", "_SEC")]
    # Oracle's default format shows only a date, with two digits of its year.
    if found is None or found.year >= NEVER_YEAR or found == FAR_FUTURE.replace(year=2000):
        return None
    if found.tzinfo:
        return found
    wall = found if _TIME_OF_DAY.search(row[column] or "") else None
    if clock and found.time() == time():
        wall = _if_readable(lambda: datetime.combine(found, time.fromisoformat(clock.zfill(8))))
    # In a repeated hour it is the first time round.
    return wall and instant_of(wall, zone, FAR_FUTURE.replace(tzinfo=UTC))


def _count(row: Record, column: str) -> int | None:
    return _if_readable(lambda: int(calls.whole(row, column) or ""))


def _period(text: str) -> timedelta | None:
    found = to_dsinterval(text.replace(",", "."))
    return found if isinstance(found, timedelta) else None


def _if_readable(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except (OracleError, Refusal, ValueError, OverflowError):
        return None
