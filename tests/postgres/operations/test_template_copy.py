"""The copy of a database's schema on which `verify --template` runs jobs."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.sql import SQL, Identifier

from orajobs.grammars.findings import InputError
from orajobs.translator.postgres.library.install import library_script
from orajobs.verification.postgres import template as template_module
from orajobs.verification.postgres.scratch import scratch_database
from orajobs.verification.postgres.template import copy_schema

OWNED = """
    CREATE EXTENSION citext;
    CREATE SCHEMA "Sales dept";
    CREATE TYPE mood AS ENUM ('good', 'bad');
    CREATE DOMAIN positive AS smallint CHECK (VALUE > 0);
    CREATE TABLE "Sales dept".items (
        id serial PRIMARY KEY, n positive, tag citext UNIQUE, mood mood, made timestamp DEFAULT orajobs.sysdate());
    CREATE TABLE parts (id integer NOT NULL CHECK (id > 0)) PARTITION BY RANGE (id);
    CREATE TABLE near_parts PARTITION OF parts FOR VALUES FROM (0) TO (10);
    CREATE INDEX ON parts (id);
    ALTER TABLE parts ENABLE ROW LEVEL SECURITY; CREATE POLICY small ON parts USING (id < 5);
    CREATE FUNCTION add_part() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        -- Copy it from 'items'.
        INSERT INTO parts VALUES (NEW.n); RETURN NEW;
    END $$;
    CREATE TRIGGER adds AFTER INSERT ON "Sales dept".items FOR EACH ROW EXECUTE FUNCTION add_part();
    CREATE FUNCTION total() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RETURN (SELECT n FROM public.totals); END';
    CREATE MATERIALIZED VIEW totals AS SELECT count(*) AS n FROM parts;
    CREATE MATERIALIZED VIEW doubled AS SELECT 2 * total() AS n;
    ALTER DEFAULT PRIVILEGES IN SCHEMA "Sales dept" GRANT SELECT ON TABLES TO PUBLIC;
    INSERT INTO "Sales dept".items (n) VALUES (1), (2);"""
OUTWARD = """
    CREATE EXTENSION dblink; CREATE EXTENSION postgres_fdw; CREATE EXTENSION file_fdw; CREATE EXTENSION moddatetime;
    CREATE SERVER far FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '{host}', dbname '{name}');
    CREATE USER MAPPING FOR PUBLIC SERVER far OPTIONS (user 'postgres', password 'hunter2');
    CREATE FOREIGN TABLE ledger (id integer OPTIONS (column_name 'id'), mood mood, "it's
SERVER " varchar(5) DEFAULT ';"') SERVER far OPTIONS (table_name 'ledger');
    CREATE FOREIGN TABLE far_parts PARTITION OF parts FOR VALUES FROM (10) TO (20)
        SERVER far OPTIONS (table_name 'ledger');
    CREATE VIEW entries AS SELECT id FROM ledger;
    CREATE VIEW linked AS SELECT * FROM dblink('{dsn}', 'TABLE ledger') AS t (id integer);
    CREATE FUNCTION post() RETURNS text LANGUAGE plpgsql
    AS $$ BEGIN RETURN dblink_exec('{dsn}', 'INSERT INTO ledger VALUES (1)'); END $$;
    CREATE MATERIALIZED VIEW posted AS SELECT post() WITH NO DATA;
    CREATE FUNCTION in_c(text, text) RETURNS text LANGUAGE c AS '$libdir/dblink', 'dblink_exec';
    CREATE PROCEDURE unload() LANGUAGE plpgsql AS $$ BEGIN COPY (SELECT 1) TO PROGRAM 'cat'; END $$;
    CREATE PROCEDURE relink() LANGUAGE plpgsql AS $$ BEGIN CREATE EXTENSION IF NOT EXISTS dblink; END $$;
    CREATE FUNCTION on_ddl() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END';
    CREATE EVENT TRIGGER watches ON ddl_command_end EXECUTE FUNCTION on_ddl();
    CREATE PUBLICATION news FOR TABLE near_parts;
    CREATE SUBSCRIPTION feed CONNECTION '{dsn}' PUBLICATION news WITH (connect = false, slot_name = NONE);
    CREATE TABLE "secret.*" (id integer PRIMARY KEY);
    CREATE VIEW secrets AS TABLE "secret.*";"""


def run(dsn, statement):
    with psycopg.connect(dsn, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description is not None else None


def name_of(dsn):
    return run(dsn, "SELECT current_database()")[0][0]


@contextmanager
def named_database(cluster, name, options=""):
    cluster.execute(SQL("CREATE DATABASE {} OWNER app TEMPLATE template0 " + options).format(Identifier(name)))
    try:
        yield make_conninfo(cluster.dsn(user="app"), dbname=name)
    finally:
        cluster.execute(SQL("DROP DATABASE {} WITH (FORCE)").format(Identifier(name)))


@pytest.fixture
def server(cluster):
    return cluster.dsn(user="app")


@pytest.fixture(scope="module")
def far(cluster):
    """Stands for a foreign server."""
    with cluster.database("postgres") as dsn:
        run(dsn, "CREATE TABLE ledger (id integer)")
        yield dsn


@pytest.fixture(scope="module")
def production(cluster, first_template, far):
    """It has the first release's library, with jobs."""
    with cluster.database("app", first_template) as dsn:
        run(dsn, OWNED)
        as_superuser = make_conninfo(dsn, user="postgres")
        run(as_superuser, OUTWARD.format(host=cluster.folder, name=name_of(far), dsn=far))
        run(as_superuser, "SELECT post()")
        yield dsn
        run(as_superuser, "DROP SUBSCRIPTION feed")


@pytest.fixture(scope="module", params=["app", "postgres"])
def copy(request, cluster, production):
    server, template = cluster.dsn(user=request.param), name_of(production)
    with scratch_database(server, template) as dsn:
        run(dsn, library_script())
        notes = copy_schema(server, template, dsn)
        yield SimpleNamespace(dsn=dsn, notes="\n".join(notes), is_superuser=request.param == "postgres")


def test_it_has_the_schema_and_no_rows(copy, production):
    assert run(copy.dsn, "SELECT (TABLE totals), (TABLE doubled), count(*) FROM parts") == [(0, 0, 0)]
    added = """INSERT INTO "Sales dept".items (n, tag) VALUES (7, 'a') RETURNING id, made IS NOT NULL"""
    assert run(copy.dsn, added) == [(1, True)]
    assert run(copy.dsn, "DELETE FROM near_parts RETURNING id") == [(7,)]
    with pytest.raises(psycopg.errors.UniqueViolation):
        run(copy.dsn, """INSERT INTO "Sales dept".items (n, tag) VALUES (1, 'A')""")
    with pytest.raises(psycopg.errors.CheckViolation):
        run(copy.dsn, "SELECT 0::positive")
    assert run(copy.dsn, "SELECT policyname FROM pg_policies WHERE tablename = 'parts'") == [("small",)]
    assert run(production, "TABLE near_parts") == [(1,), (2,)]


def test_all_of_it_belongs_to_the_role(copy):
    owners = (
        "SELECT DISTINCT pg_get_userbyid(relowner) = user FROM pg_class WHERE relnamespace = 'public'::regnamespace"
    )
    assert run(copy.dsn, owners) == [(True,)]


def test_it_has_the_deployed_routines_and_none_of_the_jobs(copy, production):
    assert run(production, "TABLE my_jobs")
    assert run(copy.dsn, "TABLE my_jobs") == []
    run(copy.dsn, "CALL billing.bill()")
    assert run(copy.dsn, "SELECT obj_description('billing'::regnamespace)") == [("Oracle package",)]
    assert "orajobs" not in copy.notes
    assert "already exists" not in copy.notes


def test_nothing_reaches_the_foreign_server(copy, far):
    assert run(copy.dsn, "INSERT INTO ledger VALUES (2, 'bad') RETURNING *") == [(2, "bad", ';"')]
    assert run(copy.dsn, "DELETE FROM entries RETURNING id") == [(2,)]
    run(copy.dsn, "INSERT INTO parts VALUES (15)")
    assert run(copy.dsn, "DELETE FROM far_parts RETURNING id") == [(15,)]
    for call in ("SELECT post()", f"SELECT in_c('{far}', 'TRUNCATE ledger')", "CALL unload()", "CALL relink()"):
        with pytest.raises(psycopg.errors.UndefinedFunction):
            run(copy.dsn, call)
    for catalog in ("foreign_data_wrapper", "foreign_server", "user_mappings", "publication", "event_trigger"):
        assert run(copy.dsn, f"SELECT FROM pg_{catalog}") == []
    assert run(copy.dsn, "SELECT count(subname) FROM pg_subscription") == [(1,)]
    # The one row is from the template's own call of post().
    assert run(far, "TABLE ledger") == [(1,)]


def test_it_names_what_it_left_out_or_disarmed(copy):
    for name in (
        *("extension dblink", "extension postgres_fdw", "extension file_fdw", "server far", "subscription feed"),
        *("publication news", "event trigger watches", "function public.in_c(", "procedure public.unload()"),
        *("view public.linked: function public.dblink(", "stands for foreign table public.ledger"),
        *("foreign table public.far_parts", "materialized view posted cannot be read"),
    ):
        assert name in copy.notes
    assert "hunter2" not in copy.notes
    assert "Sales dept" not in copy.notes


def test_what_the_role_may_not_have_is_skipped(copy):
    extensions = {name for (name,) in run(copy.dsn, "SELECT extname FROM pg_extension")}
    assert extensions == {"plpgsql", "citext"} | ({"moddatetime"} if copy.is_superuser else set())
    assert run(copy.dsn, "SELECT to_regclass('secrets') IS NOT NULL") == [(copy.is_superuser,)]
    for name in ("extension moddatetime", 'table public."secret.*"', "view public.secrets"):
        assert (name in copy.notes) != copy.is_superuser


def test_a_schema_that_only_has_a_name_of_the_librarys_is_copied(server, empty_dsn, library_dsn):
    run(empty_dsn, "CREATE SCHEMA dbms_output; CREATE FUNCTION dbms_output.theirs() RETURNS integer RETURN 1")
    assert copy_schema(server, name_of(empty_dsn), library_dsn) == []
    assert run(library_dsn, "SELECT dbms_output.theirs()") == [(1,)]


def test_a_current_library_is_left_out_in_silence(server, library_template, library_dsn):
    assert copy_schema(server, library_template, library_dsn) == []


def test_it_goes_around_a_lock(server, empty_dsn, monkeypatch):
    monkeypatch.setattr(template_module, "LOCK_SECONDS", 0.1)
    run(
        empty_dsn,
        """CREATE TABLE whole (id integer) PARTITION BY LIST (id); CREATE TABLE busy PARTITION OF whole DEFAULT;
        CREATE VIEW reader AS TABLE busy; CREATE TABLE free (); CREATE MATERIALIZED VIEW slow AS SELECT 1""",
    )
    with psycopg.connect(empty_dsn) as other, scratch_database(server) as scratch:
        other.execute("TRUNCATE busy; REFRESH MATERIALIZED VIEW slow")
        assert copy_schema(server, name_of(empty_dsn), scratch) == [
            "The copy lacks materialized view public.slow, table public.busy, table public.whole, view public.reader:"
            " another session's lock was in the way."
        ]
        assert run(scratch, "TABLE free") == []


def test_it_gives_up_on_a_lock_that_it_cannot_go_around(server, empty_dsn, monkeypatch):
    monkeypatch.setattr(template_module, "LOCK_SECONDS", 0.1)
    run(empty_dsn, "CREATE TABLE busy (); CREATE FUNCTION n() RETURNS bigint RETURN (SELECT count(*) FROM busy)")
    with psycopg.connect(empty_dsn) as other, scratch_database(server) as scratch:
        other.execute("TRUNCATE busy")
        with pytest.raises(InputError, match=r"another session has locked public\.busy"):
            copy_schema(server, name_of(empty_dsn), scratch)
        deadline = time.monotonic() + 5
        while run(server, "SELECT FROM pg_locks WHERE NOT granted"):
            assert time.monotonic() < deadline


@pytest.mark.parametrize(
    ("name", "options"),
    [("a=b", "ENCODING 'LATIN1' LOCALE 'C'"), ("""-x 'é' "%s\\""", "LOCALE_PROVIDER icu ICU_LOCALE 'sv'")],
)
def test_any_name_will_do_and_the_locale_and_search_path_carry_over(cluster, server, name, options):
    traits = """
        SELECT to_jsonb(d) - '{oid, datname, datfrozenxid, datminmxid}'::text[], current_setting('search_path')
        FROM pg_database d WHERE datname = current_database()"""
    with named_database(cluster, name, options) as dsn:
        run(dsn, SQL("""ALTER DATABASE {} SET search_path = "é, b", public""").format(Identifier(name)))
        run(dsn, 'CREATE SCHEMA "é, b" CREATE TABLE größe ()')
        with scratch_database(server, name) as scratch:
            assert copy_schema(server, name, scratch) == []
            assert run(scratch, traits) == run(dsn, traits)
            assert run(scratch, "TABLE größe") == []


def test_the_roles_own_search_path_in_the_template_carries_over(server, empty_dsn):
    run(empty_dsn, f"ALTER ROLE app IN DATABASE {name_of(empty_dsn)} SET search_path = mine")
    with scratch_database(server, name_of(empty_dsn)) as scratch:
        assert run(scratch, "SHOW search_path") == [("mine",)]


def test_a_template_that_cannot_be_used_is_named(cluster, server, empty_dsn):
    with cluster.database("postgres") as dsn:
        closed = name_of(dsn)
        cluster.execute(f"REVOKE CONNECT ON DATABASE {closed} FROM PUBLIC")
        reasons = {"nowhere": "no database", "\udcff": "no database", closed: "CONNECT", "template0": "not accept"}
        for name, reason in reasons.items():
            with pytest.raises(InputError, match=reason) as raised, scratch_database(server, name):
                pass
            assert repr(name) in str(raised.value)
            with pytest.raises(InputError, match=reason):
                copy_schema(server, name, empty_dsn)
    with pytest.raises(InputError, match="into itself"):
        copy_schema(server, name_of(empty_dsn), empty_dsn)


def use_programs(folder, monkeypatch, script):
    for program in ("pg_dump", "pg_restore"):
        (folder / program).write_text(f"#!/bin/sh\n{script.replace('PROGRAM', program)}\n")
        (folder / program).chmod(0o700)
    monkeypatch.setenv("PG_BIN", str(folder))


def test_a_missing_or_old_pg_dump_is_explained(server, empty_dsn, tmp_path, monkeypatch):
    monkeypatch.setenv("PG_BIN", str(tmp_path))
    with pytest.raises(InputError, match=r"needs pg_dump and pg_restore \d+ or later, and they were not found"):
        copy_schema(server, "postgres", empty_dsn)
    use_programs(tmp_path, monkeypatch, "echo 'PROGRAM (PostgreSQL) 14.9'")
    with pytest.raises(InputError, match="the newest here are version 14"):
        copy_schema(server, "postgres", empty_dsn)


def test_no_password_is_on_a_command_line(cluster, server, empty_dsn, tmp_path, monkeypatch):
    spying = f'echo "$@" >> {tmp_path}/words; echo "$PGPASSWORD" | cat - $PGSERVICEFILE >> {tmp_path}/private'
    use_programs(tmp_path, monkeypatch, f'{spying}; exec {cluster.binaries}/PROGRAM "$@"')
    secrets = " password=hunter2 sslpassword=hunter3"
    run(empty_dsn, "CREATE TABLE t ()")
    with scratch_database(server + secrets) as scratch:
        assert copy_schema(server + secrets, name_of(empty_dsn), scratch) == []
    words, private = (tmp_path / "words").read_text(), (tmp_path / "private").read_text()
    assert "hunter" not in words
    assert private.count("hunter2") == private.count("hunter3") == words.count("--dbname") == 2
