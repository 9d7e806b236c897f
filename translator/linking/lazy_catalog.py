"""A catalog that takes each object from the index when it is first named, in its final shape."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Finding, Findings, Refusal
from orajobs.grammars.lexer.lexemes import STRING
from orajobs.grammars.lexer.skimming import paths_in, tables_written, without_comments
from orajobs.grammars.limits import Limits
from orajobs.grammars.syntax import ddl, nodes
from orajobs.grammars.syntax.nodes import ErrorNode
from orajobs.translator.analysis.catalog import Catalog, Key, key_for, with_columns_renamed
from orajobs.translator.analysis.ddl.definitions import definition
from orajobs.translator.analysis.ddl.tables import sequence_with
from orajobs.translator.analysis.errors import refusal_of
from orajobs.translator.analysis.plsql.units import Units, attempt
from orajobs.translator.analysis.scope import Compilation, Scope
from orajobs.translator.linking.earlier_versions import EarlierVersions
from orajobs.translator.linking.final_table import FinalTable, final_table_of
from orajobs.translator.linking.history import History, history_of
from orajobs.translator.linking.index import Entry, Index
from orajobs.translator.linking.lazy_parser import LazyParser
from orajobs.translator.linking.partial_packages import PartialPackage
from orajobs.translator.typed import schema
from orajobs.translator.typed.schema import SchemaObject, Table, Unit, View
from orajobs.translator.typed.statements import Query
from orajobs.translator.typed.symbols import Name

_CHANGES_SHAPE = re.compile(r"\b(?:ADD|MODIFY|RENAME|DROP|UNUSED)\b(?!\s+(?:SUB)?PARTITION)", re.IGNORECASE)
_ASKS_SERVER = ("SELECT", "USER", "SYS_CONTEXT", "SYSDATE", "SYSTIMESTAMP", "INTO", "ORA_DATABASE_NAME")
_ACCESS = re.compile(r"\bREAD\s+(ONLY|WRITE)\b", re.IGNORECASE)
_EVENT = re.compile(r"\b(INSERT|UPDATE|DELETE)\b|\bON\b", re.IGNORECASE)


@dataclass(eq=False)
class Fetched:
    """What is known of an object besides its definition."""

    history: History
    findings: list[Finding] = field(default_factory=list)
    missing: dict[str, str] = field(default_factory=dict)
    shape: FinalTable | None = None
    rows: Query | None = None
    """The first rows of CREATE TABLE AS and of a materialized view."""


class Executed(NamedTuple):
    """The dynamic SQL of a block."""

    texts: list[str]
    failure: Finding | None
    """The first statement that could not be run, after which some may be missing."""


class LazyCatalog(Catalog):
    units: Units
    """Set by whoever analyses with it."""

    def __init__(
        self, index: Index, limits: Limits, findings: Findings, executed: Callable[[nodes.Node, str], Executed]
    ) -> None:
        """`executed` gives the dynamic SQL of a block, when it is run in some schema."""
        super().__init__()
        self.index = index
        self.reader = LazyParser(limits, findings, self._specifications)
        self.past = EarlierVersions(index, self.reader, self.history)
        self.fetched: dict[Key, Fetched] = {}
        self.executed = executed
        self._runs: dict[Entry, Executed] = {}
        self._histories: dict[Key, History | None] = {}
        self._packages: dict[Name, PartialPackage | None] = {}
        self._expected: set[object] = set()
        self._standing: dict[Key, SchemaObject] = {}

    def history(self, key: Key) -> History | None:
        if key not in self._histories:
            known = self.index.history.get(key)
            if not key[0] and (not known or any(each.head.kind == "TABLE" for each in known)):
                for block in [each for each in self.index.computing if key[1].name in each.words]:
                    self.index.add_computed(block, self._run(block).texts)
            entries = [each for each in self.index.history.get(key, ()) if self._applies(each) is not False]
            self._histories[key] = history_of(entries, self._columns)
        return self._histories[key]

    def _run(self, block: Entry) -> Executed:
        if block not in self._runs:
            self._runs[block] = self.executed(self.reader.node(block), block.context.schema)
        return self._runs[block]

    def _applies(self, entry: Entry) -> bool | None:
        """None if it stands under a condition that only the server can decide."""
        if not (block := entry.conditional_in):
            return True
        if not block.words.isdisjoint(_ASKS_SERVER):
            return None
        texts, failure = self._run(block)
        return None if failure else any(text.strip().startswith(entry.span.written) for text in texts)

    def _doubts(self, name: Name, history: History) -> Iterator[Finding]:
        for each in (each for each in (history.definition, *history.changes) if self._applies(each) is None):
            message = f"This DDL on {name} stands under a condition, which is taken to hold."
            yield Code.APPROXIMATION.at(each.span, message, "If it does not, take the DDL out.")
        for block, (texts, failure) in self._runs.items():
            if failure and name.name in block.words and history.definition.head.kind == "TABLE":
                names_it = re.compile(rf"\b{re.escape(name.name)}\b", re.IGNORECASE).search
                strings = (each[0] for each in re.finditer(STRING, block.code))
                if any(map(names_it, strings)) and not any(map(names_it, texts)):
                    message = f"What this block may do to the shape of {name} is left out: {failure.message}"
                    yield Code.LEFT_OUT.at(block.span, message, "Add the table's definition as it now is.")

    def get(self, name: Name, kind: str = "") -> SchemaObject | None:
        key = key_for(kind, name)
        if key in self._standing:
            return self._standing[key]
        if key not in self._objects and key not in self.fetched:
            if self._is_package(name) and key[0] in ("", "PACKAGE BODY"):
                self._grow({name: []})
            elif history := self.history(key):
                self._fetch(key, history)
        return self._objects.get(key)

    def meant(self, name: Name) -> SchemaObject | None:
        """The object of that name, or the one that a synonym of that name stands for."""
        found = self.get(name)
        return self.get(found.target) if isinstance(found, schema.Synonym) else found

    def attached(self, table: Name) -> list[schema.Index | Unit]:
        if ("attached", table) not in self._expected:
            self._expected.add(("attached", table))
            own = self.history(("", table))
            is_live = own and not own.definition.role.is_aside
            names = (table.name, *self.index.aliases.get(table.name, ()))
            for kind, name in (key for each in names for key in self.index.attached.get(each, ())):
                # A test's trigger is no part of a live table.
                if (history := self.history((kind, name))) and not (is_live and history.definition.role.is_aside):
                    self.get(name, kind)
        return super().attached(table)

    def takes(self, statement: schema.Ddl) -> bool:
        is_new = isinstance(statement, schema.Create) and not self.index.history.get(("", statement.object.name))
        return isinstance(statement, schema.Truncate) or is_new

    @contextmanager
    def as_before(self, block: Entry) -> Iterator[None]:
        """Scripts make helpers, call them, and drop or replace them."""
        outer, units = self._standing, dict[Key, SchemaObject]()
        for entry in self.past.superseded(block) if block.head.verb == "BLOCK" else ():
            self.expect(entry.code)
            define = partial(self._define, entry.name, Fetched(History(entry, [], -1, None)))
            if unit := attempt(Compilation(self.units, entry.name.owner), define, entry.span).result:
                units[key_for(entry.head.kind, entry.name)] = unit
        self._standing = units
        self.version += units != outer
        try:
            yield
        finally:
            self._standing = outer
            self.version += units != outer

    # Packages. They grow ahead of analysis, by what texts name, so that each is analysed few times.

    def expect(self, *codes: str) -> None:
        self._grow({}, map(without_comments, codes))

    def _grow(self, wanted: dict[Name, list[str]], texts: Iterable[str] = ()) -> None:
        pending, grown = list(texts), dict[PartialPackage, None]()
        while wanted or pending:
            for name, members in wanted.items():
                is_new = name not in self._packages
                if package := self._package(name):
                    added = package.want(*members, *(package.initialisation() if is_new else ()))
                    pending += added
                    grown |= {package: None} if added or is_new else {}
            wanted, texts, pending = {}, pending, []
            for text in texts:
                for path in paths_in(text) - self._expected:
                    self._expected.add(path)
                    pending += self._follow(path, wanted)
                for table in tables_written(text):
                    pending += self._codes(self.index.attached.get(table, ()))
        for package in grown:
            for unit in package.units():
                self._put(unit)
        self.version += bool(grown)

    def _follow(self, path: tuple[str, ...], wanted: dict[Name, list[str]]) -> Iterator[str]:
        for at, word in enumerate(path[:2]):
            for key in self._through_synonyms(word):
                if self._is_package(key[1]):
                    if path[at + 1 :]:
                        wanted.setdefault(key[1], []).append(path[at + 1])
                else:
                    yield from self._codes([key])

    def _through_synonyms(self, word: str) -> list[Key]:
        keys = list(self.index.named.get(word, ()))
        for key in keys:
            history = self.history(key)
            if history and history.definition.head.kind == "SYNONYM" and (target := history.definition.head.other):
                keys += (each for each in self.index.named.get(target.name, ()) if each not in keys)
        return keys

    def _codes(self, keys: Iterable[Key]) -> Iterator[str]:
        for key in keys:
            if key not in self._expected and (history := self.history(key)):
                self._expected.add(key)
                if history.definition.head.kind not in ("TABLE", "INDEX", "SEQUENCE", "SYNONYM"):
                    yield history.definition.code

    def _is_package(self, name: Name) -> bool:
        history = self.history(("", name))
        if history is None and not self.index.history.get(("", name)):
            history = self.history(("PACKAGE BODY", name))
        return bool(history and history.definition.head.kind.startswith("PACKAGE"))

    def _package(self, name: Name) -> PartialPackage | None:
        if name not in self._packages:
            parts = {}
            for key in (("", name), ("PACKAGE BODY", name)):
                if history := self.history(key):
                    self.fetched[key] = Fetched(history, [*filter(None, [history.conflict])])
                    members = self.reader.members(history.definition)
                    if isinstance(members, ErrorNode):
                        self.refused[key] = members.finding
                    else:
                        parts[history.definition] = members
            self._packages[name] = PartialPackage(name, parts) if parts and ("", name) not in self.refused else None
        return self._packages[name]

    def _specifications(self, name: str) -> Iterator[Entry]:
        for key in self.index.named.get(name, ()):
            if (history := self.history(key)) and history.definition.head.kind == "PACKAGE":
                yield history.definition

    # Other objects

    def _columns(self, entry: Entry) -> set[str]:
        """Or a package's routines."""
        if entry.head.kind.startswith("PACKAGE"):
            return set(re.findall(r'\b(?:PROCEDURE|FUNCTION)\s+"?([\w$#]+)', entry.code.upper()))
        if entry.head.verb == "RENAME":
            made = (each for each in self.index.history.get(("", entry.name), ()) if each.head.verb == "CREATE")
            entry = next(reversed([each for each in made if each.position < entry.position]), entry)
        node = self.reader.node(entry)
        return {column.name for column in node.columns} if isinstance(node, ddl.CreateTable) else set()

    def _fetch(self, key: Key, history: History) -> None:
        entry = history.definition
        fetched = self.fetched[key] = Fetched(history, [*filter(None, [history.conflict])])
        fetched.findings += self._doubts(key[1], history)
        self.expect(entry.code)
        compilation = Compilation(self.units, key[1].owner if key[1].owner != "PUBLIC" else entry.context.schema)
        compiled = attempt(compilation, lambda scope: self._define(key[1], fetched, scope), entry.span)
        fetched.findings += compilation.findings
        fetched.missing = {each.name: each.kind for each in compilation.missing}
        if compiled.result:
            self._put(compiled.result)
        elif compiled.error:
            self.refused[key] = finding = compiled.error.finding(entry.span)
            if key[0] == "TRIGGER" and entry.head.other:
                self._put(_failing_trigger(entry, finding))

    def _define(self, name: Name, fetched: Fetched, scope: Scope) -> SchemaObject:
        history = fetched.history
        entry = history.definition
        node = self.reader.node(entry)
        if isinstance(node, ErrorNode):
            raise refusal_of(node)
        if isinstance(node, ddl.Rename):
            return self._renamed(entry, name, fetched, scope)
        if not isinstance(node, ddl.Create):
            raise Refusal(f"{name} has a definition that means nothing away from Oracle.")
        changes = [(each, self.reader.node(each)) for each in history.changes if each.head.verb == "ALTER"]
        keys: tuple[ddl.Constraint, ...] = ()
        if isinstance(node, ddl.CreateTable):
            node, keys = replace(node, constraints=(), if_not_exists=False), node.constraints
        elif isinstance(node, ddl.CreateIndex) and (table := self.final_table(entry.qualified(node.table))):
            renamed = {old: new for old, new in table.renamed.items() if new}
            node = replace(node, keys=tuple(with_columns_renamed(each, renamed) for each in node.keys))
        elif isinstance(node, ddl.CreateMaterializedView) and node.prebuilt:
            message = f"{name} is empty until it is refreshed: the rows of its prebuilt table are left out."
            fetched.findings.append(Code.LEFT_OUT.at(entry.span, message, "Refresh it after the load."))
        created = definition(node, scope)
        assert isinstance(created, schema.Create)
        made, fetched.rows = created.object, created.rows
        if isinstance(made, Table):
            return self._shaped(made, [*((entry, key) for key in keys), *changes], fetched, scope)
        if isinstance(made, View) and any(kind == "TRIGGER" for kind, _ in self.index.attached.get(name.name, ())):
            return replace(made, restriction="INSTEAD OF")
        if isinstance(made, Unit) and made.table:
            return replace(made, enabled=made.enabled if (switch := self.past.switch(name)) is None else switch)
        for _, change in changes:
            if isinstance(change, ddl.AlterSequence) and isinstance(made, schema.Sequence):
                made = sequence_with(made, change.options, new=False)
            elif isinstance(change, ddl.RenameIndex):
                made = replace(made, name=made.name._replace(name=change.new))
        return made

    def final_table(self, name: Name) -> FinalTable | None:
        self.get(name)
        return fetched.shape if (fetched := self.fetched.get(("", name))) else None

    def _shaped(self, table: Table, changes: list[tuple[Entry, nodes.Node]], fetched: Fetched, scope: Scope) -> Table:
        steps: list[tuple[Entry, nodes.Node]] = []
        for entry, node in changes:
            if isinstance(node, ddl.AlterTable):
                # A constraint may be written before its column.
                steps += ((entry, each) for each in sorted(node.changes, key=lambda c: isinstance(c, ddl.Constraint)))
            elif isinstance(node, ddl.Constraint):
                steps.append((entry, node))
            elif isinstance(node, ErrorNode) and _CHANGES_SHAPE.search(entry.code):
                message = f"This change of {table.name} is left out: {node.finding.message}"
                fetched.findings.append(Code.LEFT_OUT.at(entry.span, message, node.finding.hint))
        access = [(found[1].upper(), node) for entry, node in changes if (found := _ACCESS.search(entry.code))]
        if access and access[-1][0] == "ONLY" and isinstance(last := access[-1][1], ErrorNode):
            fetched.findings.append(last.finding)
        fetched.shape = final_table_of(table, steps, scope)
        return fetched.shape.lenient

    def _renamed(self, entry: Entry, name: Name, fetched: Fetched, scope: Scope) -> SchemaObject:
        """The object as it was under its old name, until then."""
        until = [each for each in self.index.history.get(("", entry.name), []) if each.position < entry.position]
        history = history_of(until, self._columns) or self.history(("", entry.name))
        if history is None or (history.definition.head.verb == "RENAME" and history.definition not in until):
            raise OracleError(942, f"table or view {entry.name} does not exist", "Add the script that creates it.")
        earlier = Fetched(history._replace(changes=[*history.changes, *fetched.history.changes]))
        made = self._define(entry.name, earlier, scope)
        fetched.rows, fetched.shape = earlier.rows, earlier.shape
        if fetched.shape:
            fetched.shape.table = replace(fetched.shape.table, name=name)
        return replace(made, name=name)


def _failing_trigger(entry: Entry, finding: Finding) -> Unit:
    """In place of a trigger that cannot be read, one that fails, so that no change gets by without it."""
    assert entry.head.other
    words = [word.upper() for word in _EVENT.findall(entry.code)]
    events = tuple(dict.fromkeys(words[: words.index("")] if "" in words else words)) or ("INSERT", "UPDATE", "DELETE")
    block = nodes.Block((), (ErrorNode(finding, span=entry.span),), span=entry.span)
    source = ddl.CreateTrigger(
        nodes.ObjectName(*entry.name), table=entry.head.other, before=True, events=events, block=block, span=entry.span
    )
    return Unit(entry.name, "TRIGGER", source, Name(entry.head.other.owner or entry.name.owner, entry.head.other.name))
