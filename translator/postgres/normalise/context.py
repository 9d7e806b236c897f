"""What a normalising pass is given beside the tree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.postgres.dialect.names import RoutineName
from orajobs.translator.postgres.normalise.definitions import Definitions
from orajobs.translator.postgres.summary.effect_finder import EffectFinder
from orajobs.translator.postgres.target.database import TargetDatabase
from orajobs.translator.postgres.tree.root import Root
from orajobs.translator.typed import statements as st
from orajobs.translator.types import Type


@dataclass(frozen=True, slots=True)
class Options:
    installer: str
    zone: str | None = None
    dblink: str | None = None
    """The foreign server for autonomous transactions."""
    job_calls: bool = True
    """Without them, the scripts make no jobs."""
    assumes_jobs: bool = False
    """The scripts are for a server that has the jobs which they remove, and the classes which they name."""


@dataclass(frozen=True, slots=True)
class Context:
    root: Root
    analyzer: Analyzer
    options: Options
    target: TargetDatabase
    definitions: Definitions
    effects: EffectFinder
    normalise: Callable[[st.Block, Context, bool], st.Block]
    """For the PL/SQL in dynamic SQL, which may be inlined."""
    has_pending_work: bool = True
    """The caller may have left work uncommitted."""
    result: Type | None = None
    routine: RoutineName | None = None
