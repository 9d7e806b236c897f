"""The scheduler's state, which jobs, the packages' routines and the views share."""

from collections.abc import Callable
from datetime import UTC, datetime, time, timedelta
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

from orajobs.grammars.findings import Findings
from orajobs.runtime.clock import Clock, Task
from orajobs.runtime.interpreter.interpreter import Interpreter
from orajobs.runtime.scheduler.job_queue.dbms_job import JobQueue
from orajobs.runtime.scheduler.objects.catalog import Catalog
from orajobs.runtime.scheduler.objects.job_definition import JobDefinition
from orajobs.runtime.scheduler.predefined import PredefinedObjects
from orajobs.runtime.scheduler.runs.coordinator import Coordinator, OpenSession
from orajobs.runtime.scheduler.services.admission import Admission
from orajobs.runtime.scheduler.services.events import EventQueue
from orajobs.runtime.scheduler.services.log import Log
from orajobs.runtime.scheduler.services.windows import WindowArbiter
from orajobs.runtime.sessions.session import Session
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.zones import zone_name
from orajobs.translator.analysis.catalog import Catalog as SchemaCatalog
from orajobs.translator.typed.symbols import Name

_PURGE_TIME = time(3)
_LONGEST_INSTALLATION = timedelta(days=3)


class Scheduler:
    def __init__(
        self,
        settings: Settings,
        findings: Findings,
        clock: Clock,
        schema: SchemaCatalog,
        interpreter: Interpreter,
        open_session: OpenSession,
    ) -> None:
        self.settings, self.clock = settings, clock
        self.coordinator = Coordinator(settings, findings, clock, interpreter, open_session, self._count_objects)
        self.catalog = Catalog(self.coordinator, schema)
        self.log = Log(self.catalog)
        self.events = EventQueue()
        self.admission = Admission(self.coordinator)
        self.catalog.on_limit_changed = self.admission.look_again
        self.windows = WindowArbiter(self.catalog, self.log)
        self.job_queue = JobQueue()
        self.name_numbers, self.rule_numbers = count(1), count(1)
        self.generated_names: set[str] = set()
        """Those that GENERATE_JOB_NAME gave the scripts."""
        self.batch_errors: WeakKeyDictionary[Session, list[dict[str, Any]]] = WeakKeyDictionary()
        self.before_dropping: Callable[[JobDefinition], object] = lambda _: None
        self._predefined = PredefinedObjects(self.catalog, self.windows)
        self.catalog.before_finding = self._predefined.add_windows_if_named
        clock.call_at(clock.now, self._start_up)

    def run_until_done(self, task: Task) -> None:
        """Lets time pass only as long as the task, such as the scripts, sleeps."""
        self.clock.run_until(self.clock.now + _LONGEST_INSTALLATION, while_=lambda: not task.done)

    def owns(self, name: Name) -> bool:
        return name in self.catalog.objects

    def drop_job(self, name: Name) -> None:
        if job := self.catalog.get(name, JobDefinition):
            job.drop()

    def global_attributes_as_text(self) -> dict[str, str | None]:
        window = self.windows.current
        values = {**self.catalog.global_attributes, "current_open_window": window and window.name.name}
        values["default_timezone"] = values["default_timezone"] or zone_name(self.settings.zone)
        return {name: None if value is None else str(value) for name, value in values.items()}

    def _count_objects(self) -> int:
        return len(self.job_queue.jobs) + len(self.catalog.objects)

    def _start_up(self) -> None:
        self._predefined.add_classes()
        self._book_purge()

    def _book_purge(self) -> None:
        local = self.clock.now.astimezone(self.settings.zone)
        day = local.date() + timedelta(days=local.time() >= _PURGE_TIME)
        self.coordinator.book(datetime.combine(day, _PURGE_TIME, self.settings.zone).astimezone(UTC), self._purge)

    def _purge(self) -> None:
        if not self.coordinator.closed:
            self.log.purge_expired()
            self._book_purge()
