"""The scripts for the cut-over, run in the simulator. They have not been run on an Oracle server."""

from contextlib import ExitStack
from datetime import UTC, datetime

import pytest

import orajobs
from orajobs.estate import Estate
from orajobs.exports.oracle_scripts import OracleJob, oracle_jobs, oracle_scripts

NOW = "2025-03-14T12:00"
CODE = "CREATE PROCEDURE p (a VARCHAR2 := NULL) IS BEGIN NULL; END;\n/\n"
DUMPING = (
    "BEGIN FOR j IN (SELECT broken FROM user_jobs) LOOP dbms_output.put_line('dumped ' || j.broken); END LOOP; END;\n/"
)
STATES = """SELECT job_name, enabled FROM dba_scheduler_jobs WHERE job_name NOT LIKE 'DBMS_JOB$%'
UNION ALL SELECT TO_CHAR(job), DECODE(broken, 'N', 'TRUE', 'FALSE') FROM dba_jobs"""


def block(*calls):
    return f"DECLARE n NUMBER; BEGIN {' '.join(calls)} COMMIT; END;\n/\n"


def create(name, interval="FREQ=DAILY;BYHOUR=2", enabled=True, action="p;", start="TRUNC(SYSDATE) + 1"):
    timing = f"{start}, '{interval}', enabled => {enabled}"
    return f"dbms_scheduler.create_job('{name}', 'PLSQL_BLOCK', '{action}', 0, {timing});"


def submit(what, interval="SYSDATE + 1", start="TRUNC(SYSDATE) + 1 + 3 / 24"):
    return f"dbms_job.submit(n, q'[{what}]', {start}, '{interval}', no_parse => TRUE);"


def deployed(text, paths=(), **options):
    estate = Estate.read(list(paths), CODE + text, {"from_": NOW, "user": "APP", **options}, jobs_only=True)
    return oracle_jobs((needs.job for needs in estate.link.jobs), estate.settings.zone)


class Oracle:
    def __init__(self, simulation, jobs):
        self.simulation, self.scripts = simulation, oracle_scripts(jobs, DUMPING)

    def run(self, verb):
        """Without the first line, by which orajobs passes over a script of its own."""
        self.simulation.execute(self.scripts[f"{verb}_jobs.sql"].partition("\n")[2])

    def enabled(self):
        return {name for name, enabled in self.simulation.query(STATES) if enabled == "TRUE"}

    def starts(self):
        return sorted((run.job, f"{run.start:%d %H:%M}") for run in self.simulation.runs())

    def said(self):
        return "\n".join(self.simulation.output)


@pytest.fixture
def oracle():
    with ExitStack() as stack:

        def having(text, jobs=None, **options):
            simulation = stack.enter_context(orajobs.Simulation(text=CODE + text, from_=NOW, **options))
            return Oracle(simulation, deployed(text) if jobs is None else jobs)

        yield having


def test_only_the_deployed_jobs_stop_and_only_the_enabled_ones_start(oracle):
    text = block(create("a"), create("hr.b"), create("idle", enabled=False), create("stays"), submit("p;"))
    text += block(submit("p('broken');"), "dbms_job.broken(n, TRUE);")
    server = oracle(block(submit("p('stays');")) + text, deployed(text, exclude=["stays"]))
    server.run("stop")
    assert server.enabled() == {"STAYS", "1"}
    assert server.simulation.output == ["dumped N", "dumped N", "dumped Y", "Jobs stopped: 5"]
    server.run("start")
    assert server.enabled() == {"A", "B", "STAYS", "1", "2"}


def test_the_way_back_keeps_each_jobs_times_and_makes_no_run_up(oracle):
    five, weekly = "TRUNC(SYSDATE) + 1 + 5 / 24", "TRUNC(SYSDATE) + 7"
    jobs = create("calendar"), create("dated", "SYSTIMESTAMP + 1", start=five), create("once", ""), submit("p;")
    server = oracle(
        block(*jobs, submit("p(2);", "null"), submit("p(3);", "null", f"{weekly} - 3"), submit("p(4);", weekly))
    )
    server.run("stop")
    server.simulation.advance_to("2025-03-17T01:00")
    server.run("start")
    server.simulation.advance_to("2025-03-18T01:00")
    assert server.starts() == [
        ("CALENDAR", "17 02:00"),
        ("DATED", "17 05:00"),
        ("DBMS_JOB$_1", "17 03:00"),
        ("DBMS_JOB$_3", "18 00:00"),
    ]
    assert server.simulation.job("DBMS_JOB$_4").next_run == datetime(2025, 3, 22, tzinfo=UTC)
    assert "APP.ONCE stays stopped" in server.said()
    assert "APP.DBMS_JOB$_2 stays stopped" in server.said()


def test_running_jobs_finish_and_stay_stopped(oracle):
    slow = create("slow", "FREQ=HOURLY", action="dbms_session.sleep(900);", start="SYSDATE")
    server = oracle(block(slow, submit("dbms_session.sleep(120);", "SYSDATE + 1 / 24", "SYSDATE")))
    server.simulation.advance("1m")
    server.run("stop")
    assert "APP.SLOW is still running" in server.said()
    server.simulation.advance("5h")
    assert [run.status for run in server.simulation.runs()] == ["SUCCEEDED", "SUCCEEDED"]
    assert server.enabled() == set()


def test_a_dbms_job_that_outlasts_the_wait_is_an_error(oracle):
    server = oracle(block(submit("dbms_session.sleep(9000);", start="SYSDATE")))
    server.simulation.advance("1m")
    with pytest.raises(orajobs.ScriptError, match="are not stopped"):
        server.run("stop")
    assert "dbms_job.broken(1, TRUE)" in server.said()


def test_a_run_between_the_dump_and_the_stop_is_told(oracle):
    text = block(
        create("a", start="SYSDATE + 1 / 1440", interval="FREQ=DAILY"), submit("p;", start="SYSDATE + 1 / 1440")
    )
    server = oracle(text)
    server.scripts = oracle_scripts(deployed(text), "EXEC dbms_session.sleep(90)")
    server.run("stop")
    assert server.said().count("began a run while this script ran") == 2


@pytest.mark.parametrize(
    ("on_server", "job", "message"),
    [
        ("", OracleJob("APP", "ABSENT", True), "APP has no job ABSENT that APP can see."),
        (submit("p;") * 2, OracleJob("APP", "X", True, None, "p;", "SYSDATE+1"), "APP has 2 jobs that may be [p;]."),
        (submit("p(1);"), OracleJob("APP", "X", True, 1, "p(2);"), "APP has no job 1 [p(2);] that APP can see."),
        (submit("pxq;"), OracleJob("APP", "X", True, None, "p_q;"), "APP has no job [p_q;] that APP can see."),
        ("", OracleJob("APP", "A", True), "APP.A fits more than one of the deployed jobs."),
    ],
)
def test_a_job_that_is_not_surely_found_stops_the_script_before_any_change(oracle, on_server, job, message):
    server = oracle(block(create("a"), on_server), [OracleJob("APP", "A", True), job])
    before = server.enabled()
    with pytest.raises(orajobs.ScriptError, match="Nothing was stopped or saved"):
        server.run("stop")
    assert (server.enabled(), server.simulation.output) == (before, [message])


def test_a_second_stop_does_not_overwrite_the_dumps(oracle):
    server = oracle(block(submit("p;")))
    server.run("stop")
    with pytest.raises(orajobs.ScriptError, match=r"run start_jobs\.sql before"):
        server.run("stop")
    assert "dumped Y" not in server.said()


def test_the_way_back_goes_on_past_a_job_that_is_gone(oracle):
    server = oracle(block(create("a"), create("b")))
    server.run("stop")
    server.simulation.execute("EXEC dbms_scheduler.drop_job('a')")
    with pytest.raises(orajobs.ScriptError, match="were not started"):
        server.run("start")
    assert server.enabled() == {"B"}


def test_the_interval_tells_jobs_of_one_text_apart(oracle):
    text = block(submit("p;", "SYSDATE + 7"))
    server = oracle(block(submit("p;"), submit("BEGIN\n  P ;\nEND;", "sysdate+7")), deployed(text))
    server.run("stop")
    assert server.enabled() == {"1"}


def test_names_and_texts_stay_text(oracle):
    what = "p('R&D 100% \\ it''s é 😀\n/\n.\n" + "x" * 3000 + "');"
    pieces = " || CHR(10) || ".join(f"q'[{line}]'" for line in what.split("\n"))
    name = "Tom''s & é, {jobs}"
    text = "SET DEFINE OFF\n" + block(create(f'"{name}"'), f"dbms_job.submit(n, {pieces}, SYSDATE + 1, 'SYSDATE + 1');")
    server = oracle(text)
    for script in server.scripts.values():
        assert script.isascii() and "&" not in script and max(map(len, script.splitlines())) < 2499
    server.run("stop")
    assert server.enabled() == set()
    server.run("start")
    assert server.enabled() == {name.replace("''", "'"), "1"}


def test_a_job_is_found_without_its_password(oracle):
    job = OracleJob("APP", "X", True, None, "EXECUTE IMMEDIATE 'ALTER USER hr IDENTIFIED BY hunter2';")
    # The simulator would mask a password that it could see.
    what = "'EXECUTE IMMEDIATE ''ALTER USER hr IDENT' || UPPER('ified') || ' BY hunter2'';'"
    server = oracle(block(f"dbms_job.submit(n, {what}, SYSDATE + 1, 'SYSDATE + 1');"), [job])
    assert "hunter2" not in "".join(server.scripts.values()).lower()
    server.run("stop")
    assert server.enabled() == set()


REFRESH = """dbms_refresh.refresh('"APP"."TOTALS"');"""
VIEW = "CREATE MATERIALIZED VIEW totals REFRESH COMPLETE NEXT SYSDATE + 1 AS SELECT 1 n FROM dual;\n"


@pytest.mark.parametrize(
    "on_server", [submit(REFRESH), create("MV_RF$J_0_S_7", "SYSDATE + 1", action=REFRESH.replace("'", "''"))]
)
def test_a_views_job_is_found_under_oracles_name(oracle, on_server):
    server = oracle(block(submit(REFRESH.replace("TOTALS", "TOTALS2")), on_server), deployed(VIEW))
    before = server.enabled()
    server.run("stop")
    assert server.enabled() == {"1"}
    server.run("start")
    assert server.enabled() == before


def test_only_a_number_that_oracle_has_is_used(oracle, tmp_path):
    cell = REFRESH.replace('"', '""')
    (tmp_path / "jobs.csv").write_text(f'JOB,WHAT,INTERVAL\n1,"{cell}",SYSDATE+1\n9,p(9);,SYSDATE+1\n')
    text = VIEW + block(submit("p(1);"), submit("p(9);"), "dbms_job.isubmit(70, 'p(70);', SYSDATE + 1);")
    jobs = deployed(text, [tmp_path])
    assert {job.what[:5]: job.number for job in jobs} == {"DBMS_": 1, "p(1);": None, "p(9);": 9, "p(70)": 70}
    server = oracle(block(submit(REFRESH)), [job for job in jobs if job.number == 1])
    server.run("stop")
    assert server.enabled() == set()


def test_another_users_dbms_job_goes_through_dbms_ijob(oracle):
    """The simulator has no DBMS_IJOB.BROKEN, so a package stands in for it."""
    stand_in = """CREATE PACKAGE ijob IS PROCEDURE broken (job NUMBER, broken BOOLEAN, next_date DATE); END;\n/
    CREATE PACKAGE BODY ijob IS PROCEDURE broken (job NUMBER, broken BOOLEAN, next_date DATE) IS BEGIN
      dbms_ijob.remove(job);
      dbms_ijob.submit(job, 'HR', 'HR', 'HR', next_date, 'SYSDATE + 1', broken, 'NULL;', NULL, NULL);
    END; END;\n/\n"""
    text = block("dbms_ijob.submit(8, 'HR', 'HR', 'HR', SYSDATE + 1 / 2, 'SYSDATE + 1', FALSE, 'NULL;', NULL, NULL);")
    server = oracle(stand_in + text, deployed(text))
    server.scripts = {name: each.replace("sys.dbms_ijob", "ijob") for name, each in server.scripts.items()}
    server.run("stop")
    assert server.enabled() == set()
    server.run("start")
    assert server.simulation.job("DBMS_JOB$_8").next_run == datetime(2025, 3, 15, tzinfo=UTC)
