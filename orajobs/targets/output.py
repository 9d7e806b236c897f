"""A translation as one script, or as a tree of files that mirrors the input."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal, get_args

from orajobs.estate import Estate
from orajobs.grammars.findings import InputError
from orajobs.grammars.sqlplus.commands import OWN_MARK
from orajobs.inspection.unreached_sites import warn_of_unread_files
from orajobs.options import PathName, WhatIfOptions
from orajobs.output_files import refuse_overwriting, write_atomically
from orajobs.reports.findings import count_by_severity
from orajobs.targets.rendered import ENTRY, Rendered, TargetOptions, marked
from orajobs.translator.postgres.dialect.load_guard import load_guard

Target = Literal["postgres", "duckdb", "pg_cron"]
PRELUDE, JOBS, SUMMARY = "orajobs_prelude.sql", "orajobs_jobs.sql", "summary.txt"
_SUMMARY_HEADING = f"Load {ENTRY}. It loads these files, in this order:"
# A file that is loaded alone checks for itself. Among the others it must not take their rows for earlier ones.
_CHECKED = "{}\\set orajobs_checked on\n{}\\unset orajobs_checked\n"
_UNLESS_CHECKED = "\\if :{{?orajobs_checked}}\n\\else\n{}\\endif\n\n"


def render(estate: Estate, target: Target, options: TargetOptions) -> Rendered:
    # Each target's imports are slow, so only those of one are made.
    if target == "postgres":
        from orajobs.targets.postgres import render as render_target
    elif target == "duckdb":
        from orajobs.targets.duckdb import render as render_target
    elif target == "pg_cron":
        from orajobs.targets.pg_cron import render as render_target
    else:
        raise InputError(f"--to is one of {', '.join(get_args(Target))}, not {target!r}.")
    rendered = render_target(estate, options)
    warn_of_unread_files(estate)
    parts = zip(estate.scripts, rendered.parts, strict=True)
    return replace(rendered, parts=["" if _is_own(Path(script.path)) else part for script, part in parts])


def write(estate: Estate, options: WhatIfOptions, rendered: Rendered, output: PathName) -> None:
    """A name is taken for a directory if it is one, ends in a slash, or has no extension while an input is one."""
    path = Path(output)
    from_folder = any(map(os.path.isdir, estate.paths)) and not path.suffix and not path.exists()
    is_tree = path.is_dir() or os.fspath(output).endswith(("/", os.sep)) or from_folder
    files = _tree(estate, rendered) if is_tree else {"": rendered.script}
    refuse_overwriting(_without_own(estate), options, [path / name for name in files])
    if is_tree and (foreign := [name for name in files if is_foreign(path / name)]):
        raise InputError(
            f"orajobs did not write {', '.join(foreign)} in {output}, so nothing is replaced. Choose another folder."
        )
    earlier = _listed_in(path / SUMMARY) if is_tree else []
    for name in earlier:
        if name not in files and _is_own(path / name):
            (path / name).unlink()
    for name, text in files.items():
        write_atomically(path / name, text if name == SUMMARY else marked(text))


def _without_own(estate: Estate) -> Estate:
    """An earlier translation among the input is passed over, and may be replaced unless it is all the input."""
    if all(_is_own(Path(name)) for name in estate.inputs):
        return estate
    paths, inputs = ([name for name in names if not _is_own(Path(name))] for names in (estate.paths, estate.inputs))
    return replace(estate, paths=paths, inputs=inputs)


def is_foreign(path: Path) -> bool:
    place = Path(os.path.realpath(path))
    mark = _SUMMARY_HEADING if path.name == SUMMARY else OWN_MARK
    return (os.path.lexists(path) or os.path.lexists(place)) and not _is_own(place, mark)


def _listed_in(summary: Path) -> list[str]:
    """The scripts of the earlier translation into a directory."""
    text = summary.read_text(encoding="utf-8", errors="replace") if os.path.isfile(summary) else ""
    names = re.findall(r"^(.*\.sql): ", text.partition("\nIn all: ")[0], re.IGNORECASE | re.MULTILINE)
    inside = (name for name in names if not os.path.isabs(name) and os.pardir not in Path(name).parts)
    return [PRELUDE, JOBS, *inside] if text else []


def _is_own(path: Path, mark: str = OWN_MARK) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open(encoding="latin-1") as file:
        return file.read(len(mark)) == mark


def _tree(estate: Estate, rendered: Rendered) -> dict[str, str]:
    sources = _mirrored_names(estate)
    guards = (_UNLESS_CHECKED.format(load_guard(losses)) if losses else "" for losses in rendered.losses)
    parts = {name: next(guards, "") + part for name, part in zip(sources, rendered.parts, strict=True)}
    sources = {name: source for name, source in sources.items() if not _is_own(Path(source))}
    scripts = {PRELUDE: rendered.prelude, **{name: parts[name] for name in sources}, JOBS: rendered.jobs}
    scripts = {name: text for name, text in scripts.items() if text or name in sources}
    entry = _CHECKED.format(rendered.guard, rendered.entry(scripts)) if rendered.guard else rendered.entry(scripts)
    return {**scripts, SUMMARY: _summary(estate, sources), ENTRY: entry}


def _mirrored_names(estate: Estate) -> dict[str, str]:
    """Each script's path, by the name of its translation."""
    given = [Path(path).absolute() for path in estate.paths if path != "-"]
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in given] or [Path.cwd()])
    names: dict[str, str] = {}
    taken = {ENTRY, PRELUDE, JOBS}
    for script in estate.scripts:
        name = Path(os.path.relpath(script.path, root)).as_posix() if os.path.exists(script.path) else "input"
        name = script.path.strip("<>") if estate.link else name
        # A package's .pks and .pkb files must stay apart, so an extension is added to, never replaced.
        name = re.sub(r"[\x00-\x1f\ud800-\udfff]", "_", name) + ("" if name.lower().endswith(".sql") else ".sql")
        while name.lower() in taken:
            name = f"{name[:-4]}_.sql"
        taken.add(name.lower())
        names[name] = script.path
    return names


def _summary(estate: Estate, sources: dict[str, str]) -> str:
    findings = estate.report()
    lines = [_SUMMARY_HEADING, ""]
    for name, source in sources.items():
        lines.append(f"{name}: {count_by_severity([finding for finding in findings if finding.file == source])}")
    lines += ["", f"In all: {count_by_severity(findings)}", ""]
    lines += [f"{f.file or 'orajobs'}:{f.line or 0}: {f.severity}[{f.code}]: {f.message}" for f in findings]
    return "\n".join(lines) + "\n"
