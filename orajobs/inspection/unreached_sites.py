"""Jobs that only a person can find: those created by code that the installation did not reach."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from orajobs.estate import Estate
from orajobs.grammars.filesystem.input_files import files_under
from orajobs.grammars.findings import Code
from orajobs.grammars.lexer.lexemes import word_set
from orajobs.grammars.lexer.skimming import without_comments
from orajobs.grammars.source import Source, Span
from orajobs.grammars.syntax.ddl import Create, CreatePackage
from orajobs.grammars.syntax.nodes import ErrorNode, Node, Routine
from orajobs.line_index import LineIndex
from orajobs.results import Site

# The text is searched, not the tree, so that dynamic SQL and code that does not compile are covered too.
_CALL = re.compile(
    r'\b(DBMS_SCHEDULER"?\s*\.\s*"?(?:CREATE_JOBS?|COPY_JOB|RUN_CHAIN)|DBMS_I?JOB"?\s*\.\s*"?I?SUBMIT)"?\s*\(', re.I
)
_READ_OR_REPORTS = word_set(".csv .tsv .dsv .html .json")


def unreached_sites(estate: Estate, reached: Iterable[Span]) -> list[Site]:
    calls = [each for script in estate.scripts for node in script.statements for each in _calls(node)]
    places = LineIndex((span.source.file, span.line, span) for _, span, _ in calls)
    made_a_job = {call for span in (*reached, *estate.replaced) for call in places.within(span)}
    sites: dict[Site, None] = {}
    for name, span, routine in calls:
        if span not in made_a_job:
            sites[Site(name, routine, span.source.file, span.line)] = None
            where = f"only when {routine} runs" if routine else "here, and installing the scripts made none"
            hint = "Add a call of it to the input." if routine else "See whether an error or a condition kept it back."
            estate.findings.add(Code.JOB_IN_ROUTINE.at(span, f"{name} creates a job {where}.", hint))
    return list(sites)


class _Others:
    def __contains__(self, extension: object) -> bool:
        return extension not in _READ_OR_REPORTS


def warn_of_unread_files(estate: Estate) -> None:
    """Notes, shell scripts, change logs and scripts with a house extension may create jobs too."""
    read = {Path(name).resolve() for name in (*estate.inputs, *estate.paths)}
    folders = [Path(name) for name in estate.paths if Path(name).is_dir()]
    for path in (file for folder in folders for file in files_under(folder, _Others())):
        if not path.is_symlink() and path.resolve() not in read:
            with suppress(OSError), path.open(encoding="latin-1") as file:
                text = file.read(estate.settings.limits.file_size)
                if "dbms_" in text.lower() and (call := _CALL.search(text)):
                    span = Span(Source(str(path), "", text.count("\n", 0, call.start()) + 1), 0, 0)
                    message = "This file seems to create a job, but is not read, because of its extension."
                    estate.findings.add(Code.IGNORED_TEXT.at(span, message, "Name it as input, or copy its SQL."))


def _calls(node: Node) -> Iterator[tuple[str, Span, str | None]]:
    source, start, end = node.span.source, node.span.start, node.span.end
    if not _CALL.search(source.text, start, end):
        return
    for call in _CALL.finditer(without_comments(source.text[start:end])):
        span = Span(source, start + call.start(), start + call.end())
        yield re.sub(r'[\s"]', "", call[1]).upper(), span, _routine_at(node, span)


def _routine_at(node: Node, call: Span) -> str | None:
    if isinstance(node, ErrorNode):
        return node.creates[1].name if node.creates else None
    if isinstance(node, CreatePackage):
        for member in node.block.declarations:
            if isinstance(member, Routine) and member.span.start <= call.start < member.span.end:
                return f"{node.name.name}.{member.name}"
    return node.name.name if isinstance(node, Create) else None
