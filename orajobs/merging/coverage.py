"""What the input's dumps can tell. A cell that is NULL says something, and a column that is absent does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.translator.job_attributes import ATTRIBUTES
from orajobs.translator.typed.symbols import Name

_OTHER_COLUMNS = {
    "enabled": ("STATE",),
    "event_spec": ("EVENT_QUEUE_NAME", "FILE_WATCHER_NAME"),
    "next_date": ("NEXT_RUN_DATE", "START_DATE"),
    "restart_on_failure": ("RESTARTABLE",),
    "restart_on_recovery": ("RESTARTABLE",),
}
_READ = ("comments", "credential_name", "destination")
"""Of the attributes that have no effect, only these are taken from a dump."""


@dataclass(frozen=True)
class Coverage:
    columns: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """The header of each dump, by its file."""
    max_runs: Mapping[Name, int] = field(default_factory=dict)
    """As dumped. The job itself is given the runs that are left."""

    def has(self, *columns: str) -> bool:
        """Whether some dump has all of these."""
        return any(header.issuperset(columns) for header in self.columns.values())

    @property
    def has_queue(self) -> bool:
        return self.has("JOB", "WHAT")

    @property
    def has_scheduler(self) -> bool:
        return self.has("JOB_NAME", "JOB_ACTION")

    def tells(self, file: str, key: str) -> bool:
        return not self.columns[file].isdisjoint((key.upper(), *_OTHER_COLUMNS.get(key, ())))

    def gives(self, dumped: SchedulerObject, key: str) -> bool:
        assert dumped.span
        is_read = key not in ATTRIBUTES or ATTRIBUTES[key].has_effect or key in _READ
        return is_read and self.tells(dumped.span.source.file, key)
