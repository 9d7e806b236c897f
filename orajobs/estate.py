"""The scripts that a command was given, read and put in order, with its settings and its findings."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from orajobs.dependencies import removed_passwords
from orajobs.exports.detection import dump_files, is_dump_name
from orajobs.exports.source_file import source_findings
from orajobs.grammars.findings import Code, Finding, Findings, InputError
from orajobs.grammars.source import Span
from orajobs.grammars.sqlplus.defines import Defines
from orajobs.grammars.sqlplus.prescanner import Prescanner
from orajobs.grammars.sqlplus.scripts import read_scripts, read_text
from orajobs.grammars.syntax.nodes import Script
from orajobs.options import (
    Paths,
    WhatIfOptions,
    is_jobs_only,
    names,
    oracle_name,
    pairs,
    paths_of,
    settings_of,
    silenced_codes,
)
from orajobs.password_masking import masking_for, read_masked
from orajobs.progress import Progress, no_progress
from orajobs.recursion import allow_recursion
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.zones import zone_name
from orajobs.translator.analysis.scripts.inferred_specifications import with_specifications
from orajobs.translator.analysis.scripts.install_order import install_order
from orajobs.translator.typed.statements import Statement
from orajobs.translator.typed.symbols import Name

if TYPE_CHECKING:
    from orajobs.linking.linker import Link
    from orajobs.linking.target.earlier_jobs import Target
    from orajobs.runtime.server import Server
    from orajobs.translator.analysis.catalog import Catalog
    from orajobs.translator.linking.index import Index


@dataclass(frozen=True)
class Estate:
    paths: list[str]
    scripts: list[Script]
    """The input's own, or with a `link` those that install its jobs."""
    settings: Settings
    findings: Findings
    silenced: frozenset[str]
    inputs: list[str]
    """The files that were read, includes too."""
    defines: Defines
    link: Link | None = None
    progress: Progress = no_progress
    included: Sequence[str] = ()
    """Also those that hold no statement, but only DEFINEs or other includes."""
    relink: Callable[[Target], Estate] | None = None
    """Links the same input again."""
    replaced: Sequence[Span] = ()
    """Without a link: the scripts' calls whose objects a dump then replaces."""

    @classmethod
    def read(
        cls,
        paths: Paths,
        text: str | None,
        options: WhatIfOptions,
        jobs_only: bool = False,
        progress: Progress = no_progress,
        target: Target | None = None,
    ) -> Estate:
        """`jobs_only` is the command's default."""
        given = paths_of(paths)
        findings, silenced = Findings(), silenced_codes(options)
        settings = _with_dumped_zone(given, options, findings)
        allow_recursion(settings.limits)
        if not given and text is None:
            raise InputError("Name at least one script.")
        defines = Defines(pairs(options.get("define"), "--define", "NAME=VALUE"))
        estate = cls(given, [], settings, findings, silenced, [], defines, progress=progress)
        if is_jobs_only(options, jobs_only):
            return estate._linked(text, options, target)
        return estate._whole(text, options)

    def _whole(self, text: str | None, options: WhatIfOptions) -> Estate:
        findings, limits = self.findings, self.settings.limits
        defines, encoding = self.defines, options.get("encoding")
        included: list[str] = []
        read = partial(
            read_scripts, self._plain, defines=defines, encoding=encoding, limits=limits, on_include=included.append
        )
        scripts = read_masked(lambda found: read(findings=found), findings)
        inline = [] if text is None else [read_text(text, "<text>", defines=defines, limits=limits, findings=findings)]
        if self.settings.assume_existing:
            completed = with_specifications(scripts + inline, findings)
            scripts, inline = completed[: len(scripts)], completed[len(scripts) :]
        dumps = self._dumps(scripts + inline, encoding, self.settings, findings)
        dumps, replaced = self._merged(dumps, encoding) if scripts and dumps else (dumps, [])
        scripts = install_order(scripts) + dumps + inline
        findings.extend(removed_passwords.in_scripts(scripts))
        return replace(self, scripts=scripts, inputs=_files_of(scripts), included=included, replaced=replaced)

    def _merged(self, dumps: list[Script], encoding: str | None) -> tuple[list[Script], list[Span]]:
        from orajobs.exports.headers import coverage
        from orajobs.linking.indexing import index_of
        from orajobs.linking.replacements import merged_dumps

        scripts = read_masked(lambda _: self._prescanned(None, encoding, Prescanner()), Findings())
        covered = coverage(self.paths, encoding, self.settings)
        index = index_of(scripts + dumps, self.settings.user, self.paths, covered.columns)
        return merged_dumps(dumps, index, self.settings, covered, self.findings)

    def _linked(self, text: str | None, options: WhatIfOptions, target: Target | None) -> Estate:
        from orajobs.exports.headers import coverage
        from orajobs.linking.indexing import file_findings, index_of
        from orajobs.linking.job_selection import JobSelection
        from orajobs.linking.linker import link
        from orajobs.linking.owner import owner_of

        settings, findings, encoding = self.settings, self.findings, options.get("encoding")
        prescanner, unread = Prescanner(), Findings()

        def read(found: Findings) -> list[Script]:
            nonlocal prescanner
            prescanner = Prescanner(partial(self.progress, "Indexing"))
            scripts = self._prescanned(text, encoding, prescanner)
            if prescanner.learn_values():
                scripts = self._prescanned(text, encoding, prescanner)
            found.extend(file_findings(scripts))
            return scripts

        scripts = read_masked(read, unread)

        def indexed(user: str, found: Findings) -> Index:
            dumps = self._dumps(scripts, encoding, replace(settings, user=user), found)
            return index_of(scripts + dumps, user, self.paths, [dump.path for dump in dumps])

        if not options.get("user"):
            settings = replace(settings, user=(target and target.user) or settings.user)
            settings = replace(settings, user=owner_of(indexed(settings.user, Findings()), settings.user))
        index = indexed(settings.user, findings)
        tables = [table_named(name, settings.user) for name in pairs(options.get("load"), "--load", "TABLE=FILE")]
        selection = JobSelection(names(options.get("job")), names(options.get("exclude")), tables)
        covered = coverage(self.paths, encoding, settings)
        inputs = [*(source.file for source in prescanner.sources.values()), *_files_of(scripts), *index.roles]
        estate = replace(self, settings=settings, inputs=list(dict.fromkeys(inputs)))
        if target and target.installer:
            # The scripts still run as their own user, as after a CONNECT.
            estate = replace(estate, settings=replace(settings, user=target.installer))

        def linked_for(target: Target | None) -> Estate:
            found = Findings(findings)
            linked = link(index, estate.settings, selection, found, self.progress, covered, target)
            reached = {node.span.source.file for script in linked.scripts for node in script.statements}
            found.extend((*unread, *(each for each in prescanner.findings if each.file in reached)))
            return replace(estate, scripts=linked.scripts, findings=found, link=linked, relink=linked_for)

        return linked_for(target)

    def _prescanned(self, text: str | None, encoding: str | None, prescanner: Prescanner) -> list[Script]:
        defines, limits = self.defines, self.settings.limits
        scripts = read_scripts(
            self._plain, defines=defines, encoding=encoding, limits=limits, findings=Findings(), prescanner=prescanner
        )
        if text is not None:
            scripts.append(read_text(text, defines=defines, limits=limits, findings=Findings(), prescanner=prescanner))
        return scripts

    @property
    def _plain(self) -> list[str]:
        return [name for name in self.paths if not is_dump_name(name)]

    def _dumps(
        self, scripts: list[Script], encoding: str | None, settings: Settings, findings: Findings
    ) -> list[Script]:
        findings.extend(source_findings(script.path for script in scripts))
        if dumps := dump_files(self.paths):
            from orajobs.exports.scripts import read_dumps

            with masking_for(scripts):
                return read_dumps(dumps, encoding, settings, findings)
        if not scripts:
            raise InputError(f"{self.paths[0]} holds no scripts (.sql, .pkb, .prc and the like) and no CSV dumps.")
        return []

    @property
    def library(self) -> Catalog | None:
        return self.link.library if self.link else None

    def lenient(self) -> Estate:
        """For finding every job, even at the price of a doubt about some."""
        return replace(self, settings=replace(self.settings, lenient=True))

    def is_heard(self, finding: Finding) -> bool:
        """Each job of a link lists what it lacks, which need not be said again wherever it is named."""
        return finding.code not in self.silenced and not (self.link and finding.code == Code.ASSUMED_EXISTING.label)

    def report(self) -> tuple[Finding, ...]:
        """The findings that are not silenced, in the order of the input."""
        files = {file: place for place, file in enumerate(self.inputs)}
        heard = filter(self.is_heard, self.findings)
        return tuple(sorted(heard, key=lambda f: (files.get(f.file or "", len(files)), f.file or "", f.line or 0)))

    @contextmanager
    def installed(self, on_success: Callable[[Statement], object] = lambda _: None) -> Iterator[Server]:
        """A server on which the scripts have run, and no job's body has. It tells of each top-level statement."""
        from orajobs.runtime.scripts import ScriptRunner
        from orajobs.runtime.server import Server

        with Server(replace(self.settings, no_bodies=True), self.findings, self.library) as server:
            runner = ScriptRunner(server, on_success)
            server.scheduler.run_until_done(server.clock.spawn(lambda: runner.run(self.scripts)))
            runner.finish()
            yield server


def _with_dumped_zone(paths: list[str], options: WhatIfOptions, findings: Findings) -> Settings:
    """The server's zone in a dump counts as given, unless --zone is."""
    settings = settings_of(options)
    if not dump_files(paths):
        return settings
    from orajobs.exports.server import find_zone

    if dumped := find_zone(paths, options.get("encoding")):
        findings.extend(dumped.findings(settings.zone if "zone" in settings.given else None))
        return settings_of({**options, "zone": options.get("zone") or zone_name(dumped.zone)})
    return settings


def _files_of(scripts: list[Script]) -> list[str]:
    included = (node.span.source.file for script in scripts for node in script.statements)
    return list(dict.fromkeys([*(script.path for script in scripts), *included]))


def table_named(text: str, user: str) -> Name:
    return Name(*[user, *oracle_name(text).split(".")][-2:])
