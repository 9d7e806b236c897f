"""What a job reaches besides what its code names: the other ends of foreign keys, and what computed names may mean."""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from itertools import pairwise

from orajobs.dependencies import removed_passwords
from orajobs.dependencies.needs import Needs, add_part, needs_of
from orajobs.grammars.findings import Code, Finding, Findings
from orajobs.grammars.lexer.skimming import paths_in
from orajobs.linking.discovery import Discovery
from orajobs.linking.target.remarks import remarks_on
from orajobs.runtime.scheduler.job_summary import JobSummary
from orajobs.runtime.scheduler.lifecycle.job import Job
from orajobs.runtime.scheduler.objects.catalog import SchedulerObject
from orajobs.translator.analysis.analyzer import Analyzer
from orajobs.translator.analysis.usage.text_references import TextTracer
from orajobs.translator.analysis.usage.tracer import Tracer, Usage
from orajobs.translator.linking.lazy_catalog import LazyCatalog
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.typed.schema import Constraint, Synonym, Table, Unit
from orajobs.translator.typed.symbols import Name

_LONGEST_NAMING = 4000
_REFUSED = re.compile(r"([^\s.]+)\.(\S+) cannot be used, because its definition")
_COMPUTED = "A name here is computed at run time, so the job may reach more than was linked."


class Reach:
    def __init__(
        self, discovery: Discovery, library: LazyCatalog, variables: Mapping[str, Set[str]] | None = None
    ) -> None:
        """`library` is the one on which the scripts ran, unless there is a target, which may have `variables`."""
        self._variables = variables or {}
        self._discovery = discovery
        self.library, self.analyzer, self._texts = library, discovery.server.analyzer, discovery.texts
        if library is not discovery.library:
            stubs, limits = discovery.server.settings.stubs, discovery.server.limits
            self.analyzer = Analyzer(
                Findings(), assume_existing=True, stubs=stubs, limits=limits, catalog=library, library=library
            )
            library.units, self.analyzer.environment.future = self.analyzer.units, library
            self._texts = TextTracer(self.analyzer)
            library.expect(*(f"{package}.{each}" for package, names in self._variables.items() for each in names))
        self._keys: dict[Name, tuple[list[Constraint], list[Finding]]] = {}
        self._named: dict[Name, set[tuple[str, ...]]] = {}

    def tracer(self) -> Tracer:
        return Tracer(self.analyzer, self._texts)

    def of(self, job: JobSummary, is_installed: bool) -> Needs:
        tracer = self.tracer()
        needs, size = needs_of(job, self._discovery.server, tracer), -1
        usage = needs.usage
        while is_installed and size < (size := len(usage.relations) + len(usage.code) + len(needs.parts)):
            self._related(usage, tracer)
            self._scheduled(needs, tracer)
            for _, package in list(usage.units):
                for variable in self._variables.get(str(package), ()):
                    tracer.declaration(package, variable)
            for _, name in self.library.index.like(usage.literals) if usage.reads_dictionary else ():
                self._take(name, tracer, bool(usage.computed))
            if usage.computed:
                self._guessed(job, usage, tracer)
            tracer.finish()
        self._describe(needs)
        return needs

    def foreign_keys(self, name: Name) -> tuple[list[Constraint], list[Finding]]:
        """Those of a table that can be kept, and why the others cannot."""
        if name not in self._keys:
            self._keys[name] = kept, findings = list[Constraint](), list[Finding]()
            shape = self.library.final_table(name)
            for key in shape.table.constraints if shape else ():
                if shape and key.parent and key.enabled:
                    resolved = self._resolved(key, key.parent, shape.table)
                    if isinstance(resolved, Constraint):
                        kept.append(resolved)
                    else:
                        message = f"The foreign key from {name} to {key.parent} is left out, because {resolved}."
                        span = self.library.fetched["", name].history.definition.span
                        hint = "Add it by hand." if "target" in resolved else "Add or mend the parent's definition."
                        findings.append(Code.LEFT_OUT.at(span, message, hint))
        return self._keys[name]

    def _resolved(self, key: Constraint, name: Name, child: Table) -> Constraint | str:
        found = self.library.get(name) or self.library.get(Name("PUBLIC", name.name))
        name = found.target if isinstance(found, Synonym) else name
        shape = self.library.final_table(name)
        if not (shape and shape.table.columns) or shape.table.materializes:
            why = "was refused" if ("", name) in self.library.refused else "is not a table of the input"
            return f"{name.name} {why}"
        if (live := self.library.existing(name)) and not live.is_deployed:
            return f"{name.name} is already on the target, and deploy does not change it"
        unique = [each for each in shape.table.constraints if each.is_key and each.enabled]
        primary = next((each.columns for each in unique if each.kind == "PRIMARY KEY"), ())
        columns = tuple(shape.renamed.get(each) or each for each in key.parent_columns) or primary
        if len(columns) != len(key.columns) or not any(set(each.columns) == set(columns) for each in unique):
            return f"{name.name} has no such key"
        kinds = [{column.name: column.type.kind for column in table.columns} for table in (child, shape.table)]
        if any(kinds[0][ours] is not kinds[1][theirs] for ours, theirs in zip(key.columns, columns, strict=True)):
            return "the types of their columns differ"
        return replace(key, parent=name, parent_columns=columns)

    def _related(self, usage: Usage, tracer: Tracer) -> None:
        """New rows need their parents. Rows that go may take their children with them, or be held by them."""
        for name, events in list(usage.written.items()):
            for key in self.foreign_keys(name)[0] if events & {"INSERT", "UPDATE"} else ():
                if key.parent and (parent := self.library.get(key.parent)):
                    tracer.object(parent)
            for child in self.library.index.children.get(name.name, ()) if events - {"INSERT"} else ():
                for key in self.foreign_keys(child)[0]:
                    if key.parent == name and (table := self.library.get(child)):
                        follows = key.on_delete and "DELETE" in events
                        tracer.object(table, ["DELETE" if key.on_delete == "CASCADE" else "UPDATE"] if follows else [])

    def _scheduled(self, needs: Needs, tracer: Tracer) -> None:
        """The programs, schedules and chains that its code names, and the jobs that it runs."""
        catalog, usage = self._discovery.server.scheduler.catalog, needs.usage
        if not any(name.startswith("DBMS_SCHEDULER.") for name in usage.calls):
            return
        words = {path[-1] for path in _paths(usage.literals)}
        for part in catalog.all(SchedulerObject):
            if part.name.name.upper() in words and not isinstance(part, Job):
                add_part(part, needs, catalog, tracer)
        known = {name.name.upper() for name in catalog.objects}
        usage.missing.update((name, "scheduler object") for name in usage.scheduled if name not in known)

    def _guessed(self, job: JobSummary, usage: Usage, tracer: Tracer) -> None:
        """A computed name most likely is one that the job's text or its tables' rows hold, or has the right shape."""
        self._discovery.rows.fill(usage.relations)
        texts = [*usage.literals, *(value[1] for value in job.arguments if value and isinstance(value[1], str))]
        paths = _paths(texts).union(*map(self._named_in, list(usage.relations)))
        words, index = {word for path in paths for word in path}, self.library.index
        shapes = [re.compile(pattern) for _, pattern in usage.computed if re.search(r"\w", pattern)]
        words.update(name for name in index.named for shape in shapes if shape.fullmatch(name))
        for package, member in sorted(pair for path in paths for pair in pairwise(path) if pair[0] in index.named):
            self.library.expect(f"{package}.{member}")
            for name in self.analyzer.catalog.packages(package):
                tracer.member(name, member)
        for word in sorted(words & index.named.keys()):
            for _, name in index.named[word]:
                self._take(name, tracer, True)

    def _take(self, name: Name, tracer: Tracer, may_change: bool) -> None:
        history = self.library.history(("", name))
        if history and history.definition.head.kind not in ("PACKAGE", "TYPE"):
            found = self.library.meant(name)
            if found and not (isinstance(found, Unit) and (found.kind == "PACKAGE" or not may_change)):
                tracer.object(found, ["INSERT", "UPDATE", "DELETE"] * may_change)

    def _named_in(self, name: Name) -> set[tuple[str, ...]]:
        if name not in self._named:
            table = self._discovery.library.get(name)
            rows = self._discovery.rows.of(name) if isinstance(table, Table) else ()
            self._named[name] = _paths({value for row in rows for value in row if isinstance(value, str)})
        return self._named[name]

    def _describe(self, needs: Needs) -> None:
        usage = needs.usage
        keys = [*(("", name) for name in (*usage.relations, *usage.sequences)), *usage.units]
        keys += [("PACKAGE BODY", name) for kind, name in usage.units if not kind]
        for key in keys:
            if fetched := self.library.fetched.get(key):
                usage.missing.update(fetched.missing)
                needs.findings.extend(each for each in fetched.findings if each not in usage.dormant)
                if key not in usage.units and not key[0]:
                    needs.places[fetched.history.definition.span] = None
        for finding in usage.problems:
            for owner, name in _REFUSED.findall(finding.message):
                if fetched := self.library.fetched.get(("", Name(owner, name))):
                    usage.missing.update(fetched.missing)
        for name, events in usage.written.items():
            needs.findings.extend(self.foreign_keys(name)[1] if events & {"INSERT", "UPDATE"} else ())
        hint = "Whatever the job's text and its tables' rows name is linked. Check that the target has the rest."
        needs.findings.extend(Code.COMPUTED_NAME.at(span, _COMPUTED, hint) for span, _ in usage.computed)
        needs.findings.extend(removed_passwords.in_job(needs))
        if isinstance(self.library, TargetCatalog):
            needs.findings.extend(remarks_on(needs, self.library))


def _paths(texts: Iterable[str]) -> set[tuple[str, ...]]:
    return {path for text in texts for path in paths_in(text[:_LONGEST_NAMING])}
