"""A deploy of some jobs leaves the others working: those of earlier waves, other inputs and other people."""

import pytest
from applications import DAILY, NOTES, block, cases, create, folder, function, job, note, package, procedure, unit
from deployments import deployed, done, dump, run, told
from workers import rows

import orajobs

BY_HAND = "CALL dbms_scheduler.create_job('BY_HAND', {})"
TRIGGERS = "SELECT tgenabled::text FROM pg_trigger WHERE tgrelid = 'notes'::regclass"


def helped(name):
    return f"PROCEDURE {name} IS PROCEDURE h IS BEGIN {note(repr(name))} END; BEGIN h; END;"


SHARED = {
    "nested routines of one name": package("k", "PROCEDURE a; PROCEDURE b;", helped("a") + helped("b")),
    "package variables": package(
        "k",
        "PROCEDURE a; PROCEDURE b;",
        f"x CHAR := 'a'; y CHAR := 'b'; PROCEDURE a IS BEGIN {note('x')} END; PROCEDURE b IS BEGIN {note('y')} END;",
    ),
}


@cases("code", SHARED)
@pytest.mark.parametrize("is_in_input", [True, False])
def test_a_later_wave_leaves_the_earlier_ones_code_alone(library_dsn, code, is_in_input):
    earlier = job("k.b;", "EARLIER")
    deployed(library_dsn, NOTES + code + earlier)
    deployed(library_dsn, NOTES + code + job("k.a;") + earlier * is_in_input, job="J")
    run(library_dsn)
    assert run(library_dsn, "EARLIER") == ["a", "b"]


def callers(ending, other="q;"):
    handling = procedure("q", f"p; EXCEPTION WHEN OTHERS THEN {note('SQLERRM')}")
    return NOTES + procedure("p", note(1) + ending) + handling + job("p;") + job(other, "OTHER")


def test_callers_follow_a_routine_that_begins_to_commit(library_dsn):
    deployed(library_dsn, callers(""))
    assert done(deployed(library_dsn, callers("COMMIT;"), job="J")) == {"change routine APP.P", "change routine APP.Q"}
    assert run(library_dsn, "OTHER") == ["1"]


def test_a_routine_keeps_the_form_that_a_blocked_job_needs(library_dsn):
    deployed(library_dsn, callers(""))
    before = dump(library_dsn)
    with pytest.raises(orajobs.InputError, match=r"APP\.OTHER still uses it as it was"):
        deployed(library_dsn, callers("COMMIT;", "q; absent;"))
    assert dump(library_dsn) == before


def test_two_applications_keep_their_dbms_jobs_apart(library_dsn, tmp_path):
    for name, days in (("one.sql", 1), ("two.sql", 7)):
        folder(tmp_path, {name: block(f"DBMS_JOB.SUBMIT(n, 'NULL;', SYSDATE + 1, 'SYSDATE + {days}'); COMMIT;")})
        deployed(library_dsn, paths=tmp_path / name, prune=True)
    assert rows(library_dsn, "SELECT interval FROM user_jobs ORDER BY job") == [("SYSDATE + 1",), ("SYSDATE + 7",)]


def test_a_job_with_a_generated_name_needs_a_person(library_dsn):
    result = deployed(library_dsn, block(create("DBMS_SCHEDULER.GENERATE_JOB_NAME")) + job())
    assert result.left_out == ["APP.JOB$_1"]
    assert rows(library_dsn, "SELECT job_name FROM user_scheduler_jobs") == [("J",)]


def test_a_job_is_not_doubled_under_another_owner(library_dsn):
    deployed(library_dsn, job())
    with pytest.raises(orajobs.InputError, match=r"SHOP\.J would run beside APP\.J"):
        deployed(library_dsn, job(), user="SHOP")


def test_objects_are_not_created_again_in_another_schema(library_dsn):
    deployed(library_dsn, NOTES + job(note(1)))
    rows(library_dsn, "CREATE SCHEMA other")
    with pytest.raises(orajobs.InputError, match=r"deploy has created public\.notes"):
        deployed(library_dsn, NOTES + job(note(1)), schema={"APP": "other"})


def test_an_owners_schema_is_not_taken_for_a_package(library_dsn):
    text = procedure("hr.p", "NULL;") + job("hr.p;", "HR.J") + job("hr.p;")
    deployed(library_dsn, text, user="APP")
    assert not done(deployed(library_dsn, text, user="APP"))


@cases(
    "user",
    {
        "a job's program": BY_HAND.format("program_name => 'PRG'"),
        "a job's action": BY_HAND.format("'STORED_PROCEDURE', 'p'"),
        "a routine": "CREATE PROCEDURE theirs() LANGUAGE plpgsql AS 'BEGIN CALL p(); END';"
        + BY_HAND.format("'STORED_PROCEDURE', 'theirs'"),
    },
)
def test_prune_spares_what_someone_else_uses(library_dsn, user):
    program = block(f"""DBMS_SCHEDULER.CREATE_PROGRAM('PRG', 'STORED_PROCEDURE', 'p', enabled => TRUE);
        DBMS_SCHEDULER.CREATE_JOB('OLD', program_name => 'PRG', {DAILY});""")
    deployed(library_dsn, NOTES + function("f", "'1'") + procedure("p", note("f")) + program + job())
    rows(library_dsn, user)
    assert "drop job APP.OLD" in done(deployed(library_dsn, job(), prune=True))
    assert run(library_dsn, "BY_HAND") == ["1"]


def test_prune_spares_what_a_view_calls(library_dsn):
    view = function("g", "'1'") + function("f", "g") + "CREATE VIEW v AS SELECT f AS a FROM dual;\n"
    deployed(library_dsn, NOTES + view + job("INSERT INTO notes SELECT a FROM v;", "OLD") + job())
    assert done(deployed(library_dsn, job(), prune=True)) == {"drop job APP.OLD"}
    assert rows(library_dsn, "TABLE v") == [("1",)]


def test_nothing_is_pruned_while_an_included_script_is_missing(library_dsn):
    deployed(library_dsn, job() + job(name="INCLUDED"))
    result = deployed(library_dsn, job() + "@@included.sql\n", prune=True)
    assert (done(result), len(told(result, "left-input"))) == (set(), 1)


def test_a_trigger_stays_as_it_was_set_even_if_no_job_fires_it(library_dsn):
    def text(event, action):
        return NOTES + unit(f"CREATE TRIGGER g BEFORE {event} ON notes BEGIN NULL; END;") + job(action)

    deployed(library_dsn, text("INSERT", note(1)))
    rows(library_dsn, "ALTER TABLE notes DISABLE TRIGGER g")
    assert done(deployed(library_dsn, text("INSERT OR UPDATE", note(1)))) == {"change trigger APP.G"}
    assert done(deployed(library_dsn, text("INSERT OR UPDATE", "NULL;"))) == {"change job APP.J"}
    assert rows(library_dsn, TRIGGERS) == [("D",)]


def test_a_trigger_that_was_edited_on_the_target_is_kept_until_it_is_dropped(library_dsn):
    def text(event):
        return NOTES + unit(f"CREATE TRIGGER g AFTER {event} ON notes BEGIN NULL; END;") + job(note(1))

    deployed(library_dsn, text("INSERT"))
    rows(library_dsn, "CREATE OR REPLACE TRIGGER g AFTER INSERT ON notes WHEN (false) EXECUTE FUNCTION g__trigger()")
    result = deployed(library_dsn, text("INSERT OR UPDATE"))
    assert (done(result), "edited on the target" in told(result, "on-target")[0]) == (set(), True)
    rows(library_dsn, "DROP TRIGGER g ON notes")
    for event in ("INSERT OR UPDATE", "INSERT OR DELETE"):
        assert done(deployed(library_dsn, text(event))) == {"change trigger APP.G"}


def test_prune_leaves_someones_trigger_of_the_same_name(library_dsn):
    text = NOTES + unit("CREATE TRIGGER g AFTER INSERT ON notes BEGIN NULL; END;") + job(note(1))
    deployed(library_dsn, text)
    rows(library_dsn, "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
    rows(library_dsn, "CREATE OR REPLACE TRIGGER g AFTER INSERT ON notes EXECUTE FUNCTION f()")
    assert done(deployed(library_dsn, text, prune=True)) == {"drop routine public.g__trigger()"}
    assert rows(library_dsn, TRIGGERS) == [("O",)]


def test_an_old_overload_stays_for_a_trigger_that_no_job_fires_any_more(library_dsn):
    def text(more, arguments, action):
        noting = unit(f"CREATE PROCEDURE p(n NUMBER{more}) IS BEGIN {note('n')} END;")
        trigger = unit(f"CREATE TRIGGER g AFTER DELETE ON t BEGIN p({arguments}); END;")
        return NOTES + noting + trigger + job(f"p({arguments}); {action}")

    rows(library_dsn, "CREATE TABLE t (a int)")
    deployed(library_dsn, text("", "1", "DELETE FROM t;"))
    result = deployed(library_dsn, text(", m NUMBER", "1, 2", ""))
    assert "g__trigger() may still call it" in told(result, "on-target")[0]
    rows(library_dsn, "DELETE FROM t")
    assert rows(library_dsn, "TABLE notes") == [("1",)]


@cases("heading", {"a name": "(y NUMBER)", "a default": "(x NUMBER, y NUMBER DEFAULT 0)", "a type": "(x VARCHAR2)"})
def test_views_follow_a_function_whose_parameters_change(library_dsn, heading):
    def text(heading, value):
        made = unit(f"CREATE FUNCTION f{heading} RETURN NUMBER IS BEGIN RETURN {value}; END;")
        return (
            NOTES + made + "CREATE VIEW v AS SELECT f(1) AS a FROM dual;\n" + job("INSERT INTO notes SELECT a FROM v;")
        )

    deployed(library_dsn, text("(x NUMBER)", 1))
    assert not deployed(library_dsn, text(heading, 2)).findings
    assert rows(library_dsn, "SELECT count(*) FROM pg_proc WHERE proname = 'f'") == [(1,)]
    assert (run(library_dsn), done(deployed(library_dsn, text(heading, 2)))) == (["2"], set())


def test_ora2pgs_overload_may_come_later(library_dsn):
    text = NOTES + unit(f"CREATE PROCEDURE p(n NUMBER) IS BEGIN {note('n / 2')} END;") + job("p(7);")
    deployed(library_dsn, text)
    rows(library_dsn, "CREATE PROCEDURE p(n bigint) LANGUAGE sql AS ''")
    assert run(library_dsn) == ["3.5"]
    assert "public.p(bigint), which deploy did not write" in told(deployed(library_dsn, text), "on-target")[0]


def test_a_misspelt_call_prunes_no_job(library_dsn):
    deployed(library_dsn, job() + job(name="K"))
    result = deployed(library_dsn, job() + job(name="K").replace("CREATE_JOB", "CRAETE_JOB"), prune=True)
    assert (done(result), "no call CRAETE_JOB" in told(result, "bad-input")[0]) == (set(), True)


def test_what_is_made_anew_keeps_its_grants_and_its_users(library_dsn):
    def text(name, columns):
        views = f"CREATE VIEW v AS SELECT {columns} FROM dual;\nCREATE VIEW w AS SELECT a FROM v;\n"
        noting = unit(f"CREATE PROCEDURE p({name} NUMBER) IS BEGIN INSERT INTO notes SELECT a + {name} FROM w; END;")
        return NOTES + views + noting + job("p(1);")

    deployed(library_dsn, text("x", "1 AS a, 2 AS b"))
    rows(library_dsn, "REVOKE EXECUTE ON PROCEDURE p FROM PUBLIC; GRANT SELECT ON v TO PUBLIC")
    rows(library_dsn, "ALTER VIEW v SET (security_barrier)")
    deployed(library_dsn, text("y", "2 AS a"))
    public = (
        "SELECT has_function_privilege('public', 'p(numeric)', 'EXECUTE'), has_table_privilege('public', 'v', 'SELECT')"
    )
    assert (rows(library_dsn, public), run(library_dsn)) == ([(False, True)], ["3"])
    assert rows(library_dsn, "SELECT reloptions FROM pg_class WHERE relname = 'v'") == [(["security_barrier=true"],)]


def test_an_index_keeps_the_function_that_it_was_built_with(library_dsn):
    def text(case):
        return NOTES + f"CREATE UNIQUE INDEX i ON notes ({case}(note));\n" + job(note("'Ab'"))

    deployed(library_dsn, text("UPPER"))
    result = deployed(library_dsn, text("LOWER"))
    assert (done(result), "stays as it is" in told(result, "on-target")[0]) == (set(), True)
