"""Checks the file of source and DDL that the export script writes. It is read like any other script."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from orajobs.exports.detection import first_bytes
from orajobs.grammars.findings import Code, Finding
from orajobs.grammars.source import Source, Span

SOURCE_FILE = "source.sql"
SOURCE_BEGINNING, SOURCE_END = "-- orajobs: the source begins", "-- orajobs: the source ends"

_END = re.compile(rf"^{SOURCE_END}\s*$", re.MULTILINE)
_LEFT_OUT = re.compile(r"^-- orajobs: left out: (.*\S)", re.MULTILINE)
_ERROR = re.compile(r"^(?:ORA|SP2)-\d{4,5}(?=: )", re.MULTILINE)
_HEAD_SIZE = 200


def source_findings(files: Iterable[str]) -> Iterator[Finding]:
    for path in filter(_is_exported, map(Path, files)):
        yield from _findings(path)


def _is_exported(path: Path) -> bool:
    """A client that is killed may leave it empty."""
    if (head := first_bytes(path, _HEAD_SIZE)) is None:
        return False
    is_lost = not head.strip() and path.name == SOURCE_FILE and path.with_name("server.csv").is_file()
    return is_lost or SOURCE_BEGINNING.encode() in head


def _findings(path: Path) -> Iterator[Finding]:
    def at(offset: int) -> Span:
        return Span(Source(str(path), "", text.count("\n", 0, offset) + 1), 0, 0)

    # The marks are ASCII, also in UTF-16.
    text = path.read_bytes().replace(b"\0", b"").decode("utf-8", "replace")
    for remark in _LEFT_OUT.finditer(text):
        hint = "If a job needs it, put its script beside the dumps, or export again with SELECT_CATALOG_ROLE."
        yield Code.LEFT_OUT.at(at(remark.start()), f"The export left out the {remark[1]}.", hint)
    if _END.search(text):
        return
    if error := _ERROR.search(text):
        place, cause = at(error.start()), f"the export failed with {error[0]}"
    else:
        place, cause = at(len(text.rstrip())), f"it lacks the line {SOURCE_END!r}"
    yield Code.BAD_INPUT.at(
        place, f"This file is cut short: {cause}. Code that jobs use may be absent.", "Export it again."
    )
