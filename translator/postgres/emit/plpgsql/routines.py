"""Procedures, functions and anonymous blocks, and the forms of them that their callers need."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from orajobs.grammars.findings import Refusal
from orajobs.translator.postgres.dialect import text
from orajobs.translator.postgres.dialect.names import RoutineName, parameter_name
from orajobs.translator.postgres.dialect.text import Lines, bracketed, identifier, literal, short_code
from orajobs.translator.postgres.dialect.types import is_assumed
from orajobs.translator.postgres.emit.output import PostgresStatement
from orajobs.translator.postgres.emit.plpgsql.blocks import block_lines, empty_value
from orajobs.translator.postgres.emit.plpgsql.containers import passed
from orajobs.translator.postgres.emit.plpgsql.guards import guarded, refused
from orajobs.translator.postgres.emit.scope import Attempt, Emitter, Scope
from orajobs.translator.postgres.lower.code_unit import CodeUnit, Form
from orajobs.translator.postgres.summary.effects import NEEDS_CONTEXT, doing
from orajobs.translator.postgres.summary.endings import may_end
from orajobs.translator.postgres.summary.summary import Summary
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Mode, Variable

_NO_RESULT = "RAISE function_executed_no_return_statement;"


def printed(
    block: st.Block,
    scope: Scope,
    opening: Sequence[str] = (),
    closing: Sequence[str] = (),
    emptying: Sequence[str] = (),
) -> Lines:
    """The outermost block, lowered. Code that hands back its errors leaves them in `failure`."""
    frame, emitter = scope.frame, scope.emitter
    if scope.code.hands_back:
        block = replace(block, label=block.label or frame.reserve("attempt").upper())
        attempt = Attempt(identifier(block.label or ""), "failure")
        scope = scope._replace(attempt=attempt, catcher=attempt)
    opening = guarded(lambda _: list(opening), NEEDS_CONTEXT, scope) if opening else []
    try:
        lines = block_lines(block, scope, True, [*opening, *emptying], closing)
    except Refusal as refusal:
        lines = text.begin_end(refused(refusal.finding(emitter.section.span), block.span, scope))
    for routine in frame.subprograms:
        code = scope.code.inner[routine]
        if routine not in emitter.section.before:
            emitter.section.before[routine] = emitter.written(partial(definitions, code, routine, ()))
        frame.is_refused |= bool(code.summary and code.summary.name in emitter.refusing)
    return lines


def source(lines: Lines, scope: Scope) -> str:
    # As on Oracle, a column wins over a variable of its name.
    option = ["#variable_conflict use_column"] if scope.frame.has_unknown_columns else []
    return text.dollar_quoted("\n".join(["", *option, *lines, ""]))


def anonymous(block: st.Block, scope: Scope, given: Mapping[Variable, str]) -> str:
    """A block for the library to run, in which the variables `given` have those names."""
    for variable, name in given.items():
        scope.frame.adopt(variable, name, "action" if name.isidentifier() else None)
    if scope.code.hands_back:
        scope.frame.reserve("failure")
    lines = printed(block, scope)
    if len(lines) == 3 and "\n" not in lines[1] and "--" not in lines[1]:
        return f"BEGIN {lines[1].strip()} END"
    return "\n".join(lines).removesuffix(";")


def create(name: RoutineName, parameters: Sequence[str], result: str | None, code: str, options: str = "") -> str:
    kind, returns = ("FUNCTION", f" RETURNS {result}") if result else ("PROCEDURE", "")
    return f"CREATE OR REPLACE {kind} {name}{bracketed(parameters)}{returns}\nLANGUAGE plpgsql{options} AS {code};"


def definitions(
    code: CodeUnit, routine: st.Routine, opening: Sequence[str], emitter: Emitter
) -> Iterator[PostgresStatement]:
    form, signature = emitter.forms[code], routine.signature
    if signature.unit and not signature.packaged:
        emitter.require_schema(emitter.target.names.schema_of(signature.unit))
    if form.twin:
        twin = replace(routine, signature=replace(signature, unit=None))
        emitter.section.before[form.twin] = emitter.written(partial(definitions, form.twin, twin, opening))
        routine, opening = replace(routine, comments=()), ()
    summary = form.code.summary
    assert summary
    writer = _Writer(summary, form, opening, emitter)
    if form.code.block.autonomous:
        texts = writer.autonomous()
    else:
        texts = writer.handing_back() if "hands back errors" in form.needs else [writer.plain()]
    if "gives NULL for no data" in form.needs and not summary.is_procedure:
        texts.append(writer.for_sql())
    texts[0] = "\n".join([*text.comments(routine.comments), texts[0]])
    kinds = (signature.result, *(each.variable.type for each in signature.parameters))
    may_fail = any(each and is_assumed(each) for each in kinds)
    return (PostgresStatement(each, routine.span, may_fail) for each in texts)


def declare_ahead(callee: Summary, name: RoutineName, scope: Scope) -> None:
    """On Oracle a view or a default needs only the specification of a function, whose body may come later."""
    result = callee.signature.result
    if callee.has_body and result and callee.key not in scope.target.routines:
        header = _header(callee, scope.emitter.scope(replace(scope.code, hands_back=False)))
        scope.emitter.require_stand_in(name, header.declared, scope.types.unsized(result))


class _Header(NamedTuple):
    scope: Scope
    """With the parameters in it."""
    declared: list[str]
    names: list[str]
    emptying: Lines
    """The lines that empty the parameters which are only OUT."""


def _header(callee: Summary, scope: Scope) -> _Header:
    frame, types = scope.frame, scope.types
    declared, names, emptying = [], [], []
    for parameter in callee.signature.parameters:
        frame.adopt(parameter.variable, parameter_name(parameter.variable.name), identifier(callee.name.name))
    if callee.signature.result and (scope.code.hands_back or callee.is_procedure):
        names.append(frame.reserve("result"))
        declared.append(f"INOUT {names[0]} {types.unsized(callee.signature.result)}")
        scope = scope._replace(result=names[0])
    for variable, is_changed in callee.captures:
        names.append(frame.declare(variable))
        declared.append(f"{'INOUT ' if is_changed else ''}{names[-1]} {types.unsized(variable.type)}")
    # Once a parameter has a default, PostgreSQL wants one for each of the rest.
    has_defaults = False
    for parameter in callee.signature.parameters:
        variable, default = parameter.variable, parameter.default if callee.signature.unit else None
        has_defaults |= default is not None
        mode = {Mode.IN: "", Mode.IN_OUT: "INOUT ", Mode.OUT: "INOUT " if has_defaults else "OUT "}[parameter.mode]
        names.append(frame.names[variable])
        value = passed(default, variable.type, scope) if default else "NULL"
        declaration = f"{mode}{names[-1]} {types.unsized(variable.type)}"
        declared.append(f"{declaration} DEFAULT {value}" if has_defaults else declaration)
        if parameter.mode is Mode.OUT and (has_defaults or empty_value(variable)):
            emptying.append(f"{names[-1]} := {empty_value(variable) or 'NULL'};")
    return _Header(scope, declared, names, emptying)


@dataclass(frozen=True, slots=True)
class _Writer:
    """One routine, and the ways of writing it."""

    summary: Summary
    form: Form
    opening: Sequence[str]
    emitter: Emitter

    def _scope(self, hands_back: bool = False) -> Scope:
        return self.emitter.scope(replace(self.form.code, hands_back=hands_back))

    def _result(self, scope: Scope) -> str | None:
        result = self.summary.signature.result
        return scope.types.unsized(result) if result and not self.summary.is_procedure else None

    def _code(self, header: _Header) -> str:
        scope, closing = header.scope, []
        if scope.result and may_end(scope.code.block):
            closing = ["failure := orajobs.caught('2F005', '');" if scope.code.hands_back else _NO_RESULT]
        code = source(printed(self.form.lowered, scope, self.opening, closing, header.emptying), scope)
        if scope.frame.is_refused:
            self.emitter.refusing.add(self.summary.name)
        return code

    def plain(self) -> str:
        header = _header(self.summary, self._scope())
        return create(self.summary.name, header.declared, self._result(header.scope), self._code(header))

    def handing_back(self) -> list[str]:
        """The work moves to a twin that sets `failure` instead of raising, which callers under a handler call."""
        name, twin = self.summary.name, self.summary.name.derived("try")
        scope, declared, names, _ = header = _header(replace(self.summary, name=twin), self._scope(hands_back=True))
        scope.frame.reserve("failure")
        working = create(twin, ["INOUT failure orajobs.failure", *declared], None, self._code(header))
        steps = [f"CALL {twin}{bracketed(['failure', *names])};", "CALL orajobs.reraise(failure);"]
        variables = ["failure orajobs.failure;"]
        if result := self._result(scope):
            steps.append(f"RETURN {names[0]};")
            variables.append(f"{names[0]} {result};")
        return [working, create(name, declared[1:] if result else declared, result, short_code(steps, (), variables))]

    def for_sql(self) -> str:
        """SQL takes a function's NO_DATA_FOUND for NULL."""
        name = self.summary.name
        scope, declared, names, _ = _header(self.summary, self._scope())
        handler = ["EXCEPTION WHEN no_data_found THEN", *text.indented(["RETURN NULL;"])]
        code = short_code([f"RETURN {name}{bracketed(names)};"], handler)
        return create(name.derived("in_sql"), declared, self._result(scope), code)

    def autonomous(self) -> list[str]:
        """The work moves to a procedure that is called over a connection of its own."""
        callee, scope = self.summary, self._scope()
        remote = replace(callee, name=callee.name.derived("autonomous"), effects=doing("ends transaction"))
        result, (_, declared, names, _) = self._result(scope), _header(callee, scope)
        parameters = [(callee.signature.result, True)] if callee.signature.result else []
        parameters += [(variable.type, is_changed) for variable, is_changed in callee.captures]
        parameters += [(each.variable.type, each.mode is not Mode.IN) for each in callee.signature.parameters]
        names = ["result", *names] if result else names
        types = [scope.types.unsized(oracle) for oracle, _ in parameters]
        call = f"CALL {remote.name}({', '.join(f'%L::{each}' for each in types)})"
        sending = f"{literal(self.emitter.dblink or '')}, format{bracketed([literal(call), *names])}"
        if outputs := [at for at, (_, is_out) in enumerate(parameters) if is_out]:
            columns = ", ".join(f"{names[at]} {types[at]}" for at in outputs)
            steps = [f"SELECT * INTO STRICT answer FROM dblink({sending}) AS given({columns});"]
            steps += [f"{names[at]} := answer.{names[at]};" for at in outputs]
            steps += ["RETURN result;"] if result else []
            code = short_code(steps, declarations=["answer record;", *([f"result {result};"] if result else [])])
        else:
            code = short_code([f"PERFORM dblink_exec({sending});"])
        return [replace(self, summary=remote).plain(), create(callee.name, declared, result, code)]
