"""Inspecting folders of which the jobs reach little, by processor time.

To measure a real one too, set CWMS to the folder schema/src of a clone of the public cwms-database.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import Timer
from typing import NamedTuple

import orajobs

UNTIDY = Path(__file__).parents[1] / "corpus" / "untidy"
CWMS = os.environ.get("CWMS")
LINES, ROUNDS = 20_000, 3
MOST_SECONDS, MOST_MEGABYTES = 40, 1000

Comparison = tuple[float, str, float]

TABLE = """\
CREATE TABLE form_{n} (
  id      NUMBER PRIMARY KEY,
  label   VARCHAR2(80) NOT NULL,
  amount  NUMBER(10,2) DEFAULT {n}
) TABLESPACE users STORAGE (INITIAL 64K);
CREATE INDEX form_{n}_ix ON form_{n} (label);
INSERT INTO form_{n} (id, label) VALUES (1, 'first of {n}');
"""
MEMBER = """\
  PROCEDURE save_{m} (p_id NUMBER, p_label VARCHAR2) IS
    v_count NUMBER;
  BEGIN
    SELECT COUNT(*) INTO v_count FROM form_{n} WHERE id = p_id;
    IF v_count = 0 THEN
      INSERT INTO form_{n} (id, label) VALUES (p_id, SUBSTR(p_label, 1, {m}));
    ELSE
      UPDATE form_{n} SET amount = ROUND(amount * {m} / 100, 2) WHERE id = p_id;
    END IF;
  END;
"""
PACKAGE = """\
CREATE OR REPLACE PACKAGE screen_{n} AS
{headings}END;
/
CREATE OR REPLACE PACKAGE BODY screen_{n} AS
{members}END;
/
"""
UPGRADE = """\
BEGIN
  EXECUTE IMMEDIATE 'ALTER TABLE form_{n} ADD (changed DATE)';
  UPDATE form_{n} SET amount = 0 WHERE amount IS NULL;
EXCEPTION
  WHEN OTHERS THEN NULL;
END;
/
"""


class Process(NamedTuple):
    seconds: float
    megabytes: int


def _screen(n: int) -> dict[str, str]:
    headings = "".join(f"  PROCEDURE save_{m} (p_id NUMBER, p_label VARCHAR2);\n" for m in range(1, 17))
    members = "".join(MEMBER.format(n=n, m=m) for m in range(1, 17))
    return {
        f"tables/form_{n}.sql": TABLE.format(n=n),
        f"screens/screen_{n}.sql": PACKAGE.format(n=n, headings=headings, members=members),
        f"upgrades/2.10/form_{n}.sql": UPGRADE.format(n=n),
    }


def _inspected(*arguments: object) -> Process:
    command = [sys.executable, "-m", "orajobs", "inspect", *map(str, arguments), "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert json.load(process.stdout)["jobs"]
        _, process.returncode, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    return Process(usage.ru_utime + usage.ru_stime, megabytes)


@contextmanager
def _estate(lines: int) -> Iterator[str]:
    """The corpus's untidy estate, with about that many more lines that no job reaches."""
    with TemporaryDirectory() as folder:
        shutil.copytree(UNTIDY, folder, dirs_exist_ok=True)
        for n in range(lines // "".join(_screen(0).values()).count("\n")):
            for name, text in _screen(n).items():
                Path(folder, name).write_text(text)
        yield folder


@cache
def _padded(lines: int, reading: str = "--jobs-only") -> Process:
    with _estate(lines) as folder:
        return min(_inspected(folder, reading) for _ in range(ROUNDS))


def seconds(lines: int) -> float:
    return _padded(lines).seconds


def indexing_seconds(lines: int) -> float:
    """In this process, since starting one varies by as much as the smaller estate takes to index."""

    def best(lines: int) -> float:
        with _estate(lines) as folder:
            return min(Timer(lambda: orajobs.inspect(folder), timer=process_time).repeat(ROUNDS, 1))

    return best(lines) - best(0)


def against_everything() -> Comparison:
    return _padded(LINES).seconds, "--everything", _padded(LINES, "--everything").seconds


@cache
def _cwms() -> Process:
    return _inspected(CWMS, "--user", "CWMS_20")


def cwms_seconds() -> Comparison:
    return _cwms().seconds, "the bound", MOST_SECONDS


def cwms_memory() -> Comparison:
    return _cwms().megabytes, "the bound", MOST_MEGABYTES
