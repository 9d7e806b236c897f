"""What a printer is given beside its node: where it writes, and what stands around that place."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import MappingProxyType
from typing import Any, NamedTuple

from sqlglot import exp

from orajobs.grammars.findings import Findings
from orajobs.translator.postgres.dialect.names import RoutineName
from orajobs.translator.postgres.dialect.text import (
    Lines,
    atom,
    bracketed,
    dollar_quoted,
    identifier,
    literal,
    short_code,
)
from orajobs.translator.postgres.dialect.types import Types
from orajobs.translator.postgres.emit.frame import Frame
from orajobs.translator.postgres.emit.output import PostgresStatement, Section
from orajobs.translator.postgres.lower.code_unit import CodeUnit, Form
from orajobs.translator.postgres.target.database import TargetDatabase
from orajobs.translator.postgres.tree.nodes import Counted
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.live import LiveRelation
from orajobs.translator.typed.schema import Relation, Table
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Kind

Printers = Mapping[type, Callable[[Any, "Scope"], Any]]
"""By the class of node. Each gives the text of an expression, or the lines of a statement."""


@dataclass(frozen=True, slots=True)
class Emitter:
    """Writes one section of the script."""

    printer_of: Callable[[type], Callable[[Any, Scope], Any]]
    target: TargetDatabase
    findings: Findings
    forms: Mapping[CodeUnit, Form]
    dblink: str | None
    refusing: set[RoutineName] = field(default_factory=set)
    """The routines in which something has been refused."""
    section: Section = field(default_factory=Section)

    def written(self, write: Callable[[Emitter], Iterable[PostgresStatement]]) -> Section:
        section = Section()
        section.statements += write(replace(self, section=section))
        return section

    def require(self, *texts: str) -> None:
        """Puts statements before this section, unless the script already has them."""
        for text in (each for each in texts if each not in self.section.before):
            self.section.before[text] = Section([PostgresStatement(text, None)], self.section.span)

    def require_schema(self, schema: str | None) -> None:
        if schema:
            self.require(f"CREATE SCHEMA IF NOT EXISTS {identifier(schema)};")

    def require_stand_in(self, name: RoutineName, parameters: Sequence[str], result: str) -> None:
        """For a function that is needed before its own definition, which replaces this one."""
        self.require_schema(None if name.schema == "public" else name.schema)
        message = literal(f"not executed, {name} has no body yet")
        code = dollar_quoted(f"BEGIN PERFORM orajobs.fail(4067, {message}); END")
        creation = f"CREATE FUNCTION {name}{bracketed(parameters)} RETURNS {result} LANGUAGE plpgsql AS {code};"
        self.require(f"DO {short_code([creation], ['EXCEPTION WHEN duplicate_function THEN NULL;'])};")

    def scope(self, code: CodeUnit) -> Scope:
        self.section.span, types = code.block.span, self.target.types(self.require)
        return Scope(self, self.target, types, code, Frame(code.block, types))


class Attempt(NamedTuple):
    """Where errors go that PostgreSQL's own handlers must not see: into `failure`, and out of the block `label`."""

    label: str
    failure: str


class Scope(NamedTuple):
    emitter: Emitter
    target: TargetDatabase
    types: Types
    code: CodeUnit
    frame: Frame
    labels: tuple[str | None, ...] = ()
    attempt: Attempt | None = None
    catcher: Attempt | None = None
    """That attempt, if the statement in hand is outside any guard and must itself give its errors to it."""
    keeps_work: bool = False
    """The work before such a statement must survive its error."""
    failure: str | None = None
    """The variable that holds the error in hand."""
    in_native_handler: bool = False
    is_protected: bool = False
    """A handler of PostgreSQL's is waiting, so nothing may commit."""
    result: str | None = None
    """The parameter into which RETURN puts its value."""
    trigger_row: str | None = None
    """What a trigger returns."""
    counted: Counted | None = None
    adding: bool = False
    """Each change adds to SQL%ROWCOUNT, as in FORALL."""
    in_sql: bool = False
    bare_table: str | None = None
    """The alias whose columns need no qualifier."""
    tables: Mapping[str, Relation | None] = MappingProxyType({})
    """For a target that has tables: what each alias within reach stands for."""
    outputs: frozenset[str] = frozenset()
    binds: dict[str, int] | None = None
    """When SQL is printed for EXECUTE: the number of each value that USING will pass."""

    def show(self, node: exp.Expr) -> str:
        text: str = self.emitter.printer_of(type(node))(node, self)
        return text

    def lines(self, node: st.Statement) -> Lines:
        lines: Lines = self.emitter.printer_of(type(node))(node, self)
        return lines

    def name_of(self, name: Name) -> str:
        return self.target.names.of(name)

    def table_name(self, relation: Relation) -> str:
        """The session's copy of a temporary table comes first on the search path, except in a deployed trigger."""
        is_temporary = isinstance(relation, Table) and relation.temporary
        name = self.target.names.relation(relation.name)
        return str(name._replace(schema="pg_temp" if self.target.names.places else None) if is_temporary else name)

    def existing(self, relation: Relation | None) -> LiveRelation | None:
        return self.target.library.existing(relation.name) if relation and self.target.library else None

    def reading(self, sources: Iterable[exp.Expr]) -> Scope:
        if not self.target.names.places:
            return self
        return self._replace(tables={**self.tables, **{each.alias: relation_of(each) for each in sources}})

    def in_order(self, text: str, value: exp.Expr) -> str:
        """A value that is sorted, or compared for its order. Oracle's text sorts by code point.

        COLLATE alone would keep PostgreSQL from knowing a key of ROLLUP again.
        """
        places, of = self.target.names.places, value.meta_get("oracle_type")
        is_text = places and places.live.sorts_by_language and of and of.kind is Kind.TEXT
        return f"""({atom(text)} || '' COLLATE "C")""" if is_text else text

    @property
    def in_block(self) -> bool:
        """A block looks names up when it runs. A view or a parameter's default needs them when it is created."""
        return bool(self.labels)
