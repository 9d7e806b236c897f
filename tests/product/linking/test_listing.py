"""No job goes unlisted, and each has its owner. Expected results are model-derived."""

from datetime import UTC, datetime, timedelta

from applications import (
    FROM,
    MAIL,
    NOTES,
    READY,
    T_ROWS,
    UNCALLED,
    T,
    block,
    cases,
    create,
    folder,
    inspected,
    job,
    note,
    package,
    procedure,
    simulated_notes,
    unit,
)
from workers import rows, run_virtually

import orajobs as api


@cases("text", UNCALLED)
def test_a_job_that_only_stored_code_makes_is_listed_and_marked(text):
    [found] = inspected(text=text).values()
    assert (found.name, found.state, found.action) == ("J", "NOT CREATED", "BEGIN NULL; END;")
    assert found.verdict not in READY
    assert "FREQ=DAILY" in found.repeat_interval


@cases(
    "text",
    {
        "unknown name": unit(f"CREATE PROCEDURE make (p VARCHAR2) IS BEGIN {create('p', 'work;')} END;"),
        "DBMS_JOB": procedure("setup", "DBMS_JOB.SUBMIT(n, 'work;', SYSDATE, 'SYSDATE + 1');"),
        "absent table": block(f"FOR r IN (SELECT name FROM absent) LOOP {create('r.name', 'work;')} END LOOP;"),
        "empty table": T + block(f"FOR r IN (SELECT a FROM t) LOOP {create('r.a', 'work;')} END LOOP;"),
        "absent cursor": block(
            f"FOR r IN c LOOP {create('r.a', 'work;')} END LOOP;", "CURSOR c IS SELECT a FROM absent;"
        ),
    },
)
def test_a_job_is_listed_as_far_as_it_is_known(text):
    [found] = inspected(text=procedure("work", "NULL;") + text).values()
    assert "work;" in found.action
    assert found.verdict not in READY


@cases(
    "text",
    {
        "error in the block": block(f"RAISE_APPLICATION_ERROR(-20001, 'no'); {create()}"),
        "drop of nothing": block(f"DBMS_SCHEDULER.DROP_JOB('J'); {create()}"),
        "absent routine": block(f"absent.prepare; {create()}"),
        "no row": T + block(f"SELECT a INTO n FROM t; {create()}"),
        "unsupported call": block(MAIL + create()),
        "exit on error": "WHENEVER SQLERROR EXIT FAILURE\n" + block("n := 1 / 0;") + job(),
        "after EXIT": "EXIT\n" + job(),
        "endless loop before": block(f"LOOP n := 1; END LOOP; {create(chr(39) + 'K' + chr(39))}") + job(),
        "endless loop in the block": block(f"LOOP n := 1; END LOOP; {create()}"),
        "syntax error in the block": block(f"IF THEN; {create()}"),
        "unclosed quote before": "INSERT INTO t VALUES ('open);\n\n" + job(),
        "no slash before": "CREATE PROCEDURE p IS BEGIN NULL; END;\n\n" + job(),
        "branch not taken": block(f"IF SYS_CONTEXT('USERENV', 'DB_NAME') = 'PROD' THEN {create()} END IF;"),
        "handler not reached": block(f"NULL; EXCEPTION WHEN OTHERS THEN {create()}"),
        "bad calendar": job(more="repeat_interval => 'FREQ=SOMETIMES'"),
        "undefined variable": job(more="repeat_interval => '&calendar'"),
        "quoted package": job().replace("DBMS_SCHEDULER.CREATE_JOB", '"SYS"."DBMS_SCHEDULER" . "CREATE_JOB"'),
        "synonym of the package": "CREATE SYNONYM s FOR sys.dbms_scheduler;\n" + job().replace("DBMS_SCHEDULER", "s"),
        "CALL": "CALL DBMS_SCHEDULER.CREATE_JOB('J', job_type => 'PLSQL_BLOCK', job_action => 'NULL;');\n",
        "copy": job(name="K") + "EXEC DBMS_SCHEDULER.COPY_JOB('K', 'J')\n",
    },
)
def test_nothing_hides_a_job(text):
    assert "J" in inspected(text=text, limit={"steps": 2000})


@cases(
    "text",
    {
        "by a job": job(create("'K'").replace("~", "#")),
        "by a job's routine": procedure("p", create("'K'")) + job("p;"),
        "by a trigger that a row fires": T
        + unit(f"CREATE TRIGGER x AFTER INSERT ON t BEGIN {create(repr('K'))} END;")
        + "INSERT INTO t VALUES (1);\n",
        "after an error in a routine": procedure("p", create() + "n := 1 / 0;" + create("'K'")) + "EXEC p\n",
        "in an array": block(
            "DBMS_SCHEDULER.CREATE_JOBS(sys.job_definition_array(sys.job_definition(job_name => 'K',"
            " job_type => 'PLSQL_BLOCK', job_action => 'NULL;', number_of_arguments => 0)));"
        ),
    },
)
def test_a_job_that_is_made_at_one_remove_is_listed(text):
    assert "K" in inspected(text=text)


def test_a_loop_that_fails_may_have_more_jobs():
    found = inspected(text=block(f"FOR i IN 74..75 LOOP {create('CHR(i)')} n := 1 / 0; END LOOP;"))
    assert [(each.state, each.codes) for each in found.values()] == [
        ("SCHEDULED", []),
        ("NOT CREATED", ["oracle-error"]),
    ]


def test_a_job_in_a_backup_or_uninstall_script_is_listed(tmp_path):
    folder(tmp_path, {"backup/jobs.sql": job(name="A"), "uninstall.sql": job(name="B"), "test/c.sql": job(name="C")})
    assert set(inspected(tmp_path)) == {"A", "B", "C"}


def test_a_loop_over_seeded_rows_makes_each_job():
    text = T_ROWS + block(f"FOR r IN (SELECT 'J' || a AS name FROM t) LOOP {create('r.name')} END LOOP;")
    assert {name: each.state for name, each in inspected(text=text).items()} == {"J1": "SCHEDULED", "J2": "SCHEDULED"}


@cases(
    ("clause", "hours"),
    {
        "both": ("REFRESH COMPLETE START WITH SYSDATE + 1/24 NEXT TRUNC(SYSDATE) + 1", [[1, 24]]),
        "NEXT alone": ("REFRESH FORCE ON DEMAND NEXT TRUNC(SYSDATE) + 1", [[24, 48]]),
        "START WITH alone": ("REFRESH START WITH SYSDATE + 2/24", [[2]]),
        "neither": ("REFRESH COMPLETE ON DEMAND", []),
        "altered": ("AS SELECT a FROM t;\nALTER MATERIALIZED VIEW mv REFRESH NEXT TRUNC(SYSDATE) + 1;--", [[24, 48]]),
        "dropped": ("REFRESH NEXT SYSDATE + 1 AS SELECT a FROM t;\nDROP MATERIALIZED VIEW mv;--", []),
    },
)
def test_a_materialized_view_makes_a_job(clause, hours):
    text = f"{T}CREATE MATERIALIZED VIEW mv {clause} AS SELECT a FROM t;\n".partition("--")[0]
    start = datetime.fromisoformat(FROM).replace(tzinfo=UTC)
    jobs = [each for each in inspected(text=text).values() if each.state != "DROPPED"]
    assert [[(run - start) / timedelta(hours=1) for run in each.next_runs[:2]] for each in jobs] == hours


DROP = "EXEC DBMS_SCHEDULER.DROP_JOB('J')\n"


@cases(
    "files",
    {
        "in a file": {"a.sql": job(note(1)) + DROP + job(note(2))},
        "dropped first": {"a.sql": DROP + job(note(2))},
        "in a block": {"a.sql": block("DBMS_SCHEDULER.DROP_JOB('J');" + create(action=note(2)))},
        "by an upgrade": {"1.sql": job(note(1)), "2.sql": DROP + job(note(2))},
        "by two upgrades": {"1.sql": job(note(1)), "2.sql": DROP, "3.sql": job(note(2))},
        "beside a script that drops": {"create_job.sql": job(note(2)), "drop_job.sql": DROP},
        "beside a rollback": {"1/up.sql": job(note(2)), "1/down.sql": DROP, "1/z_rollback.sql": DROP},
        "if it exists": {
            "1.sql": job(note(1)),
            "2.sql": block(
                "FOR r IN (SELECT job_name FROM user_scheduler_jobs) LOOP DBMS_SCHEDULER.DROP_JOB(r.job_name);"
                f" END LOOP; {create(action=note(2))}"
            ),
        },
    },
)
def test_a_job_that_is_dropped_and_created_again_exists(files, tmp_path):
    folder(tmp_path, {**files, "notes.sql": NOTES})
    assert [(each.state, each.verdict in READY) for each in api.inspect(tmp_path).jobs] == [("SCHEDULED", True)]
    assert simulated_notes(tmp_path) == ["2"]


def test_a_job_that_an_upgrade_drops_is_not_installed(load):
    assert rows(load(job() + job(name="K") + DROP), "SELECT job_name FROM orajobs.jobs") == [("K",)]


SHOP_TABLE = "CREATE TABLE shop.t (a NUMBER);\n"


@cases(
    ("text", "owner"),
    {
        "none shown": (T + job("DELETE FROM t;"), "APP"),
        "CONNECT": ("CONNECT shop/secret@prod\n" + T + job("DELETE FROM t;"), "SHOP"),
        "after the DBA": ("CONN / AS SYSDBA\nGRANT CREATE JOB TO shop;\nCONN shop\n" + T + job("DELETE t;"), "SHOP"),
        "current schema": ("ALTER SESSION SET CURRENT_SCHEMA = shop;\n" + T + job("DELETE FROM t;"), "SHOP"),
        "the tables'": (SHOP_TABLE + job("DELETE FROM t;"), "SHOP"),
        "the job's": (T + job("DELETE FROM t;", "SHOP.J"), "SHOP"),
        "the quoted job's": (T + job("DELETE FROM t;", '"SHOP"."J"'), "SHOP"),
        "the action's": (T + procedure("p", "DELETE FROM t;") + job("shop.p;"), "SHOP"),
        "the code's": (
            "".join(f"CREATE TABLE {name} (a NUMBER);\n" for name in "tuv")
            + procedure("p", "DELETE FROM shop.t; DELETE FROM shop.u; DELETE FROM shop.v;")
            + job("p;"),
            "SHOP",
        ),
        "not a package": (package("shop", "PROCEDURE p;", "PROCEDURE p IS BEGIN NULL; END;") + job("shop.p;"), "APP"),
        "not an alias": (T + "CREATE TABLE a (a NUMBER);\n" + job("DELETE FROM t cur WHERE cur.a = 1;"), "APP"),
    },
)
def test_the_owner_comes_from_the_input(text, owner):
    found = inspected(text=text)["J"]
    assert (found.owner, found.missing, found.verdict in READY) == (owner, [], True)


def test_another_owners_table_is_not_taken_for_ones_own():
    found = inspected(text=T + procedure("p", "INSERT INTO t SELECT a FROM hr.t;") + job("p;"))["J"]
    assert (found.owner, found.missing) == ("APP", ["HR.T"])


def test_the_user_option_comes_first():
    found = inspected(text=SHOP_TABLE + job("DELETE FROM t;"), user="hr")["J"]
    assert (found.owner, found.verdict) == ("HR", "needs-input")


def test_owners_keep_their_own_objects(load):
    text = "".join(f"CONNECT {owner}\n{NOTES}{procedure('p', note(repr(owner)))}{job('p;')}" for owner in ("hr", "gl"))
    assert [each.owner for each in api.inspect(text=text, job="gl.*").jobs] == ["GL"]
    dsn = load(text, user="hr")
    run_virtually(dsn, datetime.now(UTC), "1d")
    assert (rows(dsn, "TABLE notes"), rows(dsn, "TABLE gl.notes")) == ([("hr",)], [("gl",)])
