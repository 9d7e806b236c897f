"""Carries a plan out, inside the caller's transaction."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg import errors, sql
from psycopg.types.json import Jsonb

from orajobs.deploying import queries
from orajobs.deploying.ledger import Entry, Key, read_objects
from orajobs.deploying.plan import Plan, Write
from orajobs.deploying.steps import Step
from orajobs.grammars.findings import Code, InputError
from orajobs.progress import Progress
from orajobs.worker.connection import Connection, describe

PATIENCE = 30
"""Seconds for which it goes on trying while another session holds something that it must change."""
_SIGNATURE = "SELECT oid::regprocedure::text FROM pg_proc WHERE oid = %s"
_SPARE_NUMBER = 2**31 - 1
_TRIGGERS = """
    SELECT quote_ident(tgname), tgrelid::regclass::text, tgenabled
    FROM pg_trigger WHERE tgfoid = %s AND tgparentid = 0"""


def apply(connection: Connection, plan: Plan, progress: Progress) -> None:
    """Raises InputError, after which the transaction must be rolled back."""
    if plan.library:
        with _about("the support library"):
            connection.execute(plan.library.encode())
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            with connection.transaction():
                return _Application(connection, plan).run(progress)
        except _BusyError as busy:
            if time.monotonic() > deadline:
                raise InputError(f"Nothing was changed: {busy}. Try again later.") from None
            time.sleep(0.2)


class _BusyError(Exception):
    pass


@contextmanager
def _about(what: str) -> Iterator[None]:
    try:
        yield
    except errors.LockNotAvailable:
        raise _BusyError(f"another session holds a lock that {what} needs") from None
    except psycopg.Error as error:
        # PostgreSQL's own advice there is CASCADE.
        is_needed = isinstance(error, errors.DependentObjectsStillExist)
        more = error.diag.message_detail if is_needed else error.diag.message_hint
        hint = f" {' '.join(more.split())}" if more else ""
        raise InputError(f"Nothing was changed: at {what}, {describe(error).rstrip('.')}.{hint}") from None


class _Application:
    def __init__(self, connection: Connection, plan: Plan) -> None:
        self._connection, self._plan = connection, plan
        self._entries: dict[Key, Entry | None] = dict(plan.entries)
        self._written: dict[int, Entry] = {}
        self._oids: dict[str, int] = {}
        """Those of the routines that are in the way, by signature."""
        self._spare_names: dict[Write, str] = {}

    def _run(self, statement: str, *parameters: object) -> list[Any]:
        cursor = self._connection.execute(statement.encode(), parameters or None)
        return cursor.fetchall() if cursor.description else []

    def run(self, progress: Progress) -> None:
        plan = self._plan
        with _about("the start"):
            self._begin()
        for done, write in enumerate(plan.writes):
            progress("Deploying", done / len(plan.writes))
            with _about(f"the {write.step.subject.kind} {write.step.subject.name}"):
                self._write(write)
        for name, standing in plan.standings.items():
            with _about(f"the job {name}"):
                self._run("CALL orajobs.resume(%s, %s, %s)", *name, Jsonb(standing))
        for name in plan.retired:
            with _about(f"the removal of {name}"):
                self._run("CALL orajobs.retire(%s, %s)", *name)
        for signature in plan.dropped:
            with _about(f"the removal of {signature}"):
                self._drop_if_unused(signature)
        with _about("the ledger"):
            self._record()

    def _begin(self) -> None:
        plan = self._plan
        # Shorter than deadlock_timeout, so that of a deploy and a job which wait for each other, the deploy gives way.
        self._run(f"{queries.PLAIN_NAMES}; SET LOCAL lock_timeout = '200ms'")
        signatures = [*plan.dropped, *(each for write in plan.writes for each in (*write.rivals, *write.others))]
        found = "SELECT oid::regprocedure::text, oid FROM pg_proc WHERE oid::regprocedure::text = ANY (%s)"
        self._oids = dict(self._run(found, signatures)) if signatures else {}
        for owner, schema in plan.homes.items():
            self._run("CALL orajobs.place(%s, %s)", owner, schema)
        path = ", ".join(sql.Identifier(each).as_string() for each in plan.search_path)
        self._run("SELECT set_config('search_path', %s, true)", path)
        self._run("SELECT set_config('orajobs.user', orajobs.setting('user'), true)")
        # A run has the TimeZone in which its job was made, and the target's own defaults and routines read that.
        self._run("SELECT set_config('TimeZone', ltrim(orajobs.native_zone(orajobs.zone()), ':'), true)")
        for number, write in enumerate(each for each in plan.writes if each.formerly):
            assert write.formerly
            self._run("CALL orajobs.renumber(%s, %s, %s)", *write.formerly, _SPARE_NUMBER - number)
            self._spare_names[write] = f"DBMS_JOB$_{_SPARE_NUMBER - number}"

    def _write(self, write: Write) -> None:
        step = write.step
        if step.kind == "routine":
            self._routine(write)
        elif step.definition and not step.definition.is_predefined:
            formerly, kept = self._spare_names.get(write), list(write.kept)
            define = "CALL orajobs.define(%s, %s, %s, %s, %s, %s)"
            self._run(define, *step.definition.name, step.statements, formerly, write.keeps_start, kept)
        elif write.replaces:
            self._view(step.statements[0])
        else:
            # A trigger may have moved to another table. One that is disabled stays so.
            functions = [self._oids[signature] for signature in write.rivals]
            was_off = any(state == "D" for each in functions for state in self._drop_triggers(each))
            for statement in step.statements:
                self._run(statement)
            for name, table, _ in (row for each in functions if was_off for row in self._run(_TRIGGERS, each)):
                self._run(f"ALTER TABLE {table} DISABLE TRIGGER {name}")

    def _attempt(self, statement: str, *expected: type[psycopg.Error]) -> bool:
        try:
            with self._connection.transaction():
                self._run(statement)
        except expected:
            return False
        return True

    def _view(self, statement: str) -> None:
        """PostgreSQL's own statement keeps to the old columns. The library's keeps grants, and the views over it."""
        name, _, rest = statement.removeprefix("CREATE OR REPLACE VIEW ").partition(" (")
        [(options,)] = self._run(queries.VIEW_OPTIONS, name)
        self._run("CALL orajobs.replace_view(%s, %s)", name, f"({rest.removesuffix(';')}")
        if kept := [each for each in (options or "").split(", ") if each.startswith("security_")]:
            self._run(f"ALTER VIEW {name} SET ({', '.join(kept)})")
        self._run("CALL orajobs.revalidate_views()")

    def _await_callers(self, step: Step) -> None:
        callers = self._plan.callers.get(step.subject, set())
        running = [name for name, each in read_objects(self._connection).items() if each.is_running] if callers else []
        if job := min(callers.intersection(running), default=None):
            raise _BusyError(f"{job} is running, and may call {step.subject.name} in its old form")

    def _routine(self, write: Write) -> None:
        """It is replaced where PostgreSQL allows that, since an index keeps it from being dropped."""
        step, rivals = write.step, [self._oids[each] for each in write.rivals]
        [statement], before = step.statements, self._run(queries.OVERLOADS, *step.routine)
        grants = self._run(queries.GRANTS, rivals) if rivals else []
        if write.waits:
            self._await_callers(step)
        if not rivals:
            self._run(statement)
        elif not self._attempt(statement, errors.InvalidFunctionDefinition, errors.WrongObjectType):
            self._await_callers(step)
            self._supersede(rivals, statement)
        after = self._run(queries.OVERLOADS, *step.routine)
        [new] = [row for row in after if row not in before]
        if taken := next((each for each in write.others if self._oids[each] == new[0]), None):
            raise InputError(
                f"Nothing was changed: {step.subject.name} would replace {taken}, which deploy did not write."
            )
        self._written[new[0]] = write.entry
        for (signature,) in self._run(_SIGNATURE, new[0]) if grants else ():
            self._run(f"REVOKE EXECUTE ON ROUTINE {signature} FROM PUBLIC")
            for (grantee,) in grants:
                self._run(f"GRANT EXECUTE ON ROUTINE {signature} TO {grantee}")
        self._supersede([old[0] for old in after if old[0] in rivals and _is_confusable(old, new)])

    def _supersede(self, oids: Sequence[int], *creating: str) -> None:
        """Drops routines, once the views that call them call what then has their name."""
        oids = [each for each in oids if each not in self._written]
        views = [view for (view,) in self._run(queries.VIEWS_CALLING, oids)] if oids else []
        for oid in oids:
            for (signature,) in self._run(_SIGNATURE, oid):
                self._run(f"ALTER ROUTINE {signature} RENAME TO orajobs_old_{oid}")
        for statement in (*creating, *views):
            self._run(statement)
        self._drop(oids)

    def _drop(self, oids: Sequence[int]) -> None:
        for oid in (each for each in oids if each not in self._written):
            self._drop_triggers(oid)
            for (signature,) in self._run(_SIGNATURE, oid):
                self._run(f"DROP ROUTINE {signature}")

    def _drop_triggers(self, function: int) -> list[str]:
        """Gives the states that they had."""
        triggers = self._run(_TRIGGERS, function)
        for name, table, _ in triggers:
            self._run(f"DROP TRIGGER {name} ON {table}")
        return [state for *_, state in triggers]

    def _drop_if_unused(self, signature: str) -> None:
        try:
            with self._connection.transaction():
                self._drop([self._oids[signature]])
            self._entries["routine", signature] = None
        except errors.DependentObjectsStillExist as error:
            message = f"{signature} is no longer needed, and stays because {error.diag.message_detail}."
            self._plan.findings.add(Code.ON_TARGET.at(None, " ".join(message.split())))

    def _record(self) -> None:
        self._run(queries.PLAIN_NAMES)
        for oid, signature, fingerprint in self._run(queries.WRITTEN, list(self._written)):
            self._entries["routine", signature] = self._written[oid] | {"fingerprint": fingerprint}
        self._record_triggers()
        schemas = [schema for (schema,) in self._run("SELECT nspname FROM pg_namespace WHERE nspname !~ '^pg_'")]
        if any(kind == "relation" for kind, _ in self._entries):
            for _, schema, name, *_, fingerprint in self._connection.execute(queries.RELATIONS, {"schemas": schemas}):
                if (entry := self._entries.get(key := ("relation", f"{schema}.{name}"))) is not None:
                    self._entries[key] = entry | {"fingerprint": fingerprint}
        rows = [{"kind": kind, "name": name, "entry": entry} for (kind, name), entry in self._entries.items()]
        self._run("CALL orajobs.enter(%s)", Jsonb(rows))

    def _record_triggers(self) -> None:
        triggering = dict(self._run(queries.TRIGGERING))
        own = {each: entry["subject"] for each in triggering if (entry := self._entries.get(("routine", each)))}
        for write in (each for each in self._plan.writes if each.step.kind == "trigger"):
            step = write.step
            functions = {*write.rivals, *(each for each, subject in own.items() if subject == step.subject)}
            fingerprints = sorted(triggering[each] for each in functions if each in triggering)
            self._entries["trigger", step.subject.name] = {"digest": step.digest, "fingerprints": fingerprints}


def _is_confusable(one: Sequence[Any], other: Sequence[Any]) -> bool:
    """Whether a call could mean both, because of their defaults. It would then fail."""
    needed = max(len(types) - optional for _, _, optional, types in (one, other))
    return needed <= min(len(one[3]), len(other[3])) and bool(one[3][:needed] == other[3][:needed])
