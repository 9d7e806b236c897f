"""Small applications for the tests of linking, and ways to read them."""

import pytest
from workers import rows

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


def notes_after_a_run(dsn):
    rows(dsn, "CALL dbms_scheduler.run_job('J')")
    return [value for (value,) in rows(dsn, READ_NOTES)]


T = "CREATE TABLE t (a NUMBER);\n"


T_ROWS = T + "INSERT INTO t VALUES (1);\nINSERT INTO t VALUES (2);\nCOMMIT;\n"


SUM = "INSERT INTO notes SELECT SUM(a) FROM t;"


VIEW = "CREATE MATERIALIZED VIEW mv AS SELECT SUM(a) AS a FROM t;\n"


UNCALLED = {
    "procedure": procedure("setup", create()),
    "function": unit(f"CREATE FUNCTION setup RETURN NUMBER IS BEGIN {create()} RETURN 1; END;"),
    "private member": package("p", "n NUMBER;", f"PROCEDURE setup IS BEGIN {create()} END;"),
    "initialisation": package("p", "n NUMBER;", f"BEGIN {create()}"),
    "trigger": T + unit(f"CREATE TRIGGER x AFTER INSERT ON t BEGIN {create()} END;"),
    "name in a constant": package(
        "p", "c CONSTANT VARCHAR2(9) := 'J'; PROCEDURE s;", f"PROCEDURE s IS BEGIN {create('c')} END;"
    ),
    "name in a variable": procedure("setup", f"v := 'J'; {create('v')}", "v VARCHAR2(9);"),
    "through a helper": unit(f"CREATE PROCEDURE make (p VARCHAR2) IS BEGIN {create('p')} END;")
    + procedure("setup", "make('J');"),
    "dynamic block": procedure("setup", f"EXECUTE IMMEDIATE q'#BEGIN {create()} END;#';"),
    "beside a syntax error": package(
        "p", "n NUMBER;", f"PROCEDURE s IS BEGIN {create()} END; PROCEDURE t IS BEGIN IF THEN END;"
    ),
}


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
