"""The output always loads. Expected results are model-derived."""

import re
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from applications import (
    ABSENT,
    DAILY,
    MAIL,
    NOTES,
    READY,
    REFUSED,
    SUM,
    UNCALLED,
    VIEW,
    T,
    block,
    cases,
    create,
    inspected,
    job,
    note,
    notes_after_a_run,
    procedure,
    unit,
)
from workers import rows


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
