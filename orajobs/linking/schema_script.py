"""The scripts that install what some jobs reach: each object once, in its final shape, after what it needs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

from sqlglot import exp

from orajobs.grammars.findings import Code
from orajobs.grammars.syntax import ddl
from orajobs.grammars.syntax.nodes import Node
from orajobs.linking.discovery import Discovery
from orajobs.linking.reach import Reach
from orajobs.runtime.values.value import Row
from orajobs.translator.analysis.catalog import Key
from orajobs.translator.analysis.scripts.install_order import needs_first
from orajobs.translator.analysis.usage.tracer import Usage
from orajobs.translator.linking.index import Entry
from orajobs.translator.typed import schema
from orajobs.translator.typed.expressions import RoutineCall
from orajobs.translator.typed.schema import Constraint, Index, Linked, Relation, Table, Unit
from orajobs.translator.typed.statements import Statement
from orajobs.translator.typed.symbols import Name

T = TypeVar("T")


class SchemaScript:
    def __init__(self, discovery: Discovery, reach: Reach, usages: list[Usage]) -> None:
        self._discovery = discovery
        self._library = library = reach.library
        self._reach = reach
        self._usages = usages
        names = dict.fromkeys(name for usage in usages for name in usage.relations)
        relations = [found for name in names if isinstance(found := library.get(name), Relation) and self._has(name)]
        relations.sort(key=lambda found: self._entry(("", found.name)).position)
        self._views = [each for each in relations if not isinstance(each, Table) or each.materializes]
        self._tables = {
            each.name: shape.table
            for each in relations
            # CREATE TABLE AS cannot be typed without what it reads.
            if each not in self._views and not ((fetched := library.fetched["", each.name]).rows and fetched.missing)
            if (shape := library.final_table(each.name))
        }
        self.filled = [name for name in self._tables if not library.existing(name) and self._is_scripted(name)]
        discovery.rows.fill(self.filled)
        self._rows = self._valid_rows()
        self._created: dict[Name, Table] = {}
        self._taken = set(names) | {name for usage in usages for name in usage.sequences}
        """On PostgreSQL, keys and indexes share their names with tables."""
        if places := library.places:
            self._taken.update(Name(owner, each.upper()) for owner in places.owners for each in places.live.indexes)

    def _has(self, name: Name) -> bool:
        return ("", name) in self._library.fetched

    def _is_scripted(self, name: Name) -> bool:
        """Whether the scripts alone give a table its rows. CREATE TABLE AS may read what only the target has."""
        source = self._discovery.library
        return bool(source.final_table(name)) and not (
            source.fetched["", name].rows and source.fetched["", name].missing
        )

    def _is_theirs(self, name: Name) -> bool:
        return bool((found := self._library.existing(name)) and not found.is_deployed)

    def _entry(self, key: Key) -> Entry:
        return self._library.fetched[key].history.definition

    def _node(self, statement: Callable[..., Statement], key: Key, *parts: object, remarks: bool = False) -> Node:
        entry = self._entry(key)
        typed = statement(*parts, span=entry.span, comments=entry.node.comments if remarks else ())
        return Linked(typed, span=entry.span)

    # Tables

    def tables(self) -> list[Node]:
        plain = [table for table in self._tables.values() if not self._calls_code(table)]
        return [*self._sequences(), *self._create(plain)]

    def _calls_code(self, table: Table) -> bool:
        parts = [part for column in table.columns for part in (column.default, column.computed)]
        parts += [key for index in self._indexes(table) for key in index.keys]
        return any(not call.signature.built_in for part in parts if part for call in part.find_all(RoutineCall))

    def _sequences(self) -> Iterator[Node]:
        for name in dict.fromkeys(name for usage in self._usages for name in usage.sequences):
            if isinstance(found := self._library.get(name), schema.Sequence) and self._has(name):
                yield self._node(schema.Create, ("", name), self._advanced(found), remarks=True)

    def _advanced(self, sequence: schema.Sequence) -> schema.Sequence:
        """It goes on after the values that the scripts' rows took."""
        counters = (each for each in self._discovery.server.database.sequences() if each.sequence.name == sequence.name)
        return next((replace(sequence, start=each.following) for each in counters), sequence)

    def _create(self, tables: list[Table]) -> Iterator[Node]:
        created = {}
        for table in tables:
            key = "", table.name
            if self._is_theirs(table.name):
                yield self._node(schema.Create, key, table)
                continue
            columns = (replace(c, identity=self._advanced(c.identity)) if c.identity else c for c in table.columns)
            own = tuple(self._named(each, table) for each in table.constraints if not each.parent)
            # The rows need not keep those that are not validated.
            table = replace(table, columns=tuple(columns), constraints=tuple(each for each in own if each.validated))
            query = None if self._is_scripted(table.name) else self._library.fetched[key].rows
            yield self._node(schema.Create, key, table, query, remarks=True)
            yield from self._comments(table)
            if rows := self._rows[table.name]:
                yield self._node(schema.Fill, key, table, tuple(rows))
                yield from self._discovery.rows.dates.updates(table, rows, self._entry(key).span)
            created[table.name] = replace(table, constraints=own)
            if own != table.constraints:
                yield self._node(schema.AlterTable, key, table, created[table.name])
            yield from self._create_indexes(created[table.name])
        self._created = self._created | created
        for name, table in self._created.items():
            parents = self._created if name in created else created
            if keys := [key for key in self._reach.foreign_keys(name)[0] if key.parent in parents]:
                self._created[name] = after = replace(table, constraints=(*table.constraints, *keys))
                yield self._node(schema.AlterTable, ("", name), table, after)

    def _named(self, key: Constraint, table: Table) -> Constraint:
        name = Name(table.name.owner, key.name)
        if not key.is_key or key.generated:
            return key
        is_taken = name in self._taken
        self._taken.add(name)
        return replace(key, generated=is_taken)

    def _indexes(self, table: Relation) -> list[Index]:
        return [each for each in self._library.attached(table.name) if isinstance(each, Index)]

    def _create_indexes(self, table: Table) -> Iterator[Node]:
        """Oracle's tools write the index of a key beside the key, which makes its own."""
        keys = {frozenset(key.columns) for key in table.constraints if key.is_key and key.enabled}
        listed = {key.columns for key in table.constraints if frozenset(key.columns) in keys}
        for index in sorted(self._indexes(table), key=lambda index: not index.unique):
            columns = tuple(key.name if isinstance(key, exp.Column) else str(id(key)) for key in index.keys)
            is_simple = all(isinstance(key, exp.Column) for key in index.keys)
            is_repeat = columns in listed or (index.unique and frozenset(columns) in keys)
            if is_repeat or not (is_simple or index.unique or self._is_sound(index)):
                continue
            listed.add(columns)
            name = index.name._replace(owner=table.name.owner)
            while name in self._taken:
                name = name._replace(name=f"{name.name}_IX")
            self._taken.add(name)
            span = self._entry(("", table.name)).span
            yield Linked(schema.Create(replace(index, name=name), span=span), span=span)

    def _is_sound(self, index: Index) -> bool:
        """An index that only speeds queries up must not bring stored code in."""
        fetched = self._library.fetched.get(("INDEX", index.name))
        return not (fetched and fetched.missing) and not any(key.find(RoutineCall) for key in index.keys)

    def _comments(self, relation: Relation) -> Iterator[Node]:
        columns = {None, *(column.name for column in relation.columns)}
        changes = self._library.fetched["", relation.name].history.changes
        nodes = (self._library.reader.node(entry) for entry in changes if entry.head.verb == "COMMENT")
        texts = {node.column: node.text for node in nodes if isinstance(node, ddl.Comment) and node.column in columns}
        for column, text in texts.items():
            yield self._node(schema.Comment, ("", relation.name), relation.name, column, text)

    def _valid_rows(self) -> dict[Name, list[Row]]:
        """The scripts ran without foreign keys, and without the NOT NULLs that came later."""
        rows = {name: list[Row]() for name in self._tables}
        rows |= {name: self._discovery.rows.of(name) for name in self.filled if not self._tables[name].temporary}
        changed = True
        while changed:
            changed = False
            for name, table in self._tables.items():
                for why, holds in self._demands(table, rows) if rows[name] else ():
                    kept = list(filter(holds, rows[name]))
                    if lost := len(rows[name]) - len(kept):
                        message = f"Of the rows that the scripts put in {name}, {lost:,} are left out, because {why}."
                        span, hint = self._entry(("", name)).span, "Load the table from your server."
                        self._discovery.rows.failures[name].append(Code.LEFT_OUT.at(span, message, hint))
                        rows[name], changed = kept, True
        return rows

    def _demands(self, table: Table, rows: dict[Name, list[Row]]) -> Iterator[tuple[str, Callable[[Row], bool]]]:
        required = [at for at, column in enumerate(table.columns) if column.not_null]
        yield "they lack a value that is required", lambda row: all(row[at] is not None for at in required)
        for key in self._reach.foreign_keys(table.name)[0]:
            if key.parent in self._tables and key.validated and not self._library.existing(key.parent):
                parents = set(map(_picker(self._tables[key.parent], key.parent_columns), rows[key.parent]))
                has_parent = partial(_has_parent, _picker(table, key.columns), parents)
                yield f"{key.parent.name} lacks their parents", has_parent

    # Code

    def code(self) -> list[Node]:
        library, units = self._library, self._reach.analyzer.units
        kept = frozenset(span for usage in self._usages for span in usage.code)
        keys = dict.fromkeys(key for usage in self._usages for key in usage.units)
        found = {key: unit for key in keys if isinstance(unit := library.get(key[1], key[0]), Unit)}
        stored = _needs_first(
            [key for key in found if not key[0]], lambda key: list(units.compiled(found[key]).compilation.lookups)
        )
        packages = [replace(found[key], kept=kept) for key in stored if found[key].kind == "PACKAGE"]
        bodies = [library.get(key[1], "PACKAGE BODY") if found[key].kind == "PACKAGE" else found[key] for key in stored]
        late = [table for table in self._tables.values() if self._calls_code(table)]
        triggers = [unit for key, unit in found.items() if key[0] and unit.table in self._tables]
        return [
            *(_stored(unit) for unit in (*packages, *bodies) if isinstance(unit, Unit)),
            *self._create(late),
            *map(_stored, triggers),
            *self._create_views(),
        ]

    def _create_views(self) -> Iterator[Node]:
        """A materialized view runs its query, so it comes after all that the query reaches."""
        views = {view.name: view for view in self._views}

        def needs(name: Name) -> Iterable[Name]:
            tracer = self._reach.tracer()
            tracer.object(views[name])
            return tracer.finish().relations

        for name in _needs_first(list(views), needs):
            view, fetched = views[name], self._library.fetched["", name]
            yield self._node(schema.Create, ("", name), view, fetched.rows, remarks=True)
            if self._is_theirs(name):
                continue
            yield from self._comments(view)
            if isinstance(view, Table):
                yield from self._create_indexes(replace(view, constraints=()))


def _stored(unit: Unit) -> Node:
    span = unit.source.span
    return Linked(schema.Create(unit, span=span, comments=unit.source.comments), span=span)


def _picker(table: Table, columns: tuple[str, ...]) -> Callable[[Row], tuple[object, ...]]:
    places = [[column.name for column in table.columns].index(name) for name in columns]
    return lambda row: tuple(row[at] for at in places)


def _has_parent(key_of: Callable[[Row], tuple[object, ...]], parents: set[tuple[object, ...]], row: Row) -> bool:
    return None in key_of(row) or key_of(row) in parents


def _needs_first(items: list[T], needs: Callable[[T], Iterable[T]]) -> list[T]:
    places = {item: at for at, item in enumerate(items)}
    needed = [[places[each] for each in needs(item) if each in places] for item in items]
    return [items[at] for at in needs_first(range(len(items)), needed)]
