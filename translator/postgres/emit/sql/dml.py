"""INSERT, UPDATE, DELETE and MERGE."""

from collections.abc import Sequence
from itertools import repeat

from sqlglot import exp

from orajobs.grammars.findings import Code, Refusal
from orajobs.translator.postgres.dialect.lengths import has_length, is_short_enough
from orajobs.translator.postgres.dialect.text import INDENT, atom, bracketed, clauses, identifier, identifiers, literal
from orajobs.translator.postgres.emit.scope import Scope
from orajobs.translator.postgres.emit.sql import queries
from orajobs.translator.postgres.emit.sql.live_columns import (
    as_stored,
    column_name,
    left_out,
    or_default,
    stored_column,
)
from orajobs.translator.postgres.emit.sql.queries import listed, query_clauses, source_text
from orajobs.translator.postgres.emit.sql.rowids import following
from orajobs.translator.postgres.target.key_shifts import note_shifts, shifted_columns
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.expressions import type_of
from orajobs.translator.typed.schema import Relation
from orajobs.translator.typed.sql import RowId, relation_of
from orajobs.translator.types import Kind, Type


def sql_text(sql: st.Query | st.Change, scope: Scope, into: str = "") -> str:
    return queries.query_text(sql, scope, into) if isinstance(sql, st.Query) else _change_text(sql, scope, into)


def _change_text(change: st.Change, scope: Scope, into: str) -> str:
    tree = queries.tree_of(change)
    table = tree.this.this if isinstance(tree.this, exp.Schema) else tree.this
    target = source_text(table, scope)
    for rowid in (found for each in change.returning for found in each.find_all(RowId)):
        rowid.meta["relation"] = relation_of(table)
    scope.emitter.require(*note_shifts(tree, scope.target))
    if change.table and scope.target.is_theirs(change.table) and (keys := shifted_columns(tree, scope.target)):
        message = f"One row may take the {min(keys)} that another gives up. PostgreSQL checks a key after each row."
        hint = f"Make that key of {change.table} DEFERRABLE."
        scope.emitter.findings.add(Code.APPROXIMATION.at(change.span, message, hint))
    scope = scope._replace(in_sql=True, bare_table=None if isinstance(tree, exp.Merge) else queries.own_name(table))
    scope = scope.reading([table, *filter(None, [tree.args.get("using")])])
    match tree:
        case exp.Insert():
            parts = _insert(target, tree.this.expressions, tree.expression, table, scope)
        case exp.Update():
            parts = [f"UPDATE {target}", _settings(tree, table, scope)]
        case exp.Delete():
            parts = [f"DELETE FROM {target}"]
        case _ if (found := scope.existing(relation_of(table))) and found.kind == "view":
            raise Refusal(f"PostgreSQL cannot MERGE into the target's view {found}.", "Merge into its table.")
        case _:
            parts = [f"MERGE INTO {target}", f"USING {source_text(tree.args['using'], scope)}"]
            parts.append(f"ON {scope.show(tree.args['on'])}")
            parts += [_when(each, table, scope) for each in tree.args["whens"].expressions]
    more = following(tree, scope) if isinstance(tree, exp.Update) else ()
    parts += queries.filter_clause("WHERE", tree.args.get("where"), scope, more)
    if change.returning:
        parts.append(listed("RETURNING", [scope.show(each) for each in change.returning]))
    return clauses([*parts, *filter(None, [into])])


def _settings(update: exp.Expr, table: exp.Expr, scope: Scope) -> str:
    settings, relation = [], relation_of(table)
    for name, value in ((each.this.name, each.expression) for each in update.expressions):
        text = as_stored(
            _checked(scope.show(value), value, name, relation), value, stored_column(relation, name), scope
        )
        settings.append(f"{column_name(relation, name)} = {text}")
    return listed("SET", settings)


def _insert(target: str, columns: Sequence[exp.Expr], rows: exp.Expr, table: exp.Expr, scope: Scope) -> list[str]:
    names, relation = [each.name for each in columns], relation_of(table)
    supplied = dict(left_out(relation, names))
    heading = f" ({', '.join(column_name(relation, name) for name in (*names, *supplied))})" if names else ""
    head = (f"INSERT INTO {target}" if target else "INSERT") + heading
    defaults = {each.name: each.default for each in (relation.columns if relation else ()) if each.default_on_null}

    def as_kept(text: str, value: exp.Expr | None, name: str) -> str:
        text = _checked(text, value, name, relation)
        if default := defaults.get(name):
            text, value = f"coalesce({text}, {scope.show(default)})", None
        column = stored_column(relation, name)
        return or_default(as_stored(text, value, column, scope), column)

    def shown(items: Sequence[exp.Expr], scope: Scope) -> list[str]:
        values = zip((item.unalias() for item in items), names or repeat(""), strict=False)
        return [*(as_kept(scope.show(value), value, name) for value, name in values), *more]

    more = [as_kept(scope.show(default), default, name) for name, default in supplied.items()]
    if isinstance(rows, exp.Values | exp.Tuple):
        tuples = rows.expressions if isinstance(rows, exp.Values) else [rows]
        return [head, "VALUES " + ",\n".join(bracketed(shown(row.expressions, scope)) for row in tuples)]
    items = list(zip(_items_of(rows, len(names)), names, strict=True))
    is_converted = more or any(as_kept("x", item, name) != "x" for item, name in items)
    if not is_converted and not any(name in defaults or _needs_check(item, name, relation) for item, name in items):
        return [head, *query_clauses(rows, scope)]
    if all(item for item, _ in items) and not any(map(rows.args.get, ("distinct", "order", "limit", "offset"))):
        return [head, *query_clauses(rows, scope, show_items=shown)]
    values = [as_kept(f"given.{identifier(name)}", item, name) for item, name in items]
    given = f"{queries.subquery(rows, scope)} AS given({identifiers(names)})"
    return [head, listed("SELECT", [*values, *more]), f"FROM {given}"]


def _when(when: exp.Expr, table: exp.Expr, scope: Scope) -> str:
    test, then = when.args.get("condition"), when.args["then"]
    head = "WHEN MATCHED" if when.args["matched"] else "WHEN NOT MATCHED"
    head += f" AND {scope.show(test)} THEN" if test else " THEN"
    if isinstance(then, exp.Insert):
        action = _insert("", then.this.expressions if then.this else (), then.expression, table, scope)
    else:
        action = [f"UPDATE {_settings(then, table, scope)}" if isinstance(then, exp.Update) else "DELETE"]
    return clauses([head, *action]).replace("\n", "\n" + INDENT)


def _items_of(rows: exp.Expr, count: int) -> Sequence[exp.Expr | None]:
    """What a query gives for each column, where one expression says it."""
    items = rows.expressions if isinstance(rows, exp.Select) else []
    is_plain = len(items) == count and not any(item.is_star for item in items)
    return [item.unalias() for item in items] if is_plain else [None] * count


def _needs_check(value: exp.Expr | None, name: str, table: Relation | None) -> Type | None:
    """The type of the column of that name, unless the value is sure to fit it."""
    of = next((each.type for each in table.columns if each.name == name), None) if table else None
    fits = not (of and has_length(of)) or isinstance(value, exp.Var) or (value and is_short_enough(value, of))
    return None if fits else of


def _checked(text: str, value: exp.Expr | None, name: str, table: Relation | None) -> str:
    """`text`, which stands for `value` if that is known, on its way into a column.

    Oracle counts its bytes and its last blanks, and PostgreSQL neither.
    """
    if not (table and (of := _needs_check(value, name, table))):
        return text
    check = "in_raw" if of.kind is Kind.RAW else "in_chars" if of.in_characters else "in_bytes"
    is_unknown = value is None or type_of(value).kind is Kind.UNKNOWN
    given = f"{atom(text)}::text" if is_unknown and of.kind is Kind.TEXT else text
    return f"orajobs.{check}({given}, {of.precision}, {literal(f'{table.name}.{name}')})"
