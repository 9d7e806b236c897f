"""The commands' options as keywords, and what they mean. Each takes its command-line text or a Python value."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from fnmatch import fnmatchcase
from os import PathLike, fspath
from typing import Literal, TypedDict, TypeVar

from orajobs.grammars.errors import OracleError
from orajobs.grammars.findings import Code, InputError
from orajobs.grammars.limits import Limits
from orajobs.runtime.settings import Settings
from orajobs.runtime.values.zones import zone_named

T = TypeVar("T")
PathName = str | PathLike[str]
Paths = PathName | Iterable[PathName]
Moment = date | str
Length = timedelta | str
Names = str | Iterable[str]
Pairs = Mapping[str, T] | Names
"""A mapping, or texts of the form NAME=VALUE."""

DEFAULT_WINDOW = timedelta(days=7)
YEARS = range(1900, 9000)
UNITS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_LENGTH_PART = r"\s*(\d{1,10}(?:\.\d+)?)\s*(min|[smhdwy])"


class InputOptions(TypedDict, total=False):
    jobs_only: bool | None
    everything: bool | None
    job: Names | None
    exclude: Names | None
    zone: str | None
    from_: Moment | None
    user: str | None
    define: Pairs[str] | None
    encoding: str | None
    assume_existing: bool | None
    stub: Names | None
    profile: Literal["oracle", "o2"] | None
    limit: Pairs[int] | None
    silence: Names | None


class WhatIfOptions(InputOptions, total=False):
    no_bodies: bool | None
    duration: Pairs[Length] | None
    fail: Names | None
    outage: str | Iterable[str | tuple[Moment, Moment]] | None
    load: Pairs[Paths] | None
    seed: int | None
    failure_threshold: int | None


class WindowOptions(WhatIfOptions, total=False):
    until: Moment | None
    for_: Length | None


def check_keywords(options: Mapping[str, object], accepted: type) -> None:
    if unknown := options.keys() - accepted.__annotations__.keys():
        raise TypeError(f"unexpected keyword {min(unknown)!r}; the options are {', '.join(accepted.__annotations__)}")


def settings_of(options: WhatIfOptions) -> Settings:
    zone = zone_of(options.get("zone") or "UTC")
    start, no_bodies = options.get("from_"), bool(options.get("no_bodies"))
    assume_existing, profile = options.get("assume_existing"), options.get("profile") or "oracle"
    if profile not in ("oracle", "o2"):
        raise InputError(f"--profile is oracle or o2, not {profile!r}.")
    threshold = options.get("failure_threshold")
    if threshold is not None and threshold < 1:
        raise InputError("--failure-threshold must be 1 or more.")
    outages = options.get("outage") or ()
    return Settings(
        start=moment(start, zone, "--from") if start else datetime.now(UTC).replace(microsecond=0),
        zone=zone,
        user=user_named(options.get("user") or "APP"),
        given=frozenset(name for name in ("zone", "user", "profile", "from_") if options.get(name)),
        seed=options.get("seed") or 0,
        profile=profile,
        failure_threshold=threshold,
        assume_existing=no_bodies if assume_existing is None else assume_existing,
        no_bodies=no_bodies,
        stubs=tuple(map(oracle_name, names(options.get("stub")))),
        durations={
            oracle_name(job): length(value, "--duration")
            for job, value in pairs(options.get("duration"), "--duration", "JOB=80s").items()
        },
        failing=frozenset(map(oracle_name, names(options.get("fail")))),
        outages=tuple(_outage(period, zone) for period in ([outages] if isinstance(outages, str) else outages)),
        limits=_limits(pairs(options.get("limit"), "--limit", "NAME=N")),
    )


def is_jobs_only(options: InputOptions, default: bool = False) -> bool:
    chooses = bool(options.get("job") or options.get("exclude"))
    if options.get("everything") and (chooses or options.get("jobs_only")):
        raise InputError("--everything does not go with --jobs-only, --job or --exclude.")
    if options.get("everything") or options.get("jobs_only") is False:
        return chooses
    return bool(chooses or default or options.get("jobs_only"))


def window_end(options: WindowOptions, settings: Settings) -> datetime:
    until, window = options.get("until"), options.get("for_")
    if until and window:
        raise InputError("Give --until or --for, not both.")
    if until:
        end = moment(until, settings.zone, "--until")
    else:
        end = settings.start + (DEFAULT_WINDOW if window is None else length(window, "--for"))
    if end < settings.start:
        first = settings.start.astimezone(settings.zone).isoformat()
        raise InputError(f"--until is before the start of the window, {first}. Set the start with --from.")
    return end


def silenced_codes(options: InputOptions) -> frozenset[str]:
    codes = frozenset(code.strip().lower() for text in names(options.get("silence")) for code in text.split(","))
    allowed = [code.label for code in Code if code.severity != "error"]
    if unknown := codes.difference(allowed):
        raise InputError(
            f"--silence takes the code of a warning or a note, not {min(unknown)!r}: {', '.join(allowed)}."
        )
    return codes


def zone_of(name: str) -> tzinfo:
    try:
        return zone_named(name)
    except OracleError:
        raise InputError(f"--zone: {name!r} is no region like Europe/Madrid or offset like +01:00.") from None


def moment(value: Moment, zone: tzinfo, option: str) -> datetime:
    """In UTC. A time without an offset is in `zone`, and a date is its midnight."""
    try:
        found = datetime.fromisoformat(value.strip().upper()) if isinstance(value, str) else value
    except ValueError:
        raise InputError(f"{option}: {value!r} is not an ISO 8601 time, such as 2025-01-31T18:00.") from None
    if not isinstance(found, datetime):
        found = datetime.combine(found, time())
    if found.year not in YEARS:
        raise InputError(f"{option}: the year must be from {YEARS[0]} to {YEARS[-1]}.")
    return (found if found.tzinfo else found.replace(tzinfo=zone)).astimezone(UTC)


def length(value: Length, option: str) -> timedelta:
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif re.fullmatch(f"(?:{_LENGTH_PART})+", text := str(value).strip().lower()):
        seconds = sum(float(count) * UNITS[unit] for count, unit in re.findall(_LENGTH_PART, text))
    else:
        raise InputError(f"{option}: {value!r} is not a length of time, such as 80s, 15m, 1h30m, 30d, 2w or 1y.")
    if not 0 <= seconds <= 500 * UNITS["y"]:
        raise InputError(f"{option}: a length of time must be from 0s to 500y.")
    return timedelta(seconds=seconds)


def oracle_name(text: str) -> str:
    """Upper case, except between double quotes."""
    return "".join(part if index % 2 else part.upper() for index, part in enumerate(text.strip().split('"')))


def job_matches(owner: str, name: str, patterns: Iterable[str]) -> bool:
    """A pattern is for NAME or OWNER.NAME, in any letter case."""
    globs = (pattern.strip().replace('"', "").upper() for pattern in patterns)
    name, owned = name.upper(), f"{owner}.{name}".upper()
    return any(fnmatchcase(name, glob) or ("." in glob and fnmatchcase(owned, glob)) for glob in globs)


def user_named(text: str) -> str:
    if not re.fullmatch(r'\s*([\w$#]+|"[^"]+")\s*', text):
        raise InputError("--user takes a name alone, such as HR. orajobs never logs in to Oracle.")
    return oracle_name(text)


def names(value: Names | None) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def pairs(value: Pairs[T] | None, option: str, form: str) -> dict[str, T | str]:
    return dict(_all_pairs(value, option, form))


def paths_of(paths: Paths) -> list[str]:
    return [fspath(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]


def loads(options: WhatIfOptions) -> list[tuple[str, PathName]]:
    """Each table with each of its files."""
    given: Iterable[tuple[str, Paths]] = _all_pairs(options.get("load"), "--load", "TABLE=FILE")
    return [
        (table, file) for table, files in given for file in ([files] if isinstance(files, str | PathLike) else files)
    ]


def _all_pairs(value: Pairs[T] | None, option: str, form: str) -> list[tuple[str, T | str]]:
    if isinstance(value, Mapping):
        return list(value.items())
    found: list[tuple[str, T | str]] = []
    for text in names(value):
        name, equals, given = text.partition("=")
        if not (name and equals):
            raise InputError(f"{option} takes the form {form}.")
        found.append((name.strip(), given))
    return found


def _outage(period: str | tuple[Moment, Moment], zone: tzinfo) -> tuple[datetime, datetime]:
    ends = period.split("/") if isinstance(period, str) else period
    if len(ends) != 2:
        raise InputError(f"--outage: {period!r} is not FROM/TO, such as 2025-01-31T18:00/2025-01-31T20:00.")
    start, end = (moment(value, zone, "--outage") for value in ends)
    if end <= start:
        raise InputError(f"--outage: {period!r} does not end after it starts.")
    return start, end


def _limits(given: Mapping[str, int | str]) -> Limits:
    known = [field.name.replace("_", "-") for field in fields(Limits)]
    values = {}
    for name, value in given.items():
        digits = re.sub("[,_ ]", "", str(value))
        if name.lower().replace("_", "-") not in known:
            raise InputError(f"--limit: there is no limit {name!r}. The limits are {', '.join(known)}.")
        if not re.fullmatch("[1-9][0-9]{0,17}", digits):
            raise InputError(f"--limit: {name} must be a whole number above 0.")
        values[name.lower().replace("-", "_")] = int(digits)
    return Limits(**values)
