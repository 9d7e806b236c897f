"""Where objects live. The installing user's are on the search path; other owners and packages are schemas."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple
from zlib import crc32

from orajobs.grammars.template_holes import HOLE
from orajobs.translator.places import Places
from orajobs.translator.postgres.dialect.catalog_names import CATALOG_NAMES
from orajobs.translator.postgres.dialect.text import Verbatim, folded, identifier
from orajobs.translator.typed.symbols import Name

LONGEST = 63
"""PostgreSQL cuts names to this many bytes."""


def checksum(text: str) -> str:
    return f"{crc32(text.encode()):08x}"


def as_stored(name: str) -> bytes:
    return folded(name).encode()[:LONGEST]


def shortened(name: str) -> str:
    """PostgreSQL would cut two long names to the same."""
    if len(name.encode()) <= LONGEST:
        return name
    return f"{name.encode()[: LONGEST - 9].decode(errors='ignore')}_{checksum(name)}"


def parameter_name(name: str) -> str:
    """PL/pgSQL's FOUND would hide a parameter, and `failure` is the one in which errors are handed back."""
    return f"{folded(name)}_" if name in ("FOUND", "FAILURE") else identifier(name)


def _unreserved(schema: str) -> str:
    """PostgreSQL keeps the prefix pg_ for itself."""
    return f"_{schema}" if folded(schema).startswith("pg_") else schema


class RoutineName(NamedTuple):
    schema: str | None
    name: str

    def derived(self, suffix: str) -> RoutineName:
        """The name of something that the translation adds beside this routine."""
        return RoutineName(self.schema, shortened(f"{folded(self.name)}__{folded(suffix)}"))

    def __str__(self) -> str:
        return f"{identifier(self.schema)}.{identifier(self.name)}" if self.schema else identifier(self.name)


class Namespace:
    def __init__(self, installer: str, hidden: Container[Name] = (), places: Places | None = None) -> None:
        self.installer = installer
        self.hidden = hidden
        """The installer's objects that another owner's of the same name would hide from that owner's code."""
        self.places = places
        """With these, each name has its schema, unless it is computed at run time."""

    def schema_of(self, name: Name) -> str | None:
        if self.places and HOLE not in str(name) and (home := self.places.home(name.owner)):
            return Verbatim(home)
        return None if name.owner == self.installer else _unreserved(name.owner)

    def relation(self, name: Name) -> RoutineName:
        if self.places and (found := self.places.relation(name)):
            return RoutineName(Verbatim(found.schema), Verbatim(found.name))
        return RoutineName("public" if name in self.hidden else self.schema_of(name), name.name)

    def of(self, name: Name) -> str:
        return str(self.relation(name))

    def routine(self, name: Name) -> RoutineName:
        """A standalone one. If PostgreSQL has a function of its name, only its schema tells the two apart."""
        is_hidden = name in self.hidden or folded(name.name) in CATALOG_NAMES
        return RoutineName(self.schema_of(name) or ("public" if is_hidden else None), name.name)

    def trigger_function(self, trigger: Name) -> RoutineName:
        return RoutineName(self.schema_of(trigger), trigger.name).derived("trigger")

    def package(self, name: Name) -> str:
        """The schema that a package becomes, unquoted."""
        is_plain = name.owner == self.installer and not folded(name.name).startswith("pg_")
        return folded(name.name) if is_plain else _unreserved(f"{folded(name.owner)}.{folded(name.name)}")

    def foreign(self, parts: Sequence[str]) -> str:
        """A routine that the input does not define, where its translation would be."""
        if len(parts) > 1 and parts[0] in (self.installer, "SYS"):
            parts = parts[1:]
        schema = self.package(Name(self.installer, parts[0])) if len(parts) == 2 else ".".join(map(folded, parts[:-1]))
        schema = _unreserved(schema)
        return str(RoutineName(schema, parts[-1]) if schema else self.routine(Name(self.installer, parts[-1])))
