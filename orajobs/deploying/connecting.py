"""Opens the target, and reads the input as it would be there."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import cast

import psycopg

from orajobs.deploying.catalog import Database, read_database
from orajobs.deploying.ledger import Installed
from orajobs.estate import Estate
from orajobs.exports.server import DumpedZone, find_zone
from orajobs.grammars.findings import InputError
from orajobs.linking.target.earlier_jobs import DeployedJob, Marks, Target, digest
from orajobs.options import Pairs, Paths, WindowOptions, is_jobs_only, pairs, paths_of, user_named
from orajobs.progress import Progress
from orajobs.translator.typed.symbols import Name
from orajobs.worker.connection import Connection, connect, describe

# A pooler may hand the session to another client afterwards, so nothing outlasts the transaction.
_SETTINGS = """
    SELECT pg_catalog.set_config(name, '0', true) FROM pg_catalog.pg_settings
    WHERE name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout')"""
_LOCK = "SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('orajobs install'))"


@contextmanager
def opened(dsn: str, schemas: Pairs[str] | None, *, only_reads: bool) -> Iterator[tuple[Connection, Database]]:
    """One transaction, which is committed at the end. To change anything, it waits for any other deploy or install."""
    given = {
        user_named(owner): schema.strip() for owner, schema in pairs(schemas, "--schema", "ORACLE=postgres").items()
    }
    with connect(dsn) as connection:
        connection.isolation_level, connection.read_only = psycopg.IsolationLevel.READ_COMMITTED, only_reads or None
        outcome = "Nothing was changed"
        try:
            with connection.transaction():
                connection.execute(_SETTINGS)
                if not only_reads:
                    connection.execute(_LOCK)
                yield connection, read_database(connection, given)
                outcome = outcome if only_reads else "The commit may have been made or not, as a dry run will show"
        except psycopg.Error as error:
            raise InputError(f"{outcome}. PostgreSQL: {describe(error)}") from None


def target_of(database: Database, paths: list[str]) -> Target:
    installed = database.installed
    deployed = [
        DeployedJob(
            Name(*entry["name"]), entry["application"], entry["number"], entry["marks"] and Marks(*entry["marks"])
        )
        for (kind, _), entry in installed.entries.items()
        if kind == "object" and entry["kind"] == "JOB"
    ]
    variables = defaultdict[str, set[str]](set)
    for signature, routine in database.routines.items():
        kind, package, _ = installed.entries.get(("routine", signature), {}).get("subject", ("", "", ""))
        variables[package] |= {routine.name.upper()} if kind == "package" and routine.name != "_initialize" else set()
    return Target(
        database.live,
        installed.settings.get("user") if installed.is_mine else database.role.upper(),
        installed.settings.get("user") if installed.is_in_use or not installed.is_mine else None,
        digest(*sorted(map(os.path.abspath, paths))),
        deployed,
        {each.number for each in installed.objects.values() if each.number is not None},
        variables,
    )


def with_settings(options: Mapping[str, object], installed: Installed, dumped: DumpedZone | None) -> WindowOptions:
    """The library's stand for those that are not given."""
    if not is_jobs_only(cast(WindowOptions, options), True):
        raise InputError("--everything does not go with a target's catalog, against which only jobs are translated.")
    settings = installed.settings
    zone = options.get("zone") or (None if dumped and dumped.is_sure else settings.get("zone"))
    more = {"zone": zone, "profile": options.get("profile") or settings.get("profile")}
    return cast(WindowOptions, {**options, **more})


def require_zone(options: WindowOptions, dumped: DumpedZone | None) -> None:
    if not (options.get("zone") or (dumped and dumped.is_sure)):
        raise InputError(
            "Give the Oracle server's time zone with --zone, such as Europe/Madrid. Jobs would run at other hours"
            " in another, and neither a dump nor the database names it."
        )


def estate_on(
    dsn: str, schemas: Pairs[str] | None, paths: Paths, text: str | None, options: WindowOptions, progress: Progress
) -> Estate:
    """It only reads."""
    with opened(dsn, schemas, only_reads=True) as (_, database):
        given = paths_of(paths)
    options = with_settings(options, database.installed, find_zone(given, options.get("encoding")))
    return Estate.read(given, text, options, jobs_only=True, progress=progress, target=target_of(database, given))
