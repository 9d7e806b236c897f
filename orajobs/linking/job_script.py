"""The script that creates some jobs, each after the scheduler's other objects that it names."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from orajobs.dependencies.needs import Needs
from orajobs.grammars.findings import Code, Finding
from orajobs.grammars.syntax.nodes import Node
from orajobs.linking.discovery import Discovery
from orajobs.linking.faults import ANY_FAILURE, finding_of
from orajobs.linking.scheduler_calls import KINDS, SchedulerCalls
from orajobs.merging.created import Created
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.runtime.values.nls import Nls
from orajobs.translator.linking.index import Entry
from orajobs.translator.typed.symbols import Name


class Definition(NamedTuple):
    """The statements that create one of the scheduler's objects, or change one of Oracle's own."""

    kind: str
    name: Name
    nodes: list[Node]
    is_predefined: bool = False
    text: str = ""
    """Oracle's calls."""
    start: str = ""
    """Its start as the input writes it, whatever the clock makes of that."""
    session: str = ""
    """The settings that it keeps from the session that creates it."""
    clocked: Mapping[str, str] = {}
    """Like `start`, for its other attributes that follow from the clock."""
    stamp: str = ""
    """Its comments, if they are among those."""


class JobScript:
    def __init__(self, discovery: Discovery, installed: dict[Needs, Created], keeps_numbers: bool) -> None:
        self._discovery = discovery
        self._calls = SchedulerCalls(discovery, keeps_numbers)
        self._classes: set[Name] = set()
        self._remarked: set[Entry] = set()
        self.nodes: list[Node] = []
        self.statements: dict[Needs, list[Node]] = {needs: [] for needs in installed}
        """Those that create each job and its parts."""
        self.definitions: list[Definition] = []
        self.definitions_of: dict[Needs, list[Definition]] = {needs: [] for needs in installed}
        self.findings: list[Finding] = []
        users: defaultdict[Created, list[Needs]] = defaultdict(list)
        for needs, own in installed.items():
            for part in dict.fromkeys([own, *needs.parts]):
                users[part].append(needs)
        wanted = (part for part in discovery.origins if part in users)
        for part in sorted((part for part in wanted if isinstance(part, KINDS)), key=_rank):
            known = len(self.definitions)
            try:
                written, found = self._create(part), self._calls.findings
            except ANY_FAILURE as fault:
                written, found = [], [finding_of(fault, part.span)]
            self.nodes += written
            for needs in users[part]:
                self.statements[needs] += written
                self.definitions_of[needs] += self.definitions[known:]
                needs.findings.extend(found)
        if self.nodes:
            self.nodes += self._calls.session(Nls(), None, self.nodes[-1].span)

    def _create(self, part: Created) -> list[Node]:
        assert part.span
        calls, origin = self._calls, self._discovery.origins[part]
        written = [] if self.nodes else calls.scheduler(part.span)
        self.definitions += [Definition("SCHEDULER", Name("SYS", "SCHEDULER$"), [*written], True)] if written else []
        written += self._absent_class(part) if isinstance(part, Job) else []
        if not (statements := calls.statements(part)):
            return written
        *session, creating = statements
        comments = () if origin in self._remarked else origin.node.comments
        self._remarked.add(origin)
        own = [replace(creating, comments=comments), *(calls.notifications(part) if isinstance(part, Job) else [])]
        kind = "JOB" if isinstance(part, DbmsJob) else part.kind
        settings = repr((part.nls.env, getattr(part, "session_zone", None))) if isinstance(part, Job | DbmsJob) else ""
        is_predefined = bool(getattr(part, "predefined_state", None))
        start, clocked = calls.start_of(part), calls.clocked(part)
        stamp = part.attributes["comments"] if "comments" in clocked and isinstance(part, SchedulerObject) else ""
        self.definitions.append(
            Definition(kind, part.name, own, is_predefined, calls.text, start, settings, clocked, stamp or "")
        )
        return [*written, *session, *own]

    def _absent_class(self, job: Job) -> list[Node]:
        name = job.attributes["job_class"]
        if not name or name in self._classes or self._discovery.server.scheduler.catalog.get(name, SchedulerObject):
            return []
        assert job.span
        self._classes.add(name)
        message = f"The job class {name.name} is not in the input, and is created with Oracle's defaults."
        self.findings.append(Code.ASSUMED_RULE.at(job.span, message, "Add its CREATE_JOB_CLASS to keep its logging."))
        self.definitions.append(Definition("JOB CLASS", name, [self._calls.job_class(name, job.span)]))
        return self.definitions[-1].nodes


def _rank(part: Created) -> int:
    """Jobs of both packages stay in the order of their creation."""
    return KINDS.index(Job) if isinstance(part, DbmsJob) else [isinstance(part, kind) for kind in KINDS].index(True)
