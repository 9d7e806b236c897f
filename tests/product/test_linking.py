"""Reading from the jobs outward, as a user sees it. Expected results are model-derived from Oracle's rules."""

import json
import os
import pty
import random
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from commands import CORPUS, orajobs
from workers import rows, run_virtually

import orajobs as api

FROM = "2020-01-06"
READY = ("clean", "warnings")
DAILY = "repeat_interval => 'FREQ=DAILY;BYHOUR=6;BYMINUTE=0;BYSECOND=0'"
NOTES = "CREATE TABLE notes (note VARCHAR2(100));\n"
READ_NOTES = "SELECT note FROM notes ORDER BY 1"
MAIL = "UTL_MAIL.SEND('a@example.com', 'b@example.com');"


def cases(names, table):
    """Parametrizes a test by a table whose keys name its cases."""
    return pytest.mark.parametrize(names, table.values(), ids=table)


def unit(text):
    return f"{text}\n/\n"


def block(body, declarations=""):
    return unit(f"DECLARE n NUMBER; {declarations} BEGIN\n{body}\nEND;")


def procedure(name, body, declarations=""):
    return unit(f"CREATE OR REPLACE PROCEDURE {name} IS n NUMBER; {declarations} BEGIN\n{body}\nEND;")


def function(name, value):
    return unit(f"CREATE OR REPLACE FUNCTION {name} RETURN VARCHAR2 IS BEGIN RETURN {value}; END;")


def package(name, specification, body):
    return unit(f"CREATE OR REPLACE PACKAGE {name} IS {specification} END;") + unit(
        f"CREATE OR REPLACE PACKAGE BODY {name} IS {body} END;"
    )


def note(value):
    return f"INSERT INTO notes VALUES ({value});"


def create(name="'J'", action="NULL;", more=DAILY):
    return f"DBMS_SCHEDULER.CREATE_JOB({name}, 'PLSQL_BLOCK', q'~BEGIN {action} END;~', {more}, enabled => TRUE);"


def job(action="NULL;", name="J", more=DAILY):
    return block(create(f"'{name}'", action, more))


def folder(path, files):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path


def inspected(paths=(), text=None, **options):
    return {each.name: each for each in api.inspect(paths, text=text, from_=FROM, **options).jobs}


def simulated_notes(paths=(), text=None, **options):
    result = api.simulate(paths, text=text, jobs_only=True, from_=FROM, for_="1d", query=READ_NOTES, **options)
    assert {(run.status, run.error) for run in result.runs} == {("SUCCEEDED", None)}, result.findings
    return [value for (value,) in result.queries[0].rows]


@pytest.fixture
def load(cluster, library_dsn):
    """Translates as of long ago, loads under ON_ERROR_STOP, and gives the database."""

    def loaded(text, **options):
        translation = api.translate(text=text, to="postgres", jobs_only=True, no_library=True, from_=FROM, **options)
        assert "ERROR" not in cluster.psql(library_dsn, translation.script)
        return library_dsn

    return loaded


def notes_after_a_run(dsn):
    rows(dsn, "CALL dbms_scheduler.run_job('J')")
    return [value for (value,) in rows(dsn, READ_NOTES)]


# What a job reaches

T = "CREATE TABLE t (a NUMBER);\n"
T_ROWS = T + "INSERT INTO t VALUES (1);\nINSERT INTO t VALUES (2);\nCOMMIT;\n"
SUM = "INSERT INTO notes SELECT SUM(a) FROM t;"
VIEW = "CREATE MATERIALIZED VIEW mv AS SELECT SUM(a) AS a FROM t;\n"
REACHED = {
    "one member": (
        package("p", "PROCEDURE a; PROCEDURE b;", f"PROCEDURE a IS BEGIN {note(1)} END; PROCEDURE b IS BEGIN"
                f" {MAIL} DELETE FROM absent; END;"),
        "p.a;", ["1"],
    ),
    "a member beside one with an absent type": (
        package("p", "PROCEDURE a; PROCEDURE b (r absent%ROWTYPE);", f"PROCEDURE a IS BEGIN {note(1)} END;"
                " PROCEDURE b (r absent%ROWTYPE) IS BEGIN NULL; END;"),
        "p.a;", ["1"],
    ),
    "initialisation": (
        T_ROWS + package("p", "PROCEDURE a;", f"g NUMBER; PROCEDURE a IS BEGIN {note('g')} END;"
                         " BEGIN SELECT SUM(a) INTO g FROM t;"),
        "p.a;", ["3"],
    ),
    "trigger of a trigger's table": (
        T + "CREATE TABLE u (a NUMBER);\n"
        + unit("CREATE TRIGGER x AFTER INSERT ON t FOR EACH ROW BEGIN INSERT INTO u VALUES (:new.a + 1); END;")
        + unit(f"CREATE TRIGGER y AFTER INSERT ON u FOR EACH ROW BEGIN {note(':new.a')} END;"),
        "INSERT INTO t VALUES (1);", ["2"],
    ),
    "disabled trigger": (
        T + unit(f"CREATE TRIGGER x AFTER INSERT ON t BEGIN {note(9)} END;") + "ALTER TRIGGER x DISABLE;\n",
        f"INSERT INTO t VALUES (1); {SUM}", ["1"],
    ),
    "unique index": (
        T_ROWS + "CREATE UNIQUE INDEX i ON t (a);\n",
        f"INSERT INTO t VALUES (1); EXCEPTION WHEN DUP_VAL_ON_INDEX THEN {note('SQLCODE')}", ["-1"],
    ),
    "unnamed child restricts a delete": (
        "CREATE TABLE t (a NUMBER PRIMARY KEY);\nCREATE TABLE c (a NUMBER REFERENCES t);\n"
        "INSERT INTO t VALUES (1);\nINSERT INTO c VALUES (1);\n",
        f"DELETE FROM t; EXCEPTION WHEN OTHERS THEN n := SQLCODE; {note('n')}", ["-2292"],
    ),
    "cascade fires a child's trigger": (
        "CREATE TABLE t (a NUMBER PRIMARY KEY);\nCREATE TABLE c (a NUMBER);\n"
        "ALTER TABLE c ADD FOREIGN KEY (a) REFERENCES t ON DELETE CASCADE;\n"
        "INSERT INTO t VALUES (1);\nINSERT INTO c VALUES (1);\n"
        + unit(f"CREATE TRIGGER x AFTER DELETE ON c FOR EACH ROW BEGIN {note(':old.a')} END;"),
        "DELETE FROM t;", ["1"],
    ),
    "synonyms of a view": (
        T_ROWS + "CREATE VIEW v AS SELECT a FROM t WHERE a > 1;\nCREATE SYNONYM s FOR v;\n"
        "CREATE PUBLIC SYNONYM ps FOR app.s;\n",
        "INSERT INTO notes SELECT a FROM ps;", ["2"],
    ),
    "collection type": (
        unit("CREATE TYPE numbers AS TABLE OF NUMBER;") + procedure("p", note("n"), "l numbers := numbers(4, 5);")
        .replace("BEGIN", "BEGIN n := l.COUNT;"),
        "p;", ["2"],
    ),
    "sequence in a default": (
        "CREATE SEQUENCE s START WITH 7;\nCREATE TABLE t (a NUMBER DEFAULT s.NEXTVAL, b NUMBER);\n",
        f"INSERT INTO t (b) VALUES (0); {SUM}", ["7"],
    ),
    "rows updated, deleted and merged": (
        T_ROWS + "UPDATE t SET a = a * 10;\nDELETE FROM t WHERE a = 10;\n"
        "MERGE INTO t USING (SELECT 5 AS a FROM dual) s ON (t.a = s.a) WHEN NOT MATCHED THEN INSERT VALUES (s.a);\n",
        SUM, ["25"],
    ),
    "rows of a loop": (T + block("FOR i IN 1..4 LOOP INSERT INTO t VALUES (i); END LOOP;"), SUM, ["10"]),
    "rows through a routine": (
        T + procedure("seed", "INSERT INTO t VALUES (4);") + "EXEC seed\nEXEC seed\n", SUM, ["8"],
    ),
    "rows from another table": (
        T + "CREATE TABLE u (a NUMBER);\nINSERT INTO u VALUES (6);\nINSERT INTO t SELECT a FROM u;\n", SUM, ["6"],
    ),
    "rows through a synonym": (T + "CREATE SYNONYM s FOR t;\nINSERT INTO s VALUES (6);\n", SUM, ["6"]),
    "rows of INSERT ALL": (T + "INSERT ALL INTO t VALUES (1) INTO t VALUES (5) SELECT * FROM dual;\n", SUM, ["6"]),
    "rows rolled back": (T_ROWS + "INSERT INTO t VALUES (50);\nROLLBACK;\n", SUM, ["3"]),
    "rows truncated": (T_ROWS + "TRUNCATE TABLE t;\nINSERT INTO t VALUES (5);\n", SUM, ["5"]),
    "rows take sequence numbers": (
        T + "CREATE SEQUENCE s NOCACHE;\nINSERT INTO t VALUES (s.NEXTVAL);\nINSERT INTO t VALUES (s.NEXTVAL);\n",
        f"INSERT INTO t VALUES (s.NEXTVAL); {SUM}", ["6"],
    ),
    "rows take identities": (
        "CREATE TABLE t (a NUMBER GENERATED ALWAYS AS IDENTITY, b NUMBER);\nINSERT INTO t (b) VALUES (0);\n",
        f"INSERT INTO t (b) VALUES (0); {SUM}", ["3"],
    ),
    "rows fire a trigger once": (
        T + unit("CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW BEGIN :new.a := :new.a * 2; END;")
        + "INSERT INTO t VALUES (1);\n",
        f"INSERT INTO t VALUES (10); {SUM}", ["22"],
    ),
    "rows before a new column": (T_ROWS + "ALTER TABLE t ADD b NUMBER;\n", SUM, ["3"]),
    "rows before a renaming": (
        "CREATE TABLE t (b NUMBER);\nINSERT INTO t (b) VALUES (4);\nALTER TABLE t RENAME COLUMN b TO a;\n", SUM, ["4"],
    ),
    "rows before a trigger": (
        T_ROWS + unit("CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW BEGIN :new.a := 0; END;"), SUM, ["3"],
    ),
    "rows before NOT NULL": (
        T + "INSERT INTO t (a) VALUES (4);\nALTER TABLE t ADD b NUMBER;\nUPDATE t SET b = 0;\n"
        "ALTER TABLE t MODIFY b NOT NULL;\n",
        SUM, ["4"],
    ),
    "rows of another table's trigger": (
        T + "CREATE TABLE u (a NUMBER);\n"
        + unit("CREATE TRIGGER x AFTER INSERT ON u FOR EACH ROW BEGIN INSERT INTO t VALUES (:new.a); END;")
        + "INSERT INTO u VALUES (8);\n",
        SUM, ["8"],
    ),
    "rows before their parents": (
        "CREATE TABLE t (a NUMBER PRIMARY KEY, up NUMBER);\nINSERT INTO t VALUES (1, 2);\n"
        "INSERT INTO t VALUES (2, 1);\nALTER TABLE t ADD FOREIGN KEY (up) REFERENCES t;\n",
        SUM, ["3"],
    ),
    "dropped constraint": (
        "CREATE TABLE t (a NUMBER CONSTRAINT k CHECK (a < 0));\nALTER TABLE t DROP CONSTRAINT k;\n",
        f"INSERT INTO t VALUES (1); {SUM}", ["1"],
    ),
    "dropped trigger": (
        T + unit(f"CREATE TRIGGER x AFTER INSERT ON t BEGIN {note(9)} END;") + "DROP TRIGGER x;\n",
        f"INSERT INTO t VALUES (1); {SUM}", ["1"],
    ),
    "table dropped and made narrower": (
        "CREATE TABLE t (a NUMBER, b NUMBER NOT NULL);\nDROP TABLE t;\n" + T, f"INSERT INTO t VALUES (1); {SUM}", ["1"],
    ),
    "table replaced by a view": (T_ROWS + "RENAME t TO u;\nCREATE VIEW t AS SELECT a * 2 AS a FROM u;\n", SUM, ["6"]),
    "one overload": (
        package("p", "PROCEDURE a; PROCEDURE a (x NUMBER);",
                f"PROCEDURE a IS BEGIN {note(1)} END;\nPROCEDURE a (x NUMBER) IS BEGIN {MAIL} END;"),
        "p.a;", ["1"],
    ),
    "rows of a helper that is dropped": (
        T + procedure("seed", "INSERT INTO t VALUES (4);") + "EXEC seed\nDROP PROCEDURE seed;\n", SUM, ["4"],
    ),
    "rows under an earlier default": (
        "CREATE TABLE t (a NUMBER DEFAULT 1, b NUMBER);\nINSERT INTO t (b) VALUES (0);\n"
        "ALTER TABLE t MODIFY a DEFAULT 20;\n",
        f"INSERT INTO t (b) VALUES (0); {SUM}", ["21"],
    ),
    "rows while a trigger is disabled": (
        T + unit("CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW BEGIN :new.a := 10; END;")
        + "ALTER TRIGGER x DISABLE;\nINSERT INTO t VALUES (1);\nALTER TRIGGER x ENABLE;\n",
        f"INSERT INTO t VALUES (1); {SUM}", ["11"],
    ),
    "all triggers disabled": (
        T + unit(f"CREATE TRIGGER x AFTER INSERT ON t BEGIN {note(9)} END;") + "ALTER TABLE t DISABLE ALL TRIGGERS;\n",
        f"INSERT INTO t VALUES (1); {SUM}", ["1"],
    ),
    "trigger on a synonym": (
        T + "CREATE SYNONYM s FOR t;\n" + unit(f"CREATE TRIGGER x AFTER INSERT ON s BEGIN {note(9)} END;"),
        "INSERT INTO t VALUES (1);", ["9"],
    ),
    "rows back to a savepoint": (T_ROWS + "SAVEPOINT s;\nINSERT INTO t VALUES (50);\nROLLBACK TO s;\n", SUM, ["3"]),
    "rows through a view": (T + "CREATE VIEW v AS SELECT a FROM t;\nINSERT INTO v VALUES (6);\n", SUM, ["6"]),
    "tables that the dictionary finds": (
        "CREATE TABLE log_a (a NUMBER);\nCREATE TABLE log_b (a NUMBER);\n",
        "FOR r IN (SELECT table_name FROM user_tables WHERE table_name LIKE 'LOG%') LOOP"
        f" EXECUTE IMMEDIATE 'DELETE FROM ' || r.table_name; {note('r.table_name')} END LOOP;", ["LOG_A", "LOG_B"],
    ),
    "a placeholder for the owner": (
        T + procedure("${schema}.p", "INSERT INTO ${schema}.notes VALUES (1);"), "p;", ["1"],
    ),
    "an overload with a type that is refused": (
        package("p", "PROCEDURE a;", "PROCEDURE a (x DBMS_XMLPARSER.PARSER) IS BEGIN NULL; END;\n"
                f"PROCEDURE a IS BEGIN {note(1)} END;"),
        "p.a;", ["1"],
    ),
    "quoted names": (
        package('"p"', '"#" CONSTANT NUMBER := 4; PROCEDURE "do it";',
                """PROCEDURE "do it" IS BEGIN INSERT INTO notes VALUES ("#"); END;"""),
        '"p"."do it";', ["4"],
    ),
    "member named by a row": (
        package("p", "PROCEDURE a; PROCEDURE b;", f"PROCEDURE a IS BEGIN {note(1)} END;\n"
                f"PROCEDURE b IS BEGIN {MAIL} END;")
        + "CREATE TABLE todo (name VARCHAR2(30));\nINSERT INTO todo VALUES ('p.a');\n",
        "FOR r IN (SELECT name FROM todo) LOOP EXECUTE IMMEDIATE 'BEGIN ' || r.name || '; END;'; END LOOP;", ["1"],
    ),
    "table made by a block": (
        block("EXECUTE IMMEDIATE 'CREATE TABLE t (a NUMBER DEFAULT 3, b NUMBER)'; EXCEPTION WHEN OTHERS THEN NULL;"),
        f"INSERT INTO t (b) VALUES (0); {SUM}", ["3"],
    ),
    "dynamic query": (T_ROWS, f"EXECUTE IMMEDIATE 'SELECT SUM(a) FROM t' INTO n; {note('n')}", ["3"]),
    "dynamic call": (procedure("p", note(1)), "EXECUTE IMMEDIATE 'BEGIN p; END;';", ["1"]),
    "dynamic text in a constant": (
        T_ROWS + procedure("p", f"EXECUTE IMMEDIATE q INTO n; {note('n')}",
                           "q CONSTANT VARCHAR2(99) := 'SELECT SUM(a) ' || 'FROM t';"),
        "p;", ["3"],
    ),
    "dynamic truncate": (T, f"EXECUTE IMMEDIATE 'TRUNCATE TABLE t'; {note(1)}", ["1"]),
    "refresh": (
        T_ROWS + VIEW,
        "INSERT INTO t VALUES (4); COMMIT; DBMS_MVIEW.REFRESH('MV', 'C'); INSERT INTO notes SELECT a FROM mv;", ["7"],
    ),
    "refresh of a list": (
        T + VIEW + VIEW.replace("mv", "mv2"), f"DBMS_MVIEW.REFRESH(list => 'mv, app.mv2'); {note(1)}", ["1"],
    ),
    "statistics": (T, f"DBMS_STATS.GATHER_TABLE_STATS(ownname => USER, tabname => 't'); {note(1)}", ["1"]),
    "table named by a row": (
        T_ROWS + "CREATE TABLE todo (name VARCHAR2(30));\nINSERT INTO todo VALUES ('T');\n"
        + procedure("p", "FOR r IN (SELECT name FROM todo) LOOP EXECUTE IMMEDIATE 'DELETE FROM ' || r.name;"
                    f" n := SQL%ROWCOUNT; {note('n')} END LOOP;"),
        "p;", ["2"],
    ),
}  # fmt: skip


@cases(("objects", "action", "expected"), REACHED)
def test_a_job_has_what_it_reaches(objects, action, expected, load):
    text = NOTES + objects + procedure("act", action) + job("act;")
    assert inspected(text=text)["J"].verdict in READY
    assert simulated_notes(text=text) == expected
    assert notes_after_a_run(load(text)) == expected


@cases(
    ("objects",),
    {
        "a backfill from a column that is dropped": (
            "CREATE TABLE t (old NUMBER);\nINSERT INTO t VALUES (4);\nALTER TABLE t ADD a NUMBER;\n"
            "UPDATE t SET a = old + 1;\nALTER TABLE t DROP COLUMN old;\n",
        ),
        "a column that is made again": (
            T_ROWS + "ALTER TABLE t ADD b NUMBER;\nALTER TABLE t DROP COLUMN a;\nALTER TABLE t ADD a NUMBER;\n",
        ),
        "a trigger that is dropped": (
            T
            + unit("CREATE TRIGGER x BEFORE INSERT ON t FOR EACH ROW BEGIN :new.a := 10; END;")
            + "INSERT INTO t VALUES (1);\nDROP TRIGGER x;\n",
        ),
        "a copy": (T_ROWS + "CREATE TABLE t2 AS SELECT a * 2 AS a FROM t;\nDROP TABLE t;\nRENAME t2 TO t;\n",),
    },
)
def test_rows_that_the_final_shape_cannot_give_are_a_finding(objects):
    assert "left-out" in inspected(text=NOTES + objects + job(SUM))["J"].codes


def test_filling_tables_through_routines_has_a_limit(monkeypatch):
    monkeypatch.setattr("orajobs.linking.rows.MOST_ROUTINES", 2)
    text = NOTES + T + procedure("seed", "INSERT INTO t VALUES (1);") + "EXEC seed\n" * 9 + job(SUM)
    assert (simulated_notes(text=text), inspected(text=text)["J"].codes) == (["3"], ["left-out"])


def test_a_job_that_a_row_sets_off_is_listed():
    trigger = unit("CREATE TRIGGER x AFTER INSERT ON t DECLARE n NUMBER; BEGIN DBMS_JOB.SUBMIT(n, 'NULL;'); END;")
    text = T + trigger + "INSERT INTO t VALUES (7);\n" + block(f"SELECT a INTO n FROM t; {create()}")
    assert {name: each.state for name, each in inspected(text=text).items()} == dict.fromkeys(
        ("DBMS_JOB$_1", "J"), "SCHEDULED"
    )


IGNORING = "EXCEPTION WHEN OTHERS THEN NULL; END;"
RULES = "CREATE TABLE rules (name VARCHAR2(30));\nINSERT INTO rules VALUES ('T');\nINSERT INTO rules VALUES ('U');\n"


@cases(
    ("statement", "missing"),
    {
        "table": ("EXECUTE IMMEDIATE 'DELETE FROM ' || r.name;", ["U"]),
        "under a handler": (f"BEGIN EXECUTE IMMEDIATE 'DELETE FROM ' || r.name; {IGNORING}", ["U"]),
        "by date": ("EXECUTE IMMEDIATE 'TRUNCATE TABLE log_' || TO_CHAR(SYSDATE, 'MM');", ["LOG_01"]),
        "routine": ("EXECUTE IMMEDIATE 'BEGIN load_' || r.name || '; END;';", ["LOAD_T"]),
        "view": ("DBMS_MVIEW.REFRESH(r.name || '_MV');", ["T_MV"]),
        "statistics": ("DBMS_STATS.GATHER_TABLE_STATS(USER, r.name);", ["U"]),
        "a drop": (f"BEGIN EXECUTE IMMEDIATE 'DROP TABLE x_' || r.name; {IGNORING}", []),
    },
)  # fmt: skip
@pytest.mark.parametrize(
    "making",
    [
        job("p;"),
        block("DBMS_JOB.SUBMIT(n, 'p;', SYSDATE + 1); COMMIT;"),
        block("""DBMS_SCHEDULER.CREATE_PROGRAM('PRG', 'STORED_PROCEDURE', 'p', enabled => TRUE);
            DBMS_SCHEDULER.CREATE_CHAIN('C'); DBMS_SCHEDULER.DEFINE_CHAIN_STEP('C', 'S', 'PRG');
            DBMS_SCHEDULER.DEFINE_CHAIN_RULE('C', 'TRUE', 'START S'); DBMS_SCHEDULER.ENABLE('C');
            DBMS_SCHEDULER.DEFINE_CHAIN_RULE('C', 'S COMPLETED', 'END');
            DBMS_SCHEDULER.CREATE_JOB('J', 'CHAIN', 'C');"""),
    ],
    ids=["job", "legacy", "chain"],
)
def test_a_computed_name_of_nothing_needs_input(statement, missing, making):
    text = T + RULES + procedure("p", f"FOR r IN (SELECT name FROM rules) LOOP {statement} END LOOP;") + making
    [found] = inspected(text=text).values()
    assert (found.missing, found.verdict) == (missing, "needs-input" if missing else "warnings")


@pytest.mark.parametrize(
    "place",
    [
        "orajobs.linking.reach.Reach._describe",
        "orajobs.linking.definitions.Definitions.statements",
        "orajobs.translator.analysis.usage.Tracer.finish",
        "orajobs.linking.rows.Rows._statement",
    ],
)
def test_a_fault_of_ours_costs_no_report(place, monkeypatch):
    monkeypatch.setattr(place, lambda *_: {}["slip"])
    result = api.inspect(text=NOTES + T_ROWS + job(SUM))
    assert [(each.name, each.verdict == "clean") for each in result.jobs] == [("J", False)]
    assert any("orajobs failed on this statement (KeyError" in each.message for each in result.findings)


def at_hour(hour):
    return create(more=f"repeat_interval => 'FREQ=DAILY;BYMINUTE=0;BYSECOND=0;BYHOUR=' || {hour}")


AT_T = block(f"SELECT a INTO n FROM t; {at_hour('n')}")
SEVEN = T + "INSERT INTO t VALUES (7);\n"


@cases(
    ("text",),
    {
        "rows that change later": (SEVEN + AT_T + "UPDATE t SET a = 9;\n",),
        "a helper that is dropped": (procedure("p", at_hour(7)) + "EXEC p\nDROP PROCEDURE p;\n",),
        "a package that is dropped": (
            package("p", "PROCEDURE a;", f"PROCEDURE a IS BEGIN {at_hour(7)} END;") + "EXEC p.a\nDROP PACKAGE p;\n",
        ),
        "a helper that is replaced": (function("f", 7) + block(at_hour("f")) + function("f", 9),),
        "a package's variable": (unit("CREATE PACKAGE p IS h NUMBER := 3; END;") + "EXEC p.h := 7\n"
                                 + block(at_hour("p.h")),),
        "the dictionary": (
            T + block(f"SELECT COUNT(*) INTO n FROM user_tables WHERE table_name = 'T'; {at_hour('7 * n')}"),
        ),
        "a zone set by a block": (
            block("EXECUTE IMMEDIATE q'[ALTER SESSION SET time_zone = 'Asia/Tokyo']';")
            + block(create(more="start_date => TIMESTAMP '2020-01-06 16:00:00'")),
        ),
        "a territory that orajobs lacks": (
            block(at_hour(7) + "DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'NLS_ENV', q'[NLS_TERRITORY='THAILAND']');"),
        ),
    },
)  # fmt: skip
def test_a_script_sees_things_as_they_are_at_that_point(text):
    [found] = inspected(text=text).values()
    assert (found.next_run, found.verdict in READY) == (datetime(2020, 1, 6, 7, tzinfo=UTC), True)


@cases(
    ("text", "code"),
    {
        "a row that cannot be set": (SEVEN + "UPDATE t SET a = absent();\n" + AT_T, "left-out"),
        "text from the clock": (block(at_hour("TO_CHAR(SYSDATE, 'HH24')")), "approximation"),
        "a name from the clock": (block(create("'J' || TO_CHAR(SYSDATE, 'SS')")), "unsupported"),
        "DDL under a condition": (
            T + block("IF USER = 'DEV' THEN EXECUTE IMMEDIATE 'ALTER TABLE t ADD b DATE'; END IF;") + job("DELETE t;"),
            "approximation",
        ),
        "a job that it enables": (job("DBMS_SCHEDULER.ENABLE('ABSENT');"), "missing-object"),
        "a table that it drops first": (
            job("EXECUTE IMMEDIATE 'DROP TABLE g'; EXECUTE IMMEDIATE 'CREATE TABLE g (a DATE)';"), "missing-object",
        ),
    },
)  # fmt: skip
def test_what_linking_cannot_be_sure_of_is_said(text, code):
    [found] = inspected(text=text).values()
    assert code in found.codes


def test_a_null_that_is_joined_into_dynamic_sql_is_oracles_error(load):
    action = f"EXECUTE IMMEDIATE 'DELETE t WHERE a = ' || n; EXCEPTION WHEN OTHERS THEN n := SQLCODE; {note('n')}"
    assert notes_after_a_run(load(NOTES + T + procedure("p", action) + job("p;"))) == ["-936"]


def test_a_test_changes_no_live_job_or_table(tmp_path):
    test = "EXEC DBMS_SCHEDULER.DISABLE('J')\nINSERT INTO notes VALUES (2);\n"
    test += unit("CREATE TRIGGER x BEFORE INSERT ON notes BEGIN RAISE no_data_found; END;")
    assert simulated_notes(folder(tmp_path, {"app.sql": NOTES + job(note(1)), "test/t.sql": test})) == ["1"]


def test_the_installers_table_is_not_hidden_by_another_owners(load):
    text = NOTES + "CONNECT sales\n" + NOTES + job("INSERT INTO app.notes VALUES (1); DELETE FROM notes;")
    dsn = load(text, user="APP")
    rows(dsn, "CALL dbms_scheduler.run_job('SALES.J')")
    assert rows(dsn, READ_NOTES) == [("1",)]


@cases(
    ("text",),
    {
        "tables that differ in case": (T + 'CREATE TABLE "t" (a DATE);\n' + job('DELETE t; DELETE "t";', "K"),),
        "long columns": (f"CREATE TABLE t ({'c' * 63}1 DATE, {'c' * 63}2 DATE);\n" + job("DELETE t;", "K"),),
        "a sequence that is used up": (
            T + "CREATE SEQUENCE s MAXVALUE 2 NOCACHE;\n" + "INSERT INTO t VALUES (s.NEXTVAL);\n" * 2
            + job("INSERT INTO t VALUES (s.NEXTVAL);", "K"),
        ),
        "an end date that has passed": (job(name="K", more=f"{DAILY}, end_date => DATE '2021-01-01'"),),
    },
)  # fmt: skip
def test_what_postgres_would_refuse_takes_no_other_job(text, load):
    assert notes_after_a_run(load(text + NOTES + job(note(1)))) == ["1"]


# Final shape

PIECES = [
    NOTES,
    "CREATE TABLE parents (id NUMBER PRIMARY KEY);\n",
    "CREATE TABLE t (a NUMBER, gone NUMBER NOT NULL);\n",
    "ALTER TABLE t ADD (b VARCHAR2(1), parent NUMBER);\n",
    "ALTER TABLE t MODIFY (b VARCHAR2(20) DEFAULT 'wide');\n",
    "ALTER TABLE t DROP COLUMN gone;\n",
    "ALTER TABLE t ADD CONSTRAINT fk FOREIGN KEY (parent) REFERENCES parents;\n",
    "INSERT INTO parents VALUES (1);\n",
    "INSERT INTO t (a, parent) VALUES (1, 1);\n",
    "CREATE VIEW v AS SELECT a || b AS label FROM t;\n",
    unit("CREATE PACKAGE p IS PROCEDURE go; END;"),
    unit("CREATE PACKAGE BODY p IS PROCEDURE go IS BEGIN INSERT INTO notes SELECT label FROM v; END; END;"),
    "EXEC DBMS_SCHEDULER.CREATE_PROGRAM('PRG', 'STORED_PROCEDURE', 'p.go', enabled => TRUE)\n",
    f"EXEC DBMS_SCHEDULER.CREATE_SCHEDULE('SCH', {DAILY})\n",
    "EXEC DBMS_SCHEDULER.CREATE_JOB('J', program_name => 'PRG', schedule_name => 'SCH')\n",
    "EXEC DBMS_SCHEDULER.ENABLE('J')\n",
]


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_files_does_not_matter(seed, tmp_path):
    pieces = random.Random(seed).sample(PIECES, len(PIECES))
    folder(tmp_path, {f"{letter}.sql": piece for letter, piece in zip("abcdefghijklmnop", pieces, strict=True)})
    paths = sorted(tmp_path.iterdir(), reverse=True) if seed % 2 else tmp_path
    assert simulated_notes(paths) == ["1wide"]


def version(label):
    return function("f", f"'{label}'")


@cases(
    ("files", "winner"),
    {
        "later in a file": ({"f.sql": version("a") + version("b")}, "f.sql"),
        "later version": ({"v1.9/f.sql": version("a"), "v1.10/f.sql": version("b")}, "v1.10/f.sql"),
        "migration": ({"V2__f.sql": version("a"), "V10__f.sql": version("b")}, "V10__f.sql"),
        "not the backup": ({"old/f.sql": version("a"), "code/f.sql": version("b")}, "code/f.sql"),
        "not the copy": ({"f_old.sql": version("a"), "f.sql": version("b")}, "f.sql"),
        "the included one": ({"install.sql": "@@a.sql\n", "a.sql": version("b"), "z.sql": version("a")}, "a.sql"),
        "the fuller package": (
            {
                "a.sql": package("p", "FUNCTION g RETURN CHAR;", "FUNCTION g RETURN CHAR IS BEGIN RETURN 'b'; END;"),
                "z.sql": unit("CREATE PACKAGE p IS n NUMBER; END;"),
                "f.sql": function("f", "p.g"),
            },
            "a.sql",
        ),
        "included last": ({"install.sql": "@@z\n@@a\n", "a.sql": version("b"), "z.sql": version("a")}, "a.sql"),
    },
)
def test_of_conflicting_definitions_one_wins_and_is_named(files, winner, tmp_path):
    folder(tmp_path, {**files, "jobs.sql": NOTES + job(note("f"))})
    assert simulated_notes(tmp_path) == ["b"]
    [said] = [each.message for each in api.inspect(tmp_path).findings if each.code == "redefined"]
    assert re.search(rf"{winner}:\d+ wins", said)


def test_equal_copies_are_no_conflict(tmp_path):
    text = NOTES + version("a") + job(note("f"))
    folder(tmp_path, {"a.sql": text, "b.sql": text.replace("\n", "\r\n")})
    assert [(each.name, each.verdict) for each in api.inspect(tmp_path).jobs] == [("J", "clean")]
    assert simulated_notes(tmp_path) == ["a"]


def test_an_upgrade_that_the_table_already_has_changes_nothing(tmp_path):
    files = {
        "tables.sql": NOTES + "CREATE TABLE t (a NUMBER DEFAULT 2, b NUMBER, CONSTRAINT pk PRIMARY KEY (b));\n",
        "upgrade/1.sql": "ALTER TABLE t ADD a NUMBER;\nALTER TABLE t ADD CONSTRAINT pk PRIMARY KEY (b);\n",
        "upgrade/2.sql": "ALTER TABLE t DROP COLUMN c;\nALTER TABLE t RENAME COLUMN d TO b;\n",
        "jobs.sql": job(f"INSERT INTO t (b) VALUES (1); {SUM}"),
    }
    assert inspected(folder(tmp_path, files))["J"].verdict in READY
    assert simulated_notes(tmp_path) == ["2"]


def test_two_jobs_that_differ_under_one_name_are_a_conflict(tmp_path):
    folder(tmp_path, {"a.sql": NOTES + job(note(1)), "b.sql": job(note(2))})
    assert inspected(tmp_path)["J"].verdict == "warnings"


# No job goes unlisted

UNCALLED = {
    "procedure": procedure("setup", create()),
    "function": unit(f"CREATE FUNCTION setup RETURN NUMBER IS BEGIN {create()} RETURN 1; END;"),
    "private member": package("p", "n NUMBER;", f"PROCEDURE setup IS BEGIN {create()} END;"),
    "initialisation": package("p", "n NUMBER;", f"BEGIN {create()}"),
    "trigger": T + unit(f"CREATE TRIGGER x AFTER INSERT ON t BEGIN {create()} END;"),
    "name in a constant": package("p", "c CONSTANT VARCHAR2(9) := 'J'; PROCEDURE s;",
                                  f"PROCEDURE s IS BEGIN {create('c')} END;"),
    "name in a variable": procedure("setup", f"v := 'J'; {create('v')}", "v VARCHAR2(9);"),
    "through a helper": unit(f"CREATE PROCEDURE make (p VARCHAR2) IS BEGIN {create('p')} END;")
    + procedure("setup", "make('J');"),
    "dynamic block": procedure("setup", f"EXECUTE IMMEDIATE q'#BEGIN {create()} END;#';"),
    "beside a syntax error": package("p", "n NUMBER;", f"PROCEDURE s IS BEGIN {create()} END;"
                                     " PROCEDURE t IS BEGIN IF THEN END;"),
}  # fmt: skip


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


# Owners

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


# Verdicts and causes


def chain(*rules, program="'PRG'"):
    defined = "".join(f"DBMS_SCHEDULER.DEFINE_CHAIN_RULE('C', '{when}', '{then}');" for when, then in rules)
    return block(f"""
        DBMS_SCHEDULER.CREATE_PROGRAM('PRG', 'PLSQL_BLOCK', 'BEGIN NULL; END;', enabled => TRUE);
        DBMS_SCHEDULER.CREATE_CHAIN('C'); DBMS_SCHEDULER.DEFINE_CHAIN_STEP('C', 'A', {program}); {defined}
        DBMS_SCHEDULER.ENABLE('C'); DBMS_SCHEDULER.CREATE_JOB('J', 'CHAIN', 'C', {DAILY}, enabled => TRUE);""")


START, END = ("TRUE", "START A"), ("A COMPLETED", "END")
ABSENT = {
    "table": job("DELETE FROM absent;"),
    "routine": job("absent;"),
    "package": job("absent.p(1);"),
    "package body": unit("CREATE PACKAGE absent IS PROCEDURE p; END;") + job("absent.p;"),
    "member's body": package("p", "PROCEDURE absent;", "n NUMBER;") + job("p.absent;"),
    "sequence": T + job("INSERT INTO t VALUES (absent.NEXTVAL);"),
    "function in SQL": T + job("UPDATE t SET a = absent(a);"),
    "type": procedure("p", "NULL;", "v absent;") + job("p;"),
    "anchor": procedure("p", "NULL;", "v absent.a%TYPE;") + job("p;"),
    "behind a view": "CREATE VIEW v AS SELECT a FROM absent;\n" + job("DELETE FROM v;"),
    "behind a synonym": "CREATE SYNONYM s FOR absent;\n" + job("DELETE FROM s;"),
    "behind a trigger": T + unit("CREATE TRIGGER x AFTER DELETE ON t BEGIN absent; END;") + job("DELETE FROM t;"),
    "dropped": "CREATE TABLE absent (a NUMBER);\nDROP TABLE absent;\n" + job("DELETE FROM absent;"),
    "in a handler": job("NULL; EXCEPTION WHEN OTHERS THEN absent;"),
    "another owner's": T + job("INSERT INTO t SELECT 1 FROM hr.absent;"),
    "job that it runs": job("DBMS_SCHEDULER.RUN_JOB('ABSENT');"),
    "only altered": "ALTER TABLE absent ADD a NUMBER;\n" + job("DELETE FROM absent;"),
    "in dynamic SQL": job("EXECUTE IMMEDIATE 'TRUNCATE TABLE absent';"),
    "passed to dynamic SQL": unit(
        "CREATE PROCEDURE p (t VARCHAR2) IS BEGIN EXECUTE IMMEDIATE 'DELETE FROM ' || t; END;"
    )
    + job("p('ABSENT');"),
    "materialized view": job("DBMS_MVIEW.REFRESH('ABSENT');"),
    "under a materialized view": "CREATE MATERIALIZED VIEW mv REFRESH NEXT SYSDATE + 1 AS SELECT a FROM absent;\n",
    "statistics": job("DBMS_STATS.GATHER_TABLE_STATS(USER, 'ABSENT');"),
    "program": f"EXEC DBMS_SCHEDULER.CREATE_JOB('J', program_name => 'ABSENT', {DAILY}, enabled => TRUE)\n",
    "schedule": block(
        "DBMS_SCHEDULER.CREATE_JOB('J', schedule_name => 'ABSENT', job_type => 'PLSQL_BLOCK', job_action => 'NULL;',"
        " enabled => TRUE);"
    ),
    "chain": f"EXEC DBMS_SCHEDULER.CREATE_JOB('J', 'CHAIN', 'ABSENT', {DAILY}, enabled => TRUE)\n",
    "program of a step": chain(START, END, program="'ABSENT'"),
    "of DBMS_JOB": block("DBMS_JOB.SUBMIT(n, 'absent;', SYSDATE, 'SYSDATE + 1'); COMMIT;"),
    "in an interval": block("DBMS_JOB.SUBMIT(n, 'NULL;', SYSDATE, 'absent(SYSDATE)'); COMMIT;"),
}


@cases("text", ABSENT)
def test_a_job_that_reaches_something_absent_needs_input(text):
    result = api.inspect(text=text)
    assert [each.verdict for each in result.jobs] == ["needs-input"]
    assert ["ABSENT" in each.name for each in result.missing] == [True]
    assert [("ABSENT" in each.cause, each.frees) for each in result.causes] == [(True, 1)]


REFUSED = {
    "syntax": procedure("p", "IF THEN;") + job("p;"),
    "syntax of a package": package("p", "PROCEDURE a;", "PROCEDURE a IS BEGIN IF THEN; END;") + job("p.a;"),
    "wrapped": unit("CREATE PROCEDURE p wrapped\na000000\n1\nabcd") + job("p;"),
    "Java": unit("CREATE PROCEDURE p AS LANGUAGE JAVA NAME 'P.run()';") + job("p;"),
    "column type": "CREATE TABLE t (shape SDO_GEOMETRY);\n" + job("UPDATE t SET shape = SDO_GEOMETRY(1, 2);"),
    "unreadable table": "CREATE TABLE t (a NUMBER,, b);\n" + job("DELETE FROM t;"),
    "view over a link": "CREATE VIEW v AS SELECT a FROM t@far;\n" + job("DELETE FROM v;"),
    "trigger that mails": T + unit(f"CREATE TRIGGER x AFTER DELETE ON t BEGIN {MAIL} END;") + job("DELETE FROM t;"),
    "unreadable trigger": T + unit("CREATE TRIGGER x AFTER DELETE ON t BEGIN IF; END;") + job("DELETE FROM t;"),
    "initialisation that mails": package("p", "PROCEDURE a;", f"PROCEDURE a IS BEGIN NULL; END; BEGIN {MAIL}")
    + job("p.a;"),
    "unknown column": T + job("UPDATE t SET b = 1;"),
    "private member": package("p", "n NUMBER;", "PROCEDURE a IS BEGIN NULL; END;") + job("p.a;"),
    "unknown column in dynamic SQL": T + job("EXECUTE IMMEDIATE 'UPDATE t SET b = 1';"),
    "procedure without its argument": unit("CREATE PROCEDURE p (a NUMBER) IS BEGIN NULL; END;")
    + f"EXEC DBMS_SCHEDULER.CREATE_JOB('J', 'STORED_PROCEDURE', 'p', {DAILY}, enabled => TRUE)\n",
    "wrong arguments": procedure("p", "NULL;") + job("p(1);"),
    "rule starts no step": chain(START, ("A COMPLETED", "START B"), ("B COMPLETED", "END")),
    "rule waits for no step": chain(START, ("B COMPLETED", "END")),
}


@cases("text", REFUSED)
def test_what_is_defined_and_cannot_work_is_not_called_missing(text):
    result = api.inspect(text=text)
    assert ([each.verdict for each in result.jobs], result.missing) == (["needs-person"], [])
    assert result.causes
    assert all(each.hint for each in result.causes)


def test_a_whole_chain_is_clean():
    assert inspected(text=chain(START, END))["J"].verdict == "clean"


def test_text_that_is_computed_at_run_time_is_said_to_be():
    text = NOTES + job("FOR r IN (SELECT note FROM notes) LOOP EXECUTE IMMEDIATE r.note; END LOOP;")
    assert inspected(text=text)["J"].verdict != "clean"


def test_a_table_function_in_parentheses_costs_no_report():
    text = unit("CREATE TYPE numbers AS TABLE OF NUMBER;") + job("p;") + job(name="K")
    text += procedure("p", "SELECT COUNT(*) INTO n FROM (TABLE(x)) q;", "x numbers := numbers(1);")
    for reading in ("jobs_only", "everything"):
        assert inspected(text=text, **{reading: True})["K"].verdict == "clean"


BLOCKED = "".join(
    job(action, name)
    for name, action in {
        "A": f"{MAIL} {MAIL} DELETE FROM one;",
        "B": MAIL + " DELETE FROM two;",
        "C": MAIL.replace("SEND", "SEND_ATTACH_RAW"),
        "D": "DELETE FROM one; UPDATE one SET a = 1;",
        "E": "DELETE FROM two; DELETE FROM three;",
        "F": "NULL;",
    }.items()
)


def test_causes_are_folded_and_ranked():
    causes = json.loads(orajobs("inspect", "-", "--format", "json", stdin=BLOCKED).out)["causes"]
    assert [(each["jobs"], each["frees"]) for each in causes] == [
        (["APP.A", "APP.B", "APP.C"], 1),
        (["APP.A", "APP.D"], 1),
        (["APP.B", "APP.E"], 0),
        (["APP.E"], 0),
    ]
    assert all(word in each["cause"] for word, each in zip(("UTL_MAIL", "ONE", "TWO", "THREE"), causes, strict=True))


def test_the_report_opens_with_causes_and_says_what_it_passed_over():
    report = orajobs("inspect", "-", "--zone", "Asia/Tokyo", stdin=BLOCKED + procedure("unreached", "NULL;")).out
    assert report.startswith("Causes")
    assert report.index("APP.ONE, APP.THREE, APP.TWO") < report.index("APP.A (")
    assert re.search(r"Passed over [34] of", report)
    assert set(re.findall(r"\d\d:\d\d:\d\d(\S*?),? ", report)) == {"+09:00"}


def test_the_page_names_each_cause_and_counts_no_failed_runs():
    page = orajobs("inspect", "-", "--zone", "Asia/Tokyo", "--format", "html", stdin=BLOCKED).out
    page = re.sub(r"(?s)<(script|style).*?</\1>", "", page)
    lines = dict(re.findall(r"(?s)<summary.*?<b>(.*?)</b>(.*?)</summary>", page))
    assert all(word in lines[name] for name, word in {"C": "UTL_MAIL", "D": "APP.ONE", "E": "APP.TWO"}.items())
    assert "Asia/Tokyo" in page
    assert not re.search(r"(?i)\d\s+failed|failed runs", re.sub("<.*?>", " ", page))


def test_verify_agrees_only_of_jobs_that_did_their_work(cluster):
    text = NOTES + job(note(1), "WORKS") + job(f"{note(2)} COMMIT; RAISE ZERO_DIVIDE;", "FAILS_ALIKE")
    text += job(name="LATER", more="repeat_interval => 'FREQ=YEARLY;BYMONTH=7'")
    text += job("DELETE FROM absent;", "LACKS") + job("UPDATE notes SET b = 1;", "INVALID")
    result = api.verify(text=text, jobs_only=True, postgres=cluster.dsn(user="app"), from_=FROM, for_="1d")
    checks = {check.name.removeprefix("APP."): check for check in result.checks if check.kind == "job"}
    assert {name for name, check in checks.items() if check.outcome == "agrees"} == {"WORKS", "FAILS_ALIKE"}
    assert all(checks[name].outcome == "unchecked" and checks[name].cause for name in ("LATER", "LACKS", "INVALID"))


# The output always loads


def test_no_blocked_job_takes_a_ready_one_with_it(load):
    def apart(number, text):
        return re.sub(r"\b(absent|ABSENT|[ptvsxJC]|mv|PRG|setup)\b(?!\s*=>)", rf"\g<1>_{number}", text)

    blocked = [*ABSENT.values(), *REFUSED.values(), *UNCALLED.values()]
    text = NOTES + "".join(apart(*each) for each in enumerate(blocked)) + job(note(1))
    assert notes_after_a_run(load(text)) == ["1"]


ODD_TABLES = {
    "repeated key": "(a NUMBER PRIMARY KEY, b NUMBER);\nCREATE UNIQUE INDEX i ON t (a);\nCREATE INDEX i2 ON t (a)",
    "index made by its key": "(a NUMBER, CONSTRAINT k PRIMARY KEY (a) USING INDEX (CREATE INDEX k ON t (a)))",
    "index named as its table": "(a NUMBER);\nCREATE INDEX t ON t (a) REVERSE NOLOGGING PARALLEL 4",
    "hash partitions": "(a NUMBER) PARTITION BY HASH (a) PARTITIONS 4 STORE IN (one, two)",
    "subpartitions": "(a NUMBER, b NUMBER) PARTITION BY LIST (a) SUBPARTITION BY HASH (b) SUBPARTITIONS 2"
    " (PARTITION p VALUES (DEFAULT));\nALTER TABLE t SPLIT PARTITION p VALUES (1) INTO (PARTITION q, PARTITION p)",
    "LOBs": "(a NUMBER, b BLOB, c CLOB) LOB (b, c) STORE AS BASICFILE (CACHE READS PCTVERSION 10) COMPRESS FOR OLTP",
    "overflow": "(a NUMBER PRIMARY KEY, b DATE) ORGANIZATION INDEX COMPRESS 1 PCTTHRESHOLD 20 OVERFLOW TABLESPACE x",
    "physical changes": "(a NUMBER);\nALTER TABLE t MOVE TABLESPACE x;\nALTER TABLE t ADD SUPPLEMENTAL LOG DATA (ALL)"
    " COLUMNS;\nALTER TABLE t SHRINK SPACE",
    "text index": "(a NUMBER, b CLOB);\nCREATE INDEX i ON t (b) INDEXTYPE IS CTXSYS.CONTEXT",
    "absent parent": "(a NUMBER, b NUMBER REFERENCES absent (id))",
    "grant to nobody": "(a NUMBER);\nGRANT SELECT ON t TO nobody_here;\nCOMMENT ON COLUMN t.gone IS 'old'",
    "bad row": "(a NUMBER NOT NULL);\nINSERT INTO t VALUES (NULL)",
    "unfired trigger": f"(a NUMBER);\nCREATE TRIGGER x AFTER DELETE ON t BEGIN {MAIL} END;\n/\nCOMMIT",
}


@cases("definition", ODD_TABLES)
def test_an_odd_table_stops_nothing(definition, load):
    text = f"{NOTES}CREATE TABLE t {definition};\n" + job(f"INSERT INTO t (a) VALUES (1); {SUM}")
    assert inspected(text=text)["J"].verdict in READY
    assert notes_after_a_run(load(text)) == ["1"]


def test_classes_and_windows_that_the_input_does_not_create_stop_nothing(load):
    classes = ["BATCH", "DEFAULT_JOB_CLASS", '"SYS"."DEFAULT_JOB_CLASS"', "DBMS_JOB$", "SCHED$_LOG_ON_ERRORS_CLASS"]
    windows = ["MAINTENANCE_WINDOW_GROUP", '"SYS"."MAINTENANCE_WINDOW_GROUP"', "SYS.MONDAY_WINDOW", "WEEKEND_WINDOW"]
    options = [*(f"job_class => '{name}', {DAILY}" for name in classes), *(f"schedule_name => '{w}'" for w in windows)]
    call = "DBMS_SCHEDULER.CREATE_JOB('J{}', job_type => 'PLSQL_BLOCK', job_action => 'NULL;', {}, enabled => TRUE);"
    text = "".join(block(call.format(*each)) for each in enumerate(options))
    text += job() + "EXEC DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'job_class', 'OTHER')\n"
    assert [each.verdict in READY for each in inspected(text=text).values()] == [True] * 10
    assert rows(load(text), "SELECT count(*) FROM orajobs.jobs WHERE state = 'SCHEDULED'") == [(10,)]


def starting(start, name="'J'"):
    return create(name, more=f"start_date => {start}")


TOMORROW = "date_trunc('day', now(), 'UTC') + interval '26 hours'"
IN_AN_HOUR = "now() + interval '1 hour'"
NEXT_TWO = "date_trunc('day', now() - interval '2 hours', 'UTC') + interval '26 hours'"
STARTS = {
    "expression": (block(starting("TRUNC(SYSDATE) + 1 + 2/24")), TOMORROW),
    "interval": (block(starting("SYSTIMESTAMP + INTERVAL '1' HOUR")), IN_AN_HOUR),
    "variables": (block("d := d + 1; " + starting("d + 2/24"), "d DATE := TRUNC(SYSDATE);"), TOMORROW),
    "query": (block("SELECT SYSDATE + 1/24 INTO d FROM dual;" + starting("d"), "d DATE;"), IN_AN_HOUR),
    "text": (
        block(starting("TO_DATE(s || '02', 'YYYYMMDDHH24')"), "s CHAR(8) := TO_CHAR(SYSDATE + 1, 'YYYYMMDD');"),
        TOMORROW,
    ),
    "IF": (
        block("IF d <= SYSDATE THEN d := d + 1; END IF;" + starting("d"), "d DATE := TRUNC(SYSDATE) + 2/24;"), NEXT_TWO,
    ),
    "parameter": (
        unit(f"CREATE PROCEDURE make (d DATE) IS BEGIN {starting('d + 2/24')} END;")
        + "EXEC make(TRUNC(SYSDATE) + 1)\n",
        TOMORROW,
    ),
    "function": (
        unit("CREATE FUNCTION tonight (h NUMBER) RETURN DATE IS BEGIN RETURN TRUNC(SYSDATE) + 1 + h/24; END;")
        + block(starting("tonight(2)")),
        TOMORROW,
    ),
    "package constant": (
        unit("CREATE PACKAGE p IS c CONSTANT DATE := SYSDATE + 1/24; END;") + block(starting("p.c")), IN_AN_HOUR,
    ),
    "attribute": (
        block(starting("SYSDATE + 9") + "DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'start_date', SYSTIMESTAMP + 1/24);"),
        IN_AN_HOUR,
    ),
    "schedule": (
        block("DBMS_SCHEDULER.CREATE_SCHEDULE('S', SYSTIMESTAMP + INTERVAL '1' HOUR, 'FREQ=YEARLY');"
              " DBMS_SCHEDULER.CREATE_JOB('J', schedule_name => 'S', job_type => 'PLSQL_BLOCK', job_action => 'NULL;',"
              " enabled => TRUE);"),
        IN_AN_HOUR,
    ),
    "end": (
        job(more="start_date => SYSDATE + 1/24, end_date => SYSDATE + 30, repeat_interval => 'FREQ=DAILY'"), IN_AN_HOUR,
    ),
    "DBMS_JOB": (block("DBMS_JOB.SUBMIT(n, 'NULL;', SYSDATE + 1/24, 'SYSDATE + 1'); COMMIT;"), IN_AN_HOUR),
    "DBMS_JOB's default": (block("DBMS_JOB.SUBMIT(n, 'NULL;'); COMMIT;"), "now()"),
    "NEXT_DATE": (block("DBMS_JOB.SUBMIT(n, 'NULL;'); DBMS_JOB.NEXT_DATE(n, SYSDATE + 1/24); COMMIT;"), IN_AN_HOUR),
    "materialized view": (T + VIEW.replace(" AS SELECT", " REFRESH NEXT SYSDATE + 1/24 AS SELECT"), IN_AN_HOUR),
    "fixed": (block(starting("TIMESTAMP '2099-01-01 06:00:00 Asia/Tokyo'")), "'2098-12-31 21:00 UTC'"),
}  # fmt: skip


@cases(("text", "expected"), STARTS)
def test_a_start_is_computed_when_the_output_is_loaded(text, expected, load):
    [(actual, wanted)] = rows(load(text), f"SELECT next_run_date, ({expected})::timestamptz FROM orajobs.jobs")
    assert abs(actual - wanted) < timedelta(minutes=1)


@pytest.mark.parametrize(
    "text",
    [
        block(f"IF SYSDATE < DATE '2021-01-01' THEN {starting('SYSDATE + 9')} ELSE {starting('SYSDATE')} END IF;"),
        block("WHILE d <= SYSDATE LOOP d := d + 1; END LOOP;" + starting("d"), "d DATE := TRUNC(SYSDATE) + 2/24;"),
    ],
)
def test_a_start_that_no_formula_gives_is_a_finding(text):
    assert "approximation" in inspected(text=text)["J"].codes


def test_programs_schedules_arguments_and_attributes_survive(load):
    text = NOTES + unit(f"CREATE PROCEDURE p (a VARCHAR2, b NUMBER) IS BEGIN {note('a || b')} END;")
    text += block("""
        DBMS_SCHEDULER.CREATE_JOB_CLASS('QUIET', log_history => 5);
        DBMS_SCHEDULER.CREATE_SCHEDULE('DAYS_OFF', repeat_interval => 'FREQ=YEARLY;BYDATE=0101');
        DBMS_SCHEDULER.CREATE_SCHEDULE('UNUSED', repeat_interval => 'FREQ=DAILY');
        DBMS_SCHEDULER.CREATE_SCHEDULE('S', TIMESTAMP '2099-01-01 06:00:00 Asia/Tokyo', 'FREQ=DAILY;EXCLUDE=DAYS_OFF');
        DBMS_SCHEDULER.CREATE_PROGRAM('PRG', 'STORED_PROCEDURE', 'p', 2);
        DBMS_SCHEDULER.DEFINE_PROGRAM_ARGUMENT('PRG', 1, 'A', 'VARCHAR2', 'it''s ');
        DBMS_SCHEDULER.DEFINE_PROGRAM_ARGUMENT('PRG', 2, 'B', 'NUMBER', '1');
        DBMS_SCHEDULER.ENABLE('PRG');
        DBMS_SCHEDULER.CREATE_JOB('J', program_name => 'PRG', schedule_name => 'S', job_class => 'QUIET',
          auto_drop => FALSE, comments => 'Kept');
        DBMS_SCHEDULER.SET_JOB_ARGUMENT_VALUE('J', argument_name => 'B', argument_value => '7');
        DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'max_failures', 3);
        DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'job_priority', 1);
        DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'restartable', TRUE);
        DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'max_run_duration', INTERVAL '90' MINUTE);
        DBMS_SCHEDULER.ENABLE('J');""")
    dsn = load(text)
    columns = "job_class, comments, max_failures, job_priority, max_run_duration, next_run_date"
    assert rows(
        dsn, f"SELECT {columns}, upper(restartable::text), upper(auto_drop::text) FROM user_scheduler_jobs"
    ) == [("QUIET", "Kept", 3, 1, timedelta(minutes=90), datetime(2099, 1, 1, 21, tzinfo=UTC), "TRUE", "FALSE")]
    assert rows(dsn, "SELECT schedule_name FROM user_scheduler_schedules ORDER BY 1") == [("DAYS_OFF",), ("S",)]
    assert notes_after_a_run(dsn) == ["it's 7"]


def test_a_job_that_is_switched_off_stays_so(load):
    text = job() + "EXEC DBMS_SCHEDULER.DISABLE('J')\n"
    text += block("DBMS_JOB.SUBMIT(n, 'NULL;'); DBMS_JOB.BROKEN(n, TRUE); COMMIT;")
    assert rows(load(text), "SELECT count(*), count(*) FILTER (WHERE state = 'SCHEDULED') FROM orajobs.jobs") == [
        (2, 0)
    ]


def test_a_job_needs_the_job_that_it_starts(load):
    text = NOTES + job(note(1), "K") + job("DBMS_SCHEDULER.RUN_JOB('K');")
    assert notes_after_a_run(load(text)) == ["1"]
    assert inspected(text=text, job="j")["J"].causes == ["J runs the job K, which is left out"]
    assert inspected(text=text.replace(NOTES, ""))["J"].missing == ["NOTES"]


def test_what_cannot_be_translated_fails_when_reached(load):
    with pytest.raises(psycopg.Error, match="UTL_MAIL"):
        rows(load(procedure("p", MAIL) + job("p;")), "CALL dbms_scheduler.run_job('J')")


# The commands

WITH_JUNK = NOTES + procedure("junk", "IF THEN;") + procedure("p", note(1)) + job("p;") + job(note(2), "OTHER")


def test_a_dump_reaches_into_the_scripts(tmp_path):
    dump = """OWNER,JOB_NAME,JOB_TYPE,JOB_ACTION,REPEAT_INTERVAL,JOB_CLASS,ENABLED
SHOP,J,STORED_PROCEDURE,p,FREQ=DAILY;BYHOUR=6,BATCH,TRUE
SHOP,K,STORED_PROCEDURE,absent,FREQ=DAILY;BYHOUR=6,DEFAULT_JOB_CLASS,TRUE
"""
    folder(tmp_path, {"jobs.csv": dump, "code.sql": NOTES + procedure("p", note(1)) + procedure("junk", "IF THEN;")})
    found = inspected(tmp_path)
    assert (found["J"].owner, found["J"].verdict in READY, found["K"].verdict) == ("SHOP", True, "needs-input")
    assert simulated_notes(tmp_path, job="j") == ["1"]


@pytest.mark.parametrize("target", ["postgres", "duckdb", "pg_cron"])
def test_each_target_takes_a_choice_of_jobs(target):
    done = orajobs("translate", "-", "--to", target, "--no-library", "--exclude", "other", stdin=WITH_JUNK)
    assert done.status == 0, done.err
    assert "notes" in done.out.lower()
    assert not re.search(r"junk|'OTHER'|\bOTHER\b", done.out)


@pytest.mark.parametrize(
    ("command", "statuses"),
    [(["inspect"], [0, 0, 1]), (["simulate"], [1, 0, 1]), (["translate", "--to", "postgres"], [1, 0, 1])],
    ids=["inspect", "simulate", "translate"],
)
def test_only_inspect_passes_over_junk_unasked(command, statuses):
    readings = [], ["--jobs-only"], ["--everything"]
    assert [orajobs(*command, "-", *reading, stdin=WITH_JUNK).status for reading in readings] == statuses


def test_a_snapshot_keeps_its_choice_of_jobs(tmp_path):
    script, snapshot = folder(tmp_path, {"a.sql": WITH_JUNK}) / "a.sql", tmp_path / "runs.json"
    assert orajobs("verify", script, "--job", "j", "--snapshot", snapshot, "--update").status == 0
    script.write_text(WITH_JUNK.replace("(2)", "(3)"))
    assert orajobs("verify", script, "--snapshot", snapshot).status == 0


@pytest.mark.parametrize("command", [["inspect"], ["simulate"], ["translate", "--to", "postgres"]], ids=lambda c: c[0])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--job", "nightly"], "nightly"),
        (["--job", "j", "--job", "hr.j"], "hr.j"),
        (["--exclude", "x*"], "x*"),
        (["--job", ""], "--job"),
        (["--everything", "--jobs-only"], "--everything"),
        (["--everything", "--exclude", "j"], "--everything"),
    ],
)
def test_a_bad_choice_is_an_error(command, options, words):
    done = orajobs(*command, "-", *options, stdin=WITH_JUNK)
    assert (done.status, done.out) == (2, "")
    assert words in done.err.lower()


def test_a_long_inspection_shows_progress_on_a_terminal():
    screen, terminal = pty.openpty()
    program = "import orajobs.cli.console as c; c.QUIET_SECONDS = 0; from orajobs.cli import main; main()"
    command = [sys.executable, "-c", program, "inspect", CORPUS / "untidy"]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, env={**os.environ, "TERM": "xterm"})
    os.close(terminal)
    assert re.search(rb"[A-Z][a-z]+ing\b", os.read(screen, 100_000))


def test_a_file_past_a_limit_is_a_finding(tmp_path):
    folder(tmp_path, {"a.sql": job(), "b.sql": T + T_ROWS * 50})
    result = api.inspect(tmp_path, limit={"file-size": 1000})
    assert [each.name for each in result.jobs] == ["J"]
    assert [each.code for each in result.findings if each.file.endswith("b.sql")] == ["limit"]


def test_an_unreadable_file_is_a_finding(tmp_path):
    (folder(tmp_path, {"a.sql": job()}) / "b.sql").write_bytes(bytes(range(256)) * 4)
    result = api.inspect(tmp_path)
    assert [each.verdict for each in result.jobs] == ["clean"]
    assert any(each.file.endswith("b.sql") for each in result.findings)


SCENARIOS = [path for path in sorted(CORPUS.glob("scenarios/*.sql")) if path.stem != "jobs-run-now-and-counters"]
"""The one left out runs its jobs while it installs them."""


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_both_readings_give_the_same_runs(path):
    arguments = json.loads(path.with_suffix(".json").read_text(encoding="utf-8")).get("args", ())
    linked, whole = (
        json.loads(orajobs("simulate", path, reading, *arguments, "--format", "json").out)["runs"]
        for reading in ("--jobs-only", "--everything")
    )
    assert linked == whole
