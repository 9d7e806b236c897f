"""Where each object is defined, changed and filled."""

from __future__ import annotations

import re
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from orajobs.grammars.findings import Refusal
from orajobs.grammars.lexer.lexemes import Lexeme, identifier, scan
from orajobs.grammars.lexer.skimming import ALTER_SESSION, Head, head_of, paths_in, tables_written, without_comments
from orajobs.grammars.limits import Limits
from orajobs.grammars.parsing.statements import read_statement
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax import nodes
from orajobs.grammars.syntax.nodes import Node, ObjectName, Script, Unparsed
from orajobs.translator.analysis.catalog import Key, key_for
from orajobs.translator.linking.file_roles import Role, role_of
from orajobs.translator.typed.symbols import Name

STORED_CODE = ("PROCEDURE", "FUNCTION", "PACKAGE", "PACKAGE BODY", "TRIGGER", "TYPE BODY")
JOB_CALL = re.compile(r'\bDBMS_(?:SCHEDULER|I?JOB)"?\s*\.\s*"?(\w+)|\bDBMS_REFRESH"?\s*\.\s*"?MAKE', re.IGNORECASE)
REMOVING_CALL = re.compile(r"DROP_\w+|REMOVE|DISABLE|BROKEN|STOP_JOB|RUN(?:_JOB)?|PURGE_LOG", re.IGNORECASE)
_QUOTED_DDL = re.compile(r"'[\[{(<!#~]?\s*(?:CREATE|ALTER\s+TABLE|DROP)\s", re.IGNORECASE)
_COMPUTED_DDL = re.compile(r"'\s*(?:ALTER|CREATE)\s+TABLE\b[^';]*'\s*\|\|\s*[^\s']", re.IGNORECASE)
_SAVEPOINT = re.compile(r"(?:(?P<back>ROLLBACK\s+(?:WORK\s+)?TO\s+)|(?=SAVE))(?:SAVEPOINT\s+)?(?P<name>\w+)", re.I)
_ASKS_EXISTENCE = re.compile(r"\b(?:USER|ALL|DBA)_|SQLCODE|EXIST", re.IGNORECASE)
_INSERTS = re.compile(r"\b(?:INSERT|MERGE)\b", re.IGNORECASE)
_PARENT = re.compile(r'\bREFERENCES\s+(?:[\w$#"]+\s*\.\s*)?("[^"]+"|[\w$#]+)', re.IGNORECASE)


_HEADS = {nodes.Block: Head("BLOCK"), nodes.Commit: Head("COMMIT"), nodes.Rollback: Head("ROLLBACK")}


class Context(NamedTuple):
    """The session in which a statement runs."""

    user: str
    schema: str
    settings: tuple[tuple[str, str], ...] = ()

    def altered(self, settings: dict[str, str]) -> Context:
        schema = settings.get("CURRENT_SCHEMA", self.schema)
        return Context(self.user, schema, tuple((dict(self.settings) | settings).items()))


@dataclass(eq=False)
class Entry:
    """One statement of a script, or DDL that a script's block holds as a literal."""

    node: Node
    head: Head
    context: Context
    script: str
    position: int = 0
    role: Role = Role()  # noqa: RUF009
    is_quoted: bool = False
    """It stands in a block, and its span is its text's own."""
    conditional_in: Entry | None = None
    """The block that holds it under an IF which tests more than what exists."""

    @property
    def span(self) -> Span:
        return self.node.span

    @property
    def file(self) -> str:
        return self.node.span.source.file

    @property
    def name(self) -> Name:
        return self.qualified(self.head.name)

    def precedes(self, other: Entry) -> bool:
        """Whether it is sure to run first. The order of other files is only that of their names."""
        is_ordered = self.script == other.script or (self.role.is_step and other.role.is_step)
        return is_ordered and self.position < other.position

    def qualified(self, name: ObjectName | None) -> Name:
        assert name
        return Name(name.owner or self.context.schema, name.name)

    @cached_property
    def code(self) -> str:
        return without_comments(self.span.written)

    @cached_property
    def capitals(self) -> str:
        """For a quick look at whether it can name something."""
        return self.span.written.upper()

    @cached_property
    def paths(self) -> set[tuple[str, ...]]:
        return paths_in(self.code)

    @cached_property
    def words(self) -> set[str]:
        return {word for path in self.paths for word in path}

    @cached_property
    def written(self) -> set[str]:
        """The tables that it may change, without their owners."""
        return tables_written(self.code)


class Index:
    def __init__(
        self, scripts: Iterable[Script], user: str, relative: Callable[[str], PurePath], dumps: Container[str] = ()
    ) -> None:
        """The `dumps` show the server, wherever they are kept."""
        # Of a statement that is included several times, the last time counts.
        latest: dict[tuple[Span, str, str], Entry] = {}
        for script in scripts:
            for entry in _entries(script, user):
                key = entry.span, entry.context.schema, entry.head.verb
                latest.pop(key, None)
                latest[key] = entry
        self.entries = list(latest.values())
        by_file: defaultdict[str, list[Entry]] = defaultdict(list)
        for position, entry in enumerate(self.entries):
            entry.position = position
            by_file[entry.file].append(entry)
        self.roles = {file: role_of(relative(file), _only_remove(entries)) for file, entries in by_file.items()}
        self.roles |= {file: Role() for file in by_file if file in dumps}
        self.history: defaultdict[Key, list[Entry]] = defaultdict(list)
        """What creates, alters, renames, describes and drops each object."""
        self.named: defaultdict[str, dict[Key, None]] = defaultdict(dict)
        """The objects of any owner that have a name."""
        self.attached: defaultdict[str, dict[Key, None]] = defaultdict(dict)
        """The indexes and triggers on the tables that have a name."""
        self.aliases: defaultdict[str, list[str]] = defaultdict(list)
        """The synonyms of each name."""
        self.children: defaultdict[str, dict[Name, None]] = defaultdict(dict)
        self.scripted: list[Entry] = []
        """The blocks and the changes of rows."""
        self.computing: list[Entry] = []
        """The blocks that put a table's DDL together at run time, and have not been run."""
        for entry in self.entries:
            entry.role = self.roles[entry.file]
            if not entry.role.uninstalls:
                self._file(entry)

    def like(self, texts: Iterable[str]) -> list[Key]:
        """The objects that a query of the dictionary may find by these strings, be they names or patterns for LIKE."""
        wanted = {text.upper() for text in texts if re.fullmatch(r"%?[\w$#\\]{1,128}+(?:%[\w$#\\]*+){0,3}", text)}
        patterns = (re.sub(r"\\?_", ".", text).replace("\\", "").replace("$", r"\$") for text in wanted if "%" in text)
        fitting = re.compile("|".join(pattern.replace("%", ".*") for pattern in patterns)).fullmatch
        return [key for name, keys in self.named.items() if name in wanted or fitting(name) for key in keys]

    def add_computed(self, block: Entry, texts: Iterable[str]) -> None:
        self.computing.remove(block)
        known = {each.span.written for each in self.entries[block.position :][:100] if each.is_quoted}
        for text in dict.fromkeys(text.strip() for text in texts):
            entry = _quoted(block, text, block.span.line)
            if entry.head[:2] in (("CREATE", "TABLE"), ("ALTER", "TABLE")) and text not in known:
                self._file(replace(entry, position=block.position, role=block.role))

    def _file(self, entry: Entry) -> None:
        verb, kind, name, other = entry.head
        if verb in ("BLOCK", "CHANGE"):
            self.scripted.append(entry)
            if verb == "BLOCK" and "||" in entry.span.written and _COMPUTED_DDL.search(entry.code):
                self.computing.append(entry)
        elif name and kind != "TYPE BODY":
            key = key_for(kind, entry.qualified(other if verb == "RENAME" else name))
            insort(self.history[key], entry, key=lambda each: each.position)
            if verb in ("CREATE", "RENAME") and key[0] == "":
                self.named[key[1].name][key] = None
                if kind == "SYNONYM" and other and other.name != name.name:
                    self.aliases[other.name].append(name.name)
            elif verb == "CREATE" and kind == "PACKAGE BODY":
                self.named[name.name]["", key[1]] = None
            elif verb == "CREATE" and other:
                self.attached[other.name][key] = None
            for parent in _PARENT.findall(entry.span.written) if kind == "TABLE" else ():
                self.children[identifier(parent)][key[1]] = None


def _entries(script: Script, user: str) -> list[Entry]:
    entries: list[Entry] = []
    context, committed, savepoints = Context(user, user), 0, dict[str, int]()
    for node in script.statements:
        if isinstance(node, nodes.Connect):
            context = Context(node.user, node.user)
        elif isinstance(node, nodes.AlterSession):
            context = context.altered(dict(node.settings))
        entry = Entry(node, _head(node), context, script.path)
        if entry.head.verb == "ROLLBACK":
            entries[committed:] = (each for each in entries[committed:] if each.head.verb != "CHANGE")
        elif entry.head.verb == "OTHER" and (savepoint := _SAVEPOINT.match(node.span.source.text, node.span.start)):
            if savepoint["back"] and (start := savepoints.get(savepoint["name"].upper())) is not None:
                entries[start:] = (each for each in entries[start:] if each.head.verb != "CHANGE")
            savepoints[savepoint["name"].upper()] = len(entries)
        entries.append(entry)
        if entry.head.verb == "BLOCK" and isinstance(node, Unparsed):
            entries += _quoted_definitions(entry)
            for settings in _quoted_settings(entry.span):
                context = context.altered(settings)
        if entry.head.verb not in ("CHANGE", "OTHER"):
            committed = len(entries)
    return entries


def _head(node: Node) -> Head:
    if isinstance(node, Unparsed) and node.form != "prose":
        return Head("BLOCK") if node.form == "call" else head_of(node.span)
    return _HEADS.get(type(node), Head("OTHER"))


def _quoted_definitions(block: Entry) -> Iterator[Entry]:
    """Scripts that may be run twice hand their DDL to EXECUTE IMMEDIATE, under a test or a handler."""
    span = block.span
    if not _QUOTED_DDL.search(span.source.text, span.start, span.end):
        return
    with suppress(Refusal):
        for first, text, is_whole in _literals(scan(span)):
            line = Span(span.source, first.start, first.end).line + text[: len(text) - len(text.lstrip())].count("\n")
            entry = _quoted(block, text.strip(), line)
            # What is joined to the end of a table's definition is its storage.
            is_whole |= entry.head[:2] == ("CREATE", "TABLE") and 0 < text.count("(") == text.count(")")
            if entry.head.verb in ("CREATE", "ALTER", "DROP", "RENAME") and is_whole:
                entry.conditional_in = block if "IF" in block.words and not _ASKS_EXISTENCE.search(block.code) else None
                yield entry


def _quoted_settings(span: Span) -> Iterator[dict[str, str]]:
    with suppress(Refusal):
        for _, text, is_whole in _literals(scan(span)) if ALTER_SESSION.search(span.written) else ():
            if is_whole and ALTER_SESSION.match(text.lstrip()):
                node = read_statement(Span.whole(Source(span.source.file, text, span.line)), Limits())
                yield dict(node.settings) if isinstance(node, nodes.AlterSession) else {}


def _quoted(block: Entry, text: str, line: int) -> Entry:
    span = Span.whole(Source(block.file, text, line))
    return Entry(Unparsed("statement", span=span), head_of(span), block.context, block.script, is_quoted=True)


def _literals(lexemes: list[Lexeme]) -> Iterator[tuple[Lexeme, str, bool]]:
    """The text of the strings that are joined at the start of an expression, and whether that is all of it."""
    for at, first in enumerate(lexemes):
        if first.kind == "STRING" and lexemes[at - 1].kind != "||":
            end = at + 1
            while lexemes[end].kind == "||" and lexemes[end + 1].kind == "STRING":
                end += 2
            yield first, "".join(each.value for each in lexemes[at:end:2]), lexemes[end].kind != "||"


def _only_remove(entries: list[Entry]) -> bool:
    """Whether a file drops, deletes or disables something, and makes nothing."""
    removes = False
    for entry in entries:
        verb, kind, *_ = entry.head
        if verb in ("CREATE", "RENAME") or kind in ("INSERT", "MERGE", "UPDATE"):
            return False
        if verb == "ALTER" and not re.search(r"\b(?:DROP|DISABLE)\b", entry.code, re.IGNORECASE):
            return False
        calls = JOB_CALL.findall(entry.code) if verb == "BLOCK" else []
        if not all(map(REMOVING_CALL.fullmatch, calls)) or (verb == "BLOCK" and _INSERTS.search(entry.code)):
            return False
        removes |= bool(calls) or verb == "DROP" or kind in ("DELETE", "TRUNCATE")
    return removes
