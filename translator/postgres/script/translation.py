"""Translates whole scripts, statement by statement, for psql to load."""

import re
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

from orajobs.grammars.findings import Finding, Refusal
from orajobs.grammars.source import Span
from orajobs.grammars.syntax.nodes import Node, Script
from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.functions.nls_sort import is_linguistic
from orajobs.translator.postgres.dialect.load_guard import Loss
from orajobs.translator.postgres.dialect.names import as_stored
from orajobs.translator.postgres.dialect.text import commented, comments, finished, literal
from orajobs.translator.postgres.emit.output import Section, TranslatedScript
from orajobs.translator.postgres.emit.plpgsql.top_level import do_block
from orajobs.translator.postgres.normalise.context import Options
from orajobs.translator.postgres.program.program import Program
from orajobs.translator.postgres.script.losses import Losses
from orajobs.translator.postgres.script.plan import Plan
from orajobs.translator.postgres.script.stored_units import StoredUnits
from orajobs.translator.postgres.script.top_level import work_of
from orajobs.translator.postgres.script.transaction import ScriptTransaction, Slot
from orajobs.translator.postgres.target.database import TargetDatabase
from orajobs.translator.typed import schema
from orajobs.translator.typed import statements as st
from orajobs.translator.typed.symbols import Name

_SETTINGS = (
    "SET client_encoding = 'UTF8';",
    "SET standard_conforming_strings = on;",
    # As on Oracle, a routine may name what does not exist yet.
    "SET check_function_bodies = off;",
)
_ALTERS_SESSION = re.compile(r"(?i)\bALTER\s+SESSION\b|\bSET_NLS\b")


class Translation:
    def __init__(
        self, scripts: Sequence[Script], analyzer: Analyzer, options: Options, progress: Callable[[float], None]
    ) -> None:
        """The analyzer is a new one, on a LoggedCatalog."""
        nodes = [node for script in scripts for node in script.statements]
        texts = [node.span.written for node in nodes]
        analyzer.environment.linguistic |= is_linguistic(nodes)
        analyzer.foresee(nodes, options.installer)
        self.analyzer = analyzer
        self.findings_of: dict[Node, list[Finding]] = {}
        self._options = options
        self._target = TargetDatabase.of(analyzer.environment, texts, options.installer)
        self._program = Program(analyzer, options, self._target, texts)
        self._plan = Plan(self._program)
        self._units = StoredUnits(self._program, self._plan)
        self._losses = Losses(self._program)
        self._transaction = ScriptTransaction(self._plan.emitter)
        self._alters_session = any(map(_ALTERS_SESSION.search, texts))
        self._user = self._schema = options.installer
        self._scripts: list[tuple[str, list[Section], set[Loss]]] = []
        self._slots: list[Slot] = []
        self._claimed: dict[tuple[bool, str, bytes], Name] = {}
        last = next((script for script in reversed(scripts) if script.statements), None)
        for script in scripts:
            self._script(script, lambda: progress(len(self.findings_of) / len(nodes)))
            if script is last:
                self._transaction.end()
                self._units.finish()

    def action(self, text: str, user: str, span: Span) -> str:
        """One job action as a DO statement. What it needs joins the last script."""
        code = self._program.action(text, user, span)
        self._plan.forms.add(code)
        self._plan.forms.settle()
        return finished([do_block(code, replace(self._plan.emitter, section=self._plan.add(None)))])

    def finish(self) -> list[TranslatedScript]:
        for work in filter(None, (slot.work for slot in self._slots)):
            self._plan.forms.add(work.code)
        self._plan.write()
        done, had = [], set[Hashable]()
        for path, sections, losses in self._scripts:
            statements = tuple(each for section in sections for each in section.flattened(had))
            done.append(TranslatedScript(path, statements, self._plan.is_linked, frozenset(losses)))
        return done

    def _script(self, script: Script, progress: Callable[[], None]) -> None:
        plan, installer = self._plan, self._options.installer
        plan.sections = []
        self._scripts.append((script.path, plan.sections, set()))
        zone = literal(self._options.zone) if self._options.zone else "orajobs.zone()"
        plan.add(None, *_SETTINGS, f"CALL orajobs.begin_script(zone => {zone}, installer => {literal(installer)});")
        for node in script.statements:
            progress()
            with self.analyzer.findings.recorded() as plan.found:
                self.findings_of[node] = plan.found
                statement = self.analyzer.statement(node, self._schema)
                if statement.comments:
                    plan.add(None, "\n".join(comments(statement.comments)), is_remark=True)
                plan.attempt(statement, partial(self._translate, statement))
        # Each file starts afresh.
        plan.exits, plan.found = False, []
        self._connect(installer)

    def _claim(self, made: schema.SchemaObject) -> None:
        """PostgreSQL folds letter case the other way, and cuts names short."""
        key = type(made) is schema.Unit, made.name.owner, as_stored(made.name.name)
        if (other := self._claimed.setdefault(key, made.name)) != made.name:
            raise Refusal(f"On PostgreSQL {made.name} would have the same name as {other}.", "Rename one of them.")

    def _translate(self, node: st.Statement) -> None:
        plan = self._plan
        if plan.is_linked and isinstance(node, schema.Create) and not isinstance(node.object, schema.Index):
            self._claim(node.object)
        if isinstance(node, schema.Ddl | st.Commit):
            self._transaction.end()
        match node:
            case st.Refused():
                plan.add(node).statements = plan.failure(node, plan.exits, node.finding)
            case st.Rejected():
                raise node.error
            case st.Whenever():
                plan.exits = node.exits
            case st.Connect():
                self._connect(node.user, is_new=True)
            case schema.Create(object=schema.Unit() as unit):
                self.analyzer.apply(node)
                self._units.create(unit, node)
            case schema.Create(object=schema.Relation() | schema.Sequence() as made) if self._target.is_theirs(
                made.name
            ):
                self.analyzer.apply(node)
            case schema.Ddl():
                self._ddl(node)
            case st.Nothing():
                plan.add(node, "\n".join(commented(node.span.text)))
            case _ if not isinstance(node, st.Commit):
                self._work(node)

    def _connect(self, user: str, is_new: bool = False) -> None:
        if is_new or user != self._user:
            self._transaction.end()
            if self._alters_session:
                self._plan.add(None, "CALL orajobs.forget_settings();")
        if (user, user) != (self._user, self._schema):
            self._plan.add(None, f"CALL orajobs.connect_as({literal(user)});")
        self._user = self._schema = user

    def _ddl(self, node: schema.Ddl) -> None:
        self._scripts[-1][2].update(self._losses.of(node))
        if self._plan.now(node, self._schema) and isinstance(node, schema.Create):
            self._target.change(lambda target: target.doubtful.add(node.object.name))
        elif isinstance(node, schema.Drop):
            self._units.drop(node.name)
        self.analyzer.apply(node)
        for each in node.then:
            self._translate(each)

    def _work(self, node: st.Statement) -> None:
        self._units.recompile(node.span.written)
        work = work_of(node, self._schema, self._program, not self._plan.exits, self._plan.is_linked)
        if isinstance(node, st.AlterSession):
            self._schema = dict(node.settings).get("CURRENT_SCHEMA", self._schema)
        self._scripts[-1][2].update(self._losses.of(work.code.block))
        piece = self._plan.piece(None, lambda emitter: slot.statements(emitter, self._options.job_calls))
        self._slots.append(slot := Slot(work, self._plan.later(node, piece), node.span))
        self._transaction.add(slot, work, isinstance(node, st.Savepoint))
        self._units.note_calls(work.code.block)
