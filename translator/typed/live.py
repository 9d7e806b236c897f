"""What a PostgreSQL database already has, as its catalog says. Names are spelt as they are there."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from orajobs.grammars.source import Shared
from orajobs.translator.types import Kind, Type

WHOLE_NUMBERS = ("int2", "int4", "int8")
"""The types that ora2pg makes of a NUMBER with no scale."""
_TIMES = ("timestamp", "timestamptz", "date")
_HOLDERS = {
    Kind.NUMBER: ("numeric", "float8", "int8", "int4", "int2", "float4", "bool"),
    Kind.TEXT: ("text", "varchar", "bpchar", "citext", "name", "uuid", "enum", "json", "jsonb", "xml", "inet", "cidr"),
    Kind.RAW: ("bytea", "uuid"),
    Kind.DATE: _TIMES,
    Kind.TIMESTAMP: _TIMES,
    Kind.ZONED: ("zoned", "timestamptz", "timestamp"),
    Kind.DAY_SECOND: ("interval",),
    Kind.YEAR_MONTH: ("interval",),
    Kind.BOOLEAN: ("bool",),
    Kind.CURSOR: ("refcursor",),
}
"""The nearest first."""


class LiveType(NamedTuple):
    base: str
    """PostgreSQL's inner name, such as int8. A domain has that of its base, and any enum is `enum`."""
    written: str
    precision: int | None = None
    scale: int | None = None


def holds(real: LiveType, oracle: Type) -> bool:
    return real.base in _HOLDERS.get(oracle.kind, ())


def distance(real: LiveType, oracle: Type) -> int:
    return _HOLDERS[oracle.kind].index(real.base)


@dataclass(frozen=True, slots=True)
class LiveColumn:
    name: str
    type: LiveType
    not_null: bool = False
    default: str | None = None
    is_generated: bool = False
    """It takes no value from an INSERT or an UPDATE."""

    @property
    def has_default(self) -> bool:
        return self.default is not None


@dataclass(frozen=True, slots=True, eq=False)
class LiveRelation(Shared):
    schema: str
    name: str
    kind: Literal["table", "view", "materialized view", "sequence"]
    columns: tuple[LiveColumn, ...] = ()
    triggers: tuple[str, ...] = ()
    """Those that deploy did not create."""
    constraints: tuple[str, ...] = ()
    key: tuple[str, ...] = ()
    """The columns of its primary key."""
    is_partitioned: bool = False
    privileges: frozenset[str] = frozenset()
    """The role's, with OWNER if it has the owner's rights."""
    closed_sequences: tuple[str, ...] = ()
    """Those that its defaults need, and that the role may not use."""
    is_deployed: bool = False
    """deploy created it. A view has not been edited since."""

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"


class LiveParameter(NamedTuple):
    name: str
    type: LiveType
    mode: Literal["IN", "OUT", "INOUT"]
    default: str | None = None


@dataclass(frozen=True, slots=True, eq=False)
class LiveRoutine(Shared):
    schema: str
    name: str
    parameters: tuple[LiveParameter, ...] = ()
    result: LiveType | None = None
    """None also for a function that gives nothing, or only its OUT parameters."""
    is_procedure: bool = False
    commits: bool = False
    may_execute: bool = True
    is_deployed: bool = False

    @property
    def result_place(self) -> int | None:
        """Of the parameter that holds the result of an Oracle function: as orajobs writes it, or as ora2pg does."""
        names = [each.name if each.mode != "IN" else "" for each in self.parameters]
        if self.is_procedure and names[:1] == ["result"] and self.is_deployed:
            return 0
        return len(names) - 1 if names[-1:] == ["extra_param"] else None

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}({', '.join(each.type.written for each in self.parameters)})"


@dataclass(frozen=True, slots=True)
class LiveSchema:
    name: str
    may_create: bool = True
    may_use: bool = True
    is_package: bool = False


@dataclass(frozen=True, eq=False)
class LiveCatalog:
    """Without the support library and what belongs to extensions."""

    schemas: Mapping[str, LiveSchema]
    search_path: Sequence[str]
    relations: Sequence[LiveRelation]
    routines: Sequence[LiveRoutine]
    sorts_by_language: bool = False
    """Somewhere in it, text does not sort by code point."""
    given: Mapping[str, str] = field(default_factory=dict)
    """The only schema of each owner for which the user has named one."""
    homes: Mapping[str, str] = field(default_factory=dict)
    """Where earlier deploys created each owner's objects."""
    indexes: Set[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Stored:
    """How the target holds a column of an Oracle table."""

    table: LiveRelation
    column: LiveColumn | None
    """None if it lacks the column."""
    truth: tuple[str, str] = ("1", "0")
    """What Oracle's column holds where a boolean one has true and false."""
    is_needed: bool = False
    """An INSERT that leaves it out gets by on Oracle, and here only with a default."""
    is_default_on_null: bool = False
    """The target's own default also stands for a NULL that is inserted."""
    assumed: str = ""
    """What the input does not settle about it."""
    is_unsure: bool = False
    """The input gives a boolean column values that are no pair of true and false."""
