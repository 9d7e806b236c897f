"""A job that is in both a script and a dump. Each case is read both ways, linked and whole."""

import csv
from datetime import UTC, datetime

import psycopg
import pytest

import orajobs

NOW = "2025-03-14T12:00"
JOBS = "OWNER,JOB_NAME,JOB_TYPE,JOB_ACTION,START_DATE,REPEAT_INTERVAL,ENABLED\n"
QUEUE = "JOB,PRIV_USER,NEXT_DATE,BROKEN,INTERVAL,WHAT\n"
CODE = "CREATE PROCEDURE p (a VARCHAR2 := 'none') IS BEGIN dbms_output.put_line(a); END;\n/\n"
NIGHTLY = (
    "dbms_scheduler.create_job('nightly', 'PLSQL_BLOCK', 'p;', 0, TRUNC(SYSDATE) + 1, 'FREQ=DAILY;BYHOUR=2',"
    " enabled => TRUE);"
)
ROW = "APP,NIGHTLY,PLSQL_BLOCK,p;,2020-01-01 00:00:00 UTC,FREQ=DAILY;BYHOUR=2,TRUE\n"
PARTS = """
dbms_scheduler.create_job_class('loud', log_history => 5);
dbms_scheduler.create_schedule('nights', TIMESTAMP '2020-01-01 00:00:00 UTC', 'FREQ=DAILY;BYHOUR=4');
dbms_scheduler.create_program('saying', 'STORED_PROCEDURE', 'p', 1);
dbms_scheduler.define_program_argument('saying', 1, 'a', 'VARCHAR2');
dbms_scheduler.enable('saying');
dbms_scheduler.create_job('named', program_name => 'saying', schedule_name => 'nights', job_class => 'loud');
dbms_scheduler.set_job_argument_value('named', 1, 'hello');
dbms_scheduler.set_attribute('named', 'max_runs', 10);
dbms_scheduler.create_resource('disk', 1);
dbms_scheduler.set_resource_constraint('named', 'disk', 1);
dbms_scheduler.set_scheduler_attribute('email_server', 'mail');
dbms_scheduler.add_job_email_notification('named', 'ops@example.com', events => 'JOB_FAILED');
dbms_scheduler.enable('named');
dbms_scheduler.create_program('idle', 'PLSQL_BLOCK', 'NULL;', enabled => TRUE);
dbms_scheduler.create_chain('flow');
dbms_scheduler.define_chain_step('flow', 'one', 'idle');
dbms_scheduler.define_chain_rule('flow', 'TRUE', 'START one');
dbms_scheduler.define_chain_rule('flow', 'one COMPLETED', 'END');
dbms_scheduler.enable('flow');
dbms_scheduler.create_job('flowing', schedule_name => 'nights', job_type => 'CHAIN', job_action => 'flow',
  enabled => TRUE);
"""
NAMED = "OWNER,JOB_NAME,PROGRAM_NAME,SCHEDULE_NAME,START_DATE,ENABLED{}\nAPP,NAMED,SAYING,NIGHTS,,TRUE{}\n"
VIEW = """CREATE TABLE t (n NUMBER);
CREATE MATERIALIZED VIEW totals REFRESH COMPLETE START WITH SYSDATE NEXT SYSDATE + 1 AS SELECT COUNT(*) n FROM t;
"""
REFRESH = '''"dbms_refresh.refresh('""APP"".""TOTALS""');"'''


def block(calls):
    return f"DECLARE n NUMBER; BEGIN {calls} COMMIT; END;\n/\n"


def submit(what, interval="SYSDATE + 1"):
    return f"dbms_job.submit(n, q'[{what}]', SYSDATE + 1 / 24, '{interval}');"


def queued(number, what, interval="sysdate+1", broken="N", owner="APP"):
    return f"{number},{owner},2025-03-15 0{number % 10}:00:00,{broken},{interval},{what}\n"


class Folder:
    def __init__(self, path, jobs_only):
        self.path, self.options = path, {"jobs_only": jobs_only, "everything": not jobs_only, "user": "APP"}

    def write(self, files):
        for name, text in {"code.sql": CODE, **files}.items():
            (self.path / name).parent.mkdir(exist_ok=True)
            (self.path / name).write_text(text)
        return self

    def simulate(self, *queries):
        result = orajobs.simulate(self.path, from_=NOW, for_="1d", query=list(queries), **self.options)
        assert [each for each in result.findings if each.severity == "error"] == []
        return result

    def warnings(self):
        found = orajobs.inspect(self.path, from_=NOW, **self.options).findings
        return [each.message for each in found if each.code in ("redefined", "job-in-routine")]

    def differences(self):
        return [each.partition("the dump wins: ")[2] for each in self.warnings() if "the dump wins" in each]

    def starts(self):
        return sorted((run.job, f"{run.start:%H:%M}") for run in self.simulate().runs if not run.step)

    def jobs(self):
        return sorted(job.name for job in orajobs.inspect(self.path, from_=NOW, **self.options).jobs)


@pytest.fixture(params=[True, False], ids=["linked", "whole"])
def folder(request, tmp_path):
    return Folder(tmp_path, request.param).write


@pytest.mark.parametrize("dump", ["a.csv", "z.csv", "backup/jobs.csv", "old/uninstall_old.csv"])
def test_the_dump_wins_wherever_it_is(folder, dump):
    both = folder({"m.sql": block(NIGHTLY), dump: JOBS + ROW.replace("=2", "=5").replace("p;", "p('x');")})
    assert both.starts() == [("NIGHTLY", "05:00")]
    assert len(both.warnings()) == 1
    assert both.differences() == [
        "job_action is 'p;' in the script and 'p('x');' in the dump;"
        " repeat_interval is 'FREQ=DAILY;BYHOUR=2' in the script and 'FREQ=DAILY;BYHOUR=5' in the dump."
    ]


def test_what_means_the_same_is_no_difference(folder):
    row = "APP,NIGHTLY,PLSQL_BLOCK,BEGIN App.P(); END;,2020-01-01 00:00:00 UTC,freq=daily; interval=1; byhour=2,TRUE"
    header = JOBS.replace("\n", ",RUN_COUNT,LOGGING_LEVEL,JOB_PRIORITY,JOB_CLASS,NEXT_RUN_DATE\n")
    dump = f"{header}{row},40,RUNS,3,DEFAULT_JOB_CLASS,2025-03-15 02:00:00 UTC\n"
    assert folder({"jobs.sql": block(NIGHTLY), "d.csv": dump}).warnings() == []


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ("disable('nightly')", "enabled is FALSE in the script and TRUE in the dump."),
        ("drop_job('nightly')", "the scripts drop it."),
        (
            "set_attribute('nightly', 'start_date', TIMESTAMP '2026-01-01 00:00:00 UTC')",
            "start_date is 2026-01-01 00:00:00 UTC in the script and 2020-01-01 00:00:00 UTC in the dump.",
        ),
    ],
)
def test_a_later_statement_does_not_undo_the_dump(folder, change, difference):
    both = folder({"z.sql": block(NIGHTLY) + block(f"dbms_scheduler.{change};"), "a.csv": JOBS + ROW})
    assert both.starts() == [("NIGHTLY", "02:00")]
    assert both.differences() == [difference]


def test_a_script_adds_to_a_job_that_only_the_dump_has_and_cannot_change_it(tmp_path):
    calls = "dbms_scheduler.set_attribute('nightly', 'max_failures', 2); dbms_scheduler.disable('nightly');"
    both = Folder(tmp_path, True).write({"a.sql": block(calls), "d.csv": JOBS + ROW})
    assert both.simulate("SELECT enabled, max_failures FROM user_scheduler_jobs").queries[0].rows == [("TRUE", 2)]
    assert both.differences() == ["enabled is FALSE in the script and TRUE in the dump."]


@pytest.mark.parametrize(("column", "is_fixed"), [("START_DATE", True), ("OTHER", False)])
def test_a_start_follows_the_clock_only_if_the_dump_has_none(tmp_path, column, is_fixed):
    """On the day of --from, the script's start is the very one in the dump."""
    dump = JOBS.replace("START_DATE", column) + ROW.replace("2020-01-01", "2025-03-15")
    both = Folder(tmp_path, True).write({"jobs.sql": block(NIGHTLY), "d.csv": dump})
    script = orajobs.translate(tmp_path, to="postgres", no_library=True, from_=NOW, **both.options).script
    assert ("2025-03-15" in script, "sysdate" in script.lower()) == (is_fixed, not is_fixed)


def test_what_the_dumps_lack_is_the_scripts(folder):
    programs = "OWNER,PROGRAM_NAME,PROGRAM_TYPE,PROGRAM_ACTION\nAPP,SAYING,STORED_PROCEDURE,P\n"
    both = folder({"jobs.sql": block(PARTS), "j.csv": NAMED.format("", ""), "p.csv": programs})
    result = both.simulate(
        "SELECT max_runs, job_class FROM user_scheduler_jobs WHERE job_name = 'NAMED'",
        "SELECT recipient FROM user_scheduler_notifications",
        "SELECT resource_name FROM user_scheduler_rsc_constraints",
    )
    assert [run.output for run in result.runs if run.job == "NAMED"] == [["hello"]]
    assert [each.rows for each in result.queries] == [[(10, "LOUD")], [("ops@example.com",)], [("DISK",)]]
    assert both.differences() == []


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (",10,4", []),
        (",7,4", ["max_runs is 10 in the script and 7 in the dump."]),
        (",,4", ["max_runs is 10 in the script and NULL in the dump."]),
    ],
)
def test_the_runs_that_are_left_are_no_difference(folder, cells, expected):
    both = folder({"jobs.sql": block(PARTS), "j.csv": NAMED.format(",MAX_RUNS,RUN_COUNT", cells)})
    assert both.differences() == expected


def test_jobs_of_the_scripts_use_the_parts_of_the_dumps(folder):
    both = folder(
        {
            "jobs.sql": block(PARTS),
            "s.csv": "OWNER,SCHEDULE_NAME,REPEAT_INTERVAL\nAPP,NIGHTS,FREQ=DAILY;BYHOUR=7\n",
            "k.csv": "JOB_CLASS_NAME,LOG_HISTORY\nLOUD,9\n",
            "p.csv": "OWNER,PROGRAM_NAME,PROGRAM_TYPE,PROGRAM_ACTION\nAPP,IDLE,PLSQL_BLOCK,p;\n",
            "c.csv": "OWNER,CHAIN_NAME\nAPP,FLOW\n",
            "r.csv": "OWNER,CHAIN_NAME,RULE_NAME,CONDITION,ACTION\n"
            'APP,FLOW,R1,true,"START ""ONE"""\nAPP,FLOW,R2,one SUCCEEDED,END\n',
        }
    )
    assert both.starts() == [("FLOWING", "07:00"), ("NAMED", "07:00")]
    assert both.simulate("SELECT job_name FROM dba_scheduler_jobs WHERE job_class = 'LOUD'").queries[0].rows
    assert sorted(both.differences()) == [
        "a rule is 'IF one COMPLETED THEN END' in the script and 'IF one SUCCEEDED THEN END' in the dump.",
        "log_history is 5 in the script and 9 in the dump.",
        "program_action is 'NULL;' in the script and 'p;' in the dump.",
        "repeat_interval is 'FREQ=DAILY;BYHOUR=4' in the script and 'FREQ=DAILY;BYHOUR=7' in the dump.",
    ]


def test_a_dumped_argument_wins(folder):
    arguments = "OWNER,JOB_NAME,ARGUMENT_POSITION,VALUE\nAPP,NAMED,1,bye\n"
    both = folder({"jobs.sql": block(PARTS), "j.csv": NAMED.format("", ""), "a.csv": arguments})
    assert [run.output for run in both.simulate().runs if run.job == "NAMED"] == [["bye"]]
    assert both.differences() == ["argument 1 is 'hello' in the script and 'bye' in the dump."]


def test_scripts_agree_with_all_the_views_that_they_fill(folder, tmp_path):
    text = CODE + block(PARTS + NIGHTLY + submit("p;"))
    views = ["jobs", "scheduler_jobs", "scheduler_job_args", "scheduler_programs", "scheduler_program_args"]
    views += [f"scheduler_{each}" for each in ("schedules", "job_classes", "chains", "chain_steps", "chain_rules")]
    installed = orajobs.simulate(text=text, from_=NOW, for_="1s", query=[f"SELECT * FROM dba_{each}" for each in views])
    for view, answer in zip(views, installed.queries, strict=True):
        with (tmp_path / f"{view}.csv").open("w", newline="") as file:
            kept = [at for at, column in enumerate(answer.columns) if column != "HAS_CONSTRAINTS"]
            csv.writer(file).writerows([row[at] for at in kept] for row in (answer.columns, *answer.rows))
    both = folder({"code.sql": text})
    assert both.warnings() == []
    assert both.starts() == [("DBMS_JOB$_1", "13:00"), ("FLOWING", "04:00"), ("NAMED", "04:00"), ("NIGHTLY", "02:00")]


def test_dbms_jobs_are_matched_by_their_text_and_then_their_interval(folder):
    script = block(submit("p;") + submit("p;", "SYSDATE + 7") + submit("p('only here');"))
    dump = QUEUE + queued(3, "BEGIN P; END;", "sysdate+7") + queued(42, "p ;")
    both = folder({"jobs.sql": script, "d.csv": dump})
    assert both.starts() == [("DBMS_JOB$_3", "03:00"), ("DBMS_JOB$_42", "02:00"), ("DBMS_JOB$_43", "13:00")]
    assert both.warnings() == [
        "The dumps have jobs of APP, but not DBMS_JOB$_43. If they are whole, the server does not have it."
    ]


@pytest.mark.parametrize(
    ("script", "row", "difference"),
    [
        (submit("p;"), queued(5, "p;", "sysdate+2"), "interval is 'SYSDATE + 1' in the script and 'sysdate+2'"),
        (submit("p;"), queued(5, "p;", broken="Y"), "broken is FALSE in the script and TRUE"),
        (submit("p('a');"), queued(5, "p('b');"), "what is 'p('a');' in the script and 'p('b');'"),
        (submit("p('a');"), queued(5, "p('A');"), "what is 'p('a');' in the script and 'p('A');'"),
        ("dbms_job.isubmit(5, 'NULL;', SYSDATE + 1, 'SYSDATE+1');", queued(5, "p;"), "what is 'NULL;'"),
        (submit("p;") + "COMMIT; dbms_job.remove(n);", queued(5, "p;"), "the scripts drop it"),
    ],
)
def test_a_dbms_job_that_differs_is_still_one(folder, script, row, difference):
    both = folder({"jobs.sql": block(script), "d.csv": QUEUE + row})
    assert [job.name for job in both.simulate().jobs if job.state != "DROPPED"] == ["DBMS_JOB$_5"]
    assert [each[: len(difference)] for each in both.differences()] == [difference]


def test_copies_of_a_script_and_a_routine_that_submits_are_all_the_dumps_job(tmp_path):
    routine = f"CREATE PROCEDURE setup IS n NUMBER; BEGIN {submit('BEGIN p; END;')} END;\n/\n"
    files = {"a.sql": block(submit("p;")), "old/a.sql": block(submit("p;")), "r.sql": routine}
    both = Folder(tmp_path, True).write({**files, "d.csv": QUEUE + queued(5, "p;")})
    assert (both.jobs(), both.warnings()) == (["DBMS_JOB$_5"], [])


def test_a_generated_name_has_another_number_on_the_server(folder):
    script = block(NIGHTLY.replace("'nightly'", "dbms_scheduler.generate_job_name"))
    other = ROW.replace("NIGHTLY", "JOB$_70").replace("p;", "NULL;")
    both = folder({"jobs.sql": script, "d.csv": JOBS + other + ROW.replace("NIGHTLY", "JOB$_71")})
    assert (both.starts(), both.warnings()) == ([("JOB$_70", "02:00"), ("JOB$_71", "02:00")], [])


def test_another_owners_job_is_another_job(folder):
    both = folder({"jobs.sql": block(submit("NULL;")), "d.csv": QUEUE + queued(1, "NULL;", owner="HR")})
    assert (both.starts(), both.warnings()) == ([("DBMS_JOB$_1", "01:00"), ("DBMS_JOB$_2", "13:00")], [])


@pytest.mark.parametrize(
    ("name", "dump"),
    [
        ("DBMS_JOB$_5", QUEUE + queued(5, REFRESH)),
        ("DBMS_JOB$_5", QUEUE + queued(5, "dbms_mview.refresh('APP.TOTALS');")),
        ("MV_RF$J_0_S_9", f"{JOBS}APP,MV_RF$J_0_S_9,PLSQL_BLOCK,{REFRESH},2025-03-15 05:00:00,SYSDATE+1,TRUE\n"),
    ],
)
def test_a_views_refresh_is_one_job(folder, name, dump):
    both = folder({"view.sql": VIEW, "d.csv": dump})
    assert [(run.job, run.start, run.status) for run in both.simulate().runs if run.start.day == 15] == [
        (name, datetime(2025, 3, 15, 5, tzinfo=UTC), "SUCCEEDED")
    ]
    assert [job.name for job in both.simulate().jobs if job.state != "DROPPED"] == [name]
    assert both.warnings() == []


def test_a_difference_shows_no_password(folder):
    what = "EXECUTE IMMEDIATE 'ALTER USER {} IDENTIFIED BY hunter2';"
    dump = JOBS + ROW.replace("p;", what.format("hr"))
    both = folder({"jobs.sql": block(NIGHTLY.replace("'p;'", f"q'[{what.format('oe')}]'")), "d.csv": dump})
    assert both.differences() == ["job_action differs, and is not shown because it holds a password."]


def test_the_merged_jobs_load_on_postgresql(folder, cluster, library_dsn):
    script = block(NIGHTLY + submit("p;") + submit("p('only here');"))
    both = folder({"jobs.sql": script, "j.csv": JOBS + ROW.replace("=2", "=5"), "q.csv": QUEUE + queued(2, "p;")})
    translation = orajobs.translate(both.path, to="postgres", no_library=True, **both.options)
    assert "ERROR" not in cluster.psql(library_dsn, translation.script)
    with psycopg.connect(library_dsn) as connection:
        calendars = connection.execute("SELECT repeat_interval FROM dba_scheduler_jobs WHERE job_name = 'NIGHTLY'")
        assert calendars.fetchall() == [("FREQ=DAILY;BYHOUR=5",)]
        numbers = connection.execute("SELECT job, what FROM dba_jobs ORDER BY job").fetchall()
    assert numbers == [(2, "p;"), (3, "p('only here');")]
