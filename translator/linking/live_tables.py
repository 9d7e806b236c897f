"""A table of the input with the columns that the target has for it. Oracle's types still say what values mean."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from sqlglot import exp

from orajobs.translator import types
from orajobs.translator.linking.target_definitions import oracle_name
from orajobs.translator.places import spelling
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed.live import WHOLE_NUMBERS, LiveRelation, LiveType, Stored
from orajobs.translator.typed.schema import Column, Constraint, Relation, Table
from orajobs.translator.types import Kind, Type

Texts = Callable[[str], Iterable[Iterable[str]]]
"""The statements that may name a column of one table: first its definition, and then the code that uses it."""
_CAPITALS = (
    ("Y", "N"),
    ("S", "N"),
    ("J", "N"),
    ("O", "N"),
    ("1", "0"),
    ("T", "F"),
    ("YES", "NO"),
    ("TRUE", "FALSE"),
    ("ENABLED", "DISABLED"),
)
_TRUTHS = (*_CAPITALS, *((yes.lower(), no.lower()) for yes, no in _CAPITALS if yes.isalpha()))
_UNSIZED = {
    "float4": types.NUMBER,
    "float8": types.NUMBER,
    "uuid": replace(types.RAW, precision=16),
    "bytea": types.BLOB,
    "date": types.DATE,
    "timestamptz": types.ZONED,
    "interval": types.DAY_SECOND,
}


def as_stored(known: Relation, live: LiveRelation, texts: Texts) -> Table:
    """`known` has no columns if the input lacks it."""
    real = {column.name: column for column in live.columns}
    columns = []
    for column in known.columns:
        found = real.pop(spelling(column.name, real) or spelling(f"{column.name}_", real) or "", None)
        columns.append(_held(column, Stored(live, found, is_needed=bool(column.identity)), texts))
    for found in real.values():
        column = Column(oracle_name(found.name), _oracle_type(found.type), invisible=bool(known.columns))
        is_unsure = found.type.base == "timestamp" and found.type.scale is None
        assumed = "is taken for a DATE, though it may have been a TIMESTAMP" if is_unsure else ""
        is_needed = column.invisible and found.not_null and not live.triggers
        columns.append(_held(column, Stored(live, found, is_needed=is_needed, assumed=assumed), texts))
    table = replace(known, columns=tuple(columns)) if isinstance(known, Table) else Table(known.name, tuple(columns))
    if live.is_deployed:
        return table
    # The target's own constraints hold. A key still tells one row from another.
    keys = tuple(key for key in table.constraints if key.is_key)
    if live.key and not keys:
        names = {each.stored.column.name: each.name for each in columns if each.stored and each.stored.column}
        keys = (Constraint("PRIMARY$", "PRIMARY KEY", tuple(names[each] for each in live.key), generated=True),)
    is_materialized = live.kind == "materialized view"
    return replace(table, constraints=keys, materializes=table.materializes if is_materialized else None, refresh=None)


def _held(column: Column, stored: Stored, texts: Texts) -> Column:
    found = stored.column
    if found is None:
        return replace(column, stored=stored)
    of = _widened(column.type, found.type)
    if found.type.base == "bool":
        of, stored = _flag(column, stored, texts(column.name))
    column = replace(column, type=of, stored=stored)
    if stored.table.is_deployed:
        return column
    if found.has_default and (not column.default or column.default.find(ex.RoutineCall, ex.SequenceValue)):
        stored = replace(stored, is_default_on_null=column.default_on_null)
        column = replace(column, default=ex.typed(exp.Var(this="DEFAULT"), of), default_on_null=False, stored=stored)
    elif column.identity:
        column = replace(column, default=None, default_on_null=False)
    return replace(column, identity=None)


def _widened(of: Type, real: LiveType) -> Type:
    """A script may be older than the table. Where the target's column is the narrower, what is stored is checked."""
    if not (of.precision and real.precision):
        return of
    if of.kind is Kind.TEXT and real.base == "varchar" and of.name != "CHAR":
        return replace(of, precision=max(of.precision, real.precision))
    if of.kind is Kind.NUMBER and real.base == "numeric" and of.scale is not None and real.scale is not None:
        is_wider = real.scale >= of.scale and real.precision - real.scale >= of.precision - of.scale
        return replace(of, precision=real.precision, scale=real.scale) if is_wider else of
    return of


def _oracle_type(real: LiveType) -> Type:
    base, _, precision, scale = real
    if base in WHOLE_NUMBERS or base == "numeric":
        return replace(types.NUMBER, precision=precision, scale=0 if base in WHOLE_NUMBERS else scale)
    if base == "timestamp":
        return replace(types.TIMESTAMP, scale=scale) if scale else types.DATE
    if base == "bool":
        return types.UNKNOWN
    text = Type(Kind.TEXT, "CHAR" if base == "bpchar" and precision else "VARCHAR2", precision, in_characters=True)
    return _UNSIZED.get(base, text)


def _flag(column: Column, stored: Stored, texts: Iterable[Iterable[str]]) -> tuple[Type, Stored]:
    """A boolean was a number or a letter. What the input compares it with says which."""
    if column.type.kind in (Kind.NUMBER, Kind.BOOLEAN):
        return column.type, stored
    declared = r"(?:\s+N?(?:VAR)?CHAR2?\s*(?:\([^)]*\))?(?:\s+NOT\s+NULL)?)?"
    given = r"(?:[:!<]?=|<>|IN\s*\(|DEFAULT)((?:\s*(?:'\w+'|[01]\b)\s*,?)+)"
    used = re.compile(rf"""\b{re.escape(column.name)}"?{declared}\s*{given}""", re.IGNORECASE)
    is_text, seen, fitting = column.type.kind is Kind.TEXT, set[str](), list[tuple[str, str]]()
    for some in texts:
        values = " ".join(each for text in some for each in used.findall(text))
        seen.update(re.findall(r"\w+", values))
        is_text |= "'" in values
        if len(fitting := [pair for pair in _TRUTHS if seen.issubset(pair)]) == 1:
            break
    truth = fitting[0] if seen and fitting else ("Y", "N") if is_text else ("1", "0")
    assumed = "" if len(fitting) == 1 else f"is taken to have held {truth[0]} for true and {truth[1]} for false"
    of = column.type if column.type.kind is Kind.TEXT else types.TEXT if is_text else types.NUMBER
    return of, replace(stored, truth=truth, assumed=assumed, is_unsure=bool(seen) and not fitting)
