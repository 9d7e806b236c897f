"""CREATE TABLE and ALTER TABLE."""

from sqlglot import exp

from orajobs.grammars.findings import Code, Refusal
from orajobs.translator.analysis.ddl.type_changes import error_unless_empty
from orajobs.translator.postgres.dialect.lengths import has_length, is_short_enough
from orajobs.translator.postgres.dialect.library_calls import call
from orajobs.translator.postgres.dialect.names import as_stored
from orajobs.translator.postgres.dialect.text import SYSTEM_COLUMNS, Lines, folded, identifier, indented
from orajobs.translator.postgres.emit.ddl import constraints
from orajobs.translator.postgres.emit.ddl.column_names import name_of, names_in
from orajobs.translator.postgres.emit.ddl.immutable import immutable
from orajobs.translator.postgres.emit.ddl.views import may_have_views, revalidation
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.postgres.emit.sql.sequences import sequence_options
from orajobs.translator.typed import schema


def table_lines(table: schema.Table, name: str, scope: Scope) -> Lines:
    if len({as_stored(column.name) for column in table.columns}) < len(table.columns):
        raise Refusal(f"On PostgreSQL two columns of {table.name} would have the same name.", "Rename one of them.")
    native = (each for each in table.constraints if constraints.is_native(each, table, scope))
    inside = [each for each in native if each.parent in (None, table.name) or scope.target.catalog.get(each.parent)]
    parts = [_column(column, table, scope) for column in table.columns]
    parts += [constraints.clause(each, table, scope) for each in inside]
    before, after = _identities(table.columns, name, scope)
    return [
        *before,
        f"CREATE TABLE {name} (\n" + ",\n".join(indented(parts)) + "\n);",
        *after,
        *(line for each in inside for line in constraints.partly_null_keys(each, table, scope)),
        *(line for each in table.constraints if each not in inside for line in constraints.added(each, table, scope)),
        *constraints.shift_lines(table.name, scope),
    ]


def _identities(columns: tuple[schema.Column, ...], table: str, scope: Scope) -> tuple[Lines, Lines]:
    """PostgreSQL's identity columns cannot be numeric, so each gets a sequence that it owns."""
    before, after = [], []
    for column in columns:
        if column.identity:
            sequence = scope.name_of(column.identity.name)
            before.append(f"CREATE SEQUENCE {sequence}{sequence_options(column.identity)};")
            after.append(f"ALTER SEQUENCE {sequence} OWNED BY {table}.{identifier(column.name)};")
    return before, after


def _column(column: schema.Column, table: schema.Table, scope: Scope) -> str:
    if folded(column.name) in SYSTEM_COLUMNS:
        message = f"PostgreSQL keeps the name {column.name} for itself, so the column is {identifier(column.name)}."
        scope.emitter.findings.add(Code.APPROXIMATION.at(scope.emitter.section.span, message))
    text = f"{identifier(column.name)} {scope.types.column(column.type)}"
    if column.computed:
        text += f" GENERATED ALWAYS AS ({immutable(column.computed, table.name, column.name, scope)}) STORED"
    elif column.default:
        text += f" DEFAULT {scope.show(column.default)}"
    return f"{text} NOT NULL" if column.not_null else text


def _alter_table(node: schema.AlterTable, scope: Scope) -> Lines:
    before, after = node.before, node.after
    name = scope.name_of(before.name)
    if before.refresh is not after.refresh:
        is_on_demand = not before.refreshes_on_commit and not after.refreshes_on_commit
        is_sure = before.materializes and not scope.in_block
        if is_on_demand and (is_sure or not (after.refresh and after.refresh.mode)):
            return []
        return [call("refresh_on_commit", name, enabled=after.refreshes_on_commit)]
    lines = [call("as_table", name)] if before.materializes else []
    lines += constraints.before_columns(node, scope) + _altered_columns(node, scope)
    lines += constraints.after_columns(node, scope)
    if before.name != after.name:
        new = identifier(after.name.name)
        is_alone = _is_alone(before, scope) and not may_have_views(after.name, scope)
        lines.append(f"ALTER TABLE {name} RENAME TO {new};" if is_alone else call("rename", name, new))
    return lines


def _is_alone(table: schema.Table, scope: Scope) -> bool:
    """Whether no view, trigger or constraint of the library's names it."""
    catalog = scope.target.catalog
    has_triggers = any(isinstance(each, schema.Unit) for each in catalog.attached(table.name))
    if has_triggers or may_have_views(table.name, scope) or not catalog.get(table.name):
        return False
    holders = (table, *catalog.children(table.name))
    return all(constraints.is_native(each, holder, scope) for holder in holders for each in holder.constraints)


def _altered_columns(node: schema.AlterTable, scope: Scope) -> Lines:
    before, after, renamed = node.before, node.after, dict(node.renamed)
    name = scope.name_of(before.name)
    old_columns = {renamed.get(column.name, column.name): column for column in before.columns}
    had = [each.identity.name for each in before.columns if each.identity]
    counted = tuple(each for each in after.columns if each.identity and each.identity.name not in had)
    lines, last = _identities(counted, name, scope)

    def alter(change: str, forbids_nulls: bool = False) -> None:
        command = f"ALTER TABLE {name} {change}"
        lines.append(call("alter", command) if scope.in_block and forbids_nulls else f"{command};")

    for old_name, new_name in ((names_in(before, [a]), identifier(b)) for a, b in node.renamed if b in old_columns):
        if _is_alone(before, scope):
            alter(f"RENAME COLUMN {old_name} TO {new_name}")
        else:
            lines.append(call("rename", name, new_name, old_name))
    for column in after.columns:
        if not (old := old_columns.pop(column.name, None)):
            alter(f"ADD COLUMN {_column(column, after, scope)}", column.not_null)
            continue
        if not renamed:
            _check_computed(old, column, before)
        if old.type != column.type:
            lines.append(_retyped(old, column, before, scope))
        subject = f"ALTER COLUMN {name_of(old)}"
        if old.default is not column.default:
            alter(subject + (f" SET DEFAULT {scope.show(column.default)}" if column.default else " DROP DEFAULT"))
        if old.not_null != column.not_null:
            alter(f"{subject} {'SET' if column.not_null else 'DROP'} NOT NULL", column.not_null)
        if old.identity and old.identity is not column.identity:
            last.append(f"DROP SEQUENCE {scope.name_of(old.identity.name)};")
    lines += [call("invalidate_views", name)] if old_columns and may_have_views(before.name, scope) else []
    for each in old_columns.values():
        alter(f"DROP COLUMN {name_of(each)} CASCADE")
    is_reshaped = old_columns or len(after.columns) > len(before.columns)
    return lines + last + (revalidation(before.name, scope) if is_reshaped else [])


def _retyped(before: schema.Column, column: schema.Column, table: schema.Table, scope: Scope) -> str:
    old, new, name = before.type, column.type, scope.name_of(table.name)
    is_wider = old.kind is new.kind and not error_unless_empty(old, new) and is_short_enough(old, new)
    if is_wider and _is_alone(table, scope):
        return f"ALTER TABLE {name} ALTER COLUMN {name_of(before)} TYPE {scope.types.column(new)};"
    most = new.precision if has_length(new) and not new.in_characters else None
    return call("modify_column", name, name_of(before), scope.types.column(new), bytes=most)


def _check_computed(old: schema.Column, new: schema.Column, table: schema.Table) -> None:
    read = (each.name for column in table.columns if column.computed for each in column.computed.find_all(exp.Column))
    if new.computed is not old.computed or (old.type != new.type and old.name in read):
        raise Refusal(
            "PostgreSQL cannot change a computed column's expression, or the type of a column that it reads.",
            "Drop the computed column, and add it again afterwards.",
        )


PRINTERS: Printers = {schema.AlterTable: _alter_table}
