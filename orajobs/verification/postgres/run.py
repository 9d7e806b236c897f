"""PostgreSQL's side of a comparison."""

import re
from collections.abc import Callable
from datetime import datetime

import psycopg

from orajobs.estate import Estate
from orajobs.grammars.findings import Code
from orajobs.targets.postgres import library_for, translated
from orajobs.translator.postgres.dialect.names import Namespace
from orajobs.verification.postgres.driver import drive, end_session, fail_runs_in_hand
from orajobs.verification.postgres.sessions import Sessions
from orajobs.verification.postgres.tables import load_tables, read_table
from orajobs.verification.record import Record, job_key
from orajobs.verification.simulation_record import LoadedData, SimulationRecord
from orajobs.worker.connection import Connection, describe
from orajobs.worker.sessions import open_session

_RUNS = """
    SELECT owner, job_name, subname, started, status, error_number FROM (
        SELECT owner, job_name, subname, started, status, error_number, run_id FROM orajobs_verify.history
        UNION ALL
        SELECT owner, job_name, subname, started, 'RUNNING', 0, id FROM orajobs.run
        WHERE started IS NOT NULL AND NOT stopped
    ) AS runs ORDER BY started, run_id"""
_UNKNOWN_OBJECT = re.compile("ORA-(27475|27476|23421)")


def on_postgres(
    dsn: str, estate: Estate, end: datetime, simulation: SimulationRecord, progress: Callable[[float], None]
) -> Record:
    """Raises Refusal if it passes a limit."""
    settings = estate.settings
    statements = [statement for script in translated(estate) for statement in script.statements]
    record, namespace = Record(settings.zone), Namespace(settings.user)

    def install(sessions: Sessions, connection: Connection) -> None:
        connection.execute("CALL orajobs_verify.seed('')")
        pending: LoadedData | None = simulation.loaded
        for statement in statements:
            span = statement.span
            if pending and span and pending.comes_before(span):
                load_tables(connection, pending, namespace)
                pending = None
            sessions.note_progress()
            try:
                connection.execute(statement.text.encode())
            except psycopg.Error as error:
                # In production a supervisor would log such a run, and only the client would have its error.
                fail_runs_in_hand(connection, error)
                if settings.assume_existing and _UNKNOWN_OBJECT.match(describe(error)):
                    gap = f"the scratch database lacks what the input only assumes: {describe(error)}"
                    record.gap = record.gap or gap
                elif estate.link and statement.may_fail:
                    record.gap = record.gap or "it is blocked, and could not be created on PostgreSQL"
                elif not statement.may_fail:
                    message = f"On PostgreSQL this statement fails: {describe(error)}"
                    estate.findings.add(Code.NOT_VERIFIED.at(span, message, "psql would stop loading here."))
        if pending:
            load_tables(connection, pending, namespace)
        end_session(connection)

    with open_session(dsn) as control:
        control.execute(library_for(settings).encode())
    record_window(dsn, estate, end, simulation, install, progress, record)
    with open_session(dsn) as control:
        for table in simulation.tables:
            read_table(control, table, namespace, record)
    return record


def record_window(
    dsn: str,
    estate: Estate,
    end: datetime,
    simulation: SimulationRecord,
    install: Callable[[Sessions, Connection], None],
    progress: Callable[[float], None],
    record: Record,
) -> None:
    """Runs the jobs that `install` creates, and adds their runs to the record."""
    drive(dsn, estate.settings, end, install, len(simulation.record.jobs), progress)
    with open_session(dsn) as control:
        for owner, job, step, *outcome in control.execute(_RUNS):
            record.add_run(job_key(owner, job, step), *outcome)
        for owner, job, next_run in control.execute("SELECT * FROM orajobs_verify.next_runs"):
            record.add_next_run(job_key(owner, job), next_run)
