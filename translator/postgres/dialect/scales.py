"""What an expression's text shows of the digits after its point, or of its time of day."""

from decimal import Decimal
from math import inf

from sqlglot import exp

from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed.sql import Aggregate
from orajobs.translator.types import Kind

_WHOLE = ("COUNT", "ROW_NUMBER", "RANK", "DENSE_RANK", "NTILE", "FLOOR", "CEIL", "SIGN", "LENGTH", "INSTR")
_AS_OPERANDS = ("+", "-", "ABS", "MOD", "GREATEST", "LEAST", "NVL", "SUM", "MIN", "MAX", "FIRST")


def most_decimals(value: exp.Expr | None) -> float:
    if isinstance(value, exp.Null | ex.SequenceValue | ex.CursorAttribute | ex.ErrorCode):
        return 0
    if isinstance(value, exp.Literal):
        return max(0, -int(Decimal(value.name).normalize().as_tuple().exponent)) if value.is_number else inf
    if isinstance(value, exp.Column | ex.Read | ex.Field | ex.Element):
        return inf if (scale := ex.type_of(value).scale) is None else scale
    name, parts = _parts(value)
    if name in _WHOLE or (name in ("ROUND", "TRUNC") and not parts[1:]):
        return 0
    if name in ("ROUND", "TRUNC") and parts[1].is_int:
        return int(parts[1].name)
    if not parts or any(ex.type_of(each).kind not in (Kind.NUMBER, Kind.NULL) for each in parts):
        return inf
    return sum(map(most_decimals, parts)) if name == "*" else max(map(most_decimals, parts)) if _keeps(name) else inf


def has_fraction(value: exp.Expr | None) -> bool:
    """Whether it is meant to have one."""
    if isinstance(value, exp.Literal | exp.Column | ex.Read | ex.Field | ex.Element):
        return 0 < most_decimals(value) < inf
    name, parts = _parts(value)
    if name == "*":
        # One of its factors may cancel a divisor.
        return any(has_fraction(each) and most_decimals(each) < inf for each in parts)
    return name in ("/", "AVG", "ROUND") or (_keeps(name) and any(map(has_fraction, parts)))


def has_time_of_day(value: exp.Expr | None) -> bool:
    name, parts = _parts(value)
    return (isinstance(value, ex.Builtin) and value.function.reads_clock) or (
        _keeps(name) and any(map(has_time_of_day, parts))
    )


def _keeps(name: str) -> bool:
    return not name or name in _AS_OPERANDS


def _parts(value: exp.Expr | None) -> tuple[str, list[exp.Expr]]:
    """A function's name and arguments. With no name, the values of which it is one."""
    match value:
        case ex.Builtin():
            return value.function.name, value.expressions
        case Aggregate():
            return value.name, value.expressions
        case exp.Paren() | exp.Alias() | exp.Window():
            return "", [value.this]
        case exp.Coalesce():
            return "", [value.this, *value.expressions]
        case exp.Case():
            return "", [*(arm.args["true"] for arm in value.args["ifs"]), *filter(None, [value.args.get("default")])]
    return "?", []
