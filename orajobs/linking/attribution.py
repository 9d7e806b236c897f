"""Of all that reading and running found, what concerns a chosen job; and how much of the input does not."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from orajobs.dependencies.needs import Needs
from orajobs.grammars.findings import Code, Finding, Findings
from orajobs.grammars.source import Span
from orajobs.grammars.syntax.nodes import Block, Unparsed
from orajobs.line_index import LineIndex
from orajobs.linking.discovery import Discovery
from orajobs.merging.created import Created
from orajobs.results import PassedOver
from orajobs.translator.linking.index import JOB_CALL
from orajobs.translator.packages.table import PACKAGES

_CALLS = {name for package in PACKAGES.values() for name in package.routines}
_OF_SCHEDULER = (Code.NOT_SIMULATED.label, Code.ASSUMED_RULE.label, Code.UNSUPPORTED.label)


class Attribution:
    def __init__(self, discovery: Discovery, read: Findings) -> None:
        self._discovery = discovery
        self._read = LineIndex((each.file, each.line, each) for each in read)
        # One statement may make many jobs, so a finding there belongs to the one that it names.
        self._naming: defaultdict[str, list[Finding]] = defaultdict(list)
        for finding in discovery.findings:
            for word in dict.fromkeys(re.findall(r"[\w$#]+", finding.message)) if finding.code in _OF_SCHEDULER else ():
                self._naming[word].append(finding)
        self._used: set[Span] = set()
        self._removing = [
            entry
            for entry in discovery.library.index.entries
            if entry.role.uninstalls and entry.head.verb == "BLOCK" and JOB_CALL.search(entry.code)
        ]
        dropping = {each.file for each in self._removing if "DROP_JOB" in each.words}
        pausing = (each for each in self._removing if "DISABLE" in each.words and each.file not in dropping)
        self._paused = {word: entry for entry in pausing for word in entry.words}

    def assign(self, needs: Needs, own: Created | None) -> None:
        origins = self._discovery.origins
        for part in dict.fromkeys([*filter(None, [own]), *needs.parts]):
            if span := part.span:
                named = self._naming.get(re.split(r"[^\w$#]", part.name.name)[0], ())
                noted = LineIndex((each.file, each.line, each) for each in named if part.name.name in each.message)
                needs.findings.extend([*noted.within(span), *self._read.within(span)])
                self._used.add(origins[part].span if part in origins else span)
        if own and own in origins and not self._discovery.merger.is_dumped(own):
            needs.findings.extend(self._doubts(own))
        for span in (*needs.places, *needs.usage.code):
            self._used.add(span)
            needs.findings.extend(self._read.within(span))

    def _doubts(self, job: Created) -> Iterator[Finding]:
        name, hint = job.name.name, "If the server does not run it, leave it out with --exclude."
        if self._discovery.origins[job].role.is_aside:
            yield Code.REDEFINED.at(job.span, f"{name} is created only in what looks like an old copy or a test.", hint)
        elif pause := self._paused.get(name):
            message = f"{name} is disabled at {pause.span.place}, which is taken for a pause or a leftover."
            yield Code.REDEFINED.at(job.span, message, hint)

    def left_out(self) -> Iterator[Finding]:
        """What the scripts do to jobs, and linking does not."""
        for span in self._discovery.recovery.runs:
            message = "This runs a job while the scripts install. Only the job is taken, and this run is left out."
            yield Code.IGNORED_COMMAND.at(span, message, "Pass --everything to have it run.")
        for entry in {entry.file: entry for entry in reversed(self._removing)}.values():
            message = "This file only removes, stops or runs things, so it is taken for no part of the installation."
            yield Code.IGNORED_COMMAND.at(entry.span, message, "If it is, number it as a step.")

    def misspelt(self) -> Iterator[Finding]:
        """A job whose call has a typing error would otherwise just be absent."""
        for outcome in self._discovery.outcomes:
            for called in {each.upper() for each in JOB_CALL.findall(outcome.entry.code)} - _CALLS:
                for meant in get_close_matches(called, ("CREATE_JOB", "SUBMIT"), 1, 0.8):
                    message = f"Oracle has no call {called}, so it rejects this block, and no job is created."
                    yield Code.BAD_INPUT.at(outcome.entry.span, message, f"Is it {meant}?")

    def passed_over(self) -> PassedOver:
        entries = self._discovery.library.index.entries
        every = _lines(each.span for each in entries if isinstance(each.node, Unparsed | Block) and not each.is_quoted)
        taken = _lines({*self._used, *(entry.span for entry in self._discovery.rows.done)}) & every
        files = {file for file, _ in every}
        return PassedOver(len(files - {file for file, _ in taken}), len(files), len(every) - len(taken), len(every))


def _lines(spans: Iterable[Span]) -> set[tuple[str, int]]:
    return {(span.source.file, line) for span in spans for line in range(span.line, span.last_line + 1)}
