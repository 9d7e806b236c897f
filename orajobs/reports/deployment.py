"""A deploy's plan or outcome as text."""

from collections import Counter

from orajobs.reports.text import counted, sections_text, titled
from orajobs.results import Deployment

_SIGNS = {"create": "+", "change": "~", "drop": "-", "keep": " "}


def deployment_text(result: Deployment) -> str:
    """What is kept is only counted."""
    changes = [each for each in result.changes if each.action != "keep"]
    width = max((len(each.kind) for each in changes), default=0)
    lines = [f"{_SIGNS[each.action]} {each.action:6}  {each.kind:{width}}  {each.name}" for each in changes]
    counts = Counter[str](each.action for each in result.changes)
    if result.applied:
        total = "Deployed: {create:,} created, {change:,} changed, {drop:,} dropped, {keep:,} kept."
    elif changes:
        total = "Plan: {create:,} to create, {change:,} to change, {drop:,} to drop, {keep:,} to keep."
    else:
        total = "No changes: {keep:,} kept."
    total = total.format_map(counts) + (f" {counted(len(result.left_out), 'job')} left out." if result.left_out else "")
    return sections_text(lines, titled("Left out", [f"  {name}" for name in result.left_out]), [total])
