"""What a template's catalog says about the parts that a copy cannot or must not have."""

from orajobs.translator.postgres.library.definitions import definitions, schemas_in
from orajobs.verification.postgres.archive import Entry
from orajobs.worker.connection import Connection

# They reach nothing outside, though only a superuser may create them.
_HARMLESS_EXTENSIONS = [
    *("autoinc", "bloom", "dict_xsyn", "earthdistance", "insert_username", "moddatetime", "pgrowlocks", "pgstattuple"),
    *("intagg", "postgis", "postgis_topology", "refint", "rum", "sslinfo", "vector"),
]
# A site may have marked any extension as trusted.
_OUTWARD_EXTENSIONS = r"^(dblink|http|orafce|pg_background|pg_cron|pg_net|(aws|azure|google)_.*|.*_fdw|pl.*u)$"
# What plain SQL can do to the server's files, programs, sessions and other databases.
_OUTWARD_CODE = r"""(?x)
    \m copy \M [^;]* \m (to|from) \s+ (program\M | e?' | % | \$)
    | \m create \s+ (or \s+ replace \s+)? (extension|language|server|subscription) \M
    | \m (create|alter|drop) \s+ (system|database|tablespace|role|user) \M
    | \m (lo_export | pg_(terminate|cancel)_backend | pg_reload_conf | pg_promote | pg_\w+_replication_slot) \M"""

# The first release did not mark its schemas, and had no dbms_credential.
_LIBRARY_SCHEMAS = """
    SELECT nspname FROM pg_namespace WHERE nspname = ANY (%s) AND (obj_description(oid, 'pg_namespace') = 'orajobs'
        OR nspname <> 'dbms_credential' AND EXISTS (
            SELECT FROM pg_class WHERE relnamespace = to_regnamespace('orajobs') AND relname = 'object'))"""
_RELATIONS = """
    SELECT format('"%%s"."%%s"', replace(nspname, '"', '""'), replace(relname, '"', '""')), type || ' ' || identity
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, pg_identify_object(c.tableoid, c.oid, 0)
    WHERE nspname <> ALL (%s) AND nspname !~ '^(pg_|information_schema$)' AND {} AND NOT EXISTS (
        SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e'))
    ORDER BY 2"""
_LIBRARY_VIEWS = "relkind = 'v' AND nspname = 'public' AND obj_description(c.oid, 'pg_class') = 'orajobs'"
_UNREADABLE = """
    relkind IN ('r', 'p') AND NOT (has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'))"""
# Locking a table locks its partitions, and printing a view locks what it reads.
_LOCKED = """
    relkind IN ('r', 'p', 'v', 'm', 'f') AND c.oid IN (
        WITH RECURSIVE locked (oid) AS (
            SELECT relation FROM pg_locks JOIN pg_database d ON d.oid = database
            WHERE datname = current_database() AND mode = 'AccessExclusiveLock'
            UNION SELECT inhparent FROM pg_inherits JOIN locked ON oid = inhrelid)
        TABLE locked
        UNION SELECT ev_class FROM pg_rewrite r JOIN pg_depend ON (classid, objid) = (r.tableoid, r.oid)
        WHERE refclassid = 'pg_class'::regclass AND refobjid IN (TABLE locked))"""
_AWAITED = """
    SELECT coalesce(relation::regclass::text, 'an object') FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE application_name = %s AND NOT granted AND waitstart < clock_timestamp() - make_interval(secs => %s)"""
_OBJECTS = r"""
    WITH outward AS MATERIALIZED (
        SELECT p.tableoid, p.oid, CASE WHEN lanpltrusted THEN 'such code could act outside the database'
            ELSE format('code in the language %%s could reach outside the database', lanname) END AS reason
        FROM pg_proc p JOIN pg_language l ON l.oid = prolang
        WHERE pronamespace::regnamespace::text <> ALL (%(library)s) AND prokind <> 'a' AND (NOT lanpltrusted
            OR regexp_replace(coalesce(pg_get_function_sqlbody(p.oid), prosrc), '^\s*--.*', '', 'gn') ~* %(code)s)
        UNION ALL SELECT tableoid, oid, NULL FROM pg_event_trigger
        UNION ALL SELECT tableoid, oid, NULL FROM pg_foreign_data_wrapper
    ), unsafe AS (
        TABLE outward
        UNION ALL
        SELECT e.tableoid, e.oid, 'such an extension could reach outside the database' FROM pg_extension e
        WHERE extname ~ %(outward)s OR extname <> ALL (%(harmless)s)
            AND extname NOT IN (
                SELECT name FROM pg_available_extension_versions JOIN pg_available_extensions USING (name)
                WHERE version = default_version AND trusted)
            AND e.oid IN (
                SELECT refobjid FROM pg_depend JOIN outward o ON (classid, objid, deptype) = (o.tableoid, o.oid, 'e'))
    ), library_casts AS (
        SELECT c.tableoid, c.oid FROM pg_cast c JOIN pg_proc p ON p.oid = castfunc
        WHERE pronamespace::regnamespace::text = ANY (%(library)s)
    )
    SELECT number, type || ' ' || identity, reason
    FROM unnest(%(numbers)s::integer[], %(catalogs)s::oid[], %(oids)s::oid[]) AS entry (number, tableoid, oid)
    LEFT JOIN unsafe USING (tableoid, oid), pg_identify_object(entry.tableoid, entry.oid, 0)
    WHERE identity IS NOT NULL AND (entry.tableoid, entry.oid) NOT IN (TABLE library_casts)"""
_SUBSCRIPTIONS = """
    SELECT format('subscription %I', subname) FROM pg_subscription JOIN pg_database d ON d.oid = subdbid
    WHERE datname = current_database() ORDER BY 1"""


class Survey:
    def __init__(self, template: Connection) -> None:
        self._template = template
        self.library_schemas = [name for (name,) in template.execute(_LIBRARY_SCHEMAS, [schemas_in(definitions())])]

    def library_views(self) -> dict[str, str]:
        """Each that it has outside its own schemas, from its quoted name to its description."""
        return self._relations(_LIBRARY_VIEWS)

    def unreadable(self) -> dict[str, str]:
        """Likewise, each table that the role may not lock."""
        return self._relations(_UNREADABLE)

    def locked(self) -> dict[str, str]:
        """Likewise, each relation that pg_dump would now have to wait for."""
        return self._relations(_LOCKED)

    def awaited_by(self, application_name: str, seconds: float) -> str | None:
        """What that client has been trying to lock for so long."""
        return next((name for (name,) in self._template.execute(_AWAITED, [application_name, seconds])), None)

    def objects(self, entries: list[Entry]) -> dict[int, tuple[str, str | None]]:
        """By each entry's number, its description, and why it is unsafe if it is.

        It omits the library's casts, and what has been dropped since the dump and so cannot be judged.
        """
        objects = [entry for entry in entries if entry.catalog]
        arguments = {
            "numbers": [entry.number for entry in objects],
            "catalogs": [entry.catalog for entry in objects],
            "oids": [entry.oid for entry in objects],
            "library": self.library_schemas,
            "harmless": _HARMLESS_EXTENSIONS,
            "outward": _OUTWARD_EXTENSIONS,
            "code": _OUTWARD_CODE,
        }
        return {number: (name, reason) for number, name, reason in self._template.execute(_OBJECTS, arguments)}

    def subscriptions(self) -> list[str]:
        return [name for (name,) in self._template.execute(_SUBSCRIPTIONS)]

    def _relations(self, condition: str) -> dict[str, str]:
        return dict(self._template.execute(_RELATIONS.format(condition), [self.library_schemas]).fetchall())
