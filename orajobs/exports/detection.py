"""Which of the input's files may be dumps."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from orajobs.grammars.filesystem.input_files import files_under

EXTENSIONS = (".csv", ".tsv", ".dsv")
_LISTINGS = (".lst", ".txt")
"""SQL*Plus spools to these, but so it does the log of an installation."""

_VIEW = (
    r"(?:scheduler_(?:jobs|job_args|job_classes|programs|program_args|schedules|chains|chain_steps|chain_rules|windows"
    r"|window_groups|wingroup_members|resources|rsc_constraints|incompats|incompat_member|notifications"
    r"|global_attribute)|refresh_children)"
)
_NAMED = re.compile(rf"(?:dba_|all_|user_)?{_VIEW}|(?:dba|all|user)_jobs", re.IGNORECASE)
_QUERIED = re.compile(rf"\bfrom\s+(?:sys\.)?(?:dba|all|user)_(?:{_VIEW}|jobs)\b", re.IGNORECASE)
_COLUMN = (
    r"\b(?:JOB_ACTION|PROGRAM_ACTION|REPEAT_INTERVAL|ARGUMENT_POSITION|JOB_CLASS_NAME|CHAIN_NAME|PRIV_USER|WHAT)\b"
)
_HEADER = re.compile(rf"(?=.*{_COLUMN})(?=.*(?:_|INTERVAL))[\w\s\",;|]+", re.IGNORECASE)
_BEFORE_HEADER = re.compile(
    r"\s*(?:SQL>.*|\d+  .*|Session altered\.|orajobs: .*|ERROR:|ORA-280\d\d: .*|select\b.*|\*)?\s*", re.IGNORECASE
)
_FAILURE = re.compile(r"ERROR.*:\s*|ORA-00942: .*|SP2-\d+: .*")
_HEAD_SIZE = 20_000


def is_named_for_view(path: Path) -> bool:
    return bool(_NAMED.fullmatch(path.stem))


def is_dump_name(name: str | Path) -> bool:
    path = Path(name)
    suffix = path.suffix.lower()
    return (suffix in (*EXTENSIONS, ".lst") and not path.is_dir()) or (suffix == ".txt" and _lists_view(path))


def dump_files(names: Iterable[str]) -> dict[Path, bool]:
    """Each file, and whether it was named itself rather than found in a directory."""
    found: dict[Path, bool] = {}
    for path in map(Path, names):
        if is_dump_name(path):
            found[path] = True
        elif path.is_dir():
            for file in files_under(path, EXTENSIONS + _LISTINGS):
                if file.suffix.lower() in EXTENSIONS or is_named_for_view(file) or _lists_view(file):
                    found.setdefault(file, False)
    return found


def first_bytes(path: Path, size: int = _HEAD_SIZE) -> bytes | None:
    """Without NULs, so that ASCII words show in UTF-16 too. None for a pipe, whose bytes this would use up."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(size).replace(b"\0", b"")
    return None


def _lists_view(path: Path) -> bool:
    """Whether it begins with the result of a query of a job view."""
    head = (first_bytes(path) or b"").decode("ascii", "ignore")
    first = next((line for line in head.splitlines() if not _BEFORE_HEADER.fullmatch(line)), "")
    is_queried = _QUERIED.search(head.partition(first or "\0")[0])
    is_asked = is_named_for_view(path) or path.stem.lower() == "jobs" or is_queried
    return bool(_HEADER.fullmatch(first) or (is_asked and _FAILURE.fullmatch(first)))
