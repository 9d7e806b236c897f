"""What the dumps say of the server: its zone, and whether its letters arrived.

SYSTIMESTAMP has only the offset of the server's clock. The scheduler's default_timezone is a region, which Oracle takes
from the operating system when the database is made, and which may have been set to any other since.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from os import PathLike, fspath
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from orajobs.exports.detection import dump_files, first_bytes
from orajobs.exports.dumps import Record, read_dump
from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Finding, Findings
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.zones import offset_of, offset_text, zone_name, zone_named

_TELLING = re.compile(rb"LETTER_CODES|DEFAULT_TIMEZONE", re.IGNORECASE)


class DumpedZone(NamedTuple):
    zone: tzinfo
    """A ZoneInfo if a region fits the server's clock, else its fixed offset."""
    clock: datetime
    """The server's, at the time of the dump."""
    row: Record
    scheduler: tzinfo | None

    @property
    def is_sure(self) -> bool:
        """An offset alone need not hold all year."""
        return isinstance(self.zone, ZoneInfo) or not _may_shift(self.clock)

    def findings(self, given: tzinfo | None) -> Iterator[Finding]:
        """What is taken, or how the dump contradicts the zone that was `given`."""
        at, offset = self.row.span, offset_text(offset_of(self.clock))
        seen = f"The server's clock was at {offset} on {self.clock:%Y-%m-%d}"
        if given:
            if not _agrees(given, self.clock):
                theirs = offset_text(offset_of(self.clock.astimezone(given)))
                message = f"{seen}, when {zone_name(given)} was at {theirs}. That zone is used, since it was given."
                yield Code.APPROXIMATION.at(
                    at, message, "SYSDATE and DBMS_JOB follow the server's clock. Check --zone."
                )
        elif isinstance(self.zone, ZoneInfo):
            message = f"{seen}, as was the scheduler's zone, so the server's zone is taken to be {self.zone.key}."
            yield Code.ASSUMED_RULE.at(at, message, "If its operating system has another, give that with --zone.")
        elif _may_shift(self.clock):
            other = f"the scheduler's zone, {zone_name(self.scheduler)}, was not" if self.scheduler else ""
            cause = other if isinstance(self.scheduler, ZoneInfo) else "no dump names a region"
            message = f"{seen}, and {cause}. The fixed offset {offset} is taken, which has no daylight saving."
            yield Code.APPROXIMATION.at(at, message, "Give the region of the server's operating system with --zone.")
        else:
            message = f"{seen}. That offset is taken for its zone, since no region that has it changes its clocks."
            yield Code.ASSUMED_RULE.at(at, message)


def find_zone(paths: Iterable[str | PathLike[str]], encoding: str | None) -> DumpedZone | None:
    """None if no dump shows the clock. Only two small files are read. Their faults are told when all dumps are."""
    files = [path for path in dump_files(fspath(each) for each in paths) if _TELLING.search(first_bytes(path) or b"")]
    settings = Settings(start=datetime.now(UTC))
    rows = [row for path in files for row in read_dump(path, False, encoding, settings, Findings())]
    clocks = [(clock, row) for row in rows if (clock := row.moment("SERVER_TIME")) and clock.tzinfo]
    if not clocks:
        return None
    clock, row = max(clocks, key=lambda each: each[0])
    scheduler = next(_scheduler_zones(rows), None)
    region = scheduler if isinstance(scheduler, ZoneInfo) and _agrees(scheduler, clock) else None
    return DumpedZone(region or timezone(offset_of(clock)), clock, row, scheduler)


def lost_letters(rows: Iterable[Record]) -> Iterator[Finding]:
    """The export script prints three letters, and their codes as ASCIISTR gives them."""
    for row in (row for row in rows if row.view == "SERVER"):
        sent = re.sub(r"\\([0-9A-F]{4})", lambda code: chr(int(code[1], 16)), row["LETTER_CODES"] or "")
        if (row["LETTERS"] or "") != sent:
            message = (
                "The export's sample of letters outside ASCII did not arrive whole, so the jobs' text may not have."
            )
            hint = "Export again with NLS_LANG=AMERICAN_AMERICA.AL32UTF8, or name the files' encoding with --encoding."
            yield Code.ENCODING_GUESSED.at(row.span, message, hint)


def _scheduler_zones(rows: list[Record]) -> Iterator[tzinfo]:
    for row in rows:
        if (row["ATTRIBUTE_NAME"] or "").upper() == "DEFAULT_TIMEZONE":
            with suppress(OracleError):
                yield zone_named(row["VALUE"] or "")


def _agrees(zone: tzinfo, clock: datetime) -> bool:
    return offset_of(clock.astimezone(zone)) == offset_of(clock)


def _may_shift(clock: datetime) -> bool:
    """Whether a region that had the clock's offset has another within a year."""
    later = [clock + timedelta(weeks=weeks) for weeks in range(2, 53, 2)]
    regions = (region for region in map(ZoneInfo, available_timezones()) if _agrees(region, clock))
    return any(not _agrees(region, moment) for region in regions for moment in later)
