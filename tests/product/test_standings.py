"""Where the dumps say that each job stood."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from orajobs.exports.standings import Standing, standings
from orajobs.runtime.settings import Settings
from orajobs.translator.typed.symbols import Name

SETTINGS = Settings(start=datetime(2025, 3, 14, tzinfo=UTC), zone=ZoneInfo("Europe/Madrid"))
JOBS = "JOB,PRIV_USER,WHAT,INTERVAL,NEXT_DATE,NEXT_SEC,THIS_DATE,LAST_DATE,BROKEN,FAILURES,TOTAL_TIME\n"
SCHEDULER = (
    "OWNER,JOB_NAME,JOB_SUBNAME,JOB_ACTION,REPEAT_INTERVAL,STATE,RUN_COUNT,FAILURE_COUNT,MAX_RUNS,"
    "LAST_START_DATE,LAST_RUN_DURATION,NEXT_RUN_DATE\n"
)
NIGHTLY, SEVEN = Name("HR", "Nightly"), Name("HR", "DBMS_JOB$_7")


def march(day, hour, minute=0):
    return datetime(2025, 3, day, hour, minute, tzinfo=UTC)


@pytest.fixture
def read(tmp_path):
    def read(**dumps):
        for name, text in dumps.items():
            (tmp_path / f"{name}.csv").write_text(text + "\n")
        return standings([str(tmp_path)], None, SETTINGS)

    return read


def test_a_scheduler_job_keeps_its_counts_and_dates_and_a_step_is_no_job(read):
    job = "HR,Nightly,,p;,FREQ=DAILY,RUNNING,12,3,20,2025-03-14 02:00:00 -05:00,+000 00:01:30.5,2025-03-15 02:00:00"
    step = "HR,Nightly,S1,p;,,RUNNING,0,0,,2025-03-14 09:00:00 -05:00,,"
    assert read(a=f"{SCHEDULER}{step}\n{job}") == {
        NIGHTLY: Standing(march(15, 1), 12, 3, None, 20, march(14, 7), timedelta(seconds=90.5), None, True, "RUNNING")
    }


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("2025-03-15,6:30:00,,,N,,", Standing(next_run=march(15, 5, 30))),
        ("2025-03-15 00:00:00,,,,N,,", Standing(next_run=march(14, 23))),
        ("2025-03-15,,,,N,,", Standing()),
        ("2025-03-15,noon,,,perhaps,many,long", Standing()),
        (
            "4000-01-01 00:00:00,,,,Y,16,2.5",
            Standing(None, None, None, 16, total_time=timedelta(0, 2.5), state="BROKEN"),
        ),
        ("01-JAN-00,00:00:00,,14-MAR-25,N,,", Standing()),
        (",,2025-03-14 10:00:00,2025-03-13 10:00:00,N,,", Standing(last_start=march(14, 9), is_running=True)),
    ],
)
def test_a_dbms_job(read, cells, expected):
    assert read(jobs=f"{JOBS}7,HR,p;,SYSDATE+1,{cells}") == {SEVEN: expected}


def test_the_two_listings_of_19c_complete_each_other(read):
    found = read(
        a=SCHEDULER + "HR,DBMS_JOB$_7,,p;,SYSDATE+1,SCHEDULED,40,5,,,,2025-03-15 07:00:00 +01:00",
        b=JOBS + "7,HR,p;,SYSDATE+1,2025-03-15 06:00:00,,,,N,2,",
    )
    assert found == {SEVEN: Standing(march(15, 5), 40, 5, 2, state="SCHEDULED")}


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_the_later_of_two_dumps_counts(read, names):
    rows = (f"HR,Nightly,,p;,FREQ=DAILY,SCHEDULED,{day},0,,2025-03-{day} 02:00:00,," for day in (13, 14))
    assert read(**{name: SCHEDULER + row for name, row in zip(names, rows, strict=True)})[NIGHTLY].run_count == 14
