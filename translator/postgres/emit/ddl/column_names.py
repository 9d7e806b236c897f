"""The names of columns in DDL, which a job may run on a table that the target has spelt in its own way."""

from collections.abc import Iterable

from orajobs.translator.postgres.dialect.text import Verbatim, identifier
from orajobs.translator.typed.schema import Column, Relation, SchemaObject


def name_of(column: Column) -> str:
    """The target may lack it until the job adds it."""
    real = column.stored and column.stored.column
    return identifier(Verbatim(real.name) if real else column.name)


def names_in(table: SchemaObject | None, names: Iterable[str]) -> str:
    known = {column.name: name_of(column) for column in table.columns} if isinstance(table, Relation) else {}
    return ", ".join(known.get(name) or identifier(name) for name in names)
