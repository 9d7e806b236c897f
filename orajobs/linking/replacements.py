"""For --everything, where scripts and dumps both run: a dump's row replaces the object that a script has made."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from orajobs.grammars.findings import Findings
from orajobs.grammars.parsing.statements import read_statement
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax.nodes import Node, Script
from orajobs.linking.computed_ddl import texts_executed
from orajobs.linking.discovery import Discovery
from orajobs.linking.scheduler_calls import KINDS, SchedulerCalls
from orajobs.merging.coverage import Coverage
from orajobs.merging.created import Created
from orajobs.plsql_text import call, dotted_name, literal
from orajobs.progress import no_progress
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.runtime.scheduler.objects.chains import Chain
from orajobs.runtime.scheduler.objects.limits import Incompatibility, Member, Resource
from orajobs.runtime.scheduler.objects.plain_objects import Group
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.nls import Nls
from orajobs.translator.linking.index import Index
from orajobs.translator.linking.lazy_catalog import LazyCatalog
from orajobs.translator.typed.symbols import Name


def merged_dumps(
    dumps: list[Script], index: Index, settings: Settings, coverage: Coverage, findings: Findings
) -> tuple[list[Script], list[Span]]:
    """`index` holds the scripts and these dumps. Also gives the calls whose objects are replaced."""
    library = LazyCatalog(index, settings.limits, Findings(), partial(texts_executed, settings=settings))
    discovery = Discovery(library, settings, no_progress, coverage)
    written: dict[Node, list[Node]] = {}

    def merge() -> None:
        discovery.run()
        written.update(_Replacements(discovery).by_row())

    with discovery.server:
        if any(entry.file not in coverage.columns for entry in discovery.scripted.job_statements):
            discovery.do(merge)
    findings.extend(discovery.merger.findings)
    merged = [
        Script(dump.path, tuple(each for node in dump.statements for each in written.get(node, [node])))
        for dump in dumps
    ]
    return merged, [old.span for old in discovery.merger.twins if old.span]


class _Replacements:
    def __init__(self, discovery: Discovery) -> None:
        self._discovery, self._merger = discovery, discovery.merger
        self._catalog, self._calls = discovery.server.scheduler.catalog, SchedulerCalls(discovery)
        self._twins = {old: new for old, new in self._merger.twins.items() if not self._merger.is_dumped(old)}

    def by_row(self) -> dict[Node, list[Node]]:
        origins, users = self._discovery.origins, self._users()
        written = defaultdict[Node, list[Node]](list)
        for old, new in self._twins.items():
            if isinstance(old, SchedulerObject):
                written[origins[new].node].append(self._block(_drop(old), new))
        for new in dict.fromkeys(self._twins.values()):
            if isinstance(new, KINDS):
                written[origins[new].node] += self._creation(new)
            for user in users[new.name]:
                written[origins[new].node] += [self._block(text, new) for text in _restoring(user, new)]
        queue = self._discovery.server.scheduler.job_queue.jobs.values()
        if dumped := [job for job in queue if self._merger.is_dumped(job)]:
            first = origins[dumped[0]].node
            written[first] = [*self._clearing(queue, dumped[0]), *written.get(first, [first])]
        return written

    def _clearing(self, queue: Iterable[DbmsJob], at: DbmsJob) -> Iterator[Node]:
        """Frees the dumps' numbers. A job is found by its text, so any other with that text is submitted again."""
        gone = (job for job in (*self._twins, *self._merger.moved) if isinstance(job, DbmsJob))
        texts = dict.fromkeys((job.name.owner, job.row.what) for job in gone)
        for owner, what in texts:
            query = f"SELECT job FROM dba_jobs WHERE priv_user = {literal(owner)} AND what = {literal(what)}"
            yield self._block(f"FOR old IN ({query}) LOOP dbms_ijob.remove(old.job); END LOOP; COMMIT;", at)
        for job in queue:
            if (job.name.owner, job.row.what) in texts and not self._merger.is_dumped(job):
                yield from self._creation(job)

    def _creation(self, made: Created) -> list[Node]:
        assert made.span
        nodes = self._calls.statements(made) + (self._calls.notifications(made) if isinstance(made, Job) else [])
        return nodes + self._calls.session(Nls(), None, made.span)

    def _users(self) -> defaultdict[Name, list[SchedulerObject]]:
        """What only the scripts have, by the objects that it names."""
        users = defaultdict[Name, list[SchedulerObject]](list)
        for user in self._catalog.all(SchedulerObject):
            names = [*user.uses(), *(user.members if isinstance(user, Group) else ())]
            names += [step.program for step in user.steps.values()] if isinstance(user, Chain) else []
            names += [limit.name for limit in user.limits] if isinstance(user, Member) else []
            named = (self._catalog.get(name, SchedulerObject) for name in names if name)
            for used in () if self._merger.is_dumped(user) else dict.fromkeys(filter(None, named)):
                users[used.name].append(user)
        return users

    def _block(self, text: str, at: Created) -> Node:
        assert at.span
        source = Source(at.span.source.file, f"BEGIN {text} END;", at.span.line)
        return read_statement(Span.whole(source), self._discovery.server.limits)


def _drop(old: SchedulerObject) -> str:
    """A script that linking passes over may have dropped it."""
    force = None if old.kind == "INCOMPATIBILITY" else "TRUE"
    dropping = call(f"drop_{old.kind.lower().replace(' ', '_')}", _name(old), force=force)
    return f"{dropping} EXCEPTION WHEN OTHERS THEN IF SQLCODE NOT IN (-27475, -27476) THEN RAISE; END IF;"


def _restoring(user: SchedulerObject, used: Created) -> Iterator[str]:
    """Dropping an object disables its users, and ends their ties to a class, a group or a limit."""
    if isinstance(user, Group):
        yield call("add_group_member", _name(user), _name(used))
    elif isinstance(user, Member) and isinstance(used, Resource):
        yield call("set_resource_constraint", _name(user), _name(used), str(user.limits[used]))
    elif isinstance(used, Incompatibility):
        yield call("add_to_incompatibility", _name(used), _name(user))
    if user.attributes.get("job_class") == used.name:
        yield call("set_attribute", _name(user), "'job_class'", _name(used))
    if user.enabled:
        yield call("enable", _name(user))


def _name(made: Created) -> str:
    return literal(dotted_name(*made.name))
