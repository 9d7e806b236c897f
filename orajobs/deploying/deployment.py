"""A deploy from start to end."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from orajobs.dependencies.needs import GONE
from orajobs.deploying.application import apply
from orajobs.deploying.catalog import Database
from orajobs.deploying.connecting import opened, require_zone, target_of, with_settings
from orajobs.deploying.ledger import Entry
from orajobs.deploying.plan import Plan
from orajobs.deploying.planner import Planner
from orajobs.deploying.privileges import lacked
from orajobs.deploying.removals import Removals
from orajobs.deploying.steps import Steps, Subject, name_of
from orajobs.deploying.waves import Wave, wave_of
from orajobs.estate import Estate
from orajobs.exports.oracle_scripts import jobs_in, oracle_jobs, oracle_scripts
from orajobs.exports.server import find_zone
from orajobs.exports.sqlplus_script import dump_script
from orajobs.exports.standings import Standing, standings
from orajobs.grammars.findings import Code, InputError
from orajobs.linking.indexing import ABSENT_SCRIPT
from orajobs.options import InputOptions, Pairs, PathName, Paths, paths_of
from orajobs.output_files import write_atomically
from orajobs.progress import Progress, no_progress
from orajobs.results import Deployment
from orajobs.runtime.scheduler.job_summary import NOT_CREATED
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.zones import zone_name
from orajobs.targets.output import is_foreign
from orajobs.translator.linking.target_catalog import TargetCatalog
from orajobs.translator.postgres.library.install import library_script
from orajobs.worker.connection import Connection

_LIBRARY = Subject("library", "orajobs", "")


@dataclass(frozen=True)
class Request:
    paths: Paths
    text: str | None
    options: InputOptions
    postgres: str
    schemas: Pairs[str] | None = None
    dry_run: bool = False
    prune: bool = False
    oracle_scripts: PathName | None = None
    dblink: str | None = None
    progress: Progress = no_progress


def deploy(request: Request) -> Deployment:
    with opened(request.postgres, request.schemas, only_reads=request.dry_run) as (connection, database):
        wave = read_wave(request, database)
        plan = plan_of(wave, database, connection, request)
        scripts = _oracle_scripts(wave, plan, request)
        if applies := not (request.dry_run or plan.is_empty):
            apply(connection, plan, request.progress)
        # Before the commit, so that a folder which cannot be written leaves the database as it was.
        for path, text in scripts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, text)
    findings = tuple(filter(wave.estate.is_heard, (*wave.findings, *plan.findings)))
    return Deployment(findings, plan.changes, [str(name) for name in wave.left_out], applies)


def read_wave(request: Request, database: Database) -> Wave:
    paths, options = paths_of(request.paths), request.options
    dumped = find_zone(paths, options.get("encoding"))
    given = with_settings({**options, "no_bodies": True}, database.installed, dumped)
    require_zone(given, dumped)
    target = replace(target_of(database, paths), takes_deployed=True)
    estate = Estate.read(paths, request.text, given, jobs_only=True, progress=request.progress, target=target)
    return wave_of(estate, target, database, request.dblink)


def plan_of(wave: Wave, database: Database, connection: Connection, request: Request) -> Plan:
    """Raises InputError if it could not be carried out."""
    estate, link = wave.estate, wave.link
    assert isinstance(link.library, TargetCatalog)
    dumped = standings(estate.paths, request.options.get("encoding"), estate.settings)
    steps = Steps(link, wave.scripts)
    planner = Planner(link, steps, database, {name: _as_json(standing) for name, standing in dumped.items()})
    plan = planner.plan
    if wave.jobs:
        _plan_library(plan, estate.settings, database)
        _plan_homes(plan, link.library, database)
    planner.compare(wave.jobs)
    Removals(planner, link, database, wave.jobs).plan(connection, request.prune, _is_whole(wave))
    if _is_whole(wave) and link.has_dumped_jobs:
        planner.definitions.finish_those_made(estate.settings.start.timestamp())
    if missing := lacked(plan, steps, wave.jobs, link.library, database):
        raise InputError(
            f"Nothing was changed: the role {database.role} lacks the privilege {'; '.join(missing[:20])}."
        )
    return plan


def _plan_library(plan: Plan, settings: Settings, database: Database) -> None:
    installed = database.installed
    wanted = {"zone": zone_name(settings.zone), "user": settings.user, "profile": settings.profile}
    differing = [name for name, value in wanted.items() if installed.settings.get(name, value) != value]
    if differing and (installed.is_in_use or not installed.is_mine):
        name = differing[0]
        raise InputError(
            f"Nothing was changed: the database's jobs have the {name} {installed.settings[name]}, and these have"
            f" {wanted[name]}. If the database is wrong, change it with `orajobs install --{name}`."
        )
    if installed.is_whole and not differing:
        plan.actions[_LIBRARY] = "keep"
        return
    if taken := database.in_librarys_place:
        raise InputError(
            f"Nothing was changed: the support library needs these schemas for itself: {', '.join(taken)}."
        )
    if not installed.is_mine:
        raise InputError("Nothing was changed: the support library must be upgraded by the role that installed it.")
    plan.actions[_LIBRARY] = "change" if installed.version else "create"
    plan.library = library_script(**wanted, own_transaction=False)  # type: ignore[arg-type]


def _plan_homes(plan: Plan, library: TargetCatalog, database: Database) -> None:
    """Each owner's schema is remembered, so that a later deploy needs no --schema and moves nothing."""
    places = library.places
    homes = {owner: home for owner in sorted(places.owners) if (home := places.home(owner))}
    for owner in places.live.given.keys() - places.live.homes.keys() - {places.installer}:
        if not any(owner.upper() in entry.capitals or owner == entry.context.user for entry in library.index.entries):
            raise InputError(
                f"--schema: the input does not name {owner}. Its own objects are those of {places.installer}."
            )
    for owner, home in homes.items():
        former = places.live.homes.get(owner, home)
        if former != home and (
            made := [each for each in places.live.relations if each.is_deployed and each.schema == former]
        ):
            raise InputError(
                f"--schema: deploy has created {made[0]} for {owner}, so move that to {home} or drop it first."
            )
        entry = {"schema": home, "given": owner in places.live.given}
        is_anothers = owner == places.installer and not database.installed.is_mine
        if not is_anothers and database.installed.entries.get(("owner", owner)) != entry:
            plan.entries["owner", owner] = entry
            is_usual = home == ("public" if owner == places.installer else owner.lower())
            plan.homes |= {} if is_usual and owner not in places.live.homes else {owner: home}
    plan.search_path = [homes[places.installer], *database.live.search_path]


def _is_whole(wave: Wave) -> bool:
    """Whether every job that the input has is known by its name."""
    unread = (Code.BAD_INPUT.label, Code.LIMIT.label)
    is_unread = any(each.code in unread or each.message.endswith(ABSENT_SCRIPT) for each in wave.findings)
    return not is_unread and not any(job.state == NOT_CREATED and "<" in job.name for job in wave.link.listed)


def _as_json(standing: Standing) -> Entry:
    def members() -> Iterator[tuple[str, object]]:
        for name, value in asdict(standing).items():
            seconds = value.total_seconds() if isinstance(value, timedelta) else value
            yield name, value.isoformat() if isinstance(value, datetime) else seconds

    return dict(members())


def _oracle_scripts(wave: Wave, plan: Plan, request: Request) -> dict[Path, str]:
    if request.oracle_scripts is None:
        return {}
    if Path(request.oracle_scripts).is_file():
        raise InputError(f"--oracle-scripts takes a folder, and {request.oracle_scripts} is a file.")
    # A job that stays as it was deployed must not run on both servers either.
    names = {*map(name_of, wave.jobs), *wave.link.earlier.formerly.keys() & wave.left_out} - plan.stopped
    jobs = oracle_jobs(
        (job for job in wave.link.listed if (job.owner, job.name) in names and job.state not in GONE),
        wave.estate.settings.zone,
    )
    texts = oracle_scripts(jobs, dump_script(["JOBS", "SCHEDULER_JOBS"]))
    scripts = {Path(request.oracle_scripts, name): text for name, text in texts.items()}
    if taken := next(filter(is_foreign, scripts), None):
        raise InputError(f"{taken} was not written by orajobs. Move it, or choose another folder.")
    # That may be the only way back for an earlier wave.
    start = Path(request.oracle_scripts, "start_jobs.sql")
    if start.is_file() and not jobs_in(earlier := start.read_text("utf-8", "replace")) <= jobs_in(scripts[start]):
        kept = next(path for number in count(1) if not (path := start.with_stem(f"start_jobs_{number}")).exists())
        message = f"The earlier {start} starts other jobs, and is kept as {kept.name}."
        plan.findings.add(Code.ON_TARGET.at(None, message, "Give each wave its own folder."))
        scripts = {kept: earlier} | scripts
    return scripts
