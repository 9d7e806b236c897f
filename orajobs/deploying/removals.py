"""What deploy wrote and the input no longer has. Tables, views and sequences always stay."""

from collections.abc import Iterator, Sequence, Set

from orajobs.dependencies.needs import Needs
from orajobs.deploying import queries
from orajobs.deploying.catalog import Database
from orajobs.deploying.ledger import Entry, read_objects
from orajobs.deploying.mentions import Part, still_named
from orajobs.deploying.planner import Planner
from orajobs.deploying.steps import RELATIONS, Subject, name_of, subject_of
from orajobs.grammars.findings import Code, InputError
from orajobs.linking.linker import Link
from orajobs.linking.target.earlier_jobs import Marks
from orajobs.runtime.scheduler.job_summary import NOT_CREATED
from orajobs.translator.typed.schema import Unit
from orajobs.translator.typed.symbols import Name
from orajobs.worker.connection import Connection

_USERS_FIRST = ("JOB", "CHAIN", "PROGRAM", "INCOMPATIBILITY", "RESOURCE", "GROUP", "WINDOW", "SCHEDULE", "JOB CLASS")


class Removals:
    def __init__(self, planner: Planner, link: Link, database: Database, chosen: Sequence[Needs]) -> None:
        self._planner, self._plan, self._link, self._database = planner, planner.plan, link, database
        self._present = database.installed.objects
        entries = (entry for (kind, _), entry in database.installed.entries.items() if kind == "object")
        self._objects = {name: entry for entry in entries if (name := Name(*entry["name"])) in self._present}
        self._jobs = {name: entry for name, entry in self._objects.items() if entry["kind"] == "JOB"}
        self._chosen = [name_of(needs) for needs in chosen]
        self._wanted = {subject.unit for name in self._chosen for subject in planner.reach[name]}
        self._in_use = {subject.unit for reach in planner.reach.values() for subject in reach}

    def plan(self, connection: Connection, prunes: bool, is_whole: bool) -> None:
        """Unless the input `is_whole`, a job that seems to have left may only not have been read."""
        if not self._database.installed.is_whole:
            return
        pruned = set(self._jobs_that_left(prunes and is_whole, is_whole))
        formerly, planner = self._link.earlier.formerly, self._planner
        current = {formerly.get(name) for name, reach in planner.reach.items() if planner.behind.isdisjoint(reach)}
        self._check_unlinked(pruned.union(formerly[name] for name in planner.reach if name in formerly))
        awaited = planner.reshaped | {write.step.subject for write in self._plan.writes if write.waits}
        for job, entry in self._jobs.items() if awaited else ():
            for subject in (each for each in awaited if each.name in entry["uses"]):
                self._plan.callers.setdefault(subject, set()).add(job)
        # As late as can be, since translating takes time.
        running = {name for name, found in read_objects(connection).items() if found.is_running}
        old = (name for name in self._jobs if name in running or not (name in current or name in pruned))
        needed = {unit: name for name in old for unit in self._jobs[name]["uses"]}
        spare: dict[Part, str] = dict(self._spare_routines(needed, running, prunes and is_whole))
        for name, entry in self._objects.items() if prunes and is_whole else ():
            if (
                entry["kind"] != "JOB"
                and self._is_ours(entry)
                and not (str(name) in self._in_use or str(name) in needed)
            ):
                spare[name] = name.name
        self._remove(connection, spare, {*pruned, *filter(None, current)})

    def _is_ours(self, entry: Entry) -> bool:
        return entry["application"] in self._link.earlier.applications

    def _retire(self, name: Name) -> None:
        self._plan.retired.append(name)
        self._plan.actions[subject_of(self._objects[name]["kind"], name)] = "drop"
        self._plan.entries.setdefault(("object", str(name)), None)

    def _jobs_that_left(self, prunes: bool, is_whole: bool) -> Iterator[Name]:
        """Gives those that are pruned."""
        link, earlier = self._link, self._link.earlier
        listed = {Name(job.owner, job.name): job.state for job in link.listed if job.state != "DROPPED"}
        present = {earlier.formerly.get(name, name if state == NOT_CREATED else None) for name, state in listed.items()}
        new = [name for name in self._chosen if name not in earlier.formerly]
        for name, entry in self._jobs.items():
            if name in present or not self._is_ours(entry):
                continue
            if prunes and link.selection.takes(name):
                self._retire(name)
                yield name
                continue
            self._check_not_doubled(name, new)
            hint = "Deploy with --prune to remove it." if link.selection.takes(name) else "Choose it, with --prune."
            hint = hint if is_whole else "Nothing is pruned while a part of the input cannot be read or run."
            message = f"The job {name} is deployed, and has left the input."
            self._plan.actions.setdefault(subject_of("job", name), "keep")
            self._plan.findings.add(Code.LEFT_INPUT.at(None, message, hint))

    def _check_not_doubled(self, left: Name, new: Sequence[Name]) -> None:
        """A new job may be one that seems to have left."""
        own, marks = self._jobs[left]["marks"] and Marks(*self._jobs[left]["marks"]), self._link.earlier.marks
        for name in new:
            is_same = own.what == marks[name].what if own and name in marks else not own and name.name == left.name
            if is_same and name.owner != left.owner:
                raise InputError(
                    f"Nothing was changed: {name} would run beside {left}, which was deployed from this input."
                    f" Pass --user {left.owner} to keep that owner, or --prune to replace its jobs."
                )
            if own and name in marks and name.owner == left.owner and own.is_like(marks[name]):
                raise InputError(
                    f"Nothing was changed: it is not clear which of the edited DBMS_JOB jobs is {left}."
                    " Deploy such edits one at a time, or pass --prune to replace the jobs with new ones."
                )

    def _check_unlinked(self, known: Set[Name]) -> None:
        """A job that is blocked, has left, or is another input's cannot be translated for the code's new form."""
        changed = {each.name for each, action in self._plan.actions.items() if action == "change"}
        reshaped = {each.name for each in self._planner.reshaped}
        for name, entry in (each for each in self._jobs.items() if each[0] not in known):
            if shared := reshaped.intersection(entry["uses"]):
                raise InputError(
                    f"Nothing was changed: {min(shared)} changes its parameters or begins or ceases to commit, and"
                    f" {name} still uses it as it was. Deploy that job along with these, or remove it."
                )
            if shared := changed.intersection(entry["uses"]):
                message = f"{name} stays as it was deployed, and uses {min(shared)}, which changes."
                self._plan.findings.add(Code.ON_TARGET.at(None, message, "Check that it still suits that job."))

    def _spare_routines(self, needed: dict[str, Name], running: Set[Name], prunes: bool) -> Iterator[tuple[str, str]]:
        """`needed` has what the jobs may call that go on in their old form, each with one of them."""
        routines, formerly = self._planner.routines, self._link.earlier.formerly
        let_go = {
            unit
            for name in self._chosen
            if formerly.get(name) in self._jobs
            for unit in self._jobs[formerly[name]]["uses"]
        }
        called = (each for needs in self._link.statements for each in needs.usage.stand_ins.items())
        lent = {str(signature.unit) for routine, signature in called if routine.is_deployed}
        for signature, entry in routines.stale.items():
            subject, (schema, name, _) = Subject(*entry["subject"]), self._database.routines[signature]
            is_unused = subject.unit not in self._in_use and prunes and self._is_ours(entry)
            is_gone = subject.kind == "trigger" and subject.unit in let_go and not self._has_trigger(subject)
            is_over = subject.unit in self._wanted or is_unused or is_gone
            if not is_over or subject.kind in RELATIONS or subject.unit in lent or routines.is_edited(signature):
                continue
            if not (job := needed.get(subject.unit)):
                is_packaged = subject.kind == "package" or subject.name != subject.unit
                yield signature, f"{schema}." if name == "_initialize" else f"{schema}.{name}" if is_packaged else name
            elif subject.unit in self._wanted:
                why = "is running" if job in running else "is not deployed anew"
                message = f"{signature} is no longer needed by the chosen jobs, and stays because {job} {why}."
                self._plan.findings.add(Code.ON_TARGET.at(None, message, "A later deploy removes it."))

    def _has_trigger(self, subject: Subject) -> bool:
        """One that the input still has fires for other programs, even if no job reaches it any more."""
        found = self._link.library.get(Name(*subject.name.split(".", 1)), "TRIGGER")
        return isinstance(found, Unit) and found.enabled

    def _remove(self, connection: Connection, spare: dict[Part, str], planned: Set[Part]) -> None:
        routines = self._planner.routines
        stale, reshaped = routines.stale, {each.unit for each in self._planner.reshaped}
        renewed = (
            name
            for name, entry in routines.written.items()
            if name not in stale and entry["subject"][0] not in RELATIONS and not routines.is_edited(name)
        )
        ignored = {*planned, *renewed, *(name for name in self._objects if str(name) in self._wanted)}
        # A package that is still wanted has lost its initialisation, which only its own routines called.
        ignored |= {
            each
            for each, word in spare.items()
            if word.endswith(".") and Subject(*stale[str(each)]["subject"]).unit in self._wanted
        }
        # A view that is written anew lets go of an old overload.
        held = (each for (each,) in connection.execute(queries.HELD) if each in stale)
        for signature in (each for each in held if Subject(*stale[each]["subject"]).unit not in reshaped):
            spare.pop(signature, None)
        others = {part: word for part, word in spare.items() if part not in ignored}
        staying = still_named(connection, others, ignored) if others else {}
        for part, user in staying.items():
            if isinstance(part, str) and Subject(*stale[part]["subject"]).unit in self._wanted:
                message = f"The chosen jobs no longer need {part}, and {user} may still call it."
                hint = "It stays unless the new one takes its place. Bring that caller up to date."
                self._plan.findings.add(Code.ON_TARGET.at(None, message, hint))
        for part in (each for each in spare if each not in staying and isinstance(each, str)):
            self._plan.dropped[part] = subject = Subject(*stale[part]["subject"])
            # Someone's own trigger may have taken its name.
            is_idle = subject.kind == "trigger" and part not in self._database.triggering
            self._plan.note(Subject("routine", part, "") if is_idle else subject, "drop")
        objects = (each for each in spare if each not in staying and isinstance(each, Name))
        for name in sorted(objects, key=lambda each: _rank(self._objects[each])):
            self._retire(name)


def _rank(entry: Entry) -> int:
    return _USERS_FIRST.index(entry["kind"]) if entry["kind"] in _USERS_FIRST else len(_USERS_FIRST)
