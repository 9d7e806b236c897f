"""The night of the move: from ora2pg's tables to running jobs, and from Oracle's last dump to the way back."""

import subprocess
from datetime import UTC, datetime
from shutil import copytree

from applications import NOTES, block, folder, job, note, procedure
from commands import CORPUS
from commands import orajobs as command
from deployments import deployed, done, told
from workers import eventually, rows, run_due, worker

import orajobs

JOBS = "SELECT job_name, state, run_count::integer, next_run_date FROM user_scheduler_jobs ORDER BY 1"
SUCCEEDED = (
    "SELECT count(*) FROM user_scheduler_job_run_details WHERE status = 'SUCCEEDED' AND job_name = 'SEND_INVOICES'"
)


def test_the_estate_goes_onto_ora2pgs_tables_and_is_deployed_again(cluster, empty_dsn, tmp_path):
    scripts = copytree(CORPUS / "estate/scripts", tmp_path / "scripts")
    folder(tmp_path, {"ora2pg.conf": "PG_VERSION 15\nPG_NUMERIC_TYPE 1\nPG_INTEGER_TYPE 1\nDEFAULT_NUMERIC bigint\n"})
    converting = [
        "ora2pg",
        "-q",
        "-c",
        "ora2pg.conf",
        "-t",
        "TABLE",
        "-i",
        scripts / "schema/tables.sql",
        "-o",
        "tables.sql",
    ]
    subprocess.run(converting, cwd=tmp_path, check=True, capture_output=True)
    cluster.psql(empty_dsn, "CREATE SCHEMA app;\n" + (tmp_path / "tables.sql").read_text())
    rows(
        empty_dsn,
        """INSERT INTO app.meters VALUES (1, 0.0021), (2, 0.0035), (3, 0);
        INSERT INTO readings VALUES (1, '2025-01-01', 3500, 'N'), (2, '2025-01-01', 1001, 'N'),
            (3, '2025-01-01', 9, 'N')""",
    )
    types = (
        "SELECT string_agg(DISTINCT data_type, ', ') FROM information_schema.columns WHERE"
        " column_name IN ('amount', 'litres')"
    )
    assert rows(empty_dsn, types) == [("bigint, double precision, integer",)]
    assert rows(empty_dsn, "SELECT rolsuper FROM pg_roles WHERE rolname = current_user") == [(False,)]

    arguments = "deploy", scripts, "--postgres", empty_dsn, "--zone", "Europe/London"
    first = command(*arguments)
    assert (first.status, " table " in first.out) == (0, False)
    with worker(empty_dsn):
        rows(empty_dsn, "CALL dbms_scheduler.run_job('SEND_INVOICES', use_current_session => FALSE)")
        eventually(empty_dsn, SUCCEEDED, [(1,)])
        # 3500 * 0.0021, and 1001 * 0.0035 = 3.5035 in a NUMBER(10,2). An invoice of nothing breaks the table's check.
        assert rows(empty_dsn, "SELECT invoice_no, meter_id, amount FROM invoices ORDER BY 1") == [
            (1001, 1, 7.35),
            (1002, 2, 3.5),
        ]
        assert rows(empty_dsn, "SELECT note FROM job_notes") == [("meter 3: error -2290",)]

        rows(
            empty_dsn,
            "CALL dbms_scheduler.disable('POLL_METERS'); UPDATE orajobs.object SET run_count"
            " = 7 WHERE name = 'SEND_INVOICES'",
        )
        before, body = rows(empty_dsn, JOBS), scripts / "code/billing.pkb"
        body.write_text(body.read_text().replace("'meter '", "'account '"))
        second = command(*arguments)
        assert second.out.startswith("~ change  routine  APP.BILLING.SEND_INVOICES\n\nDeployed: 0 created, 1 changed")
        assert rows(empty_dsn, JOBS) == before
        rows(empty_dsn, "DELETE FROM readings WHERE meter_id < 3")
        rows(empty_dsn, "CALL dbms_scheduler.run_job('SEND_INVOICES', FALSE)")
        eventually(empty_dsn, SUCCEEDED, [(2,)])
    assert rows(empty_dsn, "SELECT note FROM job_notes ORDER BY 1") == [
        ("account 3: error -2290",),
        ("meter 3: error -2290",),
    ]


SCRIPT = (
    NOTES
    + procedure("a", note(1))
    + procedure("b", note(2))
    + job("a;")
    + block(
        "DBMS_JOB.SUBMIT(n, 'a;', SYSDATE + 1, 'SYSDATE + 1'); DBMS_JOB.SUBMIT(n, 'b;', SYSDATE + 1,"
        " 'SYSDATE + 7'); COMMIT;"
    )
)


def dumps(next_run, runs):
    return {
        "scheduler_jobs.csv": "OWNER,JOB_NAME,JOB_TYPE,JOB_ACTION,START_DATE,REPEAT_INTERVAL,"
        "ENABLED,NEXT_RUN_DATE,RUN_COUNT,FAILURE_COUNT\n"
        f"APP,J,PLSQL_BLOCK,BEGIN a; END;,2020-01-01 00:00:00 +00:00,FREQ=YEARLY,TRUE,{next_run} +00:00,{runs},3\n",
        "jobs.csv": "JOB,PRIV_USER,WHAT,NEXT_DATE,INTERVAL,BROKEN,FAILURES\n"
        "2,APP,a;,2040-07-01 12:00:00,SYSDATE + 1,N,2\n1,APP,b;,4000-01-01 00:00:00,SYSDATE + 7,Y,16\n",
    }


def test_a_dumps_state_carries_over_once(library_dsn, tmp_path):
    deployed(library_dsn, paths=folder(tmp_path, {"app.sql": SCRIPT}))
    result = deployed(library_dsn, paths=folder(tmp_path, dumps("2040-01-01 00:00:00", 41)))
    assert done(result) == {f"change job APP.{name}" for name in ("J", "DBMS_JOB$_1", "DBMS_JOB$_2")}
    assert any("FREQ=YEARLY" in message for message in told(result, "redefined"))
    numbered = "SELECT job::integer, what, broken, failures::integer, next_date::text FROM user_jobs ORDER BY 1"
    assert rows(library_dsn, numbered) == [
        (1, "b;", "Y", 16, "4000-01-01 00:00:00"),
        (2, "a;", "N", 2, "2040-07-01 12:00:00"),
    ]
    state = (
        "SELECT run_count::integer, failure_count::integer, next_run_date FROM user_scheduler_jobs WHERE job_name = 'J'"
    )
    assert rows(library_dsn, state) == [(41, 3, datetime(2040, 1, 1, tzinfo=UTC))]

    # The last dump shows a run that was due, and that Oracle did not make.
    assert done(deployed(library_dsn, paths=folder(tmp_path, dumps("2021-01-01 00:00:00", 42)))) == {"change job APP.J"}
    run_due(library_dsn)
    assert not done(deployed(library_dsn, paths=tmp_path))
    run_due(library_dsn)
    assert (rows(library_dsn, "TABLE notes"), rows(library_dsn, state)[0][0]) == ([("1",)], 43)


def test_a_job_that_runs_here_outlasts_its_dump_and_oracles_stopped_one(library_dsn, tmp_path):
    files = {"app.sql": SCRIPT, **dumps("2021-01-01 00:00:00", 42)}
    deployed(library_dsn, paths=folder(tmp_path, files))
    run_due(library_dsn)
    before = rows(library_dsn, JOBS)
    stopped = {name: text.replace("YEARLY,TRUE", "YEARLY,FALSE").replace(",N,", ",Y,") for name, text in files.items()}
    assert len(told(deployed(library_dsn, paths=folder(tmp_path, stopped)), "on-target")) == 2
    assert rows(library_dsn, JOBS) == before
    (tmp_path / "jobs.csv").unlink()
    deployed(library_dsn, paths=tmp_path)
    assert rows(library_dsn, JOBS) == before


def test_a_dump_that_is_put_back_does_not_take_a_job_back_in_time(library_dsn, tmp_path):
    script, dumped = (
        folder(tmp_path / "a", {"app.sql": SCRIPT}),
        folder(tmp_path / "b", dumps("2021-01-01 00:00:00", 42)),
    )
    deployed(library_dsn, paths=[script, dumped])
    for paths in ([script], [script, dumped]):
        run_due(library_dsn)
        deployed(library_dsn, paths=paths)
    run_due(library_dsn)
    assert rows(library_dsn, "SELECT run_count, note FROM user_scheduler_jobs, notes WHERE job_name = 'J'") == [
        (43, "1")
    ]


def test_a_single_run_that_oracle_has_made_since_is_not_made_again(library_dsn, tmp_path):
    code, header = NOTES + procedure("a", note(1)), "JOB,PRIV_USER,WHAT,NEXT_DATE,INTERVAL,BROKEN\n"
    staying = header + "1,APP,NULL;,2040-01-01 00:00:00,SYSDATE + 1,N\n"
    for jobs in (staying + "2,APP,a;,2021-01-01 00:00:00,null,N\n", staying):
        result = deployed(library_dsn, paths=folder(tmp_path, {"app.sql": code, "jobs.csv": jobs}))
    run_due(library_dsn)
    assert ("Oracle is taken to have run it" in told(result, "on-target")[0], rows(library_dsn, "TABLE notes")) == (
        True,
        [],
    )


def test_the_way_back_of_an_earlier_wave_is_not_overwritten(library_dsn, tmp_path):
    for name in ("FIRST", "SECOND"):
        deployed(library_dsn, job(name="FIRST") + job(name="SECOND"), job=name, oracle_scripts=tmp_path)
    assert {each.name: "'FIRST'" in each.read_text() for each in tmp_path.glob("start_*")} == {
        "start_jobs.sql": False,
        "start_jobs_1.sql": True,
    }


def test_oracles_scripts_name_exactly_the_jobs_that_were_deployed(library_dsn, tmp_path):
    source = folder(tmp_path / "app", {"app.sql": job(name="MOVES") + job(name="STAYS") + job("absent;", "BLOCKED")})
    deployed(library_dsn, paths=source, exclude="STAYS", oracle_scripts=source / "cutover")
    stop, start = ((source / "cutover" / name).read_text() for name in ("stop_jobs.sql", "start_jobs.sql"))
    assert all("'MOVES'" in text and "STAYS" not in text and "BLOCKED" not in text for text in (stop, start))
    assert not done(deployed(library_dsn, paths=source, job="MOVES", oracle_scripts=source / "cutover"))
    assert [each.name for each in orajobs.inspect(source).jobs if each.enabled] == ["MOVES", "STAYS", "BLOCKED"]
