"""Routines that the target has already: someone else's, and deploy's own after an edit on either side."""

import pytest
from applications import MAIL, NOTES, cases, function, job, note, package, procedure, unit
from deployments import deployed, done, dump, notes_of, run, told
from workers import rows

import orajobs

TABLE = "CREATE TABLE notes (note text);"
NOTING = "LANGUAGE plpgsql AS $$ BEGIN INSERT INTO notes VALUES ({}); END $$"
STORED = unit("BEGIN DBMS_SCHEDULER.CREATE_JOB('J', 'STORED_PROCEDURE', '{}', repeat_interval => 'FREQ=DAILY'); END;")
BILLING = package(
    "billing",
    "PROCEDURE bill(n NUMBER); PROCEDURE close;",
    f"PROCEDURE bill(n NUMBER) IS BEGIN {MAIL} END; PROCEDURE close IS BEGIN bill(2); {note('1')} END;",
)
THEIRS = NOTING.format("'theirs ' || n")

STAND_INS = {
    "it frees a blocked job": (f"CREATE PROCEDURE p() {NOTING.format(1)}", procedure("p", MAIL) + job("p;"), ["1"]),
    "a stored procedure job": (
        f"CREATE FUNCTION p() RETURNS void {NOTING.format(1)}",
        procedure("p", note(2)) + STORED.format("p"),
        ["1"],
    ),
    "a result divides as a NUMBER": (
        "CREATE FUNCTION f(a bigint, b int DEFAULT 2) RETURNS bigint RETURN a + b",
        job(f"DECLARE n NUMBER := 5; BEGIN {note('f(n) / f(b => 1, a => 1)')} END;"),
        ["3.5"],
    ),
    "OUT parameters": (
        "CREATE PROCEDURE p(a bigint, b INOUT text, c INOUT smallint) LANGUAGE sql AS $$ SELECT 'x' || a, c + 1 $$;"
        "CREATE FUNCTION f(a bigint, o OUT bigint, OUT extra_param bigint) LANGUAGE sql AS 'SELECT a, a * 2'",
        unit("CREATE PROCEDURE p(a NUMBER, b OUT VARCHAR2, c IN OUT NUMBER) IS BEGIN NULL; END;")
        + job(
            "DECLARE s VARCHAR2(9); n NUMBER := 6; m NUMBER; BEGIN p(1, s, n); n := f(n, m);"
            f" {note('s || n / 4 || m')} END;"
        ),
        ["x13.57"],
    ),
    "ora2pg's package": (
        f"CREATE SCHEMA billing; CREATE PROCEDURE billing.bill(n bigint) {THEIRS}",
        BILLING + job("billing.close;"),
        ["1", "theirs 2"],
    ),
    "ora2pg's without schemas": (
        f"CREATE PROCEDURE billing_bill(n bigint) {THEIRS}",
        BILLING + STORED.format("billing.close"),
        ["1", "theirs 2"],
    ),
    "AWS SCT's package": (
        f"CREATE SCHEMA app; CREATE PROCEDURE app.billing$bill(n double precision) {THEIRS}",
        BILLING + job("billing.close;"),
        ["1", "theirs 2"],
    ),
    "a package that the input lacks": (
        f"CREATE SCHEMA billing; CREATE PROCEDURE billing.bill(n bigint) {THEIRS};"
        f" CREATE PROCEDURE billing.bill(n text) {NOTING.format('n')}",
        job("billing.bill(2); app.billing.bill('x');"),
        ["theirs 2", "x"],
    ),
    "SCT's that the input lacks": (
        f"CREATE PROCEDURE billing$bill(n int DEFAULT 4) {THEIRS}",
        STORED.format("billing.bill"),
        ["theirs 4"],
    ),
    "a body that the input lacks": (
        f"CREATE SCHEMA billing; CREATE PROCEDURE billing.bill(n bigint) {THEIRS}",
        unit("CREATE PACKAGE billing IS most CONSTANT NUMBER := 9; PROCEDURE bill(n NUMBER); END;")
        + job("billing.bill(billing.most);"),
        ["theirs 9"],
    ),
    "a wrapped routine": (
        f"CREATE PROCEDURE p() {NOTING.format(1)}",
        unit("CREATE PROCEDURE p wrapped\na000000\nabcd") + job("p;"),
        ["1"],
    ),
    "it commits": (
        "CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN INSERT INTO notes VALUES (1); COMMIT; END $$",
        job(f"p; {note(2)} ROLLBACK;"),
        ["1"],
    ),
    "it fails under a handler": (
        "CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN PERFORM 1 / 0; END $$",
        job(f"{note(1)} p; EXCEPTION WHEN ZERO_DIVIDE THEN {note(2)}"),
        ["1", "2"],
    ),
    "ora2pg's error codes": (
        "CREATE PROCEDURE p() LANGUAGE plpgsql AS $$ BEGIN RAISE 'bad' USING ERRCODE = '45001'; END $$",
        job(f"p; EXCEPTION WHEN OTHERS THEN {note('SQLCODE')}"),
        ["-20001"],
    ),
    "an empty result is NULL": ("CREATE FUNCTION f() RETURNS text RETURN ''", job(note("NVL(f, 'none')")), ["none"]),
    "the nearest overload": (
        "CREATE SCHEMA k; CREATE FUNCTION k.f(a timestamptz) RETURNS text RETURN 'zoned';"
        " CREATE FUNCTION k.f(a timestamp) RETURNS text RETURN 'date '",
        unit(
            "CREATE PACKAGE k IS FUNCTION f(a DATE) RETURN VARCHAR2;"
            " FUNCTION f(a TIMESTAMP WITH TIME ZONE) RETURN VARCHAR2; END;"
        )
        + job(note("k.f(SYSDATE) || k.f(SYSTIMESTAMP)")),
        ["date zoned"],
    ),
    "parameters in another order": (
        "CREATE FUNCTION f(b numeric, a numeric) RETURNS numeric RETURN a - b",
        unit("CREATE FUNCTION f(a NUMBER, b NUMBER) RETURN NUMBER IS BEGIN RETURN 0; END;") + job(note("f(10, 3)")),
        ["7"],
    ),
    "ora2pg's package that the input lacks": (
        f"CREATE PROCEDURE billing_bill(n bigint) {THEIRS}",
        job("billing.bill(2);"),
        ["theirs 2"],
    ),
    "a trigger": (
        "CREATE TABLE t (a int); CREATE FUNCTION fct() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT"
        " INTO notes VALUES ('theirs');"
        "RETURN NEW; END $$; CREATE TRIGGER audit AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION fct()",
        "CREATE TABLE t (a NUMBER);\n"
        + unit(f"CREATE TRIGGER audit AFTER INSERT ON t BEGIN {MAIL} END;")
        + job("INSERT INTO t VALUES (1);"),
        ["theirs"],
    ),
}


@cases("target, text, expected", STAND_INS)
def test_the_targets_own_routine_is_used(library_dsn, target, text, expected):
    assert notes_of(library_dsn, TABLE + target, text) == expected


def test_deploy_says_that_it_uses_the_targets_routine(library_dsn):
    rows(library_dsn, f"{TABLE} CREATE PROCEDURE p() {NOTING.format(1)}")
    result = deployed(library_dsn, NOTES + procedure("p", note(2)) + job("p;"))
    assert orajobs.Change("keep", "routine", "APP.P") in result.changes
    assert told(result, "on-target") == [
        "The target has public.p(), which deploy did not write. It is used in place of APP.P."
    ]


def test_a_routine_whose_parameters_do_not_fit_is_named(library_dsn):
    rows(library_dsn, f"{TABLE} CREATE PROCEDURE p(n date) {THEIRS}")
    with pytest.raises(orajobs.InputError, match=r"public\.p\(date\), whose parameters"):
        deployed(library_dsn, NOTES + procedure("p", note(2)) + job("p;"))


def test_a_routine_that_commits_under_a_handler_needs_a_person(library_dsn):
    rows(
        library_dsn,
        "CREATE PROCEDURE q() LANGUAGE plpgsql AS 'BEGIN COMMIT; END'; CREATE PROCEDURE p() LANGUAGE plpgsql"
        " AS 'BEGIN CALL q(); END'",
    )
    result = deployed(library_dsn, job("p; EXCEPTION WHEN OTHERS THEN NULL;"))
    assert result.left_out == ["APP.J"]
    assert "public.p() commits" in told(result, "unsupported")[0]


def test_an_edit_on_the_target_is_kept(library_dsn):
    deployed(library_dsn, NOTES + procedure("p", note(1)) + job("p;"))
    rows(library_dsn, f"CREATE OR REPLACE PROCEDURE p() {NOTING.format(9)}")
    result = deployed(library_dsn, NOTES + procedure("p", note(2)) + job("p;"))
    assert not done(result)
    assert told(result, "on-target") == [
        "public.p() has been edited on the target, and is used as it is there. The input has changed too."
    ]
    assert run(library_dsn) == ["9"]
    before = dump(library_dsn)
    with pytest.raises(orajobs.InputError, match=r"public\.p\(\) has been edited"):
        deployed(library_dsn, NOTES + unit(f"CREATE PROCEDURE p(n NUMBER) IS BEGIN {note('n')} END;") + job("p(3);"))
    assert dump(library_dsn) == before
    rows(library_dsn, "DROP PROCEDURE p")
    assert done(deployed(library_dsn, NOTES + procedure("p", note(2)) + job("p;"))) == {"create routine APP.P"}


def heading(parameters, call, kind="PROCEDURE"):
    return NOTES + unit(f"CREATE {kind} p{parameters} IS BEGIN {note('n')} END;") + job(call)


EDITS = {
    "another type": (heading("(n VARCHAR2)", "p('2');"), ["p(text)"]),
    "one more parameter": (heading("(m NUMBER, n NUMBER DEFAULT 2)", "p(1);"), ["p(numeric,numeric)"]),
    "another name": (
        NOTES + unit(f"CREATE PROCEDURE p(m NUMBER) IS BEGIN {note('m')} END;") + job("p(m => 2);"),
        ["p(numeric)"],
    ),
    "a function": (
        NOTES + unit("CREATE FUNCTION p(n NUMBER) RETURN NUMBER IS BEGIN RETURN n; END;") + job(note("p(2)")),
        ["p(numeric)"],
    ),
}
OVERLOADS = "SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'public'::regnamespace ORDER BY 1"


@cases("text, left", EDITS)
def test_an_edit_leaves_no_old_overload(library_dsn, text, left):
    deployed(library_dsn, heading("(n NUMBER)", "p(1);"))
    assert "change routine APP.P" in done(deployed(library_dsn, text))
    assert rows(library_dsn, OVERLOADS) == [(each,) for each in left]
    assert run(library_dsn) == ["2"]
    assert not done(deployed(library_dsn, text))


def test_an_edit_changes_only_what_differs(library_dsn):
    def text(value, remark=""):
        members = f"PROCEDURE a IS BEGIN {note('b')} END; FUNCTION b RETURN NUMBER IS BEGIN RETURN g + {value}; END;"
        return (
            remark
            + NOTES
            + package("k", "g NUMBER := 1; PROCEDURE a; FUNCTION b RETURN NUMBER;", members)
            + job("k.a;")
        )

    deployed(library_dsn, text(1))
    rows(library_dsn, "REVOKE EXECUTE ON FUNCTION k.b FROM PUBLIC")
    assert done(deployed(library_dsn, text(2, "\n\n"))) == {"change routine APP.K.B"}
    assert run(library_dsn) == ["3"]
    assert rows(library_dsn, "SELECT has_function_privilege('public', 'k.b()', 'EXECUTE')") == [(False,)]


def test_a_form_that_one_wave_needs_outlasts_the_other(library_dsn):
    def text(value):
        shared = procedure("p", f"{note(value)} COMMIT; n := 1 / 0;")
        return (
            NOTES
            + shared
            + procedure("q", note(value))
            + job("p;", "A")
            + job("q; p; EXCEPTION WHEN OTHERS THEN NULL;")
        )

    deployed(library_dsn, text(1), job="J")
    assert done(deployed(library_dsn, text(1), job="A")) == {"create job APP.A"}
    assert done(deployed(library_dsn, text(2), job="A", prune=True)) == {"change routine APP.P"}
    assert run(library_dsn) == ["1", "2"]


def test_what_an_earlier_input_deployed_is_not_missing(library_dsn):
    deployed(
        library_dsn,
        NOTES
        + package("k", "PROCEDURE a(n NUMBER);", f"PROCEDURE a(n NUMBER) IS BEGIN {note('n')} END;")
        + function("f", "'7'")
        + job("k.a(f);", "FIRST"),
    )
    assert deployed(library_dsn, job("k.a(f / 2);")).ok
    assert run(library_dsn) == ["3.5"]
    assert run(library_dsn, "FIRST") == ["3.5", "7"]


def test_views_and_triggers_follow_the_input(library_dsn):
    def text(columns, event):
        trigger = unit(f"CREATE TRIGGER g AFTER {event} ON t BEGIN {note(0)} END;") if event else ""
        view = f"CREATE TABLE t (a NUMBER);\nCREATE VIEW v AS SELECT {columns} FROM dual;\n"
        return NOTES + view + trigger + job("DELETE FROM notes; DELETE FROM t; INSERT INTO notes SELECT c FROM v;")

    deployed(library_dsn, text("1 AS c", "DELETE"))
    assert run(library_dsn) == ["0", "1"]
    assert done(deployed(library_dsn, text("'x' AS b, 2 AS c", "INSERT OR DELETE"))) == {
        "change view APP.V",
        "change trigger APP.G",
    }
    assert run(library_dsn) == ["0", "2"]
    rows(library_dsn, "CREATE OR REPLACE VIEW v AS SELECT 'x'::text AS b, 3 AS c")
    assert done(deployed(library_dsn, text("'x' AS b, 4 AS c", ""))) - {"change job APP.J"} == {"drop trigger APP.G"}
    assert run(library_dsn) == ["3"]


def test_a_trigger_works_for_roles_that_may_not_write_its_tables(cluster, library_dsn):
    name = rows(library_dsn, "SELECT current_database()")[0][0]
    rows(cluster.dsn(name), "CREATE ROLE web LOGIN")
    rows(library_dsn, "CREATE TABLE t (a int); GRANT INSERT ON t TO web")
    trigger = unit(f"CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN {note(':new.a / 2')} END;")
    deployed(library_dsn, NOTES + trigger + job("INSERT INTO t VALUES (1);"))
    rows(cluster.dsn(name, "web"), "INSERT INTO t VALUES (7)")
    assert rows(library_dsn, "TABLE notes") == [("3.5",)]


def test_someones_overload_is_not_replaced(library_dsn):
    deployed(library_dsn, heading("(n NUMBER)", "p(1);"))
    rows(library_dsn, f"CREATE PROCEDURE p(n text) {THEIRS}")
    with pytest.raises(orajobs.InputError, match=r"would replace public\.p\(text\)"):
        deployed(library_dsn, heading("(n VARCHAR2)", "p('2');"))
