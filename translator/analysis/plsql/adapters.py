"""A routine that the target already has keeps Oracle's heading, and its body only calls the one that is there."""

from functools import cache
from typing import NamedTuple

from orajobs.grammars.findings import Code
from orajobs.grammars.source import Source, Span
from orajobs.translator import build, types
from orajobs.translator.analysis.scope import Compilation
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.expressions import LiveCall, typed
from orajobs.translator.typed.live import LiveRoutine, distance, holds
from orajobs.translator.typed.symbols import Mode, Signature, Variable


class _Fit(NamedTuple):
    misses: tuple[bool, int, int]
    """In names, in the number of parameters, and in types."""
    routine: LiveRoutine
    variables: list[Variable]
    """The one for each of its parameters."""


def adapter_of(signature: Signature, compilation: Compilation, span: Span | None = None) -> st.Routine | None:
    """None if the target has no routine of its name. One that is only declared has no `span` of its own."""
    library = compilation.environment.library
    namesakes = library.stand_ins(signature.path) if library and signature.unit else []
    if not namesakes:
        return None
    name = ".".join(signature.path)
    span = span or _place(name, signature.overload)
    result = Variable("RESULT", signature.result) if signature.result else None
    body: list[st.Statement]
    if fitting := [found for each in namesakes if (found := _fit(signature, result, each))]:
        _, routine, variables = min(fitting, key=lambda each: each.misses)
        arguments = [*map(build.read, variables)]
        call = LiveCall(this=name, expressions=arguments, stubbed=False, routine=routine, signature=signature)
        call.set("result", build.read(result) if result and routine.result else None)
        body = [st.Call(typed(call, types.UNKNOWN), span=span)]
        body += [st.Return(build.read(result), span=span)] if result else []
    else:
        kinds = {each.type.kind for each in (result, *(each.variable for each in signature.parameters)) if each}
        code, why = Code.MISFIT, f"whose parameters or result do not fit those of {name}"
        if kinds & {types.Kind.RECORD, types.Kind.COLLECTION}:
            code, why = Code.UNSUPPORTED, f"to which the records or collections of {name} cannot be passed"
        hint = "Change it to fit, or drop it so that deploy creates its own."
        compilation.report(code, span, f"The target has {namesakes[0]}, {why}.", hint)
        body = [st.Refused(compilation.findings[-1], span=span)]
    declared = (st.Declare(result, span=span),) if result else ()
    return st.Routine(signature, st.Block(declared, tuple(body), span=span), span=span)


def is_adapter(routine: st.Routine) -> bool:
    return any(isinstance(each, st.Call) and isinstance(each.call, LiveCall) for each in routine.block.body[:1])


@cache
def _place(name: str, overload: int) -> Span:
    """The same each time that its package is analysed."""
    return Span.whole(Source(f"<target {name}>", name, overload + 1))


def _fit(signature: Signature, result: Variable | None, routine: LiveRoutine) -> _Fit | None:
    """Parameters go by their names where those agree, and else by their places. The last may be left to defaults."""
    wanted = [(each.variable, each.mode) for each in signature.parameters]
    names = [each.name.upper() for each in routine.parameters]
    if is_named := all(variable.name.upper() in names for variable, _ in wanted):
        wanted.sort(key=lambda each: names.index(each[0].name.upper()))
    if result and not routine.result:
        wanted.insert(0 if routine.is_procedure and names[:1] == ["RESULT"] else len(wanted), (result, Mode.OUT))
    elif result and routine.result and not holds(routine.result, result.type):
        return None
    spare = routine.parameters[len(wanted) :]
    if len(wanted) > len(routine.parameters) or any(each.default is None or each.mode != "IN" for each in spare):
        return None
    far = 0
    for (variable, mode), parameter in zip(wanted, routine.parameters, strict=False):
        is_anothers = is_named and variable is not result and parameter.name.upper() != variable.name.upper()
        if is_anothers or not holds(parameter.type, variable.type) or parameter.mode not in ("INOUT", mode.name):
            return None
        far += distance(parameter.type, variable.type)
    return _Fit((not is_named, len(spare), far), routine, [variable for variable, _ in wanted])
