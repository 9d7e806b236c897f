"""Types procedures and functions: their signatures, and what surrounds their blocks."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Refusal
from orajobs.grammars.syntax import nodes
from orajobs.translator import build
from orajobs.translator.analysis.errors import pls, within_plsql
from orajobs.translator.analysis.expressions import expressions
from orajobs.translator.analysis.names.datatypes import parameter_type
from orajobs.translator.analysis.plsql.adapters import adapter_of
from orajobs.translator.analysis.plsql.pipelined_functions import pipelined
from orajobs.translator.analysis.scope import Scope
from orajobs.translator.typed.statements import Assign, Block, Body, Rejected, Return, Routine, Statement
from orajobs.translator.typed.symbols import Mode, Name, Parameter, Signature, Variable
from orajobs.translator.types import Type

TypeBlock = Callable[[nodes.Block, Scope], Block]
"""Types a block whose declarations go in the given scope."""


def declare_routine(node: nodes.Routine, scope: Scope, unit: Name | None) -> Signature:
    """The signature, which is the one already in the scope if a specification or forward declaration gave it."""
    parameters = parameters_of(node.parameters, scope)
    result = parameter_type(node.result, scope) if node.result else None
    known = scope.symbols.get(node.name)
    if isinstance(known, Refusal):
        raise known
    overloads = known if isinstance(known, list) else []
    for signature in overloads:
        if _header(signature.parameters, signature.result) == _header(parameters, result):
            return signature
    signature = Signature(node.name, parameters, result, unit, packaged=bool(scope.package), overload=len(overloads))
    scope.symbols[node.name] = [*overloads, signature]
    return signature


def _header(parameters: Iterable[Parameter], result: Type | None) -> object:
    return [(each.variable.name, each.variable.type.name) for each in parameters], result and result.name


def parameters_of(written: Iterable[nodes.Parameter], scope: Scope) -> tuple[Parameter, ...]:
    parameters = []
    for node in written:
        of, mode = parameter_type(node.type, scope), Mode[node.mode.replace(" ", "_")]
        default = expressions.value_as(node.default, of, scope) if node.default else None
        parameters.append(Parameter(Variable(node.name, of, constant=mode is Mode.IN), mode, default))
    return tuple(parameters)


def with_parameters(parameters: Iterable[Parameter], label: str, scope: Scope) -> Scope:
    inner = scope.nested(label)
    inner.symbols.update((each.variable.name, each.variable) for each in parameters)
    return inner


def routine(node: nodes.Routine, signature: Signature, scope: Scope, block_in: TypeBlock) -> Routine:
    assert node.block
    compilation, at = scope.compilation, scope.compilation.at(node)
    if compilation.environment.is_stubbed(signature.path):
        # What its body lacks must not keep the rest of its package from compiling.
        result = build.null(signature.result) if signature.result else None
        return _stand_in(signature, Return(result, span=at["span"]))
    if adapter := adapter_of(signature, compilation, at["span"]):
        return adapter
    inner = with_parameters(signature.parameters, node.name, scope)
    inner.routine, inner.jumps = signature, frozenset()
    analyse = partial(_routine_block, node.block, signature, inner, block_in)
    if "PIPELINED" in node.options and signature.result:
        analyse = partial(pipelined, signature.result, inner, analyse)
    try:
        return Routine(signature, isolated(analyse, node, scope) if signature.unit else analyse(), **at)
    except Refusal as refusal:
        return _stand_in(signature, compilation.refused(refusal, node))


def _routine_block(node: nodes.Block, signature: Signature, scope: Scope, block_in: TypeBlock) -> Block:
    """An OUT parameter of a record type starts with the defaults of its fields."""
    block = block_in(node, scope)
    outputs = (each.variable for each in signature.parameters if each.mode is Mode.OUT)
    defaults = [
        Assign(build.read(each), initial, span=block.span) for each in outputs if (initial := build.initial(each.type))
    ]
    return replace(block, body=(*defaults, *block.body)) if defaults else block


def isolated(analyse: Callable[[], Block], node: nodes.Node, scope: Scope) -> Block:
    """In linked code, a block that does not compile fails when it is reached, and takes nothing else with it."""
    compilation, known = scope.compilation, len(scope.compilation.missing)
    if not compilation.environment.library:
        return analyse()
    try:
        block = analyse()
        if compilation.missing[known:] and not compilation.environment.assume_existing:
            raise compilation.missing[known].error
        return block
    except Refusal as refusal:
        failing: Statement = compilation.refused(refusal, node)
    except OracleError as error:
        failing = Rejected(within_plsql(error), span=node.span)
        code = Code.MISSING_OBJECT if error.missing else Code.ORACLE_ERROR
        compilation.report(code, error.span or node.span, str(within_plsql(error)), error.hint)
    return Block((), (failing,), span=node.span)


def _stand_in(signature: Signature, statement: Statement) -> Routine:
    return Routine(signature, Block((), (statement,), span=statement.span), span=statement.span)


def undefined_routines(declared: Body, scope: Scope, block: nodes.Block) -> Body:
    """A routine that was announced needs a body. If that may have been unreadable, calls of it are refused."""
    defined = {each.signature for each in declared if isinstance(each, Routine)}
    announced = (each for symbol in scope.symbols.values() if isinstance(symbol, list) for each in symbol)
    undefined = [signature for signature in announced if signature not in defined]
    if not undefined or (scope.package and scope.compilation.environment.library):
        return tuple(filter(None, (adapter_of(signature, scope.compilation) for signature in undefined)))
    if scope.unreadable is None:
        number = 323 if scope.package else 328
        raise pls(number, f"subprogram '{undefined[0].name}' is declared, so its body must be defined")
    refused = scope.compilation.refused(scope.unreadable, block)
    return tuple(_stand_in(signature, refused) for signature in undefined)
