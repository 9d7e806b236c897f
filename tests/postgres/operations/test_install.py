"""Installing and removing the support library, as a database owner who is no superuser."""

from pathlib import Path

import psycopg
import pytest
from commands import orajobs
from workers import rows

from orajobs.translator.postgres.library import load_order
from orajobs.translator.postgres.library.install import library_script
from orajobs.translator.postgres.library.version import VERSION

SETTINGS = "SELECT name, value FROM orajobs.setting ORDER BY 1"
SCHEMAS = "SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_|^information' ORDER BY 1"


def test_each_file_is_loaded_once():
    folder = Path(load_order.__file__).parent
    listed = [part for part in load_order.LOAD_ORDER if isinstance(part, str)]
    files = [path for path in folder.rglob("*.sql") if path.parent.name not in ("installing", "migrations")]
    assert sorted(listed) == sorted(path.relative_to(folder).as_posix() for path in files)


def test_installing_again_keeps_jobs_and_settings_even_as_a_superuser(empty_dsn):
    options = "--zone=asia/seoul", "--profile=o2", "--user=shop", "--failure-threshold=5"
    assert orajobs("install", "--postgres", empty_dsn, *options).status == 0
    rows(empty_dsn, "CALL dbms_job.submit(NULL, 'some_procedure'); DROP PROCEDURE dbms_job.remove")
    assert orajobs("install", "--postgres", empty_dsn.replace("user=app", "user=postgres")).status == 0

    settings = {
        "failure_threshold": "5",
        "profile": "o2",
        "user": "SHOP",
        "version": str(VERSION),
        "zone": "Asia/Seoul",
    }
    assert dict(rows(empty_dsn, SETTINGS)) == settings
    assert rows(empty_dsn, "SELECT job, log_user FROM user_jobs") == [(1, "SHOP")]
    assert rows(empty_dsn, "SELECT proowner::regrole::text FROM pg_proc WHERE oid = 'dbms_job.remove'::regproc") == [
        ("app",)
    ]

    refused = orajobs("install", "--postgres", empty_dsn, "--zone=UTC", "--failure-threshold=21")
    assert (refused.status, dict(rows(empty_dsn, SETTINGS))) == (2, settings)
    assert "3 to 20" in refused.err


def test_an_upgrade_in_the_callers_transaction_keeps_its_settings_and_ends_with_it(first_dsn):
    settings = "SELECT name, setting FROM pg_settings UNION ALL SELECT 'role', current_user ORDER BY 1"
    version = "SELECT orajobs.setting('version')::integer"
    with psycopg.connect(first_dsn.replace("user=app", "user=postgres")) as connection:
        connection.execute("SET search_path = 'a b', public; SET LOCAL lock_timeout = '1min'; DO 'BEGIN END'")
        before = connection.execute(settings).fetchall()
        connection.execute(library_script(own_transaction=False))
        assert connection.execute(settings).fetchall() == before
        assert connection.execute(version).fetchall() == [(VERSION,)]
        connection.rollback()
    assert rows(first_dsn, version) == [(1,)]


def test_anothers_schema_of_the_same_name_is_left_alone(empty_dsn):
    rows(empty_dsn, "CREATE SCHEMA dbms_job")
    assert "needs these schemas for itself: dbms_job" in orajobs("install", "--postgres", empty_dsn).err
    orajobs("install", "--postgres", empty_dsn, "--uninstall")
    assert rows(empty_dsn, SCHEMAS) == [("dbms_job",), ("public",)]


def test_uninstalling_removes_the_library_but_nothing_of_the_users(library_dsn):
    rows(library_dsn, "CREATE TABLE t (made timestamp DEFAULT orajobs.sysdate()); CREATE VIEW v AS TABLE user_jobs")
    done = orajobs("install", "--postgres", library_dsn, "--uninstall")
    assert done.status == 2
    assert "column made of table t" in done.err
    assert "view v" in done.err

    rows(library_dsn, "ALTER TABLE t ALTER made DROP DEFAULT; DROP VIEW v")
    assert orajobs("install", "--postgres", library_dsn, "--uninstall").status == 0
    assert rows(library_dsn, SCHEMAS) == [("public",)]
    assert rows(library_dsn, "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace") == [("t",)]


def test_the_triggers_that_only_serve_the_library_go_with_it(cluster, library_dsn):
    script = """
        CREATE TABLE t (v NUMBER, n NUMBER);
        CREATE MATERIALIZED VIEW m REFRESH COMPLETE ON COMMIT AS SELECT v FROM t;
        CREATE TRIGGER tr BEFORE UPDATE ON t FOR EACH ROW BEGIN IF UPDATING('V') THEN :NEW.n := 1; END IF; END;"""
    cluster.psql(library_dsn, orajobs("translate", "-", "--to", "postgres", "--no-library", stdin=script).out)
    done = orajobs("install", "--postgres", library_dsn, "--uninstall")
    assert done.status == 0, done.err
    assert rows(library_dsn, "SELECT tgname FROM pg_trigger WHERE NOT tgisinternal AND tgname NOT LIKE 'm%'") == [
        ("tr",)
    ]


def test_a_schema_that_an_older_library_lacked_stays_the_users(cluster, first_library, empty_dsn):
    cluster.psql(empty_dsn, first_library)
    rows(empty_dsn, "CREATE SCHEMA dbms_credential CREATE TABLE vault (n text)")
    assert "needs these schemas for itself: dbms_credential" in orajobs("install", "--postgres", empty_dsn).err
    assert orajobs("install", "--postgres", empty_dsn, "--uninstall").status == 0
    assert rows(empty_dsn, SCHEMAS) == [("dbms_credential",), ("public",)]
    assert rows(empty_dsn, "TABLE dbms_credential.vault") == []


@pytest.mark.parametrize(
    "damage",
    [
        "DROP VIEW public.user_jobs",
        "DROP VIEW orajobs.user_tables",
        "DROP PROCEDURE dbms_random.seed(numeric)",
        "CREATE OR REPLACE PROCEDURE dbms_output.put_line(a text) LANGUAGE sql AS ''",
    ],
)
def test_installing_again_mends_what_was_dropped_or_edited(library_dsn, damage):
    parts = "SELECT orajobs.parts('{orajobs, dbms_random, dbms_output}') ORDER BY 1"
    whole = rows(library_dsn, parts)
    rows(library_dsn, damage)
    assert rows(library_dsn, parts) != whole
    assert orajobs("install", "--postgres", library_dsn).status == 0
    assert rows(library_dsn, parts) == whole
