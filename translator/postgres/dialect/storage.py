"""Values on their way out of and into the target's own columns and parameters, whose types others have chosen.

What is read has the type that the translation gives Oracle's, so that 7 / 2 is 3.5. What is stored is never rounded
where Oracle would have kept it.
"""

from dataclasses import replace

from sqlglot import exp

from orajobs.grammars.findings import Code, Refusal
from orajobs.translator.postgres.dialect.lengths import is_short_enough
from orajobs.translator.postgres.dialect.scales import has_fraction, has_time_of_day, most_decimals
from orajobs.translator.postgres.dialect.text import atom, literal
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed.live import WHOLE_NUMBERS, LiveColumn, LiveType, holds
from orajobs.translator.typed.schema import Column
from orajobs.translator.types import Kind, Type

Truth = tuple[str, str]
FLOAT_DIGITS = {"float4": 6, "float8": 15}
AMPLE_SCALE = 10
"""That of AWS DMS for a bare NUMBER."""
_NATIVE = ("numeric", "text", "varchar", "bytea", "interval", "refcursor", "zoned")
_WALL_TIME = "orajobs.wall_time({}, orajobs.zone())"
_INSTANT = "orajobs.instant({}, orajobs.zone())"
_WHOLE_BOUNDS = {">": "floor", "<=": "floor", "<": "ceil", ">=": "ceil"}


def real_column(column: Column) -> LiveColumn:
    """Raises Refusal if the target lacks it, or has it with a type that cannot hold Oracle's."""
    assert column.stored
    table, found = column.stored.table, column.stored.column
    if found is None:
        message = f"The target's {table} has no column {column.name}."
        raise Refusal(message, "Add the column, or correct the table's definition in the input.", code=Code.MISFIT)
    if not holds(found.type, column.type) and (found.type.base, column.type.kind) != ("bool", Kind.TEXT):
        raise misfit(column, f"cannot hold its values on Oracle, where it is {column.type.name}")
    if column.stored.is_unsure:
        raise misfit(column, "has two values, and the input does not show which of Oracle's they stand for")
    if column.computed and not (found.is_generated or table.triggers):
        raise misfit(column, "is not computed there, as it is on Oracle")
    return found


def misfit(column: Column, why: str) -> Refusal:
    assert column.stored and column.stored.column
    table, (name, of) = column.stored.table, (column.stored.column.name, column.stored.column.type)
    message = f"The column {column.name} does not fit: {table}.{name} is {of.written}, which {why}."
    return Refusal(message, "Change the column's type on the target, or its definition in the input.", code=Code.MISFIT)


def is_native(oracle: Type, real: LiveType) -> bool:
    """Whether the translation itself would keep Oracle's type in that one."""
    if real.base == "bpchar":
        return oracle.name == "CHAR" and oracle.precision == real.precision != 1
    own = {"timestamp": (Kind.DATE, Kind.TIMESTAMP), "timestamptz": (Kind.ZONED,), "bool": (Kind.BOOLEAN,)}
    return real.base in _NATIVE or oracle.kind in own.get(real.base, ())


def read(text: str, oracle: Type, real: LiveType, truth: Truth = ("1", "0")) -> str:
    """`text` is a name."""
    if is_native(oracle, real):
        return text
    match real.base, oracle.kind:
        case "bool", Kind.NUMBER:
            return f"{text}::integer::numeric"
        case "bool", _:
            return f"(CASE {text} WHEN TRUE THEN {literal(truth[0])} WHEN FALSE THEN {literal(truth[1])} END)"
        case "float4" | "float8", _ if (oracle.precision or 38) > FLOAT_DIGITS[real.base]:
            # A cast would keep only that many digits, and text has all that tell the value from its neighbours.
            return f"{text}::text::numeric"
        case "uuid", Kind.RAW:
            return f"uuid_send({text})"
        case "uuid", _ if (oracle.precision or 0) < 36:
            return f"upper(replace({text}::text, '-', ''))"
        case "bpchar", _ if oracle.name == "CHAR" and (oracle.precision or 1) == 1:
            return f"rpad({text}, 1)"
        case "timestamp" | "timestamptz", _:
            return (_INSTANT if oracle.kind is Kind.ZONED else _WALL_TIME).format(text)
    return text + {Kind.NUMBER: "::numeric", Kind.TEXT: "::text"}.get(oracle.kind, "::timestamp")


def written(text: str, value: exp.Expr | None, oracle: Type, real: LiveType, label: str, truth: Truth) -> str:
    """`text` stands for `value`, if that is known. `label` names the place, for errors."""
    if text in ("NULL", "DEFAULT"):
        return text
    match real.base, oracle.kind:
        case "bool", Kind.NUMBER | Kind.TEXT:
            if (known := _truth_of(value, truth)) is not None:
                return known
            given = f"trim_scale({atom(text)}::numeric)::text" if oracle.kind is Kind.NUMBER else text
            return f"orajobs.in_boolean({', '.join([given, *map(literal, (*truth, label))])})"
        case _, Kind.NUMBER:
            return _number(text, value, oracle, real, label)
        case "uuid", Kind.RAW:
            return f"encode({text}, 'hex')::uuid"
        case "date", _:
            return f"orajobs.in_date({text}, {literal(label)})"
        case "timestamp", Kind.ZONED:
            return _WALL_TIME.format(f"{atom(text)}::timestamptz")
        case "timestamp" | "timestamptz", Kind.DATE | Kind.TIMESTAMP:
            is_finer = oracle.kind is Kind.TIMESTAMP and (oracle.scale is not None and oracle.scale < 6)
            text = f"{atom(text)}::timestamp({oracle.scale})" if is_finer else text
            return _INSTANT.format(text) if real.base == "timestamptz" else text
        case base, Kind.TEXT if base not in ("text", "varchar", "bpchar"):
            return f"{atom(text)}::text::{real.written}"
    return text


def _number(text: str, value: exp.Expr | None, oracle: Type, real: LiveType, label: str) -> str:
    kept, decimals = real_scale(real), most_decimals(value)
    is_same = real.base == "numeric" and (real.precision, real.scale) == (oracle.precision or 38, oracle.scale)
    if oracle.scale is not None and not is_same and not _is_within(value, oracle):
        # Oracle rounds to its own scale, and refuses what exceeds its own precision.
        text = f"{atom(text)}::numeric({oracle.precision or 38},{oracle.scale})"
    if kept is not None and min(decimals, decimals if oracle.scale is None else oracle.scale) > kept:
        return f"orajobs.in_scale({text}, {kept}, {literal(label)})"
    return text


def _is_within(value: exp.Expr | None, oracle: Type) -> bool:
    digits = (oracle.precision or 38) - (oracle.scale or 0)
    if isinstance(value, exp.Literal):
        return value.name.isdecimal() and len(value.name) <= digits and (oracle.scale or 0) >= 0
    of = ex.type_of(value) if isinstance(value, exp.Column) else None
    return of is not None and (of.precision, of.scale) == (oracle.precision, oracle.scale)


def real_scale(real: LiveType) -> int | None:
    """The decimals to which it rounds, unless they are so many that it stands for any number, as a float does."""
    if real.base == "numeric":
        return real.scale if real.scale is not None and real.scale < AMPLE_SCALE else None
    return 0 if real.base in WHOLE_NUMBERS else None


def _truth_of(value: exp.Expr | None, truth: Truth) -> str | None:
    return dict(zip(truth, ("TRUE", "FALSE"), strict=True)).get(value.name) if isinstance(value, exp.Literal) else None


def why_unfit(value: exp.Expr | None, oracle: Type, real: LiveType) -> str | None:
    """What is plain from a statement's text that Oracle would store, and the target could not."""
    kept = real_scale(real)
    if oracle.kind is Kind.NUMBER and kept is not None and (oracle.scale is None or oracle.scale > kept):
        is_cut = has_fraction(value) or (oracle.scale is not None and not isinstance(value, ex.Read))
        return "would round the values that are stored in it" if is_cut and most_decimals(value) > kept else None
    if real.base == "date" and has_time_of_day(value):
        return "would lose the time of day that is stored in it"
    if oracle.kind is Kind.TEXT and real.precision and real.precision < (oracle.precision or real.precision + 1):
        narrower = replace(oracle, precision=real.precision, in_characters=True)
        return None if value and is_short_enough(value, narrower) else "is shorter than on Oracle"
    return None


def comparand(text: str, value: exp.Expr, operator: str, oracle: Type, real: LiveType, truth: Truth) -> str | None:
    """A value in the column's own type, so that a filter can use its index. NULL may then stand for FALSE."""
    if real.base in WHOLE_NUMBERS and (operator == "=" or operator in _WHOLE_BOUNDS):
        if isinstance(value, exp.Literal) and value.name.removeprefix("-").isdecimal() and len(value.name) < 19:
            return text
        bound = _WHOLE_BOUNDS.get(operator)
        return f"orajobs.nearest_bigint({bound}({atom(text)}::numeric))" if bound else f"orajobs.as_bigint({text})"
    match real.base, oracle.kind:
        case "bool", _ if operator in ("=", "<>"):
            return _truth_of(value, truth)
        case "float8", _ if not oracle.scale:
            return f"{atom(text)}::float8"
        case "uuid", _ if operator == "=":
            return f"orajobs.as_uuid({text if oracle.kind is Kind.RAW else atom(text) + '::text'})"
        case "bpchar", _ if operator in ("=", "<>") and isinstance(value, exp.Literal) and not value.name.endswith(" "):
            return text if oracle.precision == 1 or oracle.name != "CHAR" else None
        case "timestamptz", Kind.DATE | Kind.TIMESTAMP if operator != "=":
            return _INSTANT.format(f"{atom(text)}::timestamp")
        case "date", _:
            return text
    return None
