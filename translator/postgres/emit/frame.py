"""The variables of one routine or block, and their names."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count

from sqlglot import exp

from orajobs.translator.build import read
from orajobs.translator.postgres.dialect.text import folded, identifier
from orajobs.translator.postgres.dialect.types import Types
from orajobs.translator.postgres.tree import walk
from orajobs.translator.typed import schema
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.expressions import Read
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.symbols import Name, Variable
from orajobs.translator.types import TEXT, Kind, Type

_SPECIAL = frozenset(("found", "sqlstate", "sqlerrm", "new", "old", "tg_op", "orajobs", "action"))


class Frame:
    def __init__(self, root: st.Statement, types: Types) -> None:
        self._types = types
        self.statements = walk.statements(root)
        self.names: dict[Variable, str] = {}
        self.qualified_names: dict[Variable, str] = {}
        """How SQL names a variable that has, or may have, the name of a column."""
        self.hoisted: dict[str, str] = {}
        """The translation's own variables, which the outermost block declares."""
        self.declared = {each.variable for each in self.statements if isinstance(each, st.Declare)}
        self.loose: set[Variable] = set()
        """The variables that are declared as `record`."""
        self.rows: dict[Variable, schema.Relation] = {}
        """A trigger's NEW and OLD, with their table."""
        self.subprograms: list[st.Routine] = []
        """The nested subprograms that were met, which are defined before this routine."""
        self.is_refused = False
        self.rowid_tables: set[Name] = set()
        """The tables without a key whose ROWIDs have left a statement."""
        self.moves_rows = False
        """It has gone on to update one of them."""
        self.names_in_sql: set[str] = set()
        """The tables, aliases and columns within reach of its SQL."""
        self.has_unknown_columns = False
        self.qualified: set[Variable] = set()
        """The variables that the script names with their block's or routine's name."""
        for node in (node for each in self.statements for node in walk.parts(each).nodes):
            if isinstance(node, exp.Identifier):
                self.names_in_sql.add(folded(node.name))
            elif isinstance(node, exp.Table) and (relation := relation_of(node)):
                self.names_in_sql.update(folded(column.name) for column in relation.columns)
                self.has_unknown_columns |= type(relation) is schema.Relation
            elif isinstance(node, Read) and node.meta_get("qualified"):
                self.qualified.add(node.variable)
        self.visible: list[str] = []

    def reserve(self, name: str, hoisted_as: str | None = None) -> str:
        """A name that hides no other, and that SQL cannot mistake for a column or a table."""
        stem = folded(name.replace("BIND$", "BIND_"))
        clashes = stem in self.names_in_sql and not self.has_unknown_columns
        stem += "_" if clashes or stem in _SPECIAL else ""
        for number in count(1):
            fresh = identifier(stem if number == 1 else f"{stem.rstrip('_')}_{number}")
            if fresh not in self.visible and self.hoisted.get(fresh, hoisted_as) == hoisted_as:
                break
        self.visible.append(fresh)
        return fresh

    def declare(self, variable: Variable) -> str:
        name = self.names[variable] = self.reserve(variable.name)
        return name

    def adopt(self, variable: Variable, name: str, qualifier: str | None = None) -> None:
        """Takes a variable that is declared elsewhere, under a name that cannot change."""
        self.names[variable] = name
        self.visible.append(name)
        if qualifier:
            self.qualified_names[variable] = f"{qualifier}.{name}"

    def hoist(self, name: str, declared_as: str) -> str:
        fresh = self.reserve(name, declared_as)
        self.hoisted[fresh] = declared_as
        return fresh

    def temporary(self, name: str, oracle: Type, sized: bool = True) -> Read:
        variable = Variable(name, oracle if sized or oracle.kind is not Kind.TEXT or oracle.is_lob else TEXT)
        self.names[variable] = self.hoist(name, self._types.sized(oracle) if sized else self._types.unsized(oracle))
        return read(variable)

    @cached_property
    def row_count(self) -> str:
        """SQL%ROWCOUNT."""
        return self.hoist("sql_rowcount", "bigint")

    @contextmanager
    def nested(self) -> Iterator[None]:
        """Names that are declared inside are free again afterwards."""
        size = len(self.visible)
        try:
            yield
        finally:
            del self.visible[size:]
