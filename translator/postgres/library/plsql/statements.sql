-- What translated statements call where PostgreSQL has no statement of its own: dynamic SQL, temporary tables, loading.

CREATE OR REPLACE FUNCTION orajobs.numeral(written text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF coalesce(btrim(written), '') = '' THEN
        PERFORM orajobs.fail(936, 'missing expression');
    ELSIF (written ~* '^\s*([-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|null)\s*$') IS NOT TRUE THEN
        PERFORM orajobs.unsupported(format('dynamic SQL holds %L where a number was expected', written));
    END IF;
    RETURN written;
END $$;

-- A quoted value that is compared with a column of unknown type. It takes that type if Oracle would read it alike.
CREATE OR REPLACE FUNCTION orajobs.comparand(written text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN coalesce(written, '') = '' THEN 'NULL'
    WHEN written ~* '^(-?\d*\.?\d+|\d{4}-\d\d-\d\d( [\d:]+)?|\d\d?-[a-z]{3}-([0-47-9]\d|\d{4}))$' THEN '''' || written || ''''
    ELSE '''' || written || '''::text'
END;

-- What a text has in one hole of the template that it follows.
CREATE OR REPLACE FUNCTION orajobs.hole(written text, pattern text, number integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    holes text[] := regexp_match(written, pattern);
BEGIN
    IF holes IS NULL THEN
        PERFORM orajobs.unsupported(format('%L does not have the shape that was translated', written));
    END IF;
    RETURN holes[number];
END $$;

-- Runs a block that may commit, which one under EXECUTE may not. The block may leave an error in `failure`.
CREATE OR REPLACE PROCEDURE orajobs.try_block(INOUT failure orajobs.failure, block text) LANGUAGE plpgsql AS $$
DECLARE
    handed_back orajobs.failure;
BEGIN
    EXECUTE format(
        'CREATE OR REPLACE PROCEDURE pg_temp.orajobs_block(INOUT failure orajobs.failure) LANGUAGE plpgsql AS %L', block);
    CALL pg_temp.orajobs_block(handed_back);
    failure := handed_back;
END $$;

CREATE OR REPLACE PROCEDURE orajobs.run_block(block text) LANGUAGE plpgsql AS $$
DECLARE
    failure orajobs.failure;
BEGIN
    CALL orajobs.try_block(failure, block);
END $$;

-- A global temporary table is an empty pattern, of which each session that uses it has a temporary copy.
CREATE OR REPLACE PROCEDURE orajobs.use_temporary(pattern regclass, emptied_on_commit boolean) LANGUAGE plpgsql AS $$
DECLARE
    name text := (SELECT relname FROM pg_catalog.pg_class WHERE oid = pattern);
BEGIN
    IF to_regclass(format('pg_temp.%I', name)) IS NULL THEN
        EXECUTE format('CREATE TEMPORARY TABLE %I (LIKE %s INCLUDING ALL) ON COMMIT %s ROWS',
            name, pattern, CASE WHEN emptied_on_commit THEN 'DELETE' ELSE 'PRESERVE' END);
    ELSIF current_user <> session_user AND pg_get_userbyid(
        (SELECT relowner FROM pg_catalog.pg_class WHERE oid = format('pg_temp.%I', name)::regclass)) <> current_user
    THEN
        -- A trigger with its definer's rights must not run what the session has put on a table of that name.
        PERFORM orajobs.unsupported(format('the temporary table %s is another role''s', name));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION orajobs.fit(value text, most integer) RETURNS text LANGUAGE sql
RETURN orajobs.asserted(
    value, (length(value) > most) IS NOT TRUE, 6502, 'PL/SQL: numeric or value error: character string buffer too small');

-- percentile_cont works in floating point.
CREATE OR REPLACE FUNCTION orajobs.median(items numeric[]) RETURNS numeric LANGUAGE sql IMMUTABLE
RETURN (
    SELECT trim_scale((percentile_disc(0.5) WITHIN GROUP (ORDER BY item) + percentile_disc(0.5) WITHIN GROUP (ORDER BY item DESC)) * 0.5)
    FROM unnest(items) AS item
);

-- PostgreSQL has no DISTINCT over a window.
CREATE OR REPLACE FUNCTION orajobs.count_distinct(items anyarray) RETURNS bigint LANGUAGE sql IMMUTABLE
AS $$ SELECT count(DISTINCT item) FROM unnest(items) AS item $$;

-- CONNECT. The role stays the same, and only the owner in names changes.
CREATE OR REPLACE PROCEDURE orajobs.connect_as(oracle_user text) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('orajobs.user', nullif(oracle_user, orajobs.setting('user')), false),
        orajobs.set_context('USERENV', 'CURRENT_SCHEMA', NULL);
    PERFORM orajobs.go_to_place();
END $$;

-- Goes to the user's place, and warns of a database in which a translated script would not behave as it did on Oracle.
CREATE OR REPLACE PROCEDURE orajobs.begin_script(zone text, installer text) LANGUAGE plpgsql AS $$
BEGIN
    IF to_regproc('orajobs.go_to_place') IS NOT NULL THEN  -- A part of the library has no places.
        PERFORM orajobs.go_to_place();
    END IF;
    IF (zone, installer) <> (orajobs.setting('zone'), orajobs.setting('user')) THEN
        RAISE WARNING 'orajobs: this script is for the zone % and the user %, but the library has % and %',
            zone, installer, orajobs.setting('zone'), orajobs.setting('user');
    END IF;
    IF 'a' < 'B' THEN
        RAISE WARNING 'orajobs: this database sorts text by language, and Oracle sorts it by character code'
        USING HINT = 'Create the database with LC_COLLATE "C".';
    END IF;
END $$;

-- The type of a record or of a collection's entries, unless it exists. A field may be of the type table.column%TYPE.
CREATE OR REPLACE PROCEDURE orajobs.create_type(name text, fields text) LANGUAGE plpgsql AS $$
DECLARE
    anchor text[];
    column_type text;
BEGIN
    FOR anchor IN SELECT regexp_matches(fields, ' (\S+)\.(\S+)%TYPE', 'g') LOOP
        EXECUTE format('SELECT pg_typeof((NULL::%s).%s)', anchor[1], anchor[2]) INTO column_type;
        fields := replace(fields, format(' %s.%s%%TYPE', anchor[1], anchor[2]), ' ' || column_type);
    END LOOP;
    EXECUTE format('CREATE TYPE %s AS %s', name, fields);
EXCEPTION
    WHEN duplicate_object THEN NULL;
    WHEN undefined_column OR undefined_object OR invalid_schema_name THEN
        RAISE WARNING 'orajobs: the type % was not created: %', name, SQLERRM;
END $$;

-- GRANT or REVOKE of an Oracle script, on a table, sequence, routine or package. Oracle's users need not be roles here.
CREATE OR REPLACE PROCEDURE orajobs.set_privileges(granted boolean, privileges text, subject text, grantee text)
LANGUAGE plpgsql AS $$
DECLARE
    role text := CASE grantee WHEN 'PUBLIC' THEN grantee ELSE to_regrole(quote_ident((orajobs.name_parts(grantee))[1]))::text END;
    command text := CASE WHEN granted THEN 'GRANT %s ON %s TO %s' ELSE 'REVOKE %s ON %s FROM %s' END;
BEGIN
    IF role IS NULL THEN
        RAISE NOTICE 'orajobs: there is no role for %, skipping its privileges on %', grantee, subject;
    ELSE
        EXECUTE format(command, privileges, subject, role);
    END IF;
END $$;

-- ALTER TRIGGER, which on Oracle names no table.
CREATE OR REPLACE PROCEDURE orajobs.switch_trigger(name text, enabled boolean) LANGUAGE plpgsql AS $$
DECLARE
    watched regclass;
BEGIN
    FOR watched IN SELECT tgrelid FROM pg_catalog.pg_trigger WHERE tgname = name LOOP
        EXECUTE format('ALTER TABLE %s %s TRIGGER %I', watched, CASE WHEN enabled THEN 'ENABLE' ELSE 'DISABLE' END, name);
    END LOOP;
    IF NOT FOUND THEN
        RAISE WARNING 'orajobs: there is no trigger %', name;
    END IF;
END $$;

CREATE OR REPLACE PROCEDURE orajobs.alter_trigger(name text, enabled boolean, if_exists boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    bare CONSTANT text := orajobs.last(parse_ident(name));
BEGIN
    PERFORM orajobs.asserted(NULL, if_exists OR EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgname = bare),
        4080, format('trigger %L does not exist', orajobs.oracle_name(bare)));
    CALL orajobs.switch_trigger(bare, enabled);
END $$;

-- Those that stand for a constraint or a refresh are no triggers to Oracle.
CREATE OR REPLACE FUNCTION orajobs.is_oracle_trigger(name text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN name !~ '^!updating|__(check|children|refresh)$';

CREATE OR REPLACE PROCEDURE orajobs.switch_triggers(watched regclass, enabled boolean) LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    FOR name IN SELECT tgname FROM pg_catalog.pg_trigger WHERE tgrelid = watched AND NOT tgisinternal AND orajobs.is_oracle_trigger(tgname) LOOP
        EXECUTE format('ALTER TABLE %s %s TRIGGER %I', watched, CASE WHEN enabled THEN 'ENABLE' ELSE 'DISABLE' END, name);
    END LOOP;
END $$;

-- Drops stored code. PostgreSQL's error for missing code does not tell a DROP from a call, and Oracle's does.
CREATE OR REPLACE PROCEDURE orajobs.drop_code(dropped text, missing integer)
LANGUAGE plpgsql SET client_min_messages = warning AS $$
BEGIN
    EXECUTE format('DROP %s CASCADE', dropped);
EXCEPTION WHEN undefined_function OR invalid_schema_name THEN
    PERFORM orajobs.fail(missing, format('object %s does not exist', upper(split_part(dropped, ' ', 2))));
END $$;

-- Makes way for a new definition of a routine, or of all in a schema (schema.*), whose parameters may differ.
CREATE OR REPLACE PROCEDURE orajobs.drop_routines(name text) LANGUAGE plpgsql AS $$
DECLARE
    parts text[] := parse_ident(regexp_replace(name, '\.\*$', ''));
    is_package boolean := name LIKE '%.*';
    routine regprocedure;
BEGIN
    FOR routine IN
        SELECT p.oid FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
        WHERE n.nspname = CASE WHEN is_package OR cardinality(parts) > 1 THEN parts[1] ELSE current_schema END
            AND (is_package OR orajobs.last(parts) IN (p.proname, regexp_replace(p.proname, '__(try|in_sql|autonomous)$', '')))
    LOOP
        BEGIN
            EXECUTE format('DROP ROUTINE %s', routine);
        EXCEPTION WHEN dependent_objects_still_exist THEN NULL;
        END;
    END LOOP;
END $$;
