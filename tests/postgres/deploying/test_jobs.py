"""What a deploy does to jobs: at first, again, after an edit, and when they leave the input."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import count
from threading import Timer

import psycopg
import pytest
from applications import DAILY, MAIL, NOTES, block, cases, folder, job, note, package, procedure, unit
from commands import orajobs as command
from deployments import ZONE, deployed, done, dump, run, told
from workers import eventually, rows, run_due

import orajobs
from orajobs.deploying.deployment import Request, deploy

STATE = "SELECT enabled, run_count, next_run_date FROM user_scheduler_jobs WHERE job_name = 'J'"
NAMES = "SELECT job_name FROM user_scheduler_jobs ORDER BY 1"
NUMBERS = "SELECT job::integer, what FROM user_jobs ORDER BY 1"


def names(dsn):
    return [name for (name,) in rows(dsn, NAMES)]


def submitted(*whats):
    return "".join(block(f"DBMS_JOB.SUBMIT(n, '{what}', SYSDATE + 1, '{every}'); COMMIT;") for what, every in whats)


def test_a_dry_run_prints_the_plan_and_changes_nothing(empty_dsn, tmp_path):
    folder(tmp_path, {"jobs.sql": NOTES + procedure("p", note(1)) + job("p;")})
    before, arguments = dump(empty_dsn), ("deploy", tmp_path, "--postgres", empty_dsn, "--zone", ZONE)
    plan = command(*arguments, "--dry-run", "--format", "json")
    assert dump(empty_dsn) == before
    made = [("library", "orajobs"), ("table", "APP.NOTES"), ("routine", "APP.P"), ("job", "APP.J")]
    assert (plan.status, json.loads(plan.out)["changes"]) == (
        0,
        [{"action": "create", "kind": k, "name": n} for k, n in made],
    )
    assert json.loads(command(*arguments, "--format", "json").out)["changes"] == json.loads(plan.out)["changes"]
    before = dump(empty_dsn)
    assert command(*arguments) == (0, "No changes: 4 kept.\n", "")
    assert dump(empty_dsn) == before


def test_the_zone_is_never_assumed(empty_dsn):
    with pytest.raises(orajobs.InputError, match="--zone"):
        deployed(empty_dsn, job(), zone=None)
    deployed(empty_dsn, job())
    assert done(deployed(empty_dsn, job() + job(name="K"), zone=None)) == {"create job APP.K"}
    with pytest.raises(orajobs.InputError, match="have the zone Europe/Madrid, and these have UTC"):
        deployed(empty_dsn, job(), zone="UTC")


def test_jobs_that_need_a_person_are_left_out_with_their_code(library_dsn):
    text = NOTES + procedure("mails", MAIL) + job("mails;", "BAD") + job("absent;", "LACKING") + job(note(1))
    result = command("deploy", "-", "--postgres", library_dsn, "--zone", ZONE, stdin=text)
    assert result.status == 1
    assert "Left out\n  APP.BAD\n  APP.LACKING\n" in result.out
    assert names(library_dsn) == ["J"]
    assert rows(library_dsn, "SELECT to_regproc('mails')") == [(None,)]


def test_a_job_that_an_edit_blocks_stays_as_it_was(library_dsn):
    deployed(library_dsn, NOTES + procedure("p", note(1)) + job("p;"))
    result = deployed(library_dsn, NOTES + procedure("p", MAIL) + job("p;"), prune=True)
    assert (done(result), result.left_out) == (set(), ["APP.J"])
    assert run(library_dsn) == ["1"]


def test_a_table_that_is_there_is_not_filled_or_altered(library_dsn):
    rows(library_dsn, "CREATE TABLE t (a bigint); INSERT INTO t VALUES (5)")
    before = dump(library_dsn, "--table", "t")
    tables = """CREATE TABLE t (a NUMBER PRIMARY KEY); CREATE INDEX i ON t (a, 1); COMMENT ON TABLE t IS 'x';
        CREATE TABLE u (a NUMBER REFERENCES t, made DATE);
        INSERT INTO t VALUES (1); INSERT INTO u VALUES (1, SYSDATE);"""
    text = tables.replace("; ", ";\n") + "\n" + job("UPDATE t SET a = a + 1; INSERT INTO u (a) SELECT a FROM t;")
    result = deployed(library_dsn, text)
    assert dump(library_dsn, "--table", "t") == before
    assert "T is already on the target" in told(result, "left-out")[0]
    assert "One row may take the A" in told(result, "approximation")[0]
    rows(library_dsn, "DELETE FROM u")
    result = deployed(library_dsn, text.replace("made DATE", "made DATE NOT NULL"))
    assert (done(result), rows(library_dsn, "TABLE u")) == (set(), [])
    assert "APP.U has changed since deploy created public.u" in told(result, "on-target")[0]


def test_a_failure_leaves_everything_as_it_was(empty_dsn):
    rows(empty_dsn, "CREATE TYPE notes AS ENUM ()")
    before = dump(empty_dsn)
    with pytest.raises(orajobs.InputError, match=r"Nothing was changed: at the table APP\.NOTES"):
        deployed(empty_dsn, NOTES + job(note(1)))
    assert dump(empty_dsn) == before


def test_a_lost_connection_leaves_everything_as_it_was(empty_dsn):
    def cut_off(task, share):
        if task == "Deploying" and share > 0.8:
            rows(
                empty_dsn,
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname"
                " = current_database() AND application_name = 'orajobs'",
            )

    before = dump(empty_dsn)
    with pytest.raises(orajobs.InputError, match="Nothing was changed"):
        deploy(Request((), NOTES + job(note(1)), {"zone": ZONE}, empty_dsn, progress=cut_off))
    assert dump(empty_dsn) == before


def test_two_deploys_take_turns(empty_dsn, tmp_path):
    folder(tmp_path, {"jobs.sql": NOTES + job(note(1))})
    words = [sys.executable, "-m", "orajobs", "deploy", tmp_path, "--postgres", empty_dsn, "--zone", ZONE]
    with psycopg.connect(empty_dsn) as holder:
        holder.execute("SELECT pg_advisory_xact_lock(hashtext('orajobs install'))")
        both = [subprocess.Popen(words, stdout=subprocess.PIPE, text=True) for _ in range(2)]
        eventually(
            empty_dsn,
            "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()",
            [(2,)],
        )
    assert sorted(each.communicate()[0].splitlines()[-1][:8] for each in both) == ["Deployed", "No chang"]


@cases(
    "setup, message",
    {
        "a table": ("REVOKE UPDATE ON t FROM app", r"UPDATE on the table public\.t"),
        "a schema": ("REVOKE CREATE ON SCHEMA public FROM pg_database_owner", "CREATE on the schema public"),
        "a lock on rows": ("REVOKE UPDATE ON u FROM app", r"UPDATE on the table public\.u"),
        "a default's sequence": ("REVOKE ALL ON u_a_seq FROM app", "USAGE on the sequence"),
        "the database": ("REVOKE CREATE ON DATABASE {} FROM app", "CREATE on the database"),
    },
)
def test_a_missing_privilege_is_named(empty_dsn, setup, message):
    code = procedure("p", "UPDATE t SET a = 1; SELECT b INTO n FROM u FOR UPDATE; INSERT INTO u (b) VALUES (1);")
    rows(empty_dsn, "CREATE TABLE t (a int); CREATE TABLE u (a serial, b int)")
    rows(empty_dsn, setup.format(rows(empty_dsn, "SELECT current_database()")[0][0]))
    for dry_run in (True, False):
        with pytest.raises(orajobs.InputError, match=f"the role app lacks the privilege {message}"):
            deployed(empty_dsn, code + job("p;"), dry_run=dry_run)


def test_a_wrong_database_is_named_without_the_password(cluster):
    result = command("deploy", "-", "--postgres", cluster.dsn("absent", "app") + " password=tiger", stdin=job())
    assert (result.status, '"absent"' in result.err, "tiger" in result.err) == (2, True, False)


def test_an_edit_keeps_the_state_of_what_it_does_not_touch(library_dsn):
    def text(value, hour=6):
        start = "start_date => TRUNC(SYSDATE) + 2, repeat_interval => "
        return NOTES + job(note(value), more=f"{start}'FREQ=DAILY;BYHOUR={hour};BYMINUTE=0;BYSECOND=0'")

    deployed(library_dsn, text(1))
    rows(library_dsn, "UPDATE orajobs.object SET run_count = 4, next_run_date = '2040-01-01 00:00+00' WHERE name = 'J'")
    assert done(deployed(library_dsn, text(2))) == {"change job APP.J"}
    assert rows(library_dsn, STATE) == [("TRUE", 4, datetime(2040, 1, 1, tzinfo=UTC))]
    assert run(library_dsn) == ["2"]
    deployed(library_dsn, text(2, 7))
    assert rows(
        library_dsn, f"SELECT run_count, to_char(next_run_date AT TIME ZONE '{ZONE}', 'HH24') FROM user_scheduler_jobs"
    ) == [(4, "07")]
    rows(library_dsn, "CALL dbms_scheduler.disable('J')")
    deployed(library_dsn, text(3, 8))
    assert rows(library_dsn, STATE)[0][:2] == ("FALSE", 4)


def test_a_job_that_has_finished_is_not_run_again(library_dsn):
    text = NOTES + job(note(1), more="start_date => SYSTIMESTAMP")
    deployed(library_dsn, text)
    run_due(library_dsn)
    assert (names(library_dsn), done(deployed(library_dsn, text))) == ([], set())
    run_due(library_dsn)
    assert rows(library_dsn, "TABLE notes") == [("1",)]


def test_a_new_interval_does_not_run_a_job_at_once(library_dsn):
    for days in (1, 7):
        submit = f"DBMS_JOB.SUBMIT(n, '{note(1)}', SYSDATE, 'SYSDATE + {days}'); COMMIT;"
        deployed(library_dsn, NOTES + block(submit))
        run_due(library_dsn)
    assert rows(library_dsn, "SELECT interval, note FROM user_jobs, notes") == [("SYSDATE + 7", "1")]


def test_a_job_that_was_dropped_by_hand_is_created_again(library_dsn):
    deployed(library_dsn, job())
    rows(library_dsn, "CALL dbms_scheduler.drop_job('J')")
    assert done(deployed(library_dsn, job())) == {"create job APP.J"}


def test_a_running_job_ends_as_it_began(library_dsn):
    def text(parameter, argument):
        inner = unit(f"CREATE PROCEDURE inner_p(n {parameter}) IS BEGIN {note(1)} END;")
        return (
            NOTES + inner + job(f"UPDATE gate SET a = 1; inner_p({argument});", more="repeat_interval => 'FREQ=YEARLY'")
        )

    rows(library_dsn, "CREATE TABLE gate (a int); INSERT INTO gate VALUES (0)")
    deployed(library_dsn, text("NUMBER", 1))
    with ThreadPoolExecutor() as pool, psycopg.connect(library_dsn) as gate:
        gate.execute("UPDATE gate SET a = 2")
        rows(library_dsn, "CALL dbms_scheduler.run_job('J', use_current_session => FALSE)")
        running = pool.submit(run_due, library_dsn)
        eventually(library_dsn, "SELECT state FROM user_scheduler_jobs", [("RUNNING",)])
        assert "stays because APP.J is running" in told(deployed(library_dsn, text("DATE", "SYSDATE")), "on-target")[0]
    running.result()
    assert rows(library_dsn, "SELECT DISTINCT status FROM user_scheduler_job_run_details") == [("SUCCEEDED",)]
    assert done(deployed(library_dsn, text("DATE", "SYSDATE"))) == {"change routine APP.INNER_P"}
    assert rows(library_dsn, "SELECT count(*) FROM pg_proc WHERE proname = 'inner_p'") == [(1,)]


def kit(variables="", ending="", value="x"):
    return package("k", "x NUMBER := 1; PROCEDURE p;", f"{variables} PROCEDURE p IS BEGIN {note(value)} {ending} END;")


@cases("edited", {"it commits": kit(ending="COMMIT;"), "a new variable": kit("y NUMBER := 5;", value="x + y")})
def test_an_edit_that_a_run_could_not_follow_waits_for_its_end(library_dsn, edited):
    waiting = job("UPDATE gate SET a = k.x; k.p; EXCEPTION WHEN OTHERS THEN RAISE;")
    rows(library_dsn, "CREATE TABLE gate (a int); INSERT INTO gate VALUES (0)")
    deployed(library_dsn, NOTES + kit() + waiting)
    with ThreadPoolExecutor() as pool, psycopg.connect(library_dsn) as gate:
        gate.execute("UPDATE gate SET a = 2")
        rows(library_dsn, "CALL dbms_scheduler.run_job('J', use_current_session => FALSE)")
        pool.submit(run_due, library_dsn)
        eventually(library_dsn, "SELECT state FROM user_scheduler_jobs", [("RUNNING",)])
        opening = Timer(3, gate.commit)
        opening.start()
        assert "change routine APP.K.P" in done(deployed(library_dsn, NOTES + edited + waiting))
        opening.join()
    assert rows(library_dsn, "SELECT status, note FROM user_scheduler_job_run_details, notes") == [("SUCCEEDED", "1")]


def test_prune_removes_only_what_has_left_this_input(library_dsn, tmp_path):
    program = block("DBMS_SCHEDULER.CREATE_PROGRAM('PRG', 'STORED_PROCEDURE', 'p', enabled => TRUE);")
    old = (
        NOTES
        + procedure("p", note(1))
        + program
        + block(f"DBMS_SCHEDULER.CREATE_JOB('OLD', program_name => 'PRG', {DAILY});")
    )
    folder(
        tmp_path,
        {
            "a/v1.sql": job(name="A") + job(name="B") + old,
            "a/v2.sql": job(name="A") + job(name="B"),
            "b.sql": job(name="OTHER"),
        },
    )
    deployed(library_dsn, paths=tmp_path / "a/v1.sql")
    assert done(deployed(library_dsn, paths=tmp_path / "b.sql", prune=True)) == {"create job APP.OTHER"}
    rows(library_dsn, "CALL dbms_scheduler.create_job('BY_HAND', 'PLSQL_BLOCK', 'NULL;')")
    later = tmp_path / "a/v2.sql"
    result = deployed(library_dsn, paths=later)
    assert (result.ok, done(result), told(result, "left-input")) == (
        True,
        set(),
        ["The job APP.OLD is deployed, and has left the input."],
    )
    assert not done(deployed(library_dsn, paths=later, prune=True, job="A"))
    assert done(deployed(library_dsn, paths=later, prune=True, exclude="B")) == {
        "drop job APP.OLD",
        "drop program APP.PRG",
        "drop routine APP.P",
    }
    assert names(library_dsn) == ["A", "B", "BY_HAND", "OTHER"]
    assert rows(
        library_dsn,
        "SELECT to_regclass('notes')::text, to_regproc('p'), (SELECT count(*) FROM user_scheduler_programs)",
    ) == [("notes", None, 0)]


def test_nothing_is_pruned_for_an_input_that_cannot_be_read(library_dsn, tmp_path):
    folder(tmp_path, {"a.sql": job(name="A"), "b.sql": job(name="B")})
    deployed(library_dsn, paths=tmp_path)
    folder(tmp_path, {"b.sql": job(name="B").replace("enabled", "enabled enabled")})
    assert not deployed(library_dsn, paths=tmp_path, prune=True).ok
    assert names(library_dsn) == ["A", "B"]


def test_a_job_that_someone_else_made_is_left_alone(library_dsn):
    deployed(library_dsn, job("COMMIT;"))
    rows(library_dsn, "CALL dbms_scheduler.drop_job('J')")
    rows(library_dsn, "CALL dbms_scheduler.create_job('J', 'PLSQL_BLOCK', 'theirs;')")
    result = deployed(library_dsn, job(), zone=None)
    assert (result.left_out, rows(library_dsn, "SELECT job_action FROM user_scheduler_jobs")) == (
        ["APP.J"],
        [("theirs;",)],
    )


@pytest.mark.parametrize("profile", ["oracle", "o2"])
def test_dbms_jobs_are_known_again_without_their_numbers(empty_dsn, profile):
    code = "".join(procedure(name, "NULL;") for name in "abcd")
    deployed(empty_dsn, code + submitted(("a;", "SYSDATE + 1"), ("b;", "SYSDATE + 2")), profile=profile)
    rows(empty_dsn, "CALL dbms_job.broken(2, TRUE)")
    edited = code + submitted(("c;", "SYSDATE + 3"), ("b;", "SYSDATE + 4"), ("d;", "SYSDATE + 1"))
    assert {each for each in done(deployed(empty_dsn, edited)) if " job " in each} == {
        "create job APP.DBMS_JOB$_3", "change job APP.DBMS_JOB$_1", "change job APP.DBMS_JOB$_2"
    }  # fmt: skip
    assert rows(empty_dsn, NUMBERS) == [(1, "d;"), (2, "b;"), (3, "c;")]
    assert rows(empty_dsn, "SELECT job::integer FROM user_jobs WHERE broken = 'Y'") == [(2,)]
    assert not done(deployed(empty_dsn, edited))


def test_dbms_jobs_that_cannot_be_told_apart_do_not_swap_their_states(library_dsn):
    deployed(library_dsn, NOTES + submitted((note(1), "SYSDATE + 1"), (note(2), "SYSDATE + 1")))
    edited = NOTES + submitted((note(4), "SYSDATE + 1"), (note(3), "SYSDATE + 1"))
    with pytest.raises(orajobs.InputError, match="one at a time"):
        deployed(library_dsn, edited)
    deployed(library_dsn, edited, prune=True)
    assert rows(library_dsn, NUMBERS) == [(3, note(4)), (4, note(3))]


def test_another_single_run_is_not_taken_for_one_that_has_finished(library_dsn):
    for value in (1, 2, 2):
        deployed(library_dsn, NOTES + block(f"DBMS_JOB.SUBMIT(n, '{note(value)}'); COMMIT;"))
        run_due(library_dsn)
    assert rows(library_dsn, "TABLE notes") == [("1",), ("2",)]


def test_what_follows_from_the_clock_stays_until_it_is_written_anew(library_dsn):
    hours = count(10)

    def state(value, days):
        clocked = f"{DAILY}, end_date => SYSTIMESTAMP + {days}, comments => TO_CHAR(SYSDATE, 'HH24')"
        result = deployed(library_dsn, NOTES + job(note(value), more=clocked), from_=f"2030-01-01T{next(hours)}:00")
        return done(result), *rows(library_dsn, "SELECT comments, end_date FROM user_scheduler_jobs")[0]

    _, comments, end = state(1, 30)
    assert state(1, 30) == (set(), comments, end)
    assert state(2, 30) == ({"change job APP.J"}, comments, end)
    assert (state(2, 60)[2] - end).days in (29, 30)


def test_a_second_owners_jobs_join_the_first(library_dsn):
    deployed(library_dsn, job(name="FIRST"))
    text = NOTES + procedure("p", note(1)) + job("p;")
    assert deployed(library_dsn, text, user="HR").ok
    rows(library_dsn, "CALL dbms_scheduler.run_job('HR.J')")
    assert rows(library_dsn, "TABLE hr.notes") == [("1",)]
    assert not done(deployed(library_dsn, text, user="HR"))


def test_another_role_deploys_into_its_own_schema(cluster, library_dsn):
    deployed(library_dsn, job())
    name = rows(library_dsn, "SELECT current_database()")[0][0]
    rows(cluster.dsn(name), "CREATE ROLE deployer LOGIN; CREATE SCHEMA AUTHORIZATION deployer")
    dsn, text = cluster.dsn(name, "deployer"), NOTES + procedure("p", note(1)) + job("p;")
    with pytest.raises(orajobs.InputError, match="CREATE JOB"):
        deployed(dsn, text)
    rows(library_dsn, "CALL orajobs.grant('CREATE JOB', 'deployer')")
    assert "create job DEPLOYER.J" in done(deployed(dsn, text, prune=True))
    assert (run(dsn), done(deployed(dsn, text)), names(library_dsn)) == (["1"], set(), ["J"])


def test_the_page_of_inspect_takes_the_target_too(empty_dsn):
    rows(empty_dsn, "CREATE TABLE t (a int DEFAULT 1, b bool); CREATE PROCEDURE p() LANGUAGE sql AS ''")
    text = job("INSERT INTO t (b) VALUES (1); p;")
    result = command("inspect", "-", "--postgres", empty_dsn, "--format", "html", stdin=text)
    assert (result.status, "INSERT INTO public.t (b) VALUES (TRUE)" in result.out) == (0, True)
