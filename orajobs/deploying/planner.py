"""Goes through the steps of a translation, and plans those that the chosen jobs need and the database lacks."""

from collections.abc import Mapping, Sequence

from orajobs.dependencies.needs import Needs
from orajobs.deploying.catalog import Database
from orajobs.deploying.definitions import Definitions
from orajobs.deploying.ledger import Entry
from orajobs.deploying.plan import Plan, Write
from orajobs.deploying.routines import Routines
from orajobs.deploying.steps import RELATIONS, Step, Steps, Subject, name_of
from orajobs.grammars.findings import InputError
from orajobs.linking.linker import Link
from orajobs.linking.target.earlier_jobs import digest
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.typed.symbols import Name


class Planner:
    def __init__(self, link: Link, steps: Steps, database: Database, standings: Mapping[Name, Entry]) -> None:
        assert isinstance(link.library, TargetCatalog)
        self._library, self._steps, self._database = link.library, steps, database
        self.plan = Plan(application=link.earlier.applications[0])
        self.routines = Routines(steps, database, self.plan)
        self.definitions = Definitions(link, database.installed, standings, self.plan)
        self.reach = {name_of(needs): dict.fromkeys(steps.reached_by(needs)) for needs in link.statements}
        self.behind = {step.subject for step in steps.all if self._differs(step)}
        """What differs. After `compare`, what is left so because no chosen job needs it."""
        self.reshaped: set[Subject] = set()

    def _differs(self, step: Step) -> bool:
        if step.kind == "routine" and step.subject.kind not in RELATIONS:
            return self.routines.differs(step)
        return step.kind == "definition" and self.definitions.differs(step)

    def compare(self, chosen: Sequence[Needs]) -> None:
        wanted = {subject: None for needs in chosen for subject in self.reach[name_of(needs)]}
        code = (step for step in self._steps.all if step.kind == "routine" and step.subject in wanted)
        self.reshaped = {step.subject for step in code if self.routines.is_reshaped(step)}
        taken = {*wanted, *self._callers(wanted)}
        self.behind -= taken
        for step in self._steps.all:
            if step.kind == "preparation":
                self.plan.writes.append(Write(step))
            elif step.kind == "schema":
                self._schema(step, step.subject in taken)
            elif step.subject in taken or step.subject.kind == "scheduler":
                self._compare(step)
        for subject in wanted:
            self.plan.actions.setdefault(subject, "keep")
        for needs in chosen:
            self.definitions.job(needs, self.reach[name_of(needs)])

    def _callers(self, wanted: Mapping[Subject, None]) -> set[Subject]:
        """What the jobs that are not chosen must take along, to go on suiting the code that they share."""
        changed, along = {each.unit for each in self.behind.intersection(wanted)}, set[Subject]()
        for job, reach in self.reach.items():
            shares = not changed.isdisjoint(each.unit for each in reach)
            for subject in (each for each in reach if shares and each in self.behind and each not in wanted):
                steps = [each for each in self._steps.of[subject] if each.definition]
                if self.definitions.has_same_source(steps[0]) if steps else self.routines.has_same_source(subject):
                    along.add(subject)
                elif shared := self.reshaped.intersection(reach):
                    raise InputError(
                        f"Nothing was changed: {min(shared).name} changes its form, and {job} reaches both that and"
                        f" {subject.name}, which has changed too. Choose that job as well."
                    )
        return along

    def _compare(self, step: Step) -> None:
        match step.kind:
            case "routine" if step.subject.kind in RELATIONS and self._steps.is_there(step.subject):
                pass  # An index would not hold what its new function gives.
            case "routine":
                self.routines.routine(step)
            case "trigger":
                self.routines.trigger(step)
            case "definition":
                self.definitions.compare(step)
            case "deferral":
                self._deferral(step)
            case _:
                self._relation(step)

    def _schema(self, step: Step, is_wanted: bool) -> None:
        if step.key not in self._database.live.schemas:
            self.plan.writes.append(Write(step))
            made = [Subject("schema", step.key, ""), *[step.subject] * (step.subject.kind == "package")]
            self.plan.actions |= dict.fromkeys(made if is_wanted else (), "create")

    def _relation(self, step: Step) -> None:
        assert step.object
        name, found = step.object, self._library.places.relation(step.object)
        definition = self._definition_of(step.subject, name)
        differs = self._database.installed.entries.get(("relation", str(found)), {}).get("digest") != definition
        if found and (self._library.existing(name) or not differs):
            self.plan.note(step.subject, "keep")
            if differs and found.kind != "sequence" and not self._library.is_from_target(("", name)):
                message = f"The input's {name} has changed since deploy created {found}, which stays as it is."
                self.plan.warn(step, message, "Change it by hand.")
            return
        self.plan.add("change" if found else "create", Write(step, replaces=bool(found)))
        self.plan.entries["relation", ".".join(self._steps.place_of(name))] = {"digest": definition}

    def _definition_of(self, subject: Subject, name: Name) -> str:
        """A view's translation, or Oracle's text of a table and its indexes, whose rows and counters do not count."""
        if subject.kind == "view":
            return digest(*(each.digest for each in self._steps.of[subject]))
        keys = [("", name), *(key for key in self._library.index.attached.get(name.name, ()) if key[0] == "INDEX")]
        histories = filter(None, map(self._library.history, keys))
        return digest(
            *(" ".join(each.code.split()) for found in histories for each in (found.definition, *found.changes))
        )

    def _deferral(self, step: Step) -> None:
        """It follows the creation of its table, which may be another step's subject."""
        created = (each.step.object for each in self.plan.writes if each.step.kind == "relation")
        if any(self._steps.defers(step, name) for name in created if name):
            self.plan.writes.append(Write(step))
            self.plan.entries["deferral", step.digest] = {}
        elif not self._database.installed.has("deferral", step.digest):
            message = f"{step.subject.name} may give a row the key that another gives up, which is checked row by row."
            self.plan.warn(step, message, f"To have that wait for the statement's end, run: {step.statements[0]}")
