"""What a script or a dump creates in either package."""

from orajobs.grammars.source import Span
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject

Created = SchedulerObject | DbmsJob


def places_of(made: Created) -> list[Span | None]:
    """The statements that gave it its values, the latest first."""
    return [*reversed(made.changed_at if isinstance(made, SchedulerObject) else ()), made.span]
