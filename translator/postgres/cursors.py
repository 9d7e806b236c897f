"""Cursors. Each is a refcursor variable, opened for its query where the script opens it."""

from __future__ import annotations

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.translator.postgres.containers import place, store
from orajobs.translator.postgres.dynamic import sql_and_using
from orajobs.translator.postgres.effects import READS
from orajobs.translator.postgres.guards import guarded
from orajobs.translator.postgres.nodes import CountTurn, Dynamic, OpenCursor
from orajobs.translator.postgres.queries import query_text
from orajobs.translator.postgres.rows import collect, receivers
from orajobs.translator.postgres.scope import Scope, expression, statement
from orajobs.translator.postgres.text import Lines, dollar_quoted, indented
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import statements as st


def _local(cursor: exp.Expr, scope: Scope) -> tuple[str, Lines, Lines]:
    """A plain variable for the cursor, and the lines that fill it and copy it back if it stands for another."""
    name = place(cursor, scope)
    if name and isinstance(cursor, ex.Read):
        return name, [], []
    copy = scope.temporary("handle", ex.type_of(cursor))
    name = scope.show(copy)
    return name, store(copy, scope.show(cursor), scope), store(cursor, name, scope)


@statement.register
def _open(node: OpenCursor, scope: Scope) -> Lines:
    query = node.rows.statement if isinstance(node.rows, Dynamic) else node.rows
    is_shared = scope.survey.is_shared(node.cursor)
    # On Oracle too, a cursor FOR UPDATE ends with its transaction.
    is_held = (scope.survey.ends_transactions or is_shared) and not getattr(query, "lock", None)
    with scope.nested():
        lines = guarded(lambda: _opening(node, is_held, scope), READS, scope)
    keeps = is_held and scope.survey.rolls_back and not scope.protected
    return [*lines, "CALL orajobs.keep_cursors();"] if keeps else lines


def _opening(node: OpenCursor, is_held: bool, scope: Scope) -> Lines:
    name, lines, copying = _local(node.cursor, scope)
    if is_held or not node.declared or scope.survey.is_tracked(node.cursor):
        lines.append(f"{name} := orajobs.new_cursor({name if node.declared else ''});")
    if isinstance(node.rows, Dynamic):
        text, using = sql_and_using(node.rows, scope)
    else:
        assert isinstance(node.rows, st.Query)
        binds: dict[str, int] = {}
        with scope.within(binds=binds if is_held else None):
            text = query_text(node.rows, scope)
        if not is_held:
            return [
                *lines,
                f"OPEN {name} FOR" + ("\n" + indented([text])[0] if "\n" in text else f" {text}") + ";",
                *copying,
            ]
        text, using = dollar_quoted(text), f" USING {', '.join(binds)}" if binds else ""
    opening = f"EXECUTE orajobs.declare_held({name}) ||" if is_held else f"OPEN {name} FOR EXECUTE"
    return [*lines, f"{opening} {text}{using};", *copying]


@statement.register
def _fetch(node: st.Fetch, scope: Scope) -> Lines:
    with scope.nested():
        name, lines, _ = _local(node.cursor, scope)
        if node.into.bulk:
            limit = scope.show(node.limit) if node.limit else None
            collecting, count = collect(
                f"EXECUTE orajobs.fetching({name}, {limit or 'NULL'})", node.into, node.columns, scope
            )
            lines += collecting
            complete = f"{count} = {limit}" if limit else "FALSE"
        else:
            names, afterwards = receivers(node.into.targets, node.columns, scope, direct=scope.survey.may_clear(node))
            lines.append(f"FETCH {name} INTO {names};")
            lines += ["IF FOUND THEN", *indented(afterwards), "END IF;"] if afterwards else []
            count, complete = "FOUND::integer", "FOUND"
    is_tracked = scope.survey.is_tracked(node.cursor)
    return [*lines, f"CALL orajobs.fetched({name}, {count}, {complete});"] if is_tracked else lines


@statement.register
def _close(node: st.Close, scope: Scope) -> Lines:
    with scope.nested():
        name, lines, copying = _local(node.cursor, scope)
    if scope.survey.is_tracked(node.cursor) or scope.survey.may_lose_cursors:
        return [*lines, f"CALL orajobs.close({name});", *copying]
    return [f"CLOSE {name};"]


@statement.register
def _count_turn(node: CountTurn, scope: Scope) -> Lines:
    if node.before:
        return store(node.cursor, "orajobs.new_cursor()", scope)
    return [f"CALL orajobs.fetched({scope.show(node.cursor)}, 1, TRUE);"]


@expression.register
def _attribute(node: ex.CursorAttribute, scope: Scope) -> str:
    attribute = node.args["attribute"]
    if node.this is None:
        if not scope.survey.runs_sql:
            raise Refusal(
                f"On PostgreSQL, SQL%{attribute} cannot tell of a statement that another routine ran.",
                "Pass the number of rows as a parameter.",
            )
        if id(node) in scope.survey.after_calls:
            scope.warn(
                f"SQL%{attribute} tells of this routine's last statement here, and on Oracle of the callee's.",
                "Keep it in a variable before the call, or have the callee return it.",
            )
        count = scope.row_count
        return {"ROWCOUNT": count, "FOUND": f"{count} > 0", "NOTFOUND": f"{count} = 0"}.get(attribute, "FALSE")
    cursor = scope.show(node.this)
    if attribute in ("ROWCOUNT", "ISOPEN"):
        return f"orajobs.{'row_count' if attribute == 'ROWCOUNT' else 'is_open'}({cursor})"
    found = "FOUND" if id(node) in scope.survey.just_fetched else f"orajobs.found({cursor})"
    return found if attribute == "FOUND" else f"NOT {found}"
