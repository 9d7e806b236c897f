"""Statements that change the schema. Each line is a whole statement, for a script or for PL/pgSQL."""

from __future__ import annotations

from orajobs.grammars.findings import Refusal
from orajobs.translator.postgres.program import Program
from orajobs.translator.postgres.queries import query_text
from orajobs.translator.postgres.scope import Scope, statement
from orajobs.translator.postgres.tables import (
    index_lines,
    index_name,
    sequence_options,
    shape_of,
    start_with,
    table_lines,
    views_of,
    within_bigint,
)
from orajobs.translator.postgres.text import Lines, dollar_quoted, folded, identifier, identifiers, literal
from orajobs.translator.postgres.units import trigger_function
from orajobs.translator.typed import schema
from orajobs.translator.typed.symbols import Name


@statement.register
def _create(node: schema.Create, scope: Scope) -> Lines:
    made = node.object
    if isinstance(made, schema.Synonym):
        return []
    scope.program.require_owner(made.name)
    name = scope.program.names.of(made.name)
    match made:
        case schema.View():
            # PostgreSQL replaces a view only with one that has the same columns.
            existing = scope.program.analyzer.catalog.get(made.name)
            changes = isinstance(existing, schema.View) and shape_of(existing) != shape_of(made)
            creation = f"CREATE OR REPLACE VIEW {name}{_headings(made)} AS\n{query_text(made.query, scope)};"
            return [f"DROP VIEW IF EXISTS {name}{_cascade(made.name, scope)};", creation] if changes else [creation]
        case schema.Table(materializes=query) if query:
            rows = "" if node.rows else "\nWITH NO DATA"
            return [f"CREATE MATERIALIZED VIEW {name}{_headings(made)} AS\n{query_text(query, scope)}{rows};"]
        case schema.Table() if node.rows and not (made.columns and _is_known(made)):
            return [f"CREATE TABLE {name}{_headings(made)} AS\n{query_text(node.rows, scope)};"]
        case schema.Table():
            filling = [f"INSERT INTO {name}\n{query_text(node.rows, scope)};"] if node.rows else []
            return [*table_lines(made, name, scope), *filling]
        case schema.Sequence():
            return [f"CREATE SEQUENCE {name}{sequence_options(made)};"]
        case schema.Index():
            table = scope.program.analyzer.catalog.get(made.table)
            return index_lines(made, table if isinstance(table, schema.Table) else schema.Table(made.table), scope)
    raise Refusal("Stored code cannot be created by dynamic SQL on PostgreSQL.", "Create it in the script instead.")


def _is_known(table: schema.Table) -> bool:
    return all(column.type.name != "UNKNOWN" for column in table.columns)


def _headings(relation: schema.Relation) -> str:
    return f" ({identifiers(column.name for column in relation.columns)})" if relation.columns else ""


@statement.register
def _alter_sequence(node: schema.AlterSequence, scope: Scope) -> Lines:
    written, sequence = node.options, node.sequence
    lowest, highest = map(within_bigint, sequence.bounds)
    options = [
        *([f"INCREMENT BY {written.increment}"] if written.increment else []),
        *([f"MINVALUE {lowest}"] if written.minimum is not None or written.no_minimum else []),
        *([f"MAXVALUE {highest}"] if written.maximum is not None or written.no_maximum else []),
        *([] if written.cycle is None else ["CYCLE" if written.cycle else "NO CYCLE"]),
    ]
    if written.restart:
        options.append(f"{start_with(sequence)} RESTART")
    elif not lowest <= sequence.start <= highest:
        # PostgreSQL holds the first value to the limits for ever, and Oracle only the present one.
        options.append(f"START WITH {max(lowest, min(sequence.start, highest))}")
    return [f"ALTER SEQUENCE {scope.program.names.of(sequence.name)} {' '.join(options or ['CACHE 1'])};"]


@statement.register
def _switch_triggers(node: schema.SwitchTriggers, scope: Scope) -> Lines:
    return [
        f"CALL orajobs.switch_trigger({literal(folded(name.name))}, enabled => {'TRUE' if node.enabled else 'FALSE'});"
        for name in node.triggers
    ]


def drop_lines(node: schema.Drop, tolerant: bool, scope: Scope) -> Lines:
    program, kind = scope.program, node.kind
    name, if_exists = program.names.of(node.name), " IF EXISTS" if tolerant or node.if_exists else ""
    match kind:
        case "TABLE" | "VIEW" | "MATERIALIZED VIEW":
            cascade = " CASCADE" if node.cascade else _cascade(node.name, scope) if node.object else ""
            return [f"DROP {kind}{if_exists} {name}{cascade};"]
        case "SEQUENCE":
            return [f"DROP SEQUENCE{if_exists} {name} CASCADE;"]
        case "INDEX":
            if isinstance(node.object, schema.Index):
                name = program.names.of(index_name(node.object, scope))
            return [f"DROP INDEX{if_exists} {name};"]
        case "TRIGGER":
            dropped, number = f"FUNCTION {trigger_function(node.name, program)}", 4080
        case "PACKAGE":
            dropped, number = f"SCHEMA {identifier(program.names.package(node.name))}", 4043
        case "PROCEDURE" | "FUNCTION":
            dropped, number = f"ROUTINE {program.names.routine(node.name)}", 4043
        case _:
            return []
    if if_exists:
        return [f"DROP {dropped.replace(' ', ' IF EXISTS ', 1)} CASCADE;"]
    return [f"CALL orajobs.drop_code({dollar_quoted(dropped)}, missing => {number});"]


def _cascade(name: Name, scope: Scope) -> str:
    """Oracle keeps the views of a table that is dropped, and PostgreSQL cannot."""
    if view := next(views_of(name, scope), None):
        scope.warn(
            f"Dropping {name.name} also drops the view {view.name.name} on PostgreSQL.",
            "Create the view again afterwards.",
        )
        return " CASCADE"
    return ""


@statement.register
def _drop(node: schema.Drop, scope: Scope) -> Lines:
    return drop_lines(node, False, scope)


@statement.register
def _truncate(node: schema.Truncate, scope: Scope) -> Lines:
    catalog, name = scope.program.analyzer.catalog, scope.program.names.of(node.table)
    table = catalog.get(node.table)
    if isinstance(table, schema.Table) and table.temporary:
        return [f"DROP TABLE IF EXISTS pg_temp.{identifier(node.table.name)};"]
    # Oracle truncates a table whose children are empty, and PostgreSQL does not.
    return [f"DELETE FROM {name};" if _is_parent(node.table, scope.program) else f"TRUNCATE {name};"]


def _is_parent(table: Name, program: Program) -> bool:
    others = (
        each for each in program.analyzer.catalog.objects() if isinstance(each, schema.Table) and each.name != table
    )
    return any(constraint.parent == table for each in others for constraint in each.constraints)


@statement.register
def _comment(node: schema.Comment, scope: Scope) -> Lines:
    name, found = scope.program.names.of(node.table), scope.program.analyzer.catalog.get(node.table)
    kind = "VIEW" if isinstance(found, schema.View) else "TABLE"
    if isinstance(found, schema.Table) and found.materializes:
        kind = "MATERIALIZED VIEW"
    subject = f"COLUMN {name}.{identifier(node.column)}" if node.column else f"{kind} {name}"
    return [f"COMMENT ON {subject} IS {literal(node.text or '')};"]


def is_doubtful(node: schema.Ddl, program: Program) -> bool:
    """Whether it needs something that the input does not define, or would fail on Oracle too."""
    needed: list[Name | None] = []
    query = None
    match node:
        case schema.Drop(kind="TABLE", cascade=False):
            return node.object is not None and _is_parent(node.name, program)
        case schema.Create(object=schema.Table() as table):
            needed, query = [each.parent for each in table.constraints if each.parent != table.name], node.rows
        case schema.Create(object=schema.View() as view):
            query = view.query
        case schema.AlterTable():
            needed = [node.before.name, *(each.parent for each in node.after.constraints)]
        case schema.Create(object=schema.Index(table=name)) | schema.Truncate(table=name) | schema.Comment(table=name):
            needed = [name]
        case schema.Grant(object=Name() as name):
            needed = [name]
    is_assumed = query is not None and "assumes" in program.effects.of(query).traits
    return is_assumed or any(name and not program.is_sure(name) for name in needed)
