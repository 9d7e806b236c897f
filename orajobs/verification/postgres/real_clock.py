"""Takes the copy's own defaults and routines off the real clock, as the library has been."""

import re

from orajobs.translator.postgres.library.definitions import definitions, schemas_in
from orajobs.worker.connection import Connection

_CALLED = r"(?:pg_catalog\.)?(?:now|(?:clock|statement|transaction)_timestamp)\(\)"
_WORDS = r"(?P<word>current_timestamp|localtimestamp|current_date)\b(?P<digits>\(\d\))?"
CLOCK = re.compile(rf"(?<![\w.$])(?:{_CALLED}|{_WORDS})", re.IGNORECASE)
GUID = re.compile(r"(?<![\w.$])(?:\w+\.)?(?:gen_random_uuid|uuid_generate_v[14])\(\)", re.IGNORECASE)
_REPLACED = re.compile(rf"""--.*|'[^']*'|"[^"]*"|(?P<clock>{CLOCK.pattern})|(?P<guid>{GUID.pattern})""", re.IGNORECASE)
_TYPES = {"localtimestamp": "timestamp", "current_date": "date"}
_DEFINITIONS = """
    WITH own AS (SELECT oid FROM pg_namespace WHERE nspname <> ALL (%s) AND nspname !~ '^(pg_|information_schema$)')
    SELECT format('ALTER TABLE ONLY %%s ALTER %%I SET DEFAULT %%s',
        adrelid::regclass, attname, pg_get_expr(adbin, adrelid))
    FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) JOIN pg_class c ON c.oid = adrelid
    WHERE relnamespace IN (TABLE own) AND attgenerated = '' AND pg_has_role(relowner, 'USAGE')
    UNION ALL
    SELECT pg_get_functiondef(p.oid) FROM pg_proc p
    WHERE pronamespace IN (TABLE own) AND prokind IN ('f', 'p') AND pg_has_role(proowner, 'USAGE')
        AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (p.tableoid, p.oid, 'e'))"""


def replace_real_clock(copy: Connection) -> None:
    """Random UUIDs too, which then are those that SYS_GUID gives in the simulation."""
    with copy.transaction():
        copy.execute("SET LOCAL check_function_bodies = off")
        for (definition,) in copy.execute(_DEFINITIONS, [[*schemas_in(definitions()), "orajobs_verify"]]).fetchall():
            if (virtual := _REPLACED.sub(_virtual, definition)) != definition:
                copy.execute(virtual.encode())


def _virtual(found: re.Match[str]) -> str:
    if found["clock"]:
        return (
            f"CAST(orajobs.now() AS {_TYPES.get((found['word'] or '').lower(), 'timestamptz')}{found['digits'] or ''})"
        )
    return "CAST(encode(orajobs.sys_guid(), 'hex') AS uuid)" if found["guid"] else found[0]
