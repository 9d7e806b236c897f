-- A definition as named parts, which can be compared, and moved from one object to another one by one.

-- The part that a column of orajobs.object is in. Those that depend on each other, or exclude each other, share one.
CREATE OR REPLACE FUNCTION orajobs.part_of(field text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN field IN ('action_type', 'action', 'program') THEN 'action'
    WHEN field IN ('schedule', 'repeat_interval', 'is_expression', 'queue_spec', 'event_condition') THEN 'recurrence'
    ELSE field
END;

CREATE OR REPLACE VIEW orajobs.defined_field AS
SELECT field FROM orajobs.attribute WHERE field IS NOT NULL
UNION VALUES ('is_expression'), ('event_condition'), ('time_zone');

-- A rule without a name gets a new number each time, so it is known by its text.
CREATE OR REPLACE FUNCTION orajobs.rule_part(name text, condition text, action text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN 'rule ' || CASE WHEN name ~ '^SCHED_RULE\$\d+$' THEN md5(condition) || md5(action) ELSE name END;

-- The settings make dates and intervals read the same in every session.
CREATE OR REPLACE FUNCTION orajobs.parts_of(target orajobs.object) RETURNS jsonb
LANGUAGE plpgsql STABLE SET TimeZone = 'UTC' SET IntervalStyle = 'postgres' AS $$
BEGIN
    RETURN (SELECT jsonb_object_agg(part, value) FROM (
        SELECT orajobs.part_of(key), jsonb_object_agg(key, value) FROM jsonb_each(to_jsonb(target))
        WHERE key IN (SELECT field FROM orajobs.defined_field) AND jsonb_strip_nulls(value) NOT IN ('null', '{}')
        GROUP BY 1
        UNION ALL
        SELECT 'enabled', to_jsonb(target.enabled)
        UNION ALL
        SELECT 'next_date', to_jsonb(target.next_run_date) WHERE target.job_number IS NOT NULL
        UNION ALL
        SELECT 'other ' || key, value FROM jsonb_each(jsonb_strip_nulls(target.others) - 'revision')
        UNION ALL
        SELECT 'argument ' || a.position, to_jsonb(a) - 'object_id' FROM orajobs.argument a WHERE a.object_id = target.id
        UNION ALL
        SELECT 'step ' || s.name, to_jsonb(s) - '{chain_id, flags}'::text[] FROM orajobs.chain_step s WHERE s.chain_id = target.id
        UNION ALL
        SELECT format('flag %s %s', flag, s.name), 'true' FROM orajobs.chain_step s, unnest(s.flags) AS flag
        WHERE s.chain_id = target.id
        UNION ALL
        SELECT orajobs.rule_part(r.name, r.condition, r.action), jsonb_build_array(r.condition, r.action, r.comments)
        FROM orajobs.chain_rule r WHERE r.chain_id = target.id
        UNION ALL
        SELECT 'rule_order', jsonb_agg(orajobs.rule_part(r.name, r.condition, r.action) ORDER BY r.id)
        FROM orajobs.chain_rule r WHERE r.chain_id = target.id GROUP BY r.chain_id
        UNION ALL
        SELECT 'link ' || m.limit_id, to_jsonb(m.units) FROM orajobs.limit_member m WHERE m.member_id = target.id
        UNION ALL
        SELECT 'link ' || m.member_id, to_jsonb(m.units) FROM orajobs.limit_member m WHERE m.limit_id = target.id
        UNION ALL
        SELECT 'link ' || m.window_id, 'true' FROM orajobs.group_member m WHERE m.group_id = target.id
        UNION ALL
        SELECT 'link ' || m.group_id, 'true' FROM orajobs.group_member m WHERE target.kind = 'WINDOW' AND m.window_id = target.id
    ) AS parts (part, value));
END $$;

-- The parts in which two definitions differ. With `keeps_start`, a start differs only by being given or left out.
CREATE OR REPLACE FUNCTION orajobs.changed_parts(former jsonb, latter jsonb, keeps_start boolean) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT part FROM jsonb_object_keys(former || latter) AS part
        WHERE former -> part IS DISTINCT FROM latter -> part
            AND NOT (keeps_start AND part IN ('start_date', 'next_date') AND former ? part AND latter ? part));
END $$;

-- `target` with the chosen attributes of `draft`.
CREATE OR REPLACE FUNCTION orajobs.with_parts(target orajobs.object, draft orajobs.object, chosen text[])
RETURNS orajobs.object LANGUAGE plpgsql AS $$
BEGIN
    target := jsonb_populate_record(target, (
        SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(to_jsonb(draft))
        WHERE key IN (SELECT field FROM orajobs.defined_field) AND orajobs.part_of(key) = ANY (chosen)));
    target.others := (
        SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM (
            SELECT * FROM jsonb_each(target.others) WHERE 'other ' || key <> ALL (chosen)
            UNION ALL
            SELECT * FROM jsonb_each(draft.others) WHERE 'other ' || key = ANY (chosen)) AS kept);
    -- A named schedule brings its own dates.
    IF target.schedule IS NOT NULL THEN
        target.start_date := NULL;
        target.end_date := NULL;
    END IF;
    RETURN target;
END $$;

CREATE OR REPLACE FUNCTION orajobs.move_arguments(draft_id bigint, target_id bigint, chosen text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM orajobs.argument a WHERE a.object_id = target_id AND 'argument ' || a.position = ANY (chosen);
    UPDATE orajobs.argument a SET object_id = target_id WHERE a.object_id = draft_id AND 'argument ' || a.position = ANY (chosen);
END $$;

-- A membership may be in the definition of either side.
CREATE OR REPLACE FUNCTION orajobs.move_links(draft_id bigint, target_id bigint, chosen text[]) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    other bigint;
BEGIN
    FOR other IN SELECT substr(part, 6)::bigint FROM unnest(chosen) AS part WHERE part LIKE 'link %' LOOP
        DELETE FROM orajobs.limit_member m WHERE (m.limit_id, m.member_id) IN ((target_id, other), (other, target_id));
        UPDATE orajobs.limit_member m SET limit_id = target_id WHERE (m.limit_id, m.member_id) = (draft_id, other);
        UPDATE orajobs.limit_member m SET member_id = target_id WHERE (m.limit_id, m.member_id) = (other, draft_id);
        DELETE FROM orajobs.group_member m WHERE (m.group_id, m.window_id) IN ((target_id, other), (other, target_id));
        UPDATE orajobs.group_member m SET group_id = target_id WHERE (m.group_id, m.window_id) = (draft_id, other);
        UPDATE orajobs.group_member m SET window_id = target_id WHERE (m.group_id, m.window_id) = (other, draft_id);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION orajobs.move_steps(draft_id bigint, target_id bigint, chosen text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM orajobs.chain_step s
    WHERE s.chain_id = target_id AND 'step ' || s.name = ANY (chosen)
        AND s.name NOT IN (SELECT d.name FROM orajobs.chain_step d WHERE d.chain_id = draft_id);
    INSERT INTO orajobs.chain_step
    SELECT target_id, d.name, d.program, d.event_schedule, d.event_condition, d.flags FROM orajobs.chain_step d
    WHERE d.chain_id = draft_id AND 'step ' || d.name = ANY (chosen)
    ON CONFLICT (chain_id, name) DO UPDATE
    SET program = excluded.program, event_schedule = excluded.event_schedule, event_condition = excluded.event_condition;
    UPDATE orajobs.chain_step s SET flags = ARRAY(
        SELECT flag FROM unnest(s.flags) AS flag WHERE format('flag %s %s', flag, s.name) <> ALL (chosen)
        UNION
        SELECT flag FROM unnest(d.flags) AS flag WHERE format('flag %s %s', flag, s.name) = ANY (chosen))
    FROM orajobs.chain_step d WHERE s.chain_id = target_id AND d.chain_id = draft_id AND d.name = s.name;
END $$;

-- Rules act in the order of their ids, so those that both chains have alike are moved with the chosen ones.
CREATE OR REPLACE FUNCTION orajobs.move_rules(draft_id bigint, target_id bigint, chosen text[]) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM unnest(chosen) AS part WHERE part LIKE 'rule%') THEN
        RETURN;
    END IF;
    chosen := chosen || ARRAY(
        SELECT orajobs.rule_part(r.name, r.condition, r.action) FROM orajobs.chain_rule r
        WHERE r.chain_id IN (draft_id, target_id)
        GROUP BY 1, r.condition, r.action, r.comments HAVING count(DISTINCT r.chain_id) = 2);
    DELETE FROM orajobs.chain_rule r
    WHERE r.chain_id = target_id AND orajobs.rule_part(r.name, r.condition, r.action) = ANY (chosen);
    UPDATE orajobs.chain_rule r SET chain_id = target_id
    WHERE r.chain_id = draft_id AND orajobs.rule_part(r.name, r.condition, r.action) = ANY (chosen);
END $$;
