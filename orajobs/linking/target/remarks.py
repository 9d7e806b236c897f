"""What a person should know about a job's meeting with the objects that the target has."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from sqlglot import exp

from orajobs.dependencies.needs import Needs
from orajobs.grammars.findings import Code, Finding
from orajobs.grammars.source import Span
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.places import spelling
from orajobs.translator.postgres.dialect.storage import real_scale
from orajobs.translator.typed.live import LiveRelation
from orajobs.translator.typed.schema import Table, Unit
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.symbols import Name

_CONVERTED_TYPES = ("bool", "uuid")
_CONSTRAINT = re.compile(
    r'\b(?:ENABLE|DISABLE|DROP|MODIFY)\s+(?:\w*VALIDATE\s+)?CONSTRAINT\s+"?([\w$#]+)', re.IGNORECASE
)
_FRACTION = re.compile(r"\d\.\d|\w\s*/\s*\w|\bAVG\b")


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
            span = usage.reached.get(path)
            if span and "AUTONOMOUS_TRANSACTION" in span.written.upper():
                message += " Oracle's is autonomous, so check that this one's work outlasts a ROLLBACK too."
            yield Code.ON_TARGET.at(span, message, hint)
    yield from _tables(needs, library, theirs)
    yield from _altered(needs, library, theirs)
    if usage.computed:
        yield from _computed_names(needs, [library.get(name) for name in theirs])


def _span_of(name: Name, library: TargetCatalog) -> Span | None:
    return fetched.history.definition.span if (fetched := library.fetched.get(("", name))) else None


def _tables(needs: Needs, library: TargetCatalog, theirs: Mapping[Name, LiveRelation]) -> Iterator[Finding]:
    usage, unscripted = needs.usage, defaultdict[str, list[Name]](list)
    for name in usage.relations:
        table, span = library.get(name), _span_of(name, library)
        if name in theirs and theirs[name].kind == "view" and not library.is_from_target(("", name)):
            message = (
                f"The target has the view {theirs[name]}, which deploy did not write. It is used in place of {name}."
            )
            yield Code.ON_TARGET.at(span, message, "To have the input's instead, drop it.")
        elif isinstance(table, Table) and table.materializes and table.refreshes_on_commit:
            read = (each.name for each in map(relation_of, table.materializes.tree.find_all(exp.Table)) if each)
            for each in dict.fromkeys(theirs[each] for each in read if each in theirs):
                message = f"{name} is refreshed ON COMMIT by a trigger on {each}, which fires for every program."
                yield Code.ON_TARGET.at(span, message, "If that is not wanted, make it ON DEMAND in the input.")
        for column in table.columns if isinstance(table, Table) and name in theirs else ():
            unscripted[column.name] += [name] if column.invisible else []
    for column_name, tables in unscripted.items():
        if filled := next((each for each in tables if tables[1:] and "INSERT" in usage.written.get(each, ())), None):
            message = f"The input lacks the column {column_name} of {filled}, so a * does not copy it there."
            yield Code.APPROXIMATION.at(_span_of(filled, library), message, "Add the tables' present definitions.")


def _altered(needs: Needs, library: TargetCatalog, theirs: Mapping[Name, LiveRelation]) -> Iterator[Finding]:
    """What a job's DDL or its refresh needs of a table, besides its columns."""
    usage, span = needs.usage, needs.job.span
    named = {name.upper() for text in usage.literals for name in _CONSTRAINT.findall(text)}
    for name, found in theirs.items():
        shape = library.source.final_table(name) if named else None
        for key in shape.table.constraints if shape else ():
            if key.name in named and not spelling(key.name, found.constraints):
                message = f"{needs.job.name} names the constraint {key.name}, which the target's {found} lacks."
                yield Code.MISFIT.at(span, message, "Add it, or give it that name with RENAME CONSTRAINT.")
    for written, kind in usage.missing.items():
        if kind == "materialized view" and (table := library.existing(Name(*written.split(".", 1)))):
            message = f"{needs.job.name} refreshes {written}, and the target's {table} is a {table.kind}."
            yield Code.MISFIT.at(span, message, "Drop it, so that deploy creates the materialized view.")


def _computed_names(needs: Needs, tables: list[object]) -> Iterator[Finding]:
    """SQL whose table is computed takes its columns to be as the translation would have made them."""
    texts = [text.upper() for text in needs.usage.literals if re.search(r"\w\W+\w", text)]
    words = {word for text in texts for word in re.findall(r"[\w$#]+", text)}
    stores, has_fraction = not words.isdisjoint(("INSERT", "SET", "VALUES")), any(map(_FRACTION.search, texts))
    span, hint = next(iter(needs.usage.computed))[0], "Write a statement for each table, with its name."
    for column in (column for table in tables if isinstance(table, Table) for column in table.columns):
        if not (column.stored and (real := column.stored.column)):
            continue
        about = f"A table's name is computed here, and may be {column.stored.table}. Its column {real.name}"
        kept = real_scale(real.type)
        if column.name in words and (real.name != column.name.lower() or real.type.base in _CONVERTED_TYPES):
            message = f"{about} ({real.type.written}) is then not reached in the spelling and type that it has."
            yield Code.UNSUPPORTED.at(span, message, hint)
        elif stores and kept is not None and (column.type.scale is None or column.type.scale > kept):
            code = Code.UNSUPPORTED if has_fraction else Code.APPROXIMATION
            yield code.at(span, f"{about} is {real.type.written}, which rounds what Oracle would keep.", hint)
