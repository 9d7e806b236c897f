"""Rows into and out of the scratch database."""

from psycopg.errors import UndefinedColumn, UndefinedTable

from orajobs.translator.postgres.dialect.names import Namespace
from orajobs.translator.postgres.dialect.text import identifier
from orajobs.translator.typed.schema import Column, Table
from orajobs.translator.types import Kind
from orajobs.verification.record import Record
from orajobs.verification.simulation_record import LoadedData
from orajobs.worker.connection import Connection


def read_table(connection: Connection, table: Table, namespace: Namespace, record: Record) -> None:
    columns = ", ".join(as_read(identifier(column.name), column) for column in table.columns)
    query = f"SELECT {columns} FROM {namespace.of(table.name)}"
    try:
        rows = connection.execute(query.encode()).fetchall()
    except (UndefinedTable, UndefinedColumn):
        return
    record.add_table(str(table.name), [column.name for column in table.columns], rows)


def load_tables(connection: Connection, loaded: LoadedData, names: Namespace) -> None:
    """The rows that --load gave the simulation. As there, no trigger fires."""
    for table, rows in loaded.rows.items():
        name = names.of(table.name)
        stored = {place: column for place, column in enumerate(table.columns) if not column.computed}
        columns = ", ".join(identifier(column.name) for column in stored.values())
        connection.execute(f"ALTER TABLE {name} DISABLE TRIGGER USER".encode())
        with connection.cursor().copy(f"COPY {name} ({columns}) FROM STDIN".encode()) as copy:
            for row in rows:
                copy.write_row([as_written(row[place], column) for place, column in stored.items()])
        connection.execute(f"ALTER TABLE {name} ENABLE TRIGGER USER".encode())
    for sequence, last in loaded.sequences.items():
        connection.execute("SELECT setval(to_regclass(%s), %s)", [names.of(sequence), last])


def as_read(name: str, column: Column) -> str:
    if column.type.kind is Kind.YEAR_MONTH:
        return f"(extract(year FROM {name}) * 12 + extract(month FROM {name}))::integer"
    return name


def as_written(value: object, column: Column) -> object:
    return f"{value} months" if column.type.kind is Kind.YEAR_MONTH and value is not None else value
