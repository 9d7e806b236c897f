"""Compares jobs, and the scheduler's other objects, with their definitions at the last deploy."""

from collections.abc import Iterable, Mapping

from orajobs.dependencies.needs import Needs
from orajobs.deploying.ledger import Entry, Installed
from orajobs.deploying.plan import Plan, Write
from orajobs.deploying.steps import RELATIONS, Step, Subject, name_of, subject_of
from orajobs.grammars.findings import Code, InputError
from orajobs.linking.linker import Link
from orajobs.linking.target.earlier_jobs import digest
from orajobs.translator.typed.symbols import Name

_BREAKING_FAILURES = 16
_STATE = ("enabled", "start_date", "next_date", "max_runs")


class Definitions:
    def __init__(self, link: Link, installed: Installed, standings: Mapping[Name, Entry], plan: Plan) -> None:
        self._link, self._installed, self._standings, self._plan = link, installed, standings, plan
        self._formerly = link.earlier.formerly
        self._moving = set(self._formerly.values())
        self._jobs = {name_of(needs): needs for needs in link.statements}
        self._is_live = bool(installed.finished) or any(each.has_run for each in installed.objects.values())

    def _known(self, name: Name) -> Entry:
        """The entry of its name may be that of a job which is being renumbered."""
        if name in self._moving and name not in self._formerly:
            return {}
        return self._installed.entries.get(("object", str(self._formerly.get(name, name))), {})

    def differs(self, step: Step) -> bool:
        return step.object is not None and self._known(step.object).get("digest") != step.digest

    def has_same_source(self, step: Step) -> bool:
        assert step.definition
        return self._known(step.definition.name).get("source") == digest(step.definition.text)

    def compare(self, step: Step) -> None:
        assert step.definition
        definition, installed, plan = step.definition, self._installed, self._plan
        name, known = definition.name, self._known(definition.name)
        old = self._formerly.get(name, name)
        is_there = bool(known) and (definition.is_predefined or old in installed.objects or old in installed.finished)
        if (found := installed.objects.get(old)) and found.kind != definition.kind:
            raise InputError(
                f"Nothing was changed: {name} is a {found.kind.lower()} on the target, and a {step.subject.kind} in the"
                " input. Drop it first."
            )
        if not known and name in installed.objects and name not in self._moving:
            plan.note(step.subject, "keep")
            message = f"The target has a {step.subject.kind} {name} that deploy did not create, and that one is used."
            plan.warn(step, message, "To have the input's instead, drop it.")
            return
        clocked = {key: digest(formula) for key, formula in definition.clocked.items()}
        kept = [key for key in clocked if known.get("clocked", {}).get(key) == clocked[key]]
        kept += _STATE if is_there and (self._has_old_state(name) or self._was_stopped(name)) else ()
        write = Write(
            step,
            formerly=old if old != name and is_there else None,
            keeps_start=known.get("start") in (None, digest(definition.start)),
            kept=tuple(kept),
        )
        is_same = is_there and not self.differs(step)
        plan.add("keep" if is_same else "change" if is_there or definition.is_predefined else "create", write)
        if old != name and old not in self._formerly:
            plan.entries["object", str(old)] = None
        plan.entries["object", str(name)] = {"application": plan.application, **known} | {
            "kind": definition.kind,
            "name": list(name),
            "digest": step.digest,
            "source": digest(definition.text),
            "start": digest(definition.start),
            "clocked": clocked,
        }

    def _has_old_state(self, name: Name) -> bool:
        """Its dump has been taken away, which leaves the script's first state, or the same one has been put back."""
        known, standing = self._known(name), self._standings.get(name)
        if standing is None:
            return bool(known.get("is_dumped"))
        return not known.get("is_dumped") and known.get("standing") == digest(repr(standing))

    def _was_stopped(self, name: Name) -> bool:
        """Once jobs run here, a dump in which a deployed one has stopped shows the cut-over itself."""
        standing, needs = self._standings.get(name), self._jobs.get(name)
        if not (standing and needs and self._is_live and self._known(name).get("enabled")) or needs.job.enabled:
            return False
        if needs.job.number is not None:
            return bool((standing["failures_in_a_row"] or 0) < _BREAKING_FAILURES)
        return standing["state"] in (None, "DISABLED")

    def job(self, needs: Needs, reach: Iterable[Subject]) -> None:
        """A dump's state is carried over once. The same dump would take the job back in time."""
        job, name, plan = needs.job, name_of(needs), self._plan
        if not (entry := plan.entries.get(("object", str(name)))):
            return
        uses = {part for each in reach if each.kind not in RELATIONS for part in (each.unit, each.name)}
        marks, standing = self._link.earlier.marks.get(name), self._standings.get(name)
        entry |= {"uses": sorted(uses), "number": job.number, "marks": marks and list(marks)}
        if self._was_stopped(name):
            plan.stopped.add(name)
            message = (
                f"A dump shows {name} stopped on Oracle. That is taken for the cut-over, and its state here stays."
            )
            plan.findings.add(Code.ON_TARGET.at(job.span, message, "If it should not run here, disable it by hand."))
            return
        if standing or not entry.get("standing"):
            entry["enabled"] = job.enabled
        if standing and (mark := digest(repr(standing))) != entry.get("standing"):
            self._resume(name, standing)
            entry["standing"] = mark
        is_once = job.schedule_type in ("ONCE", "IMMEDIATE") or (job.number is not None and not job.repeat_interval)
        entry |= {"is_dumped": bool(standing), "once": job.next_run.timestamp() if is_once and job.next_run else None}

    def _resume(self, name: Name, standing: Entry) -> None:
        subject = subject_of("job", name)
        self._plan.standings[name] = standing
        self._plan.actions[subject] = "create" if self._plan.actions.get(subject) == "create" else "change"

    def finish_those_made(self, now: float) -> None:
        """A one-off job that the new dumps lack, and whose time has passed, has run on Oracle and dropped itself."""
        renamed = {old: new for new, old in self._formerly.items()}
        for (kind, _), known in self._installed.entries.items():
            if kind != "object" or not known.get("is_dumped") or not 0 < (known.get("once") or 0) < now:
                continue
            old = Name(*known["name"])
            name, key = renamed.get(old, old), ("object", str(renamed.get(old, old)))
            is_ours = known["application"] in self._link.earlier.applications and self._link.selection.takes(name)
            is_waiting = old in self._installed.objects and not self._installed.objects[old].has_run
            if is_ours and is_waiting and name not in self._standings and name not in self._plan.retired:
                self._resume(name, {"is_running": True})
                self._plan.entries[key] = (self._plan.entries.get(key) or known) | {"is_dumped": False, "once": None}
                message = f"{name} was due, and the dumps no longer have it. Oracle is taken to have run it."
                self._plan.findings.add(Code.ON_TARGET.at(None, message, "If it has not, run it by hand."))
