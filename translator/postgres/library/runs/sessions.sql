-- What a worker's or a pg_cron slot's session does, with the rights of the role that logged in:
-- orajobs.claim, then orajobs.perform, and if that raises, orajobs.record_failure.

-- The oldest event for this role, with its job locked.
CREATE OR REPLACE FUNCTION orajobs.next_delivery() RETURNS orajobs.delivery
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    delivery orajobs.delivery;
BEGIN
    SELECT d.* INTO delivery FROM orajobs.delivery d JOIN orajobs.object j ON j.id = d.job_id
    WHERE d.role = (SELECT orajobs.login_key()) ORDER BY d.id LIMIT 1 FOR UPDATE OF j, d SKIP LOCKED;
    RETURN delivery;
END $$;

-- An event that finds its job running is lost, unless the job has parallel_instances.
CREATE OR REPLACE FUNCTION orajobs.deliver(delivery_id bigint, wanted boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    delivery orajobs.delivery;
    job orajobs.object;
BEGIN
    DELETE FROM orajobs.delivery d WHERE d.id = delivery_id AND d.role = orajobs.login_key() RETURNING * INTO delivery;
    SELECT * INTO job FROM orajobs.object j WHERE j.id = delivery.job_id AND wanted FOR UPDATE;
    IF FOUND AND delivery.step IS NOT NULL THEN
        PERFORM orajobs.complete_step(s.run_id, s.name, 'SUCCEEDED', 0) FROM orajobs.running_step s
        WHERE s.run_id = delivery.run_id AND s.name = delivery.step AND s.state = 'RUNNING';
    ELSIF job.enabled IS NOT TRUE OR (orajobs.timing_of(job)).start.instant > orajobs.now() THEN
        RETURN;
    ELSIF NOT job.running AND job.next_run_date IS NULL THEN
        job.next_run_date := orajobs.now();
        job.retry_at := NULL;
        job.retry_count := 0;
        job.event := delivery.event;
        PERFORM orajobs.save(job);
    ELSIF (delivery.event).event_type IS NOT NULL AND job.others @> '{"parallel_instances": true}' THEN
        job.event := delivery.event;
        INSERT INTO orajobs.run SELECT * FROM orajobs.new_run(job, 'parallel', orajobs.now());
        NOTIFY orajobs;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION orajobs.deliver_events() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    delivery orajobs.delivery;
BEGIN
    LOOP
        delivery := orajobs.next_delivery();
        EXIT WHEN delivery.id IS NULL;
        BEGIN
            PERFORM orajobs.deliver(delivery.id, orajobs.event_matches(delivery.condition, delivery.event));
        EXCEPTION WHEN OTHERS OR assert_failure OR query_canceled THEN
            RAISE WARNING 'the event condition % failed: %', delivery.condition, SQLERRM;
            PERFORM orajobs.deliver(delivery.id, false);
        END;
    END LOOP;
END $$;

-- Oracle's runs are READ COMMITTED and have no time limit, whatever the role's defaults are.
-- A client that dies takes its run with it within a second.
CREATE OR REPLACE FUNCTION orajobs.suit_session() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    SET default_transaction_isolation = 'read committed';
    SET statement_timeout = 0;
    SET lock_timeout = 0;
    SET idle_in_transaction_session_timeout = 0;
    SET idle_session_timeout = 0;
    IF current_setting('server_version_num')::integer >= 170000 THEN
        SET transaction_timeout = 0;
    END IF;
    SET tcp_keepalives_idle = 60;
    SET tcp_keepalives_interval = 10;
    SET tcp_keepalives_count = 6;
    IF version() !~ 'Visual C|mingw|windows' THEN
        SET client_connection_check_interval = '1s';
    END IF;
END $$;

-- Leaves nothing of the last run, such as a lock, behind.
CREATE OR REPLACE FUNCTION orajobs.reset_session() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RESET ROLE;
    RESET ALL;
    PERFORM orajobs.suit_session();
    DISCARD SEQUENCES;
    PERFORM orajobs.forget_session();
    IF EXISTS (
        SELECT FROM pg_catalog.pg_depend
        WHERE refclassid = 'pg_catalog.pg_namespace'::regclass AND refobjid = pg_my_temp_schema()
            AND NOT EXISTS (
                SELECT FROM pg_catalog.pg_proc p WHERE p.oid = objid AND p.proname IN ('action', 'checked_action', 'orajobs_block'))
    ) THEN
        DISCARD TEMP;
    END IF;
    SET orajobs.is_reset = on;  -- It spares the next claim the work.
END $$;

-- Takes settings by name, and the NLS settings as `nls`. Gives those that they replace.
CREATE OR REPLACE FUNCTION orajobs.swap_settings(settings jsonb, OUT replaced jsonb) LANGUAGE plpgsql AS $$
BEGIN
    SELECT jsonb_object_agg(name, current_setting(name, true)) || jsonb_build_object('nls', orajobs.recall('nls'))
    INTO replaced FROM jsonb_object_keys(settings - 'nls') AS name;
    PERFORM set_config(key, coalesce(value, ''), false) FROM jsonb_each_text(settings - 'nls');
    CALL orajobs.remember('nls', settings ->> 'nls');
END $$;

-- Takes on the job's user, schema, time zone and NLS settings, and gives the settings that they replace.
CREATE OR REPLACE FUNCTION orajobs.enter_run(run orajobs.own_runs) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    RETURN orajobs.swap_settings(jsonb_build_object(
        'orajobs.user', run.owner, 'nls', orajobs.nls_with(run.nls_env),
        'TimeZone', orajobs.current_region(run.time_zone),
        'search_path', concat_ws(', ',
            quote_ident(orajobs.place_of(run.owner)),
            CASE WHEN run.owner <> orajobs.user_of(run.role)
                THEN quote_ident(orajobs.unreserved(orajobs.postgres_name(run.owner))) END,
            nullif(current_setting('search_path'), ''))));
END $$;

-- Oracle's error first, then PostgreSQL's own words if they differ,
-- and then the user's routines that it passed through.
CREATE OR REPLACE FUNCTION orajobs.record_failure(run_id bigint, state text, message text, context text DEFAULT NULL)
RETURNS void LANGUAGE plpgsql SET lock_timeout = 0 AS $$
DECLARE
    error text := CASE
        WHEN message LIKE 'orajobs: %' THEN 'ORA-03001: unimplemented feature: ' || message
        ELSE orajobs.oracle_error(state, message, context)
    END;
BEGIN
    PERFORM orajobs.end_run(run_id, concat_ws(E'\n', error, CASE WHEN strpos(error, message) = 0 THEN message END, (
        SELECT string_agg(format('ORA-06512: at %s, line %s', frame[1], frame[2]), E'\n')
        FROM regexp_matches(context, '^PL/pgSQL function (?!orajobs\.|dbms_|pg_temp)([^(]+)\(.*\) line (\d+)',
            'gn') AS frame
    )), orajobs.take_output());
END $$;

-- What comes before the action: the next date, and for a chain its rules.
-- If that fails, it gives the error and ends the run.
CREATE OR REPLACE FUNCTION orajobs.prepare_run(run orajobs.own_runs, OUT error_state text, OUT error_message text)
LANGUAGE plpgsql AS $$
DECLARE
    next_date timestamptz;
BEGIN
    IF run.unplanned IS NOT NULL THEN
        next_date := orajobs.evaluate_interval(run.unplanned);
        IF run.job_number IS NOT NULL AND NOT orajobs.is_o2() THEN
            PERFORM orajobs.require_future(next_date);
        END IF;
        PERFORM orajobs.plan_by_interval(run.id, next_date);
    END IF;
    IF run.cause = 'too late' THEN
        PERFORM orajobs.end_run(run.id, NULL);
    ELSIF run.obstacle IS NOT NULL THEN
        error_state := orajobs.sqlstate(orajobs.error_code(run.obstacle));
        error_message := run.obstacle;
        PERFORM orajobs.end_run(run.id, run.obstacle);
    ELSIF run.action_type = 'CHAIN' THEN
        PERFORM orajobs.apply_rules(run.id, ARRAY(
            SELECT id FROM orajobs.rules_to_evaluate(run.id) WHERE orajobs.rule_holds(condition, run.id)));
    END IF;
EXCEPTION WHEN OTHERS OR assert_failure OR query_canceled THEN
    error_state := SQLSTATE;
    error_message := SQLERRM;
    PERFORM orajobs.record_failure(run.id, error_state, error_message);
END $$;

-- Starts the next due run that has an action to carry out, and does whatever else is due on the way.
-- NULL if there is none.
-- `in_statement` says that the same statement will also perform it.
CREATE OR REPLACE PROCEDURE orajobs.claim(
    INOUT run_id bigint, programs text[] DEFAULT '{}', in_statement boolean DEFAULT false
) LANGUAGE plpgsql AS $$
DECLARE
    run orajobs.own_runs;
    failure text;
BEGIN
    LOOP
        IF current_setting('orajobs.is_reset', true) IS DISTINCT FROM 'on' THEN
            PERFORM orajobs.reset_session();
            PERFORM orajobs.announce('slot') WHERE in_statement;
        END IF;
        PERFORM orajobs.keep_house();
        PERFORM orajobs.deliver_events();
        run_id := orajobs.take_run(programs, in_statement);
        EXIT WHEN run_id IS NULL;
        SET orajobs.is_reset = off;
        SELECT * INTO run FROM orajobs.own_runs r WHERE r.id = run_id;
        -- A start is on record before any text of the job's is evaluated, so that nothing can hold up the queue.
        IF run.unplanned IS NOT NULL THEN
            COMMIT;
        END IF;
        PERFORM orajobs.enter_run(run), orajobs.set_context('USERENV', 'MODULE', 'DBMS_SCHEDULER'),
            orajobs.set_context('USERENV', 'ACTION', run.job_name), orajobs.set_context('USERENV', 'BG_JOB_ID',
                coalesce(run.job_number, ('x' || left(md5(run.job_name), 6))::bit(24)::integer)::text);
        failure := (orajobs.prepare_run(run)).error_message;
        IF failure IS NOT NULL THEN
            RAISE WARNING '% failed: %', run.label, failure;
        END IF;
        EXIT WHEN failure IS NULL AND run.cause <> 'too late' AND run.action_type <> 'CHAIN';
        COMMIT;
    END LOOP;
    COMMIT;
END $$;

-- The one place where a job's action is executed.
CREATE OR REPLACE PROCEDURE orajobs.execute_action(
    run orajobs.own_runs, INOUT next_date timestamp, INOUT broken boolean,
    INOUT error_state text, INOUT error_message text, INOUT error_context text
) LANGUAGE plpgsql AS $$
DECLARE
    job integer := run.job_number;
BEGIN
    BEGIN
        PERFORM orajobs.compile_action('action', run.action_type, run.action, run.arguments);
    EXCEPTION WHEN OTHERS OR assert_failure THEN
        error_state := SQLSTATE;
        error_message := SQLERRM;
        RETURN;
    END;
    -- So that the action's ROLLBACK cannot undo its own procedure.
    SET LOCAL synchronous_commit = off;
    COMMIT;
    CALL pg_temp.action(
        run.job_name, run.subname, run.owner, orajobs.zoned(run.started, run.zone),
        orajobs.zoned(run.requested, run.zone), orajobs.zoned(run.window_start, run.zone),
        orajobs.zoned(run.window_end, run.zone), run.arguments, job, next_date, broken, error_state, error_message,
        error_context);
END $$;

-- Carries out a run that this session holds. What the action has not committed commits with the record of its success.
-- A failure is recorded and given back, except that of an action that may commit, which PL/pgSQL cannot catch.
CREATE OR REPLACE PROCEDURE orajobs.perform(run_id bigint, INOUT error_state text, INOUT error_message text)
LANGUAGE plpgsql AS $$
DECLARE
    run orajobs.own_runs := (SELECT r FROM orajobs.own_runs r WHERE r.id = run_id AND r.pid = pg_backend_pid());
    planned timestamp := orajobs.wall_time(run.next_date, orajobs.zone());
    next_date timestamp := planned;
    broken boolean := false;
    error_context text;
BEGIN
    IF run.id IS NULL THEN
        RAISE 'this session does not hold run %', run_id;
    ELSIF NOT run.stopped THEN
        CALL orajobs.execute_action(run, next_date, broken, error_state, error_message, error_context);
    END IF;
    IF error_state IS NULL THEN
        -- The error of the last COMMIT could not be caught, so the deferred constraints are checked before it.
        BEGIN
            SET CONSTRAINTS ALL IMMEDIATE;
        EXCEPTION WHEN OTHERS THEN
            error_state := SQLSTATE;
            error_message := SQLERRM;
            IF error_state <> orajobs.sqlstate(12008) THEN
                error_state := orajobs.sqlstate(2091);
                error_message := E'ORA-02091: transaction rolled back\n' || orajobs.sqlerrm(SQLSTATE, SQLERRM);
            END IF;
        END;
    END IF;
    IF error_state IS NULL THEN
        -- The run cannot be recorded in a transaction that the action made read-only or serializable.
        IF current_setting('transaction_isolation') <> current_setting('default_transaction_isolation') THEN
            COMMIT;
        END IF;
        SET LOCAL lock_timeout = 0;  -- The action may have set one, and its job may be locked by a change.
        IF next_date IS DISTINCT FROM planned THEN
            PERFORM orajobs.plan_next(run_id, orajobs.due_date(next_date));
        END IF;
        IF NOT orajobs.end_run(run_id, NULL, orajobs.take_output(), broken) THEN
            error_state := '57014';
            error_message := 'ORA-01013: user requested cancel of current operation';
        END IF;
    END IF;
    IF error_state IS NOT NULL THEN
        ROLLBACK;
        PERFORM orajobs.record_failure(run_id, error_state, error_message, error_context);
    END IF;
    COMMIT;
END $$;

-- CONNECT begins a new session, without what ALTER SESSION set.
CREATE OR REPLACE PROCEDURE orajobs.forget_settings() LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.remember('nls', NULL);
    CALL orajobs.remember('time zone', NULL);
END $$;
