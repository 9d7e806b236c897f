-- How a deployment sees the scheduler's objects, and gets hold of them while jobs run.

CREATE OR REPLACE FUNCTION orajobs.is_predefined(target orajobs.object) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN target.kind = 'SCHEDULER' OR target.creator IS NULL
        AND EXISTS (SELECT FROM orajobs.supplied s WHERE (s.kind, s.name) = (target.kind, target.name));
END $$;

-- In this database, whatever counters it has brought from Oracle.
CREATE OR REPLACE FUNCTION orajobs.has_run(job orajobs.object) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN job.kind = 'JOB' AND (job.running OR job.spent_at IS NOT NULL OR EXISTS (
        SELECT FROM orajobs.log l WHERE l.job_name = job.name AND l.job_id = job.id AND l.status IS NOT NULL));
END $$;

-- Of what the caller may not see, it gives only the numbers of DBMS_JOB's jobs, which ISUBMIT would tell too.
CREATE OR REPLACE FUNCTION orajobs.scheduler_objects() RETURNS TABLE (
    kind text, owner text, name text, job_number integer, enabled boolean, has_run boolean, is_predefined boolean,
    may_alter boolean, is_running boolean, is_defined boolean
) LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT o.kind, CASE WHEN is_seen THEN o.owner END, o.name, o.job_number, CASE WHEN is_seen THEN o.enabled END,
        CASE WHEN is_seen THEN orajobs.has_run(o) END, orajobs.is_predefined(o),
        orajobs.may_alter(orajobs.caller(), o.kind, its_role, o.id), is_seen AND o.running,
        EXISTS (SELECT FROM orajobs.baseline b WHERE (b.name, b.owner, b.object_id) = (o.name, o.owner, o.id))
    FROM orajobs.object o, orajobs.keyed_role(o.role) AS its_role,
        orajobs.may_use(orajobs.caller(), o.kind, its_role, o.id) AS is_seen
    WHERE o.kind <> 'SCHEDULER' AND o.deleted_at IS NULL AND (is_seen OR o.job_number IS NOT NULL)
$$;

-- For a job that is about to drop itself.
CREATE OR REPLACE FUNCTION orajobs.note_finished(job orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE orajobs.baseline b SET is_over = true WHERE b.object_id = job.id;
END $$;

-- Whether the caller could make an object of this owner's, as far as the owner matters.
CREATE OR REPLACE FUNCTION orajobs.acts_for(owner text) RETURNS boolean LANGUAGE sql STABLE
RETURN orajobs.may_alter(orajobs.caller(), CASE owner WHEN 'SYS' THEN 'SCHEDULER' ELSE 'JOB' END,
    coalesce(orajobs.role_of(owner), orajobs.installer()), NULL);

-- The jobs that orajobs.define made, and that have since finished and dropped themselves.
CREATE OR REPLACE FUNCTION orajobs.finished_jobs() RETURNS TABLE (owner text, name text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT b.owner, b.name FROM orajobs.baseline b WHERE b.is_over AND orajobs.acts_for(b.owner)
$$;

-- An object of either package by its exact name, locked for a change. All NULL if the caller can see none.
CREATE OR REPLACE FUNCTION orajobs.object_to_deploy(its_owner text, its_name text) RETURNS orajobs.object
LANGUAGE plpgsql AS $$
DECLARE
    target orajobs.object := orajobs.object_named((its_owner, its_name));
    its_role regrole := orajobs.keyed_role(target.role);
BEGIN
    IF target.id IS NULL OR NOT orajobs.may_use(orajobs.caller(), target.kind, its_role, target.id) THEN
        RETURN NULL;
    ELSIF NOT orajobs.may_alter(orajobs.caller(), target.kind, its_role, target.id) THEN
        PERFORM orajobs.fail(27486, 'insufficient privileges to alter ' || orajobs.quoted(its_owner, its_name));
    END IF;
    -- Housekeeping waits for windows while it holds others, but keeps away while the scheduler is locked.
    PERFORM FROM orajobs.object o WHERE target.kind = 'WINDOW' AND o.kind = 'SCHEDULER' FOR UPDATE;
    SELECT * INTO target FROM orajobs.object o WHERE o.id = target.id AND o.deleted_at IS NULL FOR UPDATE;
    RETURN target;
END $$;

-- Moves one of DBMS_JOB's jobs to a free number, with its history, so that another can have its own.
CREATE OR REPLACE PROCEDURE orajobs.renumber(its_owner text, its_name text, new_number integer)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.object_to_deploy(its_owner, its_name);
    new_name text := 'DBMS_JOB$_' || new_number;
BEGIN
    IF job.job_number IS NOT NULL THEN
        UPDATE orajobs.object o SET name = new_name, job_number = new_number WHERE o.id = job.id;
        UPDATE orajobs.baseline b SET name = new_name WHERE b.object_id = job.id;
        UPDATE orajobs.run r SET job_name = new_name, job_number = new_number WHERE r.job_id = job.id;
        UPDATE orajobs.log l SET job_name = new_name, job_number = new_number WHERE l.job_name = its_name AND l.job_id = job.id;
    END IF;
END $$;

-- Executes a statement, and begins it again whenever it would have to wait for a lock. A run that ends waits for what
-- a deployment holds, so a deployment that queued behind the run might deadlock, and the server might fail the run.
-- It gives up after the session's lock_timeout, or else after ten seconds.
CREATE OR REPLACE PROCEDURE orajobs.without_queueing(statement text, subject text) LANGUAGE plpgsql AS $$
DECLARE
    patience text := current_setting('lock_timeout');
    deadline timestamptz := clock_timestamp() + coalesce(nullif(patience, '0'), '10s')::interval;
BEGIN
    LOOP
        BEGIN
            SET LOCAL lock_timeout = '5ms';
            EXECUTE statement;
            PERFORM set_config('lock_timeout', patience, true);
            RETURN;
        EXCEPTION WHEN lock_not_available THEN
            IF clock_timestamp() > deadline THEN
                RAISE lock_not_available USING
                    MESSAGE = format('%s cannot be changed now: an open transaction has changed it, or an object that goes with it', subject),
                    HINT = 'That may be a running job. Try again when it has committed.';
            END IF;
        END;
        PERFORM pg_sleep(0.05 + random() / 10);
    END LOOP;
END $$;
