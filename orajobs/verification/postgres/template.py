"""A copy of a database's schema, without its rows and without any way out of it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from orajobs.grammars.findings import InputError
from orajobs.verification.postgres.archive import Archive, Entry
from orajobs.verification.postgres.scratch import find_template
from orajobs.verification.postgres.survey import Survey
from orajobs.worker.connection import Connection, describe
from orajobs.worker.sessions import open_session

LOCK_SECONDS = 2.0
REFRESH_SECONDS = 30

_READING = """
    SET default_transaction_read_only = on; SET search_path = pg_catalog, pg_temp;
    SET lock_timeout = '5s'; SET statement_timeout = 0; SET idle_session_timeout = 0; SET jit = off"""
# A kind that is not listed stays out. So do comments outside schemas, which may be on what all databases share.
_COPIED = re.compile(
    "(AGGREGATE|CAST|CHECK CONSTRAINT|COLLATION|COMMENT(?! -)|COMMENT - SCHEMA|CONSTRAINT|CONVERSION|DEFAULT(?! ACL)"
    "|DOMAIN|EXTENSION|FK CONSTRAINT|FOREIGN TABLE|FUNCTION|INDEX|MATERIALIZED VIEW|OPERATOR|POLICY|PROCEDURE"
    "|ROW SECURITY|RULE|SCHEMA|SEQUENCE|SHELL TYPE|STATISTICS|TABLE|TEXT SEARCH|TRIGGER|TYPE|VIEW) "
)
_QUOTED = """'[^']*'|"[^"]*\""""
_FOREIGN_TABLE = re.compile(rf"""--.*|{_QUOTED}|\nCREATE FOREIGN TABLE ((?:{_QUOTED}|[^'"])*?)\nSERVER """)
_VIEWS = """
    SELECT oid::regclass::text FROM pg_catalog.pg_class WHERE relkind = 'm' AND relispopulated = %s ORDER BY oid"""

_LACKS = "The copy lacks {names}: {reason}."
_ORDINARY = "In the copy, an ordinary empty table stands for {names}."
_UNFILLABLE = "In the copy, {names} cannot be read: {reason}."
_STAYS_OUT = "nothing of that kind is copied, nor is any user mapping"


class _Note(NamedTuple):
    sentence: str
    name: str
    reason: str = ""


class _Blocked(Exception):
    """pg_dump has waited too long for the lock on this."""


def copy_schema(dsn: str, template: str, scratch: str) -> list[str]:
    """Gives sentences that say what it left out or disarmed. Raises InputError if it can make no copy.

    `scratch` must have the support library already, since the template's objects may call it.
    """
    if conninfo_to_dict(scratch).get("dbname") == template:
        raise InputError(f"--template: {template!r} cannot be copied into itself.")
    try:
        with TemporaryDirectory(prefix="orajobs-") as folder:
            with reading(dsn, template) as original:
                archive = Archive(Path(folder), original.info.server_version // 10000)
                survey = Survey(original)
                notes = _dump(archive, make_conninfo(dsn, dbname=template), survey)
                chosen = _choose(archive.entries(), survey, notes)
            with open_session(scratch) as copy:
                notes += _restore(archive, chosen, scratch, copy)
                unfilled = fill_materialized_views(copy)
    except psycopg.Error as error:
        raise InputError(f"--template: cannot copy {template!r}: {describe(error)}") from None
    except OSError as error:
        raise InputError(f"--template: cannot copy {template!r}: {error}") from None
    except _Blocked as blocked:
        raise InputError(f"--template: in {template!r}, another session has locked {blocked}. Try later.") from None
    return _sentences(notes) + unfilled


@contextmanager
def reading(dsn: str, template: str) -> Iterator[Connection]:
    """A session in the template that can change nothing."""
    with open_session(dsn) as server:
        find_template(server, template)
    # Not open_session, which takes a name such as a=b for a mistake in the DSN.
    with psycopg.connect(dsn, dbname=template, autocommit=True, client_encoding="UTF8", connect_timeout=10) as original:
        original.execute(_READING)
        yield original


def _dump(archive: Archive, source: str, survey: Survey) -> list[_Note]:
    def watch() -> None:
        # pg_dump's own --lock-wait-timeout covers only tables, and it turns lock_timeout off.
        if awaited := survey.awaited_by(archive.application_name, LOCK_SECONDS):
            raise _Blocked(awaited)

    # The views must go now and not with the entries: pg_dump takes seconds to sort them without their schema.
    library_views, unreadable = survey.library_views(), survey.unreadable()
    locked: dict[str, str] = {}
    for retries in (2, 1, 0):
        try:
            archive.dump(source, survey.library_schemas, library_views | unreadable | locked, watch)
            break
        except _Blocked:
            if not retries:
                raise
            locked = survey.locked()
    return [
        *(_Note(_LACKS, name, "the role has no privilege to read that") for name in unreadable.values()),
        *(_Note(_LACKS, name, "another session's lock was in the way") for name in locked.values()),
    ]


def _choose(entries: list[Entry], survey: Survey, notes: list[_Note]) -> dict[Entry, str]:
    """The entries to restore, with their descriptions. Those that stay out are added to `notes`."""
    objects = survey.objects(entries)
    chosen = {}
    for entry in entries:
        is_copied = _COPIED.match(entry.heading)
        if entry.number in objects:
            name, danger = objects[entry.number]
            if is_copied and not danger:
                chosen[entry] = name
            elif not entry.heading.startswith(("DEFAULT ACL ", "DATABASE ")):
                notes.append(_Note(_LACKS, name, danger or _STAYS_OUT))
        elif is_copied and not entry.catalog:
            chosen[entry] = entry.heading.rpartition(" ")[0]
    notes += (_Note(_LACKS, name, _STAYS_OUT) for name in survey.subscriptions())
    return chosen


def _restore(archive: Archive, chosen: dict[Entry, str], scratch: str, copy: Connection) -> Iterator[_Note]:
    present = {name for (name,) in copy.execute("SELECT format('schema %I', nspname) FROM pg_catalog.pg_namespace")}
    absent = (entry for entry, name in chosen.items() if name not in present)
    # A foreign table keeps its place in the order, after its columns' types and before its views.
    for is_foreign, group in groupby(absent, lambda entry: entry.heading.startswith("FOREIGN TABLE ")):
        entries = list(group)
        refused = _make_ordinary(archive, entries, copy) if is_foreign else archive.restore(entries, scratch)
        for entry in entries:
            if entry in refused and not entry.heading.startswith("COMMENT "):
                yield _Note(_LACKS, chosen[entry], refused[entry])
            elif is_foreign:
                yield _Note(_ORDINARY, chosen[entry])


def _make_ordinary(archive: Archive, foreign_tables: list[Entry], copy: Connection) -> dict[Entry, str]:
    """Runs each definition as far as its SERVER clause. Gives those that the server refused."""
    definitions = filter(None, _FOREIGN_TABLE.findall(archive.script(foreign_tables)))
    # pg_dump writes names for an empty search path.
    errors = [_attempt(copy, f"SET LOCAL search_path = ''; CREATE TABLE {definition}") for definition in definitions]
    return {entry: error for entry, error in zip(foreign_tables, errors, strict=True) if error}


def fill_materialized_views(copy: Connection) -> list[str]:
    """One may read a later one through a routine, so it goes on while any more can be filled. Tells of the rest."""
    copy.execute(f"SET statement_timeout = '{REFRESH_SECONDS}s'")
    for (view,) in copy.execute(_VIEWS, [True]).fetchall():
        copy.execute(f"REFRESH MATERIALIZED VIEW {view} WITH NO DATA".encode())
    while True:
        views = [name for (name,) in copy.execute(_VIEWS, [False])]
        errors = {view: error for view in views if (error := _attempt(copy, f"REFRESH MATERIALIZED VIEW {view}"))}
        if len(errors) == len(views):
            copy.execute("SET statement_timeout = 0")
            return _sentences([_Note(_UNFILLABLE, f"materialized view {view}", why) for view, why in errors.items()])


def _attempt(copy: Connection, statement: str) -> str | None:
    """Gives the reason if the server refuses it."""
    try:
        copy.execute(statement.encode())
    except psycopg.Error as error:
        if copy.broken:
            raise
        return describe(error)
    return None


def _sentences(notes: list[_Note]) -> list[str]:
    """One for each reason, since a missing table takes much else with it."""
    named = defaultdict(list)
    for note in notes:
        named[note.sentence, note.reason].append(note.name)
    return [sentence.format(names=", ".join(names), reason=reason) for (sentence, reason), names in named.items()]
