-- Scheduler names: reading them, and finding what they name.

CREATE OR REPLACE FUNCTION orajobs.identifier_pattern() RETURNS text LANGUAGE sql IMMUTABLE
RETURN '(?:"[^"]+"|(?:[A-Za-z_]|[^[:ascii:]])(?:[\w$#]|[^[:ascii:]])*)';

-- A name is in capitals unless it is quoted.
CREATE OR REPLACE FUNCTION orajobs.identifier(written text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN written LIKE '"%' THEN trim(written, '"') ELSE upper(written) END;

CREATE OR REPLACE FUNCTION orajobs.require_value(value text, what text) RETURNS void LANGUAGE sql AS $$
    SELECT orajobs.fail(27451, what || ' cannot be NULL') WHERE nullif(value, '') IS NULL
$$;

-- The owner of a name that has none: the user, unless ALTER SESSION has set another schema.
CREATE OR REPLACE FUNCTION orajobs.default_owner() RETURNS text LANGUAGE sql STABLE
RETURN orajobs.sys_context('USERENV', 'CURRENT_SCHEMA');

CREATE OR REPLACE FUNCTION orajobs.parse_name(written text, default_owner text) RETURNS orajobs.full_name
LANGUAGE plpgsql AS $$
DECLARE
    parts text[] := regexp_match(written, format('^\s*(?:(%1$s)\s*\.\s*)?(%1$s)\s*$', orajobs.identifier_pattern()));
BEGIN
    PERFORM orajobs.require_value(written, 'the name of an object');
    IF parts IS NULL OR greatest(length(orajobs.identifier(parts[1])), length(orajobs.identifier(parts[2]))) > 128 THEN
        PERFORM orajobs.fail(27452, format('"%s" is an invalid name for a database object', left(written, 200)));
    END IF;
    RETURN (coalesce(orajobs.identifier(parts[1]), default_owner), orajobs.identifier(parts[2]));
END $$;

-- The name of a step, a rule or an argument, which has no owner.
CREATE OR REPLACE FUNCTION orajobs.parse_word(written text) RETURNS text LANGUAGE sql
RETURN (orajobs.parse_name('x.' || nullif(written, ''), NULL)).name;

CREATE OR REPLACE FUNCTION orajobs.quoted(owner text, name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN '"' || owner || '"."' || name || '"';

CREATE OR REPLACE FUNCTION orajobs.name_list(written text) RETURNS SETOF text LANGUAGE sql IMMUTABLE
BEGIN ATOMIC
    SELECT trim(item[1], E' \t\r\n') FROM regexp_matches(written, '(?:"[^"]*"?|[^,"])+', 'g') AS item
    WHERE item[1] ~ '\S';
END;

-- What the translator calls an Oracle object.
CREATE OR REPLACE FUNCTION orajobs.postgres_name(name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN name = upper(name) THEN lower(name) ELSE name END;

-- PostgreSQL keeps the prefix pg_ for itself.
CREATE OR REPLACE FUNCTION orajobs.unreserved(schema_name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN starts_with(schema_name, 'pg_') THEN '_' || schema_name ELSE schema_name END;

-- All NULL if there is none.
CREATE OR REPLACE FUNCTION orajobs.object_named(wanted orajobs.full_name) RETURNS orajobs.object
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT o FROM orajobs.object o WHERE o.owner = wanted.owner AND o.name = wanted.name);
END $$;

-- What the caller means by a name: the user's own object, or else one of SYS. What it may not see does not exist.
CREATE OR REPLACE FUNCTION orajobs.object_to_use(
    written text, kinds text[] DEFAULT NULL, if_missing integer DEFAULT 27476
) RETURNS orajobs.object LANGUAGE plpgsql AS $$
DECLARE
    wanted orajobs.full_name := orajobs.parse_name(written, NULL);
    target orajobs.object;
BEGIN
    SELECT * INTO target FROM orajobs.object o
    WHERE o.name = wanted.name
        AND o.owner IN (coalesce(wanted.owner, orajobs.default_owner()), coalesce(wanted.owner, 'SYS'))
        AND o.deleted_at IS NULL AND orajobs.may_use(orajobs.caller(), o.kind, orajobs.keyed_role(o.role), o.id)
    ORDER BY o.kind <> ALL (kinds), o.owner = 'SYS' LIMIT 1;
    IF FOUND AND target.kind <> ALL (kinds) THEN
        PERFORM orajobs.fail(
            27475, format('%s must be a %s', orajobs.quoted(target.owner, target.name), lower(kinds[1])));
    ELSIF NOT FOUND AND orajobs.supply_windows(wanted.name, kinds) THEN
        RETURN orajobs.object_to_use(written, kinds, if_missing);
    ELSIF NOT FOUND THEN
        written := orajobs.quoted(
            coalesce(wanted.owner, CASE WHEN orajobs.is_system(kinds[1]) THEN 'SYS' ELSE orajobs.default_owner() END),
            wanted.name);
        PERFORM orajobs.fail(if_missing, format(
            CASE if_missing WHEN 27475 THEN 'unknown job %s' ELSE '%s does not exist' END, written));
    END IF;
    RETURN target;
END $$;

-- The same, locked for a change.
CREATE OR REPLACE FUNCTION orajobs.object_to_alter(
    written text, kinds text[] DEFAULT NULL, if_missing integer DEFAULT 27476
) RETURNS orajobs.object LANGUAGE plpgsql AS $$
DECLARE
    target orajobs.object := orajobs.object_to_use(written, kinds, if_missing);
BEGIN
    IF orajobs.is_system(target.kind) THEN
        PERFORM orajobs.require('MANAGE SCHEDULER');
    ELSIF NOT orajobs.may_alter(orajobs.caller(), target.kind, orajobs.keyed_role(target.role), target.id) THEN
        PERFORM orajobs.fail(27486, 'insufficient privileges to alter ' || orajobs.quoted(target.owner, target.name));
    ELSIF target.job_number IS NOT NULL THEN
        PERFORM orajobs.fail(if_missing, format('%s must be changed through DBMS_JOB', target.name));
    END IF;
    SELECT * INTO target FROM orajobs.object o WHERE o.id = target.id FOR UPDATE;
    -- It may have been dropped while we waited for the lock.
    RETURN CASE WHEN FOUND THEN target ELSE orajobs.object_to_alter(written, kinds, if_missing) END;
END $$;

-- Scheduler objects share one namespace with their owner's tables and routines.
CREATE OR REPLACE FUNCTION orajobs.name_is_taken(wanted orajobs.full_name, role regrole) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
DECLARE
    place text := orajobs.place_of(wanted.owner);
    names name[] := ARRAY[orajobs.postgres_name(wanted.name), CASE WHEN place IS NOT NULL THEN wanted.name END];
    schemas oid[] := ARRAY[to_regnamespace(quote_ident(orajobs.unreserved(orajobs.postgres_name(wanted.owner))))];
BEGIN
    IF place IS NOT NULL THEN
        schemas := ARRAY[to_regnamespace(quote_ident(place))];
    ELSIF wanted.owner = orajobs.user_of(role) THEN
        schemas := ARRAY[to_regnamespace('public'), to_regnamespace(role::text)];
    END IF;
    RETURN EXISTS (
        SELECT FROM pg_catalog.pg_class
        WHERE relname = ANY (names) AND relnamespace = ANY (schemas) AND relowner = role AND relkind NOT IN ('i', 'I')
    ) OR EXISTS (
        SELECT FROM pg_catalog.pg_proc WHERE proname = ANY (names) AND pronamespace = ANY (schemas) AND proowner = role);
END $$;

-- For the calendars that name a schedule. All NULL if there is none.
CREATE OR REPLACE FUNCTION orajobs.named_schedule(
    name text, OUT calendar text, OUT start orajobs.zoned, OUT ends timestamptz
) LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    schedule orajobs.object := orajobs.object_named(CASE
        WHEN name LIKE '%.%' THEN (split_part(name, '.', 1), split_part(name, '.', 2))::orajobs.full_name
        ELSE (orajobs.oracle_user(), name)::orajobs.full_name
    END);
BEGIN
    IF schedule.kind = 'SCHEDULE' THEN
        calendar := schedule.repeat_interval;
        start := schedule.start_date;
        ends := schedule.end_date;
    END IF;
END $$;
