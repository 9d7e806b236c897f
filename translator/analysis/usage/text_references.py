"""What code uses through text: dynamic SQL, the actions of jobs that it makes, and names that it hands to Oracle."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Finding, Refusal
from orajobs.grammars.lexer.lexemes import identifier
from orajobs.grammars.source import Span
from orajobs.grammars.syntax.nodes import ObjectName
from orajobs.grammars.template_holes import HOLE
from orajobs.translator import types
from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.analysis.dynamic.constant_propagation import Gap, Known, Text, TextFlow, text_shape
from orajobs.translator.analysis.dynamic.templates import template_of
from orajobs.translator.analysis.plsql.units import Compiled
from orajobs.translator.analysis.scope import Compilation
from orajobs.translator.analysis.usage.direct_references import takes_text
from orajobs.translator.packages.dbms_job import WHAT_VARIABLES
from orajobs.translator.packages.dbms_scheduler import BLOCK_METADATA
from orajobs.translator.typed import schema
from orajobs.translator.typed import statements as typed
from orajobs.translator.typed.expressions import RoutineCall, type_of
from orajobs.translator.typed.schema import SchemaObject, Table, Unit
from orajobs.translator.typed.symbols import Name, Signature, Variable
from orajobs.translator.typed.walk import calls_of, statements_in

MOST_CONTEXTS, MOST_IN_ALL = 300, 20_000
"""The sets of arguments with which one routine is followed, and all routines. Past that, its arguments are unknown."""
ACTION_VARIABLES = [Variable(name, of) for name, of in (BLOCK_METADATA | WHAT_VARIABLES).items()]
_NEEDED = {"RUN_JOB": "JOB_NAME", "RUN_CHAIN": "CHAIN_NAME", "COPY_JOB": "OLD_JOB", "CREATE_JOB": "PROGRAM_NAME"}
_CHANGED = {"ENABLE": "NAME", "SET_ATTRIBUTE": "NAME", "SET_JOB_ARGUMENT_VALUE": "JOB_NAME"}
_ONE_NAME = re.compile(r'\s*[\w$#."]+\s*')
_HOLED_NAME = re.compile(rf"[\w$#]*{HOLE}[\w$#]*", re.IGNORECASE)


@dataclass(eq=False)
class TextUsage:
    """What one text uses."""

    span: Span
    user: str
    is_action: bool = False
    text: str = ""
    statement: typed.Statement | None = None
    objects: list[tuple[SchemaObject, bool]] = field(default_factory=list)
    """Each with whether its rows change."""
    missing: dict[str, str] = field(default_factory=dict)
    made: list[str] = field(default_factory=list)
    problems: list[Finding] = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)
    """For the names that are known only at run time."""
    scheduled: dict[str, bool] = field(default_factory=dict)
    drops: bool = False


Calls = list[tuple[Signature, dict[int, list[Text]]]]


class TextTracer:
    """Follows constant arguments down through calls, since a job often passes a table's name to a general routine."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._followed: dict[object, tuple[list[TextUsage], Calls]] = {}
        self._texts: dict[object, TextUsage] = {}

    def follow(
        self,
        root: typed.Statement,
        user: str,
        leading: Container[typed.Statement],
        routine_of: Callable[[Signature], typed.Routine | None],
    ) -> Iterator[TextUsage]:
        """`leading` are the routines that lead to such a text."""
        pending: list[tuple[typed.Statement, str, Known]] = [(root, user, {})]
        contexts: dict[typed.Statement, set[object]] = {}
        for statement, schema_name, known in pending:
            seen = contexts.setdefault(statement, set())
            known = known if len(seen) < MOST_CONTEXTS and len(self._followed) < MOST_IN_ALL else {}
            key = statement, tuple((variable, tuple(map(text_shape, texts))) for variable, texts in known.items())
            if key in seen:
                continue
            seen.add(key)
            if key not in self._followed:
                self._followed[key] = self._follow(statement, schema_name, known)
            found, calls = self._followed[key]
            yield from found
            for signature, given in calls:
                if (callee := routine_of(signature)) and callee in leading and signature.unit:
                    parameters = callee.signature.parameters
                    pending.append((callee, signature.unit.owner, {parameters[at].variable: given[at] for at in given}))

    def _follow(self, root: typed.Statement, user: str, known: Known) -> tuple[list[TextUsage], Calls]:
        texts = TextFlow(self._analyzer, root.block if isinstance(root, typed.Routine | typed.Trigger) else root, known)
        statements = statements_in(root)
        handling = (each for each in statements if isinstance(each, typed.Block) and each.handlers)
        guarded = {each for block in handling for each in statements_in(*block.body)}
        found: list[TextUsage] = []
        calls: Calls = []
        for statement in statements:
            if isinstance(statement, typed.Execute):
                binds = tuple(type_of(value) for _, value in statement.using)
                for text in filter(None, texts.of(statement.text)):
                    found.append(self._code(text, user, statement.span, binds, statement in guarded))
            for call in calls_of(statement):
                if takes_text(call.signature):
                    found += self._handed(call, texts, user, statement.span, statement in guarded)
                elif call.signature.unit and not call.signature.built_in:
                    calls.append((call.signature, texts.passed(call)))
        return found, calls

    def _code(
        self, text: Text, user: str, span: Span, binds: tuple[types.Type, ...] | None, guarded: bool
    ) -> TextUsage:
        """Dynamic SQL, or without `binds` a job's action."""
        key = text_shape(text), user, span, binds
        if key in self._texts:
            return self._texts[key]
        usage = self._texts[key] = TextUsage(span, user, is_action=binds is None)
        try:
            template = template_of(text)
        except Refusal:
            usage.patterns.append(".*")
            return usage
        usage.text = written = template.text
        compiled: Compiled[Any]
        if binds is None:
            written += ";" if _ONE_NAME.fullmatch(written) else ""
            compiled = self._analyzer.compiled_action(written, user, ACTION_VARIABLES, span)
        else:
            compiled, _ = self._analyzer.compiled_dynamic(written, user, binds, span)
        usage.missing = {each.name: each.kind for each in compiled.compilation.missing}
        names = [hole.marker for hole in template.holes if hole.kind == "name"]
        holed = (name for name in _HOLED_NAME.findall(written) if any(marker in name for marker in names))
        usage.patterns = [re.sub(rf"{HOLE}\d+_", ".*", re.escape(name.upper())) for name in holed]
        if error := compiled.error:
            # A stored procedure's arguments are set later, and a handler may expect the failure.
            is_excused = guarded and isinstance(error, OracleError) and error.number != 6550
            if not (template.holes or is_excused or written != template.text):
                usage.problems.append(error.finding(span))
        elif isinstance(compiled.result, schema.Ddl):
            self._ddl(compiled.result, usage, guarded)
        else:
            usage.statement = compiled.result
        return usage

    def _ddl(self, statement: schema.Ddl, usage: TextUsage, guarded: bool) -> None:
        match statement:
            case schema.Create(object=schema.Index(table=name)) | schema.Comment(table=name):
                self._object(name, "", usage)
            case schema.Create(object=made):
                usage.made.append(str(made.name))
                usage.statement = statement.rows or getattr(made, "query", None)
            case schema.AlterTable():
                self._object(statement.before.name, "", usage)
                usage.made += [str(statement.after.name)] if statement.after.name != statement.before.name else []
            case schema.Truncate():
                self._object(statement.table, "", usage)
                usage.statement = statement
            case schema.AlterSequence(sequence=schema.Sequence(name=name)) | schema.Grant(object=Name() as name):
                self._object(name, "", usage)
            case schema.SwitchTriggers():
                for name in statement.triggers:
                    if isinstance(unit := self._analyzer.catalog.get(name, "TRIGGER"), Unit) and unit.table:
                        self._object(unit.table, "", usage, writes=True)
            case schema.Drop() if not (guarded or statement.if_exists):
                usage.drops = True
                name = getattr(statement.object, "table", None) or statement.name
                self._object(name, statement.kind.lower(), usage, writes=statement.kind == "TRIGGER")

    def _object(self, name: Name, kind: str, usage: TextUsage, writes: bool = False) -> None:
        """With a `kind`, it is missing if it is not found."""
        found = self._analyzer.environment.visible(("", name), deferred=True)
        if found and (kind != "materialized view" or (isinstance(found, Table) and found.materializes)):
            usage.objects.append((found, writes))
        elif finding := self._analyzer.catalog.refused.get(("", name)):
            usage.problems.append(finding)
        elif kind and HOLE not in str(name):
            usage.missing[str(name)] = kind

    def _handed(self, call: RoutineCall, texts: TextFlow, user: str, span: Span, guarded: bool) -> Iterator[TextUsage]:
        """The names and the code in a call of one of Oracle's packages."""
        signature = call.signature
        given = {call.parameter(each).variable.name: each.this for each in call.expressions}

        def values(parameter: str) -> list[Text]:
            return list(filter(None, texts.of(given[parameter]))) if parameter in given else []

        usage = TextUsage(span, user)
        if signature.path[1:] == ("DBMS_MVIEW", "REFRESH"):
            for name in (name for text in values("LIST") for name in _written(text).split(",")):
                self._named(name, "materialized view", usage)
        elif signature.path[1:] == ("DBMS_STATS", "GATHER_TABLE_STATS"):
            for owner in [_written(each) for each in values("OWNNAME") if HOLE not in _written(each)] or [user]:
                for table in values("TABNAME"):
                    self._named(f"{owner}.{_written(table)}", "table", usage)
        elif signature.path[1] != "DBMS_STATS":
            kinds = {_written(each).upper() for each in (*values("JOB_TYPE"), *values("PROGRAM_TYPE"))}
            if not kinds or kinds & {"PLSQL_BLOCK", "STORED_PROCEDURE"}:
                for text in (*values("JOB_ACTION"), *values("PROGRAM_ACTION"), *values("WHAT")):
                    yield self._code(text, user, span, None, guarded)
            parameter = _NEEDED.get(signature.name) or ("" if guarded else _CHANGED.get(signature.name, ""))
            usage.scheduled = dict.fromkeys(_bare_names(values(parameter)), signature.name == "RUN_JOB")
            if signature.name.startswith(("CREATE_", "COPY_")):
                usage.made += _bare_names(values("NEW_JOB") or values(signature.parameters[0].variable.name))
        yield usage

    def _named(self, text: str, kind: str, usage: TextUsage) -> None:
        *owner, name = (identifier(part.strip()) for part in text.split("."))
        if HOLE in name:
            usage.patterns.append(re.sub(rf"{HOLE}\d+_", ".*", re.escape(name)))
            return
        written = ObjectName(owner[-1] if owner and HOLE not in owner[-1] else None, name)
        try:
            self._object(Compilation(self._analyzer.units, usage.user, True).find(written)[0], kind, usage)
        except (OracleError, Refusal) as error:
            usage.problems.append(error.finding(usage.span))


def _bare_names(texts: list[Text]) -> list[str]:
    names = (name for text in texts for name in _written(text).replace('"', "").upper().split(","))
    return [name.strip().rpartition(".")[2] for name in names if HOLE not in name]


def _written(text: Text) -> str:
    return "".join(f"{HOLE}0_" if isinstance(piece, Gap) else piece for piece in text)
