"""Where Oracle's objects are in a database that someone has migrated, by the habits of ora2pg and AWS's tools."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from functools import cache

from orajobs.translator.typed.live import LiveCatalog, LiveRelation, LiveRoutine
from orajobs.translator.typed.symbols import Name


def _key(name: str) -> bytes:
    """PostgreSQL cuts names to 63 bytes."""
    return name.upper().encode()[:63]


def spelling(name: str, among: Iterable[str]) -> str | None:
    """Most tools write Oracle's capitals in lower case. Others keep them, and ora2pg folds mixed case too."""
    alike = [each for each in among if _key(each) == _key(name)]
    wanted = (name.lower(), name) if name == name.upper() else (name, name.lower())
    return next((each for each in (*wanted, *alike) if each in alike), None)


class Places:
    def __init__(self, live: LiveCatalog, installer: str, owners: Set[str], defined: Mapping[str, Set[str]]) -> None:
        """`defined` has, for each name, the `owners` for which the input defines it."""
        self.live = live
        self.installer = installer
        self.owners = {installer, *owners, *live.given}
        self._defined = defined
        self._relations: defaultdict[bytes, list[LiveRelation]] = defaultdict(list)
        self._routines: defaultdict[tuple[str, bytes], list[LiveRoutine]] = defaultdict(list)
        for relation in live.relations:
            self._relations[_key(relation.name)].append(relation)
        for routine in live.routines:
            self._routines[routine.schema, _key(routine.name)].append(routine)
        self._schema_named = cache(lambda name: spelling(name, live.schemas))

    def home(self, owner: str) -> str | None:
        """The schema in which its absent objects are created, unless that is a new one of its name."""
        known = self.live.given.get(owner) or self.live.homes.get(owner) or self._own_schema(owner)
        return known or (next(iter(self.live.search_path), "public") if owner == self.installer else None)

    def schemas(self, name: Name) -> list[str]:
        """ora2pg puts an object on the search path, unless it is told to keep owners or the script names one."""
        if given := self.live.given.get(name.owner):
            return [given]
        rivals = self._defined.get(name.name, set()) - {name.owner}
        is_installers = name.owner == self.installer and (not rivals or name.owner in self._defined[name.name])
        shared = self.live.search_path if is_installers or (name.owner in self.owners and not rivals) else ()
        return list(dict.fromkeys(filter(None, (self._own_schema(name.owner), self.home(name.owner), *shared))))

    def _own_schema(self, owner: str) -> str | None:
        found = self._schema_named(owner)
        return found if found and not self.live.schemas[found].is_package else None

    def relation(self, name: Name) -> LiveRelation | None:
        """A table, a view or a sequence."""
        namesakes = self._relations.get(_key(name.name), ())
        for schema in self.schemas(name) if namesakes else ():
            there = {each.name: each for each in namesakes if each.schema == schema}
            if found := spelling(name.name, there):
                return there[found]
        return None

    def strays(self, name: Name) -> list[LiveRelation]:
        """Those of its name in schemas that are no other owner's, one of which may be meant."""
        taken = {self.home(owner) for owner in self._defined.get(name.name, ()) if owner != name.owner}
        namesakes = () if name.owner in self.live.given else self._relations.get(_key(name.name), ())
        return [each for each in namesakes if each.schema not in taken]

    def routines(self, path: tuple[str, ...]) -> list[LiveRoutine]:
        """The overloads of an owner's routine, or of its package's."""
        owner, unit, *member = path
        schemas = self.schemas(Name(owner, unit))
        places = [(schema, unit) for schema in schemas]
        if member:
            # ora2pg makes a schema of a package, or else writes package_routine. AWS SCT writes package$routine.
            places = [(schema, member[0]) for schema in self.package_schemas(Name(owner, unit))]
            places += [(schema, f"{unit}{mark}{member[0]}") for schema in schemas for mark in "$_"]
            places = [each for each in places if owner not in self._defined.get(each[1], ()) or each[1] == member[0]]
        return next((found for schema, name in places if (found := self._routines.get((schema, _key(name))))), [])

    def package_schemas(self, package: Name) -> list[str]:
        is_only = package.owner == self.installer or self._defined.get(package.name, set()) <= {package.owner}
        names = (f"{package.owner}.{package.name}", *[package.name] * is_only)
        return [found for name in names if (found := self._schema_named(name))]
