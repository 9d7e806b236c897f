-- The rules of DBMS_JOB's jobs, under Oracle's profile and under O2's.

CREATE OR REPLACE FUNCTION orajobs.failure_threshold() RETURNS integer LANGUAGE sql STABLE
RETURN coalesce(
    CASE
        WHEN orajobs.is_o2() THEN substring(current_setting('dbms_job.failure_threshold', true) FROM '^([3-9]|1\d|20)$')
    END, orajobs.setting('failure_threshold'),
    CASE WHEN orajobs.is_o2() THEN '10' ELSE '16' END)::integer;

-- The next date of a job that is not to run.
CREATE OR REPLACE FUNCTION orajobs.parked() RETURNS timestamptz LANGUAGE sql STABLE
RETURN CASE WHEN NOT orajobs.is_o2() THEN orajobs.instant('4000-01-01', orajobs.zone()) END;

-- Oracle's DATE has whole seconds.
CREATE OR REPLACE FUNCTION orajobs.job_clock(moment timestamptz) RETURNS timestamptz LANGUAGE sql STABLE
RETURN CASE WHEN orajobs.is_o2() THEN moment ELSE date_trunc('second', moment) END;

CREATE OR REPLACE FUNCTION orajobs.remove_numbered_job(job orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM orajobs.run r WHERE r.job_id = job.id AND r.started IS NULL;
    IF orajobs.is_o2() THEN
        job := orajobs.at_rest(job, 'DISABLED');
        job.asked_at := NULL;
        job.deleted_at := orajobs.now();
        PERFORM orajobs.save(job);
    ELSE
        DELETE FROM orajobs.object j WHERE j.id = job.id;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION orajobs.require_future(next_date timestamptz) RETURNS void LANGUAGE sql AS $$
    SELECT orajobs.fail(23420, 'interval must evaluate to a time in the future')
    WHERE orajobs.job_clock(next_date) <= orajobs.now()
$$;

-- On Oracle, what the run leaves in `next_date` and `broken` replaces whatever was set meanwhile,
-- and a failure backs off, though never past the interval. O2 does neither.
CREATE OR REPLACE FUNCTION orajobs.settle_numbered_job(job orajobs.object, run orajobs.run, status text, broken boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o2 boolean := orajobs.is_o2();
    start timestamptz := orajobs.job_clock(run.started);
    next_date timestamptz := orajobs.job_clock(run.next_date);
BEGIN
    job.total_time := job.total_time + (orajobs.now() - run.started);
    job.run_count := job.run_count + 1;
    job.updated_at := orajobs.now();
    IF job.deferred_drop THEN
        PERFORM orajobs.remove_numbered_job(job);
        RETURN;
    ELSIF job.deleted_at IS NOT NULL OR status = 'STOPPED' THEN
        PERFORM orajobs.save(job);
        RETURN;
    ELSIF status = 'SUCCEEDED' THEN
        job.failure_count := 0;
        job.last_start_date := start;
        job.enabled := CASE WHEN o2 THEN job.enabled ELSE (broken OR run.ends_broken) IS NOT TRUE END;
        IF next_date IS NULL AND (o2 OR job.enabled) THEN
            PERFORM orajobs.note_finished(job), orajobs.remove_numbered_job(job);
            RETURN;
        END IF;
    ELSE
        job.failure_count := job.failure_count + 1;
        job.enabled := job.failure_count < orajobs.failure_threshold()
            AND (job.enabled OR NOT o2 AND run.cause <> 'caller' AND run.ends_broken IS NOT TRUE);
        IF NOT o2 THEN
            next_date := CASE WHEN job.failure_count < orajobs.failure_threshold() THEN
                least(next_date, start + interval '1 minute' * least(2 ^ least(job.failure_count, 11), 1440)) END;
        END IF;
    END IF;
    job.state := CASE WHEN job.enabled THEN 'SCHEDULED' ELSE 'BROKEN' END;
    job.next_run_date := CASE
        WHEN next_date IS NULL THEN orajobs.parked()
        WHEN o2 THEN next_date
        ELSE greatest(next_date, orajobs.job_clock(orajobs.now()))
    END;
    PERFORM orajobs.save(job);
END $$;

-- Locked. Another role's job is not in the queue, as far as the caller can tell.
CREATE OR REPLACE FUNCTION orajobs.numbered_job(number numeric) RETURNS orajobs.object LANGUAGE plpgsql AS $$
DECLARE
    job orajobs.object;
BEGIN
    SELECT * INTO job FROM orajobs.object j
    WHERE j.job_number = number::bigint AND j.deleted_at IS NULL
        AND orajobs.may_alter(orajobs.caller(), j.kind, orajobs.keyed_role(j.role), j.id)
    FOR UPDATE;
    IF NOT FOUND THEN
        PERFORM orajobs.fail(23421, format('job number %s is not a job in the job queue', number));
    END IF;
    RETURN job;
END $$;

-- Applies those of what, next_date, interval, broken, instance and nls_env that are in `changes`.
CREATE OR REPLACE FUNCTION orajobs.change_numbered_job(number numeric, changes jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.numbered_job(number);
BEGIN
    PERFORM orajobs.fail(12899, format(
        'value too large for column "SYS"."JOB$"."%s" (actual: %s, maximum: %s)', upper(name), size, most))
    FROM (VALUES ('what', 4000), ('interval', 200)) AS limits (name, most),
        octet_length(orajobs.original(changes ->> name)) AS size
    WHERE size > most;
    IF changes ? 'what' THEN
        job.action := changes ->> 'what';
        job.nls_env := coalesce(changes ->> 'nls_env', orajobs.nls_env());
        PERFORM orajobs.nls_with(job.nls_env);
        IF job.action ~ '\S' IS NOT TRUE THEN
            PERFORM orajobs.fail(23319, 'parameter value "" is not appropriate for WHAT');
        END IF;
    END IF;
    IF changes ? 'interval' THEN
        job.repeat_interval := nullif(changes ->> 'interval', '');
        job.is_expression := true;
    END IF;
    IF changes ? 'next_date' THEN
        job.next_run_date := coalesce(orajobs.job_clock((changes ->> 'next_date')::timestamptz), orajobs.parked());
    END IF;
    IF changes ? 'broken' THEN
        job.enabled := (changes ->> 'broken')::boolean IS NOT TRUE;
        job.state := CASE WHEN job.enabled THEN 'SCHEDULED' ELSE 'BROKEN' END;
        job.next_run_date := CASE WHEN job.enabled THEN job.next_run_date ELSE orajobs.parked() END;
    END IF;
    IF changes ? 'instance' THEN
        job.others := job.others || jsonb_build_object('instance_id', (changes ->> 'instance')::numeric);
    END IF;
    job.updated_at := orajobs.now();
    PERFORM orajobs.save(job);
END $$;

-- With no number, it takes the next one that is free.
CREATE OR REPLACE FUNCTION orajobs.submit_numbered_job(number numeric, owner text, changes jsonb) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chosen integer := number;
    job orajobs.object;
BEGIN
    WHILE chosen IS NULL OR EXISTS (SELECT FROM orajobs.object j WHERE j.job_number = chosen) LOOP
        IF number IS NOT NULL THEN
            PERFORM orajobs.fail(1, 'unique constraint (SYS.I_JOB_JOB) violated');
        END IF;
        chosen := nextval('orajobs.job_number');
    END LOOP;
    job := orajobs.new_object('JOB', (coalesce(owner, orajobs.oracle_user()), 'DBMS_JOB$_' || chosen));
    job.job_number := chosen;
    job.action_type := 'PLSQL_BLOCK';
    job.job_class := 'DBMS_JOB$';
    PERFORM orajobs.save(job);
    PERFORM orajobs.change_numbered_job(chosen, '{"what": null, "broken": false}' || changes);
    RETURN chosen;
END $$;

CREATE OR REPLACE FUNCTION orajobs.delete_numbered_job(number numeric) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT orajobs.remove_numbered_job(orajobs.numbered_job(number)) $$;

-- Gives the run for the caller to carry out or await. O2 only makes the job due.
CREATE OR REPLACE FUNCTION orajobs.request_numbered_run(number numeric) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.numbered_job(number);
BEGIN
    IF orajobs.is_o2() THEN
        job.asked_at := orajobs.now();
        job.next_run_date := job.asked_at;
        PERFORM orajobs.save(job);
        RETURN NULL;
    END IF;
    IF job.running THEN
        PERFORM orajobs.fail(12011, format('execution of 1 jobs failed: job %s is running', number));
    END IF;
    job.running := true;
    PERFORM orajobs.save(job);
    RETURN orajobs.run_for_caller(job);
END $$;
