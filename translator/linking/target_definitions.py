"""Oracle's definitions of what only the target has, so that code which names it can be typed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from orajobs.grammars.lexer.skimming import head_of
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax.nodes import Unparsed
from orajobs.translator.linking.index import Context, Entry
from orajobs.translator.places import Places
from orajobs.translator.typed.live import WHOLE_NUMBERS, LiveParameter, LiveRelation, LiveRoutine, LiveType
from orajobs.translator.typed.symbols import Name

TARGET = "<target>"
"""The script in which these definitions are said to stand."""
_ORACLE_TYPES = {
    **dict.fromkeys((*WHOLE_NUMBERS, "numeric", "float4", "float8"), "NUMBER"),
    "bool": "BOOLEAN",
    "uuid": "RAW",
    "bytea": "BLOB",
    "date": "DATE",
    "timestamp": "DATE",
    "timestamptz": "TIMESTAMP WITH TIME ZONE",
    "zoned": "TIMESTAMP WITH TIME ZONE",
    "interval": "INTERVAL DAY TO SECOND",
    "refcursor": "SYS_REFCURSOR",
}
_CLOCK = re.compile(r"(?i)^\(?(?:now\(\)|\w+_timestamp(?:\(\))?|localtimestamp)\)?(?:::[\w ()]+)?$")
_LITERAL = re.compile(r"(?i)(NULL|TRUE|FALSE|SYSDATE|-?[\d.]+|'(?:[^']|'')*')(?:::(?!time|date|interval)[\w ]+)?")


def oracle_name(name: str) -> str:
    return name.upper() if name == name.lower() else name


def entry_of(name: Name, text: str) -> Entry:
    span = Span.whole(Source(f"<target {name}>", text, computed=True))
    return Entry(Unparsed("statement", span=span), head_of(span), Context(name.owner, name.owner), TARGET, -1)


def names_on(places: Places) -> Iterator[Name]:
    """Each name by which Oracle's code could mean something there. A schema with only routines is a package."""
    live, known = places.live, sorted(places.owners)
    with_tables = {each.schema for each in live.relations}
    owned = {schema for owner in known for schema in places.schemas(Name(owner, ""))}
    objects: list[LiveRelation | LiveRoutine] = [*live.relations, *live.routines]
    for schema, name in dict.fromkeys((each.schema, each.name) for each in objects):
        if schema in owned:
            units = dict.fromkeys((name, name.partition("$")[0]))
            yield from (Name(owner, oracle_name(unit)) for owner in known for unit in units)
        if schema in with_tables and schema != "public":
            yield Name(oracle_name(schema), oracle_name(name))
        elif schema not in owned and schema not in with_tables:
            owner, _, package = oracle_name(schema).rpartition(".")
            yield from (Name(each, package) for each in ([owner] if owner else known))


class Definitions:
    def __init__(self, places: Places) -> None:
        self._places = places
        self._members: defaultdict[tuple[str, str], list[tuple[str, LiveRoutine]]] = defaultdict(list)
        """By schema, and by the package that their own names begin with, if any."""
        for routine in places.live.routines:
            name = oracle_name(routine.name)
            if not (routine.is_deployed and "__" in f"_{name}"):
                self._members[routine.schema, ""].append((name, routine))
                for mark in re.finditer(r"(?<=.)[$_](?=.)", name):
                    self._members[routine.schema, name[: mark.start()]].append((name[mark.end() :], routine))

    def of(self, name: Name) -> str | None:
        if '"' in name.owner + name.name:
            return None
        if relation := self._places.relation(name):
            return _relation(name, relation)
        routines = self._places.routines(name)
        if len(routines) == 1:
            return f"CREATE {_heading(_quoted(*name), routines[0])} AS BEGIN NULL; END;"
        headings = dict.fromkeys(f"{_heading(_quoted(member), each)};" for member, each in self.members(name))
        return f"CREATE PACKAGE {_quoted(*name)} AS {' '.join(headings)} END;" if headings else None

    def members(self, package: Name) -> list[tuple[str, LiveRoutine]]:
        keys = [(schema, "") for schema in self._places.package_schemas(package)]
        keys += [(schema, package.name) for schema in self._places.schemas(package)]
        return [each for key in keys for each in self._members.get(key, ()) if '"' not in each[0]]


def empty_body(package: Name) -> str:
    return f"CREATE PACKAGE BODY {_quoted(*package)} AS END;"


def _relation(name: Name, relation: LiveRelation) -> str:
    if relation.kind == "sequence":
        return f"CREATE SEQUENCE {_quoted(*name)}"
    if relation.kind == "materialized view":
        return f"CREATE MATERIALIZED VIEW {_quoted(*name)} AS SELECT 1 AS ORAJOBS$ FROM dual"
    # Its real columns take the place of this one, as they do for a table of the input.
    return f"CREATE TABLE {_quoted(*name)} (ORAJOBS$ NUMBER)"


def _heading(name: str, routine: LiveRoutine) -> str:
    parameters, result = list(routine.parameters), routine.result
    if not result and (place := routine.result_place) is not None:
        result = parameters.pop(place).type
    listed = f"({', '.join(_parameters(parameters))})" if parameters else ""
    return f"FUNCTION {name}{listed} RETURN {_type(result)}" if result else f"PROCEDURE {name}{listed}"


def _parameters(parameters: Iterable[LiveParameter]) -> Iterator[str]:
    for number, (name, of, mode, default) in enumerate(parameters, 1):
        literal = _LITERAL.fullmatch(_CLOCK.sub("SYSDATE", default or "")) if mode == "IN" else None
        label = _quoted(oracle_name(name.replace('"', "")) or f"P{number}")
        yield f"{label} {mode.replace('INOUT', 'IN OUT')} {_type(of)}" + (f" DEFAULT {literal[1]}" if literal else "")


def _type(of: LiveType) -> str:
    return _ORACLE_TYPES.get(of.base, "VARCHAR2")


def _quoted(*names: str) -> str:
    return ".".join(f'"{name}"' for name in names)
