"""PostgreSQL's type for each of Oracle's."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from orajobs.grammars.findings import Refusal
from orajobs.translator import types
from orajobs.translator.functions.printing.calls import POSTGRES_TYPES
from orajobs.translator.postgres.dialect.names import Namespace, RoutineName, checksum
from orajobs.translator.postgres.dialect.text import bracketed, dollar_quoted, folded, identifier, literal
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Kind, Type

_UNSIZED = {
    **POSTGRES_TYPES,
    Kind.TEXT: "text",
    Kind.BOOLEAN: "boolean",
    Kind.ANYDATA: "text",
    Kind.CURSOR: "refcursor",
    Kind.NULL: "text",
    Kind.UNKNOWN: "text",
}
_MOST_FRACTION_DIGITS = 6


def is_padded(oracle: Type) -> bool:
    """PostgreSQL drops the blanks of a char(n) that is used as text. CHAR(1) needs no padding, and is a varchar."""
    return oracle.name == "CHAR" and (oracle.precision or 1) > 1


def is_composite(oracle: Type) -> bool:
    return oracle.kind is Kind.ZONED or is_row(oracle)


def is_row(oracle: Type) -> bool:
    return oracle.kind is Kind.RECORD or (oracle.kind is Kind.UNKNOWN and oracle.name != "UNKNOWN")


def is_shapeless(oracle: Type) -> bool:
    """The row of a query over tables that are not in the input, which only PL/pgSQL's `record` can hold."""
    has_shape = oracle.anchor or (oracle.fields and not any(_is_unnamed(kind) for _, kind in oracle.fields))
    return is_row(oracle) and not has_shape


def _is_unnamed(oracle: Type) -> bool:
    return oracle.kind is Kind.UNKNOWN and not oracle.anchor


def _is_known(oracle: Type) -> bool:
    return not (_is_unnamed(oracle) or is_shapeless(oracle))


def element_of(collection: Type) -> Type:
    assert collection.element
    return collection.element


def is_assumed(oracle: Type) -> bool:
    """Whether any part of it comes from a table that is not in the input."""
    parts = [*(kind for _, kind in oracle.fields), *filter(None, [oracle.element])]
    return oracle.kind is Kind.UNKNOWN or any(map(is_assumed, parts))


def has_known_members(oracle: Type) -> bool:
    """Whether a type can be declared for it."""
    members = [oracle.element] if oracle.element else [] if is_shapeless(oracle) else [of for _, of in oracle.fields]
    return all(_is_known(each) and has_known_members(each) for each in members)


@dataclass(frozen=True, slots=True)
class Types:
    names: Namespace
    require: Callable[[str], None]
    has_row_type: Callable[[Type], bool]
    sparse: set[Type]

    def is_keyed(self, collection: Type) -> bool:
        """Whether it is an array of (key, value) entries. A plain one has no gaps, and holds no array or %TYPE."""
        element = element_of(collection)
        return bool(collection.index or element.element or element.anchor[2:]) or collection in self.sparse

    def unsized(self, oracle: Type) -> str:
        """For parameters, results and casts, which must not cut a value short."""
        if oracle.kind is Kind.COLLECTION:
            return (self.entry(oracle) if self.is_keyed(oracle) else self.unsized(_known(element_of(oracle)))) + "[]"
        if is_shapeless(oracle):
            return "record"
        if oracle.kind is Kind.RECORD:
            return self._record(oracle)
        if oracle.anchor:
            owner, table, *column = oracle.anchor
            return self.names.of(Name(owner, table)) + "".join(f".{identifier(each)}%TYPE" for each in column)
        return "integer" if oracle.name == "PLS_INTEGER" else _UNSIZED[oracle.kind]

    def sized(self, oracle: Type) -> str:
        """For variables and fields."""
        precision, scale = oracle.precision, oracle.scale
        match oracle.kind:
            case Kind.NUMBER if oracle.name != "PLS_INTEGER" and scale is not None:
                return f"numeric({precision or 38},{scale})" if scale else f"numeric({precision or 38})"
            case Kind.TEXT if precision:
                return f"char({precision})" if is_padded(oracle) else f"varchar({precision})"
            case Kind.DATE:
                return "timestamp(0)"
            case Kind.TIMESTAMP if scale is not None and scale < _MOST_FRACTION_DIGITS:
                return f"timestamp({scale})"
            case Kind.DAY_SECOND if scale is not None and scale < _MOST_FRACTION_DIGITS:
                return f"interval({scale})"
            case Kind.COLLECTION if oracle.element and not self.is_keyed(oracle):
                return self.sized(_known(oracle.element)) + "[]"
        return self.unsized(oracle)

    def is_passed_as(self, variable: Type, parameter: Type) -> bool:
        """Whether a variable has the parameter's very type, apart from its size."""
        name, _, size = self.sized(variable).partition("(")
        return name + size.rpartition(")")[2] == self.unsized(parameter)

    def column(self, oracle: Type) -> str:
        if oracle.kind is Kind.ZONED:
            return self.sized(replace(oracle, kind=Kind.TIMESTAMP)).replace("timestamp", "timestamptz")
        return self.sized(oracle)

    def cast(self, oracle: Type) -> str | None:
        """What to write after ::, if the type is known."""
        can_cast = _is_known(oracle) and oracle.kind is not Kind.NULL and not oracle.anchor[2:]
        return self.unsized(oracle) if can_cast else None

    def entry(self, collection: Type) -> str:
        key = 'text COLLATE "C"' if (collection.index or types.INTEGER).kind is Kind.TEXT else "integer"
        return self._declared(collection.name, [f"key {key}", f"value {self.sized(_known(element_of(collection)))}"])

    def _record(self, record: Type) -> str:
        if record.anchor and self.has_row_type(record):
            return self.names.of(Name(*record.anchor))
        fields = [f"{identifier(name)} {self.sized(_known(kind))}" for name, kind in record.fields]
        return self._declared(record.name, fields)

    def _declared(self, name: str, fields: list[str]) -> str:
        """Types of the same name may differ from unit to unit, so the name ends in a checksum of the fields."""
        stem = re.sub(r"\W+", "_", folded(name.rpartition(".")[2]))[:20]
        home = self.names.schema_of(Name(self.names.installer, stem))
        declared = str(RoutineName(home, f"{stem}_{checksum(str(fields))[:6]}"))
        self.require(f"CALL orajobs.create_type({literal(declared)}, {dollar_quoted(bracketed(fields))});")
        return declared


def _known(member: Type) -> Type:
    if not _is_known(member):
        raise Refusal(
            "A collection holds the rows of a query over a table that is not in the input, so their types are unknown.",
            "Add the table's definition to the input.",
        )
    return member
