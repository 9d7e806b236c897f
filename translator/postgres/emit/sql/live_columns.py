"""The columns of tables that the target already has: their names, and their values as Oracle's."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from orajobs.grammars.findings import Code, Refusal
from orajobs.translator.postgres.dialect import storage
from orajobs.translator.postgres.dialect.text import Verbatim, identifier
from orajobs.translator.postgres.emit.scope import Scope
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed.live import WHOLE_NUMBERS
from orajobs.translator.typed.schema import Column, Relation
from orajobs.translator.types import Kind

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_EXACT = (*WHOLE_NUMBERS, "float8", "uuid", "bool", "date", "timestamptz")


def stored_column(table: Relation | None, name: str) -> Column | None:
    column = table.column(name) if table and table.columns and table.columns[0].stored else None
    return column if column and column.stored else None


def column_of(node: exp.Expr, scope: Scope) -> Column | None:
    return stored_column(scope.tables.get(node.table), node.name) if isinstance(node, exp.Column) else None


def row_column(node: exp.Expr, scope: Scope) -> Column | None:
    """The one that a field of a trigger's NEW or OLD is."""
    if isinstance(node, ex.Field) and isinstance(node.this, ex.Read) and node.this.variable in scope.frame.rows:
        return stored_column(scope.frame.rows[node.this.variable], ex.type_of(node.this).fields[node.position][0])
    return None


def row_field(node: exp.Expr, scope: Scope) -> str:
    row = node.this.variable
    return f"{scope.frame.names[row]}.{column_name(scope.frame.rows[row], row.type.fields[node.args['position']][0])}"


def column_name(table: Relation | None, name: str) -> str:
    column = stored_column(table, name)
    return identifier(Verbatim(storage.real_column(column).name) if column else name)


def bare(node: exp.Column, scope: Scope) -> str:
    """A column, in whatever type it has."""
    table = node.table
    name = "*" if node.is_star else column_name(scope.tables.get(table), node.name)
    if table and (table != scope.bare_table or node.name in scope.outputs or name in scope.frame.visible):
        return f"{identifier(table)}.{name}"
    return name


def as_oracles(text: str, column: Column | None, scope: Scope) -> str:
    if not (column and column.stored):
        return text
    _note_doubts(column, scope, is_written=False)
    return storage.read(text, column.type, storage.real_column(column).type, column.stored.truth)


def as_stored(text: str, value: exp.Expr | None, column: Column | None, scope: Scope) -> str:
    if not (column and column.stored):
        return text
    real, table = storage.real_column(column), column.stored.table
    if isinstance(value, exp.Var):
        return text
    if real.is_generated:
        raise storage.misfit(column, "is generated there, and takes no value")
    if why := storage.why_unfit(value, column.type, real.type):
        raise storage.misfit(column, why)
    _note_doubts(column, scope, is_written=True)
    return storage.written(text, value, column.type, real.type, f"{table}.{real.name}", column.stored.truth)


def _note_doubts(column: Column, scope: Scope, is_written: bool) -> None:
    assert column.stored
    real, of, table = storage.real_column(column), column.type, column.stored.table
    doubt, hint = column.stored.assumed, "Add the table's Oracle definition, with its checks, to the input."
    digits = storage.FLOAT_DIGITS.get(real.type.base)
    if (real.type.base, of.kind) == ("timestamp", Kind.ZONED):
        doubt, hint = "keeps no time zone, and is taken to hold the time in the server's", "Make it timestamptz."
    elif is_written and digits and (of.precision or 38) > digits and not of.name.startswith("BINARY"):
        doubt, hint = f"is {real.type.written}, which keeps about {digits} digits of a number", "Make it numeric."
    elif is_written and of.kind is Kind.NUMBER and of.scale is None and (real.type.scale or 0) >= storage.AMPLE_SCALE:
        doubt, hint = f"is {real.type.written}, which rounds a number's further decimals", "Make it numeric."
    elif is_written and of.kind is Kind.TIMESTAMP and real.type.scale is not None and real.type.scale < (of.scale or 6):
        doubt, hint = f"is {real.type.written}, which rounds the seconds", "Make it timestamp."
    if doubt:
        message = f"The column {table}.{real.name} {doubt}."
        scope.emitter.findings.add(Code.APPROXIMATION.at(scope.emitter.section.span, message, hint))


def left_out(table: Relation | None, listed: Sequence[str]) -> Iterator[tuple[str, exp.Expr]]:
    """The defaults that an INSERT must give itself. Some tools copy none, and ora2pg's SYSDATE is not Oracle's."""
    for column in table.columns if table else ():
        stored, default = column.stored, column.default
        if not (stored and stored.column) or column.name in listed or stored.column.is_generated:
            continue
        functions = [each.function for each in default.find_all(ex.Builtin)] if default else []
        varies = any(each.reads_clock or each.reads_session for each in functions)
        if default and (not stored.column.has_default or (varies and not stored.table.is_deployed)):
            yield column.name, default
        elif stored.is_needed and not stored.column.has_default:
            message = f"The column {column.name} of the target's {stored.table} has no default, and needs one."
            raise Refusal(message, "Give it one. No value is stored in it here.", code=Code.MISFIT)


def filter_test(test: exp.Expr, operator: str, scope: Scope) -> str | None:
    """A comparison in the column's own type, which an index can serve. None if there is no such form."""
    if not (scope.tables and _is_filter(test)):
        return None
    if isinstance(test, exp.Between):
        ends = [_against(test.this, each, test.args[end], scope) for each, end in ((">=", "low"), ("<=", "high"))]
        return f"{bare(test.this, scope)} BETWEEN {ends[0]} AND {ends[1]}" if all(ends) else None
    if isinstance(test, exp.In):
        items = [_against(test.this, "=", each, scope) or "" for each in test.expressions]
        return f"{bare(test.this, scope)} IN ({', '.join(items)})" if items and all(items) else None
    if other := _against(test.this, operator, test.expression, scope):
        return f"{bare(test.this, scope)} {operator} {other}"
    other = _against(test.expression, _MIRRORED.get(operator, operator), test.this, scope)
    return other and f"{other} {operator} {bare(test.expression, scope)}"


def _is_filter(test: exp.Expr) -> bool:
    """Whether a row is passed over alike if the test is FALSE or NULL."""
    holder = test.parent
    while isinstance(holder, exp.And | exp.Or | exp.Paren):
        holder = holder.parent
    return isinstance(holder, exp.Where | exp.Join | exp.Merge)


def _against(node: exp.Expr, operator: str, value: exp.Expr, scope: Scope) -> str | None:
    column = column_of(node, scope)
    if not (column and column.stored) or isinstance(value, exp.SubqueryPredicate | exp.Null):
        return None
    real = storage.real_column(column).type
    if storage.is_native(column.type, real) or column.stored.table.name.upper() in scope.target.dropped:
        return None
    if isinstance(value, exp.Column) and (other := column_of(value, scope)):
        bases = {real.base, storage.real_column(other).type.base}
        is_alike = bases.issubset(WHOLE_NUMBERS) or (len(bases) == 1 and real.base in _EXACT)
        return bare(value, scope) if is_alike and (real.base != "bool" or operator in ("=", "<>")) else None
    return storage.comparand(scope.show(value), value, operator, column.type, real, column.stored.truth)


def is_grouped_bare(column: Column | None) -> bool:
    """Any expression over a key may then be selected."""
    return column is not None and storage.real_column(column).type.base not in ("json", "xml")


def or_default(text: str, column: Column | None) -> str:
    """For a value that is inserted, in the target's type."""
    stored = column and column.stored
    return (
        f"coalesce({text}, {stored.column.default})" if stored and stored.column and stored.is_default_on_null else text
    )


def keeps_order(column: Column | None) -> bool:
    return column is not None and storage.real_column(column).type.base in (*WHOLE_NUMBERS, "date")
