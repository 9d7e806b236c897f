"""The scripts that stop the deployed jobs on Oracle, and start them again."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from orajobs.exports.sqlplus_script import fixed_part
from orajobs.grammars.lexer.lexemes import string_literal
from orajobs.grammars.redaction.masking import MASK, redacted, without_passwords
from orajobs.merging.meaning import refreshed
from orajobs.plsql_text import literal
from orajobs.runtime.scheduler.job_summary import JobSummary
from orajobs.runtime.scheduler.runs.dates import FAR_FUTURE, date_of
from orajobs.translator.analysis.ddl.mview_refresh import refresh_job_name
from orajobs.translator.types import DATE

_PIECE = 150
"""The characters of a text that go on one line. SQL*Plus passes over a line of more than 2,499."""
_SHOWN = 60
_UNSAFE = r"[^ -%'-~]"
"""An ampersand begins a variable, a line's end may end the block, and NLS_LANG decides what is beyond ASCII."""


@dataclass(frozen=True)
class OracleJob:
    owner: str
    name: str
    enabled: bool
    number: int | None = None
    """DBMS_JOB's number on Oracle, if a dump or an ISUBMIT gave it."""
    what: str | None = None
    """Set for a DBMS_JOB job, so that one of unknown number is found by its owner and text."""
    interval: str | None = None
    materialized_view: str | None = None
    """Set for a refresh job that only a script shows. Oracle has a name of its own for that."""
    next_date: datetime | None = None
    """On the server's clock. The way back counts from it, if the interval is a date expression."""


def oracle_jobs(jobs: Iterable[JobSummary], zone: tzinfo) -> list[OracleJob]:
    """From the jobs as linking gives them, before any is numbered anew. `zone` is the server's."""
    return [_oracle_job(job, zone) for job in jobs]


def _oracle_job(job: JobSummary, zone: tzinfo) -> OracleJob:
    found = OracleJob(job.owner, job.name, job.enabled, next_date=date_of(job.next_run, zone))
    if job.number is not None:
        number, next_date = job.number if job.is_number_given else None, found.next_date or FAR_FUTURE
        return replace(found, number=number, what=job.action or "", interval=job.repeat_interval, next_date=next_date)
    views = refreshed(job.action, job.owner, "MVIEW")
    own = (view.name for view in views if refresh_job_name(view) == (job.owner, job.name))
    return replace(found, materialized_view=next(own, None))


def oracle_scripts(jobs: Sequence[OracleJob], dumping: str) -> dict[str, str]:
    """By their files' names. `dumping` has the lines that spool the jobs' views, and must not exit."""
    declarations = fixed_part("find_jobs")
    return {
        f"{name}.sql": _filled(name, declarations=declarations, jobs="\n".join(map(_call, listed)), dumping=dumping)
        for name, listed in (("stop_jobs", jobs), ("start_jobs", [job for job in jobs if job.enabled]))
    }


def jobs_in(script: str) -> set[tuple[str, ...]]:
    """The owners and names of those that one of the scripts lists. A DBMS_JOB job goes by its text."""
    return set(re.findall(r"^  job\((.*?), '(?:\d+ (?=\[))?(.*)', (?:TRUE|FALSE), ", script, re.MULTILINE))


def _filled(name: str, **parts: str) -> str:
    return re.sub(r"\{(\w+)\}", lambda hole: parts[hole[1]].rstrip(), fixed_part(name))


def _call(job: OracleJob) -> str:
    kind, name, pattern = "SCHEDULER", job.name, None
    if view := job.materialized_view:
        kind, name = "REFRESH", f"for the view {view}"
        pattern = _pattern(f"""DBMS_REFRESH.REFRESH('"{job.owner}"."{view}"');""")
    elif job.what is not None or job.number is not None:
        what = redacted(without_passwords(job.what or ""))
        kind, name, pattern = "DBMS_JOB", f"[{' '.join(what.split())[:_SHOWN]}]", _pattern(what) if what else None
        if job.number is not None:
            name = f"{job.number} {name}"
            # A view's job was given another call than Oracle's own.
            pattern = "%.REFRESH(%" if "DBMS_MVIEW.REFRESH" in what.upper() else pattern
        else:
            pattern = pattern or " "  # It fits no job.
    named = {
        "p_number": job.number is not None and str(job.number),
        "p_text": pattern and _text(pattern),
        "p_interval": job.interval and _text(job.interval),
        "p_run": job.next_date and literal(job.next_date, DATE),
    }
    given = ", ".join((_text(job.owner), _text(name), literal(job.enabled), literal(kind)))
    return "".join((f"  job({given}", *(f",\n    {key} => {value}" for key, value in named.items() if value), ");"))


def _pattern(what: str) -> str:
    """For LIKE, as the scripts' function `plain` leaves a text. Anything fits where a password was."""
    plain = re.sub(r"(?i)^BEGIN(.*)END;$", r"\1", re.sub(r"\s", "", what, flags=re.ASCII))
    return re.sub(r"[\\%_]", r"\\\g<0>", plain).replace(MASK, "%")


def _text(text: str) -> str:
    return "\n      || ".join(_piece(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))


def _piece(text: str) -> str:
    if not re.search(_UNSAFE, text):
        return string_literal(text)
    escaped = re.sub(rf"{_UNSAFE}|\\", lambda each: "\\" + each[0].encode("utf-16-be").hex("\\", 2).upper(), text)
    return f"TO_CHAR(UNISTR({string_literal(escaped)}))"
