"""The export script and what it writes. No Oracle ran it: the simulator does, with stand-ins for the dictionary."""

import csv
import re
import shutil
from datetime import timedelta, timezone
from zoneinfo import ZoneInfo

import psycopg
import pytest
from commands import orajobs as run
from exporting import DEFINITIONS, SITE, TIME, spool, whole_site

import orajobs
from orajobs.estate import Estate
from orajobs.exports.server import find_zone
from orajobs.exports.sqlplus_script import dump_script, export_script

BEGIN, END = "orajobs: the rows begin\n", "orajobs: the rows end\n"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    return spool(tmp_path_factory.mktemp("site"), run("export-script").out, whole_site())


@pytest.fixture
def copied(exported, tmp_path):
    return shutil.copytree(exported, tmp_path / "site")


def messages(result, code):
    return [finding.message for finding in result.findings if finding.code == code]


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines(keepends=True)[1:-1]))


def write(folder, **dumps):
    for name, text in dumps.items():
        (folder / f"{name}.csv").write_text(BEGIN + text + END, encoding="utf-8")
    return folder


def test_the_export_alone_gives_the_jobs_and_their_verdicts(exported):
    result = orajobs.inspect(exported, from_=TIME)
    verdicts = {f"{job.owner}.{job.name}": job.verdict for job in result.jobs}
    clean = ("APART_1", "APART_2", "TAPING_1", "TAPING_2", "IN_BREAKS", "UPKEEP", "QUOTING", "DBMS_JOB$_41")
    # PostgreSQL sends no e-mail, and the exporting user may not read PAYROLL.
    assert verdicts == {"SHOP.CLOSING": "needs-person", "HR.PAYING": "needs-input"} | {
        f"SHOP.{name}": "clean" for name in clean
    }
    assert [missing.name for missing in result.missing] == ["PAYROLL"]
    assert not messages(result, "bad-input") + messages(result, "encoding-guessed") + messages(result, "ignored-text")
    assert ['"HR"."PAYROLL"' in message for message in messages(result, "left-out")] == [True]


@pytest.mark.parametrize("jobs_only", [False, True])
def test_windows_and_limits_decide_the_runs(exported, jobs_only):
    """From Thursday afternoon to Monday morning, in Madrid's time although no zone is given."""
    queries = ["SELECT total FROM shop.totals", "SELECT recipient, subject FROM dba_scheduler_notifications ORDER BY 1"]
    result = orajobs.simulate(exported, from_=TIME, until="2025-07-07T00:30", jobs_only=jobs_only, query=queries)
    assert result.ok

    def starts(job):
        return [f"{each.start:%a %H:%M}" for each in result.runs if each.job == job]

    # Thursday's window opens again when LATE has displaced it. Friday's is moved, and the weekend has none.
    assert starts("UPKEEP") == ["Thu 22:00", "Thu 23:30", "Fri 19:00"]
    # Sunday's window has left the group, but is open from 06:00 and so keeps LUNCH shut.
    assert starts("IN_BREAKS") == ["Thu 23:00", "Fri 12:00", "Fri 23:00", "Sat 12:00", "Sat 23:00", "Sun 23:00"]
    assert (starts("APART_2")[0], starts("TAPING_2")[0]) == ("Fri 08:11", "Fri 09:11")
    assert starts("DBMS_JOB$_41") == ["Fri 06:00", "Sat 06:00", "Sun 06:00"]
    assert [answer.rows for answer in result.queries] == [
        [(1500,)],
        [("a@example.com", "Look"), ("b@example.com", "Look")],
    ]
    outputs = {each.job: each.output for each in reversed(result.runs) if each.output}
    assert outputs == {"CLOSING": ["R&D  \n\naño 4021"], "QUOTING": ['"a", &b  \n\nc']}


def test_the_export_loads_on_postgresql(exported, cluster, library_dsn):
    translation = orajobs.translate(exported, to="postgres", no_library=True, exclude=["CLOSING", "PAYING"])
    assert translation.ok
    cluster.psql(library_dsn, translation.script)
    with psycopg.connect(library_dsn) as connection:
        found = connection.execute("""
            SELECT window_name FROM dba_scheduler_wingroup_members WHERE window_group_name = 'BREAKS'
            UNION SELECT object_name FROM dba_scheduler_incompat_member
            UNION SELECT object_name FROM dba_scheduler_rsc_constraints
            UNION SELECT repeat_interval FROM dba_scheduler_windows WHERE window_name = 'FRIDAY_WINDOW'""").fetchall()
    friday = "freq=daily;byday=FRI;byhour=19;byminute=0;bysecond=0"
    assert {name for (name,) in found} == {"LUNCH", "LATE", "SLOW", "SLOWER", "TAPING_1", "TAPING_2", friday}


@pytest.mark.parametrize("version", [(11, 2), (12, 1), (23, 0)])
def test_the_source_is_what_the_jobs_reach(tmp_path, version):
    source = (spool(tmp_path, export_script(), whole_site(), version) / "source.sql").read_text()
    made = re.findall(r'(?:CREATE [A-Z ]+|ADD CONSTRAINT )(?:"\w+"\.)?"(\w+)"', source)
    reached = "BIG_ORDERS BILLING BILLING LINES LINES_FK NOTE NOTE ORDERS ORDERS_ID ORDERS_IX ORDER_IDS STAGING TOTALS"
    assert sorted(made) == reached.split()
    assert re.findall(r"left out: (.*?),", source) == ['PROCEDURE "HR"."PAYROLL"']
    assert bool(rows_of(tmp_path / "scheduler_resources.csv")) == (version > (12, 1))


@pytest.mark.parametrize(("length", "is_whole"), [(29_000, True), (31_000, False)])
def test_a_long_line_is_never_wrapped(tmp_path, length, is_whole):
    line = f"  -- {'.' * length}\n"
    changed = {"PROCEDURE UTIL.NOTE": DEFINITIONS["PROCEDURE UTIL.NOTE"].replace("BEGIN\n", f"BEGIN\n{line}")}
    source = (spool(tmp_path, export_script(), whole_site(DEFINITIONS | changed)) / "source.sql").read_text()
    assert (line in source, '"UTIL"."NOTE", which has a line' in source) == (is_whole, not is_whole)


def test_another_script_dumps_one_users_jobs_with_their_standing(tmp_path):
    script = dump_script(["JOBS", "SCHEDULER_JOBS"]).replace("scope = DBA", "scope = USER")
    standing = "STATE ENABLED NEXT_RUN_DATE LAST_START_DATE LAST_RUN_DURATION RUN_COUNT FAILURE_COUNT RETRY_COUNT"
    columns = ["JOB_NAME", *standing.split(), "MAX_RUNS"]
    # An older release has fewer columns.
    older = f"CREATE VIEW user_scheduler_jobs AS SELECT {', '.join(columns)} FROM sys.user_scheduler_jobs;\n"
    spool(tmp_path, script, (SITE / "jobs.sql").read_text() + older, user="SHOP")
    (old,), new = rows_of(tmp_path / "jobs.csv"), rows_of(tmp_path / "scheduler_jobs.csv")
    assert old.keys() >= {"LAST_DATE", "THIS_DATE", "TOTAL_TIME", "FAILURES"}
    assert old["NEXT_DATE"] == "2025-07-04 06:00:00"
    assert {row["OWNER"] for row in new} == {"SHOP"}
    assert new[0].keys() == {"OWNER", *columns}


def test_the_dumps_of_the_earlier_script_are_read(tmp_path):
    """SET MARKUP CSV quoted only text, and wrote no marks, and nothing at all for a view with no rows."""
    dumps = dict.fromkeys(("scheduler_job_args", "scheduler_programs", "scheduler_chains"), "") | {
        "jobs": '\n"JOB","LOG_USER","PRIV_USER","SCHEMA_USER","NEXT_DATE","BROKEN","INTERVAL","WHAT","NLS_ENV"\n'
        '7,"HR","HR","HR","2025-07-04 05:00:00","N","SYSDATE + 1","NULL;",\n',
        "scheduler_job_classes": '\n"OWNER","JOB_CLASS_NAME","LOGGING_LEVEL"\n"SYS","LOUD","FULL"\n',
    }
    for name, text in dumps.items():
        (tmp_path / f"{name}.csv").write_text(text)
    result = orajobs.simulate(tmp_path, from_=TIME, for_="1d")
    assert result.ok
    assert [(each.owner, each.job, each.start.hour) for each in result.runs] == [("HR", "DBMS_JOB$_7", 5)]


def test_the_script_keeps_within_both_clients():
    """The limits are in the SQL*Plus guide, and what SQLcl lacks in its own."""
    script = export_script()
    lacking = "DESCRIBE FLAGGER FULLCOLNAME LOGSOURCE LOBOFFSET MARKUP RECSEP SHIFTINOUT SQLTERMINATOR UNDERLINE"
    assert set(re.findall(r"(?m)^SET (\w+)", script)).isdisjoint(lacking.split())
    assert script.isascii()
    assert max(map(len, script.splitlines())) < 2500
    assert len(re.search(r"(?s)q'~(.*?)~'", script)[1]) <= 4000
    assert set(re.findall(r"&(\w*)", script)) == {"scope", "shared"}
    assert script.index("WHENEVER SQLERROR EXIT FAILURE") < script.index("ALTER SESSION")
    assert not re.search(r"\b(INSERT|UPDATE|DELETE|MERGE|CREATE|DROP|GRANT|COMMIT)\b", script)


@pytest.mark.parametrize("everything", [False, True])
@pytest.mark.parametrize(
    ("name", "kept", "tail", "cause"),
    [
        ("source.sql", 9, "", "lacks the line"),
        ("source.sql", 0, "", "lacks the line"),
        ("source.sql", 3, "DECLARE\n*\nERROR at line 1:\nORA-01031: insufficient privileges\n", "ORA-01031"),
        ("scheduler_windows.csv", 4, "", "lacks the line"),
        ("scheduler_incompat_member.csv", 0, "", "empty"),
        ("server.csv", 3, "", "lacks the line"),
        ("jobs.csv", 1, "  dbms_output.put_line('orajobs: the rows end');\nORA-00942: x, y,z\n...\n", "lacks the line"),
    ],
)
def test_a_file_that_is_cut_off_is_an_error(copied, name, kept, tail, cause, everything):
    (copied / name).write_text("".join((copied / name).read_text().splitlines(keepends=True)[:kept]) + tail)
    findings = Estate.read(copied, None, {"everything": everything}, jobs_only=True).findings
    assert any(each.code == "bad-input" and each.file.endswith(name) and cause in each.message for each in findings)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("scheduler_resources", "SHOP.TAPE, which no dump"),
        ("scheduler_incompats", "SHOP.APART, which no dump"),
        ("scheduler_rsc_constraints", "a resource or an incompatibility"),
        ("scheduler_wingroup_members", "BREAKS has 2 windows, and the dumps give 0"),
    ],
)
def test_a_limit_or_a_member_that_no_dump_has_is_an_error(copied, name, cause):
    (copied / f"{name}.csv").unlink()
    assert any(cause in message for message in messages(orajobs.inspect(copied), "bad-input"))


def test_a_refresh_group_without_its_views_is_not_ready(copied):
    (copied / "refresh_children.csv").unlink()
    result = orajobs.inspect(copied, job="DBMS_JOB*")
    assert [job.verdict for job in result.jobs] == ["needs-person"]
    assert any("group SHOP.NIGHTLY" in message for message in messages(result, "missing-object"))


def test_a_script_that_schedules_a_dumped_refresh_again_makes_no_second_job(copied):
    jobs = [job.name for job in orajobs.inspect(copied).jobs]
    (copied / "views.sql").write_text(DEFINITIONS["MATERIALIZED_VIEW SHOP.TOTALS"])
    assert [job.name for job in orajobs.inspect(copied).jobs] == jobs


def server(time, letters="é"):
    return f'"SERVER_TIME","LETTERS","LETTER_CODES"\n"{time}","{letters}","\\00E9"\n'


def attributes(zone):
    return f'"ATTRIBUTE_NAME","VALUE"\n"CURRENT_OPEN_WINDOW","MONDAY_WINDOW"\n"DEFAULT_TIMEZONE","{zone}"\n'


@pytest.mark.parametrize(
    ("time", "scheduler", "zone", "code", "said"),
    [
        ("2025-07-03 15:00:00.1 +02:00", "EUROPE/MADRID", ZoneInfo("Europe/Madrid"), "assumed-rule", "Europe/Madrid"),
        ("2025-01-03 15:00:00.1 -08:00", "US/Pacific", ZoneInfo("US/Pacific"), "assumed-rule", "US/Pacific"),
        ("2025-07-03 15:00:00.1 +01:00", "Europe/Madrid", 1, "approximation", "Europe/Madrid, was not"),
        ("2025-07-03 15:00:00.1 -04:00", "", -4, "approximation", "fixed offset -04:00"),
        ("2025-07-03 15:00:00.1 +02:00", "+02:00", 2, "approximation", "fixed offset +02:00"),
        ("2025-07-03 15:00:00.1 +05:30", "Etc/UTC", 5.5, "assumed-rule", "no region that has it changes"),
    ],
)
def test_the_servers_zone_comes_from_the_dump(tmp_path, time, scheduler, zone, code, said):
    write(tmp_path, server=server(time), scheduler_global_attribute=attributes(scheduler))
    zone = zone if isinstance(zone, ZoneInfo) else timezone(timedelta(hours=zone))
    estate = Estate.read(tmp_path, None, {"from_": "2025-08-01T12:00"})
    assert find_zone([tmp_path], None).zone == estate.settings.zone == zone
    assert "zone" in estate.settings.given
    assert estate.settings.start.astimezone(zone).hour == 12
    assert [(each.code, said in each.message) for each in estate.findings] == [(code, True)]


@pytest.mark.parametrize(("zone", "codes"), [("Europe/Paris", []), ("Europe/London", ["approximation"])])
def test_a_given_zone_wins(tmp_path, zone, codes):
    write(tmp_path, a=server("2025-07-03 15:00:00 +02:00"), b=attributes("Europe/Madrid"))
    estate = Estate.read(tmp_path, None, {"zone": zone})
    assert (estate.settings.zone, [each.code for each in estate.findings]) == (ZoneInfo(zone), codes)


def test_the_schedulers_zone_alone_is_not_the_servers(tmp_path):
    write(tmp_path, scheduler_global_attribute=attributes("Asia/Tokyo"))
    assert find_zone([tmp_path], None) is None
    assert "zone" not in Estate.read(tmp_path, None, {}).settings.given


def test_letters_that_the_client_lost_are_reported(tmp_path):
    write(tmp_path, server=server("2025-07-03 15:00:00 +05:30", letters="e"))
    assert len(messages(orajobs.inspect(tmp_path), "encoding-guessed")) == 1


WINDOW_HEADER = "WINDOW_NAME,RESOURCE_PLAN,START_DATE,REPEAT_INTERVAL,END_DATE,DURATION,WINDOW_PRIORITY,ENABLED\n"
SUPPLIED = {
    day: f"{day}_WINDOW,DEFAULT_MAINTENANCE_PLAN,,freq=daily;byday={day[:3]};byhour={hour};byminute=0; bysecond=0,,"
    f"+000 {hours}:00:00,LOW,TRUE\n"
    for days, hour, hours in (("MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY", 22, "04"), ("SATURDAY SUNDAY", 6, "20"))
    for day in days.split()
}
OWN = "OWN,,,FREQ=DAILY;BYHOUR=23;BYMINUTE=0;BYSECOND=0,,+000 00:30:00,LOW,TRUE\n"
ENDED = "OLD,,2020-01-01 00:00:00 UTC,FREQ=DAILY,2021-01-01 00:00:00 UTC,+000 00:30:00,LOW,FALSE\n"


@pytest.mark.parametrize(
    ("rows", "opened"),
    [
        (SUPPLIED, []),
        (SUPPLIED | {"OWN": OWN, "OLD": ENDED}, ["THURSDAY_WINDOW"]),
        (SUPPLIED | {"OWN": OWN, "THURSDAY": ""}, ["OWN"]),
        (SUPPLIED | {"OWN": OWN, "THURSDAY": SUPPLIED["THURSDAY"].replace("TRUE", "FALSE")}, ["OWN"]),
        (
            SUPPLIED | {"OWN": OWN, "THURSDAY": SUPPLIED["THURSDAY"].replace("04:00", "00:20")},
            ["THURSDAY_WINDOW", "OWN"],
        ),
    ],
    ids=["untouched", "competing", "dropped", "disabled", "shortened"],
)
def test_oracles_windows_are_as_the_site_has_them(tmp_path, rows, opened):
    write(tmp_path, scheduler_windows=WINDOW_HEADER + "".join(rows.values()))
    query = "SELECT window_name FROM dba_scheduler_window_log WHERE operation = 'OPEN' ORDER BY log_id"
    result = orajobs.simulate(tmp_path, from_=TIME, for_="12h", query=[query])
    assert result.ok
    assert [name for (name,) in result.queries[0].rows] == opened
