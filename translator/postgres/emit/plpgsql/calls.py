"""Calls of the script's own routines, of built-in packages, and of routines that are taken to exist."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.translator.build import read
from orajobs.translator.postgres.dialect.names import parameter_name
from orajobs.translator.postgres.dialect.text import Lines, bracketed, identifier
from orajobs.translator.postgres.emit.plpgsql.containers import assign, change_collection, passed, place, store
from orajobs.translator.postgres.emit.plpgsql.guards import exit_on_failure, guarded, settled
from orajobs.translator.postgres.emit.plpgsql.job_arguments import job_argument
from orajobs.translator.postgres.emit.plpgsql.live_calls import live_call
from orajobs.translator.postgres.emit.plpgsql.routines import declare_ahead
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.postgres.emit.sql.expressions import cast, error_field, local_name
from orajobs.translator.postgres.summary.effects import NEEDS_CONTEXT, NO_ROW, NOTHING
from orajobs.translator.postgres.summary.harmless import can_pass, can_take
from orajobs.translator.postgres.summary.summary import Summary
from orajobs.translator.postgres.tree import walk
from orajobs.translator.postgres.tree.job_sites import package_of, runs_job
from orajobs.translator.postgres.tree.nodes import HoistedCall, Invoke
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Mode, Signature, Variable
from orajobs.translator.types import Kind, Type

_ONLY_ARGUMENTS = {"DBMS_STATS": ("OWNNAME", "TABNAME"), "DBMS_MVIEW": ("LIST",), "DBMS_UTILITY": ()}
"""Packages whose other arguments only steer Oracle's own machinery."""

_FIELDS = {
    ("ARG_VALUE", Kind.TEXT): "ARG_TEXT_VALUE",
    ("ARG_VALUE", Kind.ANYDATA): "ARG_ANYDATA_VALUE",
    ("ATTR_VALUE", Kind.TEXT): "CHAR_VALUE",
    ("ATTR_VALUE", Kind.BOOLEAN): "CHAR_VALUE",
    ("ATTR_VALUE2", Kind.TEXT): "CHAR_VALUE2",
    ("ATTR_VALUE", Kind.COLLECTION): "ARGS_VALUE",
    ("ATTR_VALUE", Kind.NUMBER): "NUM_VALUE",
    ("ATTR_VALUE", Kind.ZONED): "TIMESTAMP_VALUE",
    ("ATTR_VALUE", Kind.DAY_SECOND): "INTERVAL_VALUE",
}


@dataclass
class _Arguments:
    """Prints a call's arguments, and keeps the lines that they need before and after it."""

    scope: Scope
    before: Lines = field(default_factory=list)
    after: Lines = field(default_factory=list)
    results: Lines = field(default_factory=list)
    """These run only if the call succeeded."""

    def value(self, node: exp.Expr, oracle: Type) -> str:
        scope = self.scope
        node = settled(node, "argument", self.before, scope)
        if not scope.catcher or can_pass(node, oracle) or oracle.kind is Kind.UNKNOWN:
            return passed(node, oracle, scope)
        copy = scope.frame.temporary("argument", oracle, sized=False)
        self.before += guarded(lambda scope: store(copy, passed(node, oracle, scope), scope), NEEDS_CONTEXT, scope)
        return scope.show(copy)

    def variable(self, target: exp.Expr, oracle: Type, is_read: bool, lines: Lines, apart: bool = False) -> str:
        """PL/pgSQL passes only a plain variable of the parameter's own type, and sets it whatever happens."""
        scope = self.scope
        is_plain = isinstance(target, ex.Read) and target.variable not in scope.frame.loose and not apart
        if is_plain and scope.types.is_passed_as(ex.type_of(target), oracle) and (name := place(target, scope)):
            return name
        copy = scope.frame.temporary("passed", oracle, sized=False)
        if is_read:
            effects = scope.code.effects.of_expression(target)
            effects = effects if can_pass(target, oracle) else effects.either(NEEDS_CONTEXT)
            self.before += guarded(partial(assign, copy, target), effects, scope)
        taking = NOTHING if can_take(target, oracle) else NEEDS_CONTEXT
        lines += guarded(partial(assign, target, copy), taking, scope)
        return scope.show(copy)


def _own_arguments(call: ex.RoutineCall, callee: Summary, arguments: _Arguments) -> list[str]:
    scope, parameters, texts = arguments.scope, call.signature.parameters, []
    for variable, is_changed in callee.captures:
        if is_changed:
            texts.append(arguments.variable(read(variable), variable.type, True, arguments.after))
        else:
            texts.append(passed(read(variable), variable.type, scope))
    given = [(each.position, each.this, each.args.get("named")) for each in call.expressions]
    written = {each.position: each for each in call.expressions}
    for position, each in enumerate(parameters):
        # A nested subprogram's default may read variables that only its caller has.
        default = None if position in written else each.default
        if default and (call.signature.unit is None or (scope.catcher and scope.code.effects.may_fail(default))):
            given.append((position, default, True))
    for position, node, is_named in given:
        parameter = parameters[position]
        oracle = parameter.variable.type
        if parameter.mode is not Mode.IN:
            taking = arguments.after if written[position].meta_get("by_reference") else arguments.results
            text = arguments.variable(node, oracle, parameter.mode is Mode.IN_OUT, taking, apart=bool(scope.catcher))
        elif position in written and (action := job_argument(written[position], arguments.before, scope)):
            text = action
        elif isinstance(node, exp.Null) and call.signature.packaged:
            text = cast("NULL", oracle, scope)
        else:
            text = arguments.value(node, oracle)
            # Someone may add ora2pg's version as an overload, with bigint for a NUMBER.
            text = cast(text, oracle, scope) if scope.target.names.places and oracle.kind is Kind.NUMBER else text
        texts.append(f"{parameter_name(parameter.variable.name)} => {text}" if is_named else text)
    return texts


def _built_in_call(call: ex.RoutineCall, arguments: _Arguments) -> str:
    signature, package, scope = call.signature, package_of(call.signature), arguments.scope
    if refusal := call.args.get("refusal"):
        raise refusal
    if package == "ANYDATA" and signature.result:
        return scope.show(call.expressions[0].this)
    if signature.name == "FORMAT_ERROR_STACK":
        return f"(orajobs.oracle_error({error_field('state', scope)}, {error_field('sqlerrm', scope)}) || chr(10))"
    if signature.name == "FORMAT_ERROR_BACKTRACE":
        return f"orajobs.backtrace({error_field('state', scope)}, {error_field('context', scope)})"
    if signature.result and signature.result.kind is Kind.RECORD:
        return _constructed(call, arguments)
    schema = "orajobs" if package == "STANDARD" else identifier(package)
    return f"{schema}.{identifier(signature.name)}{bracketed([*_built_in_arguments(call, arguments)])}"


def _built_in_arguments(call: ex.RoutineCall, arguments: _Arguments) -> Iterator[str]:
    signature, scope = call.signature, arguments.scope
    wanted = _ONLY_ARGUMENTS.get(package_of(signature))
    # PostgreSQL cannot tell all the positional forms of these apart.
    by_name = wanted is not None or signature.name.startswith(("CREATE_JOB", "CREATE_WINDOW", "DEFINE_"))
    for argument in call.expressions:
        parameter, node = call.parameter(argument), argument.this
        name, oracle = parameter.variable.name, parameter.variable.type
        if wanted is not None and name not in wanted:
            continue
        if parameter.mode is not Mode.IN:
            own = ex.type_of(node)
            kind = own if own.kind is oracle.kind else oracle
            text = arguments.variable(node, kind, parameter.mode is Mode.IN_OUT, arguments.results)
        elif translated := job_argument(argument, arguments.before, scope):
            text = translated
        elif oracle.kind is Kind.COLLECTION:
            text = f"to_jsonb({scope.show(node)})"
        elif isinstance(node, exp.Null) and name in ("VALUE", "ID", "LOCKHANDLE", "VAL"):
            text = cast("NULL", oracle, scope)
        else:
            text = scope.show(node)
        yield f"{identifier(name)} => {text}" if by_name or argument.args.get("named") else text


def _callee(signature: Signature, scope: Scope) -> Summary:
    callee = scope.code.effects.callee(signature)
    scope.frame.is_refused |= callee.name in scope.emitter.refusing
    return callee


def _function_call(node: ex.RoutineCall, scope: Scope) -> str:
    arguments = _Arguments(scope._replace(catcher=None))
    text = _built_in_call(node, arguments) if node.signature.built_in else _own_function(node, arguments)
    if arguments.before:
        raise Refusal("A job's action that calls a function cannot be built here.", "Assign it to a variable first.")
    return text


def _own_function(call: ex.RoutineCall, arguments: _Arguments) -> str:
    scope = arguments.scope
    callee = _callee(call.signature, scope)
    if callee.is_procedure:
        raise Refusal(f"{call.signature.name} commits or has OUT parameters, so it cannot be called from this place.")
    name, texts = callee.name, _own_arguments(call, callee, arguments)
    if scope.in_sql and NO_ROW in callee.effects.raises:
        name = name.derived("in_sql")
    if not scope.in_block:
        declare_ahead(callee, name, scope)
    return f"{name}{bracketed(texts)}"


def _constructed(call: ex.RoutineCall, arguments: _Arguments) -> str:
    """One of the scheduler's records, such as JOB_DEFINITION. A value goes in the field that has its type."""
    scope, record = arguments.scope, ex.type_of(call)
    given = {each.position: each for each in call.expressions}
    fields = {"ARG_OPERATION": "'SET'"}
    for position, parameter in enumerate(call.signature.parameters):
        name, oracle = parameter.variable.name, parameter.variable.type
        argument = given.get(position) or ex.Argument(this=parameter.default)
        text = job_argument(argument, arguments.before, scope) or scope.show(argument.this)
        if name == "ARG_RESET":
            fields["ARG_OPERATION"] = f"CASE WHEN {text} THEN 'RESET' ELSE 'SET' END"
        else:
            is_flag = oracle.kind is Kind.BOOLEAN
            fields[_FIELDS.get((name, oracle.kind), name)] = f"upper(({text})::text)" if is_flag else text
    return f"ROW{bracketed([fields.get(name, 'NULL') for name, _ in record.fields])}::{scope.types.unsized(record)}"


def _foreign_call(node: ex.ForeignCall, scope: Scope) -> str:
    if node.args.get("stubbed"):
        return "NULL"
    return scope.target.names.foreign(node.text("this").split(".")) + bracketed([*map(scope.show, node.expressions)])


def _call(node: st.Call, scope: Scope) -> Lines:
    call = node.call
    if isinstance(call, ex.Method):
        return change_collection(call, scope)
    if isinstance(call, ex.LiveCall):
        return live_call(call, scope)
    if not isinstance(call, ex.RoutineCall):
        return ["NULL;  -- stubbed" if call.args.get("stubbed") else f"CALL {scope.show(call)};"]
    if not call.signature.built_in:
        return _procedure_call(call, None, scope)
    if runs_job(call.signature) and scope.catcher:
        return _caught_run(call, scope)
    with scope.frame.nested():
        arguments = _Arguments(scope)
        text = _built_in_call(call, arguments)
    return [*arguments.before, f"CALL {text};", *arguments.results]


def _invoke(node: Invoke, scope: Scope) -> Lines:
    if not (scope.catcher or scope.code.effects.callee(node.call.signature).is_procedure):
        return store(read(node.result), _function_call(node.call, scope), scope)
    return _procedure_call(node.call, node.result, scope)


def _procedure_call(call: ex.RoutineCall, result: Variable | None, scope: Scope) -> Lines:
    """Outside any guard, the callee must hand its error back instead of raising it."""
    callee, catcher = _callee(call.signature, scope), scope.catcher
    name, texts = (callee.name.derived("try"), [catcher.failure]) if catcher else (callee.name, [])
    if result:
        texts.append(local_name(result, scope))
    with scope.frame.nested():
        arguments = _Arguments(scope)
        texts += _own_arguments(call, callee, arguments)
    check = [exit_on_failure(catcher)] if catcher else []
    return [*arguments.before, f"CALL {name}{bracketed(texts)};", *arguments.after, *check, *arguments.results]


def _caught_run(call: ex.RoutineCall, scope: Scope) -> Lines:
    assert scope.catcher
    lines: Lines = []
    given = walk.arguments(call)
    with scope.frame.nested():
        values = [given.get(position) or each.default for position, each in enumerate(call.signature.parameters)]
        texts = [scope.show(settled(value, "argument", lines, scope)) for value in values if value]
        error = ", ".join(scope.frame.hoist(name, "text") for name in ("run_state", "run_message"))
    lines.append(f"CALL orajobs.try_{call.signature.name.lower()}({', '.join(texts)}, {error});")
    return [*lines, f"{scope.catcher.failure} := orajobs.caught({error});", exit_on_failure(scope.catcher)]


PRINTERS: Printers = {
    ex.RoutineCall: _function_call,
    ex.ForeignCall: _foreign_call,
    exp.Kwarg: lambda node, scope: f"{identifier(node.this.name)} => {scope.show(node.expression)}",
    st.Call: _call,
    Invoke: _invoke,
    HoistedCall: lambda node, scope: scope.show(read(node.args["result"])),
}
