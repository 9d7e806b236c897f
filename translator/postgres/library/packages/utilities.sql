-- DBMS_UTILITY, DBMS_ASSERT and DBMS_STATS.

CREATE SCHEMA IF NOT EXISTS dbms_utility;

-- Hundredths of a second; Oracle's origin is arbitrary.
CREATE OR REPLACE FUNCTION dbms_utility.get_time() RETURNS numeric LANGUAGE sql
RETURN round(extract(epoch FROM orajobs.now()) * 100);

-- The scripts' own routines in one of PostgreSQL's contexts, innermost first. An anonymous block has no name.
-- The lines are those of the translation.
CREATE OR REPLACE FUNCTION orajobs.frames(context text)
RETURNS TABLE (depth bigint, kind text, unit text, member text, line text) LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT row_number() OVER (ORDER BY place),
        CASE
            WHEN s.package IS NOT NULL THEN 'package body' WHEN p.prorettype = 'trigger'::regtype THEN ''
            WHEN p.prokind = 'f' THEN 'function' ELSE 'procedure'
        END,
        s.owner || '.' || coalesce(s.package, own.name), CASE WHEN s.package IS NOT NULL THEN own.name END, frame[2]
    FROM regexp_matches(context, '^PL/pgSQL function (.+) line (\d+) ', 'gn') WITH ORDINALITY AS found(frame, place)
    LEFT JOIN LATERAL (SELECT parse_ident(frame[1], false)) AS written(parts) ON true
    LEFT JOIN LATERAL (
        SELECT * FROM pg_catalog.pg_proc c
        WHERE c.proname = parts[cardinality(parts)]::name AND c.oid::regprocedure::text = frame[1]
    ) AS p ON true
    LEFT JOIN orajobs.script_schema s ON s.oid = p.pronamespace,
    orajobs.oracle_name(split_part(p.proname, '__', 1)) AS own(name)
    WHERE s.oid IS NOT NULL OR frame[1] ~ '^(inline_code_block|pg_temp)';
END $$;

CREATE OR REPLACE FUNCTION dbms_utility.format_call_stack() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    stack text;
BEGIN
    GET DIAGNOSTICS stack = PG_CONTEXT;
    RETURN concat(E'----- PL/SQL Call Stack -----\n  object      line  object\n  handle    number  name\n', (
        SELECT string_agg(
            format(E'0x00000000%10s  %s\n', line,
                coalesce(ltrim(kind || ' ' || unit) || coalesce('.' || member, ''), 'anonymous block')),
            '' ORDER BY depth)
        FROM orajobs.frames(stack)));
END $$;

-- FORMAT_ERROR_BACKTRACE, from the error's context. It ends at the routine that asks.
CREATE OR REPLACE FUNCTION orajobs.backtrace(state text, context text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    stack text;
BEGIN
    GET DIAGNOSTICS stack = PG_CONTEXT;
    IF state IS NOT NULL AND context IS NULL THEN
        context := stack;
    END IF;
    RETURN (
        SELECT string_agg(format(E'ORA-06512: at %sline %s\n', '"' || unit || '", ', line), '' ORDER BY depth)
        FROM (
            -- The routines that have called the handler's are still running, at the same lines.
            SELECT *, count(*) OVER () - depth AS height FROM orajobs.frames(context)
        ) AS failed
        WHERE depth = 1 OR NOT EXISTS (
            SELECT FROM (SELECT *, count(*) OVER () - depth AS height FROM orajobs.frames(stack)) AS running
            WHERE (running.height, running.unit, running.line) IS NOT DISTINCT FROM (failed.height, failed.unit, failed.line)
        ));
END $$;

-- PostgreSQL compiles a routine when it is called, and keeps statistics by itself.
CREATE OR REPLACE PROCEDURE dbms_utility.compile_schema() LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_utility.analyze_schema() LANGUAGE sql AS '';

CREATE SCHEMA IF NOT EXISTS dbms_assert;

CREATE OR REPLACE FUNCTION orajobs.simple_name_pattern() RETURNS text LANGUAGE sql IMMUTABLE
RETURN '(?:[[:alpha:]][[:alnum:]_$#]*|"[^"]+")';

CREATE OR REPLACE FUNCTION orajobs.asserted(str text, holds boolean, number integer, message text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
    IF holds IS NOT TRUE THEN
        PERFORM orajobs.fail(number, message);
    END IF;
    RETURN str;
END $$;

CREATE OR REPLACE FUNCTION orajobs.enquoted(str text, quote text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    inside text := regexp_replace(coalesce(str, ''), format('^%1$s(.*)%1$s$', quote), '\1');
BEGIN
    RETURN orajobs.asserted(
        quote || inside || quote, strpos(replace(inside, quote || quote, ''), quote) = 0,
        6502, 'PL/SQL: numeric or value error');
END $$;

CREATE OR REPLACE FUNCTION dbms_assert.noop(str text) RETURNS text LANGUAGE sql
RETURN str;

CREATE OR REPLACE FUNCTION dbms_assert.enquote_literal(str text) RETURNS text LANGUAGE sql
RETURN orajobs.enquoted(str, '''');

CREATE OR REPLACE FUNCTION dbms_assert.enquote_name(str text, capitalize boolean DEFAULT true) RETURNS text LANGUAGE sql
RETURN orajobs.enquoted(CASE WHEN capitalize AND str NOT LIKE '"%' THEN upper(str) ELSE str END, '"');

CREATE OR REPLACE FUNCTION dbms_assert.simple_sql_name(str text) RETURNS text LANGUAGE sql
RETURN orajobs.asserted(str, str ~ format('^\s*%s\s*$', orajobs.simple_name_pattern()), 44003, 'invalid SQL name');

CREATE OR REPLACE FUNCTION dbms_assert.qualified_sql_name(str text) RETURNS text LANGUAGE sql
RETURN orajobs.asserted(
    str, str ~ format('^\s*%1$s([.@]%1$s)*\s*$', orajobs.simple_name_pattern()), 44004, 'invalid qualified SQL name');

CREATE OR REPLACE FUNCTION dbms_assert.schema_name(str text) RETURNS text LANGUAGE sql
RETURN orajobs.asserted(
    str,
    str IN (orajobs.oracle_user(), orajobs.setting('user'), 'SYS') OR orajobs.place_of(str) IS NOT NULL
        OR str IN (SELECT upper(nspname) FROM pg_catalog.pg_namespace),
    44001, 'invalid schema');

CREATE OR REPLACE FUNCTION dbms_assert.sql_object_name(str text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM orajobs.asserted(str, str ~ format('^%1$s(\.%1$s)?$', orajobs.simple_name_pattern()), 44002, 'invalid object name');
    RETURN orajobs.asserted(
        str,
        num_nonnulls(orajobs.relation_named(str), to_regproc(orajobs.name(str))) > 0
            OR orajobs.name(str) IN (SELECT quote_ident(nspname) FROM pg_catalog.pg_namespace),
        44002, 'invalid object name');
END $$;

-- Autovacuum keeps statistics, so only a call for one table, as after a load, does anything.
CREATE SCHEMA IF NOT EXISTS dbms_stats;

CREATE OR REPLACE PROCEDURE dbms_stats.gather_table_stats(ownname text, tabname text) LANGUAGE plpgsql AS $$
DECLARE
    analysed regclass := orajobs.relation_named(concat_ws('.', ownname, tabname));
BEGIN
    PERFORM orajobs.asserted(NULL, analysed IS NOT NULL, 20000, format(
        'Unable to analyze TABLE "%s"."%s", insufficient privileges or does not exist',
        upper(coalesce(ownname, orajobs.oracle_user())), upper(tabname)));
    EXECUTE format('ANALYZE %s', analysed);
END $$;

CREATE OR REPLACE PROCEDURE dbms_stats.lock_table_stats(ownname text, tabname text) LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.unlock_table_stats(ownname text, tabname text) LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.delete_table_stats(ownname text, tabname text) LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.set_table_prefs(ownname text, tabname text) LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.gather_schema_stats(ownname text) LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.gather_index_stats(ownname text) LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.gather_database_stats() LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.gather_dictionary_stats() LANGUAGE sql AS '';
CREATE OR REPLACE PROCEDURE dbms_stats.gather_fixed_objects_stats() LANGUAGE sql AS '';
