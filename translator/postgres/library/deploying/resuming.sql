-- Carrying a job's standing over from Oracle: its counters, its state and its next run.

-- A job with the counters and the state of `standing`. What that leaves out stays as it is.
CREATE OR REPLACE FUNCTION orajobs.with_standing(job orajobs.object, standing jsonb) RETURNS orajobs.object
LANGUAGE plpgsql AS $$
DECLARE
    given record;
    -- The definition allowed only the runs that were left.
    runs_left integer := coalesce(
        (SELECT (b.parts #>> '{max_runs, max_runs}')::integer FROM orajobs.baseline b WHERE b.object_id = job.id),
        job.max_runs - job.scheduled_runs);
BEGIN
    SELECT * INTO given FROM jsonb_to_record(standing) AS keys (
        run_count integer, failure_count integer, failures_in_a_row integer, max_runs integer, last_start timestamptz,
        last_duration float8, total_time float8, state text);
    IF least(given.run_count, given.failure_count, given.failures_in_a_row, given.last_duration, given.total_time) < 0
        OR given.max_runs NOT BETWEEN 1 AND 1000000
    THEN
        PERFORM orajobs.fail(27465, format('invalid value %s for the standing of %s', standing, orajobs.quoted(job.owner, job.name)));
    END IF;
    job.run_count := coalesce(given.run_count, job.run_count);
    job.total_time := coalesce(interval '1 second' * given.total_time, job.total_time);
    IF (given.last_start < job.spent_at) IS NOT TRUE THEN
        job.last_start_date := coalesce(given.last_start, job.last_start_date);
        job.last_run_duration := coalesce(interval '1 second' * given.last_duration, job.last_run_duration);
    END IF;
    IF job.job_number IS NOT NULL THEN
        -- FAILURES counts those in a row, and is NULL until the first run.
        job.failure_count := coalesce(given.failures_in_a_row, given.failure_count, job.failure_count);
        job.run_count := greatest(job.run_count, num_nonnulls(given.failures_in_a_row));
        RETURN job;
    END IF;
    job.failure_count := coalesce(given.failure_count, job.failure_count);
    job.failure_streak := coalesce(given.failures_in_a_row, job.failure_streak);
    IF given.max_runs IS NOT NULL THEN
        job.max_runs := given.max_runs;
        job.scheduled_runs := greatest(0, coalesce(given.max_runs - runs_left, job.run_count));
    END IF;
    IF NOT job.enabled AND upper(given.state) IN ('DISABLED', 'BROKEN', 'COMPLETED', 'SUCCEEDED', 'FAILED', 'STOPPED') THEN
        job.state := upper(given.state);
    END IF;
    RETURN job;
END $$;

-- A job's interval, for the caller to evaluate. Another role's text would run with the caller's rights.
CREATE OR REPLACE FUNCTION orajobs.trusted_interval(job orajobs.object) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    IF orajobs.keyed_role(job.role) <> orajobs.caller() AND NOT EXISTS (
        SELECT FROM orajobs.baseline b
        WHERE b.object_id = job.id AND orajobs.keyed_role(b.role) = orajobs.caller()
            AND b.parts #>> '{recurrence, repeat_interval}' = job.repeat_interval)
    THEN
        PERFORM orajobs.fail(27486, format(
            'insufficient privileges: only role %s may evaluate the interval of %s, which role %s did not define',
            orajobs.keyed_role(job.role), orajobs.quoted(job.owner, job.name), orajobs.caller()));
    END IF;
    RETURN job.repeat_interval;
END $$;

-- Plans the run after a slot that Oracle has started. Gives an interval to evaluate, as planning.sql says.
CREATE OR REPLACE FUNCTION orajobs.pass_slot(job orajobs.object, slot timestamptz) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    timing orajobs.timing := orajobs.timing_of(job);
BEGIN
    IF timing.kind = 'CALENDAR' THEN
        PERFORM orajobs.save_plan(job, orajobs.slot_after(timing, slot));
    ELSIF orajobs.original(timing.repeat_interval) !~* '^\s*null\s*$' THEN
        RETURN orajobs.trusted_interval(job);
    ELSIF job.job_number IS NULL THEN
        PERFORM orajobs.save(orajobs.at_rest(job, 'COMPLETED'));
    ELSE
        PERFORM orajobs.note_finished(job), orajobs.remove_numbered_job(job);
    END IF;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION orajobs.take_standing(owner text, name text, standing jsonb) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.object_to_deploy(owner, name);
    next_run timestamptz := standing ->> 'next_run';
    last_start timestamptz := standing ->> 'last_start';
    -- A date that is still to come, after a start that has been, is already that of the run after.
    is_taken boolean := (standing ->> 'is_running')::boolean AND (last_start <= orajobs.now() AND orajobs.now() < next_run) IS NOT TRUE;
    slot timestamptz := CASE WHEN is_taken THEN coalesce(greatest(next_run, last_start), orajobs.now()) ELSE next_run END;
BEGIN
    IF job.id IS NULL AND (owner, name) IN (SELECT * FROM orajobs.finished_jobs()) THEN
        RETURN NULL;
    ELSIF job.kind IS DISTINCT FROM 'JOB' THEN
        PERFORM orajobs.fail(27475, 'unknown job ' || orajobs.quoted(owner, name));
    END IF;
    -- Older libraries noted no start of a DBMS_JOB job but in the log.
    IF job.job_number IS NOT NULL AND job.spent_at IS NULL THEN
        job.spent_at := (SELECT max(l.started) FROM orajobs.log l WHERE l.job_name = job.name AND l.job_id = job.id AND l.status IS NOT NULL);
    END IF;
    job := orajobs.with_standing(job, coalesce(standing, '{}'));
    PERFORM orajobs.save(job);
    -- Only its event or its window starts a job that waits for one.
    IF NOT job.enabled OR slot IS NULL OR slot <= job.spent_at OR orajobs.waits(orajobs.timing_of(job)) THEN
        RETURN NULL;
    ELSIF is_taken THEN
        RETURN orajobs.pass_slot(job, slot);
    END IF;
    PERFORM orajobs.save_plan(job, slot);
    RETURN NULL;
END $$;

CREATE OR REPLACE PROCEDURE orajobs.resume_at_once(owner text, name text, standing jsonb) LANGUAGE plpgsql AS $$
DECLARE
    unplanned text := orajobs.take_standing(owner, name, standing);
BEGIN
    IF unplanned IS NOT NULL THEN
        PERFORM orajobs.set_next_run(owner, name, orajobs.try_interval(unplanned, 27465, 'attribute REPEAT_INTERVAL'));
    END IF;
END $$;

-- `standing` may have next_run, run_count, failure_count, failures_in_a_row, max_runs, last_start, state, is_running,
-- and in seconds last_duration and total_time. A next run that has passed is made late, unless it has been made here.
CREATE OR REPLACE PROCEDURE orajobs.resume(owner text, name text, standing jsonb) LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.without_queueing(
        format('CALL orajobs.resume_at_once(%L, %L, %L)', owner, name, standing), orajobs.quoted(owner, name));
END $$;
