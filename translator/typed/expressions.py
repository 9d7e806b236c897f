"""Typed expressions: sqlglot nodes, each with its type in `meta`.

Besides the nodes below, a typed expression holds only:

- exp.Literal (never an empty string), exp.Null, exp.Boolean and exp.Paren;
- And, Or, Not, the six comparisons, Is (NULL), In and Between, over operands of one kind. A zoned operand has been
  turned into its instant, and text is compared without padding;
- Like (under Escape if it has one), Case and Coalesce, which also stand for DECODE, NVL and NVL2;
- in SQL: exp.Column, aggregates, windows and subqueries, as typed.sql describes them.

A Case may have a selector, `this`, which is computed once. A Null has the type that it was converted to, and a number's
Literal may be negative. AND and OR chains are balanced trees, and || is one Builtin over all its operands. A value of
UNKNOWN type is compared, assigned and passed as it is.

Everything else that computes a scalar, arithmetic and implicit conversions included, is a Builtin.
"""

from typing import Any, TypeVar

from sqlglot import exp

from orajobs.grammars.findings import Finding
from orajobs.translator.typed.function import Function
from orajobs.translator.typed.live import LiveRoutine
from orajobs.translator.typed.symbols import Name, Parameter, Signature, Variable
from orajobs.translator.types import Type

E = TypeVar("E", bound=exp.Expr)


def type_of(node: exp.Expr) -> Type:
    found: Type = node.meta["oracle_type"]
    return found


def typed(node: E, oracle_type: Type) -> E:
    node.meta["oracle_type"] = oracle_type
    return node


def _argument(name: str) -> Any:
    """A property that reads one of a node's arguments."""
    return property(lambda node: node.args[name])


class Builtin(exp.Expression, exp.Condition):
    """A scalar function, operator or conversion. Its arguments have the kinds that the function declares."""

    arg_types = {"function": True, "expressions": False}
    function: Function = _argument("function")


class Read(exp.Expression, exp.Condition):
    """A variable; also the target of an assignment, as Field and Element are.

    `meta["qualified"]` is set if a label, routine or package stood before it. Only then is it certain, beside a table
    that is not in the input, that the name does not mean a column.
    """

    arg_types = {"variable": True}
    variable: Variable = _argument("variable")


class Field(exp.Expression, exp.Condition):
    """The field at `position` of the record `this`."""

    arg_types = {"this": True, "position": True}
    position: int = _argument("position")


class ForeignField(exp.Expression, exp.Condition):
    """The field called `field` of `this`, a record of UNKNOWN type. In VALUES, `*` stands for all its fields."""

    arg_types = {"this": True, "field": True}


class Element(exp.Expression, exp.Condition):
    """The element of the collection `this` at the key `expression`.

    `meta["bulk_bind"]` is set if the key is a FORALL's index. A missing element then raises ORA-22160.
    """

    arg_types = {"this": True, "expression": True}


OPERATORS = ("MEMBER", "EMPTY", "UNION")
"""MEMBER OF, IS EMPTY and MULTISET UNION ALL, which give NULL for a collection that is NULL."""


class Method(exp.Expression, exp.Condition):
    """COUNT, FIRST, LAST, NEXT, PRIOR, EXISTS, LIMIT or an operator; as a statement, EXTEND, TRIM or DELETE."""

    arg_types = {"this": True, "method": True, "expressions": False}


class Construct(exp.Expression, exp.Condition):
    """A new collection or record, of the node's type, from its elements or fields in order."""

    arg_types = {"expressions": False}


class CursorAttribute(exp.Expression, exp.Condition):
    """FOUND, NOTFOUND, ROWCOUNT or ISOPEN of the cursor `this`, or of the implicit cursor SQL if there is none."""

    arg_types = {"this": False, "attribute": True}


class Argument(exp.Expression):
    """The value for the parameter at `position`, converted to its kind; for OUT and IN OUT, the target itself.

    `meta["by_reference"]` is set for a LOB that keeps what was written to it even if the routine fails.
    """

    arg_types = {"this": True, "position": True, "named": False}
    position: int = _argument("position")


class RoutineCall(exp.Expression, exp.Condition):
    """A call of a PL/SQL or built-in package routine. `expressions` are Arguments as written; defaults are left out."""

    arg_types = {"signature": True, "expressions": False}
    signature: Signature = _argument("signature")

    def parameter(self, argument: Argument) -> Parameter:
        return self.signature.parameters[argument.position]


class ForeignCall(exp.Expression, exp.Condition):
    """A call of a routine that the input does not define. `this` is its dotted name, and arguments may be exp.Kwarg.

    If `stubbed`, it does nothing and gives NULL. Otherwise it is taken to exist on the target.
    """

    arg_types = {"this": True, "expressions": False, "stubbed": False}


class LiveCall(ForeignCall):
    """The whole body of a routine for which the target has its own, `routine`.

    `expressions` are the variables for that one's parameters, in its order, and `result` the one for what it returns.
    """

    arg_types = {**ForeignCall.arg_types, "routine": True, "signature": True, "result": False}
    routine: LiveRoutine = _argument("routine")
    signature: Signature = _argument("signature")


class SequenceValue(exp.Expression, exp.Condition):
    """NEXTVAL if `advance`, else CURRVAL."""

    arg_types = {"sequence": True, "advance": False}
    sequence: Name = _argument("sequence")


class ErrorCode(exp.Expression, exp.Condition):
    """SQLCODE."""

    arg_types = {}


class ErrorMessage(exp.Expression, exp.Condition):
    """SQLERRM, of the error in hand or of the code `this`."""

    arg_types = {"this": False}


class TriggerEvent(exp.Expression, exp.Condition):
    """INSERTING, UPDATING or DELETING: `event` is INSERT, UPDATE or DELETE, and `this` UPDATING's column name."""

    arg_types = {"event": True, "this": False}


class Untranslatable(exp.Expression, exp.Condition):
    """A default or constraint that fails when it is evaluated."""

    arg_types = {"finding": True}
    finding: Finding = _argument("finding")


class Typed(exp.Expression, exp.Condition):
    """In a syntax tree that the linker wrote: an expression, `this`, that is already typed."""
