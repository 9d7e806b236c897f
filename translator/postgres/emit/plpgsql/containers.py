"""Records and collections, and storing a value in any target."""

from sqlglot import exp

from orajobs.grammars.findings import Refusal
from orajobs.translator import build
from orajobs.translator.functions.implicit_conversions import conversion_steps
from orajobs.translator.postgres.dialect.lengths import fitted, is_short_enough
from orajobs.translator.postgres.dialect.text import Lines, atom, bracketed, identifier, literal
from orajobs.translator.postgres.dialect.types import element_of, is_row, is_shapeless
from orajobs.translator.postgres.emit.scope import Printers, Scope
from orajobs.translator.postgres.emit.sql import expressions
from orajobs.translator.postgres.emit.sql.expressions import cast, entries_of, stored_value
from orajobs.translator.postgres.emit.sql.live_columns import as_stored, row_column, row_field
from orajobs.translator.typed import expressions as ex
from orajobs.translator.types import Kind, Type


def passed(value: exp.Expr, target: Type, scope: Scope) -> str:
    """A value where PostgreSQL converts less than it does in an assignment: an argument, an element, a field."""
    text, source = scope.show(value), ex.type_of(value)
    if target.name == "PLS_INTEGER":
        is_integer = isinstance(value, ex.Read) and source.name == "PLS_INTEGER"
        return text if is_integer or text.isdecimal() or text == "NULL" else f"{atom(text)}::integer"
    if _is_too_wide(value, target):
        return scope.show(build.constructed(target, *build.fields(value)))
    if is_row(target) and not is_shapeless(target):
        is_loose = is_shapeless(source) or (isinstance(value, ex.Read) and value.variable in scope.frame.loose)
        if is_loose or scope.types.cast(source) not in (None, scope.types.unsized(target)):
            # CALL cannot expand the star of a variable that is declared as `record`.
            names = [name for name, _ in source.fields]
            is_listed = is_loose and names and all(map(str.isidentifier, names))
            fields = [expressions.member(value, name, scope) for name in names] if is_listed else [f"({text}).*"]
            return f"ROW({', '.join(fields)})::{scope.types.unsized(target)}"
    return text


def _is_too_wide(record: exp.Expr, target: Type) -> bool:
    """Whether a field may be too long for its counterpart. A cast of the whole record would cut it short."""
    given = ex.type_of(record).fields
    if not isinstance(record, ex.Read | ex.Field | ex.Element) or len(given) != len(target.fields):
        return False
    return not all(is_short_enough(one, other) for (_, one), (_, other) in zip(given, target.fields, strict=True))


def _part(value: exp.Expr, target: Type, scope: Scope) -> str:
    return fitted(passed(value, target, scope), target, value)


def _key(node: exp.Expr, collection: Type, scope: Scope) -> str:
    if collection.index and collection.index.kind is Kind.TEXT:
        return scope.show(node)
    return passed(node, Type(Kind.NUMBER, "PLS_INTEGER"), scope)


def entry(key: str, value: str, collection: Type, scope: Scope) -> str:
    return f"ROW({key}, {value})::{scope.types.entry(collection)}"


def _construct(node: ex.Construct, scope: Scope) -> str:
    oracle = ex.type_of(node)
    if oracle.kind is Kind.RECORD:
        fields = [_part(value, kind, scope) for value, (_, kind) in zip(node.expressions, oracle.fields, strict=True)]
        return f"ROW{bracketed(fields)}::{scope.types.unsized(oracle)}"
    items = [_part(value, element_of(oracle), scope) for value in node.expressions]
    if scope.types.is_keyed(oracle):
        items = [entry(str(key), item, oracle, scope) for key, item in enumerate(items, 1)]
    return f"ARRAY[{bracketed(items)[1:-1]}]::{scope.types.unsized(oracle)}"


def _element(node: ex.Element, scope: Scope, find: str = "") -> str:
    collection, items = ex.type_of(node.this), scope.show(node.this)
    is_bound = node.meta_get("bulk_bind")
    if scope.types.is_keyed(collection):
        find = find or ("bound_entry" if is_bound else "entry" if collection.index else "slot")
        text = f"(orajobs.{find}({items}, {_key(node.expression, collection, scope)})).value"
    else:
        text = f"orajobs.{'bound_element' if is_bound else 'element'}({items}, {scope.show(node.expression)})"
    return f"coalesce({text}, '{{}}')" if element_of(collection).index else stored_value(text, element_of(collection))


_ON_ELEMENTS = {
    "FIRST": "orajobs.next_key({0}, 0)",
    "LAST": "nullif(orajobs.count({0}), 0)",
    "NEXT": "orajobs.next_key({0}, {1})",
    "PRIOR": "orajobs.prior_key({0}, {1})",
    "EXISTS": "(({1} BETWEEN 1 AND cardinality({0})) IS TRUE)",
}
_ON_ENTRIES = {
    "FIRST": "(orajobs.first({0})).key",
    "LAST": "(orajobs.last({0})).key",
    "NEXT": "(orajobs.next_entry({0}, {1})).key",
    "PRIOR": "(orajobs.prior_entry({0}, {1})).key",
    "EXISTS": "orajobs.has_key({0}, {1})",
}


def _method(node: ex.Method, scope: Scope) -> str:
    collection, method = ex.type_of(node.this), node.args["method"]
    if method == "LIMIT":
        return str(collection.precision or "NULL::integer")
    if method in ex.OPERATORS:
        return _operation(node, scope)
    templates = _ON_ENTRIES if scope.types.is_keyed(collection) else _ON_ELEMENTS
    keys = (_key(each, collection, scope) for each in node.expressions)
    items = scope.show(node.this) if method == "EXISTS" else entries_of(node.this, scope, required=True)
    return templates.get(method, "orajobs.count({0})").format(items, *keys)


def _operation(node: ex.Method, scope: Scope) -> str:
    collection, items = ex.type_of(node.this), entries_of(node.this, scope)
    if node.args["method"] == "EMPTY":
        return f"(cardinality({items}) = 0)"
    if scope.types.is_keyed(collection):
        raise Refusal("MEMBER OF and MULTISET are not supported for a nested table with gaps.", "Loop over it.")
    other = scope.show(node.expressions[0])
    return f"({other} = ANY ({items}))" if node.args["method"] == "MEMBER" else f"orajobs.joined({items}, {other})"


def change_collection(node: ex.Method, scope: Scope) -> Lines:
    """EXTEND, TRIM and DELETE."""
    collection, method, items = ex.type_of(node.this), node.args["method"], scope.show(node.this)
    is_keyed = scope.types.is_keyed(collection)
    amount = scope.show(node.expressions[0]) if node.expressions else "1"
    if method == "TRIM":
        changed = f"orajobs.{'trimmed_slots' if is_keyed else 'trimmed'}({items}, {amount})"
    elif method == "DELETE" and not node.expressions:
        changed = "'{}'" if collection.index else f"orajobs.emptied({items})"
    elif method == "DELETE" and is_keyed:
        low, high = (_key(node.expressions[end], collection, scope) for end in (0, -1))
        changed = f"orajobs.{'without' if collection.index else 'vacated'}({items}, {low}, {high})"
    elif method == "DELETE":
        raise Refusal(
            "Deleting single elements leaves gaps, but other code already holds this nested table as a plain array.",
            "Declare the type with INDEX BY PLS_INTEGER.",
        )
    else:
        element = element_of(collection)
        filler = scope.show(element.initial) if element.initial else cast("NULL", element, scope)
        if len(node.expressions) == 2:
            filler = _element(ex.Element(this=node.this, expression=node.expressions[1]), scope)
        limit = f", {collection.precision}" if collection.precision else ""
        if is_keyed:
            changed = f"orajobs.extended_slots({items}, {amount}, {entry('NULL', filler, collection, scope)}{limit})"
        else:
            changed = f"orajobs.extended({items}, {amount}, {filler}{limit})"
    return store(node.this, changed, scope)


def place(target: exp.Expr, scope: Scope) -> str | None:
    """The target as PL/pgSQL names it, unless it lives in the session, in an entry or in a column of another type."""
    match target:
        case ex.Read(variable=variable):
            return None if variable.package or variable.host else expressions.local_name(variable, scope)
        case ex.Field() if row_column(target, scope):
            return None
        case ex.Field() | ex.ForeignField():
            field = target.args.get("field") or ex.type_of(target.this).fields[target.args["position"]][0]
            record = place(target.this, scope)
            return record and f"{record}.{identifier(field)}"
    items = None if scope.types.is_keyed(ex.type_of(target.this)) else place(target.this, scope)
    size = f"cardinality({scope.show(target.this)})"
    return items and f"{items}[orajobs.subscript({size}, {scope.show(target.expression)})]"


def assign(target: exp.Expr, value: exp.Expr, scope: Scope) -> Lines:
    oracle = ex.type_of(target)
    # Oracle's implicit conversion, for the values that only meet their target at run time.
    for step in conversion_steps(ex.type_of(value), oracle):
        value = build.applied(step, value)
    if isinstance(target, ex.Read) and target.variable.not_null and not isinstance(value, exp.Literal | exp.Boolean):
        value = build.not_null(value)
    if name := place(target, scope):
        text = passed(value, oracle, scope) if _is_too_wide(value, oracle) else fitted(scope.show(value), oracle, value)
        if _is_unsized(target, scope):
            text = f"{atom(text)}::{scope.types.sized(oracle)}"
        return [f"{name} := {text};"]
    if column := row_column(target, scope):
        return [f"{row_field(target, scope)} := {as_stored(_part(value, oracle, scope), value, column, scope)};"]
    return store(target, _part(value, oracle, scope), scope)


def takes_directly(target: exp.Expr, column: Type, scope: Scope) -> bool:
    """Whether INTO may fill the target with such a column, or `assign` has something to check."""
    is_required = isinstance(target, ex.Read) and target.variable.not_null
    return is_short_enough(column, ex.type_of(target)) and not is_required and not _is_unsized(target, scope)


def _is_unsized(target: exp.Expr, scope: Scope) -> bool:
    """A nested subprogram gets its caller's variables as parameters, which have lost their precision."""
    oracle = ex.type_of(target)
    if oracle.scale is None or oracle.name == "PLS_INTEGER" or oracle.kind not in (Kind.NUMBER, Kind.TIMESTAMP):
        return False
    holder, frame = target.this if isinstance(target, ex.Element) else target, scope.frame
    if not isinstance(holder, ex.Read):
        return False
    return holder.variable not in frame.declared and frame.names.get(holder.variable) not in frame.hoisted


def store(target: exp.Expr, value: str, scope: Scope) -> Lines:
    if name := place(target, scope):
        return [f"{name} := {value};"]
    if column := row_column(target, scope):
        return [f"{row_field(target, scope)} := {as_stored(value, None, column, scope)};"]
    if isinstance(target, ex.Read):
        if target.variable.package:
            return [f"CALL {expressions.accessor(target.variable, scope)}(becomes => {value});"]
        text = cast(value, ex.type_of(target), scope)
        return [f"CALL orajobs.remember({literal(':' + target.variable.name)}, {text}::text);"]
    whole = target.this
    container = ex.type_of(whole)
    if isinstance(target, ex.Element) and scope.types.is_keyed(container):
        key = _key(target.expression, container, scope)
        key = fitted(key, container.index, target.expression) if container.index else key
        added, put = entry(key, value, container, scope), "put" if container.index else "put_in_slot"
        return store(whole, f"orajobs.{put}({_present(whole, scope)}, {added})", scope)
    with scope.frame.nested():
        copy = scope.frame.temporary("changed", container)
        part = type(target)(**{**target.args, "this": copy})
        lines = store(copy, _present(whole, scope), scope) + store(part, value, scope)
        return lines + store(whole, scope.show(copy), scope)


def _present(whole: exp.Expr, scope: Scope) -> str:
    """What is about to change in part. An associative array gains the element if it has none."""
    if not isinstance(whole, ex.Element):
        return scope.show(whole)
    found, initial = _element(whole, scope, "entry_if_any"), ex.type_of(whole).initial
    return f"coalesce({found}, {scope.show(initial)})" if initial else found


PRINTERS: Printers = {ex.Construct: _construct, ex.Element: _element, ex.Method: _method}
