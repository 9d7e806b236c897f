from typing import Annotated, Any, Literal, cast

import typer

from orajobs.cli.flags import INPUT, WINDOW, Output, Paths, Schemas, with_options


@with_options(WINDOW, INPUT)
def verify(
    paths: Paths,
    postgres: Annotated[
        str | None, typer.Option(metavar="DSN", help="Compare with a scratch database on this server.")
    ] = None,
    template: Annotated[
        str | None, typer.Option(metavar="DB", help="With --postgres: deploy on a copy of this database's schema.")
    ] = None,
    schema: Schemas = None,
    history: Annotated[
        str | None, typer.Option(metavar="FILE", help="Compare with a CSV export of Oracle's run log.")
    ] = None,
    snapshot: Annotated[str | None, typer.Option(metavar="FILE", help="Compare with a saved result.")] = None,
    update: Annotated[bool, typer.Option("--update", help="Write the snapshot.")] = False,
    tolerance: Annotated[
        str | None, typer.Option(metavar="LENGTH", help="How far a drifting schedule may stray from the log each run.")
    ] = None,
    allow_unchecked: Annotated[
        bool, typer.Option("--allow-unchecked", help="A job that cannot be checked is listed, and is no error.")
    ] = False,
    form: Annotated[Literal["text", "json", "junit", "html"], typer.Option("--format")] = "text",
    output: Output = None,
    **options: Any,
) -> None:
    """Compare the simulation with real PostgreSQL, with Oracle's own run log, or with a saved result."""
    from orajobs.cli.console import conclude, progress_bar
    from orajobs.options import WindowOptions
    from orajobs.reports.data import json_text
    from orajobs.reports.verification import junit_text, verification_text
    from orajobs.verification import verifier
    from orajobs.verification.request import Request

    with progress_bar() as progress:
        given = cast(WindowOptions, options)
        comparison = postgres, history, snapshot, update, tolerance, allow_unchecked
        request = Request(paths, None, given, *comparison, progress, output, template, schema)
        result, done = verifier.verify(request)
    if form == "html":
        from orajobs.cli.html_report import html_report

        text, _ = html_report("verification", done.estate, done.options, done.end, verification=result)
    elif form == "text":
        text = verification_text(result, done.assumed_zone)
    else:
        text = {"json": json_text, "junit": junit_text}[form](result)
    conclude(result, text, form, output)
