"""A routine that the target already has keeps Oracle's heading, and its body only calls the one that is there."""

from functools import cache

from orajobs.grammars.findings import Code
from orajobs.grammars.source import Source, Span
from orajobs.translator import build, types
from orajobs.translator.analysis.scope import Compilation
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.expressions import LiveCall, typed
from orajobs.translator.typed.live import LiveRoutine, holds
from orajobs.translator.typed.symbols import Mode, Signature, Variable


def adapter_of(signature: Signature, compilation: Compilation, span: Span | None = None) -> st.Routine | None:
    """None if the target has no routine of its name. One that is only declared has no `span` of its own."""
    library = compilation.environment.library
    namesakes = library.stand_ins(signature.path) if library and signature.unit else []
    if not namesakes:
        return None
    name = ".".join(signature.path)
    span = span or _place(name, signature.overload)
    result = Variable("RESULT", signature.result) if signature.result else None
    body: list[st.Statement] = []
    for routine in namesakes:
        if (variables := _variables(signature, result, routine)) is not None:
            returned = build.read(result) if result and routine.result else None
            arguments = [*map(build.read, variables)]
            call = LiveCall(this=name, expressions=arguments, stubbed=False, routine=routine, signature=signature)
            call.set("result", returned)
            body = [st.Call(typed(call, types.UNKNOWN), span=span)]
            body += [st.Return(build.read(result), span=span)] if result else []
            break
    else:
        message = f"The target has {namesakes[0]}, whose parameters or result do not fit those of {name}."
        compilation.report(Code.MISFIT, span, message, "Change it to fit, or drop it so that deploy creates its own.")
        body = [st.Refused(compilation.findings[-1], span=span)]
    declared = (st.Declare(result, span=span),) if result else ()
    return st.Routine(signature, st.Block(declared, tuple(body), span=span), span=span)


def is_adapter(routine: st.Routine) -> bool:
    return any(isinstance(each, st.Call) and isinstance(each.call, LiveCall) for each in routine.block.body[:1])


@cache
def _place(name: str, overload: int) -> Span:
    """The same each time that its package is analysed."""
    return Span.whole(Source(f"<target {name}>", name, overload + 1))


def _variables(signature: Signature, result: Variable | None, routine: LiveRoutine) -> list[Variable] | None:
    """The one for each of its parameters, if they fit. Later ones that have defaults may be left out."""
    wanted = [(each.variable, each.mode) for each in signature.parameters]
    if result and not routine.result:
        is_first = routine.is_procedure and [each.name for each in routine.parameters[:1]] == ["result"]
        wanted.insert(0 if is_first else len(wanted), (result, Mode.OUT))
    elif result and routine.result and not holds(routine.result, result.type):
        return None
    spare = routine.parameters[len(wanted) :]
    if len(wanted) > len(routine.parameters) or any(each.default is None or each.mode != "IN" for each in spare):
        return None
    for (variable, mode), parameter in zip(wanted, routine.parameters, strict=False):
        if not holds(parameter.type, variable.type) or (parameter.mode != "INOUT" and parameter.mode != mode.name):
            return None
    return [variable for variable, _ in wanted]
