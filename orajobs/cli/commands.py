"""The commands. Each imports what it needs when it runs, so that the others start quickly."""

import gc
import io
import sys

import typer

from orajobs.cli.deploy import deploy
from orajobs.cli.export_script import export_script
from orajobs.cli.inspect import inspect
from orajobs.cli.install import install
from orajobs.cli.logins import refuse_stray_logins
from orajobs.cli.next import next_runs
from orajobs.cli.simulate import simulate
from orajobs.cli.status import status
from orajobs.cli.translate import translate
from orajobs.cli.verify import verify
from orajobs.cli.worker import worker
from orajobs.grammars.findings import InputError
from orajobs.recursion import deep_recursion

app = typer.Typer(
    name="orajobs",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"orajobs {version('orajobs')}")
        raise typer.Exit


@app.callback(epilog="For a command's options: orajobs COMMAND --help")
def _orajobs(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Show the version."),
) -> None:
    """Move scheduled jobs off Oracle: the same runs at the same instants with the same effects, or a finding."""


for name, command, summary in (
    ("inspect", inspect, "List the jobs, and what each needs. Start here."),
    ("simulate", simulate, "Run the jobs on DuckDB under a virtual clock."),
    ("translate", translate, "Write the script for PostgreSQL, DuckDB or pg_cron."),
    ("verify", verify, "Compare with PostgreSQL, Oracle's log or a snapshot."),
    ("deploy", deploy, "Put the jobs on a PostgreSQL database that has been migrated."),
    ("next", next_runs, "Preview a calendar string or a date expression."),
    ("install", install, "Install the support library on PostgreSQL."),
    ("worker", worker, "Run due jobs on PostgreSQL."),
    ("status", status, "Check the workers and jobs on PostgreSQL."),
    ("export-script", export_script, "Print the script that saves Oracle's jobs and their source."),
):
    app.command(name, short_help=summary)(command)


@deep_recursion()
def run() -> None:
    # Trees are large and live to the end, so looking for garbage often takes a third of the time and finds little.
    gc.set_threshold(100_000, 50, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        refuse_stray_logins(sys.argv[1:])
        app()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python takes every tree apart on its way out.
