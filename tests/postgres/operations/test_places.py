"""Owners whose objects another migration has put in schemas of its own choice, perhaps in Oracle's capitals."""

from datetime import date
from decimal import Decimal

import psycopg
import pytest
from workers import rows, run_due

MIGRATED = """
    CREATE SCHEMA sales CREATE TABLE orders (n bigint PRIMARY KEY) CREATE TABLE "ORDERS" (n bigint);
    CREATE SCHEMA "HR" CREATE TABLE "STAFF" (n bigint PRIMARY KEY) CREATE SEQUENCE "IDS"
        CREATE TABLE "PAY" (n bigint REFERENCES "STAFF");
    CREATE SCHEMA "LOOSE" CREATE TABLE "T" (n bigint);
    CREATE SCHEMA own CREATE TABLE notes (n bigint);
    CREATE SCHEMA billing; COMMENT ON SCHEMA billing IS 'Oracle package';
    CREATE SCHEMA "shop.billing"; COMMENT ON SCHEMA "shop.billing" IS 'Oracle package';
    CREATE MATERIALIZED VIEW "HR"."HEADS" AS SELECT count(*) FROM "HR"."STAFF";
    CALL orajobs.place('SHOP', 'sales'); CALL orajobs.place('HR', 'HR'); CALL orajobs.place('APP', 'own')"""


@pytest.fixture
def migrated(library):
    with library.transaction(force_rollback=True):
        library.execute(MIGRATED)
        yield library


@pytest.mark.parametrize(
    ("written", "owner", "expected"),
    [
        ("SHOP.ORDERS", None, "sales.orders"),
        ("orders", "shop", "sales.orders"),
        ("orders", "sales", "sales.orders"),
        ("shop.absent", None, "sales.absent"),
        ("shop.billing.run", None, '"shop.billing".run'),
        ("hr.staff", None, '"HR"."STAFF"'),
        ("ids", '"HR"', '"HR"."IDS"'),
        ("loose.t", None, '"LOOSE"."T"'),
        ("app.notes", None, "own.notes"),
        ("app.billing.run", None, "billing.run"),
        ("billing.run", None, "billing.run"),
        ("notes", None, "notes"),
        ("other.t", None, "other.t"),
    ],
)
def test_a_computed_name_finds_its_object(migrated, written, owner, expected):
    assert migrated.execute("SELECT orajobs.name(%s, %s)", (written, owner)).fetchall() == [(expected,)]


@pytest.mark.parametrize(
    ("statement", "query", "expected"),
    [
        ("CALL dbms_stats.gather_table_stats('HR', 'STAFF')", "reltuples FROM pg_class WHERE relname = 'STAFF'", [1]),
        ("CALL dbms_stats.gather_table_stats(NULL, 'NOTES')", "reltuples FROM pg_class WHERE relname = 'notes'", [0]),
        ("CALL dbms_mview.refresh('hr.heads')", '* FROM "HR"."HEADS"', [1]),
        ("CALL orajobs.truncate(orajobs.name('hr.staff'))", 'count(*) FROM "HR"."STAFF"', [0]),
        ("CALL orajobs.connect_as('HR')", "nextval(orajobs.name('ids'))", [1]),
        ("CALL orajobs.connect_as('HR')", "table_name FROM orajobs.user_tables", ["HEADS", "PAY", "STAFF"]),
        ("CALL orajobs.connect_as('SHOP')", "DISTINCT table_name FROM orajobs.user_tables", ["ORDERS"]),
        ("SELECT", "DISTINCT owner FROM orajobs.all_tables", ["APP", "HR", "LOOSE", "SHOP"]),
        ("SELECT", "dbms_assert.schema_name('SHOP')", ["SHOP"]),
        ("CALL orajobs.place('SHOP', NULL)", "owner FROM orajobs.places()", ["APP", "HR"]),
        ("CALL orajobs.begin_script('UTC', 'APP')", "current_schemas(false)::text", ["{own,public}"]),
        (
            "CALL orajobs.connect_as('HR'); CALL orajobs.connect_as('SHOP')",
            "current_schemas(false)::text",
            ["{sales,public}"],
        ),
        ("CALL orajobs.connect_as('HR'); CALL orajobs.connect_as('BOB')", "current_schemas(false)::text", ["{public}"]),
    ],
)
def test_the_library_looks_in_an_owners_place(migrated, statement, query, expected):
    migrated.execute(f'INSERT INTO "HR"."STAFF" VALUES (1); {statement}')
    assert [value for (value,) in migrated.execute(f"SELECT {query} ORDER BY 1")] == expected


@pytest.mark.parametrize("name", ["shop.orders", "hr.staff", "notes"])
def test_a_job_cannot_take_the_name_of_a_placed_table(migrated, name):
    with pytest.raises(psycopg.Error, match="already exists"):
        migrated.execute("CALL dbms_scheduler.create_job(%s, 'PLSQL_BLOCK', 'NULL;')", (name,))


def test_runs_find_their_owners_tables_and_routines_whoever_wrote_them(library_dsn):
    rows(
        library_dsn,
        f"""{MIGRATED};
        CREATE TABLE seen (who text, n numeric, flag boolean, day date);
        CREATE PROCEDURE sales.note(n bigint, flag boolean, day date) LANGUAGE sql
        AS $$ INSERT INTO seen VALUES ('procedure', n, flag, day) $$;
        CREATE FUNCTION "HR"."NOTE"(n smallint, flag boolean, day date) RETURNS void LANGUAGE sql
        AS $$ INSERT INTO seen VALUES ('function', n, flag, day) $$;
        CREATE PROCEDURE own.tidy() LANGUAGE sql AS $$ INSERT INTO seen (who) VALUES ('tidy') $$;
        CALL dbms_job.submit(NULL, orajobs.translated('tidy;', orajobs.needing('tidy', 'BEGIN CALL tidy(); END')));
        CALL dbms_scheduler.create_job('shop.block', 'PLSQL_BLOCK', 'INSERT INTO orders VALUES (7);', enabled => true)
        """,
    )
    for job, action, values in (
        ("shop.a", "note", ("2.5", "1", "09-JAN-01")),
        ("b", "hr.note", ("4", "N", "2001-01-10")),
    ):
        rows(library_dsn, "CALL dbms_scheduler.create_job(%s, 'STORED_PROCEDURE', %s, 3)", job, action)
        for position, value in enumerate(values, 1):
            rows(library_dsn, f"CALL dbms_scheduler.set_job_argument_value('{job}', {position}, '{value}')")
        rows(library_dsn, "CALL dbms_scheduler.enable(%s)", job)
    run_due(library_dsn)
    assert rows(library_dsn, "SELECT status, error FROM orajobs.runs") == [("SUCCEEDED", None)] * 4
    assert rows(library_dsn, "TABLE sales.orders") == [(7,)]
    assert rows(library_dsn, "TABLE seen ORDER BY who") == [
        ("function", Decimal(4), False, date(2001, 1, 10)),
        ("procedure", Decimal(3), True, date(2001, 1, 9)),
        ("tidy", None, None, None),
    ]


def test_only_the_installer_changes_a_place(cluster, library_dsn):
    cluster.execute("CREATE ROLE lodger LOGIN")
    lodger = library_dsn.replace("user=app", "user=lodger")
    rows(library_dsn, MIGRATED)
    rows(lodger, "CALL orajobs.place('SHOP', 'sales'); CALL orajobs.place('NOBODY', NULL)")
    with pytest.raises(psycopg.errors.InsufficientPrivilege, match="only it can change the schema of SHOP"):
        rows(lodger, "CALL orajobs.place('SHOP', 'public')")
    assert rows(lodger, "SELECT orajobs.name('shop.orders')") == [("sales.orders",)]
