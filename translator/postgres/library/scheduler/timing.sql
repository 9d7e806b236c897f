-- When a job or a window is due.

CREATE OR REPLACE FUNCTION orajobs.timing_of(target orajobs.object) RETURNS orajobs.timing LANGUAGE plpgsql STABLE AS $$
DECLARE
    source orajobs.object := CASE
        WHEN target.schedule IS NULL THEN target
        ELSE orajobs.object_named(target.schedule)
    END;
BEGIN
    IF target.schedule IS NOT NULL AND source.kind IS DISTINCT FROM 'SCHEDULE' THEN
        RETURN (
            CASE source.kind WHEN 'GROUP' THEN 'WINDOW_GROUP' ELSE 'WINDOW' END, NULL, NULL, NULL, NULL, NULL
        )::orajobs.timing;
    END IF;
    RETURN (
        CASE
            WHEN source.queue_spec IS NOT NULL THEN 'EVENT'
            WHEN source.repeat_interval IS NOT NULL THEN CASE WHEN source.is_expression THEN 'PLSQL' ELSE 'CALENDAR' END
            WHEN source.start_date IS NOT NULL THEN 'ONCE'
            ELSE 'IMMEDIATE'
        END,
        source.owner, CASE WHEN source.start_date IS NULL THEN target.anchor ELSE source.start_date END,
        source.repeat_interval, source.end_date, source.event_condition)::orajobs.timing;
END $$;

CREATE OR REPLACE FUNCTION orajobs.repeats(timing orajobs.timing) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (timing).kind NOT IN ('IMMEDIATE', 'ONCE');

-- Whether something other than the time starts its runs.
CREATE OR REPLACE FUNCTION orajobs.waits(timing orajobs.timing) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN (timing).kind IN ('EVENT', 'WINDOW', 'WINDOW_GROUP');

CREATE OR REPLACE FUNCTION orajobs.unless_ended(timing orajobs.timing, moment timestamptz) RETURNS timestamptz
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN moment < coalesce((timing).end_date, 'infinity') THEN moment END;

-- The calendar's next slot, or with no `after` its very first. The schedules that it names are its owner's.
CREATE OR REPLACE FUNCTION orajobs.slot_after(timing orajobs.timing, after timestamptz) RETURNS timestamptz
LANGUAGE plpgsql AS $$
DECLARE
    outer_user text := coalesce(current_setting('orajobs.user', true), '');
    slot timestamptz;
BEGIN
    PERFORM set_config('orajobs.user', timing.owner, true);
    slot := CASE
        WHEN after IS NULL THEN orajobs.first_run(timing.repeat_interval, timing.start)
        ELSE orajobs.next_run(timing.repeat_interval, timing.start, after)
    END;
    PERFORM set_config('orajobs.user', outer_user, true);
    RETURN orajobs.unless_ended(timing, slot);
END $$;

-- Now, as a missing start_date: in the region that the session chose, else the default zone, else the server's.
CREATE OR REPLACE FUNCTION orajobs.scheduler_time(chosen_zone text) RETURNS orajobs.zoned LANGUAGE sql
RETURN orajobs.zoned(orajobs.now(), coalesce(
    CASE WHEN chosen_zone !~ '^[+-]' THEN chosen_zone END,
    (orajobs.object_named(('SYS', 'SCHEDULER$'))).others ->> 'default_timezone',
    CASE WHEN chosen_zone IS NULL THEN orajobs.zone() ELSE orajobs.tz_offset(orajobs.zone()) END));

CREATE OR REPLACE FUNCTION orajobs.scheduler_time() RETURNS orajobs.zoned LANGUAGE sql
RETURN orajobs.scheduler_time(orajobs.recall('time zone'));

-- The dates of a definition that is given again may have passed since, which is then no error.
CREATE OR REPLACE FUNCTION orajobs.is_redefining() RETURNS boolean LANGUAGE sql STABLE
RETURN current_setting('orajobs.is_redefining', true) IS NOT DISTINCT FROM 'on';

-- Raises the error with which Oracle declines to enable a job or a window.
CREATE OR REPLACE FUNCTION orajobs.check_timing(target orajobs.object) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    timing orajobs.timing := orajobs.timing_of(target);
    earliest timestamptz := CASE WHEN orajobs.is_redefining() THEN '-infinity' ELSE date_trunc('second', orajobs.now()) END;
BEGIN
    IF timing.end_date < earliest THEN
        PERFORM orajobs.fail(
            27483, orajobs.quoted(target.owner, target.name) || ' has an invalid END_DATE: it has passed');
    ELSIF target.schedule IS NOT NULL
        AND (timing.kind = 'IMMEDIATE' OR timing.kind = 'ONCE' AND (timing.start).instant < earliest)
        OR target.kind = 'WINDOW' AND (timing.kind NOT IN ('CALENDAR', 'ONCE') OR target.duration IS NULL)
    THEN
        PERFORM orajobs.fail(27481, orajobs.quoted(target.owner, target.name) || ' has an invalid schedule');
    ELSIF timing.kind = 'CALENDAR' THEN
        PERFORM orajobs.slot_after(timing, NULL);
    END IF;
END $$;

-- Works out the next run from the schedule as it is now. Earlier slots are not replayed, but this very second counts.
CREATE OR REPLACE FUNCTION orajobs.retimed(target orajobs.object, moment timestamptz DEFAULT orajobs.now())
RETURNS orajobs.object LANGUAGE plpgsql AS $$
DECLARE
    timing orajobs.timing := orajobs.timing_of(target);
BEGIN
    target.next_run_date := CASE
        WHEN timing.kind = 'CALENDAR'
            THEN orajobs.slot_after(
                timing, greatest(date_trunc('second', moment) - interval '1 second', target.spent_at))
        WHEN NOT orajobs.waits(timing) THEN orajobs.unless_ended(timing, greatest((timing.start).instant, moment))
    END;
    target.completes_at := CASE WHEN orajobs.waits(timing) THEN timing.end_date ELSE moment END;
    target.retry_at := NULL;
    target.retry_count := 0;
    RETURN target;
END $$;

-- After a change of the default zone.
CREATE OR REPLACE FUNCTION orajobs.follow_default_zone() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    follower orajobs.object;
BEGIN
    FOR follower IN
        SELECT * FROM orajobs.object o
        WHERE o.others ->> 'follow_default_timezone' = 'true' AND o.start_date IS NULL AND o.enabled FOR UPDATE
    LOOP
        follower.anchor := orajobs.at_time_zone(follower.anchor, (orajobs.scheduler_time(NULL)).zone);
        PERFORM orajobs.save(orajobs.retimed(follower));
    END LOOP;
END $$;
