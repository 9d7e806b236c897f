-- Creating, changing, enabling, disabling and dropping scheduler objects.

CREATE OR REPLACE FUNCTION orajobs.is_external(action_type text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN action_type NOT IN ('PLSQL_BLOCK', 'STORED_PROCEDURE', 'CHAIN');

-- The chain that a job of type CHAIN names.
CREATE OR REPLACE FUNCTION orajobs.chain_of(job orajobs.object) RETURNS orajobs.full_name LANGUAGE sql
RETURN CASE WHEN (job).action_type = 'CHAIN' THEN orajobs.parse_name((job).action, (job).owner) END;

-- The same, or NULL if its action is no name, as a disabled job's may be.
CREATE OR REPLACE FUNCTION orajobs.chain_if_named(job orajobs.object) RETURNS orajobs.full_name LANGUAGE plpgsql AS $$
BEGIN
    RETURN orajobs.chain_of(job);
EXCEPTION WHEN OTHERS THEN
    RETURN NULL;
END $$;

-- What all spellings of a name have in common. It is the key of object_chain_idx.
CREATE OR REPLACE FUNCTION orajobs.last_name(written text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN left(upper(regexp_replace(written, '^.*\.|["\s]', '', 'g')), 128);

CREATE OR REPLACE FUNCTION orajobs.check_definition(target orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF target.end_date < (target.start_date).instant AND NOT (orajobs.is_redefining() AND target.end_date < orajobs.now()) THEN
        PERFORM orajobs.fail(27483, orajobs.quoted(target.owner, target.name) || ' has an invalid END_DATE');
    ELSIF target.kind = 'SCHEDULE'
        AND num_nonnulls((target.start_date).instant, target.repeat_interval, target.queue_spec) = 0
    THEN
        PERFORM orajobs.fail(27481, orajobs.quoted(target.owner, target.name) || ' has an invalid schedule');
    ELSIF target.action_type = 'CHAIN' AND target.action IS NOT NULL THEN
        PERFORM orajobs.chain_of(target);
    ELSIF target.kind IN ('RESOURCE', 'INCOMPATIBILITY') THEN
        PERFORM orajobs.check_limit(target);
    END IF;
END $$;

-- PL/pgSQL is not compiled until it runs.
CREATE OR REPLACE FUNCTION orajobs.check_action(target orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM orajobs.require_value(target.action_type, target.kind || '_TYPE'),
        orajobs.require_value(target.action, target.kind || '_ACTION')
    WHERE target.kind IN ('JOB', 'PROGRAM') AND target.program IS NULL;
    IF target.action_type = 'STORED_PROCEDURE'
        AND orajobs.original(target.action) !~ format('^\s*%1$s(\s*\.\s*%1$s){0,2}\s*$', orajobs.identifier_pattern())
    THEN
        PERFORM orajobs.fail(27452, orajobs.original(target.action) || ' is an invalid name for a database object');
    ELSIF target.action_type = 'PLSQL_BLOCK' AND target.number_of_arguments > 0 THEN
        PERFORM orajobs.fail(27458, 'A program of type PLSQL_BLOCK cannot have any arguments.');
    END IF;
END $$;

-- For each argument: what it stands for, or else the job's value, or else the program's default.
CREATE OR REPLACE FUNCTION orajobs.argument_values(job orajobs.object, source orajobs.object, metadata jsonb)
RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    chosen orajobs.argument;
    result text[] := '{}';
BEGIN
    FOR place IN 1 .. coalesce(source.number_of_arguments, 0) LOOP
        SELECT * INTO chosen FROM orajobs.argument a
        WHERE a.object_id IN (job.id, source.id) AND a.position = place AND (a.has_value OR a.metadata IS NOT NULL)
        ORDER BY a.metadata IS NULL, a.object_id <> job.id LIMIT 1;
        IF NOT FOUND THEN
            PERFORM orajobs.fail(
                27457, format('argument %s of job %s has no value', place, orajobs.quoted(job.owner, job.name)));
        END IF;
        result := result || coalesce(metadata ->> chosen.metadata, chosen.value);
    END LOOP;
    RETURN result;
END $$;

-- What a job refers to, provided that the job's role may use it.
CREATE OR REPLACE FUNCTION orajobs.referent(job orajobs.object, wanted orajobs.full_name) RETURNS orajobs.object
LANGUAGE plpgsql AS $$
DECLARE
    target orajobs.object := orajobs.object_named(wanted);
BEGIN
    IF target.id IS NULL OR target.kind = 'JOB'
        OR NOT orajobs.may_use(orajobs.keyed_role(job.role), target.kind, orajobs.keyed_role(target.role), target.id)
    THEN
        PERFORM orajobs.fail(27476, orajobs.quoted(wanted.owner, wanted.name) || ' does not exist');
    ELSIF target.queue_spec IS NOT NULL AND NOT orajobs.trusts(job, target) THEN
        PERFORM orajobs.fail(27486, format(
            'insufficient privileges: role %s needs ALTER on a job that follows its event schedule %s',
            orajobs.keyed_role(target.role), orajobs.quoted(target.owner, target.name)));
    END IF;
    RETURN target;
END $$;

-- Raises the error, if any, that keeps it from being enabled.
CREATE OR REPLACE FUNCTION orajobs.validate(target orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    source orajobs.object;
BEGIN
    PERFORM orajobs.check_action(target), orajobs.check_definition(target);
    IF target.schedule IS NOT NULL THEN
        PERFORM orajobs.referent(target, target.schedule);
    END IF;
    IF target.kind = 'JOB' AND target.action_type IS DISTINCT FROM 'CHAIN' THEN
        source := CASE WHEN target.program IS NULL THEN target ELSE orajobs.referent(target, target.program) END;
        IF target.others ->> 'job_style' <> 'REGULAR'
            AND (target.program IS NULL OR orajobs.is_external(source.action_type))
        THEN
            PERFORM orajobs.fail(27354, format(
                'a %s job needs a program that is a PL/SQL block or a stored procedure', target.others ->> 'job_style'));
        ELSIF target.others ->> 'job_style' = 'IN_MEMORY_FULL'
            AND num_nonnulls((target.start_date).instant, target.repeat_interval, (target.schedule).name) > 0
        THEN
            PERFORM orajobs.fail(27495, 'an IN_MEMORY_FULL job cannot have a schedule');
        END IF;
        PERFORM orajobs.argument_values(target, source, '{}');
    ELSIF target.kind = 'PROGRAM' AND target.number_of_arguments > (
        SELECT count(*) FROM orajobs.argument a
        WHERE a.object_id = target.id AND a.position <= target.number_of_arguments)
    THEN
        PERFORM orajobs.fail(27456, format(
            'not all arguments of program %s have been defined', orajobs.quoted(target.owner, target.name)));
    END IF;
    IF target.kind IN ('JOB', 'WINDOW') THEN
        PERFORM orajobs.check_timing(target);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION orajobs.enable_object(target orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF target.enabled THEN
        RETURN;
    END IF;
    target.anchor := orajobs.scheduler_time();
    PERFORM orajobs.validate(target);
    target := jsonb_populate_record(target, '{
        "enabled": true, "state": "SCHEDULED", "run_count": 0, "scheduled_runs": 0, "failure_count": 0,
        "failure_streak": 0}');
    IF target.kind IN ('JOB', 'WINDOW') THEN
        -- The second may have turned since the anchor was read, and a calendar would then skip its first run.
        target := orajobs.retimed(target, (target.anchor).instant);
    END IF;
    PERFORM orajobs.save(target);
    PERFORM orajobs.log_operation(target, 'ENABLE');
END $$;

CREATE OR REPLACE FUNCTION orajobs.at_rest(target orajobs.object, state text) RETURNS orajobs.object LANGUAGE sql STABLE
RETURN jsonb_populate_record(target, jsonb_build_object(
    'state', state, 'enabled', false, 'next_run_date', NULL, 'retry_at', NULL, 'retry_count', 0));

CREATE OR REPLACE FUNCTION orajobs.disable_object(target orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF target.enabled THEN
        PERFORM orajobs.raise_event(target, 'JOB_DISABLED');
        PERFORM orajobs.save(orajobs.at_rest(target, 'DISABLED'));
        PERFORM orajobs.log_operation(target, 'DISABLE');
    END IF;
END $$;

-- What refers to an object, locked.
CREATE OR REPLACE FUNCTION orajobs.dependents(target orajobs.object) RETURNS SETOF orajobs.object LANGUAGE plpgsql AS $$
DECLARE
    used orajobs.full_name := (target.owner, target.name);
    users bigint[];
BEGIN
    IF target.kind = 'JOB' THEN
        RETURN;
    END IF;
    -- Joined by OR, these would read every object.
    users := ARRAY(
        SELECT o.id FROM orajobs.object o WHERE o.program IS DISTINCT FROM NULL AND o.program = used
        UNION ALL
        SELECT o.id FROM orajobs.object o WHERE o.schedule IS DISTINCT FROM NULL AND o.schedule = used
        UNION ALL
        SELECT o.id FROM orajobs.object o
        WHERE CASE o.action_type WHEN 'CHAIN' THEN orajobs.chain_if_named(o) = used END
            AND o.action_type = 'CHAIN' AND orajobs.last_name(o.action) = orajobs.last_name(target.name)
        UNION ALL
        SELECT f.id FROM orajobs.followers(target.id) AS f WHERE target.kind = 'SCHEDULE'
        UNION ALL
        SELECT o.id FROM orajobs.object o WHERE target.kind = 'JOB CLASS' AND o.job_class = target.name
        UNION ALL
        SELECT o.id FROM orajobs.object o
        WHERE target.kind = 'CREDENTIAL' AND o.others ->> 'credential_name' IS NOT NULL
            AND CASE WHEN o.others ->> 'credential_name' IS NOT NULL
                THEN orajobs.parse_name(o.others ->> 'credential_name', o.owner) = used END
        UNION ALL
        SELECT s.chain_id FROM orajobs.chain_step s WHERE s.program = used OR s.event_schedule = used);
    RETURN QUERY SELECT * FROM orajobs.object o WHERE o.id = ANY (users) ORDER BY o.id FOR UPDATE;
END $$;

-- Raises the error that `force` overrides. A chain needs its programs only when it runs.
CREATE OR REPLACE FUNCTION orajobs.check_unused(target orajobs.object, verb text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text := orajobs.quoted(target.owner, target.name);
BEGIN
    IF target.running AND target.kind = 'JOB' THEN
        PERFORM orajobs.fail(27478, format('job %s is running', name));
    ELSIF target.running THEN
        PERFORM orajobs.fail(27480, format('window %s is currently open', name));
    ELSIF EXISTS (SELECT FROM orajobs.dependents(target) AS d WHERE d.kind <> 'CHAIN')
        OR target.kind = 'RESOURCE' AND orajobs.member_kind(target) IS NOT NULL
    THEN
        PERFORM orajobs.fail(27479, format('Cannot %s %s because other objects depend on it', verb, name));
    END IF;
END $$;

-- What refers to it is disabled. The jobs of a class go to the default class, and those of a chain are stopped.
CREATE OR REPLACE FUNCTION orajobs.drop_object(target orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    dependent orajobs.object;
BEGIN
    IF target.kind = 'WINDOW' THEN
        PERFORM orajobs.close_window(target);
    END IF;
    FOR dependent IN SELECT * FROM orajobs.dependents(target) LOOP
        PERFORM orajobs.disable_object(dependent);
        IF target.kind = 'JOB CLASS' THEN
            UPDATE orajobs.object o SET job_class = 'DEFAULT_JOB_CLASS' WHERE o.id = dependent.id;
        ELSIF target.kind = 'CHAIN' THEN
            PERFORM orajobs.stop_runs(dependent.id);
        END IF;
    END LOOP;
    IF target.kind = 'JOB' AND target.running THEN
        target.deferred_drop := false;
        PERFORM orajobs.save(orajobs.at_rest(target, 'DISABLED'));
        PERFORM orajobs.stop_runs(target.id);
    END IF;
    -- Nothing else would end these. A run that has a session goes on.
    DELETE FROM orajobs.run r WHERE r.job_id = target.id AND r.pid IS NULL;
    DELETE FROM orajobs.delivery d WHERE d.job_id = target.id;
    DELETE FROM orajobs.object o WHERE o.id = target.id;
    PERFORM orajobs.log_operation(target, 'DROP');
END $$;

-- Applies, checks and saves attributes that are given by name.
CREATE OR REPLACE FUNCTION orajobs.changed(target orajobs.object, attributes jsonb) RETURNS orajobs.object
LANGUAGE plpgsql AS $$
DECLARE
    attribute record;
BEGIN
    -- The names of other objects come last, so that a conflict is reported before a missing object.
    -- The halves of restartable override the whole.
    FOR attribute IN SELECT * FROM jsonb_each(attributes) ORDER BY key LIKE '%name', key <> 'restartable' LOOP
        target := orajobs.with_attribute(target, attribute.key, attribute.value);
    END LOOP;
    IF attributes ? 'repeat_interval' THEN
        target.is_expression := CASE WHEN target.repeat_interval IS NOT NULL
            THEN target.kind = 'JOB' AND NOT orajobs.is_calendar(orajobs.original(target.repeat_interval)) END;
    END IF;
    IF attributes ? 'start_date' THEN
        target.spent_at := NULL;
    END IF;
    target.updated_at := orajobs.now();
    PERFORM orajobs.save(target);
    PERFORM orajobs.check_calendar(target.repeat_interval) WHERE NOT target.is_expression;
    -- These may pass through a faulty definition while they are disabled.
    PERFORM orajobs.check_definition(target) WHERE target.kind NOT IN ('JOB', 'PROGRAM');
    IF orajobs.is_external(target.action_type) AND attributes ?| '{job_type, job_action, program_type, program_action}'
    THEN
        PERFORM orajobs.require('CREATE EXTERNAL JOB');
        IF target.action_type = 'EXECUTABLE' AND target.action ~ '[?@]' THEN
            RAISE WARNING 'in %, ? and @ are not replaced by Oracle''s home and SID', target.action;
        END IF;
    END IF;
    RETURN target;
END $$;

-- A new row with the defaults of its kind. A job whose owner is no role belongs to the installer.
CREATE OR REPLACE FUNCTION orajobs.new_object(new_kind text, wanted orajobs.full_name) RETURNS orajobs.object
LANGUAGE plpgsql AS $$
DECLARE
    owning_role regrole := coalesce(orajobs.role_of(wanted.owner), orajobs.installer());
    target orajobs.object;
BEGIN
    PERFORM orajobs.require(CASE
        WHEN orajobs.is_system(new_kind) THEN 'MANAGE SCHEDULER'
        WHEN owning_role <> orajobs.caller() OR orajobs.holds(orajobs.caller(), 'CREATE ANY JOB') THEN 'CREATE ANY JOB'
        ELSE 'CREATE JOB'
    END);
    DELETE FROM orajobs.object o
    WHERE new_kind = 'JOB CLASS' AND (o.owner, o.name) = (wanted.owner, wanted.name) AND o.others ? 'is_assumed';
    INSERT INTO orajobs.object (kind, owner, name, role, creator, created_at, nls_env, time_zone)
    SELECT new_kind, wanted.owner, wanted.name, orajobs.enrol(owning_role), orajobs.oracle_user(), orajobs.now(),
        orajobs.nls_env(), current_setting('TimeZone')
    WHERE NOT orajobs.name_is_taken(wanted, owning_role)
    ON CONFLICT DO NOTHING RETURNING * INTO target;
    IF NOT FOUND THEN
        PERFORM orajobs.fail(27477, orajobs.quoted(wanted.owner, wanted.name) || ' already exists');
    END IF;
    RETURN jsonb_populate_record(target, (
        SELECT coalesce(jsonb_object_agg(a.field, a.fallback), '{}') FROM orajobs.attribute a
        WHERE new_kind = ANY (a.kinds) AND a.field IS NOT NULL AND a.fallback IS NOT NULL));
END $$;

CREATE OR REPLACE FUNCTION orajobs.create_object(kind text, object_name text, attributes jsonb, enabled boolean)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    wanted orajobs.full_name := orajobs.parse_name(object_name, orajobs.default_owner());
    target orajobs.object;
BEGIN
    IF kind NOT IN (
            'JOB', 'PROGRAM', 'SCHEDULE', 'CHAIN', 'JOB CLASS', 'WINDOW', 'GROUP', 'CREDENTIAL', 'RESOURCE', 'INCOMPATIBILITY')
        OR wanted.name ~ '^DBMS_JOB\$_'
    THEN
        PERFORM orajobs.fail(27452, format('%s is an invalid name for a %s', object_name, lower(kind)));
    ELSIF orajobs.is_system(kind) THEN
        wanted.owner := 'SYS';
    END IF;
    target := orajobs.changed(orajobs.new_object(kind, wanted), jsonb_strip_nulls(attributes));
    PERFORM orajobs.check_action(target), orajobs.check_definition(target);
    PERFORM orajobs.log_operation(target, 'CREATE');
    IF enabled THEN
        PERFORM orajobs.enable_object(target);
    END IF;
END $$;

-- The jobs and windows whose dates come from a schedule, which their calendars may name at any depth.
-- Where most jobs share one schedule, the planner would expect that of each, and compile a scan of them all.
CREATE OR REPLACE FUNCTION orajobs.followers(schedule_id bigint) RETURNS SETOF orajobs.object
LANGUAGE sql SET enable_seqscan = off SET jit = off AS $$
    WITH RECURSIVE followed AS (
        SELECT id, kind, owner, name FROM orajobs.object WHERE id = schedule_id
        UNION
        SELECT o.* FROM followed f, LATERAL (
            SELECT id, kind, owner, name FROM orajobs.object
            WHERE schedule IS DISTINCT FROM NULL AND schedule = (f.owner, f.name)::orajobs.full_name
            UNION ALL
            SELECT id, kind, owner, name FROM orajobs.object
            WHERE NOT is_expression
                AND repeat_interval ~* 'CLUDE|INTERSECT|^(?!\s*FREQ\s*=\s*(YEAR|MONTH|WEEK|DAI|HOUR|MINUTE|SECOND)LY\M)'
                AND ARRAY[f.owner, f.name] <@ (owner || regexp_split_to_array(
                    -- A schedule may well be called DAILY.
                    upper(repeat_interval),
                    'FREQ\s*=\s*(YEAR|MONTH|WEEK|DAI|HOUR|MINUTE|SECOND)LY\M|\mBY\w+\s*=[^;]*|\w+\s*=|[\s,;."+-]'))
            OFFSET 0) AS o
        WHERE f.kind = 'SCHEDULE'
    )
    SELECT * FROM orajobs.object WHERE id = ANY (ARRAY(SELECT id FROM followed)) AND enabled ORDER BY id FOR UPDATE
$$;

-- An error undoes all of its call. For a call that keeps part of its work on Oracle, translated code passes the first
-- argument through holding_error, commits, and then has the error raised.
CREATE OR REPLACE FUNCTION orajobs.holding_error(names text) RETURNS text LANGUAGE sql
AS $$ SELECT names FROM set_config('orajobs.holds_error', 'on', true) $$;

CREATE OR REPLACE FUNCTION orajobs.holding_error(items jsonb) RETURNS jsonb LANGUAGE sql
AS $$ SELECT items FROM set_config('orajobs.holds_error', 'on', true) $$;

-- It is true only once.
CREATE OR REPLACE FUNCTION orajobs.holds_error() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('orajobs.holds_error', true) = 'on' THEN
        RETURN set_config('orajobs.holds_error', '', true) = '';
    END IF;
    RETURN false;
END $$;

-- As if it were disabled, changed and enabled again, except that counters are kept.
CREATE OR REPLACE FUNCTION orajobs.alter_object(object_name text, attributes jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target orajobs.object := orajobs.changed(orajobs.object_to_alter(object_name), attributes);
    retimes boolean := attributes ?| '{start_date, repeat_interval, end_date, schedule_name, queue_spec}';
    holds_error boolean := orajobs.holds_error();
    failure text;
BEGIN
    PERFORM orajobs.log_operation(target, 'UPDATE');
    BEGIN
        PERFORM orajobs.validate(target) WHERE target.enabled;
    EXCEPTION WHEN OTHERS THEN
        failure := format(E'failed to re-enable %s after making requested change\n%s',
            orajobs.quoted(target.owner, target.name), SQLERRM);
        PERFORM orajobs.fail(27470, failure) WHERE NOT holds_error;
        PERFORM orajobs.disable_object(target);
        CALL orajobs.remember('held error', orajobs.sqlstate(27470) || 'ORA-27470: ' || failure);
        RETURN;
    END;
    IF retimes AND target.enabled THEN
        PERFORM orajobs.save(orajobs.retimed(target));
    ELSIF retimes AND target.kind = 'SCHEDULE' THEN
        PERFORM orajobs.save(orajobs.retimed(follower)) FROM orajobs.followers(target.id) AS follower;
    ELSIF attributes ? 'default_timezone' THEN
        PERFORM orajobs.follow_default_zone();
    END IF;
END $$;
