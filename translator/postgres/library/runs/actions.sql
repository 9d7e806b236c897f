-- Turns a job's action into a temporary procedure, because only a static CALL may commit.
-- All of this runs with the caller's own rights.

-- The routine that an Oracle name means: [owner.][package.]name. NULL if there is none.
CREATE OR REPLACE FUNCTION orajobs.routine_named(written text, arguments integer DEFAULT NULL)
RETURNS pg_catalog.pg_proc LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts text[] := ARRAY(
        SELECT orajobs.postgres_name(orajobs.identifier(part[1]))
        FROM regexp_matches(written, orajobs.identifier_pattern(), 'g') AS part);
    installer text := orajobs.postgres_name(orajobs.setting('user'));
    routine_name name := parts[cardinality(parts)];
    prefix text := nullif(array_to_string(trim_array(parts, 1), '.'), '');
    place text := CASE cardinality(parts)
        WHEN 1 THEN orajobs.place_of(orajobs.oracle_user())
        WHEN 2 THEN orajobs.place_of(orajobs.oracle_name(prefix))
    END;
    schemas text[] := place || CASE
        WHEN routine_name = 'raise_application_error' THEN '{orajobs}'
        WHEN prefix IS NULL THEN current_schemas(true)::text[]
        WHEN prefix = installer THEN prefix || current_schemas(false)::text[]
        WHEN cardinality(parts) = 3 AND parts[1] IN (installer, 'sys') THEN ARRAY[orajobs.unreserved(prefix), parts[2]]
        ELSE ARRAY[
            orajobs.unreserved(orajobs.postgres_name(orajobs.oracle_user()) || '.' || prefix), orajobs.unreserved(prefix)]
    END;
BEGIN
    RETURN (
        SELECT p FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
        WHERE p.proname IN (routine_name, orajobs.oracle_name(routine_name)::name) AND n.nspname = ANY (schemas)
            AND (p.prokind = 'p' OR p.prorettype = 'void'::regtype)
        ORDER BY array_position(schemas, n.nspname::text), p.proname <> routine_name,
            arguments NOT BETWEEN p.pronargs - p.pronargdefaults AND p.pronargs,
            'boolean'::regtype = ANY (p.proargtypes[:arguments - 1]), p.oid
        LIMIT 1);
END $$;

-- The start of a statement that calls it, up to its arguments.
CREATE OR REPLACE FUNCTION orajobs.call_of(written text, routine pg_catalog.pg_proc) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF routine.oid IS NULL THEN
        PERFORM orajobs.fail(6550, format('PLS-00201: identifier ''%s'' must be declared', upper(trim(written))));
    END IF;
    RETURN format('%s %s.%I',
        CASE routine.prokind WHEN 'p' THEN 'CALL' ELSE 'PERFORM' END, routine.pronamespace::regnamespace,
        routine.proname);
END $$;

-- Arguments are text, which each parameter reads as its own type. Dates may be in the job's NLS format.
CREATE OR REPLACE FUNCTION orajobs.stored_procedure_call(written text, arguments text[]) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    routine pg_catalog.pg_proc := orajobs.routine_named(written, cardinality(arguments));
BEGIN
    -- The further arguments of these packages only steer Oracle's own machinery.
    IF routine.pronamespace::regnamespace::text IN ('dbms_mview', 'dbms_stats', 'dbms_utility') THEN
        arguments := arguments[:routine.pronargs];
    -- Oracle's BOOLEAN takes no argument of a job. In a database that was migrated and then deployed to, a boolean
    -- may stand for a number or a letter.
    ELSIF 'boolean'::regtype = ANY (routine.proargtypes[:cardinality(arguments) - 1])
        AND NOT EXISTS (SELECT FROM orajobs.places()) AND NOT EXISTS (SELECT FROM orajobs.ledger())
    THEN
        PERFORM orajobs.fail(6550, format(
            'PLS-00306: wrong number or types of arguments in call to ''%s'': a job cannot pass a BOOLEAN',
            upper(routine.proname)));
    END IF;
    RETURN format('%s(%s)', orajobs.call_of(written, routine), (
        SELECT string_agg(format(CASE
            WHEN parameter_type IN ('orajobs.zoned'::regtype, 'timestamptz') THEN 'orajobs.moment(%L::text)'
            WHEN parameter_type = 'timestamp'::regtype AND value !~ '^\d{4}-' THEN 'orajobs.to_date(%L::text)'
            WHEN parameter_type = 'date'::regtype AND value !~ '^\d{4}-' THEN 'orajobs.to_date(%L::text)::date'
            -- Oracle rounds what it passes to an INTEGER.
            WHEN parameter_type IN ('smallint'::regtype, 'integer', 'bigint') THEN '%L::numeric::' || parameter_type
            ELSE '%L'
        END, value), ', ' ORDER BY place)
        FROM unnest(arguments) WITH ORDINALITY AS argument (value, place),
            LATERAL (SELECT routine.proargtypes[place - 1]::regtype) AS parameter (parameter_type)));
END $$;

-- Untranslated text is PL/pgSQL, except that it may call procedures as PL/SQL does.
CREATE OR REPLACE FUNCTION orajobs.with_calls(source text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    keywords CONSTANT text[] := '{ANALYZE, ASSERT, BEGIN, CASE, CHECKPOINT, COMMIT, CONTINUE, ELSIF, END, EXECUTE, EXIT,
        IF, "NULL", PERFORM, RAISE, RETURN, ROLLBACK, SELECT, VALUES, WHEN, WHILE}';
    tokens text[] := ARRAY(SELECT token FROM orajobs.tokens(source) ORDER BY place);
    word record;
    routine pg_catalog.pg_proc;
BEGIN
    IF source ~ '^\s*[^\s;(]+\s*$' AND NOT orajobs.is_o2() THEN
        PERFORM orajobs.fail(6550, format('%s needs a semicolon; only the o2 profile takes a bare name', trim(source)));
    ELSIF source ~ '\$\w*\$' AND source ~* '\m(call|perform|execute)\M' THEN
        RETURN source;  -- Dollar quotes, whose content must stay as it is.
    END IF;
    FOR word IN
        SELECT token, place, upper(lag(token, 1, ';') OVER words) AS before, lead(token, 1, ';') OVER words AS after
        FROM unnest(tokens) WITH ORDINALITY AS words (token, place)
        WHERE token !~ '^(\s|--|/\*)' WINDOW words AS (ORDER BY place)
    LOOP
        CONTINUE WHEN word.before NOT IN (';', 'BEGIN', 'LOOP', 'THEN', 'ELSE') OR word.after NOT IN (';', '(')
            OR word.token !~ '^["\w]' OR upper(word.token) = ANY (keywords);
        routine := orajobs.routine_named(word.token);
        -- THEN and ELSE also lead to the values of a CASE expression, and LOOP to a label.
        IF routine.oid IS NOT NULL OR word.before IN (';', 'BEGIN') THEN
            tokens[word.place] := orajobs.call_of(word.token, routine) || CASE word.after
                WHEN ';' THEN '()'
                ELSE ''
            END;
        END IF;
    END LOOP;
    RETURN array_to_string(tokens, '');
END $$;

-- Whether the code, or any procedure with a name that it calls, may end a transaction. It errs towards yes.
CREATE OR REPLACE FUNCTION orajobs.may_commit(source text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        WITH RECURSIVE reached (code) AS (
            SELECT source COLLATE "C"
            UNION
            SELECT CASE WHEN p.probin IS NULL THEN p.prosrc ELSE 'commit' END
            FROM reached, regexp_matches(code, '(?:"([^"\n]+)"|([^\s.,;()"]+))\s*\(', 'g') AS called, LATERAL (
                SELECT prosrc, probin FROM pg_catalog.pg_proc
                WHERE proname IN (called[1]::name, lower(called[2])::name) AND prokind = 'p' OFFSET 0) AS p
        )
        SELECT FROM reached WHERE code ~* '\m(commit|rollback)\M');
END $$;

-- Where PL/pgSQL allows it the procedure catches its own error, so that a pg_cron slot or a caller of RUN_JOB lives on.
CREATE OR REPLACE FUNCTION orajobs.compile_action(procedure_name text, action_type text, source text, arguments text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    body text := CASE
        WHEN orajobs.translation(source) LIKE '"%' THEN
            orajobs.stored_procedure_call(orajobs.translation(source), arguments) || ';'
        WHEN orajobs.translation(source) IS NOT NULL THEN rtrim(orajobs.translation(source), E'; \n') || E'\n;'
        WHEN action_type = 'STORED_PROCEDURE' THEN orajobs.stored_procedure_call(source, arguments) || ';'
        WHEN source ~ ';(\s|--[^\n]*|/\*([^*]|\*+[^*/])*\*+/)*$' THEN orajobs.with_calls(source)
        ELSE orajobs.with_calls(source) || E'\n;'
    END;
BEGIN
    IF NOT orajobs.may_commit(body) THEN
        body := body || '
            EXCEPTION WHEN OTHERS OR assert_failure OR query_canceled THEN GET STACKED DIAGNOSTICS
                error_state := RETURNED_SQLSTATE, error_message := MESSAGE_TEXT,
                error_context := PG_EXCEPTION_CONTEXT;';
    END IF;
    body := format(E'#variable_conflict use_column\nBEGIN %s\nEND', body);
    IF NOT EXISTS (
        SELECT FROM pg_catalog.pg_proc
        WHERE proname = procedure_name::name AND pronamespace = pg_my_temp_schema() AND prosrc = body
    ) THEN
        EXECUTE format('
            CREATE OR REPLACE PROCEDURE pg_temp.%I(
                job_name text, job_subname text, job_owner text, job_start orajobs.zoned,
                job_scheduled_start orajobs.zoned, window_start orajobs.zoned, window_end orajobs.zoned,
                job_arguments text[], INOUT job integer, INOUT next_date timestamp, INOUT broken boolean,
                INOUT error_state text, INOUT error_message text, INOUT error_context text
            ) LANGUAGE plpgsql AS %L', procedure_name, body);
    END IF;
EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    PERFORM orajobs.fail(6550, SQLERRM);
END $$;
