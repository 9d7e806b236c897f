"""The final shape of what is defined several times. Expected results are model-derived."""

import random
import re

import pytest
from applications import (
    DAILY,
    NOTES,
    READY,
    SUM,
    cases,
    folder,
    function,
    inspected,
    job,
    note,
    package,
    simulated_notes,
    unit,
)

import orajobs as api

PIECES = [
    NOTES,
    "CREATE TABLE parents (id NUMBER PRIMARY KEY);\n",
    "CREATE TABLE t (a NUMBER, gone NUMBER NOT NULL);\n",
    "ALTER TABLE t ADD (b VARCHAR2(1), parent NUMBER);\n",
    "ALTER TABLE t MODIFY (b VARCHAR2(20) DEFAULT 'wide');\n",
    "ALTER TABLE t DROP COLUMN gone;\n",
    "ALTER TABLE t ADD CONSTRAINT fk FOREIGN KEY (parent) REFERENCES parents;\n",
    "INSERT INTO parents VALUES (1);\n",
    "INSERT INTO t (a, parent) VALUES (1, 1);\n",
    "CREATE VIEW v AS SELECT a || b AS label FROM t;\n",
    unit("CREATE PACKAGE p IS PROCEDURE go; END;"),
    unit("CREATE PACKAGE BODY p IS PROCEDURE go IS BEGIN INSERT INTO notes SELECT label FROM v; END; END;"),
    "EXEC DBMS_SCHEDULER.CREATE_PROGRAM('PRG', 'STORED_PROCEDURE', 'p.go', enabled => TRUE)\n",
    f"EXEC DBMS_SCHEDULER.CREATE_SCHEDULE('SCH', {DAILY})\n",
    "EXEC DBMS_SCHEDULER.CREATE_JOB('J', program_name => 'PRG', schedule_name => 'SCH')\n",
    "EXEC DBMS_SCHEDULER.ENABLE('J')\n",
]


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_files_does_not_matter(seed, tmp_path):
    pieces = random.Random(seed).sample(PIECES, len(PIECES))
    folder(tmp_path, {f"{letter}.sql": piece for letter, piece in zip("abcdefghijklmnop", pieces, strict=True)})
    paths = sorted(tmp_path.iterdir(), reverse=True) if seed % 2 else tmp_path
    assert simulated_notes(paths) == ["1wide"]


def version(label):
    return function("f", f"'{label}'")


@cases(
    ("files", "winner"),
    {
        "later in a file": ({"f.sql": version("a") + version("b")}, "f.sql"),
        "later version": ({"v1.9/f.sql": version("a"), "v1.10/f.sql": version("b")}, "v1.10/f.sql"),
        "migration": ({"V2__f.sql": version("a"), "V10__f.sql": version("b")}, "V10__f.sql"),
        "not the backup": ({"old/f.sql": version("a"), "code/f.sql": version("b")}, "code/f.sql"),
        "not the copy": ({"f_old.sql": version("a"), "f.sql": version("b")}, "f.sql"),
        "the included one": ({"install.sql": "@@a.sql\n", "a.sql": version("b"), "z.sql": version("a")}, "a.sql"),
        "the fuller package": (
            {
                "a.sql": package("p", "FUNCTION g RETURN CHAR;", "FUNCTION g RETURN CHAR IS BEGIN RETURN 'b'; END;"),
                "z.sql": unit("CREATE PACKAGE p IS n NUMBER; END;"),
                "f.sql": function("f", "p.g"),
            },
            "a.sql",
        ),
        "included last": ({"install.sql": "@@z\n@@a\n", "a.sql": version("b"), "z.sql": version("a")}, "a.sql"),
    },
)
def test_of_conflicting_definitions_one_wins_and_is_named(files, winner, tmp_path):
    folder(tmp_path, {**files, "jobs.sql": NOTES + job(note("f"))})
    assert simulated_notes(tmp_path) == ["b"]
    [said] = [each.message for each in api.inspect(tmp_path).findings if each.code == "redefined"]
    assert re.search(rf"{winner}:\d+ wins", said)


def test_equal_copies_are_no_conflict(tmp_path):
    text = NOTES + version("a") + job(note("f"))
    folder(tmp_path, {"a.sql": text, "b.sql": text.replace("\n", "\r\n")})
    assert [(each.name, each.verdict) for each in api.inspect(tmp_path).jobs] == [("J", "clean")]
    assert simulated_notes(tmp_path) == ["a"]


def test_an_upgrade_that_the_table_already_has_changes_nothing(tmp_path):
    files = {
        "tables.sql": NOTES + "CREATE TABLE t (a NUMBER DEFAULT 2, b NUMBER, CONSTRAINT pk PRIMARY KEY (b));\n",
        "upgrade/1.sql": "ALTER TABLE t ADD a NUMBER;\nALTER TABLE t ADD CONSTRAINT pk PRIMARY KEY (b);\n",
        "upgrade/2.sql": "ALTER TABLE t DROP COLUMN c;\nALTER TABLE t RENAME COLUMN d TO b;\n",
        "jobs.sql": job(f"INSERT INTO t (b) VALUES (1); {SUM}"),
    }
    assert inspected(folder(tmp_path, files))["J"].verdict in READY
    assert simulated_notes(tmp_path) == ["2"]


def test_two_jobs_that_differ_under_one_name_are_a_conflict(tmp_path):
    folder(tmp_path, {"a.sql": NOTES + job(note(1)), "b.sql": job(note(2))})
    assert inspected(tmp_path)["J"].verdict == "warnings"
