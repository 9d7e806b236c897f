"""Finds the typed definition of a routine or a cursor, and the routine's name on PostgreSQL."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Refusal
from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.analysis.plsql.adapters import is_adapter
from orajobs.translator.postgres.dialect.names import RoutineName
from orajobs.translator.postgres.target.database import TargetDatabase
from orajobs.translator.postgres.tree.root import Root
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Mode, Name, Parameter, Signature, Variable


class Definition(NamedTuple):
    name: RoutineName
    routine: st.Routine | None = None
    """None if it has no body that compiles."""
    root: Root | None = None
    twin_of: RoutineName | None = None


class Definitions:
    def __init__(self, analyzer: Analyzer, target: TargetDatabase) -> None:
        self._analyzer = analyzer
        self._names = target.names
        self._types = target.types(require=lambda _: None)
        self._compiled = cache(self._compile)
        self._roots: dict[st.Statement, Root] = {}
        self.nested: dict[Signature, Definition] = {}
        self.cursors: dict[Variable, st.DeclareCursor] = {}
        self.twins: dict[st.Routine, Signature] = {}
        """The routines that have a form which takes the lengths of their OUT arguments."""

    def find(self, signature: Signature) -> Definition:
        if signature.unit is None:
            return self.nested[signature]
        unit = signature.unit
        name = (
            RoutineName(self._names.package(unit), signature.name) if signature.packaged else self._names.routine(unit)
        )
        if (definition := self.unit(unit)) is None:
            return Definition(name)
        members = definition.block.declarations if isinstance(definition, st.Package) else (definition,)
        namesakes = [each for each in members if isinstance(each, st.Routine) and each.signature.name == signature.name]
        routine = next((each for each in namesakes if each.signature.overload == signature.overload), None)
        earlier = (each.signature for each in namesakes if each.signature.overload < signature.overload)
        if any(self._confusable(signature, other) for other in earlier):
            name = name.derived(str(signature.overload + 1))
        if routine and is_adapter(routine):
            name = name.derived("adapter")
        return Definition(name, routine, self.root(definition, unit))

    def unit(self, name: Name) -> st.Routine | st.Package | None:
        return self._compiled(name, self._analyzer.catalog.version)

    def root(self, definition: st.Routine | st.Package | st.Trigger, unit: Name) -> Root:
        if definition not in self._roots:
            home = RoutineName("public" if unit in self._names.hidden else self._names.schema_of(unit), unit.name)
            home = RoutineName(self._names.package(unit), "") if isinstance(definition, st.Package) else home
            self._roots[definition] = Root(self._analyzer, definition, unit.owner, home)
        return self._roots[definition]

    def cursor(self, variable: Variable) -> st.DeclareCursor:
        if variable in self.cursors:
            return self.cursors[variable]
        assert variable.package
        for each in self._analyzer.definition(variable.package).block.declarations:
            if isinstance(each, st.DeclareCursor) and each.variable.name == variable.name:
                return each
        raise Refusal(f"The cursor {variable.name} has no query, since the body of its package is not in the input.")

    def _compile(self, unit: Name, _version: int) -> st.Routine | st.Package | None:
        try:
            return self._analyzer.definition(unit)
        except (OracleError, Refusal):
            return None

    def _confusable(self, one: Signature, other: Signature) -> bool:
        """Whether PostgreSQL could take one overload for the other. It goes by types alone, with or without OUT."""
        whole = one.parameters, other.parameters
        inputs = [[each for each in parameters if each.mode is not Mode.OUT] for parameters in whole]
        return self._begin_alike(*whole) or self._begin_alike(*inputs)

    def _begin_alike(self, *lists: Sequence[Parameter]) -> bool:
        needed = max(sum(each.default is None for each in parameters) for parameters in lists)
        first, second = (
            [self._types.unsized(each.variable.type).replace("integer", "numeric") for each in parameters[:needed]]
            for parameters in lists
        )
        return first == second
