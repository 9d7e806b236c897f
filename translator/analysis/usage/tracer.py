"""What a job's action calls, reads and lacks, through every routine, view, constraint and trigger that it reaches."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from sqlglot import exp

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Finding
from orajobs.grammars.lexer.skimming import paths_in, without_comments
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax import ddl, nodes
from orajobs.grammars.template_holes import HOLE
from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.analysis.errors import within_plsql
from orajobs.translator.analysis.plsql.units import Compiled
from orajobs.translator.analysis.usage.direct_references import DirectUsage, direct_usage
from orajobs.translator.analysis.usage.text_references import TextTracer, TextUsage
from orajobs.translator.typed import schema
from orajobs.translator.typed import statements as typed
from orajobs.translator.typed.live import LiveRoutine
from orajobs.translator.typed.schema import Relation, Table, Unit, View
from orajobs.translator.typed.symbols import Name, Signature, Variable

_NOWHERE = Span.whole(Source("", ""))
_EVERY_EVENT = ("INSERT", "UPDATE", "DELETE")


@dataclass(slots=True)
class Usage:
    """Each dict is a set in order of discovery. Names have their owners, except those of Oracle's own packages."""

    calls: dict[str, None] = field(default_factory=dict)
    reached: dict[str, Span] = field(default_factory=dict)
    """The stored routines, triggers and views among what it uses, with their places."""
    code: dict[Span, None] = field(default_factory=dict)
    """Those places, each overload's, and the packages' other declarations that it needs."""
    units: dict[tuple[str, Name], None] = field(default_factory=dict)
    relations: dict[Name, None] = field(default_factory=dict)
    written: dict[Name, set[str]] = field(default_factory=dict)
    locked: set[Name] = field(default_factory=set)
    """The tables that it selects FOR UPDATE."""
    sequences: dict[Name, None] = field(default_factory=dict)
    missing: dict[str, str] = field(default_factory=dict)
    """The names of objects that are not in the input, with their kinds: table, routine, sequence..."""
    problems: dict[Finding, None] = field(default_factory=dict)
    """The statements reached that are refused, and the code that does not compile."""
    dormant: set[Finding] = field(default_factory=set)
    """What is refused in the defaults and checks of its tables. Only a change of rows meets that."""
    computed: dict[tuple[Span, str], None] = field(default_factory=dict)
    """Where a name is known only at run time, with a regular expression for it."""
    literals: set[str] = field(default_factory=set)
    scheduled: dict[str, bool] = field(default_factory=dict)
    """The bare names of the scheduler's objects that it relies on, each with whether it runs it."""
    stand_ins: dict[LiveRoutine, Signature] = field(default_factory=dict)
    """The target's own routines that it calls, with those whose places they take."""

    @property
    def reads_dictionary(self) -> bool:
        return any(name.owner == "SYS" and name.name != "DUAL" for name in self.relations)


def usage_of(analyzer: Analyzer, action: str, user: str, variables: Sequence[Variable], span: Span) -> Usage:
    """For a stored procedure job the action is `name;`, or `name(NULL, NULL);` if it has arguments."""
    tracer = Tracer(analyzer, TextTracer(analyzer))
    tracer.action(action, user, variables, span)
    return tracer.finish()


class Tracer:
    """Is given one job's actions, and follows them."""

    def __init__(self, analyzer: Analyzer, texts: TextTracer, follows_jobs: bool = True) -> None:
        """`follows_jobs` takes in the actions of the jobs that the code makes."""
        self._follows_jobs = follows_jobs
        self.usage = Usage()
        self._analyzer = analyzer
        self._environment = analyzer.environment
        self._units = analyzer.units
        self._texts = texts
        self._seen: set[object] = set()
        self._pending: list[typed.Statement] = []
        self._roots: list[tuple[typed.Statement, str]] = []
        self._callers: dict[typed.Statement, list[typed.Statement]] = {}
        self._with_texts: list[typed.Statement] = []
        self._made: set[str] = set()
        self._dropped: set[str] = set()

    def action(self, text: str, user: str, variables: Sequence[Variable], span: Span) -> None:
        compiled = self._analyzer.compiled_action(text, user, variables, span)
        self.usage.missing.update((each.name, each.kind) for each in compiled.compilation.missing)
        self._declarations_named(text, None)
        if block := self._result(compiled):
            self.statement(block, user)

    def statement(self, root: typed.Statement, user: str) -> None:
        self._roots.append((root, user))
        self._pending.append(root)

    def object(self, found: schema.SchemaObject, events: Iterable[str] = ()) -> None:
        if isinstance(found, Relation):
            self._relation(found, events)
        elif isinstance(found, schema.Sequence):
            self.usage.sequences[found.name] = None
        elif isinstance(found, Unit) and found.kind in ("PROCEDURE", "FUNCTION"):
            self._reach(str(found.name), self._definition(found.name))

    def member(self, package: Name, name: str) -> None:
        """Each overload of a package's routine."""
        if isinstance(found := self._definition(package), typed.Package):
            for routine in (each for key, each in _routines(found).items() if key[0] == name):
                self._call(routine.signature)

    def finish(self) -> Usage:
        """More may be given to it afterwards."""
        while self._pending:
            # Tracing adds to the list.
            for statement in self._pending:
                self._trace(statement)
            self._pending.clear()
            leading = set(self._with_texts)
            for statement in (callers := list(leading)):
                callers += (fresh := [each for each in self._callers.get(statement, ()) if each not in leading])
                leading.update(fresh)
            for root, user in list(self._roots):
                if root in leading and self._is_new((root, len(leading))):
                    for text in self._texts.follow(root, user, leading, self._routine):
                        if self._is_new(text) and (self._follows_jobs or not text.is_action):
                            self._take_text(text)
        for name in self._made - self._dropped:
            self.usage.missing.pop(name, None)
        self.usage.scheduled = {name: runs for name, runs in self.usage.scheduled.items() if name not in self._made}
        return self.usage

    def _is_new(self, what: Any) -> bool:
        size = len(self._seen)
        self._seen.add(what)
        return len(self._seen) > size

    def _result(self, compiled: Compiled[Any]) -> Any:
        if error := compiled.error:
            self.usage.problems[(within_plsql(error) if isinstance(error, OracleError) else error).finding()] = None
        return compiled.result

    def _trace(self, root: typed.Statement) -> None:
        usage, direct = self.usage, direct_usage(root)
        self._take_direct(direct, root)
        usage.problems.update(dict.fromkeys([*direct.problems, *direct.unevaluable]))
        if direct.has_texts:
            self._with_texts.append(root)

    def _take_direct(self, direct: DirectUsage, root: typed.Statement) -> None:
        usage = self.usage
        usage.literals.update(direct.literals)
        usage.calls.update(dict.fromkeys(direct.foreign))
        usage.locked.update(direct.locked)
        usage.stand_ins.update(direct.stand_ins)
        usage.missing.update((name, "routine") for name, stub in direct.foreign.items() if not (stub or HOLE in name))
        for name in direct.sequences:
            usage.sequences[name] = None
            if not (name.name.startswith("ISEQ$$") or HOLE in str(name) or self._environment.visible(("", name), True)):
                usage.missing[str(name)] = "sequence"
        for relation in direct.relations:
            self._relation(relation, ())
        for name, events in direct.changes:
            if isinstance(found := self._environment.visible(("", name), deferred=True), Table):
                self._relation(found, events)
        for signature in direct.calls:
            if callee := self._call(signature):
                self._callers.setdefault(callee, []).append(root)

    def _take_text(self, text: TextUsage) -> None:
        usage = self.usage
        usage.missing.update(text.missing)
        usage.problems.update(dict.fromkeys(text.problems))
        usage.computed.update(((text.span, pattern), None) for pattern in text.patterns)
        usage.scheduled |= {name: runs or usage.scheduled.get(name, False) for name, runs in text.scheduled.items()}
        self._made.update(text.made)
        self._dropped.update(text.missing if text.drops and text.missing.keys().isdisjoint(self._made) else ())
        for found, writes in text.objects:
            self.object(found, _EVERY_EVENT if writes else ())
        if text.statement:
            self._declarations_named(text.text, None)
            self.statement(text.statement, text.user)

    # Tables and views

    def _relation(self, relation: Relation, events: Iterable[str]) -> None:
        usage, name = self.usage, relation.name
        if HOLE in str(name):
            return
        if name not in usage.relations:
            usage.relations[name] = None
            if type(relation) is Relation:
                usage.missing[str(name)] = "table"
            elif query := relation.query if isinstance(relation, View) else getattr(relation, "materializes", None):
                self._reach(str(name), query)
            if isinstance(relation, Table):
                rules = self._rules(relation)
                self._take_direct(direct_usage(rules), rules)
                usage.dormant.update(direct_usage(rules).unevaluable)
        fresh = set(events) - usage.written.get(name, set())
        if fresh and isinstance(relation, Table):
            usage.written.setdefault(name, set()).update(fresh)
            if fresh & {"INSERT", "UPDATE"}:
                usage.problems.update(dict.fromkeys(direct_usage(self._rules(relation)).unevaluable))
            for unit in self._environment.catalog.attached(name):
                if isinstance(unit, Unit) and unit.enabled and fresh.intersection(getattr(unit.source, "events", ())):
                    usage.units["TRIGGER", unit.name] = None
                    compiled = self._units.compiled(unit)
                    self._note_missing(compiled, unit.source.span)
                    if self._reach(str(unit.name), trigger := self._result(compiled)):
                        self._roots.append((trigger, unit.name.owner))

    def _rules(self, table: Table) -> typed.Statement:
        indexes = (each for each in self._environment.catalog.attached(table.name) if isinstance(each, schema.Index))
        return _rules(table, tuple(index for index in indexes if index.unique))

    # Stored code

    def _call(self, signature: Signature) -> typed.Routine | None:
        unit = signature.unit
        assert unit
        holder = unit.name if signature.built_in else str(unit)
        name = f"{holder}.{signature.name}".removeprefix("STANDARD.") if signature.packaged else holder
        self.usage.calls[name] = None
        if signature.built_in:
            return None
        routine = self._routine(signature)
        if routine:
            self._reach(name, routine)
        elif finding := self._environment.catalog.refused.get(("PACKAGE BODY", unit)):
            self.usage.problems[finding] = None
        elif signature.packaged and not self._environment.visible(("PACKAGE BODY", unit), deferred=True):
            self.usage.missing[str(unit)] = "package body"
        elif self._definition(unit):
            self.usage.missing[name] = "routine"
        return routine

    def _routine(self, signature: Signature) -> typed.Routine | None:
        found = signature.unit and self._definition(signature.unit)
        if isinstance(found, typed.Package):
            return _routines(found).get((signature.name, signature.overload))
        return found if isinstance(found, typed.Routine) else None

    def _definition(self, name: Name) -> Any:
        """Using a package runs its initialisation."""
        unit = self._environment.visible(("", name), deferred=True)
        if not isinstance(unit, Unit):
            return None
        compiled = self._units.compiled(unit)
        if self._is_new(compiled):
            self.usage.units["", name] = None
            found = self._result(compiled)
            if isinstance(found, typed.Package):
                for statement in _initialisation(found):
                    self._declared(name, statement.span)
                    self.statement(statement, name.owner)
            else:
                self._note_missing(compiled, unit.source.span)
        return compiled.result

    def _reach(self, name: str, statement: typed.Statement | None) -> bool:
        if not (statement and self._is_new(statement)):
            return False
        self.usage.reached.setdefault(name, statement.span)
        self._pending.append(statement)
        signature = statement.signature if isinstance(statement, typed.Routine) else None
        self._declared(signature.unit if signature and signature.packaged else None, statement.span)
        return True

    def _declared(self, package: Name | None, span: Span) -> None:
        """Takes in a piece of code, with the variables, types and cursors that it names."""
        if span in self.usage.code:
            return
        self.usage.code[span] = None
        for unit in self._parts(package):
            if unit.kind == "PACKAGE":
                self._note_missing(self._units.compiled_interface(unit), span)
                self._note_missing(self._units.compiled(unit), span)
        self._declarations_named(span, package)

    def _declarations_named(self, code: Span | str, own: Name | None) -> None:
        for path in _paths(code):
            if own:
                self.declaration(own, path[0])
            for at in range(min(len(path) - 1, 2)):
                if package := self._package_named(path[: at + 1]):
                    self.declaration(package, path[at + 1])

    def _package_named(self, path: tuple[str, ...]) -> Name | None:
        """It is among those that analysis has already fetched, so that a mere word in a string fetches nothing."""
        packages = self._analyzer.catalog.packages(path[-1])
        return next((name for name in packages if path[:-1] in ((), (name.owner,))), None)

    def declaration(self, package: Name, name: str) -> None:
        for unit in self._parts(package):
            for span in _declarations(unit.source).get(name, ()):
                if span not in self.usage.code and isinstance(found := self._definition(package), typed.Package):
                    self._declared(package, span)
                    self._pending += _typed_at(found).get(span, ())

    def _parts(self, package: Name | None) -> list[Unit]:
        found = (self._environment.visible((kind, package), deferred=True) for kind in ("", "PACKAGE BODY") if package)
        return [unit for unit in found if isinstance(unit, Unit)]

    def _note_missing(self, compiled: Compiled[Any], span: Span) -> None:
        for each in compiled.compilation.missing:
            if span.holds(each.error.span) if each.error.span else not isinstance(compiled.result, typed.Package):
                self.usage.missing[each.name] = each.kind


@lru_cache(maxsize=10_000)
def _paths(code: Span | str) -> list[tuple[str, ...]]:
    return sorted(paths_in(without_comments(code.written if isinstance(code, Span) else code)))


@lru_cache(maxsize=1000)
def _declarations(source: ddl.Create) -> dict[str, list[Span]]:
    """A package's declarations other than its routines, by name."""
    found: dict[str, list[Span]] = {}
    for node in source.block.declarations if isinstance(source, ddl.CreatePackage) else ():
        if not isinstance(node, nodes.Routine | nodes.Pragma) and (name := getattr(node, "name", None)):
            found.setdefault(name, []).append(node.span)
    return found


@lru_cache(maxsize=1000)
def _typed_at(package: typed.Package) -> dict[Span, list[typed.Statement]]:
    found: dict[Span, list[typed.Statement]] = {}
    for each in package.block.declarations:
        found.setdefault(each.span, []).append(each)
    return found


@lru_cache(maxsize=1000)
def _routines(package: typed.Package) -> dict[tuple[str, int], typed.Routine]:
    routines = (each for each in package.block.declarations if isinstance(each, typed.Routine))
    return {(each.signature.name, each.signature.overload): each for each in routines}


@lru_cache(maxsize=1000)
def _initialisation(package: typed.Package) -> list[typed.Statement]:
    """Its statements, and the variables whose first values come from stored code."""
    block = package.block
    variables = (each for each in block.declarations if isinstance(each, typed.Declare) and not each.variable.constant)
    calling = [each for each in variables if any(call.unit == package.name for call in direct_usage(each).calls)]
    return [*calling, *block.body, *(each for handler in block.handlers for each in handler.body)]


@lru_cache(maxsize=10_000)
def _rules(table: Table, indexes: tuple[schema.Index, ...]) -> typed.Statement:
    """A stand-in statement that holds the expressions of a table's columns, checks and unique indexes."""
    parts: list[exp.Expr | None] = [key for index in indexes for key in index.keys]
    parts += [part for column in table.columns for part in (column.default, column.computed)]
    parts += [constraint.condition for constraint in table.constraints if constraint.enabled]
    return typed.Open(exp.Null(), tuple(filter(None, parts)), span=_NOWHERE)
