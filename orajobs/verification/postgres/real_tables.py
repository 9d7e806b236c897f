"""Oracle's rows into and out of the copy's tables, whose names and types others have chosen."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

import psycopg

from orajobs.grammars.findings import Code, Findings, Refusal
from orajobs.runtime.values.value import Row
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.postgres.dialect import storage
from orajobs.translator.postgres.dialect.names import Namespace
from orajobs.translator.postgres.dialect.text import Verbatim, identifier
from orajobs.translator.postgres.emit.ddl.column_names import name_of
from orajobs.translator.typed.live import Stored
from orajobs.translator.typed.schema import Column, Table
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Kind
from orajobs.verification.postgres.tables import as_read, as_written
from orajobs.verification.record import Record
from orajobs.worker.connection import Connection, describe

_STAGED = {
    Kind.NUMBER: "numeric",
    Kind.RAW: "bytea",
    Kind.DATE: "timestamp",
    Kind.TIMESTAMP: "timestamp",
    Kind.ZONED: "timestamptz",
    Kind.DAY_SECOND: "interval",
    Kind.YEAR_MONTH: "interval",
    Kind.BOOLEAN: "boolean",
}
_SWITCHES = """
    SELECT format('ALTER TABLE ONLY %%s DISABLE TRIGGER %%I', tgrelid::regclass, tgname),
        format('ALTER TABLE ONLY %%s ENABLE %%s TRIGGER %%I',
            tgrelid::regclass, CASE tgenabled WHEN 'A' THEN 'ALWAYS' END, tgname)
    FROM pg_trigger WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
        AND coalesce(pg_partition_root(tgrelid), tgrelid) = to_regclass(%(table)s)
    UNION ALL
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname), format(
        'ALTER TABLE %%s ADD CONSTRAINT %%I %%s %%s', conrelid::regclass, conname, pg_get_constraintdef(k.oid),
        CASE WHEN convalidated AND relkind <> 'p' THEN 'NOT VALID' END)
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
    WHERE contype = 'f' AND conparentid = 0 AND conrelid = to_regclass(%(table)s)"""
_KEYS_TO_OTHERS = """
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
        format('from %%s to %%s', conrelid::regclass, confrelid::regclass)
    FROM pg_constraint, (SELECT array_agg(to_regclass(name)) FROM unnest(%s::text[]) AS name) AS known (tables)
    WHERE contype = 'f' AND conparentid = 0 AND conrelid = ANY (tables) AND (confrelid = ANY (tables)) IS NOT TRUE
    ORDER BY 2"""


class _Shared(NamedTuple):
    """A column that both sides have."""

    place: int
    """In the simulation's rows."""
    column: Column
    """As deploy knows it."""

    @property
    def name(self) -> str:
        return name_of(self.column)

    @property
    def is_computed(self) -> bool:
        stored = self.column.stored
        return bool(self.column.computed) and not (stored and stored.column and not stored.column.is_generated)

    def read(self) -> str:
        column, text = self.column, self.name
        if column.stored and column.type.kind is not Kind.YEAR_MONTH:
            return storage.read(text, column.type, storage.real_column(column).type, column.stored.truth)
        return as_read(text, column)

    def written(self) -> str:
        column, text = self.column, f"c{self.place}"
        if not column.stored:
            return text
        return storage.written(
            text, None, column.type, storage.real_column(column).type, self.name, column.stored.truth
        )


class RealTables:
    def __init__(
        self, tables: Iterable[Table], library: TargetCatalog, unknown: Container[tuple[Name, str]], findings: Findings
    ) -> None:
        """`tables` are the simulation's, before any job has run. Its `unknown` columns are not compared."""
        self.names = Namespace(library.places.installer, (), library.places)
        self.notes: list[str] = []
        self._library, self._unknown, self._findings = library, unknown, findings
        self._first = {(table.name, column.name) for table in tables for column in table.columns}

    def _shared(self, table: Table) -> Iterator[_Shared]:
        for place, own in enumerate(table.columns):
            column = self._as_stored(table.name, own)
            if why := self._why_unshared(table.name, column):
                self.notes.append(f"{why} It is not compared.")
            else:
                yield _Shared(place, column)

    def _as_stored(self, table: Name, own: Column) -> Column:
        """One that a job has added or given another type is as the translation makes it."""
        live = self._library.existing(table)
        if not (live and (table, own.name) in self._first and isinstance(real := self._library.get(table), Table)):
            return own
        column = real.column(own.name) or replace(own, stored=Stored(live, None))
        if column.type.kind is own.type.kind or not (column.stored and column.stored.column):
            return column
        return replace(own, name=Verbatim(column.stored.column.name))

    def _why_unshared(self, table: Name, column: Column) -> str | None:
        try:
            if column.stored:
                storage.real_column(column)
        except Refusal as misfit:
            # No job uses it, or deploy would have refused.
            return misfit.finding().message
        return f"Only PostgreSQL can compute {table}.{column.name}." if (table, column.name) in self._unknown else None

    def drop_keys_to_others(self, copy: Connection, tables: Iterable[Table]) -> None:
        """The tables that no job reaches stay empty, and would refuse every child."""
        keys = copy.execute(_KEYS_TO_OTHERS, [[self.names.of(each.name) for each in tables]]).fetchall()
        for statement, _ in keys:
            copy.execute(statement.encode())
        if listed := ", ".join(description for _, description in keys):
            self.notes.append(f"The copy lacks the foreign keys {listed}: no job reaches those parents.")

    def fill(self, copy: Connection, rows: Mapping[Table, Sequence[Row]]) -> bool:
        """False, with a finding for each table, if some do not fit."""
        return not [table for table, each in rows.items() if each and not self._fill(copy, table, each)]

    def _fill(self, copy: Connection, table: Table, rows: Sequence[Row]) -> bool:
        name, columns = self.names.of(table.name), [each for each in self._shared(table) if not each.is_computed]
        listed = f"({', '.join(each.name for each in columns)})" if columns else ""
        values = ", ".join(each.written() for each in columns)
        insert = f"INSERT INTO {name} {listed} OVERRIDING SYSTEM VALUE SELECT {values} FROM staged"
        with _staged(copy, columns, rows):
            try:
                with copy.transaction(), _unguarded(copy, name):
                    self._admit_nulls(copy, table)
                    copy.execute(insert.encode())
            except psycopg.Error as error:
                culprit = next((each.name for each in columns if not _fits(copy, name, each)), error.diag.column_name)
                where = f"the column {name}.{culprit}" if culprit else name
                message = f"A row of {table.name} does not fit {where}: {describe(error).rstrip('.')}."
                fetched = self._library.fetched.get(("", table.name))
                span = fetched.history.definition.span if fetched else None
                self._findings.add(Code.MISFIT.at(span, message, "Change the table on the target, or the row."))
                return False
        return True

    def _admit_nulls(self, copy: Connection, table: Table) -> None:
        """The simulation's rows have no value for a column that only the template has."""
        live, shared = self._library.existing(table.name), {each.name for each in self._shared(table)}
        for column in live.columns if live else ():
            if (name := identifier(Verbatim(column.name))) not in shared and column.not_null and not column.has_default:
                copy.execute(f"ALTER TABLE {self.names.of(table.name)} ALTER {name} DROP NOT NULL".encode())
                self.notes.append(f"In the copy {live}.{column.name} may be NULL, as the input has no values for it.")

    def identities(self, table: Table) -> Iterator[tuple[Name, tuple[str, str]]]:
        """The simulation's sequence for each identity column that the template has, with its table and name there."""
        for place, column in self._shared(table):
            if (sequence := table.columns[place].identity) and column.stored:
                yield sequence.name, (self.names.of(table.name), storage.real_column(column).name)

    def read(self, copy: Connection, table: Table, actual: Record, expected: Record) -> None:
        """Adds it to `actual`, and leaves in `expected` only the columns that both have."""
        name, columns = str(table.name), list(self._shared(table))
        expected.tables[name] = expected.tables[name].only([each.place for each in columns])
        query = f"SELECT {', '.join(each.read() for each in columns)} FROM {self.names.of(table.name)}"
        with suppress(psycopg.errors.UndefinedTable, psycopg.errors.UndefinedColumn):
            actual.add_table(name, expected.tables[name].columns, copy.execute(query.encode()).fetchall())


@contextmanager
def _staged(copy: Connection, columns: Sequence[_Shared], rows: Sequence[Row]) -> Iterator[None]:
    """In a table whose columns lose nothing of Oracle's values."""
    listed = ", ".join(f"c{each.place} {_STAGED.get(each.column.type.kind, 'text')}" for each in columns)
    copy.execute(f"CREATE TEMPORARY TABLE staged ({listed})".encode())
    with copy.cursor().copy("COPY staged FROM STDIN") as stream:
        for row in rows:
            stream.write_row([as_written(row[each.place], each.column) for each in columns])
    yield
    copy.execute("DROP TABLE staged")


@contextmanager
def _unguarded(copy: Connection, table: str) -> Iterator[None]:
    """Without its triggers and foreign keys, which only a superuser could switch off at once."""
    switches = copy.execute(_SWITCHES, {"table": table}).fetchall()
    for off, _ in switches:
        copy.execute(off.encode())
    yield
    # A table cannot be altered while a check of it is waiting.
    copy.execute("SET CONSTRAINTS ALL IMMEDIATE")
    for _, on in switches:
        copy.execute(on.encode())


def _fits(copy: Connection, table: str, column: _Shared) -> bool:
    """PostgreSQL's own errors seldom name the column."""
    try:
        with copy.transaction(force_rollback=True):
            copy.execute(f"CREATE TEMPORARY TABLE probe AS SELECT {column.name} FROM {table} WITH NO DATA".encode())
            copy.execute(f"INSERT INTO probe SELECT {column.written()} FROM staged".encode())
    except psycopg.Error:
        return False
    return True
