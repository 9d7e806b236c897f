"""The summary of each routine, to a fixed point over the call graph."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cache, partial

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Refusal
from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.postgres.normalise.context import Context, Options
from orajobs.translator.postgres.normalise.definitions import Definitions
from orajobs.translator.postgres.normalise.passes import normalised
from orajobs.translator.postgres.summary.effect_finder import EffectFinder
from orajobs.translator.postgres.summary.effects import ANY, FAILS, NOTHING, Effects, doing
from orajobs.translator.postgres.summary.fixed_point import FixedPoint
from orajobs.translator.postgres.summary.summarise import initialisation_effects, summarised
from orajobs.translator.postgres.summary.summary import Summary, Surroundings
from orajobs.translator.postgres.target.database import TargetDatabase
from orajobs.translator.postgres.tree.root import Root
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Name, Signature


@dataclass(frozen=True, slots=True)
class Summarised:
    summary: Summary
    block: st.Block | None = field(default=None, compare=False)
    """Its normalised body, if it has one that compiles."""
    context: Context | None = field(default=None, compare=False)


class Summaries:
    def __init__(self, analyzer: Analyzer, options: Options, target: TargetDatabase) -> None:
        self._analyzer = analyzer
        self._options = options
        self._target = target
        self.definitions = Definitions(analyzer, target)
        self._solution = FixedPoint()
        self._versions: Counter[Name | None] = Counter()
        """How often each unit has been defined or dropped; under None, any unit."""
        self._initialisations: dict[Name, Effects] = {}

    def redefine(self, unit: Name) -> None:
        self._versions.update([unit, None])
        self._initialisations.pop(unit, None)

    def of(self, signature: Signature) -> Summarised:
        unit = signature.unit
        key = (unit, self._versions[unit], signature.name, signature.overload) if unit else signature
        return self._solution.value(key, partial(self._least, key, signature), self._step)

    def effect_finder(self) -> EffectFinder:
        """For one body. It keeps each first answer, which later statements of the script then cannot change."""
        callee = cache(lambda signature: self.of(signature).summary)
        is_sure, is_doubtful = cache(self._target.is_sure), cache(self._target.doubtful.__contains__)
        return EffectFinder(
            Surroundings(callee, cache(self._initialisation), cache(self._triggers), is_sure, is_doubtful)
        )

    def context(self, root: Root) -> Context:
        return Context(
            root, self._analyzer, self._options, self._target, self.definitions, self.effect_finder(), normalised
        )

    def _least(self, key: Hashable, signature: Signature) -> Summarised:
        name, routine, _, twin_of = self.definitions.find(signature)
        if routine is None:
            return Summarised(Summary(key, name, signature, effects=doing("refuses", raises=[ANY])))
        return Summarised(Summary(key, name, routine.signature, twin_of, True, routine.block.autonomous))

    def _step(self, so_far: Summarised) -> Summarised:
        assumed = so_far.summary
        _, routine, root, _ = self.definitions.find(assumed.signature)
        if not (routine and root):
            return so_far
        context = replace(
            self.context(root),
            has_pending_work=not assumed.is_autonomous,
            result=assumed.signature.result,
            routine=assumed.name,
        )
        block = normalised(routine.block, context)
        return Summarised(summarised(assumed, block, context.effects, bool(self._options.dblink)), block, context)

    def _initialisation(self, package: Name) -> Effects:
        if package not in self._initialisations and (definition := self.definitions.unit(package)):
            self._initialisations[package] = initialisation_effects(definition.block)
        return self._initialisations.get(package, FAILS)

    def _triggers(self, table: Name) -> Effects:
        def step(effects: Effects) -> Effects:
            try:
                for trigger in self._analyzer.triggers(table):
                    context = self.context(self.definitions.root(trigger, trigger.name))
                    fired = context.effects.of(normalised(trigger.block, context))
                    effects = effects.either(Effects(fired.traits & {"needs context", "refuses"}, fired.raises))
            except (OracleError, Refusal):
                return FAILS
            return effects

        return self._solution.value((table, self._versions[None]), lambda: NOTHING, step)
