"""The database as the script has made it so far.

Code is written once all its callers are known, but for the database as it was at its own place. So its objects are
logged, and a replica follows that log while the code is written. A table's row key holds for the whole script.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from sqlglot import exp

from orajobs.translator.analysis.catalog import Catalog
from orajobs.translator.analysis.environment import Environment
from orajobs.translator.postgres.dialect.catalog_names import CATALOG_NAMES
from orajobs.translator.postgres.dialect.names import Namespace
from orajobs.translator.postgres.dialect.text import folded
from orajobs.translator.postgres.dialect.types import Types
from orajobs.translator.postgres.target.row_keys import RowKeys
from orajobs.translator.postgres.tree.rowids import only_sorts, table_of
from orajobs.translator.typed import schema
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Type

_DROPPED = re.compile(r'(?i)\bDROP\s+(?:TABLE|VIEW)\s+(?:IF\s+EXISTS\s+)?(?:[\w$#"]+\.)?"?([\w$#]+)')


class LoggedCatalog(Catalog):
    def __init__(self) -> None:
        super().__init__()
        self.log: list[Callable[[TargetDatabase], object]] = []

    def apply(self, ddl: schema.Ddl) -> None:
        super().apply(ddl)
        self.log.append(lambda replica: Catalog.apply(replica.catalog, ddl))


@dataclass(eq=False)
class TargetDatabase:
    names: Namespace
    catalog: LoggedCatalog
    future: Catalog
    """All that the input creates."""
    library: Catalog | None
    row_keys: RowKeys
    dropped: set[str]
    """The tables and views that the input drops anywhere, dynamic SQL included, in capitals."""
    original: TargetDatabase | None = None
    """For a replica: the database as the whole script leaves it, with the tables of its dynamic DDL."""

    def __post_init__(self) -> None:
        self.doubtful: set[Name] = set()
        """The objects whose creation may have failed."""
        self.routines: set[Hashable] = set()
        """The keys of the routines that it has."""
        self.sparse: set[Type] = set()
        """The nested tables from which single elements are deleted."""
        self.published: set[Type] = set()
        """The types of parameters, results and packages' variables, which cannot change once they are written."""
        self.shifted: dict[Name, set[str]] = {}
        """The columns of keys in which an UPDATE may give one row the value of another."""
        self.job_classes: set[str] = set()
        """Those that the input has made or dropped."""
        self.defers = any(defers(each) for catalog in self.catalogs for each in catalog.objects())
        """Some constraint is checked at COMMIT."""
        self._row_types: dict[Type, bool] = {}

    @classmethod
    def of(cls, seen: Environment, texts: list[str], installer: str) -> TargetDatabase:
        assert isinstance(seen.catalog, LoggedCatalog) and seen.future
        places = seen.library.places if seen.library else None
        names = Namespace(installer, () if places else _hidden(seen.future, installer), places)
        dropped = {name.upper() for text in texts for name in _DROPPED.findall(text)}
        return cls(names, seen.catalog, seen.future, seen.library, RowKeys(texts), dropped)

    @property
    def catalogs(self) -> tuple[Catalog, Catalog]:
        return self.catalog, self.future

    @property
    def moment(self) -> int:
        return len(self.catalog.log)

    def change(self, change: Callable[[TargetDatabase], object]) -> None:
        change(self)
        self.catalog.log.append(change)

    def replica(self) -> TargetDatabase:
        """As it was before the script."""
        return replace(self, catalog=LoggedCatalog(), original=self)

    def follow(self, moment: int) -> None:
        for change in (self.original or self).catalog.log[self.moment : moment]:
            self.change(change)

    def publish(self, *types: Type | None) -> None:
        for each in filter(None, types):
            self.published.add(each)
            self.publish(each.element, *(field for _, field in each.fields))

    def allow_gaps(self, collection: Type) -> None:
        if collection not in self.published:
            self.change(lambda target: target.sparse.add(collection))

    def is_sure(self, name: Name) -> bool:
        return name not in self.doubtful and self.catalog.get(name) is not None

    def is_theirs(self, name: Name) -> bool:
        """Whether it is a table, view or sequence that someone else has made on the target."""
        found = self.library.existing(name) if self.library else None
        return found is not None and not found.is_deployed

    def is_parent(self, table: Name) -> bool:
        catalogs = *self.catalogs, (self.original or self).catalog
        return self.is_theirs(table) or any(
            child.name != table for catalog in catalogs for child in catalog.children(table)
        )

    def row_key(self, rowid: exp.Expr) -> list[schema.Column]:
        """A statement that only sorts ROWIDs takes addresses, whose order is nearest to Oracle's."""
        return [] if only_sorts(rowid.root()) else self.row_keys.of(table_of(rowid), self.catalog)

    def types(self, require: Callable[[str], None]) -> Types:
        return Types(self.names, require, self._has_row_type, self.sparse)

    def _has_row_type(self, record: Type) -> bool:
        """Code that used a table's own type would keep it from being dropped, and a built-in type hides it.

        On a target that others look after, a table's columns need not stay those of the input.
        """
        table = Name(*record.anchor)
        lends = (
            self.is_sure(table) and table.name.upper() not in self.dropped and folded(table.name) not in CATALOG_NAMES
        )
        # The first answer stands, since later code must agree with what was written then.
        return self._row_types.setdefault(record, lends and not self.names.places)


def _hidden(catalog: Catalog, installer: str) -> set[Name]:
    """A session's copy of a temporary table is found only by its bare name."""
    objects = (each for each in catalog.objects() if not isinstance(each, schema.Index))
    names = {
        each.name for each in objects if not (isinstance(each, schema.Synonym) or getattr(each, "temporary", False))
    }
    return names & {Name(installer, name.name) for name in names if name.owner != installer}


def defers(found: object) -> bool:
    return isinstance(found, schema.Table) and (
        found.refreshes_on_commit or any(key.deferred for key in found.constraints)
    )


def shape_of(table: schema.Relation) -> list[object]:
    return [(column.name, column.type) for column in table.columns]
