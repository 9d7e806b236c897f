"""The jobs that the input would make in other circumstances: in stored code, after a failure, or under a condition."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, Finding, Refusal
from orajobs.grammars.lexer.skimming import Head
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax.nodes import ErrorNode, Unparsed
from orajobs.linking.discovery import Discovery, Failure
from orajobs.merging.meaning import loosely
from orajobs.results import Site
from orajobs.runtime.calendar.calendar import Calendar, is_calendar
from orajobs.runtime.scheduler.job_summary import NOT_CREATED, JobSummary
from orajobs.translator.job_attributes import JOB_TYPES
from orajobs.translator.linking.index import STORED_CODE, Entry
from orajobs.translator.linking.job_sites import MAKES_JOB, UNKNOWN, JobSite, JobSites

_LOOP = re.compile(r"\bLOOP\b", re.IGNORECASE)


class UncreatedJob(NamedTuple):
    job: JobSummary
    site: Site
    why: list[Failure]
    is_known: bool
    """Whether all of its action is known."""


def uncreated_jobs(discovery: Discovery, made: list[JobSummary]) -> Iterator[UncreatedJob]:
    index, scripted = discovery.library.index, discovery.scripted
    prose = [each for each in index.entries if isinstance(each.node, Unparsed) and each.node.form == "prose"]
    swallowed = dict(_swallowed(discovery))
    blocks = (each for each in index.scripted if each.head.verb == "BLOCK")
    code = [*dict.fromkeys((*blocks, *scripted.job_statements)), *scripted.stored, *prose, *swallowed]
    losing = set(scripted.losing)
    existing, seen, taken = _CreatedJobs([*made, *discovery.merger.as_written]), set(), Counter[tuple[str, str]]()
    for site in chain(JobSites(code).all(), (each for each in JobSites(scripted.losing).all() if _is_named(each))):
        job = _summary(site, discovery)
        is_named = _is_named(site)
        identity = job.owner, job.name, None if is_named else (site.span, job.action)
        is_open = not is_named and UNKNOWN.search(site.name or site.argument("WHAT") or "")
        if identity not in seen and (not existing.has(site) or (is_open and _is_cut_short(site, discovery))):
            seen.add(identity)
            taken[job.owner, job.name] += 1
            count = taken[job.owner, job.name]
            job = replace(job, name=f"{job.name} ({count})") if count > 1 else job
            place = Site(site.call, site.routine, site.span.source.file, site.span.line)
            is_known = not UNKNOWN.search(site.argument("JOB_ACTION", "WHAT") or "")
            why = [Failure(swallowed[site.entry])] if site.entry in swallowed else _why(site, job, discovery)
            yield UncreatedJob(job, place, [_in_losing_copy(site, job)] if site.entry in losing else why, is_known)


def _is_named(site: JobSite) -> bool:
    return bool(site.name and not UNKNOWN.search(site.name))


def _in_losing_copy(site: JobSite, job: JobSummary) -> Failure:
    message = f"{site.call} creates the job {job.name} only when a copy of {site.routine} runs that another replaces."
    hint = "If the server still has this job, add a dump of the jobs to the input."
    return Failure(Code.JOB_IN_ROUTINE.at(site.span, message, hint))


def _swallowed(discovery: Discovery) -> Iterator[tuple[Entry, Finding]]:
    """A stray quote makes the rest of a file part of one statement. Each is given from its first job on."""
    library = discovery.library
    for entry in library.index.entries:
        span, is_code = entry.span, entry.head.verb == "BLOCK" or entry.head.kind in STORED_CODE
        call = None if is_code or entry.is_quoted else MAKES_JOB.search(span.source.text, span.start, span.end)
        is_statement = isinstance(entry.node, Unparsed) and entry.node.form == "statement"
        if call and is_statement and isinstance(node := library.reader.node(entry), ErrorNode):
            rest = Unparsed("prose", span=Span(span.source, call.start(), span.end))
            yield replace(entry, node=rest, head=Head("OTHER")), node.finding


def _is_cut_short(site: JobSite, discovery: Discovery) -> bool:
    """A loop that fails has made only some of its jobs."""
    failed = (each for each in discovery.outcomes if each.is_cut_short)
    return any(span.holds(site.span) and _LOOP.search(span.written) for each in failed for span in each.code)


class _CreatedJobs:
    """Tells whether a site is the source of a job that the scripts did make."""

    def __init__(self, jobs: list[JobSummary]) -> None:
        self._names = {job.name.upper() for job in jobs}
        self._actions = {loosely(job.action) for job in jobs if job.number is not None}
        self._made_in: defaultdict[Source, list[tuple[Span, str]]] = defaultdict(list)
        for job in jobs:
            if job.span:
                self._made_in[job.span.source].append((job.span, job.name))

    def has(self, site: JobSite) -> bool:
        name, action = _name(site.name or "")[1], site.argument("WHAT")
        if name and not UNKNOWN.search(name):
            return name.upper() in self._names
        if action and not UNKNOWN.search(action) and loosely(action) in self._actions:
            return True
        if action and not UNKNOWN.search(action) and not site.is_quoted:
            return False
        shape = re.compile(".*".join(map(re.escape, UNKNOWN.split(name))) or ".*", re.IGNORECASE)
        # A call in a string is made wherever that string is executed.
        return any(
            (site.entry.span.holds(span) if site.is_quoted else span.holds(site.span)) and shape.fullmatch(made)
            for span, made in self._made_in[site.span.source]
        )


def _name(written: str) -> tuple[str | None, str]:
    parts = re.findall(r'(?:"[^"]*"|[^.])+', written.strip()) or [""]
    *owner, name = (part.strip('"') if '"' in part else part.upper() for part in parts)
    return owner[-1] if owner and not UNKNOWN.search(owner[-1]) else None, name


def _shown(text: str | None) -> str | None:
    return text and text.replace("‹", "<").replace("›", ">")


def _summary(site: JobSite, discovery: Discovery) -> JobSummary:
    entry, settings = site.entry, discovery.server.settings
    is_dbms_job = "JOB." in site.call
    unnamed = f"DBMS_JOB$_‹{site.routine or f'line {site.span.line}'}›" if is_dbms_job else "‹…›"
    owner, name = _name(site.name) if site.name else (None, unnamed)
    kind = "PLSQL_BLOCK" if is_dbms_job else (site.argument("JOB_TYPE") or "").upper()
    interval = site.argument("REPEAT_INTERVAL", "INTERVAL")
    interval = None if (interval or "").upper() == "NULL" else interval
    calendar = None
    if interval and not is_dbms_job and not UNKNOWN.search(interval) and is_calendar(interval):
        with suppress(OracleError, Refusal):
            calendar = Calendar(interval, settings.start.astimezone(settings.zone))
    return JobSummary(
        owner=owner or (entry.name.owner if entry.head.verb == "CREATE" else entry.context.schema),
        name=_shown(name) or "",
        state=NOT_CREATED,
        enabled=False,
        next_run=None,
        span=site.span,
        job_type=kind if kind in JOB_TYPES else None,
        action=_shown(site.argument("JOB_ACTION", "WHAT")) if kind in JOB_TYPES else None,
        schedule_type="CALENDAR" if calendar else "UNKNOWN",
        start_date=None,
        repeat_interval=_shown(interval),
        calendar=calendar,
    )


def _why(site: JobSite, job: JobSummary, discovery: Discovery) -> list[Failure]:
    """What kept back the first statement that leads to it, or else that nothing does."""
    leading = [each for each in discovery.outcomes if any(span.holds(site.span) for span in each.code)]
    for outcome in leading:
        own = [failure for span, failure in outcome.failures if span.holds(site.span) and span != outcome.entry.span]
        if found := own or [failure for _, failure in outcome.failures if failure.matters][:1]:
            return found
    if site.routine and not leading:
        message = f"{site.call} creates the job {job.name} only when {site.routine} runs."
        hint = "If the server has this job, add a call of its routine to the input, or a dump of the jobs."
    else:
        message = f"{site.call} creates the job {job.name} here, and installing the scripts did not make it."
        hint = "See whether a condition, a handled error or a table with no rows kept it back."
    return [Failure(Code.JOB_IN_ROUTINE.at(site.span, message, hint))]
