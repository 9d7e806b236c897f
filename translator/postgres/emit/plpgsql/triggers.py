"""A trigger is a function, and what fires it."""

from collections.abc import Iterator

from orajobs.translator.postgres.dialect.names import RoutineName
from orajobs.translator.postgres.dialect.text import identifier, literal
from orajobs.translator.postgres.emit.output import PostgresStatement
from orajobs.translator.postgres.emit.plpgsql.routines import create, printed, source
from orajobs.translator.postgres.emit.scope import Emitter
from orajobs.translator.postgres.emit.sql.live_columns import column_name
from orajobs.translator.postgres.lower.code_unit import CodeUnit
from orajobs.translator.typed import expressions as ex
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.schema import Relation
from orajobs.translator.typed.walk import nodes_of, statements_in

# A write through a LOB locator fires no trigger.
_UNLESS_LOB_WRITE = "\nWHEN (current_setting('orajobs.writes_lob', true) IS DISTINCT FROM 'on')\n"


def trigger_statements(
    trigger: st.Trigger, code: CodeUnit, has_lobs: bool, emitter: Emitter
) -> Iterator[PostgresStatement]:
    span, names, scope = trigger.span, emitter.target.names, emitter.scope(code)
    emitter.require_schema(names.schema_of(trigger.name))
    found = emitter.target.catalog.get(trigger.table)
    relation = found if isinstance(found, Relation) else None
    for variable, name in ((trigger.old, "OLD"), (trigger.new, "NEW")):
        if variable:
            scope.frame.adopt(variable, name)
            scope.frame.loose.add(variable)
            scope.frame.rows |= {variable: relation} if relation else {}
    row = "NULL" if not (trigger.before and trigger.new) else "NEW"
    if row == "NEW" and "DELETE" in trigger.events:
        row = "CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END" if trigger.events[1:] else "OLD"
    function, table = names.trigger_function(trigger.name), names.of(trigger.table)
    lines = printed(emitter.forms[code].lowered, scope._replace(trigger_row=row), closing=[f"RETURN {row};"])
    rights = _definers_rights(function, emitter) if names.places else ""
    yield PostgresStatement(create(function, [], "trigger", source(lines, scope), rights), span)
    if rights:
        yield PostgresStatement(f"REVOKE EXECUTE ON FUNCTION {function}() FROM PUBLIC;", span)
    may_fail = found is None
    if (watched := _watched_columns(trigger)) is not None:
        yield PostgresStatement(f"CALL orajobs.watch_columns({literal(table)}{watched});", span, may_fail)
    columns = f" OF {', '.join(column_name(relation, each) for each in trigger.columns)}" if trigger.columns else ""
    events = " OR ".join(event + columns if event == "UPDATE" else event for event in trigger.events)
    when = _UNLESS_LOB_WRITE if has_lobs and "UPDATE" in trigger.events else " "
    yield PostgresStatement(
        f"CREATE OR REPLACE TRIGGER {identifier(trigger.name.name)}\n"
        f"{'BEFORE' if trigger.before else 'AFTER'} {events} ON {table}\n"
        f"FOR EACH {'ROW' if trigger.new else 'STATEMENT'}{when}EXECUTE FUNCTION {function}();",
        span,
        may_fail,
    )


def _definers_rights(function: RoutineName, emitter: Emitter) -> str:
    """As on Oracle, a role that changes the table needs no rights on what the trigger changes."""
    schemas = dict.fromkeys([identifier(function.schema or "public"), *["public"] * bool(emitter.dblink)])
    return f" SECURITY DEFINER SET search_path = pg_catalog, {', '.join(schemas)}, pg_temp"


def _watched_columns(trigger: st.Trigger) -> str | None:
    """The last argument for the library, which watches the columns about which the trigger asks UPDATING('column')."""
    nodes = (node for statement in statements_in(trigger.block) for node in nodes_of(statement))
    asked = [node.this for node in nodes if isinstance(node, ex.TriggerEvent) and node.this]
    if not asked or "UPDATE" not in trigger.events:
        return None
    columns = dict.fromkeys(literal(name.name.upper()) for name in asked)
    return f", ARRAY[{', '.join(columns)}]" if all(name.is_string for name in asked) else ""
