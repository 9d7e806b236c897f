"""The call of a routine that the target already has, with its arguments in the types that it wants."""

from orajobs.grammars.findings import Refusal
from orajobs.translator.postgres.dialect import storage
from orajobs.translator.postgres.dialect.names import RoutineName
from orajobs.translator.postgres.dialect.text import Lines, Verbatim, atom, bracketed
from orajobs.translator.postgres.emit.plpgsql.containers import store
from orajobs.translator.postgres.emit.scope import Scope
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed.live import LiveType
from orajobs.translator.types import Kind

_TRUTH = "1", "0"


def live_call(call: ex.LiveCall, scope: Scope) -> Lines:
    routine, result = call.routine, call.args.get("result")
    if routine.commits and (scope.is_protected or scope.catcher):
        message = f"The target's {routine} commits, which PostgreSQL does not allow under an exception handler."
        raise Refusal(message, "Drop it, so that deploy creates its own, or take its COMMIT out.")
    before: Lines = []
    after: Lines = []
    arguments, outputs = [], []

    def receiver(target: ex.Read, real: LiveType) -> str:
        name = scope.frame.hoist(f"{target.variable.name}_THERE", real.written)
        of = target.variable.type
        text = storage.read(name, of, real)
        after.extend(store(target, f"nullif({text}, '')" if of.kind is Kind.TEXT and not of.is_lob else text, scope))
        outputs.append(name)
        return name

    for value, (name, real, mode, _) in zip(call.expressions, routine.parameters, strict=False):
        label = f"the parameter {name} of {routine}"
        text = storage.written(scope.show(value), value, ex.type_of(value), real, label, _TRUTH)
        if mode != "IN":
            variable = receiver(value, real)
            before += [f"{variable} := {text};"] if mode == "INOUT" else []
            arguments += [variable] if routine.is_procedure or mode == "INOUT" else []
        else:
            arguments.append(f"{atom(text)}::{real.written}")
    if result and routine.result:
        receiver(result, routine.result)
    text = f"{RoutineName(Verbatim(routine.schema), Verbatim(routine.name))}{bracketed(arguments)}"
    if routine.is_procedure:
        return [*before, f"CALL {text};", *after]
    return [*before, f"SELECT * INTO {', '.join(outputs)} FROM {text};" if outputs else f"PERFORM {text};", *after]
