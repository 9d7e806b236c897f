import gc
from typing import Annotated, Any, Literal, cast

import typer

from orajobs.cli.flags import INPUT, Dblink, Paths, with_options


@with_options(INPUT)
def translate(
    paths: Paths,
    to: Annotated[Literal["postgres", "duckdb", "pg_cron"], typer.Option(help="The target.")],
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="OUT", help="A file, or a directory that mirrors the input.")
    ] = None,
    no_library: Annotated[bool, typer.Option("--no-library", help="Leave out the support library.")] = False,
    dblink: Dblink = None,
    cron_zone: Annotated[str, typer.Option(metavar="ZONE", help="pg_cron's cron.timezone.")] = "GMT",
    form: Annotated[
        Literal["text", "json"], typer.Option("--format", help="json gives the script and the findings as one object.")
    ] = "text",
    **options: Any,
) -> None:
    """Write the equivalent script for PostgreSQL, DuckDB or plain pg_cron."""
    from orajobs.api.functions import translation
    from orajobs.cli.console import conclude, progress_bar
    from orajobs.options import InputOptions
    from orajobs.reports.data import json_text
    from orajobs.targets.rendered import TargetOptions

    if to == "postgres" and not (options["jobs_only"] or options["job"] or options["exclude"]):
        gc.disable()  # Nothing is run, so nearly all that is made is needed to the end.
    with progress_bar() as progress:
        target = TargetOptions(not no_library, dblink, cron_zone)
        result = translation(paths, None, to, output, target, cast(InputOptions, options), progress)
    if form == "json":
        conclude(result, json_text({"findings": result.findings} if output else result), form)
    conclude(result, "" if output else result.script, "sql")
