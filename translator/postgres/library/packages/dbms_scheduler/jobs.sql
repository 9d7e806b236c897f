-- DBMS_SCHEDULER: jobs, and what applies to any object.
--
-- A start_date is polymorphic, so that it takes orajobs.zoned, a timestamp of either kind, or a string with its zone.

CREATE SCHEMA IF NOT EXISTS dbms_scheduler;

-- Where two forms fit the same strings, PostgreSQL prefers text to varchar.
-- The event forms take their two extras by name.
CREATE OR REPLACE PROCEDURE dbms_scheduler.create_job(
    job_name text, job_type text, job_action text, number_of_arguments numeric DEFAULT 0,
    start_date anycompatible DEFAULT NULL, repeat_interval text DEFAULT NULL, end_date timestamptz DEFAULT NULL,
    job_class text DEFAULT 'DEFAULT_JOB_CLASS', enabled boolean DEFAULT false, auto_drop boolean DEFAULT true,
    comments text DEFAULT NULL, credential_name text DEFAULT NULL, destination_name text DEFAULT NULL,
    event_condition text DEFAULT NULL, queue_spec text DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.make_object('JOB', job_name, CASE
        -- Three strings by position may also be a job, its program and its schedule.
        WHEN job_type !~* '^\s*(PLSQL_BLOCK|STORED_PROCEDURE|CHAIN|EXECUTABLE|\w+_SCRIPT)\s*$'
            AND orajobs.is_program(job_type)
            THEN jsonb_build_object('program_name', job_type, 'schedule_name', job_action)
        ELSE jsonb_build_object('job_type', job_type, 'job_action', job_action)
    END || jsonb_build_object(
        'number_of_arguments', round(number_of_arguments), 'start_date', orajobs.moment(start_date),
        'repeat_interval', repeat_interval, 'end_date', orajobs.ending(end_date), 'job_class', job_class,
        'auto_drop', auto_drop, 'comments', comments, 'credential_name', credential_name,
        'destination_name', destination_name, 'event_condition', event_condition, 'queue_spec', queue_spec
    ), enabled);
END $$;

CREATE OR REPLACE FUNCTION orajobs.is_program(written text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM orajobs.visible_objects p WHERE p.kind = 'PROGRAM' AND p.name = orajobs.identifier(
        substring(written FROM orajobs.identifier_pattern() || '(?=\s*$)')));
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.create_job(
    job_name text, program_name text, schedule_name varchar,
    job_class text DEFAULT 'DEFAULT_JOB_CLASS', enabled boolean DEFAULT false, auto_drop boolean DEFAULT true,
    comments text DEFAULT NULL, job_style text DEFAULT 'REGULAR', credential_name text DEFAULT NULL,
    destination_name text DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.make_object('JOB', job_name, jsonb_build_object(
        'program_name', program_name, 'schedule_name', schedule_name, 'job_class', job_class, 'auto_drop', auto_drop,
        'comments', comments, 'job_style', job_style, 'credential_name', credential_name,
        'destination_name', destination_name
    ), enabled);
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.create_job(
    job_name text, program_name text,
    start_date anycompatible DEFAULT NULL, repeat_interval text DEFAULT NULL, end_date timestamptz DEFAULT NULL,
    job_class text DEFAULT 'DEFAULT_JOB_CLASS', enabled boolean DEFAULT false, auto_drop boolean DEFAULT true,
    comments text DEFAULT NULL, job_style text DEFAULT 'REGULAR', credential_name text DEFAULT NULL,
    destination_name text DEFAULT NULL, event_condition text DEFAULT NULL, queue_spec text DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.make_object('JOB', job_name, jsonb_build_object(
        'program_name', program_name, 'start_date', orajobs.moment(start_date), 'repeat_interval', repeat_interval,
        'end_date', orajobs.ending(end_date), 'job_class', job_class, 'auto_drop', auto_drop, 'comments', comments,
        'job_style', job_style, 'credential_name', credential_name, 'destination_name', destination_name,
        'event_condition', event_condition, 'queue_spec', queue_spec
    ), enabled);
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.create_job(
    job_name text, schedule_name text, job_type text, job_action text, number_of_arguments numeric DEFAULT 0,
    job_class text DEFAULT 'DEFAULT_JOB_CLASS', enabled boolean DEFAULT false, auto_drop boolean DEFAULT true,
    comments text DEFAULT NULL, credential_name text DEFAULT NULL, destination_name text DEFAULT NULL
) LANGUAGE plpgsql AS $$
BEGIN
    CALL orajobs.make_object('JOB', job_name, jsonb_build_object(
        'schedule_name', schedule_name, 'job_type', job_type, 'job_action', job_action,
        'number_of_arguments', round(number_of_arguments), 'job_class', job_class, 'auto_drop', auto_drop,
        'comments', comments, 'credential_name', credential_name, 'destination_name', destination_name
    ), enabled);
END $$;

CREATE OR REPLACE FUNCTION dbms_scheduler.generate_job_name(prefix text DEFAULT 'JOB$_') RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF prefix ~ '\d$|["\s]' OR length(prefix) > 18 THEN
        PERFORM orajobs.fail(27452, format('%s is an invalid name for a database object', prefix));
    END IF;
    RETURN concat(CASE WHEN prefix <> '' THEN orajobs.parse_word(prefix) END, nextval('orajobs.name_number'));
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.run_job(job_name text, use_current_session boolean DEFAULT true)
LANGUAGE plpgsql AS $$
DECLARE
    error_state text;
    error_message text;
BEGIN
    CALL orajobs.try_run_job(job_name, use_current_session, error_state, error_message);
    PERFORM orajobs.raise_if(error_state, error_message);
END $$;

-- procedures.py writes the other overloads.
CREATE OR REPLACE PROCEDURE dbms_scheduler.set_attribute(name text, attribute text, value numeric)
LANGUAGE plpgsql AS $$ BEGIN CALL orajobs.set_attribute(name, attribute, to_jsonb(trim_scale(value))); END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.set_attribute(name text, attribute text, value orajobs.zoned)
LANGUAGE plpgsql AS $$ BEGIN CALL orajobs.set_attribute(name, attribute, to_jsonb(value)); END $$;

-- Converts a zoned time for an OUT parameter of any type.
CREATE OR REPLACE FUNCTION orajobs.moment_as(moment orajobs.zoned, INOUT result anyelement) LANGUAGE plpgsql AS $$
BEGIN
    CASE pg_typeof(result)
        WHEN 'orajobs.zoned'::regtype THEN result := moment;
        WHEN 'timestamptz'::regtype THEN result := moment.instant;
        WHEN 'timestamp'::regtype THEN result := orajobs.wall_time(moment);
        WHEN 'text'::regtype, 'varchar'::regtype THEN result := orajobs.to_char(moment);
        ELSE result := orajobs.moment_text(moment.instant, moment.zone);
    END CASE;
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.get_attribute(name text, attribute text, INOUT value anycompatible)
LANGUAGE plpgsql AS $$
DECLARE
    found jsonb := orajobs.attribute_value(name, attribute);
BEGIN
    CASE jsonb_typeof(found)
        WHEN 'object' THEN value := orajobs.moment_as(jsonb_populate_record(NULL::orajobs.zoned, found), value);
        WHEN 'array' THEN value := CASE pg_typeof(value) WHEN 'interval'::regtype THEN found ->> 0
            ELSE orajobs.to_char((found ->> 0)::interval) END;
        WHEN 'boolean' THEN value := upper(found::text);
        ELSE value := orajobs.original(found #>> '{}');
    END CASE;
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.get_attribute(name text, attribute text, INOUT value text, INOUT value2 text)
LANGUAGE plpgsql AS $$
BEGIN
    CALL dbms_scheduler.get_attribute(name, attribute, value);
    value2 := CASE lower(attribute) WHEN 'event_spec' THEN orajobs.attribute_value(name, 'queue_spec') #>> '{}' END;
END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.set_scheduler_attribute(attribute text, value anycompatible)
LANGUAGE plpgsql AS $$ BEGIN CALL orajobs.set_attribute('SYS.SCHEDULER$', attribute, to_jsonb(value::text)); END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.get_scheduler_attribute(attribute text, INOUT value anycompatible)
LANGUAGE plpgsql AS $$ BEGIN CALL dbms_scheduler.get_attribute('SYS.SCHEDULER$', attribute, value); END $$;

CREATE OR REPLACE PROCEDURE dbms_scheduler.auto_purge()
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT orajobs.purge_expired() $$;

CREATE OR REPLACE FUNCTION dbms_scheduler.stime(follow_default_timezone boolean DEFAULT false) RETURNS orajobs.zoned
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT orajobs.scheduler_time(CASE WHEN follow_default_timezone IS NOT TRUE THEN orajobs.recall('time zone') END)
$$;

-- Not Oracle's. See orajobs.holding_error.
CREATE OR REPLACE PROCEDURE dbms_scheduler.raise_held_error() LANGUAGE plpgsql AS $$
DECLARE
    held text := orajobs.recall('held error');
BEGIN
    IF held IS NOT NULL THEN
        CALL orajobs.remember('held error', NULL);
        RAISE USING ERRCODE = left(held, 5), MESSAGE = substr(held, 6);
    END IF;
END $$;
