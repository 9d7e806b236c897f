-- Removing what has left a deployment, without harm to what stays or is running.

-- Whether another object, or a chain in progress, refers to it.
CREATE OR REPLACE FUNCTION orajobs.is_needed(target orajobs.object) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM orajobs.dependents(target))
        OR orajobs.member_kind(target) IS NOT NULL
        OR EXISTS (SELECT FROM orajobs.group_member m WHERE m.window_id = target.id)
        OR EXISTS (SELECT FROM orajobs.run r WHERE r.chain_id = target.id)
        OR EXISTS (SELECT FROM orajobs.running_step s WHERE s.program = (target.owner, target.name)::orajobs.full_name);
END $$;

-- The texts in which each object that the caller may see can name a routine or another object.
CREATE OR REPLACE FUNCTION orajobs.mentions() RETURNS TABLE (owner text, name text, texts text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT o.owner, o.name, concat_ws(' ', o.action, o.repeat_interval, o.program, o.schedule, o.job_class,
        (SELECT string_agg(concat(s.program, s.event_schedule), ' ') FROM orajobs.chain_step s WHERE s.chain_id = o.id))
    FROM orajobs.object o
    WHERE o.deleted_at IS NULL AND orajobs.may_use(orajobs.caller(), o.kind, orajobs.keyed_role(o.role), o.id)
$$;

CREATE OR REPLACE PROCEDURE orajobs.retire_at_once(its_owner text, its_name text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    target orajobs.object := orajobs.object_to_deploy(its_owner, its_name);
BEGIN
    IF target.id IS NULL THEN
        DELETE FROM orajobs.baseline b WHERE (b.owner, b.name) = (its_owner, its_name) AND orajobs.acts_for(b.owner);
        RETURN;
    ELSIF target.kind <> 'JOB' AND (orajobs.is_predefined(target) OR orajobs.is_needed(target)) THEN
        RETURN;
    ELSIF target.kind = 'JOB' AND target.running THEN
        UPDATE orajobs.object j SET deferred_drop = true WHERE j.id = target.id;
    ELSIF target.job_number IS NOT NULL THEN
        PERFORM orajobs.remove_numbered_job(target);
    ELSE
        PERFORM orajobs.drop_object(target);
    END IF;
    DELETE FROM orajobs.baseline b WHERE (b.owner, b.name) = (its_owner, its_name);
END $$;

-- A running job goes when its run ends. Any other object stays for as long as it is needed, and Oracle's own for good.
CREATE OR REPLACE PROCEDURE orajobs.retire(owner text, name text) LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.without_queueing(format('CALL orajobs.retire_at_once(%L, %L)', owner, name), orajobs.quoted(owner, name));
END $$;
