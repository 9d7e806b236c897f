-- DBMS_SCHEDULER: schedules, windows and their groups.

CREATE OR REPLACE FUNCTION orajobs.evaluate_calendar(calendar text, start orajobs.zoned, after timestamptz)
RETURNS orajobs.zoned LANGUAGE plpgsql AS $$
BEGIN
    start := CASE WHEN start IS NULL THEN dbms_scheduler.stime() ELSE start END;
    after := orajobs.next_run(calendar, start, coalesce(after, orajobs.now()));
    IF after IS NULL THEN
        PERFORM orajobs.calendar_fail(27419, calendar, 'No date after return_date_after satisfies every clause.');
    END IF;
    RETURN orajobs.zoned(after, start.zone);
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.evaluate_calendar_string(
    calendar_string text, start_date anycompatible, return_date_after timestamptz, INOUT next_run_date anyelement
) LANGUAGE plpgsql AS $$
BEGIN
    next_run_date := orajobs.moment_as(
        orajobs.evaluate_calendar(calendar_string, orajobs.moment(start_date), return_date_after), next_run_date);
END $$;

-- For a bare NULL in the place of the result, as at psql.
CREATE OR REPLACE PROCEDURE dbms_scheduler.evaluate_calendar_string(
    calendar_string text, start_date anycompatible, return_date_after timestamptz, INOUT next_run_date text
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT orajobs.moment_text(instant, zone) INTO next_run_date
    FROM orajobs.evaluate_calendar(calendar_string, orajobs.moment(start_date), return_date_after);
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.create_group(
    group_name text, group_type text, member text DEFAULT NULL, comments text DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    IF upper(group_type) IS DISTINCT FROM 'WINDOW' THEN
        PERFORM orajobs.unsupported('jobs cannot run at other destinations, so a group can only hold windows');
    END IF;
    CALL orajobs.make_object('GROUP', group_name, jsonb_build_object('group_type', group_type, 'comments', comments), true);
    PERFORM orajobs.set_members('SYS."' || (orajobs.parse_name(group_name, NULL)).name || '"', member, true);
END $$;
