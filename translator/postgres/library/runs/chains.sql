-- A chain in progress. It is a run that holds no session, and falls due whenever its rules are to be evaluated.

CREATE OR REPLACE FUNCTION orajobs.wake_chain(chain_run_id bigint, moment timestamptz DEFAULT orajobs.now())
RETURNS void LANGUAGE sql AS $$
    UPDATE orajobs.run SET due_at = least(due_at, moment) WHERE id = chain_run_id;
    NOTIFY orajobs;
$$;

CREATE OR REPLACE FUNCTION orajobs.step_of(chain orajobs.run, step_name text) RETURNS orajobs.running_step
LANGUAGE plpgsql AS $$
DECLARE
    step orajobs.running_step;
BEGIN
    SELECT * INTO step FROM orajobs.running_step s WHERE s.run_id = chain.id AND s.name = step_name;
    IF NOT FOUND THEN
        PERFORM orajobs.no_such_step(chain.chain_id, step_name);
    END IF;
    RETURN step;
END $$;

CREATE OR REPLACE FUNCTION orajobs.complete_step(chain_run_id bigint, step text, result text, code integer) RETURNS void
LANGUAGE sql AS $$
    UPDATE orajobs.running_step
    SET state = CASE WHEN 'PAUSE' = ANY (flags) THEN 'PAUSED' ELSE result END,
        outcome = result, error_code = code, end_date = orajobs.now(), due_at = NULL
    WHERE run_id = chain_run_id AND name = step;
    SELECT orajobs.wake_chain(chain_run_id);
$$;

-- A step without a program is running for as long as it waits for its event.
CREATE OR REPLACE FUNCTION orajobs.begin_step(chain orajobs.run, step orajobs.running_step) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    pauses boolean := 'PAUSE_BEFORE' = ANY (step.flags);
    run orajobs.run;
BEGIN
    UPDATE orajobs.running_step s
    SET state = CASE WHEN pauses THEN 'PAUSED' ELSE 'RUNNING' END, due_at = NULL,
        start_date = coalesce(s.start_date, CASE WHEN NOT pauses THEN orajobs.now() END)
    WHERE s.run_id = chain.id AND s.name = step.name;
    IF pauses THEN
        PERFORM orajobs.wake_chain(chain.id);
    ELSIF 'SKIP' = ANY (step.flags) THEN
        PERFORM orajobs.complete_step(chain.id, step.name, 'SUCCEEDED', 0);
    ELSIF step.program IS NOT NULL THEN
        run := orajobs.new_run(
            orajobs.job_of(chain), 'step', orajobs.now(), step.program, concat_ws('.', chain.subname, step.name));
        run.parent_id := chain.id;
        run.step := step.name;
        run.operation := CASE
            WHEN step.state <> 'RETRY SCHEDULED' THEN 'RUN'
            WHEN step.retry_count = 0 THEN 'RECOVERY_RUN'
            ELSE 'RETRY_RUN'
        END;
        IF run.chain_id IS NOT NULL AND regexp_count(run.subname, '\.') >= 30 THEN
            run.obstacle := 'ORA-27435: chain job terminated abnormally: a chain contains itself';
        END IF;
        INSERT INTO orajobs.run SELECT run.*;
        NOTIFY orajobs;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION orajobs.settle_step(run orajobs.run, status text, error text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    step orajobs.running_step := (
        SELECT s FROM orajobs.running_step s WHERE s.run_id = run.parent_id AND s.name = run.step);
    retries boolean := status = 'FAILED' AND 'RESTART_ON_FAILURE' = ANY (step.flags);
    retry_at timestamptz := CASE
        WHEN retries THEN orajobs.retry_time(step.retry_count)
        WHEN 'RESTART_ON_RECOVERY' = ANY (step.flags) AND orajobs.is_recoverable(run, error) THEN orajobs.now()
    END;
BEGIN
    UPDATE orajobs.running_step s
    SET state = 'RETRY SCHEDULED', due_at = retry_at, retry_count = CASE WHEN retries THEN s.retry_count + 1 ELSE 0 END
    WHERE s.run_id = run.parent_id AND s.name = run.step AND retry_at IS NOT NULL;
    IF FOUND THEN
        PERFORM orajobs.wake_chain(run.parent_id, retry_at);
    ELSE
        PERFORM orajobs.complete_step(run.parent_id, run.step, status, orajobs.error_code(error));
    END IF;
END $$;

-- NOT_STARTED, SUCCEEDED, or FAILED with an error number.
CREATE OR REPLACE FUNCTION orajobs.set_step_state(chain orajobs.run, step_name text, written text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    step orajobs.running_step := orajobs.step_of(chain, step_name);
    parts text[] := regexp_match(upper(trim(written)), '^(NOT_STARTED|SUCCEEDED|FAILED|STOPPED)(?:\s+-?(\d{1,9}))?$');
BEGIN
    IF parts IS NULL THEN
        PERFORM orajobs.fail(27465, format('invalid value %s for attribute STATE', written));
    ELSIF step.state = 'RUNNING' AND step.program IS NOT NULL THEN
        PERFORM orajobs.fail(
            27478, format('step %s of job %s is running', step_name, orajobs.quoted(chain.owner, chain.job_name)));
    END IF;
    UPDATE orajobs.running_step s
    SET state = parts[1], outcome = nullif(parts[1], 'NOT_STARTED'), error_code = coalesce(parts[2]::integer, 0),
        due_at = NULL, retry_count = 0, start_date = CASE WHEN parts[1] <> 'NOT_STARTED' THEN s.start_date END,
        end_date = CASE WHEN parts[1] <> 'NOT_STARTED' THEN orajobs.now() END
    WHERE s.run_id = chain.id AND s.name = step_name;
END $$;

-- The chain's rules as they are now. After orajobs.define has replaced its steps, only the first ones fit the run.
CREATE OR REPLACE FUNCTION orajobs.rules_of(chain orajobs.run) RETURNS SETOF orajobs.chain_rule
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF chain.first_rules -> 'revision' <> (SELECT c.others -> 'revision' FROM orajobs.object c WHERE c.id = chain.chain_id) THEN
        RETURN QUERY SELECT * FROM jsonb_populate_recordset(NULL::orajobs.chain_rule, chain.first_rules -> 'rules');
    ELSE
        RETURN QUERY SELECT * FROM orajobs.chain_rule r WHERE r.chain_id = chain.chain_id;
    END IF;
END $$;

-- Sets up the steps if this is the start of the chain, begins those whose wait is over,
-- and gives the rules to evaluate.
CREATE OR REPLACE FUNCTION orajobs.rules_to_evaluate(chain_run_id bigint) RETURNS TABLE (id bigint, condition text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chain orajobs.run := orajobs.lock_own_run(chain_run_id);
BEGIN
    IF chain.pid IS NOT NULL THEN
        -- One statement, so that the steps and the rules are of one revision.
        WITH steps AS (
            INSERT INTO orajobs.running_step (run_id, name, program, event_condition, flags)
            SELECT chain.id, s.name, s.program, CASE
                WHEN s.event_schedule IS NULL THEN s.event_condition
                ELSE (orajobs.referent(orajobs.job_of(chain), s.event_schedule)).event_condition
            END, s.flags
            FROM orajobs.chain_step s WHERE s.chain_id = chain.chain_id)
        UPDATE orajobs.run r SET first_rules = jsonb_build_object(
            'revision', (SELECT c.others -> 'revision' FROM orajobs.object c WHERE c.id = chain.chain_id),
            'rules', ARRAY(SELECT u FROM orajobs.chain_rule u WHERE u.chain_id = chain.chain_id))
        WHERE r.id = chain.id RETURNING r.first_rules INTO chain.first_rules;
        PERFORM orajobs.set_step_state(chain, key, value) FROM jsonb_each_text(orajobs.opening_of(chain))
        WHERE value <> 'RUNNING';
    END IF;
    UPDATE orajobs.run r SET due_at = NULL WHERE r.id = chain.id;
    PERFORM orajobs.begin_step(chain, s) FROM orajobs.running_step s
    WHERE s.run_id = chain.id AND s.due_at <= orajobs.now() ORDER BY s.due_at, s.name;
    IF FOUND THEN
        -- They get to start before a rule can stop them.
        PERFORM orajobs.wake_chain(chain.id);
        RETURN;
    END IF;
    RETURN QUERY SELECT r.id, r.condition FROM orajobs.rules_of(chain) AS r ORDER BY r.id;
END $$;

-- The states in which RUN_CHAIN has steps begin. A chain run holds a session only until its first evaluation is over.
CREATE OR REPLACE FUNCTION orajobs.opening_of(chain orajobs.run) RETURNS jsonb LANGUAGE sql
RETURN CASE
    WHEN (chain).pid IS NOT NULL AND (chain).parent_id IS NULL THEN (orajobs.job_of(chain)).others -> 'opening'
END;

-- Only a step that has not started does so, or a rule that stays true would loop.
CREATE OR REPLACE FUNCTION orajobs.move_step(chain orajobs.run, step_name text, verb text, delay interval) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    step orajobs.running_step := orajobs.step_of(chain, step_name);
BEGIN
    IF verb = 'STOP' THEN
        PERFORM orajobs.stop_run(r) FROM orajobs.run r
        WHERE r.parent_id = chain.id AND r.step = step_name AND NOT r.stopped;
        IF NOT FOUND AND step.state IN ('SCHEDULED', 'RUNNING', 'RETRY SCHEDULED') THEN
            PERFORM orajobs.complete_step(chain.id, step_name, 'STOPPED', 1013);
        END IF;
    ELSIF step.state <> 'NOT_STARTED' OR step.passed_over THEN
        RETURN;
    ELSIF delay > '0' THEN
        UPDATE orajobs.running_step s SET state = 'SCHEDULED', due_at = orajobs.now() + delay
        WHERE s.run_id = chain.id AND s.name = step_name;
    ELSE
        PERFORM orajobs.begin_step(chain, step);
    END IF;
END $$;

-- Every true rule acts, and END wins over the others. With nothing left to wait for, the chain stalls.
CREATE OR REPLACE FUNCTION orajobs.apply_rules(chain_run_id bigint, true_rules bigint[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chain orajobs.run := orajobs.lock_own_run(chain_run_id);
    chosen text[] := ARRAY(SELECT key FROM jsonb_each_text(orajobs.opening_of(chain)) WHERE value = 'RUNNING');
    period interval := (SELECT c.evaluation_interval FROM orajobs.object c WHERE c.id = chain.chain_id);
    action record;
    code integer;
    stalls boolean;
BEGIN
    UPDATE orajobs.run r SET pid = NULL WHERE r.id = chain.id AND r.chain_id IS NOT NULL;
    FOR action IN
        SELECT a.* FROM orajobs.rules_of(chain) AS r, orajobs.rule_action(r.action) AS a
        WHERE r.id = ANY (true_rules) ORDER BY a.verb <> 'END', r.id
    LOOP
        IF chosen <> '{}' THEN
            -- RUN_CHAIN's steps take the place of those that the rules would start first.
            UPDATE orajobs.running_step s SET passed_over = true
            WHERE s.run_id = chain.id AND action.verb = 'START' AND s.name = ANY (action.steps)
                AND s.name <> ALL (chosen);
        ELSIF action.verb = 'END' THEN
            code := CASE
                WHEN action.steps = '{}' THEN action.code
                ELSE (orajobs.step_of(chain, action.steps[1])).error_code
            END;
            PERFORM orajobs.end_run(chain.id, CASE WHEN code <> 0 THEN format(
                'ORA-%s: the chain ended with this code', lpad(code::text, greatest(5, length(code::text)), '0')) END);
            RETURN;
        ELSE
            PERFORM orajobs.move_step(chain, name, action.verb, action.delay) FROM unnest(action.steps) AS name;
        END IF;
    END LOOP;
    PERFORM orajobs.move_step(chain, name, 'START', '0') FROM unnest(chosen) AS name;
    UPDATE orajobs.run r SET due_at = least(
        r.due_at, date_bin(period, orajobs.now(), r.started) + period,
        (SELECT min(s.due_at) FROM orajobs.running_step s WHERE s.run_id = r.id))
    WHERE r.id = chain.id
    RETURNING r.due_at IS NULL
        AND NOT EXISTS (SELECT FROM orajobs.step_states s WHERE s.run_id = r.id AND s.state = 'RUNNING')
    INTO stalls;
    IF stalls <> chain.stalled THEN
        UPDATE orajobs.run r SET stalled = stalls WHERE r.id = chain.id;
        IF chain.parent_id IS NOT NULL THEN
            PERFORM orajobs.wake_chain(chain.parent_id);
        ELSIF stalls THEN
            PERFORM orajobs.raise_event(orajobs.job_of(chain), 'JOB_CHAIN_STALLED');
        END IF;
    END IF;
END $$;

-- ALTER_RUNNING_CHAIN, or with no step EVALUATE_RUNNING_CHAIN.
CREATE OR REPLACE FUNCTION orajobs.steer_chain(job_name text, step_name text, attribute text, value text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    job orajobs.object := orajobs.object_to_alter(job_name, '{JOB}');
    chain orajobs.run := (
        SELECT r FROM orajobs.run r
        WHERE r.job_id = job.id AND r.chain_id IS NOT NULL AND r.parent_id IS NULL AND r.pid IS NULL);
    step orajobs.running_step;
BEGIN
    IF chain.started IS NULL THEN
        PERFORM orajobs.fail(27366, format('job %s is not running', orajobs.quoted(job.owner, job.name)));
    END IF;
    FOR step IN
        SELECT s.* FROM unnest(orajobs.step_names(step_name)) AS wanted, orajobs.step_of(chain, wanted) AS s
    LOOP
        IF upper(trim(attribute)) = 'STATE' THEN
            PERFORM orajobs.set_step_state(chain, step.name, value);
            CONTINUE;
        END IF;
        step.flags := orajobs.with_flag(step.flags, attribute, value);
        IF step.state = 'PAUSED'
            AND (CASE WHEN step.outcome IS NULL THEN 'PAUSE_BEFORE' ELSE 'PAUSE' END) <> ALL (step.flags)
        THEN
            step.state := coalesce(step.outcome, 'SCHEDULED');
            step.due_at := CASE WHEN step.outcome IS NULL THEN orajobs.now() END;
        END IF;
        UPDATE orajobs.running_step s SET flags = step.flags, state = step.state, due_at = step.due_at
        WHERE s.run_id = chain.id AND s.name = step.name;
    END LOOP;
    PERFORM orajobs.wake_chain(chain.id);
END $$;

-- RUN_CHAIN: a job that runs once. `opening` gives some steps' states by name, RUNNING for those to start.
CREATE OR REPLACE FUNCTION orajobs.start_chain(chain_name text, opening jsonb, job_name text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    chain orajobs.object := orajobs.object_to_use(chain_name, '{CHAIN}');
    job orajobs.object;
BEGIN
    PERFORM orajobs.no_such_step(chain.id, step) FROM jsonb_object_keys(opening) AS step
    WHERE NOT EXISTS (SELECT FROM orajobs.chain_step s WHERE s.chain_id = chain.id AND s.name = step);
    job_name := coalesce(job_name, format('"RUN_CHAIN$%s%s"', left(chain.name, 8), nextval('orajobs.name_number')));
    PERFORM orajobs.create_object(
        'JOB', job_name, jsonb_build_object('job_type', 'CHAIN', 'job_action', orajobs.quoted(chain.owner, chain.name)),
        true);
    job := orajobs.object_to_alter(job_name);
    job.others := job.others || jsonb_build_object('opening', coalesce(opening, '{}'));
    PERFORM orajobs.save(job);
END $$;
