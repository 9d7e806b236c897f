"""CREATE TABLE and ALTER TABLE."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.translator.analysis.catalog import Catalog
from orajobs.translator.postgres.names import LONGEST, RoutineName, as_stored, checksum
from orajobs.translator.postgres.routines import create
from orajobs.translator.postgres.scope import Scope, statement
from orajobs.translator.postgres.text import (
    SYSTEM_COLUMNS,
    Lines,
    dollar_quoted,
    folded,
    identifier,
    identifiers,
    indented,
    literal,
)
from orajobs.translator.postgres.walk import subtree
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import schema
from orajobs.translator.typed.sql import relation_of
from orajobs.translator.typed.symbols import Name
from orajobs.translator.types import Kind

BIGGEST = 2**63 - 1
_KEYS = ("PRIMARY KEY", "UNIQUE")


def sequence_options(sequence: schema.Sequence) -> str:
    usual = (1, BIGGEST) if sequence.increment > 0 else (-BIGGEST, -1)
    limits = zip(("MINVALUE", "MAXVALUE"), map(within_bigint, sequence.bounds), usual, strict=True)
    options = ""
    if sequence.start != 1 or sequence.increment < 0 or sequence.bounds[0] != 1:
        options += f" {start_with(sequence)}"
    if sequence.increment != 1:
        options += f" INCREMENT BY {sequence.increment}"
    options += "".join(f" {word} {limit}" for word, limit, default in limits if limit != default)
    return f"{options} CYCLE" if sequence.cycle else options


def within_bigint(limit: int) -> int:
    """Oracle's sequences have 28 digits, and its exports spell out limits that no sequence reaches."""
    return max(-BIGGEST, min(limit, BIGGEST))


def start_with(sequence: schema.Sequence) -> str:
    if abs(sequence.start) > BIGGEST:
        raise Refusal(f"A sequence on PostgreSQL cannot start at {sequence.start}.", f"Keep it within {BIGGEST}.")
    if not sequence.bounds[0] <= sequence.start <= sequence.bounds[1]:
        raise Refusal(f"The sequence {sequence.name} has no values left.", "Widen its limits.")
    return f"START WITH {sequence.start}"


def table_lines(table: schema.Table, name: str, scope: Scope) -> Lines:
    if len({as_stored(column.name) for column in table.columns}) < len(table.columns):
        raise Refusal(f"On PostgreSQL two columns of {table.name} would have the same name.", "Rename one of them.")
    enabled = _enforced(table)
    catalog = scope.program.analyzer.catalog
    later = [each for each in enabled if each.parent not in (None, table.name) and not catalog.get(each.parent)]
    parts = [_column(column, table, scope) for column in table.columns]
    parts += [_constraint(each, table, scope) for each in enabled if each not in later]
    before, after = _identities(table.columns, name, scope)
    return [
        *before,
        f"CREATE TABLE {name} (\n" + ",\n".join(indented(parts)) + "\n);",
        *after,
        *(line for each in enabled for line in _partly_null_keys(each, table, name, scope)),
        *(f"ALTER TABLE {name} ADD {_constraint(each, table, scope)};" for each in later),
    ]


def _enforced(table: schema.Table) -> list[schema.Constraint]:
    return [each for each in table.constraints if each.enabled]


def _identities(columns: tuple[schema.Column, ...], table: str, scope: Scope) -> tuple[Lines, Lines]:
    """PostgreSQL's identity columns cannot be numeric, so each gets a sequence that it owns."""
    before, after = [], []
    for column in columns:
        if column.identity:
            sequence = scope.program.names.of(column.identity.name)
            before.append(f"CREATE SEQUENCE {sequence}{sequence_options(column.identity)};")
            after.append(f"ALTER SEQUENCE {sequence} OWNED BY {table}.{identifier(column.name)};")
    return before, after


def _column(column: schema.Column, table: schema.Table, scope: Scope) -> str:
    if folded(column.name) in SYSTEM_COLUMNS:
        scope.warn(f"PostgreSQL keeps the name {column.name} for itself, so the column is {identifier(column.name)}.")
    if column.type.kind is Kind.ZONED:
        message = f"{column.name} keeps each instant but not its zone, so its values are read in the session's zone."
        scope.warn(message, "If they come from other zones, keep the zone in a column of its own.")
    text = f"{identifier(column.name)} {scope.types.column(column.type)}"
    if column.computed:
        text += f" GENERATED ALWAYS AS ({immutable(column.computed, table.name, column.name, scope)}) STORED"
    elif column.default:
        text += f" DEFAULT {scope.show(column.default)}"
    return f"{text} NOT NULL" if column.not_null else text


def immutable(value: exp.Expr, owner: Name, suffix: str, scope: Scope) -> str:
    """Indexes and computed columns take only immutable functions. Oracle has checked that these are."""
    text = scope.show(value)
    columns = {node.name: ex.type_of(node) for node in subtree(value) if isinstance(node, exp.Column)}
    if not any(word in text for word in ("orajobs.", "concat", "to_char")) and not value.find(ex.RoutineCall):
        return text
    function = RoutineName(scope.program.names.schema_of(owner), owner.name).derived(suffix)
    parameters = [f"{identifier(name)} {scope.types.column(oracle)}" for name, oracle in columns.items()]
    result = scope.types.column(ex.type_of(value))
    scope.program.output.require(
        create(function, parameters, f"{result} IMMUTABLE", dollar_quoted(f" SELECT {text} "), "sql")
    )
    return f"{function}({identifiers(columns)})"


def _constraint(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> str:
    if constraint.condition:
        text = f"CHECK ({scope.show(constraint.condition)})"
    else:
        text = f"{constraint.kind} ({identifiers(constraint.columns)})"
    if constraint.parent:
        keys = f" ({identifiers(constraint.parent_columns)})" if constraint.parent_columns else ""
        text += f" REFERENCES {scope.program.names.of(constraint.parent)}{keys}"
        text += f" ON DELETE {constraint.on_delete}" if constraint.on_delete else ""
    if constraint.deferred and _is_referenced(constraint, table, scope):
        scope.warn("PostgreSQL cannot defer a key that a foreign key refers to, so each statement checks this one.")
    elif constraint.deferred:
        text += "" if constraint.condition else " DEFERRABLE INITIALLY DEFERRED"
        scope.warn("PostgreSQL does not defer a CHECK, and no handler catches an error that COMMIT raises.")
    name = _constraint_name(constraint, table, scope)
    is_implied = constraint.generated and (constraint.kind not in _KEYS or name == _own_name(constraint, table))
    return text if is_implied else f"CONSTRAINT {identifier(name)} {text}"


def _is_referenced(key: schema.Constraint, table: schema.Table, scope: Scope) -> bool:
    tables = (each for catalog in _catalogs(scope) for each in catalog.objects() if isinstance(each, schema.Table))
    return key.kind in _KEYS and any(
        foreign.parent == table.name and set(foreign.parent_columns) == set(key.columns)
        for each in tables
        for foreign in each.constraints
    )


# Tables, sequences, indexes and keys share one namespace on PostgreSQL. On Oracle indexes have one, and keys another.


def _catalogs(scope: Scope) -> list[Catalog]:
    """The schema as it is, and with all that the scripts go on to create."""
    analyzer = scope.program.analyzer
    return [analyzer.catalog, *filter(None, [analyzer.units.future])]


def _is_taken(name: Name, scope: Scope) -> bool:
    return any(isinstance(catalog.get(name), schema.Relation | schema.Sequence) for catalog in _catalogs(scope))


def _fitted(name: str) -> str:
    """PostgreSQL would cut two long names to the same."""
    if len(name.encode()) <= LONGEST:
        return name
    return f"{name.encode()[: LONGEST - 9].decode(errors='ignore')}_{checksum(name)}"


def index_name(index: schema.Index, scope: Scope) -> Name:
    """An index lives in its table's schema."""
    owner, name = index.table.owner, index.name.name
    return Name(owner, _fitted(folded(name) + ("_index" if _is_taken(Name(owner, name), scope) else "")))


def _own_name(constraint: schema.Constraint, table: schema.Table) -> str:
    """The name that it was given, or the one that PostgreSQL makes up."""
    if not constraint.generated:
        return folded(constraint.name)
    ending = {"PRIMARY KEY": "pkey", "UNIQUE": "key", "FOREIGN KEY": "fkey", "CHECK": "check"}[constraint.kind]
    return "_".join(map(folded, (table.name.name, *(() if ending == "pkey" else constraint.columns), ending)))


def _constraint_name(constraint: schema.Constraint, table: schema.Table, scope: Scope) -> str:
    name = _own_name(constraint, table)
    if constraint.kind in _KEYS:
        on_oracle = Name(table.name.owner, name.upper() if constraint.generated else constraint.name)
        index = next(filter(None, (catalog.get(on_oracle, "INDEX") for catalog in _catalogs(scope))), None)
        if on_oracle == table.name or _is_taken(on_oracle, scope) or (index and not _is_of(index, constraint, table)):
            name += "_key"
    return _fitted(name)


def _is_of(index: schema.SchemaObject, key: schema.Constraint, table: schema.Table) -> bool:
    """Whether it is the index of that key, which exports write out apart from it, before or after."""
    return (
        isinstance(index, schema.Index)
        and key.kind in _KEYS
        and (index.table, index.name.name) == (table.name, key.name)
        and {each.name if isinstance(each, exp.Column) else None for each in index.keys} == set(key.columns)
    )


def index_lines(index: schema.Index, table: schema.Table, scope: Scope) -> Lines:
    keys = [_index_key(key, index, place, scope) for place, key in enumerate(index.keys, 1)]
    name, kind = identifier(index_name(index, scope).name), "UNIQUE INDEX" if index.unique else "INDEX"
    if any(_is_of(index, key, table) for key in table.constraints):
        kind += " IF NOT EXISTS"
    text = f"CREATE {kind} {name} ON {scope.program.names.of(index.table)} ({', '.join(keys)})"
    required = {identifier(column.name) for column in table.columns if column.not_null}
    if index.unique and len(keys) > 1 and not required.issuperset(keys):
        # Oracle leaves out the rows whose keys are all NULL, and in the rest takes NULLs to be equal.
        text += f" NULLS NOT DISTINCT\nWHERE {' OR '.join(f'{key} IS NOT NULL' for key in keys)}"
    return [f"{text};"]


def _index_key(key: exp.Expr, index: schema.Index, place: int, scope: Scope) -> str:
    if isinstance(key, exp.Column):
        return identifier(key.name)
    text = immutable(key, index.name, str(place), scope)
    # A constant makes Oracle index the NULLs of the other keys. PostgreSQL must be told its type.
    is_untyped = ex.type_of(key).kind in (Kind.TEXT, Kind.NULL) and not key.find(exp.Column)
    return f"({text}::text)" if is_untyped else f"({text})"


def _is_compound(constraint: schema.Constraint) -> bool:
    return constraint.kind == "UNIQUE" and len(constraint.columns) > 1


def _is_partly_null(constraint: schema.Constraint, table: schema.Table) -> bool:
    nullable = {column.name for column in table.columns if not column.not_null}
    return _is_compound(constraint) and not nullable.isdisjoint(constraint.columns)


def _partly_null_keys(constraint: schema.Constraint, table: schema.Table, name: str, scope: Scope) -> Lines:
    """To Oracle, two keys that are NULL in the same columns and equal in the rest are duplicates."""
    if not _is_partly_null(constraint, table):
        return []
    keys = identifiers(constraint.columns)
    index = identifier(_nulls_index(constraint, table, scope).name)
    partly = f"num_nulls({keys}) BETWEEN 1 AND {len(constraint.columns) - 1}"
    return [f"CREATE UNIQUE INDEX {index} ON {name} ({keys}) NULLS NOT DISTINCT\nWHERE {partly};"]


def _nulls_index(key: schema.Constraint, table: schema.Table, scope: Scope) -> Name:
    return Name(table.name.owner, _fitted(f"{_constraint_name(key, table, scope)}_nulls"))


@statement.register
def _alter_table(node: schema.AlterTable, scope: Scope) -> Lines:
    before, after, renamed = node.before, node.after, dict(node.renamed)
    if before.materializes and before.name == after.name and shape_of(before) == shape_of(after):
        scope.warn("A materialized view has no constraints on PostgreSQL, so this statement is left out.")
        return []
    name = scope.program.names.of(before.name)
    old_constraints = {renamed.get(each.name, each.name): each for each in _enforced(before)}
    constraints = {each.name: each for each in _enforced(after)}
    lines = []
    for key, old in old_constraints.items():
        lines += _renamed(old, constraints[key], node, scope) if key in constraints else _dropped(old, node, scope)
    lines += _altered_columns(node, scope)
    for key, new in constraints.items():
        lines += [] if key in old_constraints else _added(new, node, scope)
    if before.name != after.name:
        lines.append(f"ALTER TABLE {name} RENAME TO {identifier(after.name.name)};")
    return lines


def _added(constraint: schema.Constraint, node: schema.AlterTable, scope: Scope) -> Lines:
    table, name = scope.program.names.of(node.before.name), _constraint_name(constraint, node.after, scope)
    lines = []
    if constraint.kind in _KEYS and not constraint.generated:
        # Exports make the index first, and then a constraint of the same name.
        lines.append(_drop_index(Name(node.before.name.owner, name), scope))
    elif not constraint.generated and any(each.name == constraint.name for each in node.before.constraints):
        # Enabling what is already enabled is no error.
        lines.append(f"ALTER TABLE {table} DROP CONSTRAINT IF EXISTS {identifier(name)};")
    lines.append(f"ALTER TABLE {table} ADD {_constraint(constraint, node.after, scope)};")
    return lines + _partly_null_keys(constraint, node.after, table, scope)


def _dropped(constraint: schema.Constraint, node: schema.AlterTable, scope: Scope) -> Lines:
    """For one that is disabled too. An index that was made by itself stays when its key is dropped."""
    before, after = node.before, node.after
    name = identifier(_constraint_name(constraint, before, scope))
    lines = [_drop_index(_nulls_index(constraint, before, scope), scope)] if _is_compound(constraint) else []
    lines.append(f"ALTER TABLE {scope.program.names.of(before.name)} DROP CONSTRAINT IF EXISTS {name} CASCADE;")
    index = scope.program.analyzer.catalog.get(Name(before.name.owner, constraint.name), "INDEX")
    is_alone = shape_of(before) == shape_of(after) and all(each.name != constraint.name for each in after.constraints)
    if is_alone and isinstance(index, schema.Index) and _is_of(index, constraint, before):
        lines += index_lines(index, before, scope)
    return lines


def _renamed(old: schema.Constraint, new: schema.Constraint, node: schema.AlterTable, scope: Scope) -> Lines:
    """A key's made-up name follows its table and columns, except in dynamic SQL, whose renames are not tracked."""
    before, after, names = node.before, node.after, scope.program.names
    follows = new.kind in _KEYS and scope.span == node.span and _own_name(old, before) != _own_name(new, after)
    if old.name == new.name and not follows:
        return []
    old_name, new_name = _constraint_name(old, before, scope), identifier(_constraint_name(new, after, scope))
    if new.generated:
        lines = [f"ALTER INDEX IF EXISTS {names.of(Name(before.name.owner, old_name))} RENAME TO {new_name};"]
    else:
        lines = [f"ALTER TABLE {names.of(before.name)} RENAME CONSTRAINT {identifier(old_name)} TO {new_name};"]
    if _is_compound(old):
        old_index, new_index = _nulls_index(old, before, scope), _nulls_index(new, after, scope)
        lines.append(f"ALTER INDEX IF EXISTS {names.of(old_index)} RENAME TO {identifier(new_index.name)};")
    return lines


def _altered_columns(node: schema.AlterTable, scope: Scope) -> Lines:
    before, after, renamed = node.before, node.after, dict(node.renamed)
    name = scope.program.names.of(before.name)
    old_columns = {renamed.get(column.name, column.name): column for column in before.columns}
    changes = [
        f"RENAME COLUMN {identifier(old)} TO {identifier(new)}" for old, new in node.renamed if new in old_columns
    ]
    had = [each.identity.name for each in before.columns if each.identity]
    counted = tuple(each for each in after.columns if each.identity and each.identity.name not in had)
    first, last = _identities(counted, name, scope)
    retypings = []
    for column in after.columns:
        if not (old := old_columns.pop(column.name, None)):
            changes.append(f"ADD COLUMN {_column(column, after, scope)}")
            continue
        if not renamed:
            _check_computed(old, column, before)
        if old.type != column.type:
            using = "" if old.type.kind is column.type.kind else " USING NULL"
            changes += [f"ALTER COLUMN {identifier(column.name)} DROP DEFAULT"] if using and old.default else []
            retypings.append(f"ALTER COLUMN {identifier(column.name)} TYPE {scope.types.column(column.type)}{using}")
            changes.append(retypings[-1])
        changes += _column_changes(old, column, scope)
        if old.identity and old.identity is not column.identity:
            last.append(f"DROP SEQUENCE {scope.program.names.of(old.identity.name)};")
    changes += [f"DROP COLUMN {identifier(each)} CASCADE" for each in old_columns]
    remade = retypings if retypings and _has_dependants(before.name, scope) else []
    statements = (
        f"CALL orajobs.retype({literal(name)}, {dollar_quoted(each)});"
        if each in remade
        else f"ALTER TABLE {name} {each};"
        for each in changes
    )
    return [*first, *statements, *last]


def _check_computed(old: schema.Column, new: schema.Column, table: schema.Table) -> None:
    read = (each.name for column in table.columns if column.computed for each in column.computed.find_all(exp.Column))
    if new.computed is not old.computed or (old.type != new.type and old.name in read):
        raise Refusal(
            "PostgreSQL cannot change a computed column's expression, or the type of a column that it reads.",
            "Drop the computed column, and add it again afterwards.",
        )


def shape_of(relation: schema.Relation) -> list[object]:
    return [(column.name, column.type) for column in relation.columns]


def _has_dependants(table: Name, scope: Scope) -> bool:
    """Whether views or triggers must be made again when a column's type changes. Warns of what that refreshes."""
    views = list(views_of(table, scope))
    for view in views:
        views += [reader for reader in views_of(view.name, scope) if reader not in views]
        if isinstance(view, schema.Table):
            scope.warn(
                f"On PostgreSQL this change of type also refreshes the materialized view {view.name.name}.",
                "Refresh it here on Oracle too, or change the column before the view is created.",
            )
    return bool(views) or any(isinstance(each, schema.Unit) for each in scope.program.analyzer.catalog.attached(table))


def views_of(table: Name, scope: Scope) -> Iterator[schema.Relation]:
    """The views and materialized views that read it."""
    for each in scope.program.analyzer.catalog.objects():
        query = each.query if isinstance(each, schema.View) else getattr(each, "materializes", None)
        read = (relation_of(node) for node in (subtree(query.tree) if query else ()) if isinstance(node, exp.Table))
        if isinstance(each, schema.Relation) and any(relation and relation.name == table for relation in read):
            yield each


def _drop_index(name: Name, scope: Scope) -> str:
    return f"DROP INDEX IF EXISTS {scope.program.names.of(name)};"


def _column_changes(old: schema.Column, new: schema.Column, scope: Scope) -> list[str]:
    changes = []
    if old.default is not new.default:
        changes.append(f"SET DEFAULT {scope.show(new.default)}" if new.default else "DROP DEFAULT")
    if old.not_null != new.not_null:
        changes.append("SET NOT NULL" if new.not_null else "DROP NOT NULL")
    return [f"ALTER COLUMN {identifier(new.name)} {change}" for change in changes]
