"""Indexes the input's unparsed statements, and tells of the files that could not be read."""

import os
from collections.abc import Container, Iterable
from dataclasses import replace
from pathlib import PurePath

from orajobs.grammars.findings import Code, Finding
from orajobs.grammars.syntax.nodes import ErrorNode, Script, Unparsed
from orajobs.translator.linking.index import Index

ABSENT_SCRIPT = "is not in the input's folders"


def file_findings(scripts: list[Script]) -> list[Finding]:
    """What could not be read at all."""
    unread = (node.finding for script in scripts for node in script.statements if isinstance(node, ErrorNode))
    return [*_about_files(unread), *(finding for script in scripts for finding in _if_only_prose(script))]


def _if_only_prose(script: Script) -> Iterable[Finding]:
    """Prose among statements is a remark, but a file of nothing else may be a dump under another name."""
    prose = [node for node in script.statements if isinstance(node, Unparsed) and node.form == "prose"]
    return prose[0].findings if prose and len(prose) == len(script.statements) else ()


def _about_files(findings: Iterable[Finding]) -> Iterable[Finding]:
    """A script that is named and absent may have held a job, but is more often made by a build."""
    for finding in findings:
        is_bad_file = finding.code == Code.BAD_INPUT.label and "variable" not in finding.message
        if finding.message.endswith(ABSENT_SCRIPT):
            yield replace(finding, code=Code.IGNORED_TEXT.label, severity=Code.IGNORED_TEXT.severity)
        elif finding.code == Code.LIMIT.label or is_bad_file:
            yield finding


def index_of(scripts: list[Script], user: str, paths: list[str], dumps: Container[str] = ()) -> Index:
    """Only the folders under those that were given say what a file is for."""
    folders = [os.path.abspath(path if os.path.isdir(path) else os.path.dirname(path) or ".") for path in paths]

    def relative(file: str) -> PurePath:
        path = PurePath(os.path.abspath(file))
        inside = (path.relative_to(folder) for folder in folders if path.is_relative_to(folder))
        return min(inside, key=lambda each: len(each.parts), default=PurePath(path.name))

    return Index(scripts, user, relative, dumps)
