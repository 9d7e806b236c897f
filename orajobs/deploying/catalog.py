"""Reads what a database has: its own catalog, and the support library's settings, objects and ledger."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from psycopg.rows import namedtuple_row

from orajobs.deploying import queries
from orajobs.deploying.ledger import Installed, read_installed
from orajobs.grammars.findings import InputError
from orajobs.translator.postgres.library.definitions import definitions, schemas_in
from orajobs.translator.typed.live import (
    LiveCatalog,
    LiveColumn,
    LiveParameter,
    LiveRelation,
    LiveRoutine,
    LiveSchema,
    LiveType,
)
from orajobs.worker.connection import Connection

_KINDS: dict[str, Any] = {"v": "view", "m": "materialized view", "S": "sequence"}
_MODES: dict[str, Any] = {"o": "OUT", "t": "OUT", "b": "INOUT"}
_NO_CODE = re.compile(r"--[^\n]*|/\*.*?\*/|'[^']*'", re.DOTALL)
_ENDS_TRANSACTION = re.compile(r"\b(?:COMMIT|ROLLBACK)\b(?<!ON COMMIT)", re.IGNORECASE)
_CALLED = re.compile(r'\bCALL\s+(?:[\w$."]+\.)?"?([\w$]+)', re.IGNORECASE)


class PresentRoutine(NamedTuple):
    schema: str
    name: str
    fingerprint: str


@dataclass(frozen=True)
class Database:
    name: str
    role: str
    privileges: frozenset[str]
    """The role's, on the database."""
    live: LiveCatalog
    installed: Installed
    routines: Mapping[str, PresentRoutine]
    """By signature."""
    triggering: Mapping[str, str]
    """For each routine that triggers call, a fingerprint of those."""
    in_librarys_place: Sequence[str]
    """Others' schemas whose names the library needs."""


def read_database(connection: Connection, given: Mapping[str, str]) -> Database:
    """In a transaction. `given` has the schemas that the user has named."""
    [about] = _rows(connection, queries.DATABASE)
    if about.version < 150000:
        raise InputError("orajobs needs PostgreSQL 15 or later.")
    connection.execute(queries.PLAIN_NAMES)
    installed, reserved = read_installed(connection), list(schemas_in(definitions()))
    schemas = _rows(connection, queries.SCHEMAS)
    usable = {row.name: LiveSchema(*row[:4]) for row in schemas if row.name not in reserved}
    scope = {"schemas": list(usable)}
    types = _Types(connection)
    procedures = _rows(connection, queries.ROUTINES, scope)
    ours = {row.signature for row in procedures if installed.has("routine", row.signature)}
    triggers = _rows(connection, queries.TRIGGERS)
    theirs = defaultdict[int, list[str]](list)
    for row in (each for each in triggers if each.function not in ours):
        theirs[row.relation].append(row.name)
    columns = _rows(connection, queries.COLUMNS, scope)
    relations = list(_relations(_rows(connection, queries.RELATIONS, scope), columns, theirs, types, installed))
    remembered = {owner: entry for (kind, owner), entry in installed.entries.items() if kind == "owner"}
    homes = {owner: entry["schema"] for owner, entry in remembered.items()}
    named = {owner: homes[owner] for owner, entry in remembered.items() if entry["given"]}
    named |= {owner: _schema_called(schema, usable) for owner, schema in given.items()}
    sorts_by_language = about.sorts_by_language or any(row.sorts_by_language for row in columns)
    path = [schema for schema in about.search_path if schema in usable]
    routines, indexes = (
        list(_routines(procedures, ours, types)),
        {name for (name,) in _rows(connection, queries.INDEXES)},
    )
    live = LiveCatalog(usable, path, relations, routines, sorts_by_language, named, homes, indexes)
    return Database(
        about.name,
        about.role,
        frozenset(about.privileges),
        live,
        installed,
        {row.signature: PresentRoutine(row.schema, row.name, row.fingerprint) for row in procedures},
        dict(connection.execute(queries.TRIGGERING).fetchall()),
        [row.name for row in schemas if row.name in reserved and not (row.is_librarys or installed.version)],
    )


def _rows(connection: Connection, query: str, parameters: Mapping[str, object] | None = None) -> list[Any]:
    return connection.cursor(row_factory=namedtuple_row).execute(query.encode(), parameters).fetchall()


def _schema_called(written: str, schemas: Mapping[str, LiveSchema]) -> str:
    """A slip must not pass for a schema that is empty."""
    alike = [name for name in schemas if name.lower() == written.strip('"').lower()]
    if found := next((each for each in (written.strip('"'), written.lower(), *alike) if each in alike), None):
        return found
    raise InputError(f"--schema: the database has no schema {written}. It has {', '.join(sorted(schemas)[:20])}.")


class _Types:
    def __init__(self, connection: Connection) -> None:
        self._rows = {row.oid: row for row in _rows(connection, queries.TYPES)}

    def of(self, oid: int, modifier: int = -1, written: str | None = None) -> LiveType:
        row = self._rows[oid]
        written = written or row.written
        if row.base:
            return self.of(row.base, row.modifier if modifier < 0 else modifier, written)
        if modifier < 0:
            return LiveType(row.name, written)
        if row.name == "numeric":
            return LiveType(row.name, written, (modifier - 4) >> 16, (((modifier - 4) & 0x7FF) ^ 1024) - 1024)
        if row.name in ("varchar", "bpchar"):
            return LiveType(row.name, written, modifier - 4)
        return LiveType(row.name, written, scale=modifier if row.name.startswith("timestamp") else None)


def _relations(
    rows: list[Any], columns: list[Any], triggers: Mapping[int, list[str]], types: _Types, installed: Installed
) -> Iterator[LiveRelation]:
    held = defaultdict[int, list[LiveColumn]](list)
    for row in columns:
        of = types.of(row.type, row.modifier, row.written)
        held[row.relation].append(LiveColumn(row.name, of, row.not_null, row.default, row.is_generated))
    for row in rows:
        entry = installed.entries.get(("relation", f"{row.schema}.{row.name}"), {})
        yield LiveRelation(
            row.schema,
            row.name,
            _KINDS.get(row.kind, "table"),
            tuple(held[row.oid]),
            tuple(triggers.get(row.oid, ())),
            tuple(row.constraints),
            tuple(row.key),
            row.kind == "p",
            frozenset(row.privileges),
            tuple(row.closed_sequences),
            is_deployed=entry.get("fingerprint") == row.fingerprint,
        )


def _routines(rows: list[Any], ours: set[str], types: _Types) -> Iterator[LiveRoutine]:
    committing = _committing({row.signature: (row.name, row.source) for row in rows if row.source})
    for row in rows:
        listed = zip(row.names, row.types, row.modes, row.defaults, strict=True)
        parameters = [
            LiveParameter(name or "", types.of(of), _MODES.get(mode, "IN"), *rest) for name, of, mode, *rest in listed
        ]
        result = LiveType("set", "a set") if row.returns_set else types.of(row.result)
        gives_outputs = not row.returns_set and any(each.mode != "IN" for each in parameters)
        if result.base not in ("trigger", "event_trigger"):
            yield LiveRoutine(
                row.schema,
                row.name,
                tuple(parameters),
                None if row.is_procedure or gives_outputs or result.base == "void" else result,
                row.is_procedure,
                row.signature in committing,
                row.may_execute,
                row.signature in ours,
            )


def _committing(procedures: Mapping[str, tuple[str, str]]) -> set[str]:
    """Those that end the transaction, or call a procedure of the same name as one that does."""
    callers, found = defaultdict[str, list[str]](list), list[str]()
    for signature, (_, source) in procedures.items():
        code = _NO_CODE.sub(" ", source)
        found += [signature] if _ENDS_TRANSACTION.search(code) else []
        for called in _CALLED.findall(code):
            callers[called.lower()].append(signature)
    for signature in found:
        found += callers.pop(procedures[signature][0].lower(), ())
    return set(found)
