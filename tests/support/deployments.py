"""Deploying small applications, and looking at what that did."""

import subprocess

from applications import NOTES, READ_NOTES
from cluster import find_binaries
from workers import rows

import orajobs

ZONE = "Europe/Madrid"


def deployed(dsn, text=None, paths=(), **options):
    return orajobs.deploy(paths, text=text, postgres=dsn, **({"zone": ZONE} | options))


def done(result):
    """The changes that are no keeps."""
    return {f"{each.action} {each.kind} {each.name}" for each in result.changes if each.action != "keep"}


def told(result, code):
    return [each.message for each in result.findings if each.code == code]


def notes_of(dsn, target, text, **options):
    """What job J notes, once `text` is deployed on a database that has `target`. A second deploy changes nothing."""
    rows(dsn, target)
    first, second = (deployed(dsn, NOTES + text, **options) for _ in range(2))
    assert first.ok, first.findings
    assert not done(second)
    return run(dsn)


def run(dsn, name="J"):
    rows(dsn, f"CALL dbms_scheduler.run_job('{name}')")
    return [value for (value,) in rows(dsn, READ_NOTES)]


def dump(dsn, *options):
    text = subprocess.run(
        [find_binaries() / "pg_dump", dsn, *options], capture_output=True, text=True, check=True
    ).stdout
    return [line for line in text.splitlines() if not line.startswith("\\")]
