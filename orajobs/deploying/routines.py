"""Compares routines and triggers with those that deploy wrote before. No one else's is replaced."""

import re
from collections import defaultdict

from orajobs.deploying.catalog import Database
from orajobs.deploying.ledger import Entry
from orajobs.deploying.plan import Action, Plan, Write
from orajobs.deploying.steps import RELATIONS, Step, Steps, Subject
from orajobs.grammars.findings import InputError

_TWINS = ("__try", "__sized")
"""The forms of a routine that hold its whole body."""
_ENDS_TRANSACTION = re.compile(r"\b(?:COMMIT|ROLLBACK)\b", re.IGNORECASE)


class Routines:
    def __init__(self, steps: Steps, database: Database, plan: Plan) -> None:
        self._steps, self._database, self._plan = steps, database, plan
        entries, own = database.installed.entries, [step for step in steps.all if step.kind == "routine"]
        self.written = {name: entries["routine", name] for name in database.routines if ("routine", name) in entries}
        """Those that deploy wrote and that are still there, by signature."""
        produced = {step.key for step in own}
        self.stale = {name: entry for name, entry in self.written.items() if entry["key"] not in produced}
        self._signatures = {entry["key"]: signature for signature, entry in self.written.items()}
        self._parts = defaultdict[Subject, list[str]](list)
        for signature, entry in self.written.items():
            self._parts[Subject(*entry["subject"])].append(signature)
        self._namesakes = defaultdict[tuple[str, str], list[str]](list)
        for signature, routine in database.routines.items():
            self._namesakes[routine.schema, routine.name].append(signature)
        self._committing = {step.subject for step in own if _ENDS_TRANSACTION.search(step.statements[0])}
        self._helpers = [step for step in own if step.subject.kind in RELATIONS]
        """Those behind indexes and computed columns."""

    def is_edited(self, signature: str) -> bool:
        return bool(self.written[signature]["fingerprint"] != self._database.routines[signature].fingerprint)

    def _entry(self, step: Step) -> Entry:
        return self.written.get(self._signatures.get(step.key, ""), {})

    def differs(self, step: Step) -> bool:
        return self._entry(step).get("digest") != step.digest

    def has_same_source(self, subject: Subject) -> bool:
        """Whether only its translation has changed, because what it calls has."""
        return any(self.written[each]["source"] == self._steps.source_of(subject) for each in self._parts[subject])

    def is_reshaped(self, step: Step) -> bool:
        """Whether callers that were translated for the old one could fail with the new."""
        is_new = step.key not in self._signatures
        return self._changes_commit(step.subject) or (is_new and bool(self._rivals(step)))

    def _changes_commit(self, subject: Subject) -> bool:
        parts = self._parts[subject]
        return bool(parts) and (subject in self._committing) != any(self.written[each]["commits"] for each in parts)

    def _changes_variables(self, step: Step) -> bool:
        """A run that has begun does not initialise the package again, so its new variables would be NULL."""
        return step.routine[1] == "_initialize" and not self.has_same_source(step.subject)

    def _rivals(self, step: Step) -> tuple[str, ...]:
        return tuple(each for each in self._namesakes[step.routine] if each in self.stale)

    def routine(self, step: Step) -> None:
        plan, signature, label = self._plan, self._signatures.get(step.key), ".".join(step.routine)
        subject = Subject("adapter", label.partition("__adapter")[0], "") if "__adapter" in label else step.subject
        entry = {
            "key": step.key,
            "digest": step.digest,
            "subject": step.subject,
            "source": self._steps.source_of(step.subject),
            "commits": bool(_ENDS_TRANSACTION.search(step.statements[0])),
            "application": plan.application,
        }
        others = tuple(each for each in self._namesakes[step.routine] if each not in self.written)
        if signature and others:
            message = f"The target has {others[0]}, which deploy did not write. The jobs go on calling {signature}."
            plan.warn(step, message, "To have them call the other, drop that one and deploy again.")
        if signature and self.is_edited(signature):
            plan.note(subject, "keep")
            message = f"{signature} has been edited on the target, and is used as it is there."
            message += " The input has changed too." if self.differs(step) else ""
            plan.warn(step, message, "To have the input's instead, drop it and deploy again.")
        elif signature and not self.differs(step):
            plan.note(subject, "keep")
        else:
            rivals = () if signature else self._rivals(step)
            if not signature:
                self._check_free(step, others, rivals)
            waits = self._changes_commit(step.subject) or self._changes_variables(step)
            write = Write(step, entry, rivals=rivals, others=others, waits=waits)
            plan.add("change" if signature or rivals else "create", write, subject)
            if signature:
                self._warn_of_indexes(step)

    def _warn_of_indexes(self, step: Step) -> None:
        for helper in (each for each in self._helpers if f".{step.routine[1]}(" in each.statements[0]):
            message = (
                f"{step.subject.name} changes, and an index or a column of {helper.subject.name} has its old values."
            )
            self._plan.warn(step, message, "As on Oracle, rebuild that. REINDEX TABLE does so for an index.")

    def _check_free(self, step: Step, others: tuple[str, ...], rivals: tuple[str, ...]) -> None:
        bypassed = self._parts[step.subject] if step.routine[1].endswith(_TWINS) else ()
        if edited := next(filter(self.is_edited, (*rivals, *bypassed)), None):
            raise InputError(
                f"Nothing was changed: {edited} has been edited on the target, and the input now needs"
                f" {step.subject.name} in another form. Carry the edit over to the input, and drop that routine."
            )
        if others and len(others) == len(self._namesakes[step.routine]):
            raise InputError(
                f"Nothing was changed: {step.subject.name} needs the name of {others[0]}, which deploy did not write."
                " Rename or drop that routine."
            )

    def trigger(self, step: Step) -> None:
        key = "trigger", step.subject.name
        known = self._database.installed.entries.get(key, {})
        firing = tuple(each for each in self._parts[step.subject] if each in self._database.triggering)
        action: Action = "create" if not firing else "keep" if known.get("digest") == step.digest else "change"
        if action == "change" and known.get("fingerprints") != sorted(self._database.triggering[it] for it in firing):
            message = f"The trigger {step.subject.name} has been edited on the target, and fires as it is set there."
            self._plan.warn(step, message, "The input's has changed too. To have that, drop it and deploy again.")
            action = "keep"
        self._plan.add(action, Write(step, rivals=tuple(self._parts[step.subject])))
