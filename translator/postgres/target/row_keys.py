"""The key that can stand for a table's ROWID: one that identifies each row, and that the input never changes."""

import re
from collections.abc import Iterable
from functools import cached_property

from orajobs.translator.analysis.catalog import Catalog
from orajobs.translator.postgres.dialect.storage import is_native
from orajobs.translator.typed.live import WHOLE_NUMBERS
from orajobs.translator.typed.schema import Column, Relation, Table
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Kind

_TABLE = r'(?:[\w$#"]+\.)?"?([\w$#]*)'
_UPDATE = re.compile(rf"(?is)\b(?:MERGE\s+INTO|UPDATE)\b\s*(?:/\*.*?\*/\s*)?{_TABLE}(?=[^;]*?\bSET\b([^;]*))")
_ASSIGNED = re.compile(r'(?:^|,)\s*(?:([\w$#".]+)|\(([\w$#".,\s]+)\))\s*=')
_KEY_CHANGE = re.compile(
    rf"(?i)\bALTER\s+TABLE\s+{_TABLE}[^;]*?\b(?:DISABLE|DROP|MODIFY|RENAME)\s+(?:\w*VALIDATE\s+)?(?:CONSTRAINT|PRIMARY|UNIQUE)"
)
_TRIGGER = re.compile(rf"(?is)\bTRIGGER\b[^;]*?\bBEFORE\b[^;]*?\bUPDATE\b[^;]*?\bON\s+{_TABLE}")
_SET_BY_TRIGGER = re.compile(r'(?i):NEW\s*\.\s*"?([\w$#]+)"?\s*:=')
_SHORT_TEXT = re.compile(r"(?i)CHAR2?\s*\(\s*18\b|(?:ROW_?ID|\b\w?_?RID)\w*\s+(?:VAR)?CHAR2?\s*\(")
_KINDS = (Kind.NUMBER, Kind.TEXT, Kind.DATE, Kind.TIMESTAMP, Kind.RAW)


class RowKeys:
    """It reads the input's text, dynamic SQL included, as a ROWID may be printed before the UPDATE that matters."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = texts
        self._keys: dict[Name, tuple[str, ...]] = {}

    def of(self, table: Relation | None, catalog: Catalog) -> list[Column]:
        """The first answer stands, since later code must understand the ROWIDs of what was written then."""
        if not isinstance(table, Table):
            return []
        if table.name not in self._keys:
            self._keys[table.name] = self._choose(table, catalog)
        # Until its key is added, a table may hold duplicates.
        if not any(key.is_key and key.columns == self._keys[table.name] for key in table.constraints):
            return []
        return [column for name in self._keys[table.name] for column in table.columns if column.name == name]

    def is_updated(self, table: Relation) -> bool:
        return any(target == table.name.name for target, _ in self._changes)

    def _choose(self, table: Table, catalog: Catalog) -> tuple[str, ...]:
        # A change of anything but a table, such as a view or a name that is computed, may reach any table.
        tables = {each.name.name for each in catalog.objects() if isinstance(each, Table)}
        changed = {column for target, column in self._changes if target == table.name.name or target not in tables}
        usable = {each.name for each in table.columns if _can_be_key(each)} - changed
        required = {each.name for each in table.columns if each.not_null}
        keys = (
            key.columns
            for key in table.constraints
            if key.enabled and not key.deferred and usable.issuperset(key.columns) and "ROW" not in changed
            if key.kind == "PRIMARY KEY" or (key.kind == "UNIQUE" and required.issuperset(key.columns))
        )
        if self._keeps_rowids_in_text:
            numbers = {(each.name,) for each in table.columns if each.type.kind is Kind.NUMBER}
            return next((key for key in keys if key in numbers), ())
        return min(filter(None, keys), key=len, default=())

    @cached_property
    def _keeps_rowids_in_text(self) -> bool:
        """Oracle's has 18 characters, and of the keys only a number is sure to fit in as few."""
        return any("ROWID" in text.upper() and _SHORT_TEXT.search(text) for text in self._texts)

    @cached_property
    def _changes(self) -> set[tuple[str, str]]:
        """Tables and columns. ROW, as in SET ROW, stands for all."""
        changes = set()
        for text in self._texts:
            changes |= {(table.upper(), "ROW") for table in _KEY_CHANGE.findall(text)}
            if trigger := _TRIGGER.search(text[:1000]):
                changes |= {(trigger[1].upper(), column.upper()) for column in _changed_by_trigger(text)}
            for table, settings in _UPDATE.findall(text):
                names = " ".join(name for match in _ASSIGNED.findall(settings) for name in match)
                # In a MERGE, no table follows UPDATE.
                if table.upper() != "SET":
                    changes |= {(table.upper(), name.upper()) for name in re.findall(r"[\w$#]+", names)}
        return changes


def _can_be_key(column: Column) -> bool:
    real = column.stored and column.stored.column
    is_plain = not column.stored or (real and (real.type.base in WHOLE_NUMBERS or is_native(column.type, real.type)))
    return bool(is_plain) and column.type.kind in _KINDS and not column.computed


def _changed_by_trigger(text: str) -> list[str]:
    """One that asks whether it is INSERTING, or whether the key is NULL, is taken to give new rows their key."""
    columns = [] if re.search(r"(?i)\bINSERTING\b", text) else _SET_BY_TRIGGER.findall(text)
    return [each for each in columns if not re.search(rf'(?i)NEW\s*\.\s*"?{re.escape(each)}"?\s+IS\s+NULL', text)]
