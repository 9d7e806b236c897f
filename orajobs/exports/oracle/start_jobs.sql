-- Written by orajobs. It is the way back: it starts on Oracle the deployed jobs that were enabled.
--
--     sqlplus user@database @start_jobs.sql
--
-- Stop the worker on PostgreSQL first. No run that fell due meanwhile is made up for.
-- ENABLE sets a scheduler job's RUN_COUNT, FAILURE_COUNT and RETRY_COUNT to 0, so max_runs counts afresh.
-- A scheduler job whose interval is a date expression gets its next run as its start_date.
-- It suits SQL*Plus and SQLcl. It was written from Oracle's manuals, and has not been run on an Oracle server.
WHENEVER SQLERROR EXIT FAILURE ROLLBACK
SET SERVEROUTPUT ON

DECLARE
  most_steps CONSTANT PLS_INTEGER := 10000;
  started PLS_INTEGER := 0;
{declarations}

  -- The first run to come, had the job gone on from its last known one. NULL if it has no more.
  FUNCTION coming_run (j job_row, p_interval VARCHAR2) RETURN DATE IS
    formula VARCHAR2(4000) := REGEXP_REPLACE(NVL(p_interval, 'NULL'), 'SYSDATE|SYSTIMESTAMP', 'run_at', 1, 0, 'i');
    coming DATE := NVL(j.known_run, SYSDATE);
    earlier DATE;
  BEGIN
    FOR step IN 1 .. most_steps LOOP
      EXIT WHEN coming IS NULL OR coming > SYSDATE;
      earlier := CASE WHEN step < most_steps THEN coming ELSE SYSDATE END;
      EXECUTE IMMEDIATE 'SELECT ' || formula || CHR(10) || 'FROM (SELECT CAST(:1 AS DATE) run_at FROM dual)'
        INTO coming USING earlier;
    END LOOP;
    IF coming <= SYSDATE THEN
      RAISE_APPLICATION_ERROR(-20003, 'Its interval gives no time in the future.');
    END IF;
    RETURN coming;
  END;

  PROCEDURE start_job (j job_row) IS
    its_interval VARCHAR2(4000);
    kind VARCHAR2(30);
    begins TIMESTAMP WITH TIME ZONE;
    coming DATE;
  BEGIN
    IF j.job_number IS NULL THEN
      SELECT repeat_interval, schedule_type, start_date INTO its_interval, kind, begins
        FROM all_scheduler_jobs WHERE owner = j.owner AND job_name = j.name AND job_subname IS NULL;
    ELSE
      EXECUTE IMMEDIATE 'SELECT interval FROM ' || queue_of(j.owner) || ' WHERE job = :1'
        INTO its_interval USING j.job_number;
      kind := 'PLSQL';
    END IF;
    IF kind = 'PLSQL' THEN
      coming := coming_run(j, its_interval);
    END IF;
    IF (kind = 'PLSQL' AND coming IS NULL) OR kind = 'IMMEDIATE' OR (kind = 'ONCE' AND begins <= SYSTIMESTAMP) THEN
      dbms_output.put_line(label(j) || ' stays stopped: its last run is past, and PostgreSQL may have made it.');
      RETURN;
    ELSIF j.job_number IS NOT NULL THEN
      -- Without a date it would run at once.
      set_broken(j, FALSE, coming);
      COMMIT;
    ELSE
      IF kind = 'PLSQL' THEN
        begins := FROM_TZ(CAST(coming AS TIMESTAMP), TO_CHAR(SYSTIMESTAMP, 'TZH:TZM'));
        dbms_scheduler.set_attribute(quoted(j), 'start_date', begins);
      END IF;
      dbms_scheduler.enable(quoted(j));
    END IF;
    started := started + 1;
  END;
BEGIN
{jobs}
  -- One job that cannot be started must not keep the others back.
  FOR i IN 1 .. jobs.COUNT LOOP
    BEGIN
      IF NOT is_enabled(jobs(i)) THEN
        start_job(jobs(i));
      END IF;
    EXCEPTION WHEN OTHERS THEN
      fault(label(jobs(i)) || ' could not be started: ' || SQLERRM);
    END;
  END LOOP;
  dbms_output.put_line('Jobs started: ' || started);
  IF faults IS NOT NULL THEN
    RAISE_APPLICATION_ERROR(-20002, 'Some jobs were not started. Start them by hand:' || faults);
  END IF;
END;
/
EXIT
