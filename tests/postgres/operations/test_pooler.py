"""Workers behind a real PgBouncer."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager

import psycopg
import pytest
from commands import orajobs
from workers import eventually, rows, worker

from orajobs.worker import steps
from orajobs.worker.sessions import open_session

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
OUTCOMES = "SELECT operation, status, error_number FROM orajobs.log ORDER BY id"
AT_WORK = "SELECT count(*) FROM pg_stat_activity WHERE query ~ 'orajobs.(next_due|supervise)'"
CONFIGURATION = """
[databases]
* = host={folder}
[pgbouncer]
unix_socket_dir = {folder}
listen_port = 6432
auth_type = trust
auth_file = {folder}/users.txt
{settings}
"""


def is_listening(path):
    """The socket's file appears a moment before it takes connections."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@contextmanager
def pooled(cluster, dsn, **settings):
    """The same database through a pooler, which listens only on a socket beside the server's."""
    if not PGBOUNCER:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is missing: install Debian's pgbouncer")
    lines = "\n".join(f"{name} = {value}" for name, value in settings.items())
    (cluster.folder / "users.txt").write_text('"app" ""\n')
    (cluster.folder / "pgbouncer.ini").write_text(CONFIGURATION.format(folder=cluster.folder, settings=lines))
    with subprocess.Popen([PGBOUNCER, "-q", "pgbouncer.ini"], user=cluster.user, cwd=cluster.folder) as pooler:
        try:
            while not is_listening(cluster.folder / ".s.PGSQL.6432"):
                assert pooler.poll() is None
                time.sleep(0.02)
            yield f"{dsn} port=6432"
        finally:
            pooler.kill()
            (cluster.folder / ".s.PGSQL.6432").unlink(missing_ok=True)


def restartable(dsn, action):
    rows(dsn, "CALL dbms_scheduler.create_job('j', 'PLSQL_BLOCK', %s)", action)
    rows(dsn, "CALL dbms_scheduler.set_attribute('j', 'restartable', true); CALL dbms_scheduler.enable('j')")


def test_in_session_mode_each_job_runs_once(cluster, empty_dsn):
    with pooled(cluster, empty_dsn, pool_mode="session", default_pool_size=5) as dsn:
        assert orajobs("install", "--postgres", dsn).status == 0
        rows(
            dsn,
            "CREATE TABLE done (job integer);"
            + "CALL dbms_job.submit(NULL, 'INSERT INTO done VALUES (action.job);');" * 40,
        )
        with worker(dsn):
            eventually(empty_dsn, OUTCOMES, [("RUN", "SUCCEEDED", 0)] * 40)
            eventually(empty_dsn, AT_WORK, [(5,)])
    assert rows(empty_dsn, "SELECT job FROM done ORDER BY 1") == [(number,) for number in range(1, 41)]


@pytest.mark.parametrize("next_worker_is_pooled", [False, True])
def test_a_run_whose_worker_died_after_claiming_it_is_retried(cluster, library_dsn, next_worker_is_pooled):
    restartable(library_dsn, "null;")
    with pooled(cluster, library_dsn, pool_mode="session") as dsn:
        with open_session(dsn) as doomed:
            steps.claim(doomed)
            rows(library_dsn, "CALL orajobs.supervise()")
            [(pid,)] = rows(library_dsn, "SELECT pid FROM orajobs.runs WHERE status = 'RUNNING'")
        with worker(dsn if next_worker_is_pooled else library_dsn, "--concurrency=1"):
            eventually(library_dsn, OUTCOMES, [("RUN", "FAILED", 28), ("RETRY_RUN", "SUCCEEDED", 0)])
        assert next_worker_is_pooled or rows(library_dsn, "SELECT pid FROM pg_stat_activity WHERE pid = %s", pid)


def test_a_run_whose_worker_is_killed_is_retried(cluster, library_dsn):
    restartable(library_dsn, "PERFORM pg_sleep(300) WHERE (SELECT count(*) FROM orajobs.runs) = 1;")
    with pooled(cluster, library_dsn, pool_mode="session") as dsn:
        with worker(dsn, "--concurrency=1"):
            asleep = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
            eventually(library_dsn, asleep, [(1,)])
        with worker(dsn, "--concurrency=1"):
            eventually(library_dsn, OUTCOMES, [("RUN", "FAILED", 28), ("RETRY_RUN", "SUCCEEDED", 0)])


@pytest.mark.parametrize(
    ("mode", "round_robin", "backends"), [("transaction", 0, 1), ("transaction", 1, 2), ("statement", 1, 3)]
)
def test_a_worker_refuses_a_pooler_that_shares_backends(cluster, library_dsn, mode, round_robin, backends):
    rows(library_dsn, "CALL dbms_job.submit(NULL, 'null;')")
    with pooled(cluster, library_dsn, pool_mode=mode, server_round_robin=round_robin) as dsn:
        clients = [psycopg.connect(dsn, autocommit=True) for _ in range(backends)]
        for client in clients:
            client.pgconn.send_query(b"SELECT pg_sleep(0.3)")
        for client in clients:
            client.pgconn.get_result()
            client.close()
        with worker(dsn) as process:
            assert process.wait(30) == 2
            assert "PgBouncer, in transaction or statement mode" in process.log()
        assert "no-worker" in orajobs("status", "--postgres", dsn).out or mode == "statement"
    assert rows(library_dsn, OUTCOMES) == []


def test_a_worker_stops_when_its_pooler_comes_back_in_transaction_mode(cluster, library_dsn):
    with ExitStack() as stack:
        with pooled(cluster, library_dsn, pool_mode="session") as dsn:
            process = stack.enter_context(worker(dsn))
            eventually(library_dsn, AT_WORK, [(5,)])
        with pooled(cluster, library_dsn, pool_mode="transaction", server_round_robin=1):
            assert process.wait(40) == 2
            assert "PgBouncer, in transaction" in process.log()
