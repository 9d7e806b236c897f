-- Creating a scheduler object, or changing it to a new definition while it keeps its id, its history and its runs.
--
-- The live object is set aside, and the statements make a draft under its name, with the caller's rights and all the
-- usual checks. The object then takes the parts in which the draft differs from the baseline, which is the draft of
-- the last time. So what an operator has changed since stays, unless the definition of that very part has changed.

-- No statement can name an object so.
CREATE OR REPLACE FUNCTION orajobs.aside_name(name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN name || '" set aside';

-- Gives whether there was such an object, or a job that has finished. Oracle's own objects stay where they are.
CREATE OR REPLACE FUNCTION orajobs.set_aside(owner text, name text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target orajobs.object := orajobs.object_to_deploy(owner, name);
BEGIN
    IF target.id IS NULL THEN
        -- O2 keeps the row of a removed job, and with it its number.
        DELETE FROM orajobs.object o
        WHERE o.name = set_aside.name AND o.deleted_at IS NOT NULL AND orajobs.acts_for(o.owner);
        RETURN EXISTS (
            SELECT FROM orajobs.baseline b
            WHERE (b.owner, b.name) = (set_aside.owner, set_aside.name) AND b.is_over AND orajobs.acts_for(b.owner));
    ELSIF NOT orajobs.is_predefined(target) THEN
        UPDATE orajobs.object o SET name = orajobs.aside_name(o.name), job_number = NULL WHERE o.id = target.id;
    END IF;
    RETURN true;
END $$;

-- Removes a draft as if it had never been.
CREATE OR REPLACE FUNCTION orajobs.discard_draft(draft orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF orajobs.has_run(draft) OR draft.running THEN
        PERFORM orajobs.fail(27477, orajobs.quoted(draft.owner, draft.name) || ' already exists');
    END IF;
    DELETE FROM orajobs.log l WHERE l.job_name = draft.name AND l.job_id = draft.id AND l.user_name = orajobs.user_of(orajobs.caller());
    DELETE FROM orajobs.delivery d
    WHERE draft.raise_events > 0 AND (d.event).event_timestamp.instant >= draft.created_at
        AND ((d.event).event_type, (d.event).object_owner, (d.event).object_name) = ('JOB_DISABLED', draft.owner, draft.name);
    DELETE FROM orajobs.object o WHERE o.id = draft.id;
END $$;

-- What stands in for the baseline of an object that was made in another way. Nothing tells who made its memberships,
-- or why it is not enabled, so those stay.
CREATE OR REPLACE FUNCTION orajobs.assumed_baseline(target orajobs.object, draft orajobs.object) RETURNS jsonb
LANGUAGE sql AS $$
    SELECT jsonb_object_agg(key, value) || jsonb_build_object('enabled', target.enabled OR draft.enabled)
    FROM jsonb_each(orajobs.parts_of(target)) WHERE key NOT LIKE 'link %'
$$;

-- Puts the object that was set aside in the draft's place, with the draft's changed parts.
-- Gives an interval to evaluate, as planning.sql says.
CREATE OR REPLACE FUNCTION orajobs.absorb_draft(target orajobs.object, draft orajobs.object, changed text[])
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    PERFORM orajobs.move_arguments(draft.id, target.id, changed), orajobs.move_links(draft.id, target.id, changed);
    IF target.kind = 'CHAIN' AND changed <> '{}' THEN
        PERFORM orajobs.move_steps(draft.id, target.id, changed), orajobs.move_rules(draft.id, target.id, changed);
        target.others := target.others || jsonb_build_object('revision', draft.id);
    END IF;
    PERFORM orajobs.discard_draft(draft);
    target.deferred_drop := false;
    IF changed = '{}' THEN
        PERFORM orajobs.save(target);
        RETURN NULL;
    END IF;
    target := orajobs.with_parts(target, draft, changed);
    target.updated_at := orajobs.now();
    PERFORM orajobs.log_operation(target, 'UPDATE');
    NOTIFY orajobs;
    RETURN orajobs.save_redefined(target, draft, changed);
END $$;

-- What follows the statements. It gives back no interval but the one that they have just given.
CREATE OR REPLACE FUNCTION orajobs.adopt_draft(its_owner text, its_name text, former_name text, keeps_start boolean, kept text[])
RETURNS text LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    draft orajobs.object := orajobs.object_to_deploy(its_owner, its_name);
    target orajobs.object := orajobs.object_to_deploy(its_owner, orajobs.aside_name(former_name));
    parts jsonb := orajobs.parts_of(draft);
    former orajobs.baseline;
    changed text[];
    stays_over boolean;
    unplanned text;
BEGIN
    IF draft.id IS NULL THEN
        PERFORM orajobs.fail(27476, orajobs.quoted(its_owner, its_name) || ' does not exist after the statements that were to create it');
    ELSIF orajobs.is_predefined(draft) THEN
        RETURN NULL;
    ELSIF target.kind <> draft.kind OR target.id IS NOT NULL AND (former_name ~ '^DBMS_JOB\$_') <> (draft.job_number IS NOT NULL) THEN
        PERFORM orajobs.fail(27477, format('%s already exists as a %s, and must be dropped before it can become a %s',
            orajobs.quoted(its_owner, former_name), lower(target.kind),
            CASE target.kind WHEN draft.kind THEN 'job of the other package' ELSE lower(draft.kind) END));
    END IF;
    DELETE FROM orajobs.baseline b
    WHERE (b.owner, b.name) = (its_owner, former_name) AND (b.object_id = target.id OR target.id IS NULL AND b.is_over AND orajobs.acts_for(b.owner))
    RETURNING * INTO former;
    IF target.id IS NOT NULL THEN
        target.name := its_name;
        target.job_number := draft.job_number;
        former.parts := coalesce(former.parts, orajobs.assumed_baseline(target, draft));
    END IF;
    changed := orajobs.changed_parts(former.parts, parts, keeps_start);
    -- Without a start_date, the start is the moment of enabling.
    IF NOT keeps_start AND draft.kind IN ('JOB', 'WINDOW') AND draft.start_date IS NULL AND draft.anchor IS NOT NULL THEN
        changed := changed || '{start_date}';
    END IF;
    changed := ARRAY(SELECT unnest(changed) EXCEPT SELECT unnest(ARRAY[part, 'other ' || part]) FROM unnest(kept) AS part);
    stays_over := former.is_over IS TRUE AND draft.kind = 'JOB' AND NOT orajobs.changes_timing(changed);
    INSERT INTO orajobs.baseline
    VALUES (its_owner, its_name, coalesce(target.id, draft.id), orajobs.enrol(orajobs.caller()), parts, stays_over)
    ON CONFLICT (name, owner) DO UPDATE
    SET object_id = excluded.object_id, role = excluded.role, parts = excluded.parts, is_over = excluded.is_over;
    IF target.id IS NULL THEN
        PERFORM orajobs.discard_draft(draft) WHERE stays_over;
        RETURN NULL;
    ELSIF its_name <> former_name THEN
        UPDATE orajobs.log l SET job_name = its_name, job_number = draft.job_number
        WHERE l.job_name = former_name AND l.job_id = target.id;
        UPDATE orajobs.run r SET job_name = its_name, job_number = draft.job_number WHERE r.job_id = target.id;
    END IF;
    unplanned := orajobs.absorb_draft(target, draft, changed);
    RETURN CASE WHEN unplanned = draft.repeat_interval THEN unplanned END;
END $$;

CREATE OR REPLACE PROCEDURE orajobs.define_at_once(
    owner text, name text, statements text[], formerly text, keeps_start boolean, kept text[]
) LANGUAGE plpgsql AS $$
DECLARE
    is_known boolean := orajobs.set_aside(owner, coalesce(formerly, name));
    statement text;
    unplanned text;
BEGIN
    IF NOT is_known AND formerly IS NOT NULL THEN
        formerly := NULL;
        is_known := orajobs.set_aside(owner, name);
    END IF;
    PERFORM set_config('orajobs.is_redefining', CASE WHEN is_known THEN 'on' ELSE '' END, true);
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
    unplanned := orajobs.adopt_draft(owner, name, coalesce(formerly, name), keeps_start IS NOT FALSE, kept);
    PERFORM set_config('orajobs.is_redefining', '', true);
    IF unplanned IS NOT NULL THEN
        PERFORM orajobs.set_next_run(owner, name, orajobs.try_interval(unplanned, 27465, 'attribute REPEAT_INTERVAL'));
    END IF;
END $$;

-- `statements` create the object from nothing, or change one of Oracle's own. `formerly` is the name that it has now.
-- `keeps_start` says that its start is written as before, whatever the clock makes of that.
-- The attributes that are `kept` stay as they are.
CREATE OR REPLACE PROCEDURE orajobs.define(
    owner text, name text, statements text[], formerly text DEFAULT NULL, keeps_start boolean DEFAULT true,
    kept text[] DEFAULT '{}'
) LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.without_queueing(
        format('CALL orajobs.define_at_once(%L, %L, %L, %L, %L, %L)', owner, name, statements, formerly, keeps_start, kept),
        orajobs.quoted(owner, name));
END $$;
