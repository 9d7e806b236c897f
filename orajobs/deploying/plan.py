"""What a deploy has to do: the work on the database, the ledger's new entries, and how that is told."""

from dataclasses import dataclass, field
from typing import Literal

from orajobs.deploying.ledger import Entry, Key
from orajobs.deploying.steps import Step, Subject
from orajobs.grammars.findings import Findings
from orajobs.results import Change
from orajobs.translator.typed.symbols import Name

Action = Literal["create", "change", "keep", "drop"]


@dataclass(frozen=True)
class Write:
    """A step to carry out."""

    step: Step
    replaces: bool = False
    rivals: tuple[str, ...] = ()
    """The signatures of the routines of its name that are no longer wanted. For a trigger, that of its function."""
    others: tuple[str, ...] = ()
    """Those of its name that someone else wrote."""
    formerly: Name | None = None
    """A DBMS_JOB job's name until now."""
    keeps_start: bool = True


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

    @property
    def is_empty(self) -> bool:
        return all(action == "keep" for action in self.actions.values())

    @property
    def changes(self) -> list[Change]:
        return [Change(action, subject.kind, subject.name) for subject, action in self.actions.items()]
