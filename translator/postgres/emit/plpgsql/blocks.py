"""Blocks: their declarations and handlers."""

from collections.abc import Sequence
from dataclasses import dataclass

from orajobs.translator.postgres.dialect import errors, text
from orajobs.translator.postgres.dialect.lengths import fitted
from orajobs.translator.postgres.dialect.text import Lines, begin_end, identifier, indented, labelled
from orajobs.translator.postgres.emit.plpgsql.guards import body, caught
from orajobs.translator.postgres.emit.scope import Attempt, Printers, Scope
from orajobs.translator.postgres.lower.nodes import BeforeUndone, Clause, Handled
from orajobs.translator.postgres.summary.effects import NOTHING, doing
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Variable


def block_lines(
    block: st.Block, scope: Scope, outermost: bool = False, opening: Sequence[str] = (), closing: Sequence[str] = ()
) -> Lines:
    """The outermost block also declares the translation's own variables, and has `opening` and `closing` lines."""
    label, scope = block.label and identifier(block.label), scope._replace(labels=(*scope.labels, block.label))
    with scope.frame.nested():
        declarations = [line for each in block.declarations for line in _declaration(each, scope)]
        if isinstance(block, Handled):
            form = _Handlers(block, scope, label, declarations)
            lines, handlers = form.lines()
            label = form.label
        else:
            lines, handlers = body(block.body, scope), []
    if handlers and (opening or closing):
        lines, handlers = begin_end(lines, handlers), []
    if outermost:
        declarations[:0] = [f"{name} {declared};" for name, declared in scope.frame.hoisted.items()]
    return labelled(label, begin_end([*opening, *lines, *closing], handlers, declarations))


def _declaration(node: st.Statement, scope: Scope) -> Lines:
    if isinstance(node, st.Routine):
        scope.frame.subprograms.append(node)
        return []
    assert isinstance(node, st.Declare)
    variable = node.variable
    scope.emitter.section.span = node.span
    initial = fitted(scope.show(node.initial), variable.type, node.initial) if node.initial else empty_value(variable)
    declared = ("CONSTANT " if variable.constant and node.initial else "") + scope.types.sized(variable.type)
    name = scope.frame.declare(variable)
    lines = [*text.comments(node.comments), f"{name} {declared}{f' := {initial}' if initial else ''};"]
    if scope.frame.has_unknown_columns and variable in scope.frame.qualified:
        scope.frame.qualified_names[variable] = scope.frame.reserve(f"{variable.name}_VARIABLE")
        lines.append(f"{scope.frame.qualified_names[variable]} ALIAS FOR {name};")
    return lines


def empty_value(variable: Variable) -> str | None:
    """An associative array is never NULL."""
    return "'{}'" if variable.type.index else None


@dataclass
class _Handlers:
    """The statements and handlers of one block, which may give it a label and add to its declarations."""

    block: Handled
    scope: Scope
    label: str | None
    declarations: Lines
    _failure: str = ""

    def lines(self) -> tuple[Lines, Lines]:
        """What goes after BEGIN, and the EXCEPTION part if the block itself can have one."""
        block, scope = self.block, self.scope
        if block.form == "whole":
            return self._native([])
        if block.form == "attempt":
            work = attempted(block.body, Attempt(scope.frame.reserve("attempt"), self.failure), scope)
            return work + self._choice([], scope._replace(in_native_handler=False)), []
        before = body(block.before, scope)
        if block.skips_after:
            self.label = self.label or scope.frame.reserve("done")
        work, handlers = self._native([f"EXIT {self.label};"] if block.skips_after else [])
        return [*before, *begin_end(work or ["NULL;"], handlers), *body(block.after, scope)], []

    @property
    def failure(self) -> str:
        if not self._failure:
            self._failure = self.scope.frame.reserve("failure")
            self.declarations.append(f"{self._failure} orajobs.failure;")
        return self._failure

    def _native(self, afterwards: Lines) -> tuple[Lines, Lines]:
        block, clauses, scope = self.block, self.block.clauses, self.scope._replace(in_native_handler=True)
        work = body(block.body, self.scope._replace(is_protected=True))
        seen = block.effects.either(doing("needs context") if block.wants_backtrace else NOTHING)
        is_deployed = scope.target.names.places is not None
        if not all(errors.condition(each, is_deployed) for clause in clauses for each in clause.exceptions):
            chosen = [*caught(self.failure, seen), *self._choice(afterwards, scope)]
            return work, ["EXCEPTION WHEN OTHERS THEN", *indented(chosen)]
        lines = []
        for clause in clauses:
            steps = caught(self.failure, seen) if clause.keeps_error else []
            steps += self._handler(clause, afterwards, scope)
            conditions = " OR ".join(errors.condition(each) or "" for each in clause.exceptions) or "OTHERS"
            remark = "" if all(map(errors.condition_name, clause.exceptions)) else _remark(clause)
            lines += [f"WHEN {conditions} THEN{remark}", *indented(steps)]
        if (outer := scope.catcher) and clauses[-1].exceptions:
            lines += ["WHEN OTHERS THEN", *indented([*caught(outer.failure, block.effects), f"EXIT {outer.label};"])]
        return work, ["EXCEPTION", *indented(lines)]

    def _choice(self, afterwards: Lines, scope: Scope) -> Lines:
        """The handlers as an IF over the error that was kept."""
        failure, clauses = self.failure, self.block.clauses
        lines: Lines = []
        for clause in clauses:
            test = " OR ".join(errors.matches(each, failure) for each in clause.exceptions)
            lines.append(f"{'ELSIF' if lines else 'IF'} {test or f'{failure}.state IS NOT NULL'} THEN{_remark(clause)}")
            lines += indented(self._handler(clause, afterwards, scope))
        if clauses[-1].exceptions:
            lines += [f"ELSIF {failure}.state IS NOT NULL THEN", *indented(pass_on(failure, scope))]
        return [*lines, "END IF;"]

    def _handler(self, clause: Clause, afterwards: Lines, scope: Scope) -> Lines:
        lines = body(clause.body, scope._replace(failure=self._failure))
        if clause.passes_error:
            ending = [] if clause.leaves else ["CALL orajobs.handling(NULL);"]
            lines = [f"CALL orajobs.handling({self.failure});", *lines, *ending]
        return lines if clause.leaves else lines + afterwards


def attempted(statements: st.Body, attempt: Attempt, scope: Scope) -> Lines:
    return labelled(attempt.label, begin_end(body(statements, scope._replace(attempt=attempt))))


def _before_undone(node: BeforeUndone, scope: Scope) -> Lines:
    stop = "PERFORM orajobs.unsupported('a handler failed before its ROLLBACK TO: ' || SQLERRM);"
    return begin_end(body(node.body, scope), [f"EXCEPTION WHEN OTHERS THEN {stop}"])


def pass_on(failure: str, scope: Scope) -> Lines:
    """Raises the error that a variable holds."""
    if scope.catcher:
        return [f"{scope.catcher.failure} := {failure};", f"EXIT {scope.catcher.label};"]
    anew = f"RAISE USING ERRCODE = {failure}.state, MESSAGE = {failure}.sqlerrm;"
    return ["RAISE;" if scope.in_native_handler else anew]


def _remark(clause: Clause) -> str:
    """Oracle's names for the errors that it catches."""
    names = " or ".join(each.name.lower() for each in clause.exceptions)
    return f"  {' '.join(text.commented(names))}" if names else ""


PRINTERS: Printers = {st.Block: block_lines, BeforeUndone: _before_undone}
