"""The schema objects that exist at one moment."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

from sqlglot import exp

from orajobs.grammars.findings import Finding
from orajobs.translator.places import Places
from orajobs.translator.typed import schema
from orajobs.translator.typed.live import LiveRelation, LiveRoutine
from orajobs.translator.typed.schema import Column, Constraint, Index, SchemaObject, Table, Unit, View
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.symbols import Name

Key = tuple[str, Name]
"""A namespace and a name in it. The namespace that most kinds share is the empty text."""


def key_for(kind: str, name: Name) -> Key:
    return kind if kind in ("INDEX", "TRIGGER", "PACKAGE BODY") else "", name


def kind_of(found: SchemaObject) -> str:
    """As DROP and USER_OBJECTS spell it."""
    if isinstance(found, Unit):
        return found.kind
    return "MATERIALIZED VIEW" if isinstance(found, Table) and found.materializes else type(found).__name__.upper()


class Catalog:
    places: Places | None = None
    """Set if its objects go to a database that has some of them already."""

    def __init__(self) -> None:
        self.version = 0
        self.refused: dict[Key, Finding] = {}
        """What the input creates in a way that could not be translated."""
        self.doubtful: set[Name] = set()
        """In a translation: what dynamic SQL may have dropped."""
        self.dropped: set[Key] = set()
        self.serial = count(1)
        """Numbers the names that Oracle makes up."""
        self.awaited: defaultdict[str, dict[Name, None]] = defaultdict(dict)
        """For each name that FORCE views lacked, those views."""
        self.foretold: defaultdict[Name, dict[str, Column]] = defaultdict(dict)
        """In a translation: the columns that stored code adds to each table, if it is ever run."""
        self.viewed: set[Name] = set()
        """What views have read."""
        self.refreshed_on_commit: dict[Name, None] = {}
        self._objects: dict[Key, SchemaObject] = {}
        self._dependents: defaultdict[Name, dict[Key, None]] = defaultdict(dict)
        """For each table, the indexes, triggers and child tables that it has had."""
        self._namesakes: defaultdict[str, dict[Key, None]] = defaultdict(dict)

    def get(self, name: Name, kind: str = "") -> SchemaObject | None:
        return self._objects.get(key_for(kind, name))

    @property
    def size(self) -> int:
        return len(self._objects)

    def objects(self) -> Iterator[SchemaObject]:
        return iter(self._objects.values())

    def packages(self, name: str) -> list[Name]:
        """Those that have this name, or a synonym of it. It fetches nothing."""
        named = filter(None, map(self._objects.get, self._namesakes.get(name, ())))
        meant = (self._objects.get(("", it.target if isinstance(it, schema.Synonym) else it.name)) for it in named)
        return [each.name for each in meant if isinstance(each, Unit) and each.kind == "PACKAGE"]

    def attached(self, table: Name) -> list[Index | Unit]:
        """A table's indexes and triggers."""
        found = map(self._objects.get, self._dependents.get(table, ()))
        return [each for each in found if isinstance(each, (Index, Unit)) and each.table == table]

    def keyed_by(self, index: Name) -> Table | None:
        """The table that has a key with an index of that name."""
        tables = (each for each in self.objects() if isinstance(each, Table) and each.name.owner == index.owner)
        return next((each for each in tables if any(key.index_name == index.name for key in each.constraints)), None)

    def expect(self, code: str) -> None:
        """Is told of code before it is analysed. A catalog that fetches on demand makes ready for what it names."""

    def existing(self, name: Name) -> LiveRelation | None:
        """The table, view or sequence that the target has for a name."""
        return None

    def stand_ins(self, path: tuple[str, ...]) -> list[LiveRoutine]:
        """The target's routines that take the place of one of the input's."""
        return []

    def takes(self, ddl: schema.Ddl) -> bool:
        """Whether DDL is to be carried out. A catalog that fetches on demand has each object in its final shape."""
        return True

    def apply(self, ddl: schema.Ddl) -> None:
        match ddl:
            case schema.Create(object=created):
                self._put(created)
            case schema.AlterTable(before=before) if (
                isinstance(known := self.get(before.name), Table) and known.columns
            ):
                self._alter(ddl)
            case schema.RenameIndex(index=Index() as index):
                self._drop(index)
                self._put(replace(index, name=index.name._replace(name=ddl.new)))
            case schema.AlterSequence(sequence=sequence) if self.get(sequence.name):
                self._put(sequence)
            case schema.SwitchTriggers():
                for name in ddl.triggers:
                    if isinstance(trigger := self.get(name, "TRIGGER"), Unit):
                        self._put(replace(trigger, enabled=ddl.enabled))
            case schema.Drop(object=Table() as view, preserves_table=True):
                self._put(replace(view, materializes=None, refresh=None, prebuilt=False))
            case schema.Drop(object=dropped) if dropped:
                self._drop(dropped)
            case _:
                return
        self.version += 1

    def foretell(self, ddl: schema.Ddl) -> None:
        """Is told of DDL that may never run."""
        if isinstance(ddl, schema.AlterTable):
            had = {column.name for column in ddl.before.columns}
            if added := {column.name: column for column in ddl.after.columns if column.name not in had}:
                self.foretold[ddl.after.name].update(added)

    @contextmanager
    def as_foretold(self) -> Iterator[None]:
        tables = [table for name in self.foretold if isinstance(table := self.get(name), Table) and table.columns]
        for table in tables:
            had = {column.name for column in table.columns}
            added = (column for column in self.foretold[table.name].values() if column.name not in had)
            self._put(replace(table, columns=(*table.columns, *added)))
        self.version += 1
        try:
            yield
        finally:
            for table in tables:
                self._put(table)
            self.version += 1

    def _put(self, found: SchemaObject) -> None:
        key = key_for(kind_of(found), found.name)
        self._objects[key] = found
        self._namesakes[found.name.name][key] = None
        self.refused.pop(key, None)
        if isinstance(found, (Index, Unit)) and found.table:
            self._dependents[found.table][key] = None
        if isinstance(found, Table) and found.refreshes_on_commit:
            self.refreshed_on_commit[found.name] = None
        elif not key[0]:
            self.refreshed_on_commit.pop(found.name, None)
        if query := found.query if isinstance(found, View) else getattr(found, "materializes", None):
            self.viewed.update(each.name for each in map(relation_of, query.tree.find_all(exp.Table)) if each)
        for missing in found.forced.awaits if isinstance(found, View) and found.forced else ():
            self.awaited[missing][found.name] = None
        for constraint in found.constraints if isinstance(found, Table) else ():
            if constraint.parent:
                self._dependents[constraint.parent][key] = None

    def _drop(self, dropped: SchemaObject) -> None:
        kind = kind_of(dropped)
        self._objects.pop(key_for(kind, dropped.name), None)
        self.dropped.add(key_for(kind, dropped.name))
        if kind == "PACKAGE":
            self._objects.pop(key_for("PACKAGE BODY", dropped.name), None)
        if isinstance(dropped, Table):
            self.refreshed_on_commit.pop(dropped.name, None)
            for attached in self.attached(dropped.name):
                self._drop(attached)
            for child in self.children(dropped.name):
                self._put(replace(child, constraints=tuple(c for c in child.constraints if c.parent != dropped.name)))

    def _alter(self, alter: schema.AlterTable) -> None:
        old, new, renamed = alter.before.name, alter.after.name, dict(alter.renamed)
        if old != new:
            del self._objects["", old]
            self.refreshed_on_commit.pop(old, None)
        # Dynamic SQL may name a constraint that only the server knows.
        known = (each for each in alter.after.constraints if each.columns or each.condition)
        self._put(replace(alter.after, constraints=tuple(known)))
        self._release_children(alter)
        columns = {column.name for column in alter.after.columns}
        is_moved = old != new or renamed or any(column.name not in columns for column in alter.before.columns)
        for attached in self.attached(old) if is_moved else ():
            if isinstance(attached, Index):
                attached = replace(attached, keys=tuple(with_columns_renamed(key, renamed) for key in attached.keys))
                if any(column.name not in columns for key in attached.keys for column in key.find_all(exp.Column)):
                    self._drop(attached)
                    continue
            self._put(replace(attached, table=new))
        if old != new or renamed:
            for child in self.children(old):
                constraints = tuple(
                    replace(key, parent=new, parent_columns=tuple(renamed.get(c, c) for c in key.parent_columns))
                    if key.parent == old
                    else key
                    for key in child.constraints
                )
                self._put(replace(child, constraints=constraints))

    def _release_children(self, alter: schema.AlterTable) -> None:
        """Foreign keys share the lot of a key that is dropped or disabled."""
        for key, is_dropped in lost_keys(alter):
            for child in self.children(alter.before.name):
                kept = (each for each in child.constraints if not (is_dropped and refers(each, alter.before, key)))
                left = (replace(each, enabled=False) if refers(each, alter.before, key) else each for each in kept)
                self._put(replace(child, constraints=tuple(left)))

    def children(self, parent: Name) -> list[Table]:
        tables = (each for each in map(self._objects.get, self._dependents.get(parent, ())) if isinstance(each, Table))
        return [table for table in tables if any(key.parent == parent for key in table.constraints)]


def lost_keys(alter: schema.AlterTable) -> Iterator[tuple[Constraint, bool]]:
    """The keys that it drops or disables, and whether it drops each."""
    renamed, after = dict(alter.renamed), {each.name: each for each in alter.after.constraints}
    for key in (each for each in alter.before.constraints if each.is_key):
        later = after.get(renamed.get(key.name, key.name))
        if later is None or (key.enabled and not later.enabled):
            yield key, later is None


def refers(foreign: Constraint, parent: Table, key: Constraint) -> bool:
    return foreign.parent == parent.name and set(foreign.parent_columns) == set(key.columns)


def with_columns_renamed(expression: exp.Expr, renamed: dict[str, str]) -> exp.Expr:
    copy = expression.copy()
    for column in copy.find_all(exp.Column):
        column.set("this", exp.Identifier(this=renamed.get(column.name, column.name)))
    return copy
