"""orajobs.define, resume and retire, with which a deployment changes scheduler objects in place."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import psycopg
import pytest
from psycopg.types.json import Jsonb
from workers import eventually, rows, run_due, worker

DAILY = "start_date => '2100-01-01 02:00 UTC', repeat_interval => 'FREQ=DAILY', enabled => true"
HOLD = "PERFORM pg_advisory_xact_lock(1);"
HELD = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
NEXT = "SELECT state, next_run_date FROM orajobs.jobs"
JOB_1, JOB_2 = "DBMS_JOB$_1", "DBMS_JOB$_2"


def at(hour, day=1, year=2100):
    return datetime(year, 1, day, hour, tzinfo=UTC)


def call(routine, arguments):
    return f"CALL dbms_scheduler.{routine}({arguments})"


def job(options=DAILY, action="NULL;", name="j"):
    return call("create_job", f"'{name}', 'PLSQL_BLOCK', '{action}', {options}")


def numbered(start="'2100-01-01 02:00 UTC'", interval="SYSDATE + 1", what="NULL;", broken=False, number=1):
    return f"""CALL dbms_ijob.submit(job => {number}, luser => 'APP', puser => 'APP', cuser => 'APP', nlsenv => NULL,
        env => NULL, what => '{what}', next_date => {start}, "interval" => '{interval}', broken => {broken})"""


def program(name, action="NULL;"):
    return call("create_program", f"'{name}', 'PLSQL_BLOCK', '{action}', enabled => true")


def chain(steps, *rules):
    """One block, as the translator writes it."""
    calls = [
        call("create_chain", "'c'"),
        *(call("define_chain_step", f"'c', '{step}', '{its_program}'") for step, its_program in steps.items()),
        *(call("define_chain_rule", f"'c', '{condition}', '{action}'") for condition, action in rules),
        call("enable", "'c'"),
    ]
    return f"DO $$ BEGIN {'; '.join(calls)}; END $$;"


class Deployer:
    def __init__(self, connection):
        self.connection = connection

    def __call__(self, query, *parameters):
        cursor = self.connection.execute(query, parameters or None)
        return cursor.fetchall() if cursor.description else None

    def define(self, name, *statements, owner="APP", formerly=None, keeps_start=True):
        self("CALL orajobs.define(%s, %s, %s, %s, %s)", owner, name, list(statements), formerly, keeps_start)

    def resume(self, name, owner="APP", **standing):
        self("CALL orajobs.resume(%s, %s, %s)", owner, name, Jsonb(standing))

    def retire(self, name, owner="APP"):
        self("CALL orajobs.retire(%s, %s)", owner, name)

    @contextmanager
    def refuses(self, message):
        with pytest.raises(psycopg.Error, match=message), self.connection.transaction():
            yield


@pytest.fixture
def db(library):
    """One transaction, as in a deployment."""
    with library.transaction(force_rollback=True):
        yield Deployer(library)


@pytest.fixture
def live(library_dsn):
    """Each call commits, so that jobs can run."""
    with psycopg.connect(library_dsn, autocommit=True) as connection:
        yield Deployer(connection)


@pytest.fixture(scope="module")
def _roles(cluster):
    cluster.execute("CREATE ROLE dora LOGIN; CREATE ROLE deputy LOGIN IN ROLE dora")


@pytest.fixture
def dora(_roles, live, library_dsn):
    with psycopg.connect(library_dsn.replace("user=app", "user=dora"), autocommit=True) as connection:
        yield Deployer(connection)


SET = "CALL dbms_scheduler.set_attribute('j', {})".format
DISABLE = call("disable", "'j'")
LATER = DAILY.replace("DAILY", "DAILY;BYHOUR=5")
OFF = DAILY.replace("true", "false")


@pytest.mark.parametrize(
    ("first", "operator", "second", "columns", "expected"),
    [
        ([job()], SET("'comments', 'mine'"), [job(action="COMMIT;")], "comments, job_action", ("mine", "COMMIT;")),
        ([job()], SET("'job_priority', 1"), [job(), SET("'job_priority', 5")], "job_priority", (5,)),
        ([job(), SET("'max_runs', 3")], SET("'max_failures', 2"), [job()], "max_runs, max_failures", (None, 2)),
        ([job()], SET("'repeat_interval', 'FREQ=DAILY;BYHOUR=9'"), [job(action=";")], "next_run_date", (at(9),)),
        ([job()], SET("'repeat_interval', 'FREQ=DAILY;BYHOUR=9'"), [job(LATER)], "next_run_date", (at(5),)),
        ([job()], DISABLE, [job(LATER)], "state, repeat_interval", ("DISABLED", "FREQ=DAILY;BYHOUR=5")),
        ([job()], "SELECT", [job(OFF)], "state, next_run_date", ("DISABLED", None)),
        ([job(OFF)], "SELECT", [job()], "state, next_run_date", ("SCHEDULED", at(2))),
        ([job(OFF)], call("enable", "'j'"), [job(OFF, ";")], "state, next_run_date", ("SCHEDULED", at(2))),
        ([job()], "SET LOCAL TimeZone = 'Asia/Seoul'; " + DISABLE, [job()], "state", ("DISABLED",)),
        ([job()], "SELECT", [job(f"{DAILY}, end_date => '2001-01-01'")], "next_run_date", (None,)),
    ],
)
def test_a_job_takes_only_what_has_changed_in_its_definition(db, first, operator, second, columns, expected):
    db.define("J", *first)
    db.resume("J", run_count=7)
    identity = db("SELECT id FROM orajobs.object WHERE kind = 'JOB'")
    db(operator)
    db.define("J", *second)
    assert db(f"SELECT {columns} FROM user_scheduler_jobs") == [expected]
    assert db("SELECT id FROM orajobs.object WHERE kind = 'JOB'") == identity
    assert db("SELECT run_count FROM orajobs.jobs") == [(0 if "enable(" in operator else 7,)]


@pytest.mark.parametrize(("keeps_start", "hour"), [(True, 2), (False, 4)])
@pytest.mark.parametrize(("name", "first"), [("J", job()), (JOB_1, numbered())], ids=["scheduler", "numbered"])
def test_a_start_moves_only_if_it_is_written_anew(db, name, first, keeps_start, hour):
    db.define(name, first)
    db.define(name, first.replace("02:00", "04:00"), keeps_start=keeps_start)
    assert db(NEXT) == [("SCHEDULED", at(hour))]


def test_a_numbered_job_is_broken_and_mended_only_by_a_change_of_its_definition(db):
    for broken, what, expected in ((False, "", "N"), (True, "", "Y"), (False, "", "N"), (None, "NULL;", "Y")):
        if broken is None:
            db("CALL dbms_job.broken(1, true)")
        db.define(JOB_1, numbered(broken=bool(broken), what=f"NULL;{what}"))
        next_date = at(2) if expected == "N" else at(0, year=4000)
        assert db("SELECT broken, next_date FROM user_jobs") == [(expected, next_date.replace(tzinfo=None))]


def test_an_operators_interval_is_left_for_the_jobs_own_session_to_evaluate(db):
    db.define("J", job(OFF.replace("2100", "2001")))
    db.resume("J", last_start="2001-01-09 02:00 UTC")
    db(SET("'repeat_interval', 'SYSDATE + 7'"))
    db.define("J", job(DAILY.replace("2100", "2001")))
    assert db("SELECT state, next_run_date <= clock_timestamp() FROM orajobs.jobs") == [("SCHEDULED", True)]


def test_the_draft_leaves_no_log_entry_and_no_event(db):
    listener = "event_condition => '1 = 1', queue_spec => 'scheduler$_event_queue', enabled => true"
    db(job(listener, name="listener"))
    statements = job(), SET("'logging_level', 256"), SET("'raise_events', 511"), DISABLE
    db.define("J", *statements)
    traces = "SELECT (SELECT count(*) FROM orajobs.log), (SELECT count(*) FROM orajobs.delivery)"
    assert db(traces) == [(3, 1)]
    db.define("J", *statements)
    assert db(traces) == [(3, 1)]


def test_a_job_that_was_made_by_hand_is_taken_over(db):
    db(job(f"{OFF}, comments => 'old'"))
    db.define("J", job(LATER))
    assert db("SELECT state, repeat_interval, comments FROM user_scheduler_jobs") == [
        ("DISABLED", "FREQ=DAILY;BYHOUR=5", None)
    ]


def test_arguments_merge_one_by_one(db):
    def with_arguments(*values):
        creating = call("create_job", "'j', 'STORED_PROCEDURE', 'p', 2")
        return creating, *(call("set_job_argument_value", f"'j', {n}, '{v}'") for n, v in enumerate(values, 1))

    db.define("J", *with_arguments("a", "b"))
    db(call("set_job_argument_value", "'j', 1, 'mine'"))
    db.define("J", *with_arguments("a", "c"))
    assert db("SELECT value FROM user_scheduler_job_args ORDER BY argument_position") == [("mine",), ("c",)]


def test_the_users_of_a_redefined_object_stay_enabled_and_follow_it(db):
    def everything(hour):
        calendar = f"start_date => '2100-01-01 00:00 UTC', repeat_interval => 'FREQ=DAILY;BYHOUR={hour}'"
        db.define("K", call("create_job_class", f"'k', log_history => {hour}"), owner="SYS")
        db.define("S", call("create_schedule", f"'s', {calendar}"))
        db.define("P", program("p", f"PERFORM {hour};"))

    everything(2)
    db.define(
        "J", call("create_job", "'j', program_name => 'p', schedule_name => 's', job_class => 'k', enabled => true")
    )
    db.define("W", call("create_window", "'w', NULL, schedule_name => 's', duration => '1 hour'"), owner="SYS")
    everything(0)
    assert db("SELECT state, next_run_date, job_class FROM user_scheduler_jobs") == [("SCHEDULED", at(0), "K")]
    assert db("SELECT next_start_date FROM all_scheduler_windows") == [(at(0),)]
    assert db("SELECT program_action FROM user_scheduler_programs") == [("PERFORM 0;",)]
    assert db("SELECT log_history FROM all_scheduler_job_classes WHERE job_class_name = 'K'") == [(0,)]


def test_memberships_belong_to_the_statements_that_made_them(db):
    def window(name, hours):
        creating = f"'{name}', NULL, repeat_interval => 'FREQ=DAILY', duration => '{hours} hours'"
        db.define(name, call("create_window", creating), owner="SYS")

    constraints = "SELECT object_name, units_used FROM user_scheduler_rsc_constraints"
    db.define("R", call("create_resource", "'r', 2"))
    db.define("J", job(), call("set_resource_constraint", "'j', 'r', 1"))
    db.define("I", call("create_incompatibility", "'i', 'j'"))
    db.define("R", call("create_resource", "'r', 3"))
    assert db(constraints) == [("J", 1)]
    db.define("J", job(), call("set_resource_constraint", "'j', 'r', 3"))
    assert db(constraints) == [("J", 3)]
    db.define("J", job())
    assert db(constraints) == []
    assert db("SELECT object_name FROM user_scheduler_incompat_member") == [("J",)]

    for name in "ABC":
        window(name, 1)
    db.define("G", call("create_group", "'g', 'WINDOW', 'a, b'"), owner="SYS")
    db(call("add_group_member", "'g', 'c'"))
    window("A", 2)
    db.define("G", call("create_group", "'g', 'WINDOW', 'a'"), owner="SYS")
    assert db("SELECT window_name FROM all_scheduler_wingroup_members ORDER BY 1") == [("A",), ("C",)]


def test_a_chain_keeps_an_operators_flags_and_rules_and_takes_the_new_order(db):
    db.define("C", chain({"a": "p", "b": "p"}, ("TRUE", "START a"), ("a COMPLETED", "END")))
    db(call("alter_chain", "'c', 'a', 'PAUSE', true"))
    db(call("define_chain_rule", "'c', 'FALSE', 'END 9', 'mine'"))
    db.define("C", chain({"a": "q", "d": "p"}, ("TRUE", "START a"), ("a FAILED", "END 1"), ("a COMPLETED", "END")))
    steps = "SELECT step_name, program_name, pause FROM user_scheduler_chain_steps ORDER BY 1"
    assert db(steps) == [("A", "Q", "TRUE"), ("D", "P", "FALSE")]
    assert db("SELECT action FROM orajobs.chain_rule ORDER BY id") == [("END 9",), ("START a",), ("END 1",), ("END",)]


def test_oracles_own_objects_are_only_changed(db):
    for hours in (1, 2):
        changing = call("set_attribute", f"'SYS.MONDAY_WINDOW', 'duration', interval '{hours} hours'")
        db.define("MONDAY_WINDOW", changing, owner="SYS")
    db.retire("MONDAY_WINDOW", "SYS")
    assert db("SELECT duration FROM all_scheduler_windows WHERE window_name = 'MONDAY_WINDOW'") == [
        (timedelta(hours=2),)
    ]
    assert db("SELECT bool_and(is_predefined) FROM orajobs.scheduler_objects()") == [(True,)]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (program("j"), "already exists as a job, and must be dropped before it can become a program"),
        (job(name="other"), "does not exist after the statements"),
        (job(DAILY.replace("DAILY", "NEVER")), "ORA-274"),
    ],
)
def test_a_definition_that_does_not_fit_changes_nothing(db, statement, message):
    db.define("J", job())
    with db.refuses(message):
        db.define("J", statement)
    assert db("SELECT job_name, next_run_date FROM orajobs.jobs") == [("J", at(2))]


ONCE = "start_date => '2001-01-01 00:00 UTC', enabled => true"


def test_a_finished_job_runs_again_only_for_a_new_schedule(live, library_dsn):
    def deploy(action, start="2001", **options):
        once = ONCE.replace("2001", start)
        live.define("KEPT", job(f"{once}, auto_drop => false", action, "kept"), **options)
        live.define("GONE", job(once, action, "gone"), **options)
        live.define(JOB_1, numbered(f"'{start}-01-01 00:00 UTC'", "null", action), **options)
        run_due(library_dsn)
        return live("SELECT count(*) FROM orajobs.runs")[0][0]

    assert deploy("NULL;") == 3
    assert deploy("PERFORM 1;") == 3
    live.resume("GONE", run_count=1)
    assert live("SELECT name FROM orajobs.finished_jobs() ORDER BY 1") == [(JOB_1,), ("GONE",)]
    assert deploy("PERFORM 1;", "2100", keeps_start=False) == 3
    assert live(NEXT) == [("SCHEDULED", at(0))] * 3
    for name in ("KEPT", "GONE", JOB_1):
        live.retire(name)
    assert live("TABLE orajobs.baseline") == live(NEXT) == []
    assert live("SELECT count(*) FROM orajobs.runs") == [(3,)]


def test_running_jobs_end_as_they_began_and_then_follow_their_new_definitions(live, library_dsn):
    past, far = "'2001-01-01 00:00 UTC'", "DATE ''2100-01-01'' + 5/24"
    repeating = f"start_date => {past}, enabled => true, repeat_interval => '{{}}'".format
    live("SELECT pg_advisory_lock(1)")
    live.define("J", job(repeating("SYSDATE + 1"), HOLD))
    for number in (1, 3, 4):
        live.define(f"DBMS_JOB$_{number}", numbered(past, what=HOLD, number=number))
    live.define("P", program("p", HOLD))
    live.define("Q", program("q"))
    live.define(
        "C", chain({"a": "p", "b": "q"}, ("TRUE", "START a"), ("a COMPLETED", "START b"), ("b COMPLETED", "END"))
    )
    live.define("CHAINED", call("create_job", "'chained', 'CHAIN', 'c', enabled => true, auto_drop => false"))
    with worker(library_dsn, "--concurrency=5"):
        eventually(library_dsn, HELD, [(5,)])
        with live.connection.transaction():
            live.define("J", job(repeating(far)))
            live.define(JOB_2, numbered(past, far, number=2), formerly=JOB_1)
            live.define("DBMS_JOB$_3", numbered(past, broken=True, number=3))
            live.retire("DBMS_JOB$_4")
            live.define("C", chain({"x": "p"}, ("TRUE", "START x"), ("x COMPLETED", "END")))
            live.retire("Q")
            assert live("SELECT DISTINCT state FROM orajobs.jobs") == [("RUNNING",)]
            live("SELECT pg_advisory_unlock(1)")
        eventually(library_dsn, "SELECT count(*) FROM orajobs.runs WHERE status = 'SUCCEEDED'", [(7,)])
    assert live("SELECT step FROM orajobs.runs WHERE step IS NOT NULL ORDER BY 1") == [("A",), ("B",)]
    assert live("SELECT count(*) FROM orajobs.runs WHERE job_name = %s", JOB_2) == [(1,)]
    assert live("SELECT job_name, state, next_run_date, run_count FROM orajobs.jobs ORDER BY 1") == [
        ("CHAINED", "SUCCEEDED", None, 1),
        (JOB_2, "SCHEDULED", at(5), 1),
        ("DBMS_JOB$_3", "BROKEN", at(0, year=4000), 1),
        ("J", "SCHEDULED", at(5), 1),
    ]


def test_an_object_that_an_open_transaction_has_changed_is_not_queued_for(live, library_dsn):
    live.define("J", job())
    live("SET lock_timeout = '200ms'")
    with psycopg.connect(library_dsn) as other:
        other.execute(SET("'comments', 'mine'"))
        with live.refuses('"APP"."J" cannot be changed now'):
            live.define("J", job(LATER))
    with live.connection.transaction():
        live.define("J", job(LATER))
        assert live("SHOW lock_timeout") == [("200ms",)]
    assert live("SELECT comments, next_run_date FROM user_scheduler_jobs") == [("mine", at(5))]


OLD = DAILY.replace("2100", "2001")
SLOT = at(2, 9, 2001)
RUNNING = {"is_running": True, "next_run": SLOT.isoformat()}


@pytest.mark.parametrize(
    ("name", "statement", "standing", "expected"),
    [
        ("J", job(OLD), {"next_run": SLOT.isoformat()}, [("SCHEDULED", SLOT)]),
        ("J", job(), {"next_run": None, "state": "RUNNING"}, [("SCHEDULED", at(2))]),
        ("J", job(OLD), RUNNING, [("SCHEDULED", at(2, 10, 2001))]),
        ("J", job(OLD), {"is_running": True, "last_start": SLOT.isoformat()}, [("SCHEDULED", at(2, 10, 2001))]),
        ("J", job(OLD), RUNNING | {"last_start": str(SLOT), "next_run": str(at(2))}, [("SCHEDULED", at(2))]),
        ("J", job(ONCE), RUNNING, [("COMPLETED", None)]),
        ("J", job(OFF), {"next_run": SLOT.isoformat(), "state": "BROKEN"}, [("BROKEN", None)]),
        (JOB_1, numbered(), {"next_run": SLOT.isoformat()}, [("SCHEDULED", SLOT)]),
        (JOB_1, numbered(interval="DATE ''2100-01-07''"), RUNNING, [("SCHEDULED", at(0, 7))]),
        (JOB_1, numbered(interval="null"), RUNNING, []),
    ],
)
def test_a_job_resumes_where_oracle_left_it(db, name, statement, standing, expected):
    db.define(name, statement)
    db.resume(name, **standing)
    assert db(NEXT) == expected
    db.define(name, statement)
    assert db(NEXT) == expected


def test_the_views_show_the_standing(db):
    db.define("J", job(), SET("'max_runs', 2"))
    db.define(JOB_1, numbered())
    db.resume("J", run_count=9, failure_count=3, max_runs=10, last_start=SLOT.isoformat(), last_duration=1.5)
    db.resume(JOB_1, failures_in_a_row=4, total_time=61, last_start=SLOT.isoformat())
    shown = "run_count, failure_count, max_runs, last_start_date, last_run_duration"
    assert db(f"SELECT {shown} FROM user_scheduler_jobs WHERE job_name = 'J'") == [
        (9, 3, 10, SLOT, timedelta(seconds=1.5))
    ]
    assert db("SELECT failures, total_time, last_date FROM user_jobs") == [(4, 61, SLOT.replace(tzinfo=None))]
    with db.refuses("invalid value"):
        db.resume("J", run_count=-1)
    with db.refuses("unknown job"):
        db.resume("NOTHING")


def test_a_missed_slot_runs_once_and_the_runs_that_were_left_are_left(live, library_dsn):
    live.define("J", job(f"{OLD}, auto_drop => false"), SET("'max_runs', 1"))
    live.define("K", job(OLD, name="k"))
    live.define(JOB_1, numbered())
    for _ in range(2):
        live.resume("J", next_run=SLOT.isoformat(), max_runs=10)
        live.resume("K", next_run=SLOT.isoformat())
        live.resume(JOB_1, next_run=SLOT.isoformat())
        run_due(library_dsn)
        assert live("SELECT requested FROM orajobs.runs") == [(SLOT,)] * 3
    states = live("SELECT state, next_run_date > now() FROM orajobs.jobs ORDER BY job_name")
    assert states == [("SCHEDULED", True), ("COMPLETED", None), ("SCHEDULED", True)]


def test_an_object_is_retired_once_nothing_needs_it(db):
    names = "SELECT name FROM orajobs.scheduler_objects() WHERE NOT is_predefined ORDER BY 1"
    db.define("P", program("p"))
    db.define("R", call("create_resource", "'r', 1"))
    db.define("J", call("create_job", "'j', program_name => 'p'"), call("set_resource_constraint", "'j', 'r', 1"))
    for name in ("P", "R", "ABSENT", "J"):
        db.retire(name)
    assert db(names) == [("P",), ("R",)]
    for name in ("P", "R"):
        db.retire(name)
    assert db(names) == []


def test_a_removed_job_of_the_o2_profile_can_be_defined_again(db):
    db("CALL orajobs.configure('profile', 'o2')")
    db.define(JOB_1, numbered())
    db.retire(JOB_1)
    assert db(NEXT) == []
    db.define(JOB_1, numbered())
    assert db(NEXT) == [("SCHEDULED", at(2))]


def test_another_role_deploys_only_its_own(live, dora):
    live.define("J", job())
    live.define(JOB_1, numbered())
    live.define("S", call("create_schedule", "'s', repeat_interval => 'FREQ=DAILY'"))
    with dora.refuses("needs CREATE JOB"):
        dora.define("J", job(), owner="DORA")
    live("CALL orajobs.grant('CREATE JOB', 'dora')")
    dora.define("J", job(), owner="DORA")
    dora.define("J", job(LATER), owner="DORA")
    dora.resume("J", "DORA", run_count=3)
    with dora.refuses("needs CREATE ANY JOB"):
        dora.define("J", job(LATER, name="app.j"))
    with dora.refuses("unknown job"):
        dora.resume("J", run_count=3)
    with dora.refuses("insufficient privileges"):
        dora.retire("S")
    dora.retire("J")
    assert live("SELECT owner, next_run_date, run_count FROM orajobs.jobs WHERE job_name = 'J' ORDER BY 1") == [
        ("APP", at(2), 0),
        ("DORA", at(5), 3),
    ]
    assert dora("SELECT * FROM orajobs.scheduler_objects() WHERE NOT is_predefined ORDER BY name") == [
        ("JOB", None, JOB_1, 1, None, None, False, False, False, True),
        ("JOB", "DORA", "J", None, True, False, False, True, False, True),
        ("SCHEDULE", "APP", "S", None, False, False, False, False, False, True),
    ]

    dora(SET("'repeat_interval', 'SYSDATE + 1'"))
    with live.refuses("only role dora may evaluate the interval"):
        live.resume("J", "DORA", is_running=True)


def test_the_ledger_keeps_each_roles_entries_for_it(live, dora, library_dsn):
    def enter(dsn, **entries):
        listed = [{"kind": "routine", "name": name, "entry": entry} for name, entry in entries.items()]
        rows(dsn, "CALL orajobs.enter(%s)", Jsonb(listed))

    hers, deputys = (library_dsn.replace("user=app", f"user={name}") for name in ("dora", "deputy"))
    enter(library_dsn, a={"n": 1}, b=1, c=None)
    with pytest.raises(psycopg.Error, match="needs CREATE JOB"):
        enter(hers, d=1)
    live("CALL orajobs.grant('CREATE JOB', 'dora'); CALL orajobs.grant('CREATE JOB', 'deputy')")
    enter(hers, d=1)
    enter(deputys, d=2)
    for entry in (2, None):
        with pytest.raises(psycopg.Error, match="role app deployed the routine a"):
            enter(hers, a=entry)
    enter(library_dsn, a={"n": 2}, b=None)
    assert dora("SELECT name, entry, is_mine FROM orajobs.ledger() ORDER BY 1") == [
        ("a", {"n": 2}, False),
        ("d", 2, True),
    ]
