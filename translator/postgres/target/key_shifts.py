"""Updates in which one row may take the key that another gives up, such as SET place = place + 1.

Oracle checks keys when the statement ends. PostgreSQL does so only for a DEFERRABLE one, which other programs cannot
name in ON CONFLICT, so a key becomes that only if the input needs it.
"""

from collections.abc import Iterator

from sqlglot import exp

from orajobs.translator import build
from orajobs.translator.postgres.dialect.library_calls import call
from orajobs.translator.postgres.dialect.text import Lines, identifier
from orajobs.translator.postgres.target.database import TargetDatabase
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import schema
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.symbols import Name


def note_shifts(change: exp.Expr, target: TargetDatabase) -> Lines:
    """Gives what must be done before an UPDATE or a MERGE. Someone else's table is left as it is."""
    table = relation_of(change.this)
    if not (table and (shifted := shifted_columns(change, target))) or target.is_theirs(table.name):
        return []
    target.shifted.setdefault(table.name, set()).update(shifted)
    return deferring(table.name, target) if target.catalog.get(table.name) else []


def shifted_columns(change: exp.Expr, target: TargetDatabase) -> set[str]:
    table = relation_of(change.this) if isinstance(change, exp.Update | exp.Merge) else None
    if not isinstance(table, schema.Table):
        return set()
    updates = [change] if isinstance(change, exp.Update) else change.args["whens"].find_all(exp.Update)
    varying = {each.this.name for update in updates for each in update.expressions if _varies(each.expression)}
    keys = list(_unique_keys(table, target)) if varying else []
    shifted = {name for columns, _ in keys for name in columns & varying}
    fixed = set(_fixed_columns(change))
    return set() if any(is_plain and columns <= fixed for columns, is_plain in keys) else shifted


def deferring(table: Name, target: TargetDatabase) -> Lines:
    columns = sorted(target.shifted.get(table, ()))
    return [call("check_at_statement_end", target.names.of(table), *map(identifier, columns))] if columns else []


def _varies(value: exp.Expr) -> bool:
    return bool(value.find(exp.Column, ex.SequenceValue, ex.RoutineCall, ex.ForeignCall)) or build.is_volatile(value)


def _unique_keys(table: schema.Table, target: TargetDatabase) -> Iterator[tuple[set[str], bool]]:
    """The columns of each, and whether they are its very values."""
    yield from ((set(key.columns), True) for key in table.constraints if key.is_key)
    for catalog in target.catalogs:
        for index in catalog.attached(table.name):
            if isinstance(index, schema.Index) and index.unique:
                read = {column.name for key in index.keys for column in key.find_all(exp.Column)}
                yield read, all(isinstance(key, exp.Column) for key in index.keys)


def _fixed_columns(change: exp.Expr) -> Iterator[str]:
    """Those that WHERE equates with one value. If they make a key, one row changes."""
    for test in build.conjuncts(change.args.get("where")):
        if isinstance(test, exp.EQ):
            for column, value in ((test.this, test.expression), (test.expression, test.this)):
                if isinstance(column, exp.Column) and not _varies(value):
                    yield column.name
