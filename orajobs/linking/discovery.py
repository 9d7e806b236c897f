"""Runs the statements that make scheduler objects, on a server that fetches whatever they name."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Finding, Findings, InputError, Refusal
from orajobs.grammars.source import Span
from orajobs.grammars.syntax import nodes
from orajobs.linking.error_recovery import ErrorRecovery, Skipped
from orajobs.linking.faults import ANY_FAILURE, finding_of
from orajobs.linking.seed_rows import SeedRows
from orajobs.linking.start_dates import StartDates
from orajobs.merging.coverage import Coverage
from orajobs.merging.created import Created
from orajobs.merging.merger import Merger
from orajobs.progress import Progress
from orajobs.runtime.scheduler.job_queue.dbms_job import DbmsJob
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.runtime.server import Server
from orajobs.runtime.sessions.session import Session
from orajobs.runtime.settings import Settings
from orajobs.translator.analysis.scripts.install_order import install_order
from orajobs.translator.analysis.usage.text_references import TextTracer
from orajobs.translator.linking.index import JOB_CALL, REMOVING_CALL, Context, Entry
from orajobs.translator.linking.lazy_catalog import LazyCatalog
from orajobs.translator.linking.script_statements import ScriptStatements
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Name

_CREATED = re.compile(r"""\bCREATE_\w+\s*\(\s*(?:\w+\s*=>\s*)?'(?:[\w$#"]+\.)?"?([\w$#]+)""", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Failure:
    """Something that a statement could not do."""

    finding: Finding
    missing: dict[str, str] = field(default_factory=dict)
    matters: bool = True
    """What follows may depend on it."""


@dataclass(eq=False)
class Outcome:
    """What came of one top-level statement."""

    entry: Entry
    code: list[Span]
    """The stored code that it can reach."""
    failures: list[tuple[Span, Failure]] = field(default_factory=list)

    @property
    def is_cut_short(self) -> bool:
        codes = (Code.ORACLE_ERROR.label, Code.LIMIT.label)
        return any(each.matters and each.finding.code in codes for _, each in self.failures)


class Discovery:
    def __init__(self, library: LazyCatalog, settings: Settings, progress: Progress, dumps: Coverage) -> None:
        self.findings = Findings()
        """All that running the statements finds. Only some of it concerns a job."""
        settings = replace(settings.undisturbed(), discovering=True, no_bodies=True, assume_existing=True)
        self.server = server = Server(settings, self.findings, library)
        library.units = server.analyzer.units
        server.analyzer.environment.future = library
        self.library = library
        self.scripted = ScriptStatements(library)
        self.texts = TextTracer(server.analyzer)
        self.start_dates = StartDates(server)
        self.recovery = ErrorRecovery(self.start_dates)
        self.rows = SeedRows(server, library, self.scripted, self.texts, progress)
        self.outcomes: list[Outcome] = []
        self.origins: dict[Created, Entry] = {}
        self.doubts: dict[Created, Failure] = {}
        """The objects that may not be as they would on Oracle."""
        self.remarks: defaultdict[Name, list[Finding]] = defaultdict(list)
        self.merger = Merger(server, dumps, self.start_dates, self.remarks, self._file_of)
        self._dumps = dumps.columns
        self._drops: dict[Job, tuple[Entry, bool]] = {}
        """The statement that dropped each job, and whether the job was enabled until then."""
        self._progress = progress
        self._entry: Entry | None = None
        self._unsure: list[Finding] = []
        """What is amiss with its session, or with the rows that it reads."""
        self._session = server.open_session(settings.user)
        server.interpreter.watch(self.recovery.around)
        server.scheduler.coordinator.closed = True
        server.scheduler.catalog.before_creating = self._make_room
        server.scheduler.catalog.on_added = server.scheduler.job_queue.on_added = self._made
        server.scheduler.before_dropping = self._dropping

    def do(self, work: Callable[[], object]) -> None:
        task = self.server.clock.spawn(work)
        self.server.scheduler.run_until_done(task)
        if not task.done:
            place = self._session.span.place if self._session.span else "its start"
            raise InputError(f"The scripts wait for ever at {place}. Leave that file out, or pass --everything.")

    def run(self) -> None:
        statements = self.scripted.job_statements
        # All at once, since a package is put together again each time that it grows.
        self.library.expect(*(entry.code for entry in statements))
        dumped = [entry for entry in statements if entry.file in self._dumps]
        scripted = [entry for entry in statements if entry.file not in self._dumps]
        if dumped:
            self._run_ahead(dumped, scripted)
        self._run_scripts(scripted)
        if dumped:
            self._run_dumps(dumped)

    def _run_ahead(self, dumped: list[Entry], scripted: list[Entry]) -> None:
        """The scripts may use or add to what only a dump has. It is made again after them, so that the dump wins."""
        named = {word for entry in scripted for word in re.findall(r"[\w$#]+", entry.capitals)}
        named -= {name for entry in scripted for name in _CREATED.findall(entry.capitals)}
        for entry in dumped:
            if "'DEFAULT_TIMEZONE'" in entry.capitals or not named.isdisjoint(_CREATED.findall(entry.capitals)[:1]):
                self._run_statement(entry)
        self.outcomes.clear()

    def _run_dumps(self, dumped: list[Entry]) -> None:
        catalog = self.server.scheduler.catalog
        catalog.before_creating = self.merger.make_room
        with self.merger.dumps():
            for done, entry in enumerate(dumped):
                self._progress("Reading the dumps", done / len(dumped))
                with self.merger.statement():
                    self._run_statement(entry)
        catalog.before_creating = self._make_room

    def _file_of(self, made: Created) -> str:
        return self.origins[made].file if made in self.origins else ""

    def _run_scripts(self, statements: list[Entry]) -> None:
        wanted = set(statements)
        by_script: defaultdict[str, dict[Entry, None]] = defaultdict(dict)
        scripts = {entry.script for entry in statements}
        for entry in sorted((*self.library.index.entries, *statements), key=lambda entry: entry.position):
            if entry.script in scripts and (entry in wanted or _is_about_session(entry)):
                by_script[entry.script][entry] = None
        order = self._order({path: [each for each in entries if each in wanted] for path, entries in by_script.items()})
        for done, path in enumerate(order):
            self._progress("Finding the jobs", done / len(order))
            for entry in by_script[path]:
                with self.library.as_before(entry):
                    (self._run_statement if entry in wanted else self._keep_session)(entry)
        self.server.scheduler.job_queue.before_exit_commit(self._session)
        self._session.commit()
        self._settle_drops()

    def _order(self, statements: dict[str, list[Entry]]) -> list[str]:
        """Old copies and tests come first, so that the others win. A program or the zone comes before its jobs."""

        def rank(path: str) -> tuple[bool, bool]:
            own = statements[path]
            sets_zone = any("'DEFAULT_TIMEZONE'" in each.capitals and not each.role.is_step for each in own)
            return not all(each.role.is_aside for each in own), not sets_zone

        paths = sorted(statements, key=rank)
        scripts = [nodes.Script(path, tuple(map(self.library.reader.node, statements[path]))) for path in paths]
        return [script.path for script in install_order(scripts)]

    def _keep_session(self, entry: Entry) -> None:
        if isinstance(entry.node, nodes.HostVariable):
            self.server.analyzer.statement(entry.node, entry.context.schema)
        elif entry.head.verb == "ROLLBACK":
            self._session.rollback()
        else:
            self._session.commit()

    def _run_statement(self, entry: Entry) -> None:
        server, recovery = self.server, self.recovery
        outcome = Outcome(entry, [entry.span])
        self.outcomes.append(outcome)
        statement = server.analyzer.statement(self.library.reader.node(entry), entry.context.schema)
        try:
            usage = self.rows.usage_of(statement, entry)
        except ANY_FAILURE as fault:
            outcome.failures = [(entry.span, Failure(finding_of(fault, entry.span)))]
            return
        outcome.code += usage.code
        if self._session.transaction.active and self.rows.awaited(usage.relations):
            self._session.commit()  # The rows come from another session, which would wait for this one's locks.
        self.rows.fill(usage.relations, before=entry)
        self._unsure = [each for name in usage.relations for each in self.rows.failures.get(name, ())[:1]]
        for key in self.library.index.like(usage.literals) if usage.reads_dictionary else ():
            if not any(entry.precedes(each) for each in self.library.index.history[key][:1]):
                self.library.get(key[1])
        is_bare = isinstance(statement, st.Block) and not statement.handlers
        recovery.outermost = frozenset(statement.body if isinstance(statement, st.Block) and is_bare else ())
        self._entry, recovery.skips, recovery.is_on = entry, [], True
        session, made = self._enter(entry.context), len(self.origins)
        self._unsure += self.rows.set_up(session, entry)
        try:
            server.interpreter.execute(session, statement)
        except (OracleError, Refusal) as error:
            skip = recovery.root_cause(Skipped(error.finding(session.span), statement, entry.span, True))
            recovery.skips.append(skip)
            # The statements that would have enabled it, or set its attributes, may be among those that never ran.
            if len(self.origins) > made and not getattr(last := next(reversed(self.origins)), "enabled", True):
                self.doubts.setdefault(last, self._failure(skip))
        finally:
            recovery.is_on = False
        outcome.failures = [(skip.span, self._failure(skip)) for skip in recovery.skips]

    def failures_of(self, made: Created) -> list[Failure]:
        """The failures of calls on an object, and of statements that had yet to come to one."""
        if isinstance(made, DbmsJob):
            return []
        found, name, origin = [], made.name.name.upper(), self.origins.get(made)
        keys = (name, *made.changed_at)
        for entry, span, failure in {id(each): each for key in keys for each in self._failed.get(key, ())}.values():
            if failure.finding.message.startswith("ORA-27477") and name in _names_in(failure.finding.message):
                found += [] if self.merger.is_dumped(made) else [Failure(_kept_first(made, failure.finding))]
            elif origin and not all(map(REMOVING_CALL.fullmatch, JOB_CALL.findall(span.written))):
                is_before = entry.position < origin.position or span.holds(made.span or span)
                found += [] if is_before else [failure]
        return found

    @cached_property
    def _failed(self) -> dict[Span | str | None, list[tuple[Entry, Span, Failure]]]:
        """The failures by their places, and by the names that are quoted there."""
        found = defaultdict[Span | str | None, list[tuple[Entry, Span, Failure]]](list)
        for outcome in self.outcomes:
            for span, failure in outcome.failures:
                message, placed = failure.finding.message, (outcome.entry, span, failure)
                found[span].append(placed)
                for key in set(_names_in(span.written + message * message.startswith("ORA-27477"))):
                    found[key].append(placed)
        return found

    def _enter(self, context: Context) -> Session:
        old = self._session
        if context.user != old.user:
            old.commit()
            self._session = self.server.open_session(context.user)
            self._session.host_variables = old.host_variables
        return self._session

    def _failure(self, skip: Skipped) -> Failure:
        if not skip.finding.hint.startswith("Add the"):
            return Failure(skip.finding, matters=skip.matters)
        assert self._entry
        statement = skip.statement.rows if isinstance(skip.statement, st.ForRows) else skip.statement
        missing = self.rows.usage_of(statement, self._entry).missing
        unknown = re.fullmatch(r"The rows of (.*) are unknown\.", skip.finding.message)
        return Failure(skip.finding, missing | ({unknown[1]: "table"} if unknown else {}), skip.matters)

    def _made(self, made: Created) -> None:
        if seed := self.rows.in_hand:
            self.origins[made] = seed
        elif self._entry:
            self.origins[made] = self._entry
            self.merger.made(made)
            self.remarks[made.name] += self._unsure
            if skip := next((each for each in self.recovery.skips if each.matters), None):
                self.doubts[made] = self._failure(skip)

    def _dropping(self, job: SchedulerObject) -> None:
        if self._entry and isinstance(job, Job):
            self._drops[job] = self._entry, job.enabled

    def _settle_drops(self) -> None:
        """A DROP_JOB in another file is often a pause for an upgrade, or a leftover. To lose a live job is worse."""
        creating = {entry.script for made, entry in self.origins.items() if isinstance(made, Job | DbmsJob)}
        for job, (drop, was_enabled) in self._drops.items():
            origin = self.origins.get(job)
            if origin and self.server.scheduler.catalog.dropped.get(job.name) is job:
                dropped, remarks = f"{job.name.name} is dropped at {drop.span.place}", self.remarks[job.name]
                retires = origin.role.is_step or drop.role.only_removes or drop.script in creating
                if drop.file == origin.file or drop.script == origin.script or (drop.role.is_step and retires):
                    remarks.append(Code.IGNORED_COMMAND.at(job.span, f"{dropped}, and not created again."))
                else:
                    job.restore(was_enabled)
                    message = f"{dropped}, which is taken for a pause or a leftover."
                    hint = "If the server no longer has it, leave it out with --exclude."
                    remarks.append(Code.REDEFINED.at(job.span, message, hint))

    def _make_room(self, name: Name) -> None:
        """Of two files that make one object, the later wins. Within one file, Oracle's own error stands."""
        catalog, entry = self.server.scheduler.catalog, self._entry
        old = catalog.objects.get(name)
        origin = self.origins.get(old) if old else None
        if old and origin and entry and origin.file != entry.file:
            del catalog.objects[name]
            if not (old.predefined_state or self.merger.is_dumped(old)) and origin.code.split() != entry.code.split():
                place, own = (old.span or origin.span).place, (self._session.span or entry.span).place
                message = (
                    f"The {old.kind.lower()} {name} is also created at {place}."
                    f" The definition at {own} wins, because it is read last."
                )
                hint = "If the server has the other, leave this file out of the input."
                if place != own:
                    self.remarks[name].append(Code.REDEFINED.at(self._session.span, message, hint))


def _kept_first(made: SchedulerObject, failure: Finding) -> Finding:
    message = (
        f"The {made.kind.lower()} {made.name} is created again at {failure.file}:{failure.line}."
        f" The definition at {made.span and made.span.place} wins, because Oracle rejects the second."
    )
    return Code.REDEFINED.at(made.span, message, "Drop it before it is created again.")


def _names_in(text: str) -> list[str]:
    return re.findall(r"""(?<=['".])[^'".]+(?=['"])""", text.upper())


def _is_about_session(entry: Entry) -> bool:
    ends_transaction = entry.head.verb in ("COMMIT", "ROLLBACK", "CREATE", "ALTER", "DROP")
    return (ends_transaction and not entry.is_quoted) or isinstance(entry.node, nodes.HostVariable)
