"""How each date that a script hands the scheduler follows from the clock, so that the output can compute it again."""

from collections.abc import Iterable
from datetime import datetime
from functools import partial
from itertools import chain

from sqlglot import exp

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Refusal
from orajobs.grammars.source import Span
from orajobs.plsql_text import literal
from orajobs.runtime.scheduler.runs.dates import in_utc
from orajobs.runtime.server import Server
from orajobs.runtime.sessions.frame import Frame
from orajobs.translator import build, types
from orajobs.translator.analysis.usage.direct_references import takes_text
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.expressions import Builtin, Element, Field, Method, Read, RoutineCall, type_of, typed
from orajobs.translator.typed.symbols import Mode, Signature, Variable
from orajobs.translator.typed.walk import calls_of, nodes_of, statements_in
from orajobs.translator.types import Kind

LARGEST_FORMULA = 500
_RESULT = Variable("RESULT", types.UNKNOWN)
_LATER_CALLS = ("JOB_DEFINITION", "JOBATTR", "NEXT_DATE", "CHANGE", "BROKEN")
"""These give a date to a job that another statement creates."""
_TEXTS = ("JOB_ACTION", "PROGRAM_ACTION", "WHAT", "REPEAT_INTERVAL", "INTERVAL", "ARGUMENT_VALUE", "DEFAULT_VALUE")


class NoFormula(Exception):
    """A value follows from the clock in a way that no one expression gives."""


Formula = exp.Expr | type[NoFormula]
Formulas = dict[Variable, Formula | None]
"""A variable that is absent, or None, holds a value that owes nothing to the clock."""


class StartDates:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._compile = partial(server.interpreter.compile, in_sql=False)
        self._formulas: Formulas = {}
        self._given: dict[tuple[Span | None, datetime], Formula | None] = {}
        self._texts: dict[tuple[Span | None, object], exp.Expr] = {}
        self.forks: dict[Span, None] = {}
        """The IFs that went one way or the other by the clock."""
        self.frozen: dict[Span | None, set[str]] = {}
        """The parameters of each call that follow from the clock, and cannot be computed again."""
        self.comments: dict[Span | None, exp.Expr] = {}
        """Those that follow from the clock. They are written as they came out, since no run depends on them."""

    def formula(self, spans: Iterable[Span | None], date: datetime) -> Formula | None:
        """None for a fixed date."""
        keys = [(span, in_utc(date)) for span in (*spans, None)]
        return next((self._given[key] for key in keys if key in self._given), None)

    def text_formula(self, spans: Iterable[Span | None], text: object) -> exp.Expr | None:
        return next((self._texts[span, text] for span in spans if (span, text) in self._texts), None)

    def is_from_clock(self, spans: list[Span | None], value: object) -> bool:
        if isinstance(value, datetime):
            return bool(value.tzinfo) and self.formula(spans, value) is not None
        return isinstance(value, str) and self.text_formula(spans, value) is not None

    def hand_on(self, spans: list[Span | None], value: object, heir: Span | None) -> None:
        """As if the call at `heir` had been given the value too."""
        if isinstance(value, datetime) and value.tzinfo:
            self._given[heir, in_utc(value)] = self.formula(spans, value)
        elif isinstance(value, str) and (formula := self.text_formula(spans, value)):
            self._texts[heir, value] = formula

    def was_given(self, span: Span | None, date: datetime) -> bool:
        return (span, in_utc(date)) in self._given or (None, in_utc(date)) in self._given

    def before(self, node: st.Statement, nodes: list[exp.Expr], frame: Frame) -> Formulas:
        """Notes what a statement passes on. Gives what `after` must be told if the statement ends well."""
        for each in nodes:
            if isinstance(each, Read) and each.variable.package and each.variable.type.kind in build.MOMENTS:
                self._compile(each)(frame)  # It has its formula once its package is initialised.
        for call in nodes:
            if isinstance(call, RoutineCall):
                self._pass(call, node.span, frame)
        if not self._depends(nodes, self._formulas, frame):
            return dict.fromkeys(_targets(node)) if isinstance(node, st.Assign | st.Declare | st.Query) else {}
        if isinstance(node, st.If):
            self.forks[node.span] = None
        try:
            known = self._follow([node], dict(self._formulas), frame)
            return {variable: known.get(variable) for each in statements_in(node) for variable in _targets(each)}
        except NoFormula:
            changed = (variable for each in statements_in(node) for variable in _targets(each))
            # DBMS_JOB.SUBMIT gives back a number, whatever date it is handed.
            return {
                each: NoFormula for each in changed if not (isinstance(node, st.Call) and each.type.kind is Kind.NUMBER)
            }

    def after(self, formulas: Formulas) -> None:
        self._formulas.update(formulas)

    def _pass(self, call: RoutineCall, span: Span, frame: Frame) -> None:
        routine = self._routine(call, frame)
        signature = routine.signature if routine else call.signature
        for argument in call.expressions:
            parameter, value = signature.parameters[argument.position], argument.this
            if not signature.built_in:
                self._formulas[parameter.variable] = self._formula(value, frame)
            elif takes_text(signature) and parameter.mode is Mode.IN and type_of(value).kind in build.MOMENTS:
                formula = self._formula(value, frame)
                date = self._compile(value)(frame)
                if date:
                    zone = frame.session.zone if signature.path[1] == "DBMS_SCHEDULER" else self._server.zone
                    instant = in_utc(date if date.tzinfo else date.replace(tzinfo=zone))
                    self._given[None if signature.name in _LATER_CALLS else span, instant] = formula
            elif signature.path[1] in ("DBMS_SCHEDULER", "DBMS_JOB") and parameter.mode is Mode.IN:
                formula = self._formula(value, frame)
                if isinstance(formula, exp.Expr) and any(map(self._reads_clock, formula.dfs())):
                    if parameter.variable.name == "COMMENTS":
                        self.comments[span] = formula
                    elif _is_written_as_given(signature, parameter.variable):
                        self._texts[span, self._compile(value)(frame)] = formula
                    else:
                        self.frozen.setdefault(span, set()).add(parameter.variable.name)

    def _formula(self, value: exp.Expr, frame: Frame) -> Formula | None:
        if not self._depends(value.dfs(), self._formulas, frame):
            return None
        try:
            return self._written_out(value, self._formulas, frame)
        except NoFormula:
            return NoFormula

    def _reads_clock(self, node: exp.Expr) -> bool:
        if isinstance(node, RoutineCall):
            return node.signature.result is not None and (not node.signature.built_in or node.signature.name == "STIME")
        return isinstance(node, Builtin) and node.function.reads_clock

    def _depends(self, nodes: Iterable[exp.Expr], known: Formulas, frame: Frame) -> bool:
        for node in nodes:
            if isinstance(node, Read) and known.get(node.variable) is not None:
                return True
            if self._reads_clock(node):
                routine = self._routine(node, frame)
                inside = chain.from_iterable(map(nodes_of, statements_in(routine))) if routine else [node]
                if any(self._reads_clock(each) and not self._routine(each, frame) for each in inside):
                    return True
        return False

    def _routine(self, node: exp.Expr, frame: Frame) -> st.Routine | None:
        if not isinstance(node, RoutineCall) or node.signature.built_in:
            return None
        if node.signature.unit:
            return self._server.interpreter.stored_routine(frame.session, node.signature).node
        return getattr(dict.get(frame, node.signature), "node", None)

    def _written_out(self, node: exp.Expr, known: Formulas, frame: Frame, depth: int = 0) -> exp.Expr:
        """An expression over the clock and constants alone."""

        def rewritten(part: exp.Expr) -> exp.Expr:
            if isinstance(part, Read) and (formula := known.get(part.variable)) is not None:
                if not isinstance(formula, exp.Expr):
                    raise NoFormula
                return formula.copy()
            is_lookup = isinstance(part, Read | Field | Element | Method)
            if (is_lookup or self._routine(part, frame)) and not self._depends(part.dfs(), known, frame):
                return self._constant(part, frame)
            if isinstance(part, RoutineCall) and (routine := self._routine(part, frame)) and depth < 3:
                return self._inlined(part, routine, known, frame, depth)
            if is_lookup or isinstance(part, exp.Query | exp.Column) or self._routine(part, frame):
                raise NoFormula
            return part

        written = node.transform(rewritten)
        if sum(1 for _ in written.dfs()) > LARGEST_FORMULA:
            raise NoFormula
        return written

    def _constant(self, node: exp.Expr, frame: Frame) -> exp.Expr:
        of, session = type_of(node), frame.session
        assert session.span
        try:
            value = self._compile(node)(frame)
            if isinstance(value, bool):
                return build.constant(value)
            return build.converted(
                self._server.analyzer.expression(literal(value, of), session.schema, session.span), of
            )
        except (OracleError, Refusal, KeyError):
            raise NoFormula from None

    def _inlined(self, call: RoutineCall, routine: st.Routine, known: Formulas, frame: Frame, depth: int) -> exp.Expr:
        given = {each.position: each.this for each in call.expressions}
        inner = dict(known)
        for position, parameter in enumerate(routine.signature.parameters):
            value = given.get(position) or parameter.default or exp.Null()
            inner[parameter.variable] = self._written_out(value, known, frame, depth)
        result = self._follow([*routine.block.declarations, *routine.block.body], inner, frame, depth + 1).get(_RESULT)
        if not isinstance(result, exp.Expr):
            raise NoFormula
        return result

    def _follow(self, body: list[st.Statement], known: Formulas, frame: Frame, depth: int = 0) -> Formulas:
        """Runs assignments and IFs on formulas instead of on values."""

        def written(node: exp.Expr) -> exp.Expr:
            return self._written_out(node, known, frame, depth)

        for at, node in enumerate(body):
            match node:
                case (
                    st.Assign(target=Read(variable=variable), value=value)
                    | st.Declare(variable=variable, initial=value)
                ):
                    known[variable] = written(value or build.null(variable.type))
                case st.Query(tree=exp.Select() as tree, into=st.Into() as into) if _is_from_nowhere(tree):
                    values = [written(item.unalias()) for item in tree.expressions]
                    for target, value in zip(into.targets, values, strict=True):
                        if not isinstance(target, Read):
                            raise NoFormula
                        known[target.variable] = build.converted(value, target.variable.type)
                case st.Return(value=exp.Expr() as value):
                    return {_RESULT: written(value)}
                case st.If(branches=((test, then), *others)):
                    otherwise = (st.If(tuple(others), node.otherwise, span=node.span),) if others else node.otherwise
                    first, second = (
                        self._follow([*way, *body[at + 1 :]], dict(known), frame, depth) for way in (then, otherwise)
                    )
                    return self._either(written(test), first, second, frame)
                case st.Nothing():
                    pass
                case _:
                    raise NoFormula
        return known

    def _either(self, test: exp.Expr, first: Formulas, second: Formulas, frame: Frame) -> Formulas:
        merged: Formulas = {}
        for variable in first.keys() | second.keys():
            if first.get(variable) is second.get(variable):
                merged[variable] = first.get(variable)
            elif variable is _RESULT and not (first.get(variable) and second.get(variable)):
                raise NoFormula
            elif _RESULT not in first or variable is _RESULT:
                then, otherwise = (self._written_out(build.read(variable), way, frame) for way in (first, second))
                choice = exp.Case(ifs=[exp.If(this=test.copy(), true=then)], default=otherwise)
                merged[variable] = typed(choice, type_of(then))
        return merged


def _is_written_as_given(signature: Signature, parameter: Variable) -> bool:
    is_text = parameter.name in (*_TEXTS, "VALUE") and parameter.type.kind is Kind.TEXT
    return is_text and signature.name not in (*_LATER_CALLS, "WHAT", "INTERVAL", "JOBARG")


def _is_from_nowhere(query: exp.Select) -> bool:
    return not any(value for key, value in query.args.items() if key != "expressions")


def _targets(node: st.Statement) -> list[Variable]:
    if isinstance(node, st.Declare):
        return [node.variable]
    into: st.Into | None = getattr(node, "into", None)
    places = [node.target] if isinstance(node, st.Assign) else list(into.targets) if into else []
    for call in calls_of(node):
        places += (each.this for each in call.expressions if call.parameter(each).mode is not Mode.IN)
    return [read.variable for place in places if (read := place.find(Read))]
