"""Scalar expressions."""

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.translator.functions.printing.calls import postgres_text
from orajobs.translator.postgres.dialect.names import RoutineName
from orajobs.translator.postgres.dialect.text import atom, folded, identifier, literal
from orajobs.translator.postgres.dialect.types import is_padded
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.postgres.emit.sql.live_columns import (
    as_oracles,
    bare,
    column_of,
    filter_test,
    row_column,
    row_field,
)
from orajobs.translator.postgres.emit.sql.rowids import row_test
from orajobs.translator.postgres.emit.sql.sequences import sequence_value
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed.symbols import Variable
from orajobs.translator.types import Kind, Type

_COMPARISONS: dict[type, str] = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
_LOOSE = (exp.Connector, exp.Not, exp.Is, exp.In, exp.Between, exp.Like, exp.Escape, *_COMPARISONS)


def operand(node: exp.Expr, scope: Scope) -> str:
    """For either side of a comparison."""
    text = scope.show(node)
    is_test = isinstance(node, ex.CursorAttribute) and node.args["attribute"].endswith("FOUND")
    return f"({text})" if is_test or isinstance(node, _LOOSE) else text


def cast(text: str, oracle: Type, scope: Scope) -> str:
    name = scope.types.cast(oracle)
    return f"{atom(text)}::{name}" if name else text


def stored_value(text: str, oracle: Type) -> str:
    """The value of a column or field. A zoned column holds only the instant."""
    if oracle.kind is Kind.ZONED:
        return f"orajobs.stored({text})"
    return _padded(text, oracle)


def _padded(text: str, oracle: Type) -> str:
    if not is_padded(oracle):
        return text
    return f"{'rpad' if oracle.in_characters else 'orajobs.pad_bytes'}({text}, {oracle.precision})"


def _bound(text: str, scope: Scope) -> str:
    """A value that SQL takes from PL/pgSQL."""
    return text if scope.binds is None else f"${scope.binds.setdefault(text, len(scope.binds) + 1)}"


def accessor(variable: Variable, scope: Scope) -> RoutineName:
    assert variable.package
    return RoutineName(scope.target.names.package(variable.package), variable.name)


def local_name(variable: Variable, scope: Scope) -> str:
    if variable not in scope.frame.names:
        scope.frame.names[variable] = scope.frame.hoist(variable.name, scope.types.sized(variable.type))
    return scope.frame.names[variable]


def _name_read(node: ex.Read, scope: Scope) -> str:
    """Where a table's columns are unknown, a name that the script left bare is left for PostgreSQL to look up."""
    variable, frame = node.variable, scope.frame
    clashes = node.meta_get("qualified") if frame.has_unknown_columns else folded(variable.name) in frame.names_in_sql
    return (scope.in_sql and clashes and scope.frame.qualified_names.get(variable)) or local_name(variable, scope)


def _builtin(node: ex.Builtin, scope: Scope) -> str:
    compares = node.function.name in ("GREATEST", "LEAST")
    text = postgres_text(node, (lambda each: scope.in_order(scope.show(each), each)) if compares else scope.show)
    # Oracle reads the clock once for a statement, which also lets PostgreSQL use an index.
    return f"(SELECT {text})" if scope.in_sql and node.function.reads_clock else text


def _and(node: exp.And, scope: Scope) -> str:
    sides = (node.this, node.expression)
    return " AND ".join(f"({scope.show(side)})" if isinstance(side, exp.Or) else scope.show(side) for side in sides)


def _not(node: exp.Not, scope: Scope) -> str:
    inner = node.this
    if isinstance(inner, exp.Is):
        return _is(inner, scope, is_null=False)
    if isinstance(inner, exp.In):
        return _in(inner, scope, "NOT IN")
    return f"NOT {operand(inner, scope)}"


def _comparison(node: exp.Binary, scope: Scope) -> str:
    operator = _COMPARISONS[type(node)]
    if own_form := row_test(node, operator, scope) or filter_test(node, operator, scope):
        return own_form
    left = operand(node.this, scope)
    left = left if operator in ("=", "<>") else scope.in_order(left, node.this)
    return f"{left} {operator} {operand(node.expression, scope)}"


def _is(node: exp.Is, scope: Scope, is_null: bool = True) -> str:
    if ex.type_of(node.this).is_object:
        # PostgreSQL's own test of a row asks about its fields.
        return f"num_nulls({scope.show(node.this)}) = {int(is_null)}"
    tested = bare(node.this, scope) if column_of(node.this, scope) else operand(node.this, scope)
    return f"{tested} IS {'NULL' if is_null else 'NOT NULL'}"


def _in(node: exp.In, scope: Scope, word: str = "IN") -> str:
    if own_form := row_test(node, word, scope) or filter_test(node, word, scope):
        return own_form
    query = node.args.get("query")
    among = scope.show(query) if query else f"({', '.join(map(scope.show, node.expressions))})"
    return f"{operand(node.this, scope)} {word} {among}"


def _between(node: exp.Between, scope: Scope) -> str:
    if own_form := row_test(node, "BETWEEN", scope) or filter_test(node, "BETWEEN", scope):
        return own_form
    low, high = (operand(node.args[end], scope) for end in ("low", "high"))
    return f"{scope.in_order(operand(node.this, scope), node.this)} BETWEEN {low} AND {high}"


def _like(node: exp.Like, scope: Scope, escape: str | None = None) -> str:
    pattern = node.expression
    if escape is None and not (isinstance(pattern, exp.Literal) and "\\" not in pattern.this):
        # Oracle has no escape character by default.
        escape = "''"
    word = "NOT LIKE" if node.args.get("negate") else "LIKE"
    return f"{operand(node.this, scope)} {word} {operand(pattern, scope)}" + (f" ESCAPE {escape}" if escape else "")


def _after_advancing(choice: exp.Expr, scope: Scope) -> str | None:
    """A row of SQL advances a sequence even if the branch that names it is not taken."""
    if not (scope.in_sql and any(use.args.get("advance") for use in choice.find_all(ex.SequenceValue))):
        return None
    reading, steps = choice.copy(), []
    for use in reading.find_all(ex.SequenceValue):
        if use.args.get("advance"):
            steps.append(f"{scope.show(use)} IS NOT NULL")
            use.set("advance", False)
    return f"CASE WHEN {' AND '.join(steps)} THEN {scope.show(reading)} END"


def _case(node: exp.Case, scope: Scope) -> str:
    if advanced := _after_advancing(node, scope):
        return advanced
    arms = [f"WHEN {scope.show(arm.this)} THEN {scope.show(arm.args['true'])}" for arm in node.args["ifs"]]
    head = f"CASE {scope.show(node.this)}" if node.this else "CASE"
    if default := node.args.get("default"):
        arms.append(f"ELSE {scope.show(default)}")
    return " ".join([head, *arms, "END"])


def _coalesce(node: exp.Coalesce, scope: Scope) -> str:
    values = (node.this, *node.expressions)
    return _after_advancing(node, scope) or f"coalesce({', '.join(map(scope.show, values))})"


def _read(node: ex.Read, scope: Scope) -> str:
    variable = node.variable
    if variable.package:
        text = f"{accessor(variable, scope)}()"
        if not (scope.in_block or scope.target.catalog.get(variable.package)):
            scope.emitter.require_stand_in(accessor(variable, scope), [], scope.types.unsized(variable.type))
    elif variable.host:
        text = cast(f"orajobs.recall({literal(':' + variable.name)})", variable.type, scope)
    else:
        return _padded(_bound(_name_read(node, scope), scope), variable.type)
    return f"(SELECT {text})" if scope.in_sql else text


def entries_of(collection: exp.Expr, scope: Scope, required: bool = False) -> str:
    """A collection's array, without the mark that a nested table has once its last element is deleted."""
    oracle, items = ex.type_of(collection), scope.show(collection)
    if oracle.index or not (oracle.element and scope.types.is_keyed(oracle)):
        return items
    return f"orajobs.{'occupied' if required else 'occupied_if_any'}({items})"


def member(record: exp.Expr, field: str, scope: Scope) -> str:
    if isinstance(record, ex.Read) and not record.variable.package:
        return _bound(f"{_name_read(record, scope)}.{identifier(field)}", scope)
    return f"({scope.show(record)}).{identifier(field)}"


def _field(node: ex.Field, scope: Scope) -> str:
    name, oracle = ex.type_of(node.this).fields[node.position]
    if column := row_column(node, scope):
        return stored_value(_bound(as_oracles(row_field(node, scope), column, scope), scope), oracle)
    text = member(node.this, name, scope)
    return f"coalesce({text}, '{{}}')" if oracle.index else stored_value(text, oracle)


def _foreign_field(node: ex.ForeignField, scope: Scope) -> str:
    field = node.args["field"]
    return f"({scope.show(node.this)}).*" if field == "*" else member(node.this, field, scope)


def error_field(name: str, scope: Scope) -> str:
    return f"{scope.failure}.{name}" if scope.failure else f"(orajobs.error_in_hand()).{name}"


def _error_message(node: ex.ErrorMessage, scope: Scope) -> str:
    if node.this is None or isinstance(node.this, ex.ErrorCode):
        return error_field("sqlerrm", scope)
    in_hand = f"{error_field('sqlcode', scope)}, {error_field('sqlerrm', scope)}"
    return f"orajobs.message_of({scope.show(node.this)}, {in_hand})"


def _trigger_event(node: ex.TriggerEvent, scope: Scope) -> str:
    if not scope.trigger_row:
        raise Refusal("On PostgreSQL only a trigger's own code can ask for its event.", "Pass it as a parameter.")
    test = f"TG_OP = '{node.args['event']}'"
    if node.this is None:
        return f"({test})"
    return f"({test} AND orajobs.updating(TG_RELID, {scope.show(node.this)}))"


def _untranslatable(node: ex.Untranslatable, scope: Scope) -> str:
    if node.meta_get("oracle_type") is None:
        raise Refusal(node.finding.message, node.finding.hint)
    return cast(f"orajobs.unsupported({literal(node.finding.message)})::text", ex.type_of(node), scope)


PRINTERS: Printers = {
    ex.Builtin: _builtin,
    exp.And: _and,
    exp.Not: _not,
    exp.Is: _is,
    exp.In: _in,
    exp.Between: _between,
    exp.Like: _like,
    exp.Case: _case,
    exp.Coalesce: _coalesce,
    ex.Read: _read,
    ex.Field: _field,
    ex.ForeignField: _foreign_field,
    ex.ErrorMessage: _error_message,
    ex.TriggerEvent: _trigger_event,
    ex.Untranslatable: _untranslatable,
    exp.Literal: lambda node, _: literal(node.this) if node.is_string else str(node.this),
    exp.Null: lambda *_: "NULL",
    exp.Boolean: lambda node, _: "TRUE" if node.this else "FALSE",
    exp.Paren: lambda node, scope: f"({scope.show(node.this)})",
    exp.Tuple: lambda node, scope: f"({', '.join(map(scope.show, node.expressions))})",
    exp.Or: lambda node, scope: f"{scope.show(node.this)} OR {scope.show(node.expression)}",
    exp.Escape: lambda node, scope: _like(node.this, scope, scope.show(node.expression)),
    ex.SequenceValue: lambda node, scope: sequence_value(node.sequence, bool(node.args.get("advance")), scope),
    ex.ErrorCode: lambda _, scope: error_field("sqlcode", scope),
    **dict.fromkeys(_COMPARISONS, _comparison),
}
