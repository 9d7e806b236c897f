"""What a person should know about a job's meeting with the objects that the target has."""

import re
from collections.abc import Iterator

from orajobs.dependencies.needs import Needs
from orajobs.grammars.findings import Code, Finding
from orajobs.grammars.source import Span
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.typed.schema import Relation, Table, Unit
from orajobs.translator.typed.symbols import Name

_CONVERTED_TYPES = ("bool", "uuid")


def remarks_on(needs: Needs, library: TargetCatalog) -> Iterator[Finding]:
    usage = needs.usage
    there = {name: found for name in (*usage.relations, *usage.sequences) if (found := library.existing(name))}
    theirs = {name: found for name, found in there.items() if not found.is_deployed}
    for name in (each for each in (*usage.relations, *usage.sequences) if each not in there and each.owner != "SYS"):
        span = _span_of(name, library)
        if not library.places.relation(name) and (strays := library.places.strays(name)):
            message = f"The target has {strays[0]}, which may be {name}, in a schema where that was not looked for."
            hint = f"If so, pass --schema {name.owner}={strays[0].schema}. If not, name the right schema in that way."
            yield Code.MISFIT.at(span or needs.job.span, message, hint)
        elif span and name in usage.sequences and theirs:
            message = f"The target lacks the sequence {name}, so it is created as the input leaves it."
            yield Code.ON_TARGET.at(span, message, "Before a job runs, move it past the values that Oracle has given.")
    for kind, name in usage.units:
        if isinstance(unit := library.get(name, kind), Unit) and unit.table in theirs:
            message = f"The trigger {name} goes on {theirs[unit.table]}, where it fires for every program."
            hint = "If the target does its work in another way, take it out of the input."
            yield Code.ON_TARGET.at(unit.source.span, message, hint)
    for routine, signature in usage.stand_ins.items():
        assert signature.unit
        if not library.is_from_target(("PACKAGE BODY" if signature.packaged else "", signature.unit)):
            path = ".".join(signature.path)
            message = f"The target has {routine}, which deploy did not write. It is used in place of {path}."
            hint = "To have the input's instead, drop it."
            hint += " It does not see the variables of the translated package." * signature.packaged
            yield Code.ON_TARGET.at(usage.reached.get(path), message, hint)
    if usage.computed:
        yield from _computed_names(needs, [library.get(name) for name in theirs])


def _span_of(name: Name, library: TargetCatalog) -> Span | None:
    return fetched.history.definition.span if (fetched := library.fetched.get(("", name))) else None


def _computed_names(needs: Needs, tables: list[object]) -> Iterator[Finding]:
    """SQL whose table is computed names its columns as the translation would have made them."""
    texts = [text.upper() for text in needs.usage.literals if re.search(r"\w\s+\w", text)]
    words = {word for text in texts for word in re.findall(r"[\w$#]+", text)}
    for table in (each for each in tables if isinstance(each, Table)):
        if not any(re.search(rf"\b(?:FROM|UPDATE|INTO|JOIN)\s+\S*\b{re.escape(table.name.name)}\b", t) for t in texts):
            yield from _odd_columns(table, words, next(iter(needs.usage.computed))[0])


def _odd_columns(table: Relation, words: set[str], span: Span) -> Iterator[Finding]:
    for column in table.columns:
        real = column.stored and column.stored.column
        is_odd = real and (real.name != column.name.lower() or real.type.base in _CONVERTED_TYPES)
        if column.stored and real and is_odd and column.name in words:
            message = (
                f"A table's name is computed here, and may be {column.stored.table}. Its column {real.name}"
                f" ({real.type.written}) is then not reached in the spelling and type that it has."
            )
            yield Code.UNSUPPORTED.at(span, message, "Write a statement for each table, with its name.")
