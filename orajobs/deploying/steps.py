"""A link's translation, cut into the pieces that deploy compares with the database, each with what it is part of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from orajobs.dependencies.needs import Needs
from orajobs.grammars.source import Span
from orajobs.grammars.syntax import ddl, nodes
from orajobs.linking.job_script import Definition
from orajobs.linking.linker import Link
from orajobs.linking.target.earlier_jobs import digest
from orajobs.translator.analysis.catalog import kind_of
from orajobs.translator.postgres.dialect.names import Namespace
from orajobs.translator.postgres.dialect.text import identifier, literal
from orajobs.translator.postgres.emit.output import TranslatedScript
from orajobs.translator.typed import schema
from orajobs.translator.typed.symbols import Name

_REMARKS = re.compile(r"(?:\s+|--[^\n]*|/\*.*?\*/)*", re.DOTALL)
_NAME = r'(?:"(?:[^"]|"")*"|[^\s".(;]+)'
_ROUTINE = re.compile(rf"CREATE OR REPLACE (?:FUNCTION|PROCEDURE) ({_NAME})\.({_NAME})\(.*?\sLANGUAGE ", re.DOTALL)
_SCHEMA = re.compile(rf"(?:CREATE SCHEMA IF NOT EXISTS|COMMENT ON SCHEMA) ({_NAME})")
_SHIFT = "CALL orajobs.check_at_statement_end("
_PREPARING = ("SET ", "CALL orajobs.create_type(", "CALL orajobs.reset_package(")
_KINDS = {"PROCEDURE": "routine", "FUNCTION": "routine", "PACKAGE BODY": "package"}
RELATIONS = ("table", "view", "materialized view", "sequence")


class Subject(NamedTuple):
    """An Oracle object, as the plan lists it."""

    kind: str
    name: str
    unit: str
    """The package of a routine, or else its own name."""


@dataclass(eq=False)
class Step:
    kind: Literal["preparation", "schema", "deferral", "relation", "routine", "trigger", "definition"]
    """A preparation may be run again and again. A deferral makes a table's keys wait for the end of a statement."""
    subject: Subject
    statements: list[str] = field(default_factory=list)
    key: str = ""
    """A schema's name. For a routine, a digest of its name and parameters."""
    routine: tuple[str, str] = ("", "")
    """Its schema and name."""
    object: Name | None = None
    definition: Definition | None = None
    span: Span | None = None

    @property
    def digest(self) -> str:
        if not (definition := self.definition):
            return digest(*self.statements)
        timeless = (each.replace(literal(definition.stamp), "''") for each in self.statements)
        return digest(*timeless, definition.session, *definition.clocked.values())


def subject_of(kind: str, name: Name) -> Subject:
    return Subject(kind.lower(), str(name), str(name))


def name_of(needs: Needs) -> Name:
    return Name(needs.job.owner, needs.job.name)


class Steps:
    def __init__(self, link: Link, scripts: Sequence[TranslatedScript]) -> None:
        assert link.library.places
        self._link, self._names = link, Namespace(link.library.places.installer, (), link.library.places)
        self._subjects: dict[Span, Subject] = {}
        self._objects: dict[Subject, Name] = {}
        self._tables: dict[str, Subject] = {}
        self._definitions = {node.span: each for each in link.definitions for node in each.nodes}
        for node in (node for script in link.scripts for node in script.statements if isinstance(node, schema.Linked)):
            if isinstance(node.statement, schema.Create):
                self._note(node.statement.object, node.span)
        self._sources = defaultdict[Subject, list[str]](list)
        for source, owner in self._subjects.items():
            self._sources[owner].append(digest(source.written))
        self.all: list[Step] = []
        self.of: defaultdict[Subject, list[Step]] = defaultdict(list)
        waiting: list[tuple[str, Span | None]] = []
        for statement in (each for script in scripts for each in script.statements):
            text = statement.text[len(_match(_REMARKS, statement.text)) :]
            waiting += [(text, statement.span)] if text and not text.startswith("CALL orajobs.begin_script") else []
            # What a statement needs, such as a type or a nested subprogram, stands before it.
            if text and (subject := self._subject(statement.span)):
                for text, span in waiting:
                    self._add(self._step(text, span, subject))
                waiting = []
        self.all += (Step("preparation", Subject("", "", ""), [text]) for text, _ in waiting)

    def _add(self, step: Step) -> None:
        """A table's statements stay apart, since its foreign keys come after all the tables."""
        if step.kind in ("trigger", "definition") and self.of[step.subject]:
            self.of[step.subject][0].statements += step.statements
            return
        self.all.append(step)
        self.of[step.subject] += [step] if step.object else []

    def source_of(self, subject: Subject) -> str:
        """A digest of Oracle's text."""
        return digest(*self._sources[subject])

    def is_there(self, relation: Subject) -> bool:
        return self._link.library.existing(self._objects[relation]) is not None

    def place_of(self, relation: Name) -> tuple[str, str]:
        schema, name = self._names.relation(relation)
        return _unquoted(identifier(schema or "")), _unquoted(identifier(name))

    def defers(self, step: Step, table: Name) -> bool:
        return step.statements[0].startswith(f"{_SHIFT}{literal(self._names.of(table))}")

    def _note(self, made: schema.SchemaObject, span: Span) -> None:
        if isinstance(made, schema.Index):
            return
        subject = self._subjects[span] = self._subject_for(made)
        self._objects[subject] = made.name
        self._tables |= {span.place: subject} if isinstance(made, schema.Table) else {}
        if isinstance(made, schema.Unit) and isinstance(made.source, ddl.CreatePackage):
            for each in made.source.block.declarations:
                if isinstance(each, nodes.Routine) and each.block:
                    self._subjects[each.span] = Subject("routine", f"{made.name}.{each.name}", subject.unit)

    def _subject(self, span: Span | None) -> Subject | None:
        if span is None:
            return None
        if span in self._subjects:
            return self._subjects[span]
        if definition := self._definitions.get(span):
            return subject_of(definition.kind, definition.name)
        if span.source.file == f"<target {span.written}>":
            return Subject("routine", span.written, span.written.rpartition(".")[0])
        # The dates of a table's rows are set by statements of their own.
        return self._tables.get(span.place) if span.written.startswith("UPDATE") else None

    def _step(self, text: str, span: Span | None, subject: Subject) -> Step:
        if found := _SCHEMA.match(text):
            return Step("schema", subject, [text], key=_unquoted(found[1]))
        if (found := _ROUTINE.match(text)) and found[1] != "pg_temp":
            name = _unquoted(found[1]), _unquoted(found[2])
            return Step("routine", subject, [text], digest(found[0]), routine=name, span=span)
        if text.startswith(_SHIFT):
            return Step("deferral", subject, [text], span=span)
        if self._subject(span) is None or text.startswith(_PREPARING):
            return Step("preparation", subject, [text])
        if span and (definition := self._definitions.get(span)):
            return Step("definition", subject, [text], object=definition.name, definition=definition, span=span)
        kind: Literal["relation", "trigger"] = "trigger" if subject.kind == "trigger" else "relation"
        return Step(kind, subject, [text], object=self._objects[subject], span=span)

    def reached_by(self, needs: Needs) -> Iterator[Subject]:
        library, usage = self._link.library, needs.usage
        yield from filter(None, map(self._subject, usage.code))
        for kind, name in (*usage.units, *(("", name) for name in (*usage.relations, *usage.sequences))):
            if ("", name) in library.fetched or kind:
                found = library.get(name, kind)
                yield from filter(None, [found and self._subject_for(found)])
        for definition in self._link.definitions_of.get(needs, ()):
            yield subject_of(definition.kind, definition.name)

    def _subject_for(self, found: schema.SchemaObject) -> Subject:
        there = None if isinstance(found, schema.Unit) else self._link.library.existing(found.name)
        return subject_of(there.kind if there else _KINDS.get(kind_of(found), kind_of(found)), found.name)


def _match(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.match(text)
    return found[0] if found else ""


def _unquoted(name: str) -> str:
    """As PostgreSQL keeps it."""
    name = name[1:-1].replace('""', '"') if name.startswith('"') else name
    return name.encode()[:63].decode(errors="ignore")
