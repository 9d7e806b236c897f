-- Written by orajobs. It stops on Oracle the jobs that were deployed, and start_jobs.sql is the way back.
--
--     sqlplus user@database @stop_jobs.sql
--
-- Run it in the folder of the dumps: it first saves where each job stands. Then deploy again with those dumps.
-- A run in progress is left to finish. To stop other users' DBMS_JOB jobs takes DBA_JOBS and SYS.DBMS_IJOB.
-- It suits SQL*Plus and SQLcl. It was written from Oracle's manuals, and has not been run on an Oracle server.
WHENEVER SQLERROR EXIT FAILURE ROLLBACK
WHENEVER OSERROR EXIT FAILURE ROLLBACK
SET SERVEROUTPUT ON
VARIABLE began VARCHAR2(20)

-- Nothing changes unless every job is found. A second run would save stopped jobs over the dumps, and so ends here.
DECLARE
{declarations}
BEGIN
{jobs}
  FOR i IN 1 .. jobs.COUNT LOOP
    IF jobs(i).was_enabled AND NOT is_enabled(jobs(i)) THEN
      fault(label(jobs(i)) || ' was deployed as enabled, and is already stopped.');
    END IF;
  END LOOP;
  IF faults IS NOT NULL THEN
    RAISE_APPLICATION_ERROR(-20001, 'Nothing was stopped or saved. If this script has run, run start_jobs.sql before'
      || ' it runs again. If not, write it again from new dumps, or without these jobs:' || faults);
  END IF;
  :began := TO_CHAR(SYSDATE, 'YYYY-MM-DD HH24:MI:SS');
END;
/

{dumping}

SPOOL OFF
SET TERMOUT ON
SET SERVEROUTPUT ON
DECLARE
  most_seconds CONSTANT PLS_INTEGER := 600;
  began DATE := TO_DATE(:began, 'YYYY-MM-DD HH24:MI:SS');
  waited PLS_INTEGER := 0;
  since VARCHAR2(200);
{declarations}

  FUNCTION is_at_rest (j job_row) RETURN BOOLEAN IS
  BEGIN
    RETURN j.job_number IS NULL OR NOT job_has(j, q'[broken = 'N' OR this_date IS NOT NULL]', NULL);
  END;

  -- Marks DBMS_JOB's jobs as broken, and tells whether that will last. The end of a run undoes the mark.
  FUNCTION queue_rests RETURN BOOLEAN IS
    rests BOOLEAN := TRUE;
  BEGIN
    FOR i IN 1 .. jobs.COUNT LOOP
      IF jobs(i).job_number IS NOT NULL AND is_enabled(jobs(i)) THEN
        set_broken(jobs(i), TRUE, DATE '4000-01-01');
      END IF;
    END LOOP;
    COMMIT;
    FOR i IN 1 .. jobs.COUNT LOOP
      rests := rests AND is_at_rest(jobs(i));
    END LOOP;
    RETURN rests;
  END;

  -- DBMS_SESSION sleeps only since 18c, and DBMS_LOCK needs a grant.
  FUNCTION slept (p_package VARCHAR2) RETURN BOOLEAN IS
  BEGIN
    EXECUTE IMMEDIATE 'BEGIN ' || p_package || '.sleep(1); END;';
    RETURN TRUE;
  EXCEPTION WHEN OTHERS THEN
    RETURN FALSE;
  END;
BEGIN
{jobs}
  FOR i IN 1 .. jobs.COUNT LOOP
    IF NOT jobs(i).was_enabled AND is_enabled(jobs(i)) THEN
      dbms_output.put_line(label(jobs(i)) || ' was deployed as disabled, so this start_jobs.sql will not start it.');
    END IF;
  END LOOP;
  -- DBMS_JOB's come first: if a privilege is missing, nothing is committed.
  IF NOT queue_rests THEN
    dbms_output.put_line('A DBMS_JOB job was running. Its end is awaited, since that would undo the stop.');
  END IF;
  FOR i IN 1 .. jobs.COUNT LOOP
    IF jobs(i).job_number IS NULL AND is_enabled(jobs(i)) THEN
      BEGIN
        dbms_scheduler.disable(quoted(jobs(i)), force => TRUE);
      EXCEPTION WHEN OTHERS THEN
        fault(label(jobs(i)) || ' could not be disabled: ' || SQLERRM);
      END;
    END IF;
  END LOOP;
  WHILE NOT queue_rests AND waited < most_seconds LOOP
    EXIT WHEN NOT (slept('dbms_session') OR slept('dbms_lock'));
    waited := waited + 1;
  END LOOP;
  FOR i IN 1 .. jobs.COUNT LOOP
    since := 'NUMTODSINTERVAL(' || (ROUND((SYSDATE - began) * 86400) + 1) || q'[, 'SECOND')]';
    IF NOT is_at_rest(jobs(i)) THEN
      fault(label(jobs(i)) || ' is still running. When it has ended, its owner must call dbms_job.broken('
        || jobs(i).job_number || ', TRUE) and commit.');
    ELSIF job_has(jobs(i), '1 = 0', q'[state IN ('RUNNING', 'CHAIN_STALLED')]') THEN
      dbms_output.put_line(label(jobs(i)) || ' is still running. Let it end before the worker starts.');
    END IF;
    IF job_has(jobs(i), 'NVL(this_date, last_date) > SYSDATE - ' || since, 'last_start_date > SYSTIMESTAMP - ' || since)
    THEN
      dbms_output.put_line(label(jobs(i)) || ' began a run while this script ran, which its dump may not show.');
    END IF;
  END LOOP;
  IF faults IS NOT NULL THEN
    RAISE_APPLICATION_ERROR(-20002, 'The dumps are saved, but some jobs are not stopped:' || faults);
  END IF;
  dbms_output.put_line('Jobs stopped: ' || jobs.COUNT);
END;
/
EXIT
