"""Why a job can be alike on both sides and yet prove nothing."""

import re
from collections.abc import Collection, Mapping, Sequence

from orajobs.runtime.scheduler.job_summary import JobSummary

NOT_DUE = "it did not run in the window"
DISABLED = "it is disabled, and so did not run"
"""This one is no error: no window would show more."""

UNCOMPILED = re.compile(r"ORA-(0090[04]|00942|00980|02289|040(43|63|67|98)|065(08|50|76))")
"""Each engine has its own number for code that it cannot compile."""
_CANNOT_RUN = re.compile(rf"{UNCOMPILED.pattern}|ORA-(12003|23401|2747[56]|20000: Unable to analyze)")


class UnfitRowsError(Exception):
    """The two sides cannot start from the same rows. The findings say why."""


def why_idle(job: JobSummary) -> str:
    """Why a job has no run. A DBMS_JOB job is also switched off by a next date that never comes."""
    if not job.enabled or (job.number is not None and job.next_run is None):
        return DISABLED
    return "its schedule is not in the input" if job.schedule_type == "NAMED" else NOT_DUE


def why_unrunnable(errors: Sequence[str | None]) -> str | None:
    """If every run failed on a missing object or a compile error, which a handler may have wrapped in its own."""
    if errors and all(_CANNOT_RUN.search(error or "") for error in errors):
        return not_runnable(errors[0])
    return None


def not_runnable(error: str | None) -> str:
    return f"its body could not be run: {' '.join((error or '').split())}"


def with_chains(reasons: Mapping[str, str], ran: Collection[str]) -> dict[str, str]:
    """Adds the chains, nested ones too, of which no step that ran was checked."""
    steps: dict[str, list[str]] = {}
    for name in sorted(ran, key=len, reverse=True):
        steps.setdefault(name.rpartition(".")[0], []).append(name)
    found = dict(reasons)
    for chain, names in steps.items():
        if chain in ran and all(name in found for name in names):
            found.setdefault(chain, "none of its steps could be checked")
    return found
