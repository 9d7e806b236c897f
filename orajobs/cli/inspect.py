from typing import Annotated, Any, Literal, cast

import typer

from orajobs.cli.flags import INPUT, WINDOW, Output, Paths, Schemas, with_options


@with_options({name: WINDOW[name] for name in ("until", "for_", "duration")}, INPUT)
def inspect(
    paths: Paths,
    form: Annotated[
        Literal["text", "json", "csv", "html"],
        typer.Option("--format", help="html adds a timeline, which --until, --for and --duration shape."),
    ] = "text",
    output: Output = None,
    postgres: Annotated[
        str | None, typer.Option(metavar="DSN", help="Judge the jobs against this database's tables and routines.")
    ] = None,
    schema: Schemas = None,
    **options: Any,
) -> None:
    """List every job in plain words, with its next runs, what it calls and what needs a person."""
    from orajobs.api.functions import estate_to_inspect
    from orajobs.cli.console import conclude, progress_bar
    from orajobs.inspection.inspector import inspect_estate
    from orajobs.options import WindowOptions, window_end
    from orajobs.output_files import refuse_overwriting
    from orajobs.reports.data import json_text, records_csv
    from orajobs.reports.inspection import inspection_text
    from orajobs.results import InspectedJob

    given = cast(WindowOptions, {**options, "no_bodies": True})
    with progress_bar() as progress:
        estate = estate_to_inspect(paths, None, given, postgres, schema, progress)
        refuse_overwriting(estate, given, [output])
        end = window_end(given, estate.settings)
        found = inspect_estate(estate)
        result = found.result
        if form == "text":
            text = inspection_text(found, estate.settings)
        elif form == "json":
            text = json_text(result)
        elif form == "csv":
            text = records_csv(InspectedJob, result.jobs)
        else:
            from orajobs.cli.html_report import html_report

            text, _ = html_report("inspection", estate.lenient(), given, end, inspected=found)
    conclude(result, text, form, output)
