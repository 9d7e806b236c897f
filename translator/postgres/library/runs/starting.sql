-- From a job that is due to a run that a session holds. Locks are taken on the job first, and then on its runs.

-- A run in progress has a variable of this type, so an upgrade may only add columns at its end.
CREATE OR REPLACE VIEW orajobs.own_runs WITH (security_barrier) AS
SELECT
    id, job_id, orajobs.login() AS role, owner, job_name, job_number, job_class, cause, operation, parent_id, step,
    subname, action_type, action, arguments, chain_id, stalled, nls_env, time_zone, zone, window_start, window_end,
    unplanned, next_date, obstacle, requested, due_at, started, overdue_at, pid, claimed_at, within_statement, stopped,
    concat_ws('.', owner, job_name, subname) AS label, is_locked
FROM orajobs.run r WHERE r.role = (SELECT orajobs.login_key());

-- The open window that a job follows, by its name or through a group.
CREATE OR REPLACE FUNCTION orajobs.open_window_of(job orajobs.object)
RETURNS orajobs.object LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT w FROM orajobs.object w
        WHERE w.kind = 'WINDOW' AND w.running AND job.schedule = ANY (orajobs.window_names(w)));
END $$;

-- A run of a job as it is defined now. What keeps it from running becomes its obstacle, so that it is logged.
CREATE OR REPLACE FUNCTION orajobs.new_run(
    job orajobs.object, cause text, requested timestamptz, program orajobs.full_name DEFAULT NULL,
    subname text DEFAULT NULL
) RETURNS orajobs.run LANGUAGE plpgsql AS $$
DECLARE
    run orajobs.run;
    source orajobs.object := job;
    open_window orajobs.object := CASE WHEN job.schedule IS NOT NULL THEN orajobs.open_window_of(job) END;
BEGIN
    run := jsonb_populate_record(run, jsonb_build_object(
        'id', nextval('orajobs.run_id_seq'), 'job_id', job.id, 'role', job.role, 'owner', job.owner,
        'job_name', job.name, 'job_number', job.job_number, 'job_class', job.job_class, 'cause', cause,
        'operation', 'RUN', 'subname', subname, 'nls_env', job.nls_env, 'time_zone', job.time_zone,
        'zone', coalesce((orajobs.timing_of(job)).start.zone, (job.anchor).zone, orajobs.zone()),
        'window_start', open_window.last_start_date, 'window_end', open_window.closes_at,
        'requested', requested, 'due_at', orajobs.now(), 'stalled', false, 'stopped', false));
    BEGIN
        program := CASE
            WHEN program IS NOT NULL THEN program
            WHEN job.program IS NOT NULL THEN job.program
            ELSE orajobs.chain_of(job)
        END;
        IF program IS NOT NULL THEN
            source := orajobs.referent(job, program);
            IF NOT source.enabled OR source.kind NOT IN ('PROGRAM', 'CHAIN') THEN
                PERFORM orajobs.fail(27367, format(
                    'program %s associated with this job is disabled', orajobs.quoted(source.owner, source.name)));
            END IF;
        END IF;
        IF orajobs.is_external(source.action_type)
            AND NOT orajobs.holds(orajobs.keyed_role(job.role), 'CREATE EXTERNAL JOB')
        THEN
            PERFORM orajobs.fail(27486, format(
                'insufficient privileges: role %s needs CREATE EXTERNAL JOB', orajobs.keyed_role(job.role)));
        END IF;
        run.arguments := orajobs.argument_values(CASE cause WHEN 'step' THEN source ELSE job END, source,
            CASE WHEN source.number_of_arguments > 0 THEN jsonb_build_object(
                'JOB_NAME', job.name, 'JOB_SUBNAME', subname, 'JOB_OWNER', job.owner, 'EVENT_MESSAGE', job.event::text,
                'JOB_START', orajobs.moment_text(run.due_at, run.zone),
                'JOB_SCHEDULED_START', orajobs.moment_text(requested, run.zone),
                'WINDOW_START', orajobs.moment_text(run.window_start, run.zone),
                'WINDOW_END', orajobs.moment_text(run.window_end, run.zone)) END);
        run.action_type := coalesce(source.action_type, source.kind);
        run.action := source.action;
        run.chain_id := CASE source.kind WHEN 'CHAIN' THEN source.id END;
        run.program_id := CASE source.kind WHEN 'PROGRAM' THEN source.id END;
    EXCEPTION WHEN OTHERS THEN
        run.obstacle := orajobs.oracle_error(SQLSTATE, SQLERRM);
    END;
    RETURN run;
END $$;

-- Moves a due job on, which as a rule gives it a run. The next date is fixed now, so the slots missed until now vanish.
CREATE OR REPLACE FUNCTION orajobs.launch(job orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    moment timestamptz := orajobs.now();
    timing orajobs.timing := orajobs.timing_of(job);
    run orajobs.run;
BEGIN
    IF job.job_number IS NOT NULL THEN
        run := orajobs.new_run(job, 'schedule', coalesce(job.asked_at, job.next_run_date));
        run.unplanned := job.repeat_interval;
        job.asked_at := NULL;
        job.spent_at := moment;
    ELSIF job.asked_at IS NOT NULL THEN
        run := orajobs.new_run(job, 'background', job.asked_at);
        job.asked_at := NULL;
    ELSIF job.retry_at IS NOT NULL THEN
        run := orajobs.new_run(job, 'schedule', job.retry_at);
        run.operation := CASE job.retry_count WHEN 0 THEN 'RECOVERY_RUN' ELSE 'RETRY_RUN' END;
        job.retry_at := NULL;
    ELSIF job.next_run_date IS NULL OR moment >= timing.end_date THEN
        PERFORM orajobs.finish_job(job, 'COMPLETED');
        RETURN;
    ELSIF timing.kind LIKE 'WINDOW%' AND (orajobs.open_window_of(job)).id IS NULL THEN
        job.next_run_date := NULL;
        PERFORM orajobs.save(job);
        RETURN;
    ELSE
        IF orajobs.repeats(timing) AND moment - job.next_run_date > job.schedule_limit THEN
            run := orajobs.new_run(job, 'too late', job.next_run_date);
        ELSE
            run := orajobs.new_run(job, 'schedule', job.next_run_date);
            job.spent_at := moment;
            PERFORM orajobs.raise_event(job, 'JOB_STARTED');
        END IF;
        job.next_run_date := NULL;
        run.unplanned := CASE timing.kind WHEN 'PLSQL' THEN timing.repeat_interval END;
        IF timing.kind = 'CALENDAR' THEN
            BEGIN
                job.next_run_date := orajobs.slot_after(timing, moment);
            EXCEPTION WHEN OTHERS OR assert_failure THEN
                run.obstacle := orajobs.oracle_error(SQLSTATE, SQLERRM);
                job := orajobs.at_rest(job, 'BROKEN');
            END;
        END IF;
    END IF;
    IF job.job_number IS NULL AND run.cause <> 'too late' THEN
        run.next_date := job.next_run_date;
        job.last_start_date := moment;
    END IF;
    job.running := true;
    PERFORM orajobs.save(job);
    INSERT INTO orajobs.run SELECT run.*;
END $$;

-- A worker offers each program on its allow-list by holding a lock for as long as it is connected.
CREATE OR REPLACE FUNCTION orajobs.offer_programs(programs text[]) RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_lock_shared(hashtextextended(program, orajobs.login()::bigint)) FROM unnest(programs) AS program
$$;

-- The runs that wait for a session which offers `programs`. One that nobody offers is anyone's to fail.
CREATE OR REPLACE FUNCTION orajobs.is_for(run orajobs.run, programs text[]) RETURNS boolean LANGUAGE sql
RETURN CASE WHEN (run).action_type = 'EXECUTABLE' AND (run).action <> ALL (programs)
    THEN pg_try_advisory_xact_lock(hashtextextended((run).action, orajobs.login()::bigint)) ELSE true END;

-- A pooler keeps the backend of a client that died, but not its locks.
CREATE OR REPLACE FUNCTION orajobs.run_lock(run_id bigint) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN hashtextextended('orajobs run', run_id);

-- Gives a run to this session. A chain needs none.
CREATE OR REPLACE FUNCTION orajobs.hold(run orajobs.run, programs text[], in_statement boolean) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF orajobs.is_external(run.action_type) AND NOT (run.action_type = 'EXECUTABLE' AND run.action = ANY (programs))
    THEN
        run.obstacle := format(
            'ORA-27370: job slave failed to launch a job of type %s: %s', run.action_type, CASE run.action_type
            WHEN 'EXECUTABLE' THEN format('no worker was started with --allow %s', run.action)
            ELSE 'scripts are not run; put it in a file and use an EXECUTABLE job'
        END);
    END IF;
    PERFORM pg_advisory_lock(orajobs.run_lock(run.id)) WHERE NOT in_statement;
    UPDATE orajobs.run r
    SET started = orajobs.now(), obstacle = run.obstacle, claimed_at = clock_timestamp(),
        within_statement = in_statement, is_locked = NOT in_statement, pid = pg_backend_pid(), due_at = NULL,
        overdue_at = (
            SELECT orajobs.now() + orajobs.elapsed(nullif(j.max_run_duration, '0')) FROM orajobs.object j
            WHERE j.id = run.job_id AND run.cause NOT IN ('step', 'too late'))
    WHERE r.id = run.id;
END $$;

-- Locked. Jobs that are due together start in order of priority, and then of creation.
-- The index has that order, and statistics from before a backlog would have the planner sort all of it each time.
CREATE OR REPLACE FUNCTION orajobs.first_due_job(wanted_role integer, moment timestamptz, passed_over bigint[])
RETURNS orajobs.object LANGUAGE plpgsql SET enable_sort = off AS $$
DECLARE
    released orajobs.object := orajobs.first_released_job(wanted_role, passed_over);
    job orajobs.object;
BEGIN
    -- One search of all priorities would walk past every job that is not yet due.
    FOR priority IN 1 .. coalesce(released.job_priority, 5) LOOP
        IF priority = released.job_priority THEN
            moment := released.due_at - interval '1 microsecond';
        END IF;
        SELECT * INTO job FROM orajobs.object j
        WHERE j.role = wanted_role AND j.job_priority = priority AND j.due_at <= moment AND j.queue IS NULL
            AND j.id <> ALL (passed_over)
            AND NOT EXISTS (SELECT FROM orajobs.run r WHERE r.job_id = j.id AND r.stopped OFFSET 0)
        ORDER BY j.due_at, j.id LIMIT 1 FOR UPDATE SKIP LOCKED;
        IF FOUND THEN
            RETURN job;
        END IF;
    END LOOP;
    RETURN released;
END $$;

-- The next piece of work of the role that logged in: a run to start, or a chain whose rules are to be evaluated.
CREATE OR REPLACE FUNCTION orajobs.take_run(programs text[], in_statement boolean) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    me integer := orajobs.login_key();
    passed_over bigint[] := CASE WHEN in_statement THEN orajobs.jobs_for_other_slots() ELSE '{}' END;
    held_back bigint[] := '{}';
    moment timestamptz;
    run orajobs.run;
    job orajobs.object;
BEGIN
    LOOP
        moment := orajobs.now();
        SELECT r.* INTO run FROM orajobs.run r JOIN orajobs.object j ON j.id = r.job_id
        WHERE r.role = me AND r.due_at <= moment AND r.id <> ALL (held_back) AND NOT orajobs.must_wait(r)
            AND (r.started IS NOT NULL OR r.job_id <> ALL (passed_over)) AND orajobs.is_for(r, programs)
        ORDER BY r.started IS NOT NULL, r.due_at, r.id LIMIT 1 FOR UPDATE OF j, r SKIP LOCKED;
        IF FOUND THEN
            IF orajobs.awaits_admission(run) THEN
                IF orajobs.queue_to_join(orajobs.limited_job(run), run.program_id) IS NOT NULL THEN
                    held_back := held_back || run.id;
                    CONTINUE;
                END IF;
            END IF;
            IF run.started IS NULL THEN
                PERFORM orajobs.hold(run, programs, in_statement);
            END IF;
            RETURN run.id;
        END IF;
        job := orajobs.first_due_job(me, moment, passed_over);
        IF job.id IS NULL THEN
            RETURN NULL;
        ELSIF NOT orajobs.holds_back(job) THEN
            PERFORM orajobs.launch(job);
        END IF;
    END LOOP;
END $$;

-- When a session of this role next has something to do. NULL if never.
CREATE OR REPLACE FUNCTION orajobs.next_due(programs text[] DEFAULT '{}') RETURNS timestamptz
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    me integer := orajobs.login_key();
BEGIN
    RETURN least(
        (SELECT min(earliest.due_at) FROM generate_series(1, 5) AS priority, LATERAL (
            SELECT j.due_at FROM orajobs.object j
            WHERE j.role = me AND j.job_priority = priority AND j.due_at IS NOT NULL AND j.queue IS NULL
            ORDER BY j.due_at LIMIT 1) AS earliest),
        (SELECT orajobs.now() FROM orajobs.moving_queues(me) LIMIT 1),
        (SELECT min(r.due_at) FROM orajobs.run r JOIN orajobs.object j ON j.id = r.job_id
            WHERE r.role = me AND r.due_at IS NOT NULL AND NOT orajobs.must_wait(r) AND orajobs.is_for(r, programs)),
        (SELECT orajobs.now() FROM orajobs.delivery d JOIN orajobs.object j ON j.id = d.job_id
            WHERE d.role = me LIMIT 1),
        orajobs.housekeeping_due());
END $$;

-- One of this role's runs and its job, both locked. All NULL if the run is over.
CREATE OR REPLACE FUNCTION orajobs.lock_own_run(run_id bigint) RETURNS orajobs.run LANGUAGE plpgsql AS $$
DECLARE
    me integer := orajobs.login_key();
    run orajobs.run;
BEGIN
    PERFORM FROM orajobs.object j
    WHERE j.id = (SELECT r.job_id FROM orajobs.run r WHERE r.id = run_id AND r.role = me) FOR UPDATE;
    SELECT * INTO run FROM orajobs.run r WHERE r.id = run_id AND r.role = me FOR UPDATE;
    RETURN run;
END $$;

CREATE OR REPLACE FUNCTION orajobs.job_of(run orajobs.run) RETURNS orajobs.object LANGUAGE plpgsql AS $$
BEGIN
    RETURN (SELECT j FROM orajobs.object j WHERE j.id = run.job_id);
END $$;

-- Takes the result of a run's interval, or the next_date that its action assigned.
CREATE OR REPLACE FUNCTION orajobs.plan_next(run_id bigint, next_date timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    run orajobs.run := orajobs.lock_own_run(run_id);
    job orajobs.object := orajobs.job_of(run);
BEGIN
    UPDATE orajobs.run r SET unplanned = NULL, next_date = plan_next.next_date WHERE r.id = run.id;
    IF job.enabled AND job.job_number IS NULL AND run.cause IN ('schedule', 'too late') AND NOT run.stopped THEN
        job.next_run_date := orajobs.unless_ended(orajobs.timing_of(job), next_date);
        PERFORM orajobs.save(job);
    END IF;
END $$;

-- The same for the interval that the run began with, unless a new definition has planned the next run since.
CREATE OR REPLACE FUNCTION orajobs.plan_by_interval(run_id bigint, next_date timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (orajobs.lock_own_run(run_id)).unplanned IS NOT NULL THEN
        PERFORM orajobs.plan_next(run_id, next_date);
    END IF;
END $$;

-- Whether a run outlasts its action, until END_DETACHED_JOB_RUN.
CREATE OR REPLACE FUNCTION orajobs.is_detached(run orajobs.run) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF run.program_id IS NULL OR run.cause = 'too late' THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM orajobs.object p WHERE p.id = run.program_id AND p.others @> '{"detached": true}');
END $$;

-- RUN_JOB and DBMS_JOB.RUN in the caller's session, which holds the run only if it logged in as the job's role.
CREATE OR REPLACE FUNCTION orajobs.run_for_caller(job orajobs.object) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    run orajobs.run := orajobs.new_run(job, 'caller', orajobs.now());
BEGIN
    IF run.action_type = 'CHAIN' OR orajobs.is_detached(run) THEN
        PERFORM orajobs.fail(27465,
            'invalid value TRUE for attribute USE_CURRENT_SESSION: a chain or a detached job runs in the background');
    END IF;
    run.unplanned := CASE WHEN job.job_number IS NOT NULL THEN job.repeat_interval END;
    INSERT INTO orajobs.run SELECT run.*;
    IF job.role = orajobs.login_key() AND orajobs.login() = orajobs.caller()
        AND run.action_type IS DISTINCT FROM 'EXECUTABLE'
    THEN
        PERFORM orajobs.hold(run, '{}', true);
    ELSE
        NOTIFY orajobs;
    END IF;
    RETURN run.id;
END $$;
