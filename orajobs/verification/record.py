"""What a window left behind, as lines of text that compare equal whichever engine made them."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from orajobs.reports.data import json_value

PLACES = 12
_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
NEXT_RUN = "next run"


class TableRecord(NamedTuple):
    columns: list[str]
    rows: list[str]
    """Each is a JSON array."""

    def only(self, places: Collection[int]) -> "TableRecord":
        """With just these of its columns."""
        if len(places) == len(self.columns):
            return self
        rows = (json.loads(row, parse_float=Decimal) for row in self.rows)
        columns = [self.columns[place] for place in places]
        return TableRecord(columns, sorted(json_value([row[place] for place in places]) for row in rows))


@dataclass
class Record:
    """Jobs are named OWNER.NAME or OWNER.NAME.STEP. A job's lines are its runs in order, then its next run."""

    zone: tzinfo
    jobs: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, TableRecord] = field(default_factory=dict)
    gap: str | None = None
    """Why jobs may be absent through no fault of theirs."""

    def add_run(self, job: str, start: datetime, status: str, error_number: int) -> None:
        error = f" ORA-{error_number:05}" if status == "FAILED" else ""
        self.jobs.setdefault(job, []).append(f"{start.astimezone(self.zone).isoformat()} {status}{error}")

    def add_next_run(self, job: str, start: datetime | None) -> None:
        when = start.astimezone(self.zone).isoformat() if start else "never"
        self.jobs.setdefault(job, []).append(f"{NEXT_RUN} {when}")

    def add_table(self, name: str, columns: list[str], rows: Iterable[Sequence[object]]) -> None:
        self.tables[name] = TableRecord(columns, sorted(json_value([*map(self._canonical, row)]) for row in rows))

    def _canonical(self, value: object) -> object:
        """A snapshot keeps 12 places of an unconstrained NUMBER, and a PostgreSQL column keeps no zone."""
        if isinstance(value, Decimal) and value.is_finite():
            return _EXACT.quantize(value, Decimal(1).scaleb(-PLACES))
        return value.astimezone(self.zone) if isinstance(value, datetime) and value.tzinfo else value


def job_key(owner: str, job: str, step: str | None = None) -> str:
    return f"{owner}.{job}.{step}" if step else f"{owner}.{job}"
