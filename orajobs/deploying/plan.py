"""What a deploy has to do: the work on the database, the ledger's new entries, and how that is told."""

from dataclasses import dataclass, field
from typing import Literal

from orajobs.deploying.ledger import Entry, Key
from orajobs.deploying.steps import Step, Subject
from orajobs.grammars.findings import Code, Findings
from orajobs.results import Change
from orajobs.translator.typed.symbols import Name

Action = Literal["create", "change", "keep", "drop"]


@dataclass(frozen=True)
class Write:
    """A step to carry out."""

    step: Step
    entry: Entry = field(default_factory=dict, compare=False)
    """A routine's, for the ledger."""
    replaces: bool = False
    rivals: tuple[str, ...] = ()
    """The signatures of the routines of its name that are no longer wanted. For a trigger, that of its function."""
    others: tuple[str, ...] = ()
    """Those of its name that someone else wrote."""
    waits: bool = False
    """It must not change while a job that may call it is running."""
    formerly: Name | None = None
    """A DBMS_JOB job's name until now."""
    keeps_start: bool = True
    kept: tuple[str, ...] = ()
    """The attributes that stay as they are, whatever its definition says."""


@dataclass
class Plan:
    actions: dict[Subject, Action] = field(default_factory=dict)
    library: str = ""
    """The script that installs, upgrades or sets up the support library, if that is needed."""
    homes: dict[str, str] = field(default_factory=dict)
    """The owners' schemas that the library has yet to be told."""
    search_path: list[str] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    standings: dict[Name, Entry] = field(default_factory=dict)
    stopped: set[Name] = field(default_factory=set)
    """The jobs that a dump shows to be cut over already."""
    callers: dict[Subject, set[Name]] = field(default_factory=dict)
    """The deployed jobs that may call each routine whose form changes."""
    retired: list[Name] = field(default_factory=list)
    dropped: dict[str, Subject] = field(default_factory=dict)
    """Routines, by signature. A trigger's takes the trigger along."""
    entries: dict[Key, Entry | None] = field(default_factory=dict)
    """None removes one. Those of routines and relations are completed when they exist."""
    application: str = ""
    findings: Findings = field(default_factory=Findings)

    def note(self, subject: Subject, action: Action) -> None:
        """An object whose parts fare differently is changed."""
        self.actions[subject] = action if self.actions.get(subject, action) == action else "change"

    def add(self, action: Action, write: Write, subject: Subject | None = None) -> None:
        self.note(subject or write.step.subject, action)
        self.writes += [write] if action != "keep" else []

    def warn(self, step: Step, message: str, hint: str) -> None:
        self.findings.add(Code.ON_TARGET.at(step.span, message, hint))

    @property
    def is_empty(self) -> bool:
        return all(action == "keep" for action in self.actions.values())

    @property
    def changes(self) -> list[Change]:
        return [Change(action, subject.kind, subject.name) for subject, action in self.actions.items()]
