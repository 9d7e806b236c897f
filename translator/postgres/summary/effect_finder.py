"""The effects of each statement of one body.

Whatever is not known to be harmless may raise, and a statement of a kind that is not listed here may also write.
"""

from collections.abc import Iterable

from sqlglot import exp

from orajobs.translator.postgres.summary import harmless
from orajobs.translator.postgres.summary.effects import (
    AFTER_OPEN,
    AGAIN,
    ANY,
    FAILS,
    FOREIGN,
    MANY_ROWS,
    NEEDS_CONTEXT,
    NO_ROW,
    NOTHING,
    ONE_ROW,
    READS,
    WRITES,
    Effects,
    doing,
    error_key,
)
from orajobs.translator.postgres.summary.summary import Surroundings
from orajobs.translator.postgres.tree import walk
from orajobs.translator.postgres.tree.job_sites import package_of, runs_job
from orajobs.translator.postgres.tree.nodes import (
    CheckedCommit,
    Counted,
    Dynamic,
    Fail,
    HoistedCall,
    Indivisible,
    Invoke,
    NarrowReturn,
    NoTransaction,
    OpenCursor,
    Withheld,
)
from orajobs.translator.postgres.tree.walk import subtree
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import schema
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.statements import SetTransaction
from orajobs.translator.typed.symbols import ExceptionSymbol, Mode, Signature
from orajobs.translator.types import Kind

_BY_CLASS: dict[type, Effects] = {
    ex.Element: doing(raises=[ANY, NO_ROW]),
    ex.Construct: NEEDS_CONTEXT,
    ex.ErrorCode: doing("reads error"),
    ex.ErrorMessage: doing("reads error"),
    ex.Untranslatable: doing("refuses"),
    st.Refused: doing("refuses"),
    st.Rejected: doing("refuses", raises=[ANY]),
    st.Commit: doing("ends transaction"),
    st.Rollback: doing("ends transaction", "rolls back"),
    st.Return: doing("jumps"),
    st.Exit: doing("jumps"),
    st.Goto: doing("jumps"),
    st.Fetch: READS,
    st.Close: FAILS,
    st.AlterSession: FAILS,
    NarrowReturn: doing("jumps", raises=[ANY]),
    CheckedCommit: doing("ends transaction", raises=[ANY]),
    NoTransaction: READS,
    SetTransaction: doing("ends transaction"),
}


def may_be_null(bound: exp.Expr) -> bool:
    """Whether a FOR loop may raise VALUE_ERROR, as FIRST .. LAST does over an empty collection."""
    value = bound.expressions[-1] if isinstance(bound, exp.Coalesce) else bound
    return not (isinstance(value, exp.Literal) or value.args.get("method") == "COUNT")


class EffectFinder:
    def __init__(self, surroundings: Surroundings) -> None:
        self._around = surroundings
        self.callee = surroundings.callee
        self._known: dict[st.Statement, Effects] = {}

    def of(self, statement: st.Statement) -> Effects:
        effects = self._known.get(statement)
        if effects is None:
            effects = self._known[statement] = self._find(statement)
        return effects

    def of_body(self, body: Iterable[st.Statement]) -> Effects:
        effects = NOTHING
        for statement in body:
            effects = effects.then(self.of(statement))
        return effects

    def of_expression(self, node: exp.Expr) -> Effects:
        return self.of_nodes(subtree(node))

    def ask_about(self, *expressions: exp.Expr | None) -> None:
        """For those that are written with the body, but are no part of it."""
        self.of_nodes(node for each in expressions if each for node in subtree(each))

    def may_fail(self, node: exp.Expr) -> bool:
        return bool(self.of_expression(node).raises)

    def of_nodes(self, nodes: Iterable[exp.Expr]) -> Effects:
        """The order in which they are evaluated is not known, so any of them may fail after another has written."""
        effects = NOTHING
        for node in nodes:
            if (own := self._of_node(node)) is not NOTHING:
                effects = effects.then(own).either(own.then(effects))
        return effects

    def _of_node(self, node: exp.Expr) -> Effects:
        if isinstance(node, ex.RoutineCall):
            return NOTHING if isinstance(node, HoistedCall) else self.of_call(node)
        if isinstance(node, ex.LiveCall):
            return FOREIGN.without("assumes").either(doing("ends transaction") if node.routine.commits else NOTHING)
        if isinstance(node, ex.ForeignCall):
            return NOTHING if node.args.get("stubbed") else FOREIGN
        if isinstance(node, ex.Read) and node.variable.package:
            return self._around.initialisation(node.variable.package)
        if isinstance(node, exp.Table) and (relation := relation_of(node)):
            if type(relation) is schema.Relation or self._around.is_doubtful(relation.name):
                return doing("assumes", "foreign", raises=[ANY])
            is_computed = isinstance(relation, schema.View) and not all(
                map(harmless.is_harmless, subtree(relation.query.tree))
            )
            return FAILS if is_computed else NOTHING
        if isinstance(node, ex.SequenceValue) and not self._around.is_sure(node.sequence):
            return doing("assumes", raises=[ANY])
        return _BY_CLASS.get(type(node)) or (NOTHING if harmless.is_harmless(node) else FAILS)

    def of_call(self, call: ex.RoutineCall) -> Effects:
        """The call itself, from passing its arguments to taking those that come back."""
        signature = call.signature
        if signature.built_in:
            return _of_built_in(signature)
        given = walk.arguments(call)
        before = after = NOTHING
        for position, parameter in enumerate(signature.parameters):
            value, oracle = given.get(position, parameter.default), parameter.variable.type
            if value and position not in given:
                before = before.either(self.of_expression(value))
            if parameter.mode is not Mode.OUT and not harmless.can_pass(value, oracle):
                before = before.either(NEEDS_CONTEXT)
            if parameter.mode is not Mode.IN and value and not harmless.can_take(value, oracle):
                after = NEEDS_CONTEXT
        if signature.packaged and signature.unit:
            before = before.either(self._around.initialisation(signature.unit))
        effects = self.callee(signature).effects
        if effects.raises and any(each.meta_get("by_reference") for each in call.expressions):
            effects = effects.either(doing("shares"))
        passes = doing("passes error") if "reads error" in effects.traits else NOTHING
        return before.then(effects).then(after).either(passes)

    def _find(self, statement: st.Statement) -> Effects:
        _, notable, children = walk.parts(statement)
        own = self.of_nodes(notable)
        match statement:
            case st.Block():
                return self._of_block(statement)
            case Counted() | Withheld():
                return self.of(statement.statement)
            case st.If() | st.Case():
                branches = FAILS if statement.otherwise is None else self.of_body(statement.otherwise)
                for _, body in statement.branches:
                    branches = branches.either(self.of_body(body))
                return own.then(branches)
            case st.Loop() | st.ForRange() | st.ForRows() | st.Forall():
                rows = self.of(children[0]) if isinstance(statement, st.ForRows) else NOTHING
                if isinstance(statement, st.ForRange) and any(map(may_be_null, (statement.low, statement.high))):
                    rows = FAILS
                turn = own.then(self.of_body(children[isinstance(statement, st.ForRows) :]))
                return rows.then(turn).then(turn)
            case st.Atomic() | Indivisible():
                return self.of_body(children).without("shares", "jumps")._replace(late=frozenset())
            case st.Declare(variable=variable):
                is_sure = harmless.fits(statement.initial, variable.type) and not variable.not_null
                return own if is_sure else own.then(NEEDS_CONTEXT)
            case st.Assign(target=target):
                is_sure = harmless.fits(statement.value, ex.type_of(target)) and harmless.is_plain(target)
                return own if is_sure else own.then(NEEDS_CONTEXT)
            case Fail(error=error):
                return doing(raises=[error_key(ExceptionSymbol("", error.number))])
            case st.Raise(exception=exception):
                return doing(raises=[error_key(exception) if exception else AGAIN])
            case st.Query(into=into):
                own = own.either(READS).either(ONE_ROW if into and not into.bulk else NOTHING)
                own = own.either(WRITES if statement.lock else NOTHING)._replace(late=frozenset())
            case st.Change(into=into):
                own = own.either(WRITES).either(doing(raises=[MANY_ROWS]) if into else NOTHING)
                own = own.either(NEEDS_CONTEXT if _may_set_null(statement.tree) else NOTHING)
                own = own.either(self._around.triggers(statement.table))._replace(late=frozenset())
            case Dynamic():
                own = own.either(READS).either(ONE_ROW if statement.written.into else NOTHING)
                inner = self.of(statement.statement).without("jumps", "assumes", "shares", "opens")
                own = own.either(inner._replace(late=frozenset()))
            case schema.Ddl():
                own = WRITES
            case OpenCursor():
                return own.then(self.of_body(children)).then(doing("opens", "reads"))
            case Invoke():
                return own.then(self.of_call(statement.call))
            case st.Call(call=ex.RoutineCall() as call) if not call.signature.built_in:
                arguments = self.of_nodes(node for node in notable if node is not call)
                return arguments.then(self.of_call(call))
            case _:
                unlisted = NOTHING if isinstance(statement, harmless.STATEMENTS) else WRITES
                own = own.then(next(filter(None, map(_BY_CLASS.get, type(statement).__mro__)), unlisted))
        narrows = not all(harmless.takes_all(ex.type_of(target)) for target in walk.targets(statement))
        return own.either(NEEDS_CONTEXT) if narrows else own

    def _of_block(self, block: st.Block) -> Effects:
        body = self.of_body(block.body)
        handled = {error_key(exception) for handler in block.handlers for exception in handler.exceptions} - {ANY}
        if any(not handler.exceptions for handler in block.handlers):
            handled |= body.raises
        effects = Effects(body.traits, body.raises - handled, body.late - handled)
        for handler in block.handlers:
            traits, raises, late = self.of_body(handler.body).without("reads error", "passes error")
            if AGAIN in raises:
                raises, late = raises - {AGAIN} | body.raises, late - {AGAIN} | (body.raises if AGAIN in late else late)
            effects = effects.either(Effects(traits, raises, raises if body.late else late))
        if "opens" in effects.traits and not self.lends_cursors(block):
            effects = effects.without("opens")._replace(late=effects.late - {AFTER_OPEN})
        return self.of_body(block.declarations).then(effects)

    def lends_cursors(self, block: st.Block) -> bool:
        """Whether a cursor that is opened in it may be used after it."""
        inside = walk.statements(block)
        own = {each.variable for each in inside if isinstance(each, st.Declare)}
        for each in inside:
            if isinstance(each, st.Return) and each.value and ex.type_of(each.value).kind is Kind.CURSOR:
                return True
            if isinstance(each, OpenCursor | st.Call | Invoke | st.Assign) and "opens" in self.of(each).traits:
                # A call that is given no cursor has opened a package's, or an enclosing routine's.
                assigned = {variable for variable in walk.assigned(each) if variable.type.kind is Kind.CURSOR}
                if not (assigned and assigned <= own):
                    return True
        return False


def _may_set_null(change: exp.Expr) -> bool:
    relation = relation_of(change.this) if isinstance(change, exp.Update) else None
    required = {column.name for column in relation.columns if column.not_null} if relation else ()
    return any(
        each.this.name in required and not isinstance(each.expression, exp.Literal) for each in change.expressions
    )


def _of_built_in(signature: Signature) -> Effects:
    if signature.name.startswith("FORMAT_ERROR_"):
        return doing("reads error", "needs context")
    if runs_job(signature):
        return doing("ends transaction", "reads", "writes", raises=[ANY, NO_ROW, MANY_ROWS])
    changes_job = package_of(signature) in ("DBMS_JOB", "DBMS_IJOB") and not signature.result
    if signature.commits or changes_job or signature.name == "REQUEST":
        return WRITES
    if signature.name == "RAISE_APPLICATION_ERROR":
        return FAILS
    return NOTHING if harmless.is_harmless_routine(signature) else doing(raises=[ANY, NO_ROW])
