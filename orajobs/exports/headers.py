"""The columns that each dump has."""

from contextlib import suppress

from orajobs.exports.detection import dump_files
from orajobs.exports.dumps import COLUMNS
from orajobs.exports.standings import standings
from orajobs.grammars.filesystem.input_files import load_text
from orajobs.grammars.findings import Findings, InputError, Refusal
from orajobs.merging.coverage import Coverage
from orajobs.runtime.database.files.data_file import find_header
from orajobs.runtime.database.files.sqlplus_output import FailedExport, spool_as_csv
from orajobs.runtime.settings import Settings

_KNOWN = set[str]().union(*COLUMNS.values())


def coverage(paths: list[str], encoding: str | None, settings: Settings) -> Coverage:
    """What cannot be read is left to the reading of the jobs to report."""
    columns = {}
    for path in dump_files(paths):
        columns[str(path)] = frozenset[str]()
        with suppress(FailedExport, InputError, Refusal):
            text = spool_as_csv(path, load_text(path, encoding, settings.limits, Findings()), _KNOWN)
            columns[str(path)] = frozenset(find_header(path, text, _KNOWN).names)
    limited = [file for file, header in columns.items() if {"JOB_NAME", "MAX_RUNS"} <= header]
    found = standings(limited, encoding, settings)
    return Coverage(columns, {name: each.max_runs for name, each in found.items() if each.max_runs})
