-- What follows from the end of a run: its log entry, counters, retries, limits and the job's next state.

CREATE OR REPLACE FUNCTION orajobs.finish_job(job orajobs.object, state text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    job := orajobs.at_rest(job, state);
    IF state IN ('COMPLETED', 'BROKEN') THEN
        PERFORM orajobs.log_operation(job, state);
        PERFORM orajobs.raise_event(job, 'JOB_' || state);
    END IF;
    IF state <> 'STOPPED' AND (job.auto_drop OR job.others ->> 'job_style' = 'IN_MEMORY_FULL') THEN
        PERFORM orajobs.note_finished(job);
        PERFORM orajobs.drop_object(job);
    ELSE
        PERFORM orajobs.save(job);
    END IF;
END $$;

-- Six retries at most, after 1, 10, 100... seconds. NULL when none is left.
CREATE OR REPLACE FUNCTION orajobs.retry_time(retries integer) RETURNS timestamptz LANGUAGE sql
RETURN CASE WHEN retries < 6 THEN orajobs.now() + interval '1 second' * 10 ^ retries END;

-- Whether an error means that the run's session or its server went away.
CREATE OR REPLACE FUNCTION orajobs.was_interrupted(error text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN orajobs.error_code(error) IN (28, 1014);

-- Whether restart_on_recovery makes a run again. One that lost its session twice may itself be the cause.
CREATE OR REPLACE FUNCTION orajobs.is_recoverable(run orajobs.run, error text) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN orajobs.was_interrupted(error) AND ((run).operation, orajobs.error_code(error)) <> ('RECOVERY_RUN', 28);

CREATE OR REPLACE FUNCTION orajobs.settle_job(job orajobs.object, run orajobs.run, status text, error text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    timing orajobs.timing := orajobs.timing_of(job);
    regular boolean := run.cause = 'schedule';
    retry_at timestamptz := orajobs.unless_ended(timing, orajobs.retry_time(job.retry_count));
BEGIN
    job.last_run_duration := orajobs.now() - run.started;
    -- A whole series of attempts counts as one run. Retries give way to the next regular run.
    IF regular AND job.enabled AND NOT job.deferred_drop THEN
        IF status = 'FAILED' AND job.restart_on_failure AND retry_at <= coalesce(job.next_run_date, 'infinity') THEN
            job.retry_at := retry_at;
            job.retry_count := job.retry_count + 1;
        ELSIF job.restart_on_recovery AND orajobs.is_recoverable(run, error)
            AND NOT (status = 'FAILED' AND job.restart_on_failure)
        THEN
            job.retry_at := orajobs.now();
            job.retry_count := 0;
        END IF;
        IF job.retry_at IS NOT NULL THEN
            PERFORM orajobs.save(job);
            RETURN;
        END IF;
    END IF;
    job.run_count := job.run_count + 1;
    job.failure_count := job.failure_count + (status = 'FAILED')::integer;
    PERFORM orajobs.raise_event(job, 'JOB_' || status, error);
    IF regular THEN
        job.scheduled_runs := job.scheduled_runs + 1;
        job.failure_streak := CASE status WHEN 'FAILED' THEN job.failure_streak + 1 ELSE 0 END;
        job.retry_count := 0;
    END IF;
    CASE
        WHEN job.deferred_drop THEN PERFORM orajobs.drop_object(job);
        WHEN NOT (regular AND job.enabled) THEN PERFORM orajobs.save(job);
        WHEN job.failure_streak >= job.max_failures THEN PERFORM orajobs.finish_job(job, 'BROKEN');
        WHEN job.scheduled_runs >= job.max_runs THEN PERFORM orajobs.finish_job(job, 'COMPLETED');
        WHEN job.next_run_date IS NOT NULL OR orajobs.waits(timing) THEN PERFORM orajobs.save(job);
        ELSE PERFORM orajobs.finish_job(job, CASE WHEN orajobs.repeats(timing) THEN 'COMPLETED' ELSE status END);
    END CASE;
END $$;

-- The caller has locked the job, and disposes of the run's row.
CREATE OR REPLACE FUNCTION orajobs.conclude(run orajobs.run, status text, error text, output text, broken boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    job orajobs.object := orajobs.job_of(run);
BEGIN
    job.running := job.running AND run.cause IN ('step', 'caller', 'parallel') AND run.job_number IS NULL;
    IF orajobs.is_limited(run) THEN
        job.updated_at := orajobs.now();  -- Its next run comes after those that waited for this one.
        NOTIFY orajobs;
    END IF;
    -- Housekeeping comes by only now and then, and not at all while the one slot is busy.
    IF run.overdue_at < orajobs.now() AND job.id IS NOT NULL THEN
        PERFORM orajobs.raise_event(job, 'JOB_OVER_MAX_DUR');
    END IF;
    -- A next date that could not be worked out is no reason to complete a job, and so perhaps to drop it.
    IF run.unplanned IS NOT NULL AND job.enabled AND job.job_number IS NULL THEN
        IF status = 'STOPPED' OR orajobs.was_interrupted(error) THEN
            job.next_run_date := coalesce(job.next_run_date, orajobs.now() + interval '1 minute');
        ELSE
            job := orajobs.at_rest(job, 'BROKEN');
        END IF;
    END IF;
    IF run.cause = 'too late' THEN
        PERFORM orajobs.log_operation(job, 'TIMED OUT');
        PERFORM orajobs.raise_event(job, 'JOB_SCH_LIM_REACHED');
        PERFORM orajobs.save(job);
        RETURN;
    END IF;
    PERFORM orajobs.log_run(job, run, status, error, output);
    CASE
        WHEN job.id IS NULL THEN NULL;
        WHEN run.job_number IS NOT NULL THEN PERFORM orajobs.settle_numbered_job(job, run, status, broken);
        WHEN run.cause = 'step' THEN PERFORM orajobs.settle_step(run, status, error);
        WHEN run.cause IN ('caller', 'parallel') THEN PERFORM orajobs.raise_event(job, 'JOB_' || status, error);
        ELSE PERFORM orajobs.settle_job(job, run, status, error);
    END CASE;
END $$;

-- Ends one of this role's runs, with NULL for a success.
-- False if it was over already, so that its work must not commit.
CREATE OR REPLACE FUNCTION orajobs.end_run(
    run_id bigint, error text, output text DEFAULT NULL, broken boolean DEFAULT false
) RETURNS boolean LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    run orajobs.run := orajobs.lock_own_run(run_id);
BEGIN
    IF run.started IS NULL THEN
        RETURN false;
    ELSIF error IS NULL AND NOT run.stopped AND orajobs.is_detached(run) THEN
        UPDATE orajobs.run r SET pid = NULL, due_at = NULL WHERE r.id = run.id;
        PERFORM orajobs.conclude_detached(run, run.obstacle, output) WHERE run.obstacle IS NOT NULL;
        RETURN true;
    END IF;
    PERFORM orajobs.stop_run(r) FROM orajobs.run r WHERE r.job_id = run.job_id AND r.parent_id = run.id ORDER BY r.id;
    DELETE FROM orajobs.run r WHERE r.id = run.id;
    IF NOT run.stopped THEN
        PERFORM orajobs.conclude(
            run, CASE WHEN error IS NULL THEN 'SUCCEEDED' ELSE 'FAILED' END, error, output, broken);
    ELSIF orajobs.is_limited(run) THEN
        NOTIFY orajobs;
    END IF;
    RETURN NOT run.stopped;
END $$;

-- `verdict` is the run's error, or '' for a success.
CREATE OR REPLACE FUNCTION orajobs.conclude_detached(run orajobs.run, verdict text, output text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM orajobs.run r WHERE r.id = run.id;
    PERFORM orajobs.conclude(
        run, CASE orajobs.error_code(verdict) WHEN 0 THEN 'SUCCEEDED' WHEN 1013 THEN 'STOPPED' ELSE 'FAILED' END,
        nullif(verdict, ''), output, false);
END $$;

-- A run whose action has yet to return ends when it does.
CREATE OR REPLACE FUNCTION orajobs.end_detached_run(job_name text, number integer, message text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.object_to_alter(job_name, '{JOB}');
    verdict text := CASE WHEN number <> 0
        THEN format('ORA-%s: %s', to_char(number, 'FM9999900000'), coalesce(message, 'the detached job failed'))
        ELSE '' END;
    run orajobs.run;
BEGIN
    SELECT * INTO run FROM orajobs.run r
    WHERE r.job_id = job.id AND r.cause <> 'step' AND r.chain_id IS NULL AND r.started IS NOT NULL AND NOT r.stopped
        AND r.obstacle IS NULL AND (r.pid IS NULL OR orajobs.is_detached(r))
    ORDER BY r.id LIMIT 1 FOR UPDATE;
    IF NOT FOUND THEN
        PERFORM orajobs.fail(27366, format('job %s is not running', orajobs.quoted(job.owner, job.name)));
    ELSIF run.pid IS NULL THEN
        PERFORM orajobs.conclude_detached(run, verdict, NULL);
    ELSE
        UPDATE orajobs.run r SET obstacle = verdict WHERE r.id = run.id;
    END IF;
END $$;

-- Logs a run as stopped at once.
-- Its row stays until its session has given it up, so that the job cannot overlap itself.
CREATE OR REPLACE FUNCTION orajobs.stop_run(
    run orajobs.run, error text DEFAULT 'ORA-01013: user requested cancel of current operation'
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF run.stopped THEN
        RETURN;
    END IF;
    PERFORM orajobs.stop_run(r, error) FROM orajobs.run r
    WHERE r.job_id = run.job_id AND r.parent_id = run.id ORDER BY r.id;
    -- Housekeeping may have reported it since it was read.
    SELECT r.overdue_at INTO run.overdue_at FROM orajobs.run r WHERE r.id = run.id FOR UPDATE;
    DELETE FROM orajobs.run r WHERE r.id = run.id AND r.pid IS NULL;
    UPDATE orajobs.run r SET stopped = true, overdue_at = NULL WHERE r.id = run.id;
    run.started := coalesce(run.started, orajobs.now());
    PERFORM orajobs.conclude(run, 'STOPPED', error, NULL, false);
END $$;

CREATE OR REPLACE FUNCTION orajobs.stop_runs(target_id bigint) RETURNS void LANGUAGE sql AS $$
    SELECT orajobs.stop_run(r) FROM orajobs.run r
    WHERE r.job_id = target_id AND r.cause NOT IN ('step', 'caller', 'parallel')
$$;
