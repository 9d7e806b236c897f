"""A database's schema in a private archive, by way of pg_dump and pg_restore."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from psycopg.conninfo import conninfo_to_dict, make_conninfo

from orajobs.grammars.findings import InputError

_DEBIAN = Path("/usr/lib/postgresql")
_POLL_SECONDS = 0.2
_SECRETS = ("sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")
"""Unlike the password, these have no environment variable."""
_LISTED = re.compile(r"^(\d+); (\d+) (\d+) (.*)", re.MULTILINE)
_FAILED = re.compile(r"^pg_restore: from TOC entry (\d+);.*\npg_restore: error: (.*)", re.MULTILINE)
_SERVER_ERROR = re.compile(r"\w: {2}(.*)")


class Entry(NamedTuple):
    number: int
    catalog: int
    """0 for what is no object of its own, such as a comment."""
    oid: int
    heading: str
    """Its kind in capitals, its schema or a dash, its name and its owner."""


class Archive:
    def __init__(self, folder: Path, server_version: int) -> None:
        """`folder` must be private: the archive holds the passwords of user mappings."""
        self.application_name = folder.name
        self._folder = folder
        self._file = folder / "schema.dump"
        self._programs = _find_programs(server_version)

    def dump(
        self, dsn: str, schemas_out: Iterable[str], relations_out: Iterable[str], watch: Callable[[], None]
    ) -> None:
        """The names are quoted as in SQL. `watch` is called while it works, and may raise to stop it."""
        options = ["--format=custom", "--schema-only", "--encoding=UTF8", "--no-subscriptions", "--no-sync"]
        options.append(f"--file={self._file}")
        options += (f"--exclude-schema={name}" for name in schemas_out)
        options += (f"--exclude-table={name}" for name in relations_out)
        self._run("pg_dump", options, dsn, watch)

    def entries(self) -> list[Entry]:
        """Each comes after all that it needs."""
        listed = _LISTED.findall(self._run("pg_restore", ["--list", str(self._file)]).stdout)
        return [Entry(int(number), int(catalog), int(oid), heading) for number, catalog, oid, heading in listed]

    def script(self, entries: list[Entry]) -> str:
        return self._run("pg_restore", ["--file=-", *self._choosing(entries)]).stdout

    def restore(self, entries: list[Entry], dsn: str) -> dict[Entry, str]:
        """Gives those that the server refused, each with its reason."""
        # Only when it is verbose does it say which entry failed.
        log = self._run("pg_restore", ["--verbose", *self._choosing(entries)], dsn).stderr
        numbered = {entry.number: entry for entry in entries}
        refused = {}
        for number, message in _FAILED.findall(log):
            if not (reason := _SERVER_ERROR.search(message)):
                raise InputError(f"pg_restore: {message}")
            refused[numbered[int(number)]] = reason[1]
        return refused

    def _choosing(self, entries: list[Entry]) -> list[str]:
        chosen = self._folder / "chosen"
        chosen.write_text("".join(f"{entry.number};\n" for entry in entries))
        plain = ["--no-owner", "--no-tablespaces", "--no-table-access-method"]
        return [*plain, f"--use-list={chosen}", str(self._file)]

    def _run(
        self, program: str, options: list[str], dsn: str | None = None, watch: Callable[[], None] = lambda: None
    ) -> subprocess.CompletedProcess[str]:
        login, variables = ([], {}) if dsn is None else self._login(dsn)
        # Names must reach it in the archive's encoding, whatever that of file names is.
        words = [word.encode(errors="surrogateescape") for word in (*login, *options)]
        environment = os.environ | variables | {"LC_ALL": "C", "PG_COLOR": "never"}
        pipe = subprocess.PIPE
        with subprocess.Popen([self._programs / program, *words], env=environment, stdout=pipe, stderr=pipe) as process:
            try:
                output, log = (stream.decode(errors="replace") for stream in _awaited(process, watch))
            finally:
                # On this signal it cancels its query, and so leaves the queue for a lock.
                process.terminate()
        if process.returncode and "pg_restore: warning: errors ignored on restore" not in log:
            errors = re.findall(rf"^{program}: (?:error|detail): (?!Query was)(.*)", log, re.MULTILINE)
            raise InputError(f"{program} failed: {' '.join(errors) or f'exit status {process.returncode}'}")
        return subprocess.CompletedProcess(program, process.returncode, output, log)

    def _login(self, dsn: str) -> tuple[list[str], dict[str, str]]:
        """Options and environment variables. Anyone on the machine can read the options."""
        public = {name: str(value) for name, value in conninfo_to_dict(dsn).items()}
        variables = {"PGPASSWORD": public.pop("password")} if "password" in public else {}
        if secrets := {name: public.pop(name) for name in _SECRETS if name in public}:
            if "service" in public or "PGSERVICE" in os.environ:
                raise InputError(f"With --template and a service, put {', '.join(secrets)} in the service file.")
            services = self._folder / "services"
            services.write_text("[orajobs]\n" + "".join(f"{name}={value}\n" for name, value in secrets.items()))
            variables |= {"PGSERVICEFILE": str(services), "PGSERVICE": "orajobs"}
        public = {"connect_timeout": "10"} | public | {"application_name": self.application_name}
        return ["--no-password", f"--dbname={make_conninfo('', **public)}"], variables


def _awaited(process: subprocess.Popen[bytes], watch: Callable[[], None]) -> tuple[bytes, bytes]:
    while True:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_POLL_SECONDS)
        watch()


def _find_programs(server_version: int) -> Path:
    """The folder with the oldest that will do, since a newer pg_dump may write what this server cannot read."""
    if chosen := os.environ.get("PG_BIN"):
        folders = [Path(chosen)]
    else:
        # Debian's own on PATH is a wrapper, whose version depends on its arguments.
        folders = [*_DEBIAN.glob("*/bin"), *(Path(path).parent for path in [shutil.which("pg_dump")] if path)]
    versions = {folder.absolute(): version for folder in folders if (version := _version_in(folder))}
    if fit := [folder for folder, version in versions.items() if version >= server_version]:
        return min(fit, key=versions.__getitem__)
    found = f"the newest here are version {max(versions.values())}" if versions else "they were not found"
    raise InputError(
        f"--template needs pg_dump and pg_restore {server_version} or later, and {found}."
        f" Install postgresql-client-{server_version}, or set PG_BIN to their folder."
    )


def _version_in(folder: Path) -> int:
    """0 unless both programs are there, and run."""
    versions = []
    for program in ("pg_dump", "pg_restore"):
        try:
            said = subprocess.run([folder.absolute() / program, "--version"], capture_output=True).stdout
        except OSError:
            return 0
        versions.append(int(found[1]) if (found := re.search(rb"\) (\d+)", said)) else 0)
    return min(versions)
