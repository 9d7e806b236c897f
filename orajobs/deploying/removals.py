"""What deploy wrote and the input no longer has. Tables, views and sequences always stay."""

from collections.abc import Sequence, Set

from orajobs.dependencies.needs import Needs
from orajobs.deploying.catalog import Database
from orajobs.deploying.ledger import Entry
from orajobs.deploying.planner import Planner, name_of
from orajobs.deploying.steps import Subject, subject_of
from orajobs.grammars.findings import Code
from orajobs.linking.linker import Link
from orajobs.runtime.scheduler.job_summary import NOT_CREATED
from orajobs.translator.typed.symbols import Name

_USERS_FIRST = ("JOB", "CHAIN", "PROGRAM", "INCOMPATIBILITY", "RESOURCE", "GROUP", "WINDOW", "SCHEDULE", "JOB CLASS")


class Removals:
    def __init__(self, planner: Planner, link: Link, database: Database, chosen: Sequence[Needs]) -> None:
        self._planner, self._plan, self._link, self._installed = planner, planner.plan, link, database.installed
        self._chosen = chosen
        self._objects = {
            Name(*each["name"]): each for key, each in self._installed.entries.items() if key[0] == "object"
        }
        self._jobs = {name: entry for name, entry in self._objects.items() if entry["kind"] == "JOB"}

    def plan(self, prunes: bool, is_whole: bool, running: Set[Name]) -> None:
        """Unless the input `is_whole`, a job that seems to have left may only not have been read."""
        pruned = self._jobs_that_left(prunes, is_whole)
        renewed = {self._link.earlier.formerly.get(name_of(needs)) for needs in self._chosen}
        linked = {self._link.earlier.formerly.get(name): reach for name, reach in self._planner.reach.items()}
        needed: dict[str, Name] = {}
        """What the jobs may call that go on in their old form, with one of them."""
        for name, entry in self._jobs.items():
            is_current = name in renewed or (name in linked and self._planner.behind.isdisjoint(linked[name]))
            if name in running or not (is_current or name in pruned):
                needed |= dict.fromkeys(entry["uses"], name)
        in_use = {subject.unit for reach in self._planner.reach.values() for subject in reach}
        prunes = prunes and is_whole
        self._routines(needed, in_use, prunes, running)
        self._warn_of_shared_code(renewed | pruned | {*linked})
        for name, entry in sorted(self._objects.items(), key=lambda each: _rank(each[1])) if prunes else ():
            is_unused = entry["kind"] != "JOB" and str(name) not in in_use and str(name) not in needed
            if is_unused and self._is_ours(entry) and name in self._installed.objects:
                self._retire(name, entry)

    def _is_ours(self, entry: Entry) -> bool:
        return entry["application"] in self._link.earlier.applications

    def _retire(self, name: Name, entry: Entry) -> None:
        self._plan.retired.append(name)
        self._plan.actions[subject_of(entry["kind"], name)] = "drop"
        self._plan.entries.setdefault(("object", str(name)), None)

    def _jobs_that_left(self, prunes: bool, is_whole: bool) -> set[Name]:
        link, pruned = self._link, set()
        listed = {Name(job.owner, job.name): job.state for job in link.listed if job.state != "DROPPED"}
        present = {
            link.earlier.formerly.get(name, name if state == NOT_CREATED else None) for name, state in listed.items()
        }
        for name, entry in self._jobs.items():
            if name in present or not self._is_ours(entry) or name not in self._installed.objects:
                continue
            if prunes and is_whole and link.selection.takes(name):
                pruned.add(name)
                self._retire(name, entry)
                continue
            hint = "Deploy with --prune to remove it." if link.selection.takes(name) else "Choose it, with --prune."
            hint = hint if is_whole else "Nothing is pruned while a part of the input cannot be read or run."
            self._plan.actions.setdefault(subject_of("job", name), "keep")
            self._plan.findings.add(
                Code.LEFT_INPUT.at(None, f"The job {name} is deployed, and has left the input.", hint)
            )
        return pruned

    def _routines(self, needed: dict[str, Name], in_use: Set[str], prunes: bool, running: Set[Name]) -> None:
        planner, plan = self._planner, self._plan
        wanted = {subject.unit for needs in self._chosen for subject in planner.reach[name_of(needs)]}
        formerly = (
            self._jobs.get(self._link.earlier.formerly.get(name_of(each), Name("", ""))) for each in self._chosen
        )
        let_go = {unit for entry in formerly if entry for unit in entry["uses"]} - in_use
        called = (each for needs in self._link.statements for each in needs.usage.stand_ins.items())
        lent = {str(signature.unit) for routine, signature in called if routine.is_deployed}
        for signature, entry in planner.stale.items():
            subject = Subject(*entry["subject"])
            is_unused = subject.unit not in in_use and prunes and self._is_ours(entry)
            # A trigger has effects for as long as it is there.
            is_over = subject.unit in wanted or is_unused or (subject.kind == "trigger" and subject.unit in let_go)
            if not is_over or subject.unit in lent or planner.is_edited(signature):
                continue
            if not (job := needed.get(subject.unit)):
                plan.dropped[signature] = subject
                plan.note(subject, "drop")
            elif subject.unit in wanted:
                why = "is running" if job in running else "is not deployed anew"
                message = f"{signature} is no longer needed by the chosen jobs, and stays because {job} {why}."
                plan.findings.add(Code.ON_TARGET.at(None, message, "A later deploy removes it."))

    def _warn_of_shared_code(self, known: Set[Name | None]) -> None:
        changed = {each.unit for each, action in self._plan.actions.items() if action == "change"}
        for name, entry in self._jobs.items():
            if (
                name not in known
                and name in self._installed.objects
                and (shared := changed.intersection(entry["uses"]))
            ):
                message = f"{name} stays as it was deployed, and uses {min(shared)}, which changes."
                self._plan.findings.add(Code.ON_TARGET.at(None, message, "Check that it still suits that job."))


def _rank(entry: Entry) -> int:
    return _USERS_FIRST.index(entry["kind"]) if entry["kind"] in _USERS_FIRST else len(_USERS_FIRST)
