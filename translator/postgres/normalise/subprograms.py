"""What makes a routine of a block: its nested subprograms, and the values that it returns."""

from orajobs.translator.postgres.normalise.context import Context
from orajobs.translator.postgres.normalise.definitions import Definition
from orajobs.translator.postgres.summary.harmless import can_pass
from orajobs.translator.postgres.tree import walk
from orajobs.translator.postgres.tree.nodes import NarrowReturn
from orajobs.translator.postgres.tree.rewriting import rewritten
from orajobs.translator.postgres.tree.walk import subprograms
from orajobs.translator.typed import statements as st


def with_subprograms_named(block: st.Block, context: Context) -> st.Block:
    """They stay where they are declared, until a call asks for their summaries."""
    for inner in (each for each in walk.statements(block) if isinstance(each, st.Block)):
        for routine in subprograms(inner):
            # A deploy may write one member of a package and leave the next, so their names must not depend on that.
            name = context.root.name_of(routine.signature, context.routine if context.target.names.places else None)
            context.definitions.nested[routine.signature] = Definition(name, routine, context.root)
    return block


def with_narrow_returns(block: st.Block, context: Context) -> st.Block:
    def checked(node: st.Return) -> list[st.Statement]:
        is_narrow = context.result and not can_pass(node.value, context.result)
        return [NarrowReturn(node.value, span=node.span) if is_narrow else node]

    return rewritten(block, st.Return, checked) if context.result else block
