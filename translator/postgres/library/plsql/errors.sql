-- SQLCODE and SQLERRM: Oracle's numbers and texts for the errors that PostgreSQL raises.

-- An error that has been caught. `context` is PG_EXCEPTION_CONTEXT, where the catcher asked for it.
DO $$ BEGIN
    CREATE TYPE orajobs.failure AS (state text, sqlcode integer, sqlerrm text, context text);
EXCEPTION WHEN duplicate_object THEN NULL;
END $$;

-- A name in an error's text, with the owner of its table or index. Both are given by their places among the quotes.
CREATE OR REPLACE FUNCTION orajobs.owned_name(message text, relation integer, name integer) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN coalesce((
        SELECT s.owner FROM pg_catalog.pg_class c JOIN orajobs.script_schema s ON s.oid = c.relnamespace
        WHERE c.relname = split_part(message, '"', 2 * relation)::name
        ORDER BY s.owner = orajobs.oracle_user() DESC LIMIT 1
    ), orajobs.oracle_user()) || '.' || upper(split_part(message, '"', 2 * name));
END $$;

CREATE OR REPLACE FUNCTION orajobs.null_column(message text) RETURNS text LANGUAGE sql STABLE
RETURN format('("%s"."%s")', replace(orajobs.owned_name(message, 2, 2), '.', '"."'), upper(split_part(message, '"', 2)));

-- A declared exception without a number has a SQLSTATE that begins with V.
-- The context tells a value that is too large for a variable from one that is too large for a column.
CREATE OR REPLACE FUNCTION orajobs.oracle_error(state text, message text, context text DEFAULT NULL) RETURNS text
LANGUAGE sql STABLE
RETURN CASE
    WHEN message ~ '^ORA-\d{5}' THEN message
    WHEN state LIKE 'V%' THEN 'ORA-06510: PL/SQL: unhandled user-defined exception'
    -- That is how ora2pg writes RAISE_APPLICATION_ERROR.
    WHEN state ~ '^45\d{3}$' THEN 'ORA-20' || substr(state, 3) || ': ' || message
    WHEN state = '22001' AND context LIKE 'PL/pgSQL%'
        THEN 'ORA-06502: PL/SQL: numeric or value error: character string buffer too small'
    WHEN state = '22003' AND message LIKE 'integer%' THEN 'ORA-01426: numeric overflow'
    WHEN state = '22003' AND context LIKE 'PL/pgSQL%'
        THEN 'ORA-06502: PL/SQL: numeric or value error: number precision too large'
    WHEN state = '22P02' AND context LIKE 'PL/pgSQL%'
        THEN 'ORA-06502: PL/SQL: numeric or value error: character to number conversion error'
    WHEN state = '22004' AND message LIKE 'cursor variable%' THEN 'ORA-01001: invalid cursor'
    WHEN state = '23502' AND context LIKE 'SQL statement "UPDATE%'
        THEN 'ORA-01407: cannot update ' || orajobs.null_column(message) || ' to NULL'
    WHEN state = '23503' AND message LIKE 'update or delete%'
        THEN 'ORA-02292: integrity constraint (' || orajobs.owned_name(message, 3, 2) || ') violated - child record found'
    WHEN state = '42P01' AND message LIKE 'sequence%' THEN 'ORA-02289: sequence does not exist'
    WHEN state = '42P01' AND message LIKE 'materialized%' THEN 'ORA-12003: materialized view does not exist'
    WHEN state = '42809' AND message ~ 'is not a (table|view)$' THEN 'ORA-00942: table or view does not exist'
    WHEN state = '42704' AND message LIKE 'index%' THEN 'ORA-01418: specified index does not exist'
    WHEN state = '42704' AND message LIKE 'constraint%' THEN 'ORA-02443: Cannot drop constraint - nonexistent constraint'
    WHEN state = '55000' AND message LIKE 'currval%' THEN 'ORA-08002: sequence CURRVAL is not yet defined in this session'
    ELSE CASE state
        WHEN '20000' THEN 'ORA-06592: CASE not found while executing CASE statement'
        WHEN '21000' THEN CASE
            WHEN message LIKE 'MERGE%' THEN 'ORA-30926: unable to get a stable set of rows in the source tables'
            ELSE 'ORA-01427: single-row subquery returns more than one row' END
        WHEN '22001' THEN 'ORA-12899: value too large for column'
        WHEN '22003' THEN 'ORA-01438: value larger than specified precision allowed for this column'
        WHEN '22004' THEN 'ORA-06502: PL/SQL: numeric or value error'
        WHEN '22007' THEN 'ORA-01858: a non-numeric character was found where a numeric was expected'
        WHEN '22008' THEN 'ORA-01841: (full) year must be between -4713 and +9999, and not be 0'
        WHEN '2200H' THEN 'ORA-08004: sequence exceeds MAXVALUE and cannot be instantiated'
        WHEN '22012' THEN 'ORA-01476: divisor is equal to zero'
        WHEN '22015' THEN 'ORA-01873: the leading precision of the interval is too small'
        WHEN '22025' THEN CASE
            WHEN message LIKE 'LIKE%' THEN 'ORA-01424: missing or illegal character following the escape character'
            ELSE 'ORA-01425: escape character must be character string of length 1' END
        WHEN '22P02' THEN 'ORA-01722: invalid number'
        WHEN '23502' THEN 'ORA-01400: cannot insert NULL into ' || orajobs.null_column(message)
        WHEN '23503' THEN 'ORA-02291: integrity constraint (' || orajobs.owned_name(message, 1, 2)
            || ') violated - parent key not found'
        WHEN '23505' THEN 'ORA-00001: unique constraint (' || orajobs.owned_name(message, 1, 1) || ') violated'
        WHEN '23514' THEN 'ORA-02290: check constraint (' || orajobs.owned_name(message, 1, 2) || ') violated'
        WHEN '25006' THEN 'ORA-01456: may not perform insert/delete/update operation inside a READ ONLY transaction'
        WHEN '2BP01' THEN 'ORA-02449: unique/primary keys in table referenced by foreign keys'
        WHEN '2F005' THEN 'ORA-06503: PL/SQL: Function returned without value'
        WHEN '34000' THEN 'ORA-01001: invalid cursor'
        WHEN '3F000' THEN CASE
            WHEN context LIKE 'PL/pgSQL%' THEN 'ORA-06550: ' || message
            ELSE 'ORA-00942: table or view does not exist' END
        WHEN '40001' THEN 'ORA-08177: can''t serialize access for this transaction'
        WHEN '40P01' THEN 'ORA-00060: deadlock detected while waiting for resource'
        WHEN '42501' THEN 'ORA-01031: insufficient privileges'
        WHEN '42601' THEN 'ORA-00900: invalid SQL statement: ' || message
        WHEN '42701' THEN 'ORA-01430: column being added already exists in table'
        WHEN '42703' THEN 'ORA-00904: invalid identifier: ' || message
        WHEN '42710' THEN 'ORA-02264: name already used by an existing constraint'
        WHEN '42883' THEN 'ORA-06550: ' || message
        WHEN '428C9' THEN 'ORA-32795: cannot insert into a generated always identity column'
        WHEN '42P01' THEN 'ORA-00942: table or view does not exist'
        WHEN '42P03' THEN 'ORA-06511: PL/SQL: cursor already open'
        WHEN '42P07' THEN 'ORA-00955: name is already used by an existing object'
        WHEN '55P03' THEN 'ORA-00054: resource busy and acquire with NOWAIT specified or timeout expired'
        WHEN '57014' THEN 'ORA-01013: user requested cancel of current operation'
        WHEN '57P01' THEN 'ORA-00028: your session has been killed'
        WHEN 'P0002' THEN 'ORA-01403: no data found'
        WHEN 'P0003' THEN 'ORA-01422: exact fetch returns more than requested number of rows'
        ELSE 'ORA-00600: ' || message || ' (SQLSTATE ' || state || ')'
    END
END;

-- The positive number under which an error that nobody handled is logged.
CREATE OR REPLACE FUNCTION orajobs.error_number(state text, message text, context text DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN substr(orajobs.oracle_error(state, message, context), 5, 5);
END $$;

CREATE OR REPLACE FUNCTION orajobs.sqlcode(state text, message text, context text DEFAULT NULL) RETURNS integer
LANGUAGE sql STABLE
RETURN CASE
    WHEN state LIKE 'V%' THEN 1
    WHEN state = 'P0002' THEN 100
    ELSE -orajobs.error_number(state, message, context)
END;

CREATE OR REPLACE FUNCTION orajobs.sqlerrm(state text, message text, context text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN CASE WHEN state LIKE 'V%' THEN 'User-Defined Exception' ELSE orajobs.oracle_error(state, message, context) END;
END $$;

-- SQLERRM(code).
CREATE OR REPLACE FUNCTION orajobs.sqlerrm(code numeric) RETURNS text LANGUAGE sql STABLE
RETURN CASE
    WHEN code = 0 THEN 'ORA-0000: normal, successful completion'
    WHEN code = 1 THEN 'User-Defined Exception'
    WHEN code = 100 THEN 'ORA-01403: no data found'
    WHEN code > 0 THEN -code || ': non-ORACLE exception'
    ELSE 'ORA-' || lpad((-code)::text, 5, '0') || ': ' || coalesce(orajobs.error_text(-code), '')
END;

-- What a handler has caught. What Oracle would have allowed, or rejected at compile time, goes on up instead.
CREATE OR REPLACE FUNCTION orajobs.caught(state text, message text, context text DEFAULT NULL) RETURNS orajobs.failure
LANGUAGE plpgsql AS $$
BEGIN
    IF state = '2D000' THEN
        PERFORM orajobs.unsupported('code that was not translated with its caller commits under an exception handler');
    ELSIF state IN ('0A000', '55006') OR state LIKE '54%' OR state LIKE 'XX%' THEN
        PERFORM orajobs.unsupported('PostgreSQL cannot do what Oracle does here: ' || message);
    ELSIF state = '25006' AND message !~ '(INSERT|UPDATE|DELETE|MERGE)' THEN
        PERFORM orajobs.unsupported('PostgreSQL allows less than Oracle in a READ ONLY transaction: ' || message);
    ELSIF state IN ('42702', '42725', '42804', '42846') OR (state = '42883' AND message LIKE 'operator%')
        OR (state IN ('42883', '3F000') AND context LIKE 'PL/pgSQL%' AND context NOT LIKE '%orajobs\_block%') THEN
        PERFORM orajobs.unsupported('what was taken to exist is missing, or has other types: ' || message);
    END IF;
    RETURN (state, orajobs.sqlcode(state, message, context), orajobs.sqlerrm(state, message, context), context);
END $$;

CREATE OR REPLACE PROCEDURE orajobs.reraise(failure orajobs.failure) LANGUAGE plpgsql AS $$
BEGIN
    IF failure.state IS NOT NULL THEN
        RAISE USING ERRCODE = failure.state, MESSAGE = failure.sqlerrm;
    END IF;
END $$;

CREATE OR REPLACE PROCEDURE orajobs.raise_application_error(num numeric, msg text, keeperrorstack boolean DEFAULT false)
LANGUAGE plpgsql AS $$
BEGIN
    IF num BETWEEN -20999 AND -20000 THEN
        PERFORM orajobs.fail(-num::integer, coalesce(left(msg, 2048), ''));
    END IF;
    PERFORM orajobs.fail(21000, format(
        'error number argument to raise_application_error of %s is out of range, must be between -20000 and -20999', num));
END $$;
