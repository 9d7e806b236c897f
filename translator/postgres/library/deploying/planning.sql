-- Whether, and when, an object runs next once its definition has changed.
--
-- An interval that is an expression is a user's text. So a function here that needs its value gives it back, for the
-- caller's own session to evaluate and pass to orajobs.set_next_run.

CREATE OR REPLACE FUNCTION orajobs.changes_timing(changed text[]) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN changed && '{recurrence, start_date, end_date, next_date}';

-- Saves a job, which is locked, with this next run. The end of a run in progress would otherwise put its own.
CREATE OR REPLACE FUNCTION orajobs.save_plan(job orajobs.object, next_run timestamptz) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE orajobs.run r SET next_date = next_run, unplanned = NULL, ends_broken = NOT job.enabled
    WHERE r.job_id = job.id AND (r.cause IN ('schedule', 'too late') OR r.job_number IS NOT NULL);
    job.next_run_date := CASE
        WHEN job.job_number IS NULL THEN next_run
        ELSE coalesce(orajobs.job_clock(next_run), orajobs.parked())
    END;
    job.retry_at := NULL;
    job.retry_count := 0;
    PERFORM orajobs.save(job);
END $$;

CREATE OR REPLACE FUNCTION orajobs.set_next_run(owner text, name text, next_run timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.object_to_deploy(owner, name);
BEGIN
    IF job.kind = 'JOB' AND job.enabled AND job.is_expression THEN
        PERFORM orajobs.save_plan(job, orajobs.unless_ended(orajobs.timing_of(job), next_run));
    END IF;
END $$;

-- Saves an enabled job or window with its next run by its schedule as it now is. `first_run` is DBMS_JOB's next_date.
-- A start that has been used is not used again, except that a one-off job runs once more if its start has moved.
CREATE OR REPLACE FUNCTION orajobs.replan(target orajobs.object, has_moved boolean, first_run timestamptz DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    timing orajobs.timing := orajobs.timing_of(target);
    is_numbered boolean := target.job_number IS NOT NULL;
    start timestamptz := CASE WHEN is_numbered THEN first_run ELSE (timing.start).instant END;
    is_used boolean := start IS NULL OR start <= greatest(target.spent_at, target.last_start_date);
BEGIN
    IF is_used AND timing.kind = 'PLSQL' AND orajobs.original(timing.repeat_interval) !~* '^\s*null\s*$' THEN
        -- Unless the caller gives a better date, it keeps the one that it has, or starts now as after ENABLE.
        target.completes_at := CASE WHEN NOT is_numbered THEN orajobs.now() END;
        IF NOT target.running AND (target.next_run_date IS NULL OR target.next_run_date = orajobs.parked()) THEN
            target.next_run_date := orajobs.job_clock(orajobs.now());
        END IF;
        PERFORM orajobs.save(target);
        RETURN timing.repeat_interval;
    ELSIF is_numbered THEN
        target.next_run_date := first_run;
    ELSE
        target := orajobs.retimed(target);
    END IF;
    PERFORM orajobs.save_plan(
        target, CASE WHEN has_moved OR timing.kind = 'CALENDAR' OR is_used IS NOT TRUE THEN target.next_run_date END);
    RETURN NULL;
END $$;

-- Whether a job or a window that is not enabled is to be so by its new definition, which is `draft`.
-- One that has finished starts again only for a new schedule that has a run left.
CREATE OR REPLACE FUNCTION orajobs.starts_again(target orajobs.object, draft orajobs.object, changed text[])
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF target.state IN ('COMPLETED', 'SUCCEEDED', 'FAILED', 'STOPPED') THEN
        RETURN draft.enabled AND orajobs.changes_timing(changed) AND (target.scheduled_runs >= target.max_runs) IS NOT TRUE
            AND orajobs.unless_ended(orajobs.timing_of(target), orajobs.now()) IS NOT NULL;
    END IF;
    RETURN draft.enabled AND 'enabled' = ANY (changed);
END $$;

-- Saves an object that has taken the changed parts of `draft`, with what follows for its state and its next run.
CREATE OR REPLACE FUNCTION orajobs.save_redefined(target orajobs.object, draft orajobs.object, changed text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    starts boolean := NOT target.enabled AND orajobs.starts_again(target, draft, changed);
    has_moved boolean := changed && '{start_date, next_date}';
BEGIN
    IF has_moved OR target.anchor IS NULL THEN
        target.anchor := CASE WHEN draft.anchor IS NULL THEN target.anchor ELSE draft.anchor END;
    END IF;
    IF starts THEN
        target := jsonb_populate_record(target, '{"enabled": true, "state": "SCHEDULED", "failure_streak": 0}');
        PERFORM orajobs.log_operation(target, 'ENABLE');
    END IF;
    PERFORM orajobs.save(target);
    IF target.enabled AND NOT draft.enabled AND 'enabled' = ANY (changed) THEN
        IF target.job_number IS NULL THEN
            PERFORM orajobs.disable_object(target);
        ELSE
            PERFORM orajobs.save_plan(orajobs.at_rest(target, 'BROKEN'), NULL);
        END IF;
    ELSIF target.enabled THEN
        PERFORM orajobs.validate(target) WHERE target.job_number IS NULL;
        IF target.kind IN ('JOB', 'WINDOW') AND (starts OR orajobs.changes_timing(changed)) THEN
            -- A first date that is written as before, such as SYSDATE, is not due again.
            RETURN orajobs.replan(target, has_moved, CASE
                WHEN draft.enabled AND (has_moved OR starts) THEN draft.next_run_date
                WHEN NOT starts AND target.last_start_date IS NULL AND NOT orajobs.has_run(target) THEN target.next_run_date
            END);
        END IF;
    ELSIF target.kind = 'SCHEDULE' AND orajobs.changes_timing(changed) THEN
        PERFORM orajobs.replan(follower, has_moved) FROM orajobs.followers(target.id) AS follower;
    END IF;
    RETURN NULL;
END $$;
