"""Upgrades of the support library, as a database owner who is no superuser."""

import hashlib
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from commands import orajobs
from workers import eventually, rows, run_due, run_virtually, worker

from orajobs.translator.postgres.library.install import library_script
from orajobs.translator.postgres.library.version import MIGRATIONS, VERSION

STORED = Path(__file__).with_name("stored")
LEDGER = "SELECT version, name FROM orajobs.migration ORDER BY 1"
# Replacing a routine or a view, or writing a row, gives it a new xmin.
UNTOUCHED = """
    SELECT md5(string_agg(xmin::text, ' ')) FROM (
        SELECT xmin FROM pg_proc UNION ALL SELECT xmin FROM pg_rewrite UNION ALL SELECT xmin FROM pg_namespace
        UNION ALL SELECT xmin FROM orajobs.setting UNION ALL SELECT xmin FROM orajobs.object) AS everything"""
# It reads a view, waits for as long as the test holds lock 1, and then reads another.
READER = """
    CALL dbms_scheduler.create_job('reader', 'PLSQL_BLOCK', $$
        PERFORM FROM user_scheduler_jobs; PERFORM pg_advisory_lock(1); PERFORM FROM user_jobs;$$, enabled => true)"""
WAITING = """
    SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"""


def install(dsn, *options):
    done = orajobs("install", "--postgres", dsn, *options)
    assert done.status == 0, done.err
    return done


def schema(cluster, dsn):
    dump = subprocess.run([cluster.binaries / "pg_dump", "-s", dsn], capture_output=True, text=True, check=True).stdout
    return [line for line in dump.splitlines() if not line.startswith("\\")]


def test_every_change_of_the_library_has_a_version():
    """Or a script could not tell an older library from its own.

    If this fails and the last version is released, add a migration, even an empty one. Then record the digest.
    """
    recorded = dict(re.findall(r"^(\d+) (\w+)$", (STORED / "digests.txt").read_text(), re.MULTILINE))
    assert recorded.get(str(VERSION)) == hashlib.sha256(library_script().encode()).hexdigest()[:16]
    assert [each.version for each in MIGRATIONS] == list(range(2, VERSION + 1))


def test_an_upgrade_gives_the_schema_of_a_first_install(cluster, first_library, empty_dsn, library_dsn):
    cluster.psql(empty_dsn, first_library)
    assert install(empty_dsn).err == ""
    assert schema(cluster, empty_dsn) == schema(cluster, library_dsn)
    assert rows(empty_dsn, LEDGER) == rows(library_dsn, LEDGER) == [each[:2] for each in MIGRATIONS]


def test_jobs_history_and_grants_stay_and_old_translations_run(cluster, first_dsn):
    cluster.execute("CREATE ROLE ursula LOGIN; CREATE ROLE victor LOGIN")
    ursula, victor = (first_dsn.replace("user=app", f"user={name}") for name in ("ursula", "victor"))
    rows(
        first_dsn,
        """
        CALL orajobs.grant('CREATE JOB', 'ursula'); CALL orajobs.grant('ALTER', 'ursula', 'nightly');
        GRANT SELECT ON orajobs.visible_log TO ursula; REVOKE SELECT ON orajobs.runs FROM PUBLIC""",
    )
    rows(first_dsn, "CALL dbms_scheduler.run_job('nightly', false)")
    rows(
        ursula,
        "CALL dbms_scheduler.create_job('hers', 'PLSQL_BLOCK', 'null;', 0, NULL, 'FREQ=YEARLY', enabled => true)",
    )
    run_due(first_dsn)
    run_due(ursula)
    views = [
        (first_dsn, "TABLE orajobs.runs ORDER BY run_id"),
        (first_dsn, "TABLE user_jobs"),
        (first_dsn, "TABLE my_jobs"),
        (ursula, "SELECT job_name, role::text, next_run_date, run_count FROM orajobs.jobs ORDER BY 1"),
        (ursula, "SELECT job_name, role::text, status FROM orajobs.visible_log ORDER BY id"),
    ]
    before = [rows(*view) for view in views]
    assert [job[:2] for job in before[3]] == [("HERS", "ursula"), ("NIGHTLY", "app")]

    assert install(first_dsn).err == ""
    assert [rows(*view) for view in views] == before
    assert rows(victor, "TABLE orajobs.jobs") == []
    assert rows(victor, "SELECT has_table_privilege('orajobs.runs', 'SELECT')") == [(False,)]
    rows(ursula, "CALL dbms_scheduler.drop_job('hers'); CALL dbms_scheduler.create_job('new', 'PLSQL_BLOCK', 'null;')")

    rows(first_dsn, "INSERT INTO orders (id, net, parts) VALUES (3, 1, 8)")
    run_virtually(first_dsn, datetime(2100, 1, 4, tzinfo=UTC), "1d")
    assert [line for (line,) in rows(first_dsn, "SELECT line FROM journal ORDER BY id")] == [
        *("1: order 001   3.50", "2: order 2 gave -1476"),
        *("1: order 2 gave -1476", "2: order 003   0.13", "1: report for 29 February"),
    ]
    assert rows(first_dsn, "SELECT output FROM orajobs.runs WHERE step = 'ONE'") == [("1 billed",)]


def test_the_tables_of_version_1_keep_their_jobs_and_history(cluster, empty_dsn):
    cluster.psql(empty_dsn, (STORED / "tables-1.sql").read_text() + orajobs("install", "--print").out)
    history = "SELECT job_name, step, status, started FROM orajobs.runs ORDER BY run_id"
    run_virtually(empty_dsn, datetime(2025, 1, 7, tzinfo=UTC), "1d")
    assert rows(empty_dsn, history) == [
        (job, step, status, datetime(2025, 1, day, hour, tzinfo=UTC))
        for day in (6, 7)
        for job, step, status, hour in (
            ("NIGHTLY", None, "SUCCEEDED", 1),
            ("DBMS_JOB$_1", None, "SUCCEEDED", 5),
            ("CHAINED", None, "SUCCEEDED", 8),
            ("CHAINED", "ONE", "FAILED", 8),
        )
    ]


def test_changed_signatures_and_views_keep_their_grants_and_their_users(cluster, first_dsn):
    cluster.execute("CREATE ROLE wanda")
    rows(
        first_dsn,
        """
        -- As an older library might have had them.
        DROP FUNCTION orajobs.quoted, orajobs.last_day(timestamp) CASCADE;
        CREATE FUNCTION orajobs.quoted(a text, b text) RETURNS text RETURN a || b;
        CREATE FUNCTION orajobs.last_day(moment timestamp) RETURNS date RETURN moment::date;
        ALTER VIEW orajobs.jobs RENAME overdue TO late;
        ALTER VIEW orajobs.user_jobs RENAME what TO how;
        ALTER VIEW public.user_jobs RENAME what TO how;
        ALTER VIEW orajobs.user_tables RENAME status TO state;

        REVOKE EXECUTE ON FUNCTION orajobs.last_day(timestamp) FROM PUBLIC;
        GRANT INSERT ON orajobs.jobs TO wanda WITH GRANT OPTION;
        CREATE VIEW fits WITH (security_barrier) AS SELECT job FROM user_jobs;
        CREATE VIEW misfit AS SELECT job_name, late FROM orajobs.jobs;
        CREATE VIEW on_a_table AS SELECT name, role FROM orajobs.object WHERE kind = 'CHAIN';
        CREATE TABLE labels (label text DEFAULT orajobs.quoted('a', 'b'))""",
    )
    warnings = install(first_dsn).err
    assert re.findall(r"(\S+ \S+) depends on", warnings) == ["table public.labels", "view public.misfit"]
    assert "public.on_a_table" in warnings
    assert rows(first_dsn, "SELECT orajobs.quoted('a', 'b'), (SELECT count(what) FROM user_jobs)") == [('"a"."b"', 1)]
    assert rows(first_dsn, "INSERT INTO labels DEFAULT VALUES RETURNING label") == [("ab",)]
    assert [len(rows(first_dsn, f"TABLE {view}")) for view in ("fits", "misfit", "on_a_table")] == [1, 2, 1]
    kept = """
        SELECT has_table_privilege('wanda', 'orajobs.jobs', 'INSERT WITH GRANT OPTION'),
            has_function_privilege('wanda', 'orajobs.last_day(timestamp)', 'EXECUTE'),
            (SELECT reloptions FROM pg_class WHERE relname = 'fits')"""
    assert rows(first_dsn, kept) == [(True, False, ["security_barrier=true"])]

    rows(
        first_dsn, "DROP TABLE labels, orders; DROP VIEW fits, misfit, on_a_table, my_jobs; DROP SCHEMA billing CASCADE"
    )
    install(first_dsn, "--uninstall")
    assert rows(first_dsn, "SELECT nspname FROM pg_namespace WHERE nspname ~ '^(orajobs|dbms)'") == []


def test_no_role_gains_or_loses_rights(cluster, first_dsn):
    cluster.execute("CREATE ROLE xavier LOGIN; CREATE ROLE gone")
    rows(first_dsn, "CALL orajobs.grant('CREATE ANY JOB', 'gone'); CALL orajobs.grant('CREATE JOB', 'xavier')")
    rows(first_dsn, "ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON ROUTINES FROM PUBLIC")
    cluster.execute("DROP ROLE gone")
    install(first_dsn)
    cluster.execute("CREATE ROLE yvonne LOGIN")
    rows(first_dsn, "CALL orajobs.grant('CREATE JOB', 'yvonne')")
    for role in ("xavier", "yvonne"):
        dsn = f"{first_dsn} user={role}"
        assert rows(dsn, "TABLE orajobs.jobs") == []
        rows(dsn, library_script() + "CALL dbms_job.submit(NULL, 'null;')")
        run_due(dsn)
        assert rows(dsn, "SELECT status FROM orajobs.runs") == [("SUCCEEDED",)]


def test_what_cannot_follow_a_changed_table_is_named(first_dsn):
    rows(first_dsn, "CREATE MATERIALIZED VIEW tally AS SELECT role, count(*) FROM orajobs.log GROUP BY 1")
    assert "instead: materialized view public.tally" in orajobs("install", "--postgres", first_dsn).err


def test_an_upgrade_that_fails_changes_nothing(cluster, first_dsn):
    before = schema(cluster, first_dsn)
    assert orajobs("install", "--postgres", first_dsn, "--user=other").status == 2
    assert schema(cluster, first_dsn) == before


@pytest.mark.parametrize("setting", ["ON_ERROR_STOP=on", "ON_ERROR_STOP=off", "ON_ERROR_ROLLBACK=on"])
def test_a_script_of_the_first_release_is_refused(cluster, first_library, library_dsn, setting):
    before = rows(library_dsn, UNTOUCHED)
    command = [cluster.binaries / "psql", "-Xq", "-v", setting, library_dsn]
    done = subprocess.run(command, input=first_library, text=True, capture_output=True)
    assert "which is newer" in done.stderr
    assert rows(library_dsn, UNTOUCHED) == before


def test_a_newer_library_is_left_alone_and_stops_a_worker_after_its_runs(library_dsn):
    rows(library_dsn, "CALL dbms_job.submit(NULL, 'PERFORM pg_advisory_lock(1);')")
    with psycopg.connect(library_dsn, autocommit=True) as gate, worker(library_dsn, "--concurrency=2") as process:
        gate.execute("SELECT pg_advisory_lock(1)")
        eventually(library_dsn, WAITING, [(1,)])
        gate.execute("UPDATE orajobs.setting SET value = '999' WHERE name = 'version'")
        gate.execute("CALL dbms_job.submit(NULL, 'null;')")
        before = rows(library_dsn, UNTOUCHED)
        done = orajobs("install", "--postgres", library_dsn)
        assert (done.status, "newer" in done.err, rows(library_dsn, UNTOUCHED)) == (2, True, before)
        gate.close()
        assert process.wait(30) == 2
        assert "version 999, which is newer. Upgrade orajobs" in process.log().splitlines()[-1]
    assert rows(library_dsn, "SELECT job_name, status FROM orajobs.runs") == [("DBMS_JOB$_1", "SUCCEEDED")]


def test_a_worker_asks_for_the_upgrade(first_dsn):
    with worker(first_dsn) as process:
        assert process.wait(30) == 2
        assert "has version 1: run `orajobs install`" in process.log()


def test_a_load_does_not_touch_a_current_library(cluster, library_dsn):
    script = orajobs("translate", "-", "--to=postgres", "--zone=UTC", stdin="CREATE TABLE t (n NUMBER);").out
    before = rows(library_dsn, UNTOUCHED)
    with psycopg.connect(library_dsn) as reader:
        reader.execute("TABLE user_scheduler_jobs; TABLE orajobs.user_tables; SELECT FROM orajobs.setting FOR UPDATE")
        cluster.psql(f"{library_dsn} options=-clock_timeout=5s", script)
    assert rows(library_dsn, UNTOUCHED) == before


def test_an_upgrade_waits_for_a_job_and_lets_the_others_run(first_dsn):
    with ThreadPoolExecutor() as threads, psycopg.connect(first_dsn, autocommit=True) as gate:
        gate.execute(f"SELECT pg_advisory_lock(1); {READER}")
        reading = threads.submit(run_due, first_dsn)
        eventually(first_dsn, WAITING, [(1,)])
        impatient = orajobs("install", "--postgres", f"{first_dsn} options=-clock_timeout=200")
        [(pid,)] = rows(first_dsn, "SELECT pid FROM orajobs.runs")
        assert (impatient.status, f"{pid} (app)" in impatient.err) == (2, True)

        upgrades = [threads.submit(rows, first_dsn, library_script()) for _ in range(2)]
        eventually(first_dsn, WAITING, [(2,)])
        for _ in range(10):
            rows(first_dsn, "CALL dbms_job.submit(NULL, 'PERFORM FROM user_scheduler_jobs;')")
            run_due(first_dsn)
        assert not any(upgrade.done() for upgrade in upgrades)
        gate.close()
        for each in (reading, *upgrades):
            each.result(60)
    assert rows(first_dsn, "SELECT status, count(*) FROM orajobs.runs GROUP BY 1") == [("SUCCEEDED", 11)]
    assert rows(first_dsn, LEDGER) == [each[:2] for each in MIGRATIONS]


def test_runs_that_began_before_an_upgrade_end_after_it(first_dsn):
    """One session calls the library as a worker of the first release did, and the other as its slots did."""

    def work():
        with psycopg.connect(first_dsn, autocommit=True) as session:
            [(run,)] = session.execute("CALL orajobs.claim(NULL)")
            session.execute("CALL orajobs.perform(%s, NULL, NULL)", [run])

    action = "CALL billing.note(''before''); PERFORM orajobs.sysdate(), pg_advisory_lock_shared(1); billing.bill;"
    with ThreadPoolExecutor() as threads, psycopg.connect(first_dsn, autocommit=True) as gate:
        gate.execute(
            "SELECT pg_advisory_lock(1)" + f"; CALL dbms_job.submit(NULL, '{action}', NULL, 'SYSDATE + 1')" * 2
        )
        sessions = [threads.submit(work), threads.submit(run_due, first_dsn)]
        eventually(first_dsn, WAITING, [(2,)])
        install(first_dsn)
        run_due(first_dsn)
        gate.close()
        for session in sessions:
            session.result(60)
    assert rows(first_dsn, "SELECT status FROM orajobs.runs") == [("SUCCEEDED",)] * 2
    assert rows(first_dsn, "SELECT count(*) FROM user_jobs WHERE next_date > now()") == [(3,)]


def test_deploy_upgrades_the_library_and_its_dry_run_does_not(cluster, first_library, empty_dsn):
    cluster.psql(empty_dsn, first_library)
    rows(empty_dsn, "CALL dbms_job.submit(NULL, 'NULL;', now() + interval '1 day')")
    script = "DECLARE n NUMBER; BEGIN DBMS_JOB.SUBMIT(n, 'COMMIT;', SYSDATE + 1); COMMIT; END;\n/\n"
    plan = orajobs("deploy", "-", "--postgres", empty_dsn, "--dry-run", stdin=script)
    assert plan.out.startswith("~ change  library  orajobs\n+ create  job      APP.DBMS_JOB$_2\n")
    assert rows(empty_dsn, "SELECT orajobs.setting('version')") == [("1",)]
    assert orajobs("deploy", "-", "--postgres", empty_dsn, stdin=script).status == 0
    assert rows(empty_dsn, "SELECT job::integer, what FROM user_jobs ORDER BY 1") == [(1, "NULL;"), (2, "COMMIT;")]
