"""DDL that a script's block puts together at run time, as scripts do that add columns only if they are absent."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Findings, Refusal
from orajobs.grammars.nodes import Node
from orajobs.runtime.budget import Overruns
from orajobs.runtime.interpreter.compiler import Compiler, Jump, Step
from orajobs.runtime.interpreter.frame import Frame
from orajobs.runtime.server import Server
from orajobs.runtime.settings import Settings
from orajobs.translator.typed import statements as st

MOST_STEPS = 20_000


def texts_executed(block: Node, schema: str, settings: Settings) -> list[str]:
    """What a block would hand to EXECUTE IMMEDIATE on an empty server. None of it is carried out."""
    limits = replace(settings.limits, steps=min(settings.limits.steps, MOST_STEPS))
    stubs = ("DBMS_LOCK", "DBMS_SESSION", "DBMS_SCHEDULER", "DBMS_JOB")
    empty = replace(settings, assume_existing=True, no_bodies=True, limits=limits, stubs=stubs, overruns=Overruns())
    texts: list[str] = []

    def around(node: st.Statement, step: Step) -> Step:
        def run(frame: Frame) -> Jump | None:
            if isinstance(node, st.Execute):
                texts.append(Compiler(limits).expression(node.text)(frame) or "")
            return None if isinstance(node, st.Execute | st.Refused) else step(frame)

        return run

    with Server(empty, Findings()) as server, suppress(OracleError, Refusal):
        server.interpreter.watch(around)
        server.interpreter.execute(server.open_session(schema), server.analyzer.statement(block, schema))
    return texts
