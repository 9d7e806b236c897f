"""From an index to the chosen jobs, what each needs, and the scripts that install them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial

from orajobs.dependencies import removed_passwords
from orajobs.dependencies.needs import GONE, Needs
from orajobs.grammars.findings import Code, Finding, Findings
from orajobs.grammars.lexer.skimming import without_comments
from orajobs.grammars.source import Span
from orajobs.grammars.syntax.ddl import AlterTable, CreateTable
from orajobs.grammars.syntax.nodes import Node, Script
from orajobs.linking.attribution import Attribution
from orajobs.linking.computed_ddl import texts_executed
from orajobs.linking.discovery import Discovery, Failure
from orajobs.linking.faults import ANY_FAILURE, finding_of
from orajobs.linking.job_script import Definition, JobScript
from orajobs.linking.job_selection import JobSelection
from orajobs.linking.reach import Reach
from orajobs.linking.schema_script import SchemaScript
from orajobs.linking.target.earlier_jobs import EarlierJobs, Target, recognised
from orajobs.linking.uncreated_jobs import UncreatedJob, uncreated_jobs
from orajobs.merging.coverage import Coverage
from orajobs.merging.created import Created
from orajobs.progress import Progress
from orajobs.results import PassedOver, Site
from orajobs.runtime.scheduler.job_summary import JobSummary
from orajobs.runtime.settings import Settings
from orajobs.translator.analysis.usage.tracer import Usage
from orajobs.translator.linking.index import Index
from orajobs.translator.linking.lazy_catalog import LazyCatalog
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.typed.schema import Unit
from orajobs.translator.typed.symbols import Name


@dataclass(eq=False)
class Link:
    library: LazyCatalog
    jobs: list[Needs] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)
    statements: dict[Needs, list[Node]] = field(default_factory=dict)
    """Those that create each job and its parts. A job that is not installed has none."""
    definitions: list[Definition] = field(default_factory=list)
    definitions_of: dict[Needs, list[Definition]] = field(default_factory=dict)
    units: dict[Needs, list[Span]] = field(default_factory=dict)
    """The whole packages of which it uses a part."""
    passed_over: PassedOver | None = None
    selection: JobSelection = field(default_factory=JobSelection)
    listed: list[JobSummary] = field(default_factory=list)
    """All the input's jobs, chosen or not."""
    has_dumped_jobs: bool = False
    earlier: EarlierJobs = field(default_factory=EarlierJobs)


def link(
    index: Index,
    settings: Settings,
    selection: JobSelection,
    findings: Findings,
    progress: Progress,
    dumps: Coverage,
    target: Target | None = None,
) -> Link:
    read = Findings()
    library = LazyCatalog(index, settings.limits, read, partial(texts_executed, settings=settings))
    discovery = Discovery(library, settings, progress, dumps)
    linker = _Linker(discovery, selection, progress, target)
    with discovery.server:
        discovery.do(partial(linker.run, read))
    findings.extend(linker.findings)
    linker.link.has_dumped_jobs = dumps.has_scheduler or dumps.has_queue
    return linker.link


class _Linker:
    def __init__(
        self, discovery: Discovery, selection: JobSelection, progress: Progress, target: Target | None
    ) -> None:
        self._discovery = discovery
        self._scheduler = discovery.server.scheduler
        self._selection = selection
        self._progress = progress
        self._target = target
        self._reach = Reach(discovery, discovery.library)
        # Every job has a class, and each call that names the class is among its places.
        self._failures_of = cache(discovery.failures_of)
        self.link = Link(discovery.library, selection=selection)
        self.findings: list[Finding] = []

    def run(self, read: Findings) -> None:
        self._discovery.run()
        if self._target:
            self._meet(self._target)
        made = self._without_copies(self._discovery.server.jobs(dropped=True))
        uncreated = {id(each.job): each for each in uncreated_jobs(self._discovery, made)}
        self.link.listed = [*made, *(each.job for each in uncreated.values())]
        chosen = self._chosen()
        self.link.library.expect(_texts(chosen))
        installed: dict[Needs, Created] = {}
        for done, job in enumerate(chosen):
            self._progress("Following the jobs", done / len(chosen))
            try:
                needs = self._uncreated(uncreated[id(job)]) if id(job) in uncreated else self._made(job, installed)
            except ANY_FAILURE as fault:
                needs = Needs(job, Usage(), findings=Findings([finding_of(fault, job.span)]))
            needs.findings.extend(self._discovery.remarks.get(Name(job.owner, job.name), ()))
            self.link.jobs.append(needs)
        _join_started(installed, made)
        self._install(installed)
        attribution = Attribution(self._discovery, read)
        for needs in self.link.jobs:
            attribution.assign(needs, self._own(needs.job))
            self.findings += needs.findings
        self.findings += [*attribution.left_out(), *attribution.misspelt()]
        self.link.passed_over = attribution.passed_over()

    def _meet(self, target: Target) -> None:
        """The scripts have run on the input alone. From here on, names also mean what the target has."""
        discovery, jobs = self._discovery, self._discovery.server.jobs(dropped=True)
        names = {Name(job.owner, job.name) for job in jobs if job.number is None}
        self.link.earlier = recognised(discovery, names, target)
        owners = {owner for job in jobs for owner in (job.owner, job.schema) if owner}
        self.link.library = TargetCatalog(discovery.library, target.live, discovery.server.settings.user, owners)
        self._reach = Reach(discovery, self.link.library, target.variables)

    def _chosen(self) -> list[JobSummary]:
        listed, target = self.link.listed, self._target
        chosen = self._selection.among(listed, (each.name for each in target.deployed) if target else ())
        if not target:
            return chosen
        names = {Name(job.owner, job.name) for job in chosen}.union(
            self.link.earlier.formerly if target.takes_deployed else ()
        )
        names -= target.left_out
        return [job for job in listed if Name(job.owner, job.name) in names]

    def _made(self, job: JobSummary, installed: dict[Needs, Created]) -> Needs:
        own = self._own(job)
        needs = self._reach.of(job, is_installed=own is not None)
        is_generated = own and job.name in self._scheduler.generated_names and not self._discovery.merger.is_dumped(own)
        if self._target and is_generated:
            message = f"The name {job.name} is from GENERATE_JOB_NAME, so a later deploy could take another job for it."
            needs.findings.add(Code.UNSUPPORTED.at(job.span, message, "Give it a name, or add a dump of the jobs."))
        if own and not self._take_failures(needs, own):
            installed[needs] = own
        return needs

    def _own(self, job: JobSummary) -> Created | None:
        if job.state in GONE:
            return None
        if job.number is not None:
            return self._scheduler.job_queue.jobs[job.number]
        return self._scheduler.catalog.objects[Name(job.owner, job.name)]

    def _without_copies(self, jobs: list[JobSummary]) -> list[JobSummary]:
        """A DBMS_JOB job has no name, so two copies of its script would make two of it."""
        files: dict[object, str] = {}
        kept = []
        for job in jobs:
            own = self._own(job) if job.number is not None else None
            own = None if own and self._discovery.merger.is_dumped(own) else own
            file = self._discovery.origins[own].file if own else ""
            first = files.setdefault((job.owner, job.action, job.repeat_interval, job.start_date), file) if own else ""
            if first == file:
                kept.append(job)
            else:
                message = f"The same DBMS_JOB job is submitted in {first}, and counts once."
                hint = "If the server has both, submit them in one file."
                self.findings.append(Code.REDEFINED.at(job.span, message, hint))
        return kept

    def _uncreated(self, uncreated: UncreatedJob) -> Needs:
        job, site, why, is_known = uncreated
        assert job.span
        needs = self._reach.of(job, is_installed=False) if is_known else Needs(job, Usage())
        live = (each for each in self.link.jobs if each.job.state not in GONE)
        parent = next((each.job for each in live if each.reaches(job.span)), None)
        if parent and all(each.finding.code == Code.JOB_IN_ROUTINE.label for each in why):
            message = f"{site.call} creates the job {job.name} while {parent.name} runs."
            hint = "It moves with that job. If the server has one now, add a dump of the jobs to the input."
            why = [Failure(Code.JOB_IN_ROUTINE.at(job.span, message, hint))]
        _report(needs, why)
        self.link.sites += [site] if site not in self.link.sites else []
        return needs

    def _take_failures(self, needs: Needs, own: Created) -> list[Failure]:
        """Takes in what went wrong while a job and its parts were made. Gives what leaves them in doubt."""
        discovery = self._discovery
        parts = dict.fromkeys([own, *needs.parts])
        doubts = [discovery.doubts[part] for part in parts if part in discovery.doubts]
        _report(needs, [*doubts, *(each for part in parts for each in self._failures_of(part))])
        for part in parts:
            needs.findings.extend(discovery.remarks.get(part.name, ()))
            if part is not own and part.span and not getattr(part, "predefined_state", None):
                needs.places[part.span] = None
        return doubts

    def _install(self, installed: dict[Needs, Created]) -> None:
        discovery = self._discovery
        try:
            tables, code = self._objects(installed)
        except ANY_FAILURE as fault:
            tables, code = [], []
            for needs in installed:
                needs.findings.add(finding_of(fault, needs.job.span))
        script = JobScript(discovery, installed, keeps_numbers=self._target is not None)
        parts = {"<tables>": tables, "<code>": code, "<jobs>": script.nodes}
        self.link.statements = script.statements
        self.link.definitions, self.link.definitions_of = script.definitions, script.definitions_of
        self.findings += script.findings
        self.link.scripts = [Script(name, tuple(nodes)) for name, nodes in parts.items() if nodes or name == "<jobs>"]
        for needs in installed:
            failures = (
                discovery.rows.failures.get(name, ())
                for name in needs.usage.relations
                if not self.link.library.existing(name)
            )
            needs.findings.extend(found[0] for found in failures if found)
            units = (
                self.link.library.get(name, kind) for _, name in needs.usage.units for kind in ("", "PACKAGE BODY")
            )
            self.link.units[needs] = [unit.source.span for unit in units if isinstance(unit, Unit)]

    def _objects(self, installed: dict[Needs, Created]) -> tuple[list[Node], list[Node]]:
        """The statements that create the tables, and those that create the code."""
        discovery = self._discovery
        tracer = self._reach.tracer()
        for table in filter(None, map(self.link.library.get, self._selection.tables)):
            tracer.object(table)
        script = SchemaScript(discovery, self._reach, [*(needs.usage for needs in installed), tracer.finish()])
        self.findings += (each for name in script.filled for each in discovery.rows.failures.get(name, ())[:3])
        removed_passwords.report_rows(installed, discovery.server)
        tables = script.tables()
        definitions = (node.span for node in tables if isinstance(node, CreateTable | AlterTable))
        self.findings += removed_passwords.in_code(definitions)
        return tables, script.code()


def _report(needs: Needs, failures: Iterable[Failure]) -> None:
    for failure in failures:
        needs.usage.missing.update(failure.missing)
        needs.findings.add(failure.finding)


def _texts(jobs: list[JobSummary]) -> str:
    texts = (text for job in jobs for text in (job.action, job.repeat_interval, *(a for _, a in job.steps.values())))
    return "\n".join(without_comments(text) for text in texts if text)


def _join_started(installed: Iterable[Needs], made: list[JobSummary]) -> None:
    """A job that runs another is no readier than that one. Both must be chosen, or that one might run twice."""
    names, chosen = {job.name.upper() for job in made}, {needs.job.name.upper(): needs for needs in installed}
    for needs in installed:
        usage, started = needs.usage, _started(needs)
        for name in started:
            if other := chosen.get(name):
                usage.missing.update(other.usage.missing)
                usage.problems.update(other.usage.problems)
                usage.code.update(other.usage.code)
                started += (each for each in _started(other) if each not in started)
            elif name in names:
                message = f"{needs.job.name} runs the job {name}, which is left out."
                hint = "Choose both, so that they move in one wave."
                needs.findings.add(Code.BAD_INPUT.at(needs.job.span, message, hint))


def _started(needs: Needs) -> list[str]:
    return [name for name, runs in needs.usage.scheduled.items() if runs]
