"""The input's objects as they will be on a database that has some of them already, and what only that has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import pairwise

from orajobs.grammars.findings import Code, Findings, Refusal
from orajobs.grammars.limits import Limits
from orajobs.translator.analysis.catalog import Key
from orajobs.translator.analysis.scope import Scope
from orajobs.translator.dictionary import SERVER_VIEWS, SYNONYMS, VIEWS
from orajobs.translator.linking.final_table import FinalTable
from orajobs.translator.linking.history import History
from orajobs.translator.linking.index import Index
from orajobs.translator.linking.lazy_catalog import Fetched, LazyCatalog
from orajobs.translator.linking.live_tables import as_stored
from orajobs.translator.linking.partial_packages import PartialPackage
from orajobs.translator.linking.target_definitions import TARGET, Definitions, empty_body, entry_of, names_on
from orajobs.translator.packages.table import PACKAGES
from orajobs.translator.places import Places, spelling
from orajobs.translator.typed import schema
from orajobs.translator.typed.live import LiveCatalog, LiveRelation, LiveRoutine
from orajobs.translator.typed.schema import Relation, SchemaObject, Unit
from orajobs.translator.typed.symbols import Name

_ORACLES_OWN = {"DUAL", *VIEWS, *SYNONYMS, *SERVER_VIEWS, *PACKAGES}
"""Migrated databases often have imitations of these."""
_BODY = "PACKAGE BODY"


class TargetCatalog(LazyCatalog):
    places: Places

    def __init__(self, source: LazyCatalog, live: LiveCatalog, installer: str, owners: set[str]) -> None:
        """`source` has the input alone, on which the scripts were run. `owners` are those of the jobs."""
        super().__init__(_copied(source.index), Limits(), Findings(), source.executed)
        self.reader = source.reader
        self.source = source
        defined, synonyms = defaultdict[str, set[str]](set), set[str]()
        for (kind, name), entries in source.index.history.items():
            if kind in ("", _BODY) and any(each.head.verb in ("CREATE", "RENAME") for each in entries):
                is_synonym = all(each.head.kind == "SYNONYM" for each in entries)
                synonyms.add(name.name) if is_synonym else defined[name.name].add(name.owner)
        self.places = Places(live, installer, owners.union(*defined.values()), defined)
        self._definitions = Definitions(self.places)
        self._only_there: set[Name] = set()
        for name in dict.fromkeys(names_on(self.places)):
            is_meant_otherwise = name.name in synonyms and name.owner not in self._synonym_owners(name.name)
            if name.name not in _ORACLES_OWN and not is_meant_otherwise:
                self._only_there.add(name)
                self.index.named[name.name] = {**self.index.named[name.name], ("", name): None}

    def _synonym_owners(self, name: str) -> set[str]:
        """Those for which the synonyms of a name stand."""
        histories = (self.source.history(key) for key in self.source.index.named.get(name, ()))
        targets = (each.definition.head.other for each in histories if each)
        return {target.owner for target in targets if target and target.owner}

    def history(self, key: Key) -> History | None:
        if key not in self._histories:
            self._histories[key] = self.source.history(key) or self._on_target(key)
        return self._histories[key]

    def _on_target(self, key: Key) -> History | None:
        kind, name = key
        text = None
        if kind == _BODY and self._definitions.members(name):
            specification = self.history(("", name))
            text = empty_body(name) if specification and specification.definition.head.kind == "PACKAGE" else None
        elif not kind and name in self._only_there and not self.source.history((_BODY, name)):
            text = self._definitions.of(name)
        return History(entry_of(name, text), [], -1, None) if text else None

    def is_from_target(self, key: Key) -> bool:
        return bool((history := self.history(key)) and history.definition.script == TARGET)

    def existing(self, name: Name) -> LiveRelation | None:
        """A view that deploy made counts as absent, since it is made again if the input has changed it."""
        found = self.places.relation(name)
        is_remade = found and found.kind == "view" and found.is_deployed and not self.is_from_target(("", name))
        return None if is_remade else found

    def stand_ins(self, path: tuple[str, ...]) -> list[LiveRoutine]:
        """What deploy wrote is written again, unless the input no longer has its text."""
        found = self.places.routines(path)
        is_lacking = self.is_from_target((_BODY if path[2:] else "", Name(*path[:2])))
        return found if is_lacking or not any(each.is_deployed for each in found) else []

    def attached(self, table: Name) -> list[schema.Index | Unit]:
        found, live = super().attached(table), self.existing(table)
        if live is None:
            return found
        triggers = (each for each in found if isinstance(each, Unit) and not spelling(each.name.name, live.triggers))
        return [*triggers, *(each for each in found if isinstance(each, schema.Index) and live.is_deployed)]

    def _follow(self, path: tuple[str, ...], wanted: dict[Name, list[str]]) -> Iterator[str]:
        """Only a call shows that a routine such as billing_close is a package's."""
        for package, member in pairwise(path):
            if package in self.index.named or package in self.places.owners:
                continue
            for name in (Name(owner, package) for owner in sorted(self.places.owners)):
                if self.places.routines((*name, member)):
                    self._only_there.add(name)
                    self._histories.pop(("", name), None)
                    self.index.named[package]["", name] = None
        return super()._follow(path, wanted)

    def _package(self, name: Name) -> PartialPackage | None:
        if name not in self._packages:
            for key in (("", name), (_BODY, name)):
                history = self.history(key)
                if history and not isinstance(self.reader.members(history.definition), list):
                    self._take_from_target(key)
        return super()._package(name)

    def _fetch(self, key: Key, history: History) -> None:
        super()._fetch(key, history)
        is_untyped = key in self.refused or (self.fetched[key].missing and self.existing(key[1]))
        if not key[0] and is_untyped and self._take_from_target(key) and (found := self.history(key)):
            self.refused.pop(key, None)
            super()._fetch(key, found)

    def _take_from_target(self, key: Key) -> bool:
        """For what the input has in a form that cannot be read."""
        kind, name = key
        text = self._definitions.members(name) and empty_body(name) if kind else self._definitions.of(name)
        if text:
            self._histories[key] = History(entry_of(name, text), [], -1, None)
        return bool(text)

    def _define(self, name: Name, fetched: Fetched, scope: Scope) -> SchemaObject:
        made, entry = super()._define(name, fetched, scope), fetched.history.definition
        live = self.existing(name) if isinstance(made, Relation | schema.Sequence) else None
        if live is None:
            return made
        if isinstance(made, Relation) == (live.kind == "sequence"):
            kind = type(made).__name__.lower()
            message = f"The input has {name} as a {kind}, and on the target {live} is a {live.kind}."
            raise Refusal(message, "Rename one of them, or pass --schema.", code=Code.MISFIT)
        if not isinstance(made, Relation):
            return made
        known = fetched.shape.table if fetched.shape else made
        known = replace(known, columns=()) if entry.script == TARGET else known
        table = as_stored(known, live, partial(self._texts_naming, name, fetched.history))
        fetched.shape = FinalTable(table, required={column.name for column in table.columns})
        fetched.rows = fetched.rows if live.is_deployed or table.materializes else None
        return table

    def _texts_naming(self, table: Name, history: History, word: str) -> Iterator[Iterable[str]]:
        yield (entry.code for entry in (history.definition, *history.changes))
        naming = [entry for entry in self.index.entries if word in entry.capitals and entry.head.kind != "TABLE"]
        yield (part for entry in naming for part in entry.code.split(";") if table.name in part.upper())
        yield (entry.code for entry in naming if table.name in entry.capitals)


def _copied(index: Index) -> Index:
    copied = copy(index)
    copied.named = copy(index.named)
    return copied
