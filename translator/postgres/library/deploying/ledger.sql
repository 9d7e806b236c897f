-- The ledger, in which a deployment notes what it has written. Anyone may read it, so it must hold no secret.

CREATE OR REPLACE FUNCTION orajobs.ledger() RETURNS TABLE (kind text, name text, entry jsonb, is_mine boolean)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT e.kind, e.name, e.entry, pg_has_role(orajobs.caller(), orajobs.keyed_role(e.role), 'MEMBER')
    FROM orajobs.ledger_entry e
$$;

-- Takes an array of objects with a kind, a name and an entry. One without an entry is removed.
-- A row stays its first writer's, also when a member of that role changes it.
CREATE OR REPLACE PROCEDURE orajobs.enter(entries jsonb)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    who regrole := orajobs.caller();
    given record;
    writer regrole;
BEGIN
    PERFORM orajobs.require('CREATE JOB') WHERE NOT (orajobs.holds(who, 'CREATE ANY JOB') OR orajobs.holds(who, 'MANAGE SCHEDULER'));
    FOR given IN SELECT * FROM jsonb_to_recordset(entries) AS item (kind text, name text, entry jsonb) LOOP
        PERFORM orajobs.require_value(given.kind, 'the kind of an entry'), orajobs.require_value(given.name, 'the name of an entry');
        IF given.entry IS NULL THEN
            DELETE FROM orajobs.ledger_entry e WHERE (e.kind, e.name) = (given.kind, given.name)
            RETURNING orajobs.keyed_role(e.role) INTO writer;
        ELSE
            INSERT INTO orajobs.ledger_entry AS e VALUES (given.kind, given.name, given.entry, orajobs.enrol(who))
            ON CONFLICT (kind, name) DO UPDATE SET entry = excluded.entry
            RETURNING orajobs.keyed_role(e.role) INTO writer;
        END IF;
        IF NOT pg_has_role(who, writer, 'MEMBER') THEN
            PERFORM orajobs.fail(27486, format(
                'insufficient privileges: role %s deployed the %s %s', writer, lower(given.kind), given.name));
        END IF;
    END LOOP;
END $$;
