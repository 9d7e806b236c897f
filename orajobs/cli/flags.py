"""The options that commands share. Their meaning is in orajobs.options."""

import inspect
import os
import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

import typer

from orajobs.cli.logins import ONE_DSN
from orajobs.grammars.findings import InputError

F = TypeVar("F", bound=Callable[..., None])
Group = dict[str, object]


def _files(paths: list[str]) -> list[str]:
    """Part of a connection string that is typed where a file belongs is not quoted, as it may hold a password."""
    for path in (path for path in paths if not os.path.exists(path)):
        if re.search(r"^postgres\w*:|^(host|dbname|user|port|password)(=|$)|@", path):
            raise InputError(f"A PATH is no file, and looks like part of a login. {ONE_DSN}")
    return paths


def _nothing(words: list[str] | None) -> None:
    if words:
        raise InputError(ONE_DSN)


Paths = Annotated[
    list[str],
    typer.Argument(
        metavar="PATH...", callback=_files, help="Scripts, CSV dumps, directories, or - for standard input."
    ),
]
NoArguments = Annotated[list[str] | None, typer.Argument(metavar="--postgres DSN", hidden=True, callback=_nothing)]
"""The usual message for stray arguments would quote a password among them."""
Output = Annotated[
    str | None, typer.Option("--output", "-o", metavar="OUT", help="Write here instead of to standard output.")
]
Schemas = Annotated[
    list[str] | None,
    typer.Option("--schema", metavar="ORACLE=postgres", help="The schema that has an owner's objects on the target."),
]
Dblink = Annotated[
    str | None, typer.Option(metavar="SERVER", help="Run autonomous transactions through this dblink server.")
]


def _option(kind: Any, flag: str, metavar: str | None, description: str, default: str = "") -> object:
    description += default and f"  [default: {default}]"
    return Annotated[kind | None, typer.Option(flag, metavar=metavar, help=description, show_default=False)]


INPUT: Group = {
    "jobs_only": _option(bool, "--jobs-only", None, "Read only the jobs and what they reach.", "on for inspect"),
    "everything": _option(bool, "--everything", None, "Run every statement, in order.", "on, except for inspect"),
    "job": _option(list[str], "--job", "GLOB", "Take only these jobs, by NAME or OWNER.NAME. Implies --jobs-only."),
    "exclude": _option(list[str], "--exclude", "GLOB", "Leave these jobs out. Implies --jobs-only."),
    "zone": _option(str, "--zone", "ZONE", "The Oracle server's time zone, such as Europe/Madrid.", "UTC"),
    "from_": _option(str, "--from", "TIME", "When the scripts are installed, as 2025-01-31T18:00.", "now"),
    "user": _option(str, "--user", "NAME", "The installing Oracle user.", "APP, or with --jobs-only the input's"),
    "define": _option(list[str], "--define", "NAME=VALUE", "A SQL*Plus substitution variable."),
    "encoding": _option(str, "--encoding", "NAME", "The files' encoding.", "detected"),
    "assume_existing": _option(
        bool,
        "--assume-existing/--no-assume-existing",
        None,
        "Take what the input uses but does not define to exist.",
        "on, unless job bodies are run",
    ),
    "stub": _option(list[str], "--stub", "ROUTINE", "This routine, or all of this package, does nothing."),
    "profile": _option(
        Literal["oracle", "o2"], "--profile", None, "Whose DBMS_JOB rules apply: Oracle's or O2's.", "oracle"
    ),
    "limit": _option(list[str], "--limit", "NAME=N", "Change a limit on input or work, as in seconds=60."),
    "silence": _option(list[str], "--silence", "CODE", "Leave out a kind of warning or note, such as month-end."),
}

WINDOW: Group = {
    "until": _option(str, "--until", "TIME", "The end of the window, exclusive."),
    "for_": _option(str, "--for", "LENGTH", "The length of the window, such as 90m, 30d or 1y.", "7d"),
    "no_bodies": _option(bool, "--no-bodies", None, "Schedules only: every action succeeds without being run."),
    "duration": _option(list[str], "--duration", "JOB=80s", "What if this job took that long?"),
    "fail": _option(list[str], "--fail", "JOB", "What if this job always failed?"),
    "outage": _option(list[str], "--outage", "FROM/TO", "What if the server were down then?"),
    "load": _option(list[str], "--load", "TABLE=FILE", "Fill a table from CSV or Parquet before the first run."),
    "seed": _option(int, "--seed", "N", "Seeds DBMS_RANDOM and SYS_GUID.", "0"),
    "failure_threshold": _option(int, "--failure-threshold", "N", "Failures that break a DBMS_JOB job.", "16; o2: 10"),
}


def with_options(*groups: Group) -> Callable[[F], F]:
    """Gives a command these options, which it takes as `**options`; one that is not given is None."""

    def extend(command: F) -> F:
        own = inspect.signature(command, eval_str=True).parameters.values()
        parameters = [parameter for parameter in own if parameter.kind is not parameter.VAR_KEYWORD] + [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for group in groups
            for name, annotation in group.items()
        ]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return extend
