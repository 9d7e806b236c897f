"""What the routines under one root share: a stored unit, a top-level statement, an action or a dynamic block."""

from collections import Counter
from functools import cached_property

from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.analysis.dynamic.templates import Templates
from orajobs.translator.postgres.dialect.names import RoutineName
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Signature


class Root:
    def __init__(
        self, analyzer: Analyzer, statement: st.Statement, user: str, home: RoutineName, is_top_level: bool = False
    ) -> None:
        self._analyzer = analyzer
        self.statement = statement
        self.user = user
        self.schema = user
        """CURRENT_SCHEMA as the statements so far leave it, in which the names of computed text are looked up."""
        self.home = home
        self.is_top_level = is_top_level
        self._names: dict[Signature, RoutineName] = {}
        self._namesakes = Counter[tuple[RoutineName | None, str]]()

    @cached_property
    def templates(self) -> Templates:
        return Templates(self._analyzer, self.statement)

    def name_of(self, subprogram: Signature, outer: RoutineName | None = None) -> RoutineName:
        """PostgreSQL nests no routines, so each is named after its `home`, or after `outer` if that is given."""
        if subprogram not in self._names:
            self._namesakes[key := (outer, subprogram.name)] += 1
            suffix = f"{subprogram.name}_{self._namesakes[key]}" if self._namesakes[key] > 1 else subprogram.name
            self._names[subprogram] = (outer or self.home).derived(suffix)
        return self._names[subprogram]
