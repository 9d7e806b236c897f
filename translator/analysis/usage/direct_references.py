"""What one piece of typed code names directly."""

from dataclasses import dataclass, field
from functools import lru_cache

from sqlglot import exp

from orajobs.grammars.findings import Finding
from orajobs.translator.typed import statements as typed
from orajobs.translator.typed.expressions import ForeignCall, LiveCall, RoutineCall, SequenceValue, Untranslatable
from orajobs.translator.typed.live import LiveRoutine
from orajobs.translator.typed.schema import Relation, Truncate
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.symbols import Name, Signature
from orajobs.translator.typed.walk import nodes_of, statements_in

TAKING_TEXT = ("DBMS_MVIEW", "DBMS_STATS", "DBMS_SCHEDULER", "DBMS_JOB", "DBMS_IJOB")
"""The packages that are given names or code as text."""


@dataclass(slots=True)
class DirectUsage:
    calls: dict[Signature, None] = field(default_factory=dict)
    foreign: dict[str, bool] = field(default_factory=dict)
    """The routines that the input lacks, each with whether it is a stub."""
    stand_ins: dict[LiveRoutine, Signature] = field(default_factory=dict)
    relations: dict[Relation, None] = field(default_factory=dict)
    changes: list[tuple[Name, set[str]]] = field(default_factory=list)
    locked: set[Name] = field(default_factory=set)
    sequences: dict[Name, None] = field(default_factory=dict)
    problems: list[Finding] = field(default_factory=list)
    unevaluable: list[Finding] = field(default_factory=list)
    literals: set[str] = field(default_factory=set)
    has_texts: bool = False
    """It hands on code or names as text."""


@lru_cache(maxsize=50_000)
def direct_usage(root: typed.Statement) -> DirectUsage:
    """Many jobs reach the same routines."""
    found = DirectUsage()
    for statement in statements_in(root):
        match statement:
            case typed.Refused():
                found.problems.append(statement.finding)
            case typed.Rejected() if not statement.error.missing:
                found.problems.append(statement.error.finding(statement.span))
            case typed.Execute():
                found.has_texts = True
            case typed.Change():
                found.changes.append((statement.table, _events(statement.tree)))
            case typed.Query() if statement.lock:
                tables = (each for each in statement.tree.find_all(exp.Table) if each.alias in statement.lock.aliases)
                found.locked.update(each.name for each in map(relation_of, tables) if each)
            case Truncate():
                found.changes.append((statement.table, {"TRUNCATE"}))
        parameters = statement.signature.parameters if isinstance(statement, typed.Routine) else ()
        defaults = (node for each in parameters if each.default for node in each.default.dfs())
        for node in (*nodes_of(statement), *defaults):
            _note(node, found)
    return found


def takes_text(signature: Signature) -> bool:
    return signature.built_in and signature.path[1:2] != () and signature.path[1] in TAKING_TEXT


def _note(node: exp.Expr, found: DirectUsage) -> None:
    if isinstance(node, exp.Literal):
        if node.is_string:
            found.literals.add(node.name)
    elif isinstance(node, RoutineCall) and node.signature.unit:
        found.calls[node.signature] = None
        found.has_texts |= takes_text(node.signature)
    elif isinstance(node, LiveCall):
        found.stand_ins[node.routine] = node.signature
    elif isinstance(node, ForeignCall):
        found.foreign[node.name] = found.foreign.get(node.name, True) and bool(node.args.get("stubbed"))
    elif isinstance(node, SequenceValue):
        found.sequences[node.sequence] = None
    elif isinstance(node, Untranslatable):
        found.unevaluable.append(node.finding)
    elif isinstance(node, exp.Table) and (relation := relation_of(node)):
        found.relations[relation] = None


def _events(tree: exp.Expr) -> set[str]:
    if not isinstance(tree, exp.Merge):
        return {tree.key.upper()}
    actions = (when.args["then"] for when in tree.args["whens"].expressions)
    return {"DELETE" if isinstance(action, exp.Var) else action.key.upper() for action in actions}
