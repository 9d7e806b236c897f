"""Constraints and indexes. What PostgreSQL has no clause for, or only the server knows, is left to the library."""

from hashlib import md5

from sqlglot import exp

from orajobs.translator.analysis.catalog import lost_keys, refers
from orajobs.translator.postgres.dialect.library_calls import call
from orajobs.translator.postgres.dialect.names import LONGEST, shortened
from orajobs.translator.postgres.dialect.text import Lines, folded, identifier
from orajobs.translator.postgres.emit.ddl.column_names import name_of, names_in
from orajobs.translator.postgres.emit.ddl.immutable import immutable
from orajobs.translator.postgres.emit.scope import Scope
from orajobs.translator.postgres.target.key_shifts import deferring, note_shifts
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import schema
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Kind


def _is_plain(constraint: schema.Constraint) -> bool:
    return constraint.enabled and constraint.validated and not (constraint.deferred and constraint.kind == "CHECK")


def is_native(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> bool:
    """Whether a clause of PostgreSQL's says all of it."""
    if not constraint.parent:
        return _is_plain(constraint) and not (constraint.deferred and _is_partly_null(constraint, table))
    parent = table if constraint.parent == table.name else scope.target.catalog.get(constraint.parent)
    keys = []
    if isinstance(parent, schema.Table):
        keys = [key for key in parent.constraints if key.is_key and refers(constraint, parent, key)]
    is_shifted = constraint.parent in (scope.target.original or scope.target).shifted
    return _is_plain(constraint) and not is_shifted and not any(key.deferred or not key.validated for key in keys)


def _definition(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> str:
    if constraint.is_not_null:
        return f"NOT NULL ({names_in(table, constraint.columns)})"
    if constraint.condition:
        text = f"CHECK ({scope._replace(tables={'': table}).show(constraint.condition)})"
    else:
        text = f"{constraint.kind} ({names_in(table, constraint.columns)})"
    if constraint.parent:
        parent = scope.target.catalog.get(constraint.parent)
        keys = f" ({names_in(parent, constraint.parent_columns)})" if constraint.parent_columns else ""
        text += f" REFERENCES {scope.name_of(constraint.parent)}{keys}"
        text += f" ON DELETE {constraint.on_delete}" if constraint.on_delete else ""
    return f"{text} DEFERRABLE INITIALLY DEFERRED" if constraint.deferred else text


def clause(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> str:
    name, text = _constraint_name(constraint, table, scope), _definition(constraint, table, scope)
    is_implied = constraint.generated and (not constraint.is_key or name == _own_name(constraint, table))
    return text if is_implied else f"CONSTRAINT {identifier(name)} {text}"


def added(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> Lines:
    """Dynamic SQL goes through the library, since a handler may ask for Oracle's error."""
    target, name = scope.name_of(table.name), _constraint_name(constraint, table, scope)
    if scope.in_block or not is_native(constraint, table, scope):
        options = {"enabled": constraint.enabled, "validated": constraint.validated, "named": not constraint.generated}
        unusual = {option: value for option, value in options.items() if not value}
        return [call("add_constraint", target, identifier(name), _definition(constraint, table, scope), **unusual)]
    # Exports make the index first, and then a constraint of the same name.
    index = scope.name_of(Name(table.name.owner, name))
    dropping = [f"DROP INDEX IF EXISTS {index};"] if constraint.is_key and not constraint.generated else []
    adding = f"ALTER TABLE {target} ADD {clause(constraint, table, scope)};"
    return [*dropping, adding, *partly_null_keys(constraint, table, scope)]


def before_columns(node: schema.AlterTable, scope: Scope) -> Lines:
    """What ALTER TABLE does to the constraints that were there."""
    before, after, renamed = node.before, node.after, dict(node.renamed)
    table, lines = scope.name_of(before.name), []
    remaining = {each.name: each for each in after.constraints}
    gone = {column.name for column in before.columns} - {column.name for column in after.columns} - renamed.keys()
    for old in before.constraints:
        new, name = remaining.get(renamed.get(old.name, old.name)), _called(old, before, scope)
        if new:
            lines += _renamed(old, new, node, scope)
            if old.deferred != new.deferred:
                lines.append(call("defer_constraint", table, name, deferred=new.deferred))
        elif not (gone and is_native(old, before, scope)):
            lines.append(call("drop_constraint", table, name, cascade=node.cascade or bool(gone) or None))
    for change in node.switched:
        name = _called(remaining[change.name or ""], after, scope)
        options = {"validated": None if change.validated else False, "cascade": change.cascade or None}
        lines.append(call("switch_constraint", table, name, enabled=change.enabled, **options))
    for key, _ in () if gone else lost_keys(node):
        lines += _left_of_key(key, before, scope)
    return lines


def after_columns(node: schema.AlterTable, scope: Scope) -> Lines:
    had = {dict(node.renamed).get(each.name, each.name) for each in node.before.constraints}
    new = [each for each in node.after.constraints if each.name not in had]
    lines = [line for each in new for line in added(each, node.after, scope)]
    return lines + (shift_lines(node.after.name, scope) if any(each.is_key for each in new) else [])


def _called(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> str | None:
    """The library finds a primary key by itself."""
    is_unnamed = constraint.generated and constraint.kind == "PRIMARY KEY"
    return None if is_unnamed else identifier(_constraint_name(constraint, table, scope))


def _left_of_key(key: schema.Constraint, table: schema.Table, scope: Scope) -> Lines:
    """An index that was made by itself stays when its key goes, and a primary key's NOT NULL does not."""
    index = scope.target.catalog.get(Name(table.name.owner, key.name), "INDEX")
    lines = index_lines(index, table, scope) if isinstance(index, schema.Index) and _is_of(index, key, table) else []
    primary = key.columns if key.kind == "PRIMARY KEY" else ()
    optional = (name_of(each) for each in table.columns if each.name in primary and not each.not_null)
    name = scope.name_of(table.name)
    return lines + [f"ALTER TABLE {name} ALTER COLUMN {each} DROP NOT NULL;" for each in optional]


def _renamed(old: schema.Constraint, new: schema.Constraint, node: schema.AlterTable, scope: Scope) -> Lines:
    """A key's made-up name follows its table and columns, except in dynamic SQL, whose renames are not tracked."""
    before, after = node.before, node.after
    follows = new.is_key and not scope.in_block and _own_name(old, before) != _own_name(new, after)
    if old.name == new.name and not follows:
        return []
    old_name, new_name = _called(old, before, scope), identifier(_constraint_name(new, after, scope))
    return [call("rename_constraint", scope.name_of(before.name), old_name, new_name)]


def _is_partly_null(key: schema.Constraint, table: schema.Table) -> bool:
    nullable = {column.name for column in table.columns if not column.not_null}
    return key.kind == "UNIQUE" and len(key.columns) > 1 and not nullable.isdisjoint(key.columns)


def partly_null_keys(key: schema.Constraint, table: schema.Table, scope: Scope) -> Lines:
    """To Oracle, two keys that are NULL in the same columns and equal in the rest are duplicates."""
    if not _is_partly_null(key, table):
        return []
    keys, index = names_in(table, key.columns), identifier(_nulls_index(_constraint_name(key, table, scope)))
    partly = f"num_nulls({keys}) BETWEEN 1 AND {len(key.columns) - 1}"
    return [f"CREATE UNIQUE INDEX {index} ON {scope.name_of(table.name)} ({keys}) NULLS NOT DISTINCT\nWHERE {partly};"]


def _nulls_index(key: str) -> str:
    """As the library's orajobs.derived_name has it."""
    if len(f"{key}_nulls".encode()) > LONGEST:
        key = f"{key[:20]}_{md5(key.encode(), usedforsecurity=False).hexdigest()[:8]}"
    return f"{key}_nulls"


# Tables, sequences, indexes and keys share one namespace on PostgreSQL. On Oracle indexes have one, and keys another.


def _is_taken(name: Name, scope: Scope) -> bool:
    return any(isinstance(catalog.get(name), schema.Relation | schema.Sequence) for catalog in scope.target.catalogs)


def index_name(index: schema.Index, scope: Scope) -> Name:
    """An index lives in its table's schema."""
    owner, name = index.table.owner, index.name.name
    return Name(owner, shortened(folded(name) + ("_index" if _is_taken(Name(owner, name), scope) else "")))


def _own_name(constraint: schema.Constraint, table: schema.Table) -> str:
    """The name that it was given, or the one that PostgreSQL makes up."""
    if not constraint.generated or not (constraint.is_key or _is_plain(constraint)):
        return folded(constraint.name)
    ending = {"PRIMARY KEY": "pkey", "UNIQUE": "key", "FOREIGN KEY": "fkey", "CHECK": "check"}[constraint.kind]
    return "_".join(map(folded, (table.name.name, *(() if ending == "pkey" else constraint.columns), ending)))


def _constraint_name(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> str:
    name = _own_name(constraint, table)
    if constraint.is_key:
        on_oracle = Name(table.name.owner, name.upper() if constraint.generated else constraint.name)
        index = next(filter(None, (catalog.get(on_oracle, "INDEX") for catalog in scope.target.catalogs)), None)
        if on_oracle == table.name or _is_taken(on_oracle, scope) or (index and not _is_of(index, constraint, table)):
            name += "_key"
    return shortened(name)


def _is_of(index: schema.SchemaObject, key: schema.Constraint, table: schema.Table) -> bool:
    """Whether it is the index of that key, which exports write out apart from it, before or after."""
    return (
        isinstance(index, schema.Index)
        and key.is_key
        and (index.table, index.name.name) == (table.name, key.name)
        and {each.name if isinstance(each, exp.Column) else None for each in index.keys} == set(key.columns)
    )


def index_lines(index: schema.Index, table: schema.Table, scope: Scope) -> Lines:
    keys = [_index_key(key, index, table, place, scope) for place, key in enumerate(index.keys, 1)]
    name, kind = identifier(index_name(index, scope).name), "UNIQUE INDEX" if index.unique else "INDEX"
    if any(_is_of(index, key, table) for key in table.constraints):
        kind += " IF NOT EXISTS"
    text = f"CREATE {kind} {name} ON {scope.name_of(index.table)} ({', '.join(keys)})"
    required = {name_of(column) for column in table.columns if column.not_null}
    if index.unique and len(keys) > 1 and not required.issuperset(keys):
        # Oracle leaves out the rows whose keys are all NULL, and in the rest takes NULLs to be equal.
        text += f" NULLS NOT DISTINCT\nWHERE {' OR '.join(f'{key} IS NOT NULL' for key in keys)}"
    if not index.unique:
        return [f"{text};"]
    return [call("alter", text) if scope.in_block else f"{text};", *shift_lines(index.table, scope)]


def _index_key(key: exp.Expr, index: schema.Index, table: schema.Table, place: int, scope: Scope) -> str:
    if isinstance(key, exp.Column):
        return names_in(table, [key.name])
    text = immutable(key, index.name, str(place), scope)
    # A constant makes Oracle index the NULLs of the other keys. PostgreSQL must be told its type.
    is_untyped = ex.type_of(key).kind in (Kind.TEXT, Kind.NULL) and not key.find(exp.Column)
    return f"({text}::text)" if is_untyped else f"({text})"


def shift_lines(table: Name, scope: Scope) -> Lines:
    """What follows each new key of a table whose keys are shifted, if only later in the same block."""
    for each in scope.frame.statements:
        if isinstance(each, st.Change) and each.table == table:
            scope.emitter.require(*note_shifts(each.tree, scope.target))
    return deferring(table, scope.target)
