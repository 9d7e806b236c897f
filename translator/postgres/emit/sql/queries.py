"""Queries, in the shapes that typed.sql describes."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.translator import build
from orajobs.translator.job_views import zoned_name
from orajobs.translator.postgres.dialect.text import INDENT, WIDTH, atom, clauses, identifier, identifiers, indented
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.postgres.emit.sql.expressions import cast, entries_of, stored_value
from orajobs.translator.postgres.emit.sql.live_columns import as_oracles, bare, column_of, is_grouped_bare, keeps_order
from orajobs.translator.postgres.tree import walk
from orajobs.translator.rewrites.for_update import sources_of
from orajobs.translator.rewrites.zoned_keys import by_instants, is_zoned
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import schema
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.sql import Elements, RowId, Series, Widened, relation_of
from orajobs.translator.types import UNKNOWN, Kind

ShowItems = Callable[[Sequence[exp.Expr], Scope], list[str]]

_SET_OPERATORS: dict[type, str] = {exp.Union: "UNION", exp.Except: "EXCEPT", exp.Intersect: "INTERSECT"}
_GROUPINGS: dict[type, str] = {exp.Rollup: "ROLLUP", exp.Cube: "CUBE", exp.GroupingSets: "GROUPING SETS"}


def query_text(query: st.Query, scope: Scope, into: str = "", at_once: bool = True) -> str:
    """`at_once` locks all the rows before it gives the first, as Oracle does."""
    parts = query_clauses(tree_of(query), scope._replace(in_sql=True), into)
    lock, aliases = query.lock, lockable(query)
    if lock and lock.skip_locked and aliases != lock.aliases:
        message = "PostgreSQL cannot skip the locked rows of the optional side of an outer join."
        raise Refusal(message, "Name a column of the other side in FOR UPDATE OF.")
    if not (lock and aliases):
        return clauses(parts)
    waiting = " NOWAIT" if lock.nowait or lock.wait == 0 else " SKIP LOCKED" if lock.skip_locked else ""
    tables = f" OF {identifiers(aliases)}" if query.tree.args.get("joins") else ""
    text = clauses([*parts, f"FOR UPDATE{tables}{waiting}"])
    if query.into or lock.skip_locked or not at_once:
        return text
    # PostgreSQL locks each row as it is fetched, and passes over one that the loop itself has changed by then.
    return f"WITH locked AS {nested(text)}\nSELECT * FROM locked WHERE (SELECT count(*) FROM locked) > 0"


def tree_of(sql: st.Query | st.Change) -> exp.Expr:
    has_zones = any(map(is_zoned, walk.parts(sql).nodes))
    return by_instants(sql.tree, _zone_varies) if has_zones else sql.tree


def _zone_varies(node: exp.Expr) -> bool:
    """A table's column is read in one zone, and a value without columns has one."""
    if not is_zoned(node) or not node.find(exp.Column):
        return False
    tables = (relation_of(each) for each in node.root().find_all(exp.Table) if each.alias == node.text("table"))
    return not (isinstance(node, exp.Column) and any(isinstance(each, schema.Table) for each in tables))


def lockable(query: st.Query) -> tuple[str, ...]:
    """The aliases that FOR UPDATE can name. PostgreSQL locks no rows on the optional side of an outer join."""
    if not query.lock:
        return ()
    sources = sources_of(query.tree)
    optional = {each.alias for each in sources if _hides_outer_join(each)}
    for place, join in enumerate(query.tree.args.get("joins") or (), 1):
        optional.update([each.alias for each in sources[:place]] if join.side in ("RIGHT", "FULL") else ())
        optional.update([join.this.alias] if join.side in ("LEFT", "FULL") else ())
    return tuple(alias for alias in query.lock.aliases if alias not in optional)


def _hides_outer_join(source: exp.Expr) -> bool:
    relation = relation_of(source)
    inner = relation.query.tree if isinstance(relation, schema.View) else source.this
    if not isinstance(inner, exp.Select):
        return False
    return any(join.side for join in inner.args.get("joins") or ()) or any(map(_hides_outer_join, sources_of(inner)))


def listed(word: str, items: Sequence[str]) -> str:
    short = f"{word} {', '.join(items)}"
    return short if len(short) < WIDTH else f"{word} " + f",\n{INDENT}".join(items)


def nested(text: str) -> str:
    return f"(\n{indented([text])[0]}\n)" if "\n" in text else f"({text})"


def subquery(node: exp.Expr, scope: Scope) -> str:
    return nested(clauses(query_clauses(node, scope)))


def query_clauses(node: exp.Expr, scope: Scope, into: str = "", show_items: ShowItems | None = None) -> list[str]:
    parts = []
    if definitions := node.args.get("with_"):
        tables = [f"{_alias(each)} AS {subquery(each.this, scope)}" for each in definitions.expressions]
        parts.append(("WITH RECURSIVE " if definitions.args.get("recursive") else "WITH ") + ",\n".join(tables))
    if isinstance(node, exp.Select):
        source = node.args.get("from_")
        outputs = frozenset(item.alias for item in node.expressions if isinstance(item, exp.Alias))
        bare_table = None if node.args.get("joins") or not source else own_name(source.this)
        scope = scope._replace(bare_table=bare_table, outputs=outputs).reading(sources_of(node) if source else ())
        return [*parts, *_select(node, scope, into, show_items), *_ending(node, scope)]
    if isinstance(node, exp.Subquery):
        parts.append(subquery(node.this, scope))
    else:
        operator = _SET_OPERATORS[type(node)] + ("" if node.args.get("distinct") else " ALL")
        left, right = (clauses(query_clauses(side, scope)) for side in (node.this, node.expression))
        parts += [left, operator, right]
    return [*parts, *_ending(node, scope), *filter(None, [into])]


def _select(node: exp.Select, scope: Scope, into: str, show_items: ShowItems | None) -> list[str]:
    word = "SELECT DISTINCT" if node.args.get("distinct") else "SELECT"
    items = show_items(node.expressions, scope) if show_items else [item_text(item, scope) for item in node.expressions]
    parts = [listed(word, items), *filter(None, [into])]
    if first := node.args.get("from_"):
        parts.append(f"FROM {source_text(first.this, scope)}")
    for join in node.args.get("joins") or ():
        source, on = source_text(join.this, scope), join.args.get("on")
        if join.side == "FULL" and not any(map(_equates_columns, build.conjuncts(on))):
            message = "PostgreSQL needs an equality of columns in a FULL JOIN."
            raise Refusal(message, "Write a LEFT JOIN, and UNION ALL the rest.")
        if on:
            parts.append(f"{join.side} JOIN {source} ON {scope.show(on)}".lstrip())
        elif join.kind:
            parts.append(f"CROSS JOIN {source}")
        else:
            parts[-1] += f", {source}"
    parts += filter_clause("WHERE", node.args.get("where"), scope)
    if group := node.args.get("group"):
        parts.append(listed("GROUP BY", [_grouping(key, scope) for key in group.expressions]))
    return parts + filter_clause("HAVING", node.args.get("having"), scope)


def _equates_columns(test: exp.Expr) -> bool:
    return isinstance(test, exp.EQ) and all(side.find(exp.Column, RowId) for side in test.iter_expressions())


def filter_clause(word: str, clause: exp.Expr | None, scope: Scope, more: Sequence[str] = ()) -> list[str]:
    if clause is None:
        return [f"{word} {' AND '.join(more)}"] if more else []
    terms = list(clause.this.flatten(unnest=False)) if isinstance(clause.this, exp.And) else [clause.this]
    several = terms[1:] or more
    texts = [f"({scope.show(term)})" if isinstance(term, exp.Or) and several else scope.show(term) for term in terms]
    texts += more
    return [f"{word} " + (" AND " if sum(map(len, texts)) < WIDTH - 20 else "\n  AND ").join(texts)]


def _grouping(key: exp.Expr, scope: Scope) -> str:
    if type(key) in _GROUPINGS:
        return f"{_GROUPINGS[type(key)]} ({', '.join(_grouping(each, scope) for each in key.expressions)})"
    if isinstance(key, exp.Column) and is_grouped_bare(column_of(key, scope)):
        return bare(key, scope)
    # PostgreSQL would take a constant for a position.
    return cast(scope.show(key), ex.type_of(key), scope) if isinstance(key, exp.Literal | exp.Null) else scope.show(key)


def _ending(node: exp.Expr, scope: Scope) -> list[str]:
    parts = [order_by(order, scope)] if (order := node.args.get("order")) else []
    limits = ((word, node.args.get(word.lower())) for word in ("LIMIT", "OFFSET"))
    return parts + [f"{word} {scope.show(amount.expression)}" for word, amount in limits if amount]


def order_by(order: exp.Expr, scope: Scope) -> str:
    keys = []
    for key in order.expressions:
        descending, nulls_first = bool(key.args.get("desc")), bool(key.args.get("nulls_first"))
        nulls = "" if descending == nulls_first else " NULLS FIRST" if nulls_first else " NULLS LAST"
        is_item = isinstance(key.this, exp.Column) and not key.this.table
        text = identifier(key.this.name) if is_item else _sort_key(key.this, order, scope)
        keys.append(f"{text} DESC{nulls}" if descending else f"{text}{nulls}")
    return "ORDER BY " + ", ".join(keys)


def _sort_key(key: exp.Expr, order: exp.Expr, scope: Scope) -> str:
    is_free = order.parent is not None and not (order.parent.args.get("distinct") or order.parent.args.get("spec"))
    if isinstance(key, exp.Column) and is_free and keeps_order(column_of(key, scope)):
        # With its table, or it would mean the item of its name, which no index serves.
        return bare(key, scope._replace(bare_table=None))
    return scope.show(key) if isinstance(key, exp.Literal) else scope.in_order(scope.show(key), key)


def _is_sorted(query: exp.Expr | None) -> bool:
    """Whether a key may name one of its items."""
    while isinstance(query, exp.Select | exp.SetOperation | exp.Subquery) and not query.args.get("order"):
        query = query.parent if query.arg_key in ("this", "expression") else None
    return isinstance(query, exp.Query)


def item_text(item: exp.Expr, scope: Scope) -> str:
    value = item.unalias()
    text = cast("NULL", ex.type_of(value), scope) if isinstance(value, exp.Null) else scope.show(value)
    text = scope.in_order(text, value) if scope.target.names.places and _is_sorted(item.parent) else text
    if item.is_star or not isinstance(item, exp.Alias | exp.Column):
        return text
    name = identifier(item.alias_or_name)
    return text if isinstance(value, exp.Column) and text.rpartition(".")[2] == name else f"{text} AS {name}"


def own_name(source: exp.Expr) -> str | None:
    """The alias of a table to which the script gave none."""
    return source.alias if isinstance(source, exp.Table) and source.alias == source.name else None


def _alias(node: exp.Expr) -> str:
    alias = node.args["alias"]
    return identifier(alias.name) + (f"({identifiers(each.name for each in alias.columns)})" if alias.columns else "")


def source_text(source: exp.Expr, scope: Scope) -> str:
    match source:
        case exp.Table():
            relation = relation_of(source)
            if isinstance(relation, schema.DictionaryView):
                # A job view is read under another name, which its columns do not know.
                own = zoned_name(relation)
                name = f"orajobs.{identifier(own)}"
            else:
                own = relation.name.name if relation else source.name
                name = scope.table_name(relation) if relation else identifier(own)
            is_respelt = scope.target.names.places and name.rpartition(".")[2] != identifier(own)
            return name if source.alias == own and not is_respelt else f"{name} AS {_alias(source)}"
        case exp.Lateral():
            return f"LATERAL {source_text(source.this, scope)}"
        case Series():
            return f"generate_series(1, {scope.show(source.this)}) AS {identifier(source.alias)}(level)"
        case Elements():
            collection, items = ex.type_of(source.this), entries_of(source.this, scope)
            if not scope.types.is_keyed(collection):
                return f"unnest({items}) AS {_alias(source)}"
            value = "(entry.value).*" if collection.element and collection.element.fields else "entry.value"
            return f"LATERAL (SELECT {value} FROM unnest({items}) AS entry) AS {_alias(source)}"
    return f"{subquery(source.this, scope)} AS {_alias(source)}"


def _column(node: exp.Column, scope: Scope) -> str:
    text = as_oracles(bare(node, scope), column_of(node, scope), scope)
    return stored_value(text, node.meta_get("oracle_type") or UNKNOWN)


def _widened(node: Widened, scope: Scope) -> str:
    oracle, text = ex.type_of(node), scope.show(node.this)
    if oracle.kind is Kind.TEXT and scope.target.names.places:
        # Both parts of a recursive query must have one collation, whatever the target's columns have.
        return f'{cast(text, oracle, scope)} COLLATE "default"'
    return f"{atom(text)}::numeric" if oracle.kind is Kind.NUMBER else cast(text, oracle, scope)


PRINTERS: Printers = {
    exp.Column: _column,
    Widened: _widened,
    exp.Query: subquery,
    exp.Subquery: lambda node, scope: subquery(node.this, scope),
    exp.SubqueryPredicate: lambda node, scope: f"{node.key.upper()} {scope.show(node.this)}",
    exp.Var: lambda *_: "DEFAULT",
}
