"""Aggregate and window functions."""

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.translator.postgres.dialect.text import atom
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.postgres.emit.sql.live_columns import as_oracles, bare, column_of, is_grouped_bare, keeps_order
from orajobs.translator.postgres.emit.sql.queries import item_text, order_by
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed.sql import Aggregate, is_sorted_apart
from orajobs.translator.types import Kind


def _window(node: exp.Window, scope: Scope) -> str:
    parts = []
    if keys := node.args.get("partition_by"):
        parts.append("PARTITION BY " + ", ".join(map(scope.show, keys)))
    # PostgreSQL cannot order the input of a window's aggregate, but can order a window that spans its partition.
    if order := node.this.args.get("order"):
        parts += [order_by(order, scope), "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"]
    elif order := node.args.get("order"):
        parts.append(order_by(order, scope))
    if spec := node.args.get("spec"):
        parts.append(f"{spec.args['kind']} BETWEEN {_bound(spec, 'start', scope)} AND {_bound(spec, 'end', scope)}")
    return _aggregate(node.this, scope, f" OVER ({' '.join(parts)})")


def _bound(spec: exp.Expr, end: str, scope: Scope) -> str:
    bound = spec.args.get(end) or "CURRENT ROW"
    return f"{bound if isinstance(bound, str) else scope.show(bound)} {spec.text(end + '_side')}".rstrip()


def _aggregate(node: Aggregate, scope: Scope, over: str = "") -> str:
    name = node.this.lower()
    arguments = [
        item_text(each, scope) if isinstance(each, exp.Null) else scope.show(each) for each in node.expressions
    ]
    if name in ("min", "max", "grouping") and (stored := [column_of(each, scope) for each in node.expressions]):
        # A key is grouped in its own type, in which an index also gives the least and the greatest.
        if name == "grouping":
            pairs = zip(node.expressions, stored, arguments, strict=True)
            arguments = [bare(each, scope) if is_grouped_bare(column) else text for each, column, text in pairs]
        elif keeps_order(stored[0]):
            return as_oracles(f"({name}({bare(node.expressions[0], scope)}){over})", stored[0], scope)
        else:
            arguments = [scope.in_order(arguments[0], node.expressions[0])]
    elif name == "listagg" and node.args.get("distinct"):
        arguments[0] = scope.in_order(arguments[0], node.expressions[0])
    distinct = "DISTINCT " if node.args.get("distinct") else ""
    order = f" {order_by(node.args['order'], scope)}" if node.args.get("order") and not over else ""
    if node.args.get("ignore_nulls"):
        if name not in ("first_value", "last_value"):
            raise Refusal(f"{node.this} with IGNORE NULLS has no translation to PostgreSQL.")
        values = f"array_agg({arguments[0]}) FILTER (WHERE {atom(arguments[0])} IS NOT NULL){over}"
        return f"({values})[1]" if name == "first_value" else f"orajobs.last({values})"
    if distinct and over:
        if name != "count":
            raise Refusal(f"{node.this} with DISTINCT and OVER has no translation to PostgreSQL.", "Use a subquery.")
        return f"orajobs.count_distinct(array_agg({arguments[0]}){over})"
    if name == "avg" and ex.type_of(node.expressions[0]).kind is Kind.NUMBER:
        # PostgreSQL's own average has 16 digits.
        return f"orajobs.number(avg({distinct}orajobs.widened({arguments[0]})){over})"
    if name.startswith(("var_", "stddev_")):
        variance = f"orajobs.number(var_{name.partition('_')[2]}({distinct}orajobs.widened({arguments[0]})){over})"
        return variance if name.startswith("var_") else f"orajobs.sqrt({variance})"
    if name in ("min", "max") and ex.type_of(node.expressions[0]).kind is Kind.ZONED:
        return f"orajobs.{'earliest' if name == 'min' else 'latest'}({arguments[0]}){over}"
    if name in ("min", "max") and ex.type_of(node.expressions[0]).kind is Kind.RAW:
        # PostgreSQL has these for bytes only from version 18.
        return f"""decode({name}(encode({arguments[0]}, 'hex') COLLATE "C"){over}, 'hex')"""
    if name in ("first", "median"):
        values = f"array_agg({arguments[0]}{order}){over}"
        return f"({values})[1]" if name == "first" else f"orajobs.median({values})"
    if name == "listagg":
        separator = arguments[1] if arguments[1:] else "''"
        if is_sorted_apart(node):
            return f"orajobs.list_distinct(array_agg({arguments[0]}{order}), {separator})"
        return f"orajobs.listed(string_agg({distinct}{arguments[0]}, {separator}{order}){over})"
    counted = {"ntile": 0, "lag": 1, "lead": 1, "nth_value": 1}.get(name, len(arguments))
    if counted < len(arguments) and not arguments[counted].isdecimal():
        arguments[counted] = f"trunc({arguments[counted]})::integer"
    if name == "count" and not arguments:
        arguments = ["*"]
    return f"{name}({distinct}{', '.join(arguments)}{order}){over}"


PRINTERS: Printers = {exp.Window: _window, Aggregate: _aggregate}
