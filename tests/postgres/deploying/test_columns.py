"""Jobs on tables that someone else has migrated. The expected values follow from Oracle's types in the input."""

import psycopg
import pytest
from applications import NOTES, cases, job, note, procedure, unit
from deployments import deployed, dump, notes_of, run, told
from workers import rows

import orajobs


def each_row(value, source="t"):
    return f"INSERT INTO notes SELECT {value} FROM {source};"


PAIR = "CREATE TABLE t (a NUMBER(4), b NUMBER(9));\n"
SEVEN_AND_TWO = "CREATE TABLE t (a smallint, b integer); INSERT INTO t VALUES (7, 2)"
WORDS = """CREATE TABLE t (s varchar(9) COLLATE "und-x-icu"); INSERT INTO t VALUES ('a'), ('B')"""
NAMING = "SELECT MAX('T') INTO name FROM dual;"
GUID = "'00112233445566778899AABBCCDDEEFF'"

EFFECTS = {
    "integers divide": (SEVEN_AND_TWO, PAIR + job(each_row("a / b")), ["3.5"]),
    "the input lacks the table": (SEVEN_AND_TWO, job(each_row("a / b || ' ' || MOD(a, b)")), ["3.5 1"]),
    "integers do not overflow": (
        "CREATE TABLE t (a smallint, b integer); INSERT INTO t VALUES (9999, 999999999)",
        PAIR + job(each_row("a * a + b * b")),
        [str(9999**2 + 999999999**2)],
    ),
    "aggregates": (
        SEVEN_AND_TWO + ", (8, 2)",
        PAIR
        + job(each_row("SUM(a) / COUNT(*) || ' ' || MAX(a) / MIN(b) || ' ' || b / 4", "t GROUP BY b HAVING b = 2")),
        ["7.5 4 .5"],
    ),
    "grouping": (
        SEVEN_AND_TWO,
        PAIR + job(each_row("GROUPING(b) || ':' || b / 4", "t GROUP BY ROLLUP(b)")),
        ["0:.5", "1:"],
    ),
    "records": (
        SEVEN_AND_TWO,
        PAIR
        + procedure(
            "p",
            f"SELECT * INTO r FROM t; {note('r.a / r.b')} FOR x IN (SELECT a,"
            f" b FROM t) LOOP {note('x.b / 8')} END LOOP;"
            " r.a := 1; INSERT INTO t VALUES r; UPDATE t SET b = 4 WHERE a = 1 RETURNING a / b INTO n;"
            f" {note('n + 1')}",
            "r t%ROWTYPE;",
        )
        + job("p;"),
        [".25", "1.25", "3.5"],
    ),
    "filters with fractions": (
        SEVEN_AND_TWO,
        PAIR
        + procedure(
            "p",
            "n := 6.5;"
            + each_row("'above'", "t WHERE a > n AND n < a AND a BETWEEN n AND n + 1 AND b IN (1.5, 2) AND a < 1e30")
            + each_row("'equal'", "t WHERE a = n OR a = n + 0.4 OR a <= n")
            + each_row("'not equal'", "t WHERE NOT (a = n) AND a <> n"),
        )
        + job("p;"),
        ["above", "not equal"],
    ),
    "floats": (
        "CREATE TABLE t (a real, b double precision); INSERT INTO t VALUES (0.1, 0.2)",
        "CREATE TABLE t (a NUMBER(6,2), b NUMBER(12,2));\n"
        + job(each_row("a + b", "t WHERE a = 0.1") + "UPDATE t SET b = 2 / 3;" + each_row("ROUND(b * 3, 4)")),
        [".3", "2.01"],
    ),
    "a bare NUMBER in a double": (
        "CREATE TABLE t (a double precision); INSERT INTO t VALUES (1234567890123456)",
        "CREATE TABLE t (a NUMBER);\n"
        + job(each_row("a + 1") + "UPDATE t SET a = 1 / 3;" + each_row("ROUND(a, 2)", "t WHERE a = 1 / 3")),
        [".33", "1234567890123457"],
    ),
    "a computed name beside the target's defaults": (
        "CREATE TABLE t (a smallint DEFAULT 7, b integer)",
        procedure(
            "p",
            "INSERT INTO t (b) VALUES (2); EXECUTE IMMEDIATE 'SELECT a FROM ' || LOWER(USER) || name INTO n;"
            + note("n"),
            "name VARCHAR2(9) := '.t';",
        )
        + job("p;"),
        ["7"],
    ),
    "a whole column rounds as on Oracle": (
        SEVEN_AND_TWO,
        PAIR + job("UPDATE t SET a = 5 / 2;" + each_row("a")),
        ["3"],
    ),
    "Oracle's precision holds": (
        SEVEN_AND_TWO,
        PAIR
        + job(
            f"UPDATE t SET a = 10000; EXCEPTION WHEN OTHERS THEN DECLARE n NUMBER := SQLCODE; BEGIN {note('n')} END;"
        ),
        ["-1438"],
    ),
    "uuid": (
        "CREATE TABLE t (id uuid PRIMARY KEY, code uuid)",
        "CREATE TABLE t (id RAW(16) DEFAULT SYS_GUID(), code VARCHAR2(32));\n"
        + job(
            f"INSERT INTO t (id) VALUES (SYS_GUID()); INSERT INTO t (code) VALUES ({GUID});"
            f"INSERT INTO t (id) VALUES (HEXTORAW({GUID}));"
            + each_row("COUNT(DISTINCT id) || ' ' || MIN(LENGTH(RAWTOHEX(id))) || ' ' || MAX(code)")
            + each_row("RAWTOHEX(id)", f"t WHERE id = HEXTORAW({GUID}) OR id = HEXTORAW('AB')")
        ),
        [GUID[1:-1], f"3 32 {GUID[1:-1]}"],
    ),
    "uuid that the input lacks": (
        "CREATE TABLE t (id uuid)",
        job("INSERT INTO t VALUES (SYS_GUID());" + each_row("LENGTH(RAWTOHEX(id))")),
        ["32"],
    ),
    "booleans": (
        "CREATE TABLE t (n boolean, c boolean); INSERT INTO t VALUES (true, false), (false, NULL)",
        "CREATE TABLE t (n NUMBER(1), c CHAR(1) CHECK (c IN ('T', 'F')));\n"
        + job("UPDATE t SET c = 'T', n = 1 - n WHERE n = 0;" + each_row("n + 1 || c") + each_row("SUM(n)")),
        ["2", "2F", "2T"],
    ),
    "booleans that the input lacks": (
        "CREATE TABLE t (paid boolean, sent boolean); INSERT INTO t VALUES (true, false)",
        job("UPDATE t SET sent = 1 WHERE paid = 'Y';" + each_row("paid || sent")),
        ["Y1"],
    ),
    "dates": (
        "CREATE TABLE t (d date, z timestamptz); INSERT INTO t VALUES ('2025-07-01', '2025-07-01 10:00+00')",
        "CREATE TABLE t (d DATE, z DATE);\n"
        + job(
            "UPDATE t SET d = d + 1, z = z + 1 / 24 WHERE z > d;"
            + each_row("TO_CHAR(z, 'HH24') || ' ' || (d - z) * 24")
        ),
        ["13 11"],
    ),
    "char(1)": (
        "CREATE TABLE t (c char(1)); INSERT INTO t VALUES ('N'), (' ')",
        "CREATE TABLE t (c CHAR(1));\n" + job("UPDATE t SET c = 'Y' WHERE c = 'N';" + each_row("'<' || c || '>'")),
        ["< >", "<Y>"],
    ),
    "enums and json": (
        "CREATE TYPE mood AS ENUM ('B', 'A'); CREATE DOMAIN id AS bigint; CREATE TABLE t (a id, m mood, j json)",
        "CREATE TABLE t (a NUMBER, m VARCHAR2(1), j CLOB);\n"
        + job("INSERT INTO t SELECT 1, UPPER('a'), '{}' FROM dual;" + each_row("a / 2 || m || j", "t WHERE m < 'B'")),
        [".5A{}"],
    ),
    "defaults that were not copied": (
        "CREATE TABLE t (a bigint, state text, made timestamp DEFAULT '2000-01-01')",
        "CREATE TABLE t (a NUMBER, state VARCHAR2(3) DEFAULT 'NEW', made DATE DEFAULT SYSDATE);\n"
        + job(
            "INSERT INTO t (a) VALUES (1); INSERT INTO t (a) SELECT 2 FROM dual;"
            + each_row("state", "t WHERE made > SYSDATE - 1")
        ),
        ["NEW", "NEW"],
    ),
    "the target's own identity": (
        "CREATE TABLE t (id bigint GENERATED ALWAYS AS IDENTITY (START 50), a bigint)",
        "CREATE TABLE t (id NUMBER GENERATED ALWAYS AS IDENTITY, a NUMBER);\n"
        + job("INSERT INTO t (a) VALUES (1);" + each_row("id")),
        ["50"],
    ),
    "columns in another order, and one more": (
        "CREATE TABLE t (extra text DEFAULT 'x', b integer, a smallint)",
        PAIR + job("INSERT INTO t VALUES (7, 2); INSERT INTO t SELECT * FROM t;" + each_row("a / b || extra")),
        ["3.5x", "3.5x"],
    ),
    "a column that has grown": (
        "CREATE TABLE t (s varchar(10))",
        "CREATE TABLE t (s VARCHAR2(2));\n" + job("INSERT INTO t VALUES ('longer');" + each_row("s")),
        ["longer"],
    ),
    "capitals": (
        'CREATE SCHEMA "APP"; CREATE TABLE "APP"."T" ("A" smallint PRIMARY KEY, "B" integer);'
        ' CREATE SEQUENCE "APP"."S" START 7;'
        "CREATE TABLE notes (note text)",
        "CREATE TABLE t (a NUMBER(4) PRIMARY KEY, b NUMBER(9));\nCREATE SEQUENCE s;\n"
        + job(
            "INSERT INTO t VALUES (s.NEXTVAL, 1); FOR r IN (SELECT ROWID AS id FROM t)"
            " LOOP UPDATE t SET b = b + 1 WHERE ROWID = r.id;"
            " END LOOP; MERGE INTO t USING (SELECT a FROM t) u ON (t.a = u.a) WHEN MATCHED THEN UPDATE SET b = b * 2;"
            + each_row("a / b", "(SELECT DISTINCT a, b FROM t ORDER BY a)")
            + "EXECUTE IMMEDIATE 'TRUNCATE TABLE t'; DBMS_STATS.GATHER_TABLE_STATS('APP', 'T');"
        ),
        ["1.75"],
    ),
    "a trigger": (
        'CREATE TABLE t ("A" smallint, b boolean, id uuid)',
        "CREATE TABLE t (a NUMBER(4), b NUMBER(1), id RAW(16));\n"
        + unit(
            "CREATE TRIGGER halves BEFORE INSERT OR UPDATE OF a ON t FOR EACH ROW BEGIN"
            f" :NEW.b := 1; SELECT SYS_GUID() INTO :NEW.id FROM dual; {note(':NEW.a / 2 + :NEW.b')} END;"
        )
        + job("INSERT INTO t (a) VALUES (7);" + each_row("b + LENGTH(RAWTOHEX(id))")),
        ["33", "4.5"],
    ),
    "a view": (
        SEVEN_AND_TWO + "; CREATE VIEW v AS SELECT a + 2 AS a, b FROM t",
        PAIR
        + "CREATE VIEW v AS SELECT a, b FROM t;\nCREATE VIEW w AS SELECT a / b AS c FROM v;\n"
        + job(each_row("c", "w")),
        ["4.5"],
    ),
    "a computed name": (
        SEVEN_AND_TWO,
        procedure(
            "p", f"{NAMING} EXECUTE IMMEDIATE 'SELECT a / b FROM ' || name INTO n;" + note("n"), "name VARCHAR2(9);"
        )
        + job("p;"),
        ["3.5"],
    ),
    "text sorts by code point": (
        """CREATE TABLE t (s text COLLATE "en-x-icu"); INSERT INTO t VALUES ('a'), ('B')""",
        job(
            each_row("MIN(s) || MAX(s) || LISTAGG(s) WITHIN GROUP (ORDER BY s)")
            + each_row("s || '<' || LEAST(s, 'a')", "t WHERE s < 'a'")
            + each_row("s", "(SELECT DISTINCT s FROM t ORDER BY s) WHERE ROWNUM = 1")
            + each_row("s || 'u'", "(SELECT s FROM t UNION SELECT 'c' FROM dual ORDER BY 1) WHERE ROWNUM = 1")
        ),
        ["B", "B<B", "BaBa", "Bu"],
    ),
    "a collation in groups and lists": (
        WORDS,
        job(
            each_row("LISTAGG(DISTINCT s, ',') WITHIN GROUP (ORDER BY s)")
            + each_row("MAX(u)", "(SELECT LOWER(s) AS u FROM t GROUP BY ROLLUP (LOWER(s)) ORDER BY LOWER(s))")
        ),
        ["B,a", "b"],
    ),
    "a collation in a recursive query": (
        WORDS,
        job(
            "INSERT INTO notes WITH r (p, n) AS (SELECT CAST('x' AS VARCHAR2(9)), 0 FROM dual"
            " UNION ALL SELECT p || s, n + 1 FROM r, t WHERE n = 0) SELECT MAX(p) FROM r;"
        ),
        ["xa"],
    ),
    "a range of integers": (
        SEVEN_AND_TWO + ", (9, 3)",
        PAIR + job(each_row("SUM(b) OVER (ORDER BY a RANGE BETWEEN 2.5 PRECEDING AND CURRENT ROW)")),
        ["2", "5"],
    ),
    "each table's own letters for a boolean": (
        "CREATE TABLE t (f boolean); CREATE TABLE u (f boolean); INSERT INTO t VALUES (TRUE); INSERT INTO u TABLE t",
        "CREATE TABLE t (f CHAR(1) CHECK (f IN ('Y', 'N')));\nCREATE TABLE u (f CHAR(1) CHECK (f IN ('T', 'F')));\n"
        + job(each_row("t.f || u.f", "t, u WHERE t.f = 'Y' AND u.f = 'T'")),
        ["YT"],
    ),
    "text in a uuid is found again": (
        "CREATE TABLE t (g uuid)",
        "CREATE TABLE t (g VARCHAR2(32));\n"
        + job(f"INSERT INTO t VALUES (LOWER({GUID}));" + each_row("COUNT(*)", f"t WHERE g = LOWER({GUID})")),
        ["1"],
    ),
    "json is grouped": (
        "CREATE TABLE t (j json); INSERT INTO t VALUES ('{}'), ('{}')",
        "CREATE TABLE t (j VARCHAR2(9));\n" + job(each_row("j || COUNT(*)", "t GROUP BY j")),
        ["{}2"],
    ),
    "an identity stands for NULL": (
        "CREATE TABLE t (a bigint GENERATED BY DEFAULT AS IDENTITY)",
        "CREATE TABLE t (a NUMBER GENERATED BY DEFAULT ON NULL AS IDENTITY);\n"
        + job("INSERT INTO t VALUES (NULL);" + each_row("a")),
        ["1"],
    ),
    "an index whose name is taken": (
        "CREATE TABLE other (a int); CREATE INDEX i ON other (a)",
        "CREATE INDEX i ON notes (note);\n" + job(note(1)),
        ["1"],
    ),
    "a name that PostgreSQL has cut": (
        f"CREATE TABLE {'t' * 63} (a int); INSERT INTO {'t' * 63} VALUES (7)",
        f"CREATE TABLE {'t' * 70} (a NUMBER(4));\n" + job(each_row("a", "t" * 70)),
        ["7"],
    ),
    "CREATE TABLE AS from the target's rows": (
        SEVEN_AND_TWO,
        "CREATE TABLE halves AS SELECT a / b AS c FROM t;\n" + job(each_row("c", "halves")),
        ["3.5"],
    ),
    "imitations of Oracle's own views": (
        "CREATE VIEW dual AS SELECT 'Z'::text AS dummy",
        job(each_row("dummy || job_name", "dual, user_scheduler_jobs")),
        ["XJ"],
    ),
    "a temporary table": (
        "CREATE TABLE t (a smallint, b integer)",
        "CREATE GLOBAL TEMPORARY TABLE t (a NUMBER(4), b NUMBER(9));\n"
        + job("INSERT INTO t VALUES (7, 2);" + each_row("a / b")),
        ["3.5"],
    ),
    "a materialized view that the input lacks": (
        SEVEN_AND_TWO + "; CREATE MATERIALIZED VIEW m AS SELECT a, b FROM t WITH NO DATA",
        job("DBMS_MVIEW.REFRESH('M');" + each_row("a / b", "m")),
        ["3.5"],
    ),
}


@cases("target, text, expected", EFFECTS)
def test_a_job_has_oracles_effects(library_dsn, target, text, expected):
    assert notes_of(library_dsn, target, text) == expected


MISFITS = {
    "absent": ("a smallint", PAIR, "UPDATE t SET b = 1;", "has no column B"),
    "another kind": ("a text, b integer", PAIR, each_row("a + 1"), r"t\.a is text, which cannot hold"),
    "a quotient": (
        "a bigint",
        "CREATE TABLE t (a NUMBER);\n",
        "UPDATE t SET a = a / 2;",
        r"t\.a is bigint, which would round",
    ),
    "fewer decimals": ("a numeric(9,1)", "CREATE TABLE t (a NUMBER(9,2));\n", "UPDATE t SET a = 0.25;", "would round"),
    "shorter": (
        "s varchar(2)",
        "CREATE TABLE t (s VARCHAR2(9));\n",
        "UPDATE t SET s = 'abc';",
        "shorter than on Oracle",
    ),
    "no time": ("d date", "CREATE TABLE t (d DATE);\n", "UPDATE t SET d = SYSDATE;", "lose the time of day"),
    "generated": ("a int GENERATED ALWAYS AS IDENTITY, b int", PAIR, "INSERT INTO t VALUES (1, 2);", "is generated"),
    "not generated": ("a int, b int", "CREATE TABLE t (a NUMBER(4), b AS (a + 1));\n", each_row("b"), "not computed"),
    "a constraint": (
        "a int PRIMARY KEY",
        "CREATE TABLE t (a NUMBER(4) CONSTRAINT t_pk PRIMARY KEY);\n",
        "EXECUTE IMMEDIATE 'ALTER TABLE t DISABLE CONSTRAINT t_pk';",
        "constraint T_PK, which the target's public.t lacks",
    ),
    "a table for a view": (
        "a int",
        "CREATE MATERIALIZED VIEW t AS SELECT 1 AS a FROM dual;\n",
        "DBMS_MVIEW.REFRESH('T');",
        "public.t is a table",
    ),
    "demanded": ("a int, b int, c int NOT NULL", PAIR, "INSERT INTO t VALUES (1, 2);", "column C .* has no default"),
}


@cases("columns, table, action, message", MISFITS)
def test_a_column_that_does_not_fit_is_named_and_nothing_changes(empty_dsn, columns, table, action, message):
    rows(empty_dsn, f"CREATE TABLE t ({columns})")
    before, text = dump(empty_dsn), NOTES + table + job(action) + job(name="FINE")
    with pytest.raises(orajobs.InputError, match=f"(?s)Nothing was changed.*{message}"):
        deployed(empty_dsn, text)
    assert dump(empty_dsn) == before
    verdicts = {each.name: each.verdict for each in orajobs.inspect(text=text, postgres=empty_dsn).jobs}
    assert verdicts == {"J": "needs-person", "FINE": "clean"}


@cases(
    "column, oracle, value",
    {"a fraction": ("bigint", "NUMBER", "3.5"), "a flag": ("boolean", "NUMBER(1)", "2")},
)
def test_a_value_that_turns_out_not_to_fit_fails_past_any_handler(library_dsn, column, oracle, value):
    text = f"CREATE TABLE t (a {oracle});\n" + procedure(
        "p", f"n := {value}; INSERT INTO t VALUES (n); EXCEPTION WHEN OTHERS THEN NULL;"
    )
    with pytest.raises(psycopg.Error, match=rf"public\.t\.a cannot hold '?{value}"):
        notes_of(library_dsn, f"CREATE TABLE t (a {column})", text + job("p;"))


def test_what_the_input_does_not_settle_is_a_warning(library_dsn):
    rows(library_dsn, "CREATE TABLE t (made timestamp, unused timestamp, flag boolean, share real)")
    result = deployed(library_dsn, NOTES + job(each_row("made || flag") + "UPDATE t SET share = 1 / 3;"))
    assert [message.split()[2] for message in told(result, "approximation")] == [
        f"public.t.{name}" for name in ("made", "flag", "share")
    ]


@cases(
    "target, action",
    {
        "ROWID in partitions": (
            "CREATE TABLE t (a int) PARTITION BY RANGE (a)",
            "FOR r IN (SELECT ROWID AS place FROM t) LOOP DELETE FROM t WHERE ROWID = r.place; END LOOP;",
        ),
        "MERGE into a view": (
            "CREATE TABLE u (a int); CREATE VIEW t AS TABLE u",
            "MERGE INTO t USING dual ON (a = 1) WHEN NOT MATCHED THEN INSERT VALUES (1);",
        ),
    },
)
def test_what_the_targets_kind_of_table_cannot_do_needs_a_person(empty_dsn, target, action):
    rows(empty_dsn, target)
    assert orajobs.inspect(text=job(action), postgres=empty_dsn).jobs[0].verdict == "needs-person"


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "-03:30", "US/Eastern"])
def test_the_targets_own_defaults_read_the_oracle_servers_clock(empty_dsn, zone):
    text = job("INSERT INTO t (a) VALUES (1);" + each_row("ROUND((made - SYSDATE) * 24 * 6)"))
    assert notes_of(empty_dsn, "CREATE TABLE t (a int, made timestamp DEFAULT now())", text, zone=zone) == ["0"]


@cases(
    "columns, statement, verdict",
    {
        "capitals": ('"A" numeric', "DELETE FROM ' || name || ' WHERE a = 1", "needs-person"),
        "a fraction": ("a bigint", "INSERT INTO ' || name || ' VALUES (2.5)", "needs-person"),
        "neither": ("a bigint", "DELETE FROM ' || name || ' WHERE a = 1", "warnings"),
    },
)
def test_sql_whose_table_is_computed_is_not_converted(empty_dsn, columns, statement, verdict):
    rows(empty_dsn, f"CREATE TABLE t ({columns})")
    running = procedure("p", f"{NAMING} EXECUTE IMMEDIATE '{statement}';", "name VARCHAR2(9);")
    text = "CREATE TABLE t (a NUMBER);\n" + running + job("p;")
    assert orajobs.inspect(text=text, postgres=empty_dsn).jobs[0].verdict == verdict


def test_the_targets_indexes_serve_filters(library_dsn):
    target = """CREATE TABLE t (a bigint PRIMARY KEY, id uuid UNIQUE);
        INSERT INTO t SELECT n, md5(n::text)::uuid FROM generate_series(1, 20000) AS n; ANALYZE t;
        CREATE FUNCTION scans() RETURNS bigint LANGUAGE sql RETURN pg_stat_get_xact_numscans('t'::regclass)"""
    looking = (
        "n := scans; SELECT id INTO g FROM t WHERE a = k; SELECT a INTO k FROM t WHERE id = g;"
        f"DELETE FROM t WHERE a < k; SELECT MAX(a) INTO k FROM t; {note('scans - n || chr(32) || k')}"
    )
    text = "CREATE TABLE t (a NUMBER, id RAW(16));\n" + procedure("p", looking, "k NUMBER := 5; g RAW(16);") + job("p;")
    assert notes_of(library_dsn, target, text) == ["0 20000"]


PLACES = {
    "the owner's schema": ("CREATE SCHEMA hr; CREATE TABLE hr.t (a int)", {"user": "HR"}, "hr"),
    "the search path": ("CREATE SCHEMA hr; CREATE TABLE t (a int)", {"user": "HR"}, "public"),
    "the owner's before the search path": (
        "CREATE SCHEMA hr; CREATE TABLE hr.t (a int); CREATE TABLE t (a int)",
        {"user": "HR"},
        "hr",
    ),
    "--schema": (
        'CREATE SCHEMA "Sales"; CREATE TABLE "Sales".t (a int); CREATE TABLE t (a int)',
        {"schema": "app=sales"},
        '"Sales"',
    ),
}


@cases("target, options, schema", PLACES)
def test_tables_are_found_where_tools_put_them(empty_dsn, target, options, schema):
    rows(empty_dsn, target)
    text = "CREATE TABLE t (a NUMBER);\n" + procedure("p", "INSERT INTO t VALUES (1);")
    text += unit("BEGIN DBMS_SCHEDULER.CREATE_JOB('J', 'STORED_PROCEDURE', 'p', repeat_interval => 'FREQ=DAILY'); END;")
    assert deployed(empty_dsn, text, **options).ok
    rows(empty_dsn, "CALL dbms_scheduler.run_job('J')")
    assert rows(empty_dsn, f"SELECT a FROM {schema}.t") == [(1,)]
    assert not deployed(empty_dsn, text, zone=None).applied


def test_another_owners_table_is_found_in_its_schema(library_dsn):
    target = "CREATE SCHEMA hr; CREATE TABLE hr.t (a int); INSERT INTO hr.t VALUES (7); CREATE TABLE t (a text)"
    assert notes_of(library_dsn, target, job(each_row("a / 2", "hr.t"))) == ["3.5"]


def test_a_table_in_an_unexpected_schema_is_not_created_again(empty_dsn):
    rows(empty_dsn, "CREATE SCHEMA legacy; CREATE TABLE legacy.notes (note text)")
    with pytest.raises(orajobs.InputError, match="--schema APP=legacy"):
        deployed(empty_dsn, NOTES + job(note("1")))
    with pytest.raises(orajobs.InputError, match="no schema lagacy"):
        deployed(empty_dsn, NOTES + job(note("1")), schema={"APP": "lagacy"})
    deployed(empty_dsn, NOTES + job(note("1")), schema={"APP": "public"})
    assert run(empty_dsn) == ["1"]


def test_inspect_counts_what_the_target_has_as_present(empty_dsn):
    text = job("DELETE FROM t; p(s.NEXTVAL);")
    rows(empty_dsn, "CREATE TABLE t (a int); CREATE SEQUENCE s; CREATE PROCEDURE p(a bigint) LANGUAGE sql AS ''")
    before = dump(empty_dsn)
    assert orajobs.inspect(text=text).jobs[0].verdict == "needs-input"
    assert orajobs.inspect(text=text, postgres=empty_dsn).jobs[0].verdict == "clean"
    assert dump(empty_dsn) == before
