"""The scripts that install, upgrade and remove the support library."""

from collections.abc import Iterable
from functools import cache

from orajobs.grammars.lexer.lexemes import string_literal
from orajobs.translator.postgres.library.definitions import Definition, definitions, reached_by, schemas_in
from orajobs.translator.postgres.library.generated import read
from orajobs.translator.postgres.library.version import MIGRATIONS, RETIRED, VERSION

_OURS = """(obj_description(oid, 'pg_namespace') IS NOT DISTINCT FROM 'orajobs'
        OR to_regclass('orajobs.object') IS NOT NULL
        AND (nspname <> 'dbms_credential' OR to_regclass('orajobs.migration') IS NOT NULL))"""
"""A schema of the library's has a mark, or else came with the scheduler's tables or with the ledger."""
_IS_INTACT = "NOT EXISTS (TABLE orajobs.inventory EXCEPT SELECT orajobs.parts(schemas))"

# The texts are variables, or every error would quote them all as its context.
_LOAD_WHOLE = """\
    CREATE SCHEMA IF NOT EXISTS orajobs;

{upgrader}
DECLARE
retired text[] := {retired};
migrations text[] := ARRAY[{migrations}];
definitions text[] := ARRAY[{statements}];
BEGIN
    CALL orajobs.upgrade(schemas, installed, migrations, retired, definitions);
END;"""

_LOAD_PART = """\
    IF installed < {version} THEN
        RAISE 'this database has version % of the support library, which is older', installed
        USING HINT = 'Run orajobs install first.';
    END IF;
{definitions}"""

_OWN_TRANSACTION = "BEGIN ISOLATION LEVEL READ COMMITTED;", "COMMIT;"
_CALLERS_TRANSACTION = (
    """\
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
DO $$ BEGIN
    PERFORM set_config('orajobs.outer_settings', jsonb_object_agg(name, setting)::text, true)
    FROM unnest('{role, search_path, client_min_messages, quote_all_identifiers, statement_timeout, lock_timeout,
        transaction_timeout}'::text[]) AS name, current_setting(name, true) AS setting
    WHERE setting IS NOT NULL;
END $$;""",
    """\
DO $$ BEGIN
    PERFORM set_config(key, value, true) FROM jsonb_each_text(current_setting('orajobs.outer_settings')::jsonb);
    RESET orajobs.outer_settings;
END $$;""",
)
"""What SET LOCAL changes would last until the caller commits, so it is put back."""


def library_script(
    *,
    zone: str | None = None,
    user: str | None = None,
    profile: str | None = None,
    failure_threshold: int | None = None,
    only_for: str | None = None,
    own_transaction: bool = True,
) -> str:
    """SQL that installs or upgrades the library, and leaves a current one alone.

    A setting that is not given keeps its value. With `only_for`, it has just what that script needs.
    Without `own_transaction`, it runs in the caller's, which must be READ COMMITTED.
    """
    settings = {"zone": zone, "user": user, "profile": profile, "failure_threshold": failure_threshold}
    calls = "".join(
        f"CALL orajobs.configure('{name}', {string_literal(str(value))});\n"
        for name, value in settings.items()
        if value
    )
    frame = _OWN_TRANSACTION if own_transaction else _CALLERS_TRANSACTION
    if only_for is None or (part := reached_by(f"{only_for}\n{calls}\norajobs.setting")) is None:
        return _script(definitions(), "It keeps jobs and their history.", _IS_INTACT, _whole(), calls, frame)
    return _script(part, "These are the parts that this script needs.", "true", _part(part), calls, frame)


def uninstall_script() -> str:
    return read("installing/uninstall.sql").format(schemas=_array(schemas_in(definitions())), ours=_OURS)


def _script(
    chosen: list[Definition], scope: str, is_intact: str, loading: str, settings: str, frame: tuple[str, str]
) -> str:
    opening, closing = frame
    return read("installing/install.sql").format(
        version=VERSION,
        scope=scope,
        schemas=_array(schemas_in(chosen)),
        ours=_OURS,
        names=_array(dict.fromkeys(name for definition in chosen for name in definition.names)),
        is_intact=is_intact,
        loading=loading,
        settings=settings,
        opening=opening,
        closing=closing,
    )


@cache
def _whole() -> str:
    return _LOAD_WHOLE.format(
        upgrader="\n".join(read(f"installing/{name}.sql") for name in ("replacing", "upgrading")),
        migrations=",\n".join(f"['{each.version}', '{each.name}', {_quoted(each.text)}]" for each in MIGRATIONS),
        retired=_array(RETIRED),
        statements=",\n".join(_quoted(statement) for each in definitions() for statement in each.statements),
    )


def _part(chosen: list[Definition]) -> str:
    """What is there already is the same, and may be in use."""
    blocks = (f"IF missing && {_array(each.names)} THEN EXECUTE {_quoted(each.text)}; END IF;" for each in chosen)
    return _LOAD_PART.format(version=VERSION, definitions="\n".join(blocks))


def _quoted(statement: str) -> str:
    return f"$library$\n{statement.strip()}$library$"


def _array(items: Iterable[str]) -> str:
    return "'{" + ", ".join(f'"{item}"' if "(" in item else item for item in items) + "}'::text[]"
