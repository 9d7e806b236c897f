"""From an index to the chosen jobs, what each needs, and the scripts that install them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial

from orajobs.grammars.findings import Code, Finding, Findings, InputError
from orajobs.grammars.heads import without_comments
from orajobs.grammars.nodes import Block, Node, Script, Unparsed
from orajobs.grammars.source import Span
from orajobs.inspection.needs import Needs
from orajobs.inspection.places import Places
from orajobs.linking.computed_ddl import texts_executed
from orajobs.linking.definitions import KINDS, Definitions
from orajobs.linking.discovery import SUPPLIED, Discovery, Made, Setback
from orajobs.linking.installation import Installation
from orajobs.linking.reach import Reach
from orajobs.linking.unmade import NOT_CREATED, Unmade, unmade_jobs
from orajobs.progress import Progress
from orajobs.results import PassedOver, Site
from orajobs.runtime.scheduler.job import Job
from orajobs.runtime.scheduler.objects import BUILT_IN_CLASSES, SchedulerObject
from orajobs.runtime.scheduler.results import JobSummary
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.nls import Nls
from orajobs.translator.analysis.usage import Tracer, Usage
from orajobs.translator.linking.index import JOB_CALL, Index
from orajobs.translator.linking.library import Library
from orajobs.translator.typed.schema import Unit
from orajobs.translator.typed.symbols import Name


@dataclass(frozen=True)
class Choice:
    jobs: Sequence[str] = ()
    excluded: Sequence[str] = ()
    tables: Sequence[Name] = ()
    """Wanted even if no job reaches them."""

    def among(self, jobs: list[JobSummary]) -> list[JobSummary]:
        def matching(patterns: Sequence[str], option: str) -> set[int]:
            found: set[int] = set()
            for pattern in patterns:
                glob = pattern.strip().replace('"', "").upper()
                names = ((id(job), name.upper()) for job in jobs for name in (job.name, f"{job.owner}.{job.name}"))
                if not (matches := {job for job, name in names if fnmatchcase(name, glob)}):
                    raise InputError(
                        f"{option}: no job matches {pattern}. Name it as inspect lists it; * stands for any text."
                    )
                found |= matches
            return found

        wanted = matching(self.jobs, "--job") if self.jobs else set(map(id, jobs))
        wanted -= matching(self.excluded, "--exclude")
        return [job for job in jobs if id(job) in wanted]


@dataclass(eq=False)
class Link:
    library: Library
    jobs: list[Needs] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)
    statements: dict[Needs, list[Node]] = field(default_factory=dict)
    """Those that create each job and its parts. A job that is not installed has none."""
    units: dict[Needs, list[Span]] = field(default_factory=dict)
    """The whole packages of which it uses a part."""
    passed_over: PassedOver | None = None


def link(index: Index, settings: Settings, choice: Choice, findings: Findings, progress: Progress) -> Link:
    read = Findings()
    library = Library(index, settings.limits, read, partial(texts_executed, settings=settings))
    discovery = Discovery(library, settings, lambda share: progress("Finding the jobs", share))
    linker = _Linker(discovery, choice, progress)
    failures: list[Exception] = []

    def work() -> None:
        try:
            discovery.run()
            linker.run(read)
        except InputError as error:
            failures.append(error)

    with discovery.server:
        discovery.do(work)
    if failures:
        raise failures[0]
    for finding in linker.findings:
        findings.add(finding)
    return linker.link


class _Linker:
    def __init__(self, discovery: Discovery, choice: Choice, progress: Progress) -> None:
        self._discovery = discovery
        self._scheduler = discovery.server.scheduler
        self._choice = choice
        self._progress = progress
        self._reach = Reach(discovery)
        self.link = Link(discovery.library)
        self.findings: list[Finding] = []

    def run(self, read: Findings) -> None:
        made = self._without_copies(self._scheduler.jobs(dropped=True))
        unmade = {id(each.job): each for each in unmade_jobs(self._discovery, made)}
        chosen = self._choice.among([*made, *(each.job for each in unmade.values())])
        for text in self._actions(chosen):
            self._discovery.library.expect(text)
        installed: dict[Needs, Made] = {}
        for done, job in enumerate(chosen):
            self._progress("Following the jobs", done / len(chosen))
            if id(job) in unmade:
                needs = self._unmade(unmade[id(job)])
            else:
                own = self._own(job)
                needs = self._reach.of(job, is_installed=own is not None)
                doubts = self._setbacks(needs, own) if own else []
                installed |= {needs: own} if own and not doubts else {}
            needs.findings.update(dict.fromkeys(self._discovery.remarks.get(Name(job.owner, job.name), ())))
            self.link.jobs.append(needs)
        self._install(installed)
        self._report(read)

    def _actions(self, jobs: list[JobSummary]) -> Iterable[str]:
        texts = [
            text for job in jobs for text in (job.action, job.repeat_interval, *(a for _, a in job.steps.values()))
        ]
        return ["\n".join(without_comments(text) for text in texts if text)]

    def _own(self, job: JobSummary) -> Made | None:
        if job.state == "DROPPED":
            return None
        return (
            self._scheduler.legacy[job.number]
            if job.number is not None
            else self._scheduler.catalog.objects[Name(job.owner, job.name)]
        )

    def _without_copies(self, jobs: list[JobSummary]) -> list[JobSummary]:
        """A DBMS_JOB job has no name, so two copies of its script would make two of it."""
        files: dict[object, str] = {}
        kept = []
        for job in jobs:
            own = self._own(job) if job.number is not None else None
            file = self._discovery.origins[own].file if own else ""
            first = files.setdefault((job.owner, job.action, job.repeat_interval, job.start_date), file) if own else ""
            if first == file:
                kept.append(job)
            else:
                message = f"The same DBMS_JOB job is submitted in {first}, and counts once."
                hint = "If the server has both, submit them in one file."
                self.findings.append(Code.REDEFINED.at(job.span, message, hint))
        return kept

    def _unmade(self, unmade: Unmade) -> Needs:
        needs = self._reach.of(unmade.job, is_installed=False) if unmade.is_known else Needs(unmade.job, Usage())
        span = unmade.job.span
        assert span
        parents = (
            each.job for each in self.link.jobs if any(_holds(code, span) for code in (each.job.span, *each.usage.code))
        )
        parent = next((job for job in parents if job.state not in ("DROPPED", NOT_CREATED)), None)
        if parent and all(each.finding.code == Code.JOB_IN_ROUTINE.label for each in unmade.why):
            message = f"{unmade.site.call} creates the job {unmade.job.name} while {parent.name} runs."
            hint = "It moves with that job. If the server has one now, add a dump of the jobs to the input."
            self._blame(needs, [Setback(Code.JOB_IN_ROUTINE.at(span, message, hint))])
        else:
            self._blame(needs, unmade.why)
        self.link.sites += [unmade.site] if unmade.site not in self.link.sites else []
        return needs

    def _blame(self, needs: Needs, setbacks: Iterable[Setback]) -> None:
        for setback in setbacks:
            needs.usage.missing.update(setback.missing)
            needs.findings[setback.finding] = None

    def _setbacks(self, needs: Needs, own: Made) -> list[Setback]:
        """Takes in what went wrong while a job and its parts were made. Gives what leaves them in doubt."""
        discovery = self._discovery
        parts = dict.fromkeys([own, *needs.parts])
        doubts = [discovery.doubts[part] for part in parts if part in discovery.doubts]
        self._blame(needs, [*doubts, *(each for part in parts for each in discovery.setbacks_of(part))])
        for part in parts:
            needs.findings.update(dict.fromkeys(discovery.remarks.get(part.name, ())))
            if part is not own and part.span and part.span.source.file != SUPPLIED:
                needs.places[part.span] = None
        return doubts

    def _install(self, installed: dict[Needs, Made]) -> None:
        discovery = self._discovery
        tracer = Tracer(discovery.server.analyzer, discovery.speller)
        for table in filter(None, map(discovery.library.get, self._choice.tables)):
            tracer.object(table)
        installation = Installation(discovery, self._reach, [*(needs.usage for needs in installed), tracer.finish()])
        parts = {"<tables>": installation.tables(), "<code>": installation.code(), "<jobs>": self._jobs(installed)}
        self.link.scripts = [Script(name, tuple(nodes)) for name, nodes in parts.items() if nodes or name == "<jobs>"]
        for needs in installed:
            failures = (discovery.rows.failures.get(name, ()) for name in needs.usage.relations)
            needs.findings.update((found[0], None) for found in failures if found)
            units = (
                discovery.library.get(name, kind) for _, name in needs.usage.units for kind in ("", "PACKAGE BODY")
            )
            self.link.units[needs] = [unit.source.span for unit in units if isinstance(unit, Unit)]
        self.findings += (each for name in installation.filled for each in discovery.rows.failures.get(name, ())[:3])

    def _jobs(self, installed: dict[Needs, Made]) -> list[Node]:
        definitions, catalog = Definitions(self._discovery), self._scheduler.catalog
        users: defaultdict[Made, list[Needs]] = defaultdict(list)
        for needs, own in installed.items():
            self.link.statements[needs] = []
            for part in dict.fromkeys([own, *needs.parts]):
                users[part].append(needs)
        wanted = [part for part in users if isinstance(part, KINDS) and part.name not in BUILT_IN_CLASSES]
        order = {made: at for at, made in enumerate(self._discovery.origins)}
        wanted.sort(key=lambda part: (min(KINDS.index(type(part)), 6) if type(part) in KINDS else 6, order[part]))
        nodes: list[Node] = []
        classes, remarked = set(BUILT_IN_CLASSES), set()
        for part in wanted:
            assert part.span
            written = [] if nodes else definitions.scheduler(part.span)
            job_class = part.attributes["job_class"] if isinstance(part, Job) else None
            if job_class and job_class not in classes and not catalog.get(job_class, SchedulerObject):
                classes.add(job_class)
                written.append(definitions.job_class(job_class, part.span))
                message = f"The job class {job_class.name} is not in the input, and is created with Oracle's defaults."
                self.findings.append(
                    Code.ASSUMED_RULE.at(part.span, message, "Add its CREATE_JOB_CLASS to keep its logging.")
                )
            *session, creating = definitions.statements(part)
            origin = self._discovery.origins[part]
            written += [*session, creating if origin in remarked else replace(creating, comments=origin.node.comments)]
            remarked.add(origin)
            written += definitions.notifications(part) if isinstance(part, Job) else []
            for needs in users[part]:
                self.link.statements[needs] += written
                needs.findings.update(dict.fromkeys(definitions.findings))
            nodes += written
        return nodes + (definitions.session(Nls(), self._discovery.server.zone, nodes[-1].span) if nodes else [])

    def _report(self, read: Findings) -> None:
        """Of all that reading and running found, only what concerns a chosen job."""
        discovery, index = self._discovery, self._discovery.library.index
        noted = Places((each.file, each.line, each) for each in discovery.findings if each.code in _OF_SCHEDULER)
        substituted = Places((each.file, each.line, each) for each in read)
        used: dict[Span, None] = {}
        for needs in self.link.jobs:
            own = self._own(needs.job) if needs.job.state != NOT_CREATED else None
            for part in dict.fromkeys([*filter(None, [own]), *needs.parts]):
                for span in filter(None, [part.span]):
                    found = (each for each in noted.within(span) if _concerns(each, part))
                    needs.findings.update(dict.fromkeys([*found, *substituted.within(span)]))
                    used[discovery.origins[part].span if part in discovery.origins else span] = None
            for span in (*needs.places, *needs.usage.code):
                used[span] = None
                needs.findings.update(dict.fromkeys(substituted.within(span)))
            self.findings += needs.findings
        for span in discovery.lenience.runs:
            message = "This runs a job while the scripts install. Only the job is taken, and this run is left out."
            self.findings.append(Code.IGNORED_COMMAND.at(span, message, "Pass --everything to have it run."))
        removing = {
            entry.file: entry
            for entry in reversed(index.entries)
            if entry.role.uninstalls and entry.head.verb == "BLOCK" and JOB_CALL.search(entry.code)
        }
        for entry in removing.values():
            message = "This file only removes, stops or runs things, so it is taken for no part of the installation."
            self.findings.append(Code.IGNORED_COMMAND.at(entry.span, message, "If it is, number it as a step."))
        used.update((entry.span, None) for entry in discovery.rows.done)
        self.link.passed_over = _passed_over(index, used)


_OF_SCHEDULER = (Code.NOT_SIMULATED.label, Code.ASSUMED_RULE.label, Code.UNSUPPORTED.label)


def _holds(code: Span | None, span: Span) -> bool:
    return code is not None and code.holds(span)


def _concerns(finding: Finding, part: Made) -> bool:
    """One statement may make many jobs."""
    return re.search(rf"(?<![\w$#]){re.escape(part.name.name)}(?![\w$#])", finding.message) is not None


def _passed_over(index: Index, used: Iterable[Span]) -> PassedOver:
    def lines(spans: Iterable[Span]) -> set[tuple[str, int]]:
        return {(span.source.file, line) for span in spans for line in range(span.line, span.last_line + 1)}

    statements = [
        entry.span for entry in index.entries if isinstance(entry.node, Unparsed | Block) and not entry.is_quoted
    ]
    every = lines(statements)
    taken = lines(used) & every
    files = {file for file, _ in every}
    return PassedOver(len(files - {file for file, _ in taken}), len(files), len(every) - len(taken), len(every))
