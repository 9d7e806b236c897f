"""A database that exists only while verify needs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import psycopg
from psycopg.conninfo import make_conninfo
from psycopg.sql import quote

from orajobs.grammars.findings import InputError
from orajobs.worker.connection import Connection, describe
from orajobs.worker.sessions import open_session, refuse_shared_backends

_END_SESSIONS = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s AND usename = session_user"
_TEMPLATE = """
    SELECT to_jsonb(d) || jsonb_build_object('encoding', pg_encoding_to_char(encoding), 'datlocprovider',
            CASE datlocprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END),
        has_database_privilege(oid, 'CONNECT')
    FROM pg_database d WHERE namesend(datname) = %s"""
# Which of these columns there are depends on the server's version.
_OPTIONS = {
    "encoding": "ENCODING",
    "datcollate": "LC_COLLATE",
    "datctype": "LC_CTYPE",
    "datlocprovider": "LOCALE_PROVIDER",
    "daticulocale": "ICU_LOCALE",
    "daticurules": "ICU_RULES",
    "datlocale": "LOCALE",
}
# SET would take the whole list for one name. Nor is it fetched, as it may be in another database's encoding.
_ADOPT_SETTING = """
    SELECT set_config(%(name)s, substr(setting, length(%(name)s) + 2), false) IS NULL
    FROM pg_db_role_setting, unnest(setconfig) AS setting
    WHERE setdatabase = %(oid)s AND starts_with(setting, %(name)s || '=')
        AND CASE WHEN %(is_for_role)s THEN pg_get_userbyid(setrole) = session_user ELSE setrole = 0 END"""


@contextmanager
def scratch_database(dsn: str, template: str | None = None) -> Iterator[str]:
    """Gives its DSN. An error from the server that nobody expected comes out as an InputError.

    It is empty even with a `template`, from which it takes only the encoding, locale, search path and time zone.
    """
    name = f"orajobs_verify_{uuid4().hex[:16]}"
    refuse_shared_backends(dsn)
    server = open_session(dsn)
    try:
        with server:
            if template is None:
                server.execute(f"CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'")
            else:
                _create_like(server, name, find_template(server, template))
            # Nothing in it needs to outlive a crash.
            server.execute(f"ALTER DATABASE {name} SET synchronous_commit = off")
        yield make_conninfo(dsn, dbname=name)
    except psycopg.errors.InsufficientPrivilege as error:
        raise InputError(f"PostgreSQL: {describe(error)}. verify needs a role with CREATEDB.") from None
    except psycopg.Error as error:
        raise InputError(f"PostgreSQL: {describe(error)}") from None
    finally:
        try:
            _drop(name, dsn)
        except KeyboardInterrupt:
            _drop(name, dsn)
            raise


def find_template(server: Connection, template: str) -> dict[str, Any]:
    """Its row of pg_database. Raises InputError unless the role may connect to it."""
    # As bytes, since the server would cut a long name short, and refuse one that is not valid text.
    found = server.execute(_TEMPLATE, [template.encode(errors="backslashreplace")]).fetchone()
    if found is None:
        raise InputError(f"--template: the server has no database {template!r}.")
    row, may_connect = found
    if not may_connect:
        raise InputError(f"--template: the role lacks the CONNECT privilege on the database {template!r}.")
    if not row["datallowconn"]:
        raise InputError(f"--template: the database {template!r} does not accept connections.")
    return dict(row)


def _create_like(server: Connection, name: str, template: dict[str, Any]) -> None:
    options = (f"{option} {quote(template[key], server)}" for key, option in _OPTIONS.items() if template.get(key))
    server.execute(f"CREATE DATABASE {name} TEMPLATE template0 {' '.join(options)}")
    for scope, is_for_role in (("DATABASE", False), ("ROLE SESSION_USER IN DATABASE", True)):
        for setting in ("search_path", "TimeZone"):
            arguments = {"name": setting, "oid": template["oid"], "is_for_role": is_for_role}
            if server.execute(_ADOPT_SETTING, arguments).rowcount:
                server.execute(f"ALTER {scope} {name} SET {setting} FROM CURRENT; RESET {setting}")


def _drop(name: str, dsn: str) -> None:
    with open_session(dsn) as server:
        # WITH (FORCE) fails for a role that is no superuser whenever autovacuum is at work there.
        server.execute(_END_SESSIONS, [name])
        server.execute(f"DROP DATABASE IF EXISTS {name}")
