"""verify --history, on a log that Oracle wrote and on logs made up from its rules."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

import orajobs

MADRID = ZoneInfo("Europe/Madrid")
HEADER = "OWNER,JOB_NAME,JOB_SUBNAME,STATUS,ERROR#,REQ_START_DATE,ACTUAL_START_DATE,RUN_DURATION,ADDITIONAL_INFO"
DAY, HOUR, MINUTE = timedelta(days=1), timedelta(hours=1), timedelta(minutes=1)
MARCH = datetime(2025, 3, 26, 6, tzinfo=MADRID)

# Requested and actual starts of a minutely job that takes 80 seconds, from dba.stackexchange.com/q/210892.
OVERRUN = """20:42:00/20:43:12 20:44:00/20:44:32 20:45:00/20:45:52 20:46:00/20:47:12 20:48:00/20:48:32
    20:49:00/20:49:52 20:50:00/20:51:12 20:52:00/20:52:32 20:53:00/20:53:52"""


def job(interval, start="TIMESTAMP '2024-01-01 06:00:00 Europe/Madrid'", name="J", action="NULL;"):
    arguments = f"'{name}', 'PLSQL_BLOCK', '{action}', 0, {start}, '{interval}'"
    return f"EXEC DBMS_SCHEDULER.CREATE_JOB({arguments}, enabled => TRUE)\n"


def stamp(moment):
    return f"{moment:%Y-%m-%d %H:%M:%S.%f} {getattr(moment.tzinfo, 'key', None) or moment.isoformat()[-6:]}"


def row(requested, name="J", *, late=0.4, seconds=3, status="SUCCEEDED", step="", info=""):
    times = (stamp(requested + timedelta(seconds=delay)) for delay in (0.1, late))
    error = 0 if status == "SUCCEEDED" else 1476
    return f"HR,{name},{step},{status},{error},{','.join(times)},+000 {timedelta(seconds=seconds)},{info}"


def rows(first, step, count, name="J"):
    return [row(first + step * number, name) for number in range(count)]


@pytest.fixture
def verify(tmp_path):
    def run(script, lines, header=HEADER, **options):
        (log := tmp_path / "log.csv").write_text("\n".join([header, *lines]) + "\n")
        return orajobs.verify(text=script, history=log, **options)

    return run


def only(result):
    [check] = result.checks
    return check


def agrees(result):
    assert result.ok and {check.outcome for check in result.checks} == {"agrees"}, result
    return sum(check.compared for check in result.checks)


@pytest.mark.parametrize("start", ["NULL", "SYSTIMESTAMP", "DATE '2018-01-01'"])
def test_oracles_log_of_an_overrunning_job(verify, start):
    script = job("FREQ=MINUTELY;BYSECOND=0", start)
    lines = [f"J,2018-06-29 {pair[:8]},2018-06-29 {pair[9:]},80" for pair in OVERRUN.split()]
    header = "JOB_NAME,REQ_START_DATE,ACTUAL_START_DATE,RUN_DURATION"
    assert agrees(verify(script, lines, header, tolerance="0s")) == 9
    assert not verify(script, lines[:4] + lines[5:], header).ok
    assert not verify(script, [line.replace(",80", ",20") for line in lines], header, tolerance="0s").ok


def test_a_log_across_a_clock_change_agrees(verify):
    result = verify(job("FREQ=DAILY"), rows(MARCH, DAY, 9) + rows(MARCH, DAY, 2, "ORA$AT_OS_OPT_SY_1"))
    assert agrees(result) == 9
    assert "do not define these logged jobs: HR.ORA$AT_OS_OPT_SY_1." in result.notes[-1]


def test_a_dropped_run(verify):
    lines = rows(MARCH, DAY, 9)
    check = only(result := verify(job("FREQ=DAILY"), lines[:2] + lines[3:], zone="Europe/Madrid"))
    assert (check.outcome, check.differences, check.line) == ("differs", 1, 1)
    assert (check.expected, check.actual) == (None, "2025-03-28T06:00:00+01:00")
    assert "APP.J, 1 missing from the log: 2025-03-28T06:00:00+01:00" in result.notes


@pytest.mark.parametrize("place", [0, 2, 8])
@pytest.mark.parametrize("shift", [HOUR, -HOUR, timedelta(seconds=1)])
def test_one_shifted_run(verify, place, shift):
    lines = rows(MARCH, DAY, 9)
    lines[place] = row(MARCH + DAY * place + shift)
    check = only(verify(job("FREQ=DAILY"), lines, zone="Europe/Madrid"))
    assert check.differences == 1
    assert check.expected == f"{(MARCH + DAY * place + shift).isoformat()} SUCCEEDED"
    assert check.actual == (MARCH + DAY * place).isoformat()


@pytest.mark.parametrize(
    ("info", "cause"), [("", "likely a manual run"), ('"REASON=""manually run"""', "a manual run")]
)
def test_an_extra_run(verify, info, cause):
    check = only(verify(job("FREQ=DAILY"), [*rows(MARCH, DAY, 5), row(MARCH + DAY + 197 * MINUTE, info=info)]))
    assert (check.differences, check.actual) == (1, None)
    assert check.cause.startswith(cause)


def test_an_hours_shift_at_a_clock_change(verify):
    check = only(verify(job("FREQ=DAILY"), rows(MARCH.astimezone(timezone(HOUR)), DAY, 9)))
    assert check.differences == 5
    assert "clock change of 30 March 2025" in check.cause


def test_a_wrong_zone(verify):
    script, lines = job("FREQ=DAILY", "DATE '2024-01-01' + 6/24"), rows(MARCH - 30 * DAY, DAY, 5)
    assert "check --zone" in only(verify(script, lines)).cause
    assert agrees(verify(script, lines, zone="Europe/Madrid"))


def test_an_outage(verify):
    lines = [*rows(MARCH, HOUR, 3), row(MARCH + 3 * HOUR, late=3.5 * 3600), *rows(MARCH + 7 * HOUR, HOUR, 3)]
    check = only(verify(job("FREQ=HOURLY"), lines))
    assert check.differences == 3
    assert "--outage 2025-03-26T08:00:00+00:00/2025-03-26T11:30:00+00:00" in check.cause
    assert agrees(verify(job("FREQ=HOURLY"), lines, outage="2025-03-26T08:00/2025-03-26T11:30"))
    assert "outage" in only(verify(job("FREQ=HOURLY"), lines[:3] + lines[4:])).cause


@pytest.mark.parametrize("start", ["NULL", "SYSTIMESTAMP", "SYSDATE + 1"])
def test_an_open_start_comes_from_the_log(verify, start):
    first = datetime(2025, 1, 7, 9, 41, 17, tzinfo=timezone(8 * HOUR))
    lines = rows(first, 7 * HOUR, 8) + rows(first + 3 * HOUR, 2 * DAY, 2, "K")
    script = job("FREQ=HOURLY;INTERVAL=7", start) + job("FREQ=DAILY;INTERVAL=2;BYHOUR=12", start, "K")
    assert agrees(verify(script, lines)) == 10
    manual_first = verify(script, [row(first - 13 * MINUTE), *lines])
    assert [check.differences for check in manual_first.checks] == [1, 0]
    assert not verify(script.replace("BYHOUR=12", "BYHOUR=13"), lines).ok


def test_a_start_on_an_open_date_keeps_its_time(verify):
    script = job("FREQ=DAILY;INTERVAL=3", "TRUNC(SYSDATE) + 6/24")
    assert agrees(verify(script, rows(MARCH, 3 * DAY, 4), zone="Europe/Madrid"))
    assert not verify(script, rows(MARCH + HOUR, 3 * DAY, 4), zone="Europe/Madrid").ok


def test_drift_is_tolerated_but_does_not_add_up(verify):
    lines = rows(MARCH, HOUR + timedelta(seconds=20), 12)
    assert agrees(verify(job("SYSDATE + 1/24"), lines)) == 12
    assert "--tolerance" in only(verify(job("SYSDATE + 1/24"), lines, tolerance="5s")).cause
    assert not verify(job("SYSDATE + 1/24"), lines[:5] + lines[6:]).ok
    assert not verify(job("TRUNC(SYSDATE, ''HH'') + 1/24"), lines).ok


def test_dbms_job_with_its_own_number_and_back_off(verify):
    script = "VAR n NUMBER\nEXEC DBMS_JOB.SUBMIT(:n, 'NULL;', SYSDATE, 'TRUNC(SYSDATE + 1) + 6/24')\nCOMMIT;"
    attempts = [(0, "FAILED"), (2, "FAILED"), (6, "SUCCEEDED")]
    lines = [row(MARCH + DAY + minutes * MINUTE, "DBMS_JOB$_481", status=status) for minutes, status in attempts]
    lines += rows(MARCH, 2 * DAY, 2, "DBMS_JOB$_481")
    assert agrees(verify(script, lines, zone="Europe/Madrid")) == 5
    assert only(verify(script, rows(MARCH, DAY, 3, "OTHER"))).outcome == "unchecked"


@pytest.mark.parametrize("keeps_requested_start", [False, True])
def test_retries(verify, keeps_requested_start):
    script = job("FREQ=DAILY") + "EXEC DBMS_SCHEDULER.SET_ATTRIBUTE('J', 'restartable', TRUE)"
    lines = [row(MARCH, status="FAILED"), row(MARCH + DAY)]
    for seconds, status in ((5, "FAILED"), (19, "SUCCEEDED")):
        requested = MARCH if keeps_requested_start else MARCH + timedelta(seconds=seconds)
        lines.append(row(requested, late=seconds if keeps_requested_start else 0.2, status=status))
    assert agrees(verify(script, lines)) == 4
    assert only(verify(job("FREQ=DAILY"), lines)).differences == 2


def test_chain_steps_follow_the_logged_results(verify):
    script = """BEGIN
      DBMS_SCHEDULER.CREATE_PROGRAM('P', 'PLSQL_BLOCK', 'NULL;', enabled => TRUE);
      DBMS_SCHEDULER.CREATE_CHAIN('C');
      DBMS_SCHEDULER.DEFINE_CHAIN_STEP('C', 'A', 'P');
      DBMS_SCHEDULER.DEFINE_CHAIN_STEP('C', 'B', 'P');
      DBMS_SCHEDULER.DEFINE_CHAIN_RULE('C', 'TRUE', 'START a');
      DBMS_SCHEDULER.DEFINE_CHAIN_RULE('C', 'a SUCCEEDED', 'START b');
      DBMS_SCHEDULER.DEFINE_CHAIN_RULE('C', 'a FAILED OR b COMPLETED', 'END');
      DBMS_SCHEDULER.ENABLE('C');
      DBMS_SCHEDULER.CREATE_JOB('J', 'CHAIN', 'C', repeat_interval => 'FREQ=DAILY', enabled => TRUE);
    END;
    """
    second = timedelta(seconds=1)
    lines = [row(MARCH, seconds=620), row(MARCH + second, step="A", seconds=600), row(MARCH + 603 * second, step="B")]
    lines += [row(MARCH + DAY), row(MARCH + DAY + second, step="A", status="FAILED")]
    assert agrees(verify(script, lines)) == 5
    without_b = verify(script, lines[:2] + lines[3:])
    assert [check.name for check in without_b.checks if check.outcome == "differs"] == ["APP.J.B"]


def test_the_repeated_hour_is_told_apart_by_the_schedule(verify):
    first = datetime(2025, 10, 25, 22, tzinfo=UTC)
    for hours, start in ((1, first), (2, first + HOUR)):
        lines = [row((start + number * hours * HOUR).astimezone(MADRID)) for number in range(6)]
        assert agrees(verify(job(f"FREQ=HOURLY;INTERVAL={hours}", "NULL"), lines)) == 6


def test_a_run_still_going_at_the_export_is_not_missing(verify):
    lines = [row(MARCH + day * DAY, seconds=7200) for day in range(2)] + rows(MARCH, HOUR, 50, "K")
    assert agrees(verify(job("FREQ=DAILY") + job("FREQ=HOURLY", name="K"), lines))


def test_what_the_log_cannot_show_is_unchecked(verify):
    moves = "DBMS_SCHEDULER.SET_ATTRIBUTE(''J'', ''start_date'', SYSDATE + 1/9);"
    script = job("FREQ=HOURLY", action=moves) + job("FREQ=YEARLY", "NULL", "RARE") + job("FREQ=HOURLY", name="GONE")
    result = verify(script, rows(MARCH, 160 * MINUTE, 5))
    assert {check.name: check.outcome for check in result.checks} == {
        "APP.GONE": "differs",
        "APP.J": "unchecked",
        "APP.RARE": "unchecked",
    }


def test_a_job_without_runs_is_unchecked(verify):
    log = rows(MARCH, DAY, 3)
    result = verify(job("FREQ=DAILY") + job("FREQ=YEARLY", name="RARE"), log)
    assert ([check.cause for check in result.checks], result.ok) == ([None, "it did not run in the window"], False)
    result = verify(job("FREQ=DAILY") + job("FREQ=DAILY", name="OFF").replace("TRUE", "FALSE"), log)
    assert ([check.outcome for check in result.checks], result.ok) == (["agrees", "unchecked"], True)


@pytest.mark.parametrize(
    ("number", "info", "days", "outcome"),
    [
        (6550, "", (0, 1, 2), "unchecked"),
        (23401, "", (0, 1, 2), "unchecked"),
        (20000, "ORA-20000: Unable to analyze TABLE T", (0, 1, 2), "unchecked"),
        (20000, "ORA-20000: no rates today", (0, 1, 2), "agrees"),
        (6550, "", (0, 1, 3), "differs"),
    ],
)
def test_a_job_that_only_ever_failed(verify, number, info, days, outcome):
    log = [row(MARCH + day * DAY, status="FAILED", info=info).replace(",1476,", f",{number},") for day in days]
    assert only(verify(job("FREQ=DAILY"), log)).outcome == outcome


def test_the_window_can_be_given(verify):
    lines = rows(MARCH, DAY, 5)
    assert agrees(verify(job("FREQ=DAILY"), lines, from_="2025-03-27", until="2025-03-29")) == 2
    assert only(verify(job("FREQ=DAILY"), lines, for_="7d")).differences == 3


SPELLINGS = {
    "SQL Developer": (
        '"LOG_ID","LOG_DATE","JOB_NAME","STATUS","REQ_START_DATE","RUN_DURATION"',
        '7,{0}-MAR-25 06.00.03.120000000 AM +01:00,"J","SUCCEEDED",'
        "{0}-MAR-25 06.00.00.900000000 AM EUROPE/MADRID,+00 00:00:03.000000",
    ),
    "SQL*Plus": (
        "JOB_NAME  |REQ_START_DATE                  |RUN_DURATION\n"
        "----------|--------------------------------|------------",
        "J         |{0}/03/25 06:00:00,000000 +01:00|+000 00:00:03",
    ),
    "a spreadsheet": ("Runs in March\n\njob_name;Req Start Date;Run Duration", "j;{0}.03.2025 05:00:00;0 0:0:3.0"),
}


@pytest.mark.parametrize("tool", SPELLINGS)
def test_spellings(verify, tool):
    header, line = SPELLINGS[tool]
    assert agrees(verify(job("FREQ=DAILY"), [line.format(day) for day in (15, 14, 13)], header)) == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("JOB_NAME,LOG_DATE\nJ,2025-03-01 06:00", "no column REQ_START_DATE"),
        ("JOB_NAME,REQ_START_DATE", "holds no runs"),
        ("JOB_NAME,REQ_START_DATE\nJ,01-MAR-25", "no time of day"),
        ("JOB_NAME,REQ_START_DATE\nJ,01/03/2025 06:00", "line 2: .* day first or the month first"),
        ("JOB_NAME,REQ_START_DATE\nJ,2025-03-01 06:00\nJ,", "line 3: a run needs"),
        ("JOB_NAME,REQ_START_DATE,STATUS\nJ,2025-03-01 06:00,FINE", "line 2: STATUS"),
        ("JOB_NAME,REQ_START_DATE,RUN_DURATION\nJ,2025-03-01 06:00,long", "line 2: RUN_DURATION"),
    ],
)
def test_bad_logs(verify, text, message):
    with pytest.raises(orajobs.InputError, match=message):
        verify(job("FREQ=DAILY"), [], text)
