"""ROWID, which outlasts updates of its row. library/plsql/rows.sql says how."""

from collections.abc import Callable
from functools import partial

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.grammars.template_holes import HOLE
from orajobs.translator import build
from orajobs.translator.postgres.dialect.storage import real_column
from orajobs.translator.postgres.dialect.text import identifier, literal, name_or_bracketed
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.postgres.emit.sql.live_columns import column_name
from orajobs.translator.postgres.tree.rowids import is_fresh, stays_inside, table_of
from orajobs.translator.typed import schema
from orajobs.translator.typed.live import WHOLE_NUMBERS
from orajobs.translator.typed.sql import RowId, relation_of
from orajobs.translator.types import ROWID, Kind

_EQUALITIES = (exp.EQ, exp.In)


def _row_id(node: RowId, scope: Scope) -> str:
    key = scope.target.row_key(node)
    columns = _qualified(node, key)
    if not key and (found := scope.existing(table_of(node))) and (found.is_partitioned or found.kind == "view"):
        message = f"The target's {found} is partitioned or a view, and has no fixed key that could stand for its ROWID."
        raise Refusal(message, "Find its rows by their columns.")
    if not key:
        if (table := table_of(node)) and not all(map(stays_inside, filter(is_fresh, node.root().walk()))):
            scope.frame.rowid_tables.add(table.name)
        return _address(identifier(node.text("table")))
    if _is_plain(key):
        return f"orajobs.rowid({columns[0]})" if key[0].type.kind is Kind.NUMBER else f"{columns[0]}::text"
    pairs = zip(columns, key, strict=True)
    values = (f"trim_scale({text})" if each.type.kind is Kind.NUMBER else text for text, each in pairs)
    # On the optional side of an outer join, there may be no row.
    return f"CASE WHEN {columns[0]} IS NOT NULL THEN jsonb_build_array({', '.join(values)})::text END"


def _address(alias: str) -> str:
    return f"orajobs.rowid({alias}.tableoid, {alias}.ctid, {alias}.xmin)"


def following(update: exp.Expr, scope: Scope) -> list[str]:
    """A condition that keeps the trail of the rows which an UPDATE moves, where a kept ROWID may have to find them."""
    table, alias = relation_of(update.this), identifier(update.this.alias)
    if not (table and table.name in scope.frame.rowid_tables):
        return []
    scope.frame.moves_rows = True
    if "ends transaction" not in scope.code.effects.of(scope.code.block).traits:
        return []
    tests = build.conjuncts(update.args.get("where"))
    if any(isinstance(test, exp.EQ) and not test.find(exp.Column) and test.find(RowId) for test in tests):
        return []
    return [f"orajobs.follow({alias}.tableoid, {_address(alias)})"]


def row_test(test: exp.Expr, operator: str, scope: Scope) -> str | None:
    """A comparison or IN that looks a row up by its ROWID. None where the two texts can simply be compared."""
    operands = list(test.iter_expressions())
    are_rowids = all(each.meta_get("oracle_type") is ROWID for each in operands)
    if are_rowids and not scope.in_sql and scope.frame.moves_rows:
        raise Refusal(
            "On PostgreSQL, the ROWID of a row without a fixed key reads differently after an UPDATE.",
            "Give the table a primary key, or compare with ROWID in a query.",
        )
    row = next((each for each in operands[: 1 if isinstance(test, exp.In) else 2] if is_fresh(each)), None)
    others = [each for each in operands if each is not row]
    source = row and _only_source(row)
    if not (row and source) or any(isinstance(each, exp.Any | exp.All) for each in others):
        return None
    key, are_fresh = scope.target.row_key(source), all(map(is_fresh, others))
    if not isinstance(test, (*_EQUALITIES, exp.NEQ)):
        if not (key or are_fresh):
            _check_order_lasts(source, scope)
        return None
    is_stored = not are_fresh and any(each.find(exp.Column) for each in others)
    if key and row is source and not is_stored:
        place, values = _row(_qualified(source, key)), partial(_key_values, key, scope)
        return f"{place} {operator} {_each(test, others, values, scope)}"
    if key or are_fresh:
        return None
    place = f"{identifier(source.text('table'))}.ctid" if row is source else f"orajobs.tid({scope.show(row)})"
    is_join, table = is_stored and not test.args.get("query"), _table_name(source, scope)
    if isinstance(test, _EQUALITIES) and not is_join and _picks_changed_rows(test, row):
        places = _each(test, others, lambda rowid: [f"orajobs.row_to_change({table}, {rowid})"], scope, as_query=True)
        return f"{place} = ANY (ARRAY{places})"
    places = _each(test, others, lambda rowid: [f"orajobs.row_at({table}, {rowid})"], scope, as_query=not is_join)
    return f"{place} {operator} {places}"


def _each(
    test: exp.Expr, others: list[exp.Expr], find: Callable[[str], list[str]], scope: Scope, as_query: bool = False
) -> str:
    """The right side of a test, with `find` applied to each of its ROWIDs. In a query, that is done only once."""
    texts = [*map(scope.show, others)]
    if test.args.get("query"):
        return f"(SELECT {', '.join(find('kept.rowid'))} FROM {texts[0]} AS kept(rowid))"
    found = [_row(find(text)) for text in texts]
    if as_query:
        return f"(SELECT {' UNION ALL SELECT '.join(found)})"
    return f"({', '.join(found)})" if isinstance(test, exp.In) else found[0]


def _row(values: list[str]) -> str:
    return f"({', '.join(values)})" if values[1:] else values[0]


def _qualified(node: exp.Expr, key: list[schema.Column]) -> list[str]:
    return [f"{identifier(node.text('table'))}.{column_name(table_of(node), each.name)}" for each in key]


def _is_plain(key: list[schema.Column]) -> bool:
    return [each.type.kind for each in key] in ([Kind.NUMBER], [Kind.TEXT])


def _key_values(key: list[schema.Column], scope: Scope, rowid: str) -> list[str]:
    types = [_key_type(each, scope) for each in key]
    rowid = name_or_bracketed(rowid)
    if _is_plain(key):
        return [f"{rowid}::{types[0]}"]
    return [f"({rowid}::jsonb ->> {place})::{name}" for place, name in enumerate(types)]


def _key_type(column: schema.Column, scope: Scope) -> str:
    if column.stored and real_column(column).type.base in WHOLE_NUMBERS:
        return "bigint"
    return "bpchar" if column.type.name == "CHAR" else scope.types.unsized(column.type)


def _only_source(row: exp.Expr) -> exp.Expr | None:
    """The RowId that a fresh value comes from, if that is plain to see."""
    found = [row] if isinstance(row, RowId) else list(row.root().find_all(RowId))
    return found[0] if len(found) == 1 and isinstance(row, RowId | exp.Column) else None


def _picks_changed_rows(test: exp.Expr, row: exp.Expr) -> bool:
    root = test.root()
    is_target = isinstance(root, exp.Update | exp.Delete) and isinstance(row, RowId)
    return is_target and any(each is test for each in build.conjuncts(root.args.get("where")))


def _table_name(node: exp.Expr, scope: Scope) -> str:
    relation = table_of(node)
    assert relation
    name = scope.table_name(relation)
    return f"(SELECT tableoid FROM {name} LIMIT 1)" if HOLE in str(relation.name) else literal(name)


def _check_order_lasts(node: exp.Expr, scope: Scope) -> None:
    relation = table_of(node)
    if relation and scope.target.row_keys.is_updated(relation) and not isinstance(node.root(), exp.Delete):
        raise Refusal(
            f"{relation.name.name} has no fixed key, so on PostgreSQL an UPDATE changes the order of its ROWIDs.",
            "Give the table a primary key, or go through it by another column.",
        )


PRINTERS: Printers = {RowId: _row_id}
