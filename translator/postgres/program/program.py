"""Makes each body into a CodeUnit, at its place in the script: all that depends on that place is settled here."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from orajobs.grammars.findings import Code
from orajobs.grammars.source import Span
from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.analysis.dynamic.templates import Template
from orajobs.translator.build import read
from orajobs.translator.postgres.dialect.names import RoutineName, checksum
from orajobs.translator.postgres.dialect.types import has_known_members, is_assumed
from orajobs.translator.postgres.lower.code_unit import CodeUnit
from orajobs.translator.postgres.normalise.argument_lengths import front_of
from orajobs.translator.postgres.normalise.context import Context, Options
from orajobs.translator.postgres.normalise.definitions import Definition
from orajobs.translator.postgres.normalise.passes import normalised
from orajobs.translator.postgres.program.job_texts import JobTexts
from orajobs.translator.postgres.program.stored_zones import StoredZones
from orajobs.translator.postgres.program.summaries import Summaries
from orajobs.translator.postgres.summary.summary import Summary
from orajobs.translator.postgres.target.database import TargetDatabase
from orajobs.translator.postgres.target.key_shifts import note_shifts
from orajobs.translator.postgres.tree import walk
from orajobs.translator.postgres.tree.root import Root
from orajobs.translator.postgres.tree.template_matching import hide_numbers
from orajobs.translator.postgres.tree.walk import is_literal_constant, subprograms
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.sql import RowId
from orajobs.translator.typed.symbols import Name, Signature, Variable

_CAUGHT_RUN = re.compile(r"(?i)\brun_job\b|\bdbms_job\s*\.\s*run\b")
_NO_AUTONOMY = "PostgreSQL has no autonomous transactions."


class Program:
    def __init__(self, analyzer: Analyzer, options: Options, target: TargetDatabase, texts: list[str]) -> None:
        self.analyzer = analyzer
        self.options = options
        self.target = target
        self.summaries = Summaries(analyzer, options, target)
        self._definitions = self.summaries.definitions
        self._zones = StoredZones(options.zone or "UTC")
        self._catches_runs = any(map(_CAUGHT_RUN.search, texts))
        """Some block may run a job under a handler, so actions that commit must hand their errors back."""
        self._open_actions: set[str] = set()
        self._found: dict[CodeUnit, Definition] = {}
        """What each routine's name meant when it was created, since the script may go on to replace it."""

    def routine(self, signature: Signature) -> CodeUnit:
        found, summarised = self._definitions.find(signature), self.summaries.of(signature)
        summary, block = summarised.summary, summarised.block
        assert block and summarised.context and found.routine
        if block.autonomous and not self.options.dblink:
            hint = "Translate with --dblink SERVER to run this routine over a second connection."
            block = _refusing(_NO_AUTONOMY, hint, found.routine.span)
        self.target.change(lambda target: target.routines.add(summary.key))
        self.target.publish(summary.signature.result, *(each.variable.type for each in summary.signature.parameters))
        summarised.context.effects.ask_about(*(each.default for each in summary.signature.parameters))
        code = self._code(block, summarised.context, summary)
        self._found[code] = found
        return code

    def with_twin(self, code: CodeUnit) -> tuple[CodeUnit, CodeUnit] | None:
        """A routine as no more than a call of its twin that takes lengths, and that twin."""
        found = self._found[code]
        assert found.root
        context = self.summaries.context(found.root)
        if not (front := front_of(found, context)):
            return None
        block = normalised(front[0], context)
        return replace(code, block=block, effects=context.effects, inner={}), self.routine(front[1])

    def trigger(self, trigger: st.Trigger) -> CodeUnit:
        span, block = trigger.span, trigger.block
        context = self.summaries.context(self._definitions.root(trigger, trigger.name))
        if block.autonomous:
            hint = "Move the work to an autonomous procedure, and translate with --dblink SERVER."
            block = _refusing(_NO_AUTONOMY, hint, span)
        block = normalised(block, context)
        if trigger.condition:
            # PostgreSQL's own WHEN cannot mention a row that one of the events lacks.
            block = st.Block((), (st.If(((trigger.condition, (block,)),), (), span=span),), span=span)
        return self._code(block, context)

    def initialisation(self, package: st.Package) -> CodeUnit | None:
        """What gives a package's variables their first values, and then runs its own statements."""
        declarations, span = package.block.declarations, package.span
        if any(isinstance(each, st.Declare) and each.variable.type.element for each in declarations):
            # Its routines show which nested tables have gaps.
            for member in subprograms(package.block):
                self.summaries.of(member.signature)
        steps = list(_first_values(package, self.target))
        statements = [each for each in package.block.body if not isinstance(each, st.Nothing)]
        is_handled = statements and package.block.handlers
        steps += [replace(package.block, declarations=(), label=None)] if is_handled else statements
        if not steps:
            return None
        context = self.summaries.context(self._definitions.root(package, package.name))
        block = normalised(st.Block((), tuple(steps), span=span), context)
        if "ends transaction" in context.effects.of(block).traits:
            finding = Code.UNSUPPORTED.at(span, "A package cannot commit while it is being initialised on PostgreSQL.")
            refused = st.Refused(finding, span=package.block.body[0].span if statements else span)
            block = st.Block((), (refused,), span=span)
        return self._code(block, context)

    def top_level(self, block: st.Block, user: str) -> CodeUnit:
        root = Root(self.analyzer, block, user, RoutineName("pg_temp", f"block_{checksum(block.span.text)}"), True)
        context = replace(self.summaries.context(root), has_pending_work=False)
        return self._code(normalised(block, context), context)

    def normalised_action(
        self, template: Template, user: str, span: Span, variables: tuple[Variable, ...]
    ) -> tuple[st.Block, Context]:
        block = self.analyzer.action(template.text, user, variables, span)
        hide_numbers(block, template)
        if len(block.body) == 1 and isinstance(block.body[0], st.Block):
            block = block.body[0]
        home = self.target.names.schema_of(Name(self.options.installer, ""))
        root = Root(self.analyzer, block, user, RoutineName(home, f"action_{checksum(template.text)}"))
        context = replace(self.summaries.context(root), has_pending_work=False)
        return normalised(block, context), context

    def action(self, text: str, user: str, span: Span) -> CodeUnit:
        """One that runs without the library."""
        return self._code(*self.normalised_action(Template(text, ()), user, span, ()))

    def _submitted(self, template: Template, user: str, span: Span, variables: tuple[Variable, ...]) -> CodeUnit | None:
        if template.text in self._open_actions:
            return None
        self._open_actions.add(template.text)
        try:
            code = self._code(*self.normalised_action(template, user, span, variables))
        finally:
            self._open_actions.remove(template.text)
        return replace(code, hands_back=self._catches_runs and "ends transaction" in code.effects.of(code.block).traits)

    def outside(self, node: st.Statement, user: str) -> CodeUnit:
        """For what is written outside any block, such as DDL."""
        self._zones.follow(node)
        return CodeUnit(st.Block((), (node,), span=node.span), user, self.summaries.effect_finder(), {})

    def _code(self, block: st.Block, context: Context, summary: Summary | None = None) -> CodeUnit:
        # Each question about other code or a row key is asked now, since the first answer stands.
        context.effects.of(block)
        relayed = [summary.signature.parameters[at].variable for at in summary.relays] if summary else []
        texts = JobTexts(context, relayed, self._submitted, self._catches_runs)
        block = texts.translated(self._zones.checked(block))
        inner = dict(texts.actions)
        for each in walk.with_dynamic(block):
            context.effects.of_body(walk.sql_in(each))
            for node in (node for sql in walk.sql_in(each) for node in walk.nodes(sql) if isinstance(node, RowId)):
                self.target.row_key(node)
            if isinstance(each, st.Change):
                note_shifts(each.tree, self.target)
            elif isinstance(each, st.Block):
                inner |= {routine: self.routine(routine.signature) for routine in subprograms(each)}
        return CodeUnit(block, context.root.user, context.effects, inner, summary)


def _refusing(message: str, hint: str, span: Span) -> st.Block:
    return st.Block((), (st.Refused(Code.UNSUPPORTED.at(span, message, hint), span=span),), span=span)


def _first_values(package: st.Package, target: TargetDatabase) -> Iterator[st.Statement]:
    for each in package.block.declarations:
        if isinstance(each, st.Refused | st.Rejected):
            yield each
        elif isinstance(each, st.Declare | st.DeclareCursor) and not is_literal_constant(each):
            variable, initial = each.variable, getattr(each, "initial", None)
            target.publish(variable.type)
            # A variable whose table is absent has no accessors, and must not keep the others from starting.
            if has_known_members(variable.type) and (initial or not (is_assumed(variable.type) and target.library)):
                initial = initial or ex.typed(ex.Construct() if variable.type.index else exp.Null(), variable.type)
                yield st.Assign(read(variable), initial, span=each.span)
