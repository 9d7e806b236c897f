"""Dumps of the job views. The rows are written for these tests, in the spellings of Oracle's clients."""

import csv
from datetime import datetime, timedelta

import psycopg
import pytest

import orajobs
from orajobs.exports.dumps import VIEWS
from orajobs.grammars.findings import InputError
from orajobs.runtime.values.zones import zone_name
from orajobs.translator.job_views import JOB_VIEWS

WINDOW = {"from_": "2025-03-29T00:00", "for_": "3d"}
HEADER = "OWNER,JOB_NAME,JOB_TYPE,JOB_ACTION,START_DATE,REPEAT_INTERVAL,ENABLED,NEXT_RUN_DATE\n"
LEGACY_HEADER = "JOB,PRIV_USER,NEXT_DATE,NEXT_SEC,BROKEN,INTERVAL,WHAT\n"


@pytest.fixture
def dumps(tmp_path):
    def simulate(**contents):
        for name, text in contents.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        return orajobs.simulate(tmp_path, **WINDOW)

    return simulate


def starts(result):
    return [(run.job, f"{run.start:%d %H:%M}") for run in result.runs]


@pytest.mark.parametrize(
    "start",
    [
        "2025-03-14 14:30:00.000000 EUROPE/MADRID",
        "14-MAR-25 02.30.00.000000000 PM EUROPE/MADRID",
        "14/03/25 14:30:00,000000000 EUROPE/MADRID",
        "14.03.25 14:30:00,000000000 EUROPE/MADRID",
        "3/14/2025 2:30:00.000000 PM Europe/Madrid",
        "14-ENE-25 14.30.00 EUROPE/MADRID",
        "14-févr.-25 14:30:00 EUROPE/MADRID",
        "14-3月 -25 02.30.00.000000000 下午 EUROPE/MADRID",
    ],
)
def test_a_start_date_keeps_its_time_and_region(dumps, start):
    result = dumps(jobs=f'{HEADER}HR,DAILY,PLSQL_BLOCK,NULL;,"{start}",FREQ=DAILY,TRUE,\n')
    # Madrid's clocks go forward on 30 March.
    assert starts(result) == [("DAILY", "29 13:30"), ("DAILY", "30 12:30"), ("DAILY", "31 12:30")]


def test_a_date_expression_goes_on_from_its_next_run(dumps):
    row = "APP,DRIFT,PLSQL_BLOCK,NULL;,2020-01-01 01:00 +00:00,SYSDATE + 2,TRUE,2025-03-29 07:15 +00:00\n"
    assert starts(dumps(jobs=HEADER + row)) == [("DRIFT", "29 07:15"), ("DRIFT", "31 07:15")]


def test_a_job_listed_in_both_views_counts_once(dumps):
    converted = "APP,DBMS_JOB$_{},PLSQL_BLOCK,NULL;,,SYSDATE + 9,TRUE,2025-03-30 0{}:00 +00:00\n"
    result = dumps(
        a=HEADER + converted.format(7, 5) + converted.format(8, 6),
        b=f"{LEGACY_HEADER}7,APP,30-MAR-25,05:00:00,N,SYSDATE + 9,NULL;\n9,APP,01-JAN-00,00:00:00,Y,null,NULL;\n",
    )
    assert starts(result) == [("DBMS_JOB$_7", "30 05:00"), ("DBMS_JOB$_8", "30 06:00")]
    assert sorted((job.name[-1], job.enabled) for job in result.jobs) == [("7", True), ("8", True), ("9", False)]


def test_text_stays_text(dumps):
    action = "dbms_output.put_line('it''s &1;\r\n/\r\n'');');"
    result = dumps(jobs=f'{HEADER}APP,it\'s; odd,PLSQL_BLOCK,"{action}",,,TRUE,\n')
    assert [(run.job, run.output) for run in result.runs] == [("it's; odd", ["it's &1;\n/\n');"])]


def test_oracles_own_jobs_and_other_files_are_passed_over_with_a_note(dumps):
    rows = [
        f"{name},PLSQL_BLOCK,NULL;,,,TRUE,\n" for name in ("SYS,PURGE_LOG", "ORACLE_OCM,MGMT_JOB", "SYS,OUR_BACKUP")
    ]
    result = dumps(jobs=HEADER + "".join(rows), history="LOG_ID,JOB_NAME\n1,X\n", staff='JOB,OWNER\n"open')
    assert [run.job for run in result.runs] == ["OUR_BACKUP"]
    assert [finding.severity for finding in result.findings] == ["note"] * 3
    assert any("SYS.PURGE_LOG, ORACLE_OCM.MGMT_JOB" in finding.message for finding in result.findings)


@pytest.mark.parametrize(
    ("row", "line", "message"),
    [
        ("APP,B,PLSQL_BLOCK,NULL;,,FREQ=SOON,TRUE,", 3, "ORA-"),
        ("APP,B,PLSQL_BLOCK,NULL;,,,MAYBE,", 3, "ENABLED is 'MAYBE'"),
        ("APP,B,PLSQL_BLOCK,,,,TRUE,", 3, "JOB_ACTION"),
        (
            "APP,B,PLSQL_BLOCK,NULL;,05/03/2025,,TRUE,",
            1,
            "line 3: in START_DATE, '05/03/2025' could have the day first",
        ),
        ("APP,B,PLSQL_BLOCK,NULL;,25/03/14,,TRUE,", 1, "could have the day first or the year first"),
    ],
)
def test_a_fault_is_reported_at_its_row(dumps, row, line, message):
    result = dumps(jobs=f"{HEADER}APP,A,PLSQL_BLOCK,NULL;,,,TRUE,\n{row}\n")
    (error,) = [finding for finding in result.findings if finding.severity == "error"]
    assert (error.file[-8:], error.line, message in error.message) == ("jobs.csv", line, True)
    assert len(result.runs) == (line == 3)


def test_a_named_file_must_be_a_dump(tmp_path):
    (path := tmp_path / "sales.csv").write_text("id,amount\n1,2\n")
    with pytest.raises(InputError, match="is no dump"):
        orajobs.inspect(path)


CODE = """
CREATE PROCEDURE say (a VARCHAR2, b VARCHAR2, c VARCHAR2) IS BEGIN dbms_output.put_line(a || b || c); END;
/
"""
JOBS = """
DECLARE
  n NUMBER;
  madrid TIMESTAMP WITH TIME ZONE := TIMESTAMP '2025-01-15 02:30:00 Europe/Madrid';
BEGIN
  dbms_scheduler.create_job_class('loud', logging_level => dbms_scheduler.logging_full, log_history => 5);
  dbms_scheduler.create_schedule('nights', madrid, 'FREQ=DAILY;BYHOUR=4');
  dbms_scheduler.create_program('saying', 'STORED_PROCEDURE', 'say', 3);
  dbms_scheduler.define_program_argument('saying', 1, 'a', 'VARCHAR2');
  dbms_scheduler.define_program_argument('saying', 2, 'b', 'VARCHAR2', default_value => ', from ');
  dbms_scheduler.define_metadata_argument('saying', 'job_name', 3);
  dbms_scheduler.enable('saying');
  dbms_scheduler.create_job('named', program_name => 'saying', schedule_name => 'nights', job_class => 'loud');
  dbms_scheduler.set_job_argument_value('named', 1, 'hello');
  dbms_scheduler.set_attribute('named', 'max_runs', 2);
  dbms_scheduler.set_attribute('named', 'schedule_limit', INTERVAL '90' MINUTE);
  dbms_scheduler.set_attribute('named', 'raise_events', dbms_scheduler.job_succeeded + dbms_scheduler.job_failed);
  dbms_scheduler.enable('named');
  dbms_scheduler.add_event_queue_subscriber('ears');
  dbms_scheduler.create_job('listener', 'PLSQL_BLOCK', 'NULL;', queue_spec => 'sys.scheduler$_event_queue,ears',
    event_condition => 'tab.user_data.object_name = ''NAMED''', enabled => TRUE);
  dbms_scheduler.create_program('fine', 'PLSQL_BLOCK', 'dbms_session.sleep(60);', enabled => TRUE);
  dbms_scheduler.create_chain('flow');
  dbms_scheduler.define_chain_step('flow', 'one', 'fine');
  dbms_scheduler.define_chain_step('flow', 'two', 'fine');
  dbms_scheduler.alter_chain('flow', 'two', 'SKIP', TRUE);
  dbms_scheduler.define_chain_rule('flow', 'TRUE', 'START one');
  dbms_scheduler.define_chain_rule('flow', 'one COMPLETED', 'START two');
  dbms_scheduler.define_chain_rule('flow', 'two COMPLETED', 'END');
  dbms_scheduler.enable('flow');
  dbms_scheduler.create_job('flowing', 'CHAIN', 'flow', 0, madrid, 'FREQ=DAILY;BYHOUR=9', enabled => TRUE);
  dbms_scheduler.create_job('hr.retried', 'PLSQL_BLOCK', 'RAISE no_data_found;', 0, madrid,
    'FREQ=WEEKLY;BYDAY=SUN;BYHOUR=5');
  dbms_scheduler.set_attribute('hr.retried', 'restartable', TRUE);
  dbms_scheduler.enable('hr.retried');
  dbms_scheduler.create_job('resting', 'STORED_PROCEDURE', 'say', 3, repeat_interval => 'FREQ=HOURLY');
  dbms_job.submit(n, 'say(job, '' '', ''old'');', SYSDATE + 1 / 8, 'TRUNC(SYSDATE) + 1 + 5 / 24');
  COMMIT;
END;
/
"""


def cell(value):
    if isinstance(value, datetime) and value.tzinfo:
        return f"{value:%d-%b-%y %I.%M.%S.%f %p} {zone_name(value.tzinfo)}".upper()
    if isinstance(value, timedelta):
        return f"+{value.days:02} {timedelta(seconds=value.seconds)}.000000"
    return value


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    views = [view for view in VIEWS if f"DBA_{view}" in JOB_VIEWS]
    queries = [f"SELECT * FROM dba_{view}" for view in views]
    installed = orajobs.simulate(text=CODE + JOBS, from_=WINDOW["from_"], for_="1s", query=queries)
    for view, answer in zip(views, installed.queries, strict=True):
        with (folder / f"{view}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([answer.columns, *(map(cell, row) for row in answer.rows)])
    (folder / "code.sql").write_text(CODE)
    return folder


def test_the_views_of_an_estate_give_the_same_runs_as_its_scripts(exported):
    original, dumped = orajobs.simulate(text=CODE + JOBS, **WINDOW), orajobs.simulate(exported, **WINDOW)
    assert original.ok and dumped.ok
    assert {run.job for run in original.runs} == {"NAMED", "LISTENER", "FLOWING", "RETRIED", "DBMS_JOB$_1"}
    assert dumped.runs == original.runs
    assert sorted(dumped.jobs, key=str) == sorted(original.jobs, key=str)


def test_dumps_install_on_postgresql(exported, cluster, library_dsn):
    cluster.psql(library_dsn, orajobs.translate(exported, to="postgres", no_library=True).script)
    with psycopg.connect(library_dsn) as connection:
        names = connection.execute("SELECT job_name FROM dba_scheduler_jobs WHERE enabled = 'TRUE'").fetchall()
    assert {name for (name,) in names} >= {"NAMED", "LISTENER", "FLOWING"}


@pytest.mark.parametrize(("cell", "errors"), [("TRUE", 1), ("FALSE", 0), ("", 0)])
def test_a_constraint_that_a_dump_does_not_hold_is_an_error(tmp_path, cell, errors):
    dump = tmp_path / "scheduler_jobs.csv"
    dump.write_text(HEADER.replace("\n", ",HAS_CONSTRAINTS\n") + f"APP,J,PLSQL_BLOCK,NULL;,,FREQ=DAILY,TRUE,,{cell}\n")
    found = [finding for finding in orajobs.inspect(dump).findings if finding.code == "bad-input"]
    assert ["resource or an incompatibility" in finding.message for finding in found] == [True] * errors
