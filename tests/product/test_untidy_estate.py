"""The untidy estate of the corpus, from its folder to running on PostgreSQL. Expected results are model-derived."""

import json
import shutil
from datetime import UTC, datetime

import pytest
from commands import CORPUS, orajobs
from workers import rows, run_virtually

import orajobs as api

ESTATE = CORPUS / "untidy"
FROM = "2025-06-02"
READY = {"EXPIRE_HOLDS", "CLOSE_DAY", "PURGE_LOGS", "GATHER_STATS", "DBMS_JOB$_1", "MV_RF$ROUTE_TAKINGS"}
BLOCKED = {
    "FUEL_REPORT": "needs-input",
    "FUEL_WARNING": "needs-person",
    "SEND_REMINDERS": "needs-person",
    "SUMMER_LOADS": "needs-person",
}
UNREACHED = ["backup", "scratch", "screens", "uninstall.sql", "tables/crew.sql", "data/crew.sql"]
EFFECTS = {
    # The body of upgrade 2.10 fills the column that 2.9 added and 2.10 renamed and widened, and the trigger fires once.
    "SELECT booking_id, status, remark FROM bookings ORDER BY 1": [
        (1, "PAID", None),
        (2, "PAID", None),
        (3, "EXPIRED", "not paid in 48 hours"),
    ],
    "SELECT event_id, booking_id, change FROM booking_events": [(1, 3, "HELD to EXPIRED")],
    # 9 of 10 seats is busy, and 2 of 120 is not.
    "SELECT sailing_id, passengers, busy FROM daily_loads ORDER BY 1": [(1, 9, "Y"), (2, 2, "N")],
    "SELECT sailing_id, status FROM sailings ORDER BY 1": [(1, "SAILED"), (2, "SAILED"), (3, "OPEN")],
    "SELECT note FROM app_log": [("timetable loaded",)],
    "SELECT ticket FROM gate_scans": [],
    # Holm had 31 + 62 until the hold expired.
    "SELECT port, takings FROM route_takings ORDER BY 1": [("HOL", 31), ("NES", 108)],
}


@pytest.fixture(scope="module")
def inspection():
    return api.inspect(ESTATE, from_=FROM)


def test_every_job_has_its_owner_and_verdict(inspection):
    assert {job.owner for job in inspection.jobs} == {"SKERRY"}
    assert sorted(job.name for job in inspection.jobs) == sorted([*READY, *BLOCKED])
    assert {job.name: job.verdict for job in inspection.jobs if job.verdict not in ("clean", "warnings")} == BLOCKED
    assert {job.name for job in inspection.jobs if job.state != "SCHEDULED"} == {"SUMMER_LOADS"}


def test_causes(inspection):
    assert [(len(cause.jobs), cause.frees) for cause in inspection.causes] == [(2, 1), (2, 1), (1, 1)]
    causes = {tuple(sorted(cause.jobs)): cause for cause in inspection.causes}
    assert "FUEL_DELIVERIES" in causes["SKERRY.FUEL_REPORT", "SKERRY.FUEL_WARNING"].cause
    assert "UTL_MAIL" in causes["SKERRY.FUEL_WARNING", "SKERRY.SEND_REMINDERS"].cause
    assert all(cause.hint for cause in inspection.causes)


def test_one_table_is_still_to_be_exported(inspection):
    assert [(each.kind, each.name) for each in inspection.missing] == [("table", "SKERRY.FUEL_DELIVERIES")]


def test_the_ways_out_free_the_jobs():
    table = "CREATE TABLE fuel_deliveries (delivered DATE, litres NUMBER);\nEXEC start_summer\n"
    mended = api.inspect(ESTATE, text=table, stub="UTL_MAIL", from_=FROM)
    assert (len(mended.jobs), mended.causes, mended.missing) == (10, [], [])


def test_the_last_upgrade_wins_and_is_named(inspection):
    [conflict] = [finding for finding in inspection.findings if finding.code == "redefined"]
    assert conflict.file.endswith("02_booking_desk.pkb")
    assert "wins" in conflict.message


def test_what_no_job_reaches_is_passed_over(inspection, tmp_path):
    assert not [each for each in inspection.findings if "screens" in each.file or "scratch" in each.file]
    tidied = shutil.copytree(ESTATE, tmp_path / "estate")
    unreached = [file for name in UNREACHED for file in (tidied / name, *(tidied / name).glob("*")) if file.is_file()]
    for file in unreached:
        file.write_text("")
    less, more = api.inspect(tidied, from_=FROM).passed_over, inspection.passed_over
    assert len(unreached) <= more.files < more.of_files == sum(file.is_file() for file in ESTATE.rglob("*"))
    assert more.lines - less.lines == more.of_lines - less.of_lines > 0


@pytest.mark.parametrize(
    ("choice", "names"),
    [
        (["--job", "fuel_*"], {"FUEL_REPORT", "FUEL_WARNING"}),
        (["--job", "skerry.close_day", "--job", "PURGE_LOGS"], {"CLOSE_DAY", "PURGE_LOGS"}),
        (["--exclude", "fuel_*", "--exclude", "s*"], READY),
        (["--job", "fuel_*", "--exclude", "*warning"], {"FUEL_REPORT"}),
    ],
)
def test_a_wave_is_inspected(choice, names):
    report = json.loads(orajobs("inspect", ESTATE, *choice, "--format", "json").out)
    assert {job["name"] for job in report["jobs"]} == names
    assert {job for cause in report["causes"] for job in cause["jobs"]} == {f"SKERRY.{name}" for name in names - READY}


def test_a_wave_brings_only_its_own_tables(cluster, library_dsn):
    done = orajobs("translate", ESTATE, "--job", "purge_logs", "--to", "postgres", "--no-library")
    assert done.status == 0, done.err
    cluster.psql(library_dsn, done.out)
    tables = rows(library_dsn, "SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1")
    assert tables == [("app_log",), ("gate_scans",)]
    assert rows(library_dsn, "SELECT job_name FROM orajobs.jobs") == [("PURGE_LOGS",)]


def test_the_ready_jobs_do_their_work_on_postgres(cluster, empty_dsn):
    done = orajobs("translate", ESTATE, "--jobs-only", "--to", "postgres")
    assert done.status == 1
    assert "ERROR" not in cluster.psql(empty_dsn, done.out)
    assert rows(empty_dsn, "SELECT to_regclass('crew'), to_regclass('departure_board')") == [(None, None)]

    run_virtually(empty_dsn, datetime.now(UTC), "2d")
    outcomes = rows(empty_dsn, "SELECT DISTINCT job_name, status FROM orajobs.runs")
    assert {run for run in outcomes if run[0] in READY} == {(name, "SUCCEEDED") for name in READY}
    assert {query: rows(empty_dsn, query) for query in EFFECTS} == EFFECTS


def test_the_ready_jobs_do_their_work_in_the_simulation():
    result = api.simulate(ESTATE, job=READY, from_=FROM, for_="2d", query=list(EFFECTS))
    assert {(run.job, run.status) for run in result.runs} == {(name, "SUCCEEDED") for name in READY}
    assert [query.rows for query in result.queries] == list(EFFECTS.values())


def test_verify_agrees_on_the_ready_jobs(cluster):
    result = api.verify(ESTATE, jobs_only=True, postgres=cluster.dsn(user="app"), from_=FROM, for_="30h")
    assert [check for check in result.checks if check.outcome == "differs"] == []
    agreeing = {check.name for check in result.checks if (check.kind, check.outcome) == ("job", "agrees")}
    assert {name.removeprefix("SKERRY.") for name in agreeing} & {*READY, "FUEL_REPORT", "FUEL_WARNING"} == READY
