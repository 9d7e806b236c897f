"""What the support library knows: its settings, the scheduler's objects, and what earlier deploys wrote.

The ledger has an entry for each routine by its signature, for each relation and trigger, for each of the scheduler's
objects, and for each owner's schema. Any role may read it, so it holds names and digests and no text.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from orajobs.grammars.findings import InputError
from orajobs.translator.postgres.library.version import VERSION
from orajobs.translator.typed.symbols import Name
from orajobs.worker.connection import Connection

Key = tuple[str, str]
Entry = dict[str, Any]

_PARTS = """
    SELECT nspname IS NOT NULL AND NOT has_schema_privilege(n.oid, 'USAGE'), pg_has_role(nspowner, 'MEMBER'),
        ARRAY(SELECT relname::text FROM pg_class WHERE relnamespace = n.oid AND relkind = 'r')
    FROM (SELECT) AS one LEFT JOIN pg_namespace n ON nspname = 'orajobs'"""
_OBJECTS = """
    SELECT owner, name, kind, job_number, is_running, has_run
    FROM orajobs.scheduler_objects() WHERE NOT is_predefined"""
# Someone may have dropped what was deployed, and made another under its name.
_ENTRIES = """
    SELECT kind, name, entry FROM orajobs.ledger() WHERE is_mine AND NOT (kind = 'object' AND name IN (
        SELECT owner || '.' || name FROM orajobs.scheduler_objects()
        WHERE owner IS NOT NULL AND NOT (is_defined OR is_predefined)))"""
_OLDER_OBJECTS = "SELECT owner, name, kind, job_number, running, false FROM orajobs.object WHERE deleted_at IS NULL"


class SchedulerObject(NamedTuple):
    kind: str
    number: int | None
    is_running: bool
    has_run: bool


@dataclass(frozen=True)
class Installed:
    settings: Mapping[str, str] = field(default_factory=dict)
    is_whole: bool = False
    """It is of this version, and not only the part that pg_cron's jobs need."""
    is_mine: bool = True
    objects: Mapping[Name, SchedulerObject] = field(default_factory=dict)
    entries: Mapping[Key, Entry] = field(default_factory=dict)
    """This role's. What another has deployed counts as anyone else's work."""
    finished: Set[Name] = frozenset()
    """The deployed jobs that have made their last run, and dropped themselves."""

    @property
    def version(self) -> int:
        return int(self.settings.get("version", 0))

    @property
    def is_in_use(self) -> bool:
        return bool(self.entries) or any(each.kind == "JOB" for each in self.objects.values())

    def has(self, kind: str, name: str) -> bool:
        return (kind, name) in self.entries


def read_installed(connection: Connection) -> Installed:
    if (encoding := connection.info.parameter_status("server_encoding")) not in ("UTF8", "SQL_ASCII"):
        raise InputError(
            f"The database {connection.info.dbname} has the encoding {encoding}, which cannot hold the support library."
            " Migrate to one that is created with ENCODING 'UTF8'."
        )
    [(is_closed, is_mine, tables)] = connection.execute(_PARTS)
    if is_closed:
        raise InputError(f"The role {connection.info.user} lacks the privilege USAGE on the schema orajobs.")
    if "setting" not in tables:
        return Installed()
    settings: dict[str, str] = dict(connection.execute("SELECT name, value FROM orajobs.setting").fetchall())
    version = int(settings.get("version", 0))
    if version > VERSION:
        raise InputError(f"The database has version {version} of the support library, which is newer. Upgrade orajobs.")
    if version < VERSION or "object" not in tables:
        objects = read_objects(connection, _OLDER_OBJECTS) if is_mine and "object" in tables else {}
        return Installed(settings, False, is_mine, objects)
    entries = {(kind, name): entry for kind, name, entry in connection.execute(_ENTRIES)}
    finished = {Name(*row) for row in connection.execute("SELECT * FROM orajobs.finished_jobs()")}
    return Installed(settings, True, is_mine, read_objects(connection), entries, finished)


def read_objects(connection: Connection, query: str = _OBJECTS) -> dict[Name, SchedulerObject]:
    return {Name(owner, name): SchedulerObject(*rest) for owner, name, *rest in connection.execute(query.encode())}
