"""A deploy on a copy of a database's schema, and the input as the simulation is to see it beside that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from psycopg.types.json import Jsonb

from orajobs.deploying import deployment
from orajobs.deploying.application import apply
from orajobs.deploying.connecting import opened, require_zone, target_of, with_settings
from orajobs.deploying.ledger import Installed, read_installed
from orajobs.deploying.plan import Plan
from orajobs.deploying.steps import name_of
from orajobs.deploying.waves import Wave
from orajobs.estate import Estate
from orajobs.exports.server import find_zone
from orajobs.grammars.findings import Findings
from orajobs.linking.owner import owner_of
from orajobs.linking.target.earlier_jobs import Target
from orajobs.options import WindowOptions, paths_of
from orajobs.results import Check
from orajobs.runtime.values.value import Row
from orajobs.targets.postgres import library_for
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.postgres.library.install import library_script
from orajobs.translator.typed.live import LiveCatalog
from orajobs.translator.typed.schema import Table
from orajobs.translator.typed.symbols import Name
from orajobs.verification.comparison import located
from orajobs.verification.postgres.borrowed import Borrowed, borrow, why_unsimulated
from orajobs.verification.postgres.driver import end_session
from orajobs.verification.postgres.real_clock import replace_real_clock
from orajobs.verification.postgres.real_tables import RealTables
from orajobs.verification.postgres.run import record_window
from orajobs.verification.postgres.sessions import Sessions
from orajobs.verification.postgres.template import copy_schema, fill_materialized_views, reading
from orajobs.verification.record import Record, job_key
from orajobs.verification.request import Request
from orajobs.verification.simulation_record import SimulationRecord, Start
from orajobs.verification.unchecked import UnfitRowsError
from orajobs.worker.connection import Connection
from orajobs.worker.sessions import open_session

_LEFT_OUT = "deploy would leave it out"
_PLACE = "schema of "
# Each session would take its own stretch of a cached sequence.
_CACHED = "SELECT format('ALTER SEQUENCE %s CACHE 1', seqrelid::regclass) FROM pg_sequence WHERE seqcache > 1"
_SET_SEQUENCE = """
    SELECT setval(seqrelid, greatest(seqmin, least(seqmax, %(next)s))::bigint, %(next)s NOT BETWEEN seqmin AND seqmax)
    FROM pg_sequence
    WHERE seqrelid = coalesce(to_regclass(pg_get_serial_sequence(%(table)s, %(column)s)), to_regclass(%(name)s))"""


@dataclass
class Rehearsal:
    scratch: str
    estate: Estate
    """The simulation's: the input's own types, and only the jobs that both sides run."""
    options: WindowOptions
    unchecked: list[Check]
    """The jobs that neither side runs."""
    notes: list[str]
    plan: Plan
    library: TargetCatalog
    borrowed: Borrowed

    def run(self, end: datetime, simulation: SimulationRecord, progress: Callable[[float], None]) -> Record:
        """Leaves in the simulation's record only what both sides have. Raises Refusal or UnfitRowsError."""
        assert simulation.start
        real = RealTables(simulation.start.scripted, self.library, self.borrowed.unknown, self.estate.findings)
        record, expected = Record(self.estate.settings.zone), simulation.record
        absent = {table.name for table in simulation.start.scripted if not self._is_on_copy(table.name)}
        install = partial(self._install, real, simulation.start, simulation.loaded.rows)
        try:
            record_window(self.scratch, self.estate, end, simulation, install, progress, record)
            with open_session(self.scratch) as copy:
                for table in simulation.tables:
                    if table.name in absent:
                        del expected.tables[str(table.name)]
                    else:
                        real.read(copy, table, record, expected)
        finally:
            self.notes = list(dict.fromkeys(self.notes + real.notes))
        return record

    def _is_on_copy(self, table: Name) -> bool:
        """Deploy does not create a table that is only at the other end of a foreign key, or only given to --load."""
        return bool(self.library.existing(table)) or table in self._created

    @cached_property
    def _created(self) -> set[Name | None]:
        return {write.step.object for write in self.plan.writes if write.step.kind == "relation"}

    def _install(
        self, real: RealTables, start: Start, loaded: Mapping[Table, list[Row]], sessions: Sessions, copy: Connection
    ) -> None:
        """In the order of a migration: the rows are there before the deploy, which may read them."""
        tables = [table for table in start.scripted if self._is_on_copy(table.name)]
        migrated = [table for table in tables if (found := self.library.existing(table.name)) and found.kind == "table"]
        copy.execute("CALL orajobs_verify.seed('')")
        real.drop_keys_to_others(copy, tables)
        fits = real.fill(copy, {table: start.scripted[table] for table in migrated})
        self.notes += fill_materialized_views(copy)
        with copy.transaction():
            apply(copy, self.plan, lambda *_: sessions.note_progress())
        if not (real.fill(copy, {table: loaded.get(table, ()) for table in tables}) and fits):
            raise UnfitRowsError
        replace_real_clock(copy)
        self._start_sequences(copy, real, tables, start.sequences)
        end_session(copy)

    def _start_sequences(
        self, copy: Connection, real: RealTables, tables: list[Table], following: Mapping[Name, int]
    ) -> None:
        for (statement,) in copy.execute(_CACHED).fetchall():
            copy.execute(statement.encode())
        identities = {name: place for table in tables for name, place in real.identities(table)}
        for name, value in following.items():
            table, column = identities.get(name, (None, None))
            copy.execute(_SET_SEQUENCE, {"name": real.names.of(name), "table": table, "column": column, "next": value})


def rehearsal_of(request: Request, dsn: str, template: str, scratch: str) -> Rehearsal:
    """Makes the copy, and plans the deploy. Raises InputError where deploy would."""
    with reading(dsn, template) as original, original.transaction():
        installed = read_installed(original)
    paths, options = paths_of(request.paths), request.options
    dumped = find_zone(paths, options.get("encoding"))
    options = with_settings(options, installed, dumped)
    if dumped:
        # Or the copy would have the library's default zone, and the simulation the dump's offset.
        require_zone(options, dumped)
    with open_session(scratch) as copy:
        settings = {name: installed.settings.get(name) for name in ("zone", "user", "profile")}
        copy.execute(library_script(**settings).encode())  # type: ignore[arg-type]
        notes = copy_schema(dsn, template, scratch)
        _carry_over(installed, copy)

    asked = deployment.Request(paths, request.text, options, scratch, request.schemas, progress=request.progress)
    with opened(scratch, request.schemas, only_reads=True) as (copy, database):
        # Who installed the template's library decides which Oracle user the role stands for.
        database = replace(database, installed=replace(database.installed, is_mine=installed.is_mine))
        wave = deployment.read_wave(asked, database)
        library = wave.link.library
        assert isinstance(library, TargetCatalog)
        causes = {} if options.get("no_bodies") else {needs: why_unsimulated(needs, library) for needs in wave.jobs}
        jobs = [needs for needs in wave.jobs if not causes.get(needs)]
        plan = deployment.plan_of(replace(wave, jobs=jobs), database, copy, asked)
        needed = (name for needs in jobs for name in (*needs.usage.relations, *needs.usage.sequences))
        borrowed = borrow(copy, [*needed, *wave.link.selection.tables], library)
    # The simulation knows nothing of how a job stood on Oracle, and the library must not be loaded over the clock.
    plan.standings, plan.library = {}, ""
    with open_session(scratch) as copy:
        copy.execute(library_for(wave.estate.settings).encode())

    reasons = dict.fromkeys(wave.left_out, _LEFT_OUT) | {name_of(job): why for job, why in causes.items() if why}
    target = replace(target_of(database, paths), live=LiveCatalog({}, (), (), ()), left_out=set(reasons))
    options = {**options, "from_": wave.estate.settings.start}
    estate = _simulated(request, options, wave, target, borrowed)
    estate = replace(estate, findings=Findings([*wave.findings, *plan.findings]))
    spans = {Name(job.owner, job.name): job.span for job in wave.link.listed}
    unchecked = [
        located(Check("job", job_key(*name), "unchecked", cause=why), spans.get(name)) for name, why in reasons.items()
    ]
    return Rehearsal(scratch, estate, options, unchecked, notes, plan, library, borrowed)


def _carry_over(installed: Installed, copy: Connection) -> None:
    """What tells deploy its own work from others'. The jobs' entries say what they used, though no job is copied."""
    entries = [
        {"kind": kind, "name": name, "entry": entry}
        for (kind, name), entry in installed.entries.items()
        if kind != "object" or entry["kind"] == "JOB"
    ]
    copy.execute("CALL orajobs.enter(%s)", [Jsonb(entries)])
    for name, schema in installed.settings.items():
        if name.startswith(_PLACE):
            copy.execute("CALL orajobs.place(%s, %s)", [name.removeprefix(_PLACE), schema])


def _simulated(request: Request, options: WindowOptions, wave: Wave, target: Target, borrowed: Borrowed) -> Estate:
    """Linked for a database that has nothing, so that its DBMS_JOB jobs get the numbers that deploy gives them."""
    if not borrowed.definitions:
        return request.estate(options, target)
    # What is borrowed must have no say in whose application it is.
    user = wave.estate.settings.user
    user = options.get("user") or (owner_of(wave.link.library.index, user) if target.installer else user)
    with TemporaryDirectory(prefix="orajobs-") as folder:
        script = Path(folder, "template.sql")
        script.write_text("\n".join(borrowed.definitions), options.get("encoding") or "utf-8", errors="replace")
        return replace(request, paths=[*paths_of(request.paths), script]).estate({**options, "user": user}, target)
