"""Schema objects, and the statements that change them. Each of these statements commits, as DDL does on Oracle."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from sqlglot import exp

from orajobs.grammars.errors import OracleError
from orajobs.grammars.source import Shared, Span
from orajobs.grammars.syntax import ddl, nodes
from orajobs.translator.typed.live import Stored
from orajobs.translator.typed.statements import Query, Statement
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Type


@dataclass(frozen=True, slots=True, eq=False)
class Column:
    name: str
    type: Type
    not_null: bool = False
    default: exp.Expr | None = None
    """For an identity column, the SequenceValue of its `identity`."""
    default_on_null: bool = False
    identity: Sequence | None = None
    identity_always: bool = False
    computed: exp.Expr | None = None
    not_null_name: str | None = None
    """What ALTER TABLE calls its NOT NULL constraint."""
    invisible: bool = False
    """It is left out of a star, of %ROWTYPE, and of an INSERT that lists no columns."""
    stored: Stored | None = None
    """Set if the target already has its table."""


@dataclass(frozen=True, slots=True, eq=False)
class Constraint:
    """`name` is always set; Oracle's SYS_C names are `generated`. A unique index is a UNIQUE constraint too."""

    name: str
    kind: ddl.ConstraintKind
    columns: tuple[str, ...] = ()
    condition: exp.Expr | None = None
    parent: Name | None = None
    parent_columns: tuple[str, ...] = ()
    on_delete: Literal["CASCADE", "SET NULL"] | None = None
    enabled: bool = True
    deferred: bool = False
    generated: bool = False
    validated: bool = True
    """If not, rows that were there before may break it."""
    admits_duplicates: bool = False
    """A key whose index is not unique, and which can therefore be enabled over duplicates."""
    index: str | None = None
    """A key's index, if that has another name."""

    @property
    def is_key(self) -> bool:
        return self.kind in ("PRIMARY KEY", "UNIQUE")

    @property
    def index_name(self) -> str | None:
        return self.index or self.name if self.is_key else None

    @property
    def is_not_null(self) -> bool:
        """NOT NULL NOVALIDATE, which is a CHECK that names its column and has the errors of NOT NULL."""
        return self.kind == "CHECK" and bool(self.columns)

    @property
    def columns_used(self) -> set[str]:
        checked = self.condition.find_all(exp.Column) if self.condition else ()
        return {*self.columns, *(column.name for column in checked)}


@dataclass(frozen=True, slots=True, eq=False)
class Relation(Shared):
    """Something to select from. By itself, one that the input does not define, whose columns are unknown."""

    name: Name
    columns: tuple[Column, ...] = ()

    @property
    def types(self) -> dict[str, Type]:
        return {column.name: column.type for column in self.columns}

    def column(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Table(Relation):
    constraints: tuple[Constraint, ...] = ()
    temporary: Literal["transaction", "session"] | None = None
    materializes: Query | None = None
    """Set for a materialized view."""
    refresh: ddl.Refresh | None = None
    prebuilt: bool = False
    """A materialized view whose table was there before it, and stays after it."""

    @property
    def refreshes_on_commit(self) -> bool:
        return self.refresh is not None and self.refresh.mode == "COMMIT"

    @property
    def primary_key(self) -> Constraint | None:
        return next((each for each in self.constraints if each.kind == "PRIMARY KEY"), None)


@dataclass(frozen=True, slots=True, eq=False)
class ForcedView:
    """A CREATE FORCE VIEW that names what does not exist yet, and the schema in which it was run."""

    source: ddl.CreateView
    user: str
    awaits: frozenset[str]
    """The names, without their owners, whose DDL may mend it."""
    error: OracleError


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class View(Relation):
    query: Query
    restriction: str = ""
    """READ ONLY, CHECK OPTION, or INSTEAD OF if it has such a trigger."""
    forced: ForcedView | None = None


@dataclass(frozen=True, slots=True, eq=False)
class DictionaryView(Relation):
    """One of Oracle's own views, such as SYS.USER_SCHEDULER_JOBS. A query from DUAL has no FROM instead."""


@dataclass(frozen=True, slots=True, eq=False)
class Sequence:
    name: Name
    start: int = 1
    increment: int = 1
    minimum: int | None = None
    maximum: int | None = None
    cycle: bool = False
    first: int = 1
    """The start that it was created with."""

    @property
    def bounds(self) -> tuple[int, int]:
        lowest, highest = (1, 10**28 - 1) if self.increment > 0 else (1 - 10**27, -1)
        return lowest if self.minimum is None else self.minimum, highest if self.maximum is None else self.maximum


@dataclass(frozen=True, slots=True, eq=False)
class Index:
    name: Name
    table: Name
    keys: tuple[exp.Expr, ...]
    unique: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Synonym:
    """Analysis resolves synonyms, so the engines need none."""

    name: Name
    target: Name


@dataclass(frozen=True, slots=True, eq=False)
class Unit:
    """Stored PL/SQL. It is analysed when it is needed, because what it names may be created after it."""

    name: Name
    kind: Literal["PROCEDURE", "FUNCTION", "PACKAGE", "PACKAGE BODY", "TRIGGER", "TYPE"]
    source: ddl.Create
    table: Name | None = None
    """A trigger's."""
    enabled: bool = True
    kept: frozenset[Span] | None = None
    """Of a linked package, the declarations that jobs reach."""


SchemaObject = Table | View | Sequence | Index | Synonym | Unit


@dataclass(frozen=True, slots=True, eq=False)
class Ddl(Statement):
    then: tuple[Statement, ...] = field(default=(), kw_only=True)
    """What Oracle does along with it, such as making the job that refreshes a materialized view."""


@dataclass(frozen=True, slots=True, eq=False)
class Create(Ddl):
    object: SchemaObject
    rows: Query | None = None
    """The first rows of CREATE TABLE AS and of a materialized view."""
    replaces: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Fill(Ddl):
    """The rows that scripts leave in a new table, as the runtime's values. They fire no trigger."""

    table: Table
    rows: tuple[tuple[object, ...], ...]


@dataclass(frozen=True, slots=True, eq=False)
class AlterTable(Ddl):
    """A table before and after. Columns and constraints correspond by name, except for those `renamed` (old, new)."""

    before: Table
    after: Table
    renamed: tuple[tuple[str, str], ...] = ()
    switched: tuple[ddl.SwitchConstraint, ...] = ()
    """The constraints that it enables or disables, by name, whatever state they were in."""
    cascade: bool = False
    """A key that it drops or disables takes its foreign keys along."""


@dataclass(frozen=True, slots=True, eq=False)
class RenameIndex(Ddl):
    """`index` is None if the input never created it."""

    name: Name
    new: str
    index: Index | None


@dataclass(frozen=True, slots=True, eq=False)
class AlterSequence(Ddl):
    """The sequence as it is afterwards, and the options that were written."""

    sequence: Sequence
    options: ddl.SequenceOptions


@dataclass(frozen=True, slots=True, eq=False)
class SwitchTriggers(Ddl):
    triggers: tuple[Name, ...]
    enabled: bool
    table: Name | None = None
    """Set for ALL TRIGGERS, of which the server may know more."""


@dataclass(frozen=True, slots=True, eq=False)
class Drop(Ddl):
    """`object` is None if the input never created it; whether that is an error is for the engine to say."""

    kind: str
    name: Name
    object: SchemaObject | None
    cascade: bool = False
    if_exists: bool = False
    preserves_table: bool = False
    """Of a materialized view."""


@dataclass(frozen=True, slots=True, eq=False)
class Truncate(Ddl):
    table: Name
    cascade: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Comment(Ddl):
    table: Name
    column: str | None
    text: str


@dataclass(frozen=True, slots=True, eq=False)
class Grant(Ddl):
    """System privileges and roles have no `object`."""

    privileges: tuple[str, ...]
    object: Name | None
    grantees: tuple[str, ...]
    revoke: bool = False


class Linked(nodes.Node):
    """A statement of a script that the linker wrote, and has already typed."""

    statement: Statement
