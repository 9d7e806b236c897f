"""`orajobs deploy` as an ordinary owner, on a throwaway server that commits to disk and has ora2pg's tables.

Whole processes by the wall clock, since the server does a part of the work. The peer is the other way to the same jobs:
`orajobs translate`, and psql loading its script into an empty database.
"""

import json
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from cluster import Cluster
from workers import rows

JOBS, JOBS_PER_TABLE, JOBS_PER_PACKAGE = 1000, 4, 20
PLAN, FIRST, SECOND, EDITED = "the plan", "the first deploy", "a deploy that changes nothing", "a deploy of one edit"
STAGES = PLAN, FIRST, SECOND, EDITED
MOST_SECONDS = {PLAN: 30, FIRST: 60}
ZONE = "--zone", "Europe/Madrid"

Comparison = tuple[float, str, float]

LOG = "CREATE TABLE run_log (logged DATE, task NUMBER(9), note VARCHAR2(200));\n"
TABLE = """\
CREATE TABLE orders_{t} (
  order_id NUMBER(12) PRIMARY KEY,
  quantity NUMBER(4),
  customer NUMBER(9),
  total    NUMBER(10,2),
  weight   NUMBER,
  placed   DATE,
  status   VARCHAR2(10)
);
"""
HELPERS = """\
CREATE OR REPLACE FUNCTION with_tax (p_amount NUMBER) RETURN NUMBER IS
BEGIN
  RETURN ROUND(p_amount * 1.21, 2);
END;
/
CREATE OR REPLACE PROCEDURE log_run (p_task NUMBER, p_note VARCHAR2) IS
BEGIN
  INSERT INTO run_log VALUES (SYSDATE, p_task, SUBSTR(p_note, 1, 200));
END;
/
"""
STATEMENTS = [
    "v_total := v_total + with_tax(v_count * {n});",
    "v_note := 'batch {n}: ' || TO_CHAR(v_since, 'YYYY-MM-DD');",
    "v_since := ADD_MONTHS(TRUNC(SYSDATE), -{n});",
    "UPDATE orders_{t} SET status = 'S{n}', total = weight / {n} WHERE placed < v_since - {n};",
    "DELETE FROM orders_{t} WHERE placed < SYSDATE - {n} AND status = 'VOID';",
    "SELECT NVL(MAX(total), 0) INTO v_total FROM orders_{t} WHERE customer = {n};",
    "log_run(0, 'step {n}: ' || v_count);",
]
ROUTINE = """\
PROCEDURE task_{number} IS
  v_count NUMBER := 0;
  v_total NUMBER := {number};
  v_since DATE := SYSDATE - {n};
  v_note  VARCHAR2(200);
BEGIN
  SELECT COUNT(*) INTO v_count FROM orders_{t} WHERE total > {number};
  {0}
  IF v_count > {n} THEN
    {1}
  ELSE
    {2}
  END IF;
  FOR r IN (SELECT order_id, quantity, total FROM orders_{t} WHERE status = 'N{number}') LOOP
    v_total := v_total + NVL(r.total, {n}) / r.quantity;
    {3}
  END LOOP;
  INSERT INTO run_log VALUES (SYSDATE, {number}, 'task {number} ended');
  COMMIT;
EXCEPTION
  WHEN OTHERS THEN
    ROLLBACK;
    RAISE;
END;
"""
PACKAGE = """\
CREATE OR REPLACE PACKAGE {name} AS
{headings}END;
/
CREATE OR REPLACE PACKAGE BODY {name} AS
{members}END;
/
"""
SCHEDULER_JOB = """\
BEGIN
  DBMS_SCHEDULER.CREATE_JOB('job_{number}', 'STORED_PROCEDURE', '{routine}',
    repeat_interval => 'FREQ=DAILY;BYHOUR={hour};BYMINUTE={minute};BYSECOND=0', enabled => TRUE);
END;
/
"""
DBMS_JOB = """\
DECLARE
  v_job BINARY_INTEGER;
BEGIN
  DBMS_JOB.SUBMIT(v_job, '{routine};', TRUNC(SYSDATE) + 1 + {hour} / 24, 'TRUNC(SYSDATE) + 1 + {hour} / 24');
  COMMIT;
END;
/
"""


def _tables(jobs: int) -> str:
    return LOG + "".join(TABLE.format(t=t) for t in range(jobs // JOBS_PER_TABLE))


def _routine(number: int) -> str:
    chance, table = random.Random(number), number // JOBS_PER_TABLE
    body = (statement.format(n=chance.randint(1, 99), t=table) for statement in chance.sample(STATEMENTS, 4))
    return ROUTINE.format(*body, number=number, n=chance.randint(1, 99), t=table)


def _job(number: int, routine: str) -> str:
    template = DBMS_JOB if number % 5 == 4 else SCHEDULER_JOB
    return template.format(number=number, routine=routine, hour=number % 24, minute=number % 60)


def _application(jobs: int) -> Iterator[tuple[str, str]]:
    """Files by name. Every other routine is in a package, and every fifth job is DBMS_JOB's."""
    yield "tables.sql", _tables(jobs)
    yield "helpers.sql", HELPERS
    for first in range(0, jobs, 2 * JOBS_PER_PACKAGE):
        numbers, name = range(first, min(first + 2 * JOBS_PER_PACKAGE, jobs)), f"batch_{first}"
        headings = "".join(f"PROCEDURE task_{number};\n" for number in numbers[1::2])
        yield f"{name}.sql", PACKAGE.format(name=name, headings=headings, members="".join(map(_routine, numbers[1::2])))
        yield from ((f"task_{number}.sql", f"CREATE OR REPLACE {_routine(number)}/\n") for number in numbers[::2])
        yield f"jobs_{first}.sql", "".join(_job(n, f"{name}.task_{n}" if n % 2 else f"task_{n}") for n in numbers)


def _by_ora2pg(tables: str) -> str:
    with TemporaryDirectory() as folder:
        Path(folder, "in.sql").write_text(tables)
        Path(folder, "ora2pg.conf").write_text("PG_VERSION 15\nPG_INTEGER_TYPE 1\nDEFAULT_NUMERIC bigint\n")
        command = "ora2pg", "-q", "-c", "ora2pg.conf", "-t", "TABLE", "-i", "in.sql", "-o", "out.sql"
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return Path(folder, "out.sql").read_text()


def _orajobs(*arguments: object) -> tuple[float, str]:
    began = perf_counter()
    done = subprocess.run([sys.executable, "-m", "orajobs", *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return perf_counter() - began, done.stdout


def _deployed(folder: str, dsn: str, *options: str) -> tuple[float, Counter[tuple[str, str]]]:
    """The time, and how many objects of each kind it creates, changes or drops."""
    seconds, output = _orajobs("deploy", folder, "--postgres", dsn, *ZONE, "--format", "json", *options)
    changes = json.loads(output)["changes"]
    return seconds, Counter((each["action"], each["kind"]) for each in changes if each["action"] != "keep")


def _enabled_jobs(dsn: str) -> int:
    query = "SELECT job_name FROM user_scheduler_jobs WHERE enabled = 'TRUE' AND job_name LIKE 'JOB%'"
    return len(rows(dsn, f"{query} UNION ALL SELECT job::text FROM user_jobs WHERE broken = 'N'"))


def _notes_of_a_run(dsn: str, number: int) -> list[str]:
    rows(dsn, f"CALL dbms_scheduler.run_job('job_{number}')")
    return [note for (note,) in rows(dsn, "DELETE FROM run_log WHERE task = %s RETURNING note", number)]


def _peer(server: Cluster, folder: str, jobs: int) -> float:
    with server.database("app") as dsn:
        began = perf_counter()
        server.psql(dsn, _orajobs("translate", folder, "--to", "postgres", "--jobs-only", *ZONE)[1])
        seconds = perf_counter() - began
        assert _enabled_jobs(dsn) == jobs
    return seconds


def _stages(server: Cluster, folder: str, jobs: int) -> Iterator[tuple[str, float]]:
    with server.database("app") as dsn:
        server.psql(dsn, _by_ora2pg(_tables(jobs)))
        seconds, planned = _deployed(folder, dsn, "--dry-run")
        assert (planned["create", "job"], planned["create", "routine"]) == (jobs, jobs + 2), planned
        assert not planned["create", "table"]
        yield PLAN, seconds

        seconds, changes = _deployed(folder, dsn)
        assert changes == planned
        assert _enabled_jobs(dsn) == jobs
        assert [_notes_of_a_run(dsn, number) for number in (1, 2)] == [["task 1 ended"], ["task 2 ended"]]
        yield FIRST, seconds

        seconds, changes = _deployed(folder, dsn)
        assert not changes, changes
        yield SECOND, seconds

        file = Path(folder, "task_2.sql")
        file.write_text(file.read_text().replace("ended", "was edited"))
        seconds, changes = _deployed(folder, dsn)
        assert changes == {("change", "routine"): 1}, changes
        assert _notes_of_a_run(dsn, 2) == ["task 2 was edited"]
        yield EDITED, seconds


@cache
def _measured(jobs: int) -> tuple[dict[str, float], float]:
    """The seconds of each stage, and the peer's."""
    with Cluster(fsync="on") as server, TemporaryDirectory() as folder:
        server.execute("CREATE ROLE app LOGIN")
        for name, text in _application(jobs):
            Path(folder, name).write_text(text)
        peer = _peer(server, folder, jobs)
        return dict(_stages(server, folder, jobs)), peer


def seconds(stage: str, jobs: int) -> float:
    return _measured(jobs)[0][stage]


def against_psql(stage: str) -> Comparison:
    return seconds(stage, JOBS), "translate and psql", _measured(JOBS)[1]


def against_bound(stage: str) -> Comparison:
    return seconds(stage, JOBS), "the bound", MOST_SECONDS[stage]
