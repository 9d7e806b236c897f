-- What DBMS_SCHEDULER's procedures share: lists of names, and checks of users' text in the caller's own session.
-- Those that only pass their arguments on are written by procedures.py.

-- A translated interval may call what the script has yet to create, so it is tried only if it is about to be used.
CREATE OR REPLACE FUNCTION orajobs.check_texts(attributes jsonb, in_use boolean) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    repeat_interval text := nullif(attributes ->> 'repeat_interval', '');
BEGIN
    IF NOT orajobs.is_calendar(orajobs.original(repeat_interval))
        AND (in_use OR orajobs.translation(repeat_interval) IS NULL)
    THEN
        PERFORM orajobs.try_interval(repeat_interval, 27465, 'attribute REPEAT_INTERVAL');
    END IF;
    IF attributes ->> 'queue_spec' IS NOT NULL THEN
        PERFORM orajobs.checked_queue(attributes ->> 'queue_spec');
    ELSIF attributes ->> 'event_condition' <> '' THEN
        PERFORM orajobs.fail(27451, 'QUEUE_SPEC cannot be NULL');
    END IF;
    PERFORM orajobs.event_matches(attributes ->> 'event_condition', NULL);
END $$;

CREATE OR REPLACE PROCEDURE orajobs.make_object(kind text, object_name text, attributes jsonb, enabled boolean DEFAULT false)
LANGUAGE plpgsql AS $$
BEGIN
    IF kind = 'JOB' THEN
        PERFORM orajobs.check_texts(attributes, enabled);
    ELSIF attributes ? 'queue_spec' THEN
        PERFORM orajobs.check_texts(attributes - 'repeat_interval', false);
    END IF;
    PERFORM orajobs.create_object(kind, object_name, attributes, enabled);
END $$;

CREATE OR REPLACE PROCEDURE orajobs.set_attribute(
    object_name text, attribute text, value jsonb, value2 text DEFAULT NULL
) LANGUAGE plpgsql AS $$
DECLARE
    attributes jsonb := CASE lower(trim(attribute))
        WHEN 'event_spec' THEN jsonb_build_object('event_condition', value, 'queue_spec', value2)
        ELSE jsonb_build_object(coalesce(lower(trim(attribute)), ''), value)
    END;
BEGIN
    -- The halves of event_spec cannot be set apart.
    IF lower(trim(attribute)) IN ('event_condition', 'queue_spec') THEN
        PERFORM orajobs.fail(27469, format('%s is not a valid attribute', upper(trim(attribute))));
    END IF;
    PERFORM orajobs.check_texts(attributes, false);
    PERFORM orajobs.alter_object(object_name, attributes);
END $$;

-- STOP_JOB of schema.job.step. False if the name is a shorter one.
CREATE OR REPLACE FUNCTION orajobs.stop_step(written text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parts text[] := regexp_match(
        written, format('^\s*((?:%1$s)\s*\.\s*(?:%1$s))\s*\.\s*(%1$s)\s*$', orajobs.identifier_pattern()));
    job orajobs.object;
    chain orajobs.run;
BEGIN
    IF parts IS NULL THEN
        RETURN false;
    END IF;
    job := orajobs.object_to_alter(parts[1], '{JOB}', 27475);
    SELECT * INTO chain FROM orajobs.run r WHERE r.job_id = job.id AND r.chain_id IS NOT NULL AND r.parent_id IS NULL;
    IF FOUND THEN
        parts[2] := (orajobs.step_of(chain, orajobs.identifier(parts[2]))).name;
        PERFORM orajobs.stop_run(r) FROM orajobs.run r
        WHERE r.parent_id = chain.id AND r.step = parts[2] AND NOT r.stopped;
    END IF;
    IF NOT FOUND THEN
        PERFORM orajobs.fail(27366, format('job %s is not running', orajobs.quoted(job.owner, job.name)));
    END IF;
    RETURN true;
END $$;

-- Enables, disables, stops or drops one object. `manner` is 'force', 'defer' or NULL.
CREATE OR REPLACE FUNCTION orajobs.act_on(verb text, object_name text, kinds text[], manner text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target orajobs.object := orajobs.object_to_alter(
        object_name, kinds, CASE WHEN kinds = '{JOB}' THEN 27475 ELSE 27476 END);
    name text := orajobs.quoted(target.owner, target.name);
BEGIN
    IF target.kind = 'SCHEDULER' OR target.kind = 'JOB CLASS' AND target.name IN (SELECT s.name FROM orajobs.supplied s)
    THEN
        PERFORM orajobs.fail(27486, format('insufficient privileges: %s is built in', name));
    ELSIF manner IS NULL AND (verb = 'drop' OR verb = 'disable' AND target.enabled) THEN
        PERFORM orajobs.check_unused(target, verb);
    END IF;
    CASE
        WHEN verb = 'enable' THEN
            PERFORM orajobs.enable_object(target);
        WHEN verb = 'disable' THEN
            PERFORM orajobs.disable_object(target);
        WHEN verb = 'drop' AND manner = 'defer' AND target.running THEN
            UPDATE orajobs.object j SET deferred_drop = true WHERE j.id = target.id;
        WHEN verb = 'drop' THEN
            PERFORM orajobs.drop_object(target);
        WHEN verb = 'stop' AND NOT target.running THEN
            PERFORM orajobs.fail(27366, format('job %s is not running', name));
        WHEN verb = 'stop' THEN
            PERFORM orajobs.require('MANAGE SCHEDULER') WHERE manner = 'force';
            PERFORM orajobs.stop_runs(target.id);
    END CASE;
END $$;

CREATE OR REPLACE PROCEDURE orajobs.set_arguments(job_name text, jobarg_array jsonb) LANGUAGE sql AS $$
    SELECT orajobs.set_argument(
        job_name, (item ->> 'arg_position')::numeric, NULL,
        coalesce(item ->> 'arg_text_value', item ->> 'arg_anydata_value'), item ->> 'arg_operation' = 'RESET' IS TRUE)
    FROM jsonb_array_elements(nullif(jobarg_array, 'null')) AS item
$$;

-- Carries out one verb for each item. Unless its error is held, STOP_ON_FIRST_ERROR undoes what TRANSACTIONAL does.
CREATE OR REPLACE PROCEDURE orajobs.batch(
    verb text, items jsonb, commit_semantics text, kinds text[] DEFAULT NULL, manner text DEFAULT NULL
) LANGUAGE plpgsql AS $$
DECLARE
    item jsonb;
    place bigint;
    name text;
    errors jsonb := '[]';
    created orajobs.full_name[] := '{}';
    holds_error boolean := orajobs.holds_error() AND upper(commit_semantics) IS DISTINCT FROM 'TRANSACTIONAL';
BEGIN
    IF upper(commit_semantics) NOT IN ('STOP_ON_FIRST_ERROR', 'TRANSACTIONAL', 'ABSORB_ERRORS')
        OR upper(commit_semantics) = 'TRANSACTIONAL' AND (verb = 'stop' OR manner = 'force')
    THEN
        PERFORM orajobs.fail(27465, format('invalid value %s for attribute COMMIT_SEMANTICS', commit_semantics));
    END IF;
    FOR item, place IN SELECT * FROM jsonb_array_elements(nullif(items, 'null')) WITH ORDINALITY LOOP
        name := coalesce(item ->> 'job_name', item #>> '{}');
        BEGIN
            IF verb = 'create' THEN
                IF orajobs.parse_name(name, orajobs.default_owner()) = ANY (created) THEN
                    PERFORM orajobs.fail(27357, format('duplicate reference to job %s in one call', name));
                END IF;
                created := created || orajobs.parse_name(name, orajobs.default_owner());
                BEGIN
                    CALL orajobs.make_object('JOB', name, item - '{job_name, enabled, arguments, aq_job}'::text[]);
                EXCEPTION WHEN OTHERS THEN
                    PERFORM orajobs.fail(27351, E'conflicting values of job attributes\n' || SQLERRM)
                    WHERE SQLSTATE = orajobs.sqlstate(27488);
                    RAISE;
                END;
                CALL orajobs.set_arguments(name, item -> 'arguments');
                PERFORM orajobs.act_on('enable', name, NULL, NULL)
                WHERE orajobs.attribute_flag('enabled', coalesce(nullif(item ->> 'enabled', ''), 'FALSE'));
            ELSIF verb = 'set' AND jsonb_typeof(item -> 'args_value') = 'array' THEN
                CALL orajobs.set_arguments(name, item -> 'args_value');
            ELSIF verb = 'set' THEN
                item := jsonb_strip_nulls(item);
                CALL orajobs.set_attribute(name, item ->> 'attr_name', coalesce(
                    item -> 'char_value', item -> 'num_value', item -> 'timestamp_value', item -> 'interval_value'
                ), item ->> 'char_value2');
            ELSIF NOT (CASE verb WHEN 'stop' THEN orajobs.stop_step(name) ELSE false END) THEN
                PERFORM orajobs.act_on(verb, name, kinds, manner);
            END IF;
        EXCEPTION WHEN OTHERS THEN
            IF upper(commit_semantics) = 'ABSORB_ERRORS' IS NOT TRUE THEN
                IF NOT holds_error THEN
                    RAISE;
                END IF;
                CALL orajobs.remember('held error', SQLSTATE || SQLERRM);
                EXIT;
            END IF;
            errors := errors || jsonb_build_object(
                'array_index', place, 'object_name', name, 'error_message', SQLERRM,
                'error_code', orajobs.error_number(SQLSTATE, SQLERRM));
        END;
    END LOOP;
    PERFORM set_config('orajobs.batch_errors', errors::text, false);
    IF verb = 'stop' OR manner = 'force' THEN
        PERFORM orajobs.cancel_stopped_runs();
    END IF;
END $$;

-- The names of the jobs that SYS.<class> stands for. NULL for any other name.
CREATE OR REPLACE FUNCTION orajobs.jobs_of_class(written text, only_running boolean) RETURNS text[]
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    class orajobs.object := CASE
        WHEN written ~* '^"?SYS"?\s*\.' THEN orajobs.object_named(('SYS', (orajobs.parse_name(written, NULL)).name))
    END;
BEGIN
    IF class.kind IS DISTINCT FROM 'JOB CLASS' THEN
        RETURN NULL;
    END IF;
    RETURN ARRAY(
        SELECT orajobs.quoted(j.owner, j.name) FROM orajobs.object j
        WHERE j.job_class = class.name AND j.job_number IS NULL AND (j.running OR NOT only_running)
            AND orajobs.may_use(orajobs.caller(), j.kind, orajobs.keyed_role(j.role), j.id)
        ORDER BY j.id);
END $$;

-- orajobs.batch for a comma list. Where jobs are meant, it may name classes too.
CREATE OR REPLACE PROCEDURE orajobs.for_each(
    verb text, names text, kinds text[], force boolean DEFAULT false, commit_semantics text DEFAULT NULL,
    defer boolean DEFAULT false
) LANGUAGE plpgsql AS $$
DECLARE
    items jsonb;
BEGIN
    PERFORM orajobs.require_value(trim(names), 'the name of an object');
    IF force AND defer THEN
        PERFORM orajobs.fail(27465, 'invalid value TRUE for attribute DEFER: it cannot be combined with force');
    END IF;
    SELECT jsonb_agg(name ORDER BY place, rank) INTO items
    FROM orajobs.name_list(names) WITH ORDINALITY AS listed (written, place),
        unnest(coalesce(CASE kinds[1] WHEN 'JOB' THEN orajobs.jobs_of_class(written, verb = 'stop') END, ARRAY[written]))
        WITH ORDINALITY AS meant (name, rank);
    CALL orajobs.batch(verb, items, commit_semantics, kinds, CASE WHEN force THEN 'force' WHEN defer THEN 'defer' END);
END $$;

-- Gives the run for the caller to carry out or await, or NULL if it is to run in the background.
CREATE OR REPLACE FUNCTION orajobs.request_run(job_name text, use_current_session boolean) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.object_to_alter(job_name, '{JOB}', 27475);
BEGIN
    PERFORM orajobs.check_action(job), orajobs.argument_values(
        job, CASE WHEN job.program IS NULL THEN job ELSE orajobs.object_named(job.program) END, '{}');
    IF use_current_session THEN
        RETURN orajobs.run_for_caller(job);
    END IF;
    PERFORM orajobs.check_unused(job, 'run');
    job.asked_at := orajobs.now();
    PERFORM orajobs.save(job);
    RETURN NULL;
END $$;

-- RUN_JOB for a caller with an exception handler, which cannot enclose a call that commits.
CREATE OR REPLACE PROCEDURE orajobs.try_run_job(
    job_name text, use_current_session boolean, INOUT error_state text, INOUT error_message text
) LANGUAGE plpgsql AS $$
DECLARE
    name text;
    run_id bigint;
BEGIN
    error_state := NULL;
    error_message := NULL;
    FOREACH name IN ARRAY coalesce((SELECT array_agg(listed) FROM orajobs.name_list(job_name) AS listed), '{NULL}') LOOP
        BEGIN
            PERFORM orajobs.reap();
            run_id := orajobs.request_run(name, use_current_session);
        EXCEPTION WHEN OTHERS THEN
            error_state := SQLSTATE;
            error_message := SQLERRM;
        END;
        IF error_state IS NULL AND run_id IS NOT NULL THEN
            CALL orajobs.see_through(run_id, error_state, error_message);
        END IF;
        COMMIT;
        EXIT WHEN error_state IS NOT NULL;
    END LOOP;
END $$;

-- `names` lists jobs and classes. Without MANAGE SCHEDULER, a role purges only the entries of its own jobs.
CREATE OR REPLACE FUNCTION orajobs.purge_log(days numeric, which_log text, names text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chosen orajobs.full_name[] := ARRAY(
        SELECT orajobs.parse_name(name, orajobs.default_owner()) FROM orajobs.name_list(names) AS name);
    job_names text[] := ARRAY(SELECT name FROM unnest(chosen));
    classes text[] := ARRAY(
        SELECT name FROM unnest(chosen) WHERE (orajobs.object_named(('SYS', name))).kind = 'JOB CLASS');
    manages boolean := orajobs.holds(orajobs.caller(), 'MANAGE SCHEDULER');
    cutoff timestamptz;
BEGIN
    which_log := upper(which_log);
    IF which_log IN ('JOB_LOG', 'WINDOW_LOG', 'JOB_AND_WINDOW_LOG') IS NOT TRUE THEN
        PERFORM orajobs.fail(27465, format('invalid value %s for attribute WHICH_LOG', which_log));
    ELSIF days NOT BETWEEN 0 AND 1000000 THEN
        PERFORM orajobs.fail(27465, format('invalid value %s for attribute LOG_HISTORY', days));
    END IF;
    cutoff := CASE WHEN days > 0 THEN orajobs.now() - interval '24 hours' * days ELSE 'infinity' END;
    DELETE FROM orajobs.log l
    WHERE l.logged_at < cutoff AND (manages OR l.role = (SELECT orajobs.role_key(orajobs.caller())))
        AND which_log <> CASE WHEN l.job_class IS NULL THEN 'JOB_LOG' ELSE 'WINDOW_LOG' END
        AND (chosen = '{}' OR classes <> '{}' AND l.job_class = ANY (classes)
            OR l.job_name = ANY (job_names) AND (l.owner, l.job_name)::orajobs.full_name = ANY (chosen));
END $$;
