"""The commands as functions."""

from typing import Unpack, cast

from orajobs.estate import Estate
from orajobs.grammars.findings import InputError
from orajobs.options import (
    InputOptions,
    Length,
    Names,
    Pairs,
    PathName,
    Paths,
    WindowOptions,
    check_keywords,
    names,
    window_end,
)
from orajobs.output_files import refuse_overwriting
from orajobs.progress import Progress, no_progress
from orajobs.recursion import deep_recursion
from orajobs.results import Deployment, Inspection, SimulationResult, Status, Translation, Verification
from orajobs.targets.output import Target, render, write
from orajobs.targets.rendered import TargetOptions


@deep_recursion()
def simulate(
    paths: Paths = (),
    *,
    text: str | None = None,
    query: Names = (),
    database: PathName | None = None,
    **options: Unpack[WindowOptions],
) -> SimulationResult:
    """Installs the scripts at `paths`, then `text`, and runs their jobs on DuckDB under a virtual clock."""
    from orajobs.simulator import Simulator

    check_keywords(options, WindowOptions)
    estate = Estate.read(paths, text, options)
    refuse_overwriting(estate, options, [database])
    with Simulator(estate, options) as simulator:
        simulator.run_window(window_end(options, estate.settings))
        return simulator.result(names(query), database)


@deep_recursion()
def inspect(
    paths: Paths = (),
    *,
    text: str | None = None,
    postgres: str | None = None,
    schema: Pairs[str] | None = None,
    **options: Unpack[InputOptions],
) -> Inspection:
    """Describes each job that the scripts at `paths`, then `text`, install: with `postgres`, as it would be there."""
    from orajobs.inspection.inspector import inspect_estate

    check_keywords(options, InputOptions)
    given = cast(WindowOptions, {**options, "no_bodies": True})
    return inspect_estate(estate_to_inspect(paths, text, given, postgres, schema, no_progress)).result


def estate_to_inspect(
    paths: Paths,
    text: str | None,
    options: WindowOptions,
    postgres: str | None,
    schema: Pairs[str] | None,
    progress: Progress,
) -> Estate:
    if postgres is not None:
        from orajobs.deploying.connecting import estate_on

        return estate_on(postgres, schema, paths, text, options, progress)
    if schema:
        raise InputError("--schema goes with --postgres.")
    return Estate.read(paths, text, options, jobs_only=True, progress=progress)


@deep_recursion()
def deploy(
    paths: Paths = (),
    *,
    postgres: str,
    text: str | None = None,
    dry_run: bool = False,
    prune: bool = False,
    oracle_scripts: PathName | None = None,
    schema: Pairs[str] | None = None,
    dblink: str | None = None,
    **options: Unpack[InputOptions],
) -> Deployment:
    """Puts the jobs of `paths`, then `text`, on the database at `postgres`, a DSN. InputError means that none were."""
    from orajobs.deploying import deployment

    check_keywords(options, InputOptions)
    request = deployment.Request(paths, text, options, postgres, schema, dry_run, prune, oracle_scripts, dblink)
    return deployment.deploy(request)


@deep_recursion()
def translate(
    paths: Paths = (),
    *,
    to: Target,
    text: str | None = None,
    output: PathName | None = None,
    no_library: bool = False,
    dblink: str | None = None,
    cron_zone: str = "GMT",
    **options: Unpack[InputOptions],
) -> Translation:
    """Translates the scripts at `paths`, then `text`. With `output`, it also writes that file or directory."""
    check_keywords(options, InputOptions)
    return translation(paths, text, to, output, TargetOptions(not no_library, dblink, cron_zone), options, no_progress)


def translation(
    paths: Paths,
    text: str | None,
    to: Target,
    output: PathName | None,
    target: TargetOptions,
    options: InputOptions,
    progress: Progress,
) -> Translation:
    # What the input uses and does not define is expected on the target.
    given = cast(WindowOptions, {**options, "assume_existing": options.get("assume_existing") is not False})
    estate = Estate.read(paths, text, given, progress=progress)
    rendered = render(estate, to, target)
    if output is not None:
        write(estate, given, rendered, output)
    return Translation(estate.report(), rendered.script)


@deep_recursion()
def verify(
    paths: Paths = (),
    *,
    text: str | None = None,
    postgres: str | None = None,
    history: PathName | None = None,
    snapshot: PathName | None = None,
    update: bool = False,
    tolerance: Length | None = None,
    allow_unchecked: bool = False,
    template: str | None = None,
    schema: Pairs[str] | None = None,
    **options: Unpack[WindowOptions],
) -> Verification:
    """Compares the simulation with one of `postgres` (a DSN), `history` (Oracle's run log) and `snapshot`.

    With `template`, PostgreSQL's side is a deploy on a copy of that database's schema.
    """
    from orajobs.verification import verifier
    from orajobs.verification.request import Request

    check_keywords(options, WindowOptions)
    comparison = postgres, history, snapshot, update, tolerance, allow_unchecked
    return verifier.verify(Request(paths, text, options, *comparison, template=template, schemas=schema))[0]


def status(
    postgres: str, *, overdue: Length | None = None, recent: Length | None = None, exclude: Names = ()
) -> Status:
    """How the scheduler in the database at `postgres`, a DSN, is doing. It only reads."""
    from orajobs.health import read_status

    return read_status(postgres, overdue, recent, exclude)
