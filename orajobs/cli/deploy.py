from typing import Annotated, Any, Literal, cast

import typer

from orajobs.cli.flags import INPUT, Dblink, Paths, Schemas, with_options

_FIXED = ("everything", "assume_existing", "zone")


@with_options({name: option for name, option in INPUT.items() if name not in _FIXED})
def deploy(
    paths: Paths,
    postgres: Annotated[str, typer.Option(metavar="DSN", help="The database, as the role that will run the jobs.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the plan, and change nothing.")] = False,
    prune: Annotated[bool, typer.Option("--prune", help="Remove the deployed jobs that have left the input.")] = False,
    oracle_scripts: Annotated[
        str | None, typer.Option(metavar="DIR", help="Write scripts that stop these jobs on Oracle, and start them.")
    ] = None,
    schema: Schemas = None,
    dblink: Dblink = None,
    zone: Annotated[
        str | None,
        typer.Option(
            "--zone", metavar="ZONE", help="The Oracle server's time zone, unless a dump or the library has it."
        ),
    ] = None,
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
    **options: Any,
) -> None:
    """Put the jobs, and what they need, on a database that has been migrated. Run it again after each edit."""
    from orajobs.cli.console import conclude, progress_bar
    from orajobs.deploying import deployment
    from orajobs.options import InputOptions
    from orajobs.reports.data import json_text
    from orajobs.reports.deployment import deployment_text

    given = cast(InputOptions, {**options, "zone": zone})
    with progress_bar() as progress:
        result = deployment.deploy(
            deployment.Request(paths, None, given, postgres, schema, dry_run, prune, oracle_scripts, dblink, progress)
        )
    conclude(result, json_text(result) if form == "json" else deployment_text(result), form)
