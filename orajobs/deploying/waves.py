"""The jobs that can be deployed now, translated without those that cannot."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace

from orajobs.dependencies.needs import Needs
from orajobs.deploying.catalog import Database
from orajobs.deploying.steps import name_of
from orajobs.estate import Estate
from orajobs.grammars.findings import Code, Finding, Findings, InputError
from orajobs.inspection.causes import blockers
from orajobs.inspection.inspector import READY, JobDetails, inspect_estate
from orajobs.linking.linker import Link
from orajobs.linking.target.earlier_jobs import Target
from orajobs.translator.postgres.emit.output import TranslatedScript
from orajobs.translator.typed.symbols import Name

_MOST_LISTED = 20


@dataclass(frozen=True)
class Wave:
    estate: Estate
    link: Link
    """It also has the deployed jobs that are not chosen."""
    scripts: list[TranslatedScript]
    jobs: list[Needs]
    left_out: list[Name]
    findings: Findings


def wave_of(estate: Estate, target: Target, database: Database, dblink: str | None) -> Wave:
    """Raises InputError if all that blocks a job is that the target does not fit it."""
    findings, left_out, misfits = Findings(), list[Name](), dict[Finding, None]()
    while True:
        link, inspection = estate.link, inspect_estate(estate, dblink)
        assert link and estate.relink
        blocked, jobs, own, others = set(), [], set[Finding](), set[Finding]()
        renamed = {old: new for new, old in link.earlier.formerly.items()}
        for needs, details in zip(link.jobs, inspection.job_details, strict=True):
            name = name_of(needs)
            is_chosen = link.selection.takes(name) and needs.job.state != "DROPPED"
            (own if is_chosen else others).update(details.findings)
            causes = [*details.job.causes, *_clashes(needs, link, database, renamed, target.left_out)]
            if not causes and details.job.verdict in READY:
                jobs += [needs] if is_chosen and needs in link.statements else []
            elif needs.job.state != "DROPPED":
                blocked |= {name} if needs in link.statements else set()
                if is_chosen and name not in left_out:
                    left_out.append(name)
                    misfits |= dict.fromkeys(_misfits(details, needs))
                    findings.extend([*details.findings, _not_deployed(needs, causes, name in link.earlier.formerly)])
        if misfits:
            raise InputError(_listed(list(misfits)))
        if not blocked:
            findings.extend(each for each in estate.report() if each in own or each not in others)
            return Wave(estate, link, inspection.translation, jobs, left_out, findings)
        target = replace(target, left_out=blocked.union(target.left_out))
        estate = estate.relink(target)


def _clashes(
    needs: Needs, link: Link, database: Database, renamed: Mapping[Name, Name], left_out: Set[Name]
) -> Iterator[str]:
    """`renamed` has the input's name for each deployed job."""
    name, number, installed = name_of(needs), needs.job.number, database.installed
    holders = (each for each, found in installed.objects.items() if number is not None and found.number == number)
    holder = name if name in installed.objects else next(holders, None) if needs.job.is_number_given else None
    moved = renamed.get(holder) if holder else None
    if holder and moved and moved != name and (moved in left_out or not link.selection.takes(moved)):
        yield f"Its number is still that of {moved}, which must be deployed along with it"
    elif holder and not moved:
        origin = "has left the input" if installed.has("object", str(holder)) else "deploy did not create"
        yield f"The target has a {installed.objects[holder].kind.lower()} of that name, which {origin}"


def _misfits(details: JobDetails, needs: Needs) -> list[Finding]:
    found = blockers(details.findings, needs.usage.missing)
    is_only_cause = all(each.code == Code.MISFIT.label for each in found)
    return found if is_only_cause else []


def _not_deployed(needs: Needs, causes: list[str], is_there: bool) -> Finding:
    message = f"{name_of(needs)} {'stays as it was deployed' if is_there else 'is left out'}. {'. '.join(causes[:3])}."
    return Code.NOT_DEPLOYED.at(needs.job.span, message, "Mend that, or leave the job out with --exclude.")


def _listed(misfits: list[Finding]) -> str:
    unique = {each.message: each for each in reversed(misfits)}
    lines = [
        f"  {each.file}:{each.line}: {each.message} {each.hint}" for each in misfits if unique[each.message] is each
    ]
    more = [f"  and {len(lines) - _MOST_LISTED:,} more, which `inspect --postgres` lists"] * (len(lines) > _MOST_LISTED)
    return "\n".join(["Nothing was changed, because the target does not fit the jobs.", *lines[:_MOST_LISTED], *more])
