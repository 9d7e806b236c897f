"""Compares the steps of a translation with what the database has, and with what deploy wrote there before."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from orajobs.dependencies.needs import Needs
from orajobs.deploying.catalog import Database
from orajobs.deploying.ledger import Entry
from orajobs.deploying.plan import Action, Plan, Write
from orajobs.deploying.steps import RELATIONS, Step, Steps, Subject, subject_of
from orajobs.grammars.findings import Code, InputError
from orajobs.linking.linker import Link
from orajobs.linking.target.earlier_jobs import digest
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.typed.symbols import Name

_TWINS = ("__try", "__sized")
"""The forms of a routine that hold its whole body."""


def name_of(needs: Needs) -> Name:
    return Name(needs.job.owner, needs.job.name)


class Planner:
    def __init__(self, link: Link, steps: Steps, database: Database, standings: Mapping[Name, Entry]) -> None:
        assert isinstance(link.library, TargetCatalog)
        self._link, self._library, self._steps = link, link.library, steps
        self._database, self._entries, self._standings = database, database.installed.entries, standings
        self.plan = Plan(application=link.earlier.applications[0])
        self.reach = {name_of(needs): dict.fromkeys(steps.reached_by(needs)) for needs in link.statements}
        self.behind: set[Subject] = set()
        """What differs, and is left so because no chosen job needs it."""
        self.written = {name: entry for (kind, name), entry in self._entries.items() if kind == "routine"}
        self.written = {name: entry for name, entry in self.written.items() if name in database.routines}
        """The routines that deploy wrote and that are still there, by signature."""
        self._signatures = {entry["key"]: signature for signature, entry in self.written.items()}
        produced = {step.key for step in steps.all if step.kind == "routine"}
        self.stale = {name: entry for name, entry in self.written.items() if entry["key"] not in produced}
        self._namesakes = defaultdict[tuple[str, str], list[str]](list)
        for signature, routine in database.routines.items():
            self._namesakes[routine.schema, routine.name].append(signature)
        self._edited = {Subject(*each["subject"]): name for name, each in self.written.items() if self.is_edited(name)}
        self._firing = {
            Subject(*each["subject"]): (name,) for name, each in self.written.items() if name in database.triggering
        }
        self._formerly = {old: new for new, old in link.earlier.formerly.items()}

    def is_edited(self, signature: str) -> bool:
        return bool(self.written[signature]["fingerprint"] != self._database.routines[signature].fingerprint)

    def compare(self, chosen: Sequence[Needs]) -> None:
        wanted = {subject: None for needs in chosen for subject in self.reach[name_of(needs)]}
        for step in self._steps.all:
            if step.kind == "preparation":
                self.plan.writes.append(Write(step))
            elif step.kind == "schema":
                self._schema(step, step.subject in wanted)
            elif step.subject in wanted or step.subject.kind == "scheduler":
                getattr(self, f"_{step.kind}")(step)
            elif self._is_behind(step):
                self.behind.add(step.subject)
        for subject in wanted:
            self.plan.actions.setdefault(subject, "keep")
        for needs in chosen:
            self._job(needs)

    def _is_behind(self, step: Step) -> bool:
        known = self.written.get(self._signatures.get(step.key, "")) or self._entry_of(step)
        return step.kind in ("routine", "definition") and known.get("digest") != step.digest

    def _entry_of(self, step: Step) -> Entry:
        name = self._link.earlier.formerly.get(step.object, step.object) if step.object else None
        return self._entries.get(("object", str(name)), {})

    def _do(self, action: Action, write: Write, subject: Subject | None = None) -> None:
        self.plan.note(subject or write.step.subject, action)
        self.plan.writes += [write] if action != "keep" else []

    def _warn(self, step: Step, message: str, hint: str) -> None:
        self.plan.findings.add(Code.ON_TARGET.at(step.span, message, hint))

    def _schema(self, step: Step, is_wanted: bool) -> None:
        if step.key not in self._database.live.schemas:
            self.plan.writes.append(Write(step))
            made = [Subject("schema", step.key, ""), *[step.subject] * (step.subject.kind == "package")]
            self.plan.actions |= dict.fromkeys(made if is_wanted else (), "create")

    def _relation(self, step: Step) -> None:
        assert step.object
        name, found = step.object, self._library.places.relation(step.object)
        history = self._library.fetched["", name].history
        if step.subject.kind == "view":
            definition = digest(*(each.digest for each in self._steps.of[step.subject]))
        else:
            definition = digest(*(" ".join(each.code.split()) for each in (history.definition, *history.changes)))
        differs = found and self._entries.get(("relation", str(found)), {}).get("digest") != definition
        if found and (self._library.existing(name) or not differs):
            self.plan.note(step.subject, "keep")
            if differs and found.kind != "sequence" and not self._library.is_from_target(("", name)):
                message = f"The input's {name} has changed since deploy created {found}, which stays as it is."
                self._warn(step, message, "Change it by hand.")
            return
        self._do("change" if found else "create", Write(step, replaces=bool(found)))
        self.plan.entries["relation", ".".join(self._steps.place_of(name))] = {"digest": definition}

    def _deferral(self, step: Step) -> None:
        """It follows the creation of its table, which may be another step's subject."""
        created = (each.step.object for each in self.plan.writes if each.step.kind == "relation")
        if any(self._steps.defers(step, name) for name in created if name):
            self.plan.writes.append(Write(step))
            self.plan.entries["deferral", step.digest] = {}
        elif ("deferral", step.digest) not in self._entries:
            message = f"{step.subject.name} may give a row the key that another gives up, which is checked row by row."
            self._warn(step, message, f"To have that wait for the statement's end, run: {step.statements[0]}")

    def _routine(self, step: Step) -> None:
        signature, label = self._signatures.get(step.key), ".".join(step.routine)
        subject = Subject("adapter", label.partition("__adapter")[0], "") if "__adapter" in label else step.subject
        if signature and self.is_edited(signature):
            self.plan.note(subject, "keep")
            is_current = self.written[signature]["digest"] == step.digest
            message = f"{signature} has been edited on the target, and is used as it is there."
            message += "" if is_current else " The input has changed too."
            self._warn(step, message, "To have the input's instead, drop it and deploy again.")
        elif signature:
            self._do("keep" if self.written[signature]["digest"] == step.digest else "change", Write(step), subject)
        else:
            namesakes = self._namesakes[step.routine]
            rivals = tuple(each for each in namesakes if each in self.stale)
            others = tuple(each for each in namesakes if each not in self.written)
            self._check_free(step, others, rivals)
            self._do("change" if rivals else "create", Write(step, rivals=rivals, others=others), subject)

    def _check_free(self, step: Step, others: Sequence[str], rivals: Sequence[str]) -> None:
        edited = next(filter(self.is_edited, rivals), None)
        if edited := edited or (step.routine[1].endswith(_TWINS) and self._edited.get(step.subject)) or None:
            raise InputError(
                f"Nothing was changed: {edited} has been edited on the target, and the input now needs"
                f" {step.subject.name} in another form. Carry the edit over to the input, and drop that routine."
            )
        if others and len(others) == len(self._namesakes[step.routine]):
            raise InputError(
                f"Nothing was changed: {step.subject.name} needs the name of {others[0]}, which deploy did not write."
                " Rename or drop that routine."
            )

    def _trigger(self, step: Step) -> None:
        known, key = self._entries.get(("trigger", step.subject.name), {}), ("trigger", step.subject.name)
        write = Write(step, rivals=self._firing.get(step.subject, ()))
        self._do("create" if not write.rivals else "keep" if known.get("digest") == step.digest else "change", write)
        self.plan.entries[key] = {"digest": step.digest}

    def _definition(self, step: Step) -> None:
        assert step.object and step.definition
        name, definition, installed = step.object, step.definition, self._database.installed
        old, known = self._link.earlier.formerly.get(name, name), self._entry_of(step)
        if name in self._formerly and name not in self._link.earlier.formerly:
            known = {}  # The entry of its name is that of a job which is being renumbered.
        is_there = bool(known) and (definition.is_predefined or old in installed.objects or old in installed.finished)
        if not known and name in installed.objects and name not in self._formerly:
            self.plan.note(step.subject, "keep")
            message = f"The target has a {step.subject.kind} {name} that deploy did not create, and that one is used."
            self._warn(step, message, "To have the input's instead, drop it.")
            return
        is_same = is_there and known["digest"] == step.digest
        keeps_start = known.get("start", digest(definition.start)) == digest(definition.start)
        write = Write(step, formerly=old if old != name and is_there else None, keeps_start=keeps_start)
        self._do("keep" if is_same else "change" if is_there or definition.is_predefined else "create", write)
        self.plan.entries |= (
            {("object", str(old)): None} if old != name and old not in self._link.earlier.formerly else {}
        )
        self.plan.entries["object", str(name)] = {
            "kind": definition.kind,
            "name": list(name),
            "digest": step.digest,
            "start": digest(definition.start),
            "application": known.get("application", self.plan.application),
            "standing": known.get("standing") if is_there else None,
        }

    def _job(self, needs: Needs) -> None:
        """A dump's state is carried over once. The same dump would take the job back in time."""
        name, marks = name_of(needs), self._link.earlier.marks.get(name_of(needs))
        if not (entry := self.plan.entries.get(("object", str(name)))):
            return
        units = {each.unit for each in self.reach[name] if each.kind not in RELATIONS}
        entry |= {"uses": sorted(units), "number": needs.job.number, "marks": marks and list(marks)}
        standing = self._standings.get(name)
        if standing and entry["standing"] != (mark := digest(repr(standing))):
            entry["standing"], self.plan.standings[name] = mark, standing
            subject = subject_of("job", name)
            self.plan.actions[subject] = "create" if self.plan.actions[subject] == "create" else "change"
