  TYPE job_row IS RECORD (
    owner VARCHAR2(128), name VARCHAR2(128), job_number NUMBER, was_enabled BOOLEAN, known_run DATE
  );
  TYPE job_rows IS TABLE OF job_row INDEX BY PLS_INTEGER;
  TYPE name_set IS TABLE OF BOOLEAN INDEX BY VARCHAR2(300);
  jobs job_rows;
  taken name_set;
  faults VARCHAR2(2000);

  -- The error repeats the first faults, in case the client exits without showing the output.
  PROCEDURE fault (message VARCHAR2) IS
  BEGIN
    dbms_output.put_line(message);
    faults := SUBSTR(faults || CHR(10) || message, 1, 400);
  END;

  FUNCTION label (j job_row) RETURN VARCHAR2 IS
  BEGIN
    RETURN j.owner || '.' || j.name;
  END;

  FUNCTION quoted (j job_row) RETURN VARCHAR2 IS
  BEGIN
    RETURN '"' || j.owner || '"."' || j.name || '"';
  END;

  -- DBA_JOBS and DBMS_IJOB are named only in strings, so that an owner can do without them.
  FUNCTION queue_of (p_owner VARCHAR2) RETURN VARCHAR2 IS
  BEGIN
    RETURN CASE WHEN p_owner = USER THEN 'user_jobs' ELSE 'dba_jobs' END;
  END;

  PROCEDURE set_broken (j job_row, p_broken BOOLEAN, p_next DATE) IS
  BEGIN
    IF j.owner = USER THEN
      dbms_job.broken(j.job_number, p_broken, p_next);
    ELSE
      EXECUTE IMMEDIATE 'BEGIN sys.dbms_ijob.broken(:1, ' || CASE WHEN p_broken THEN 'TRUE' ELSE 'FALSE' END
        || ', :2); END;' USING j.job_number, p_next;
    END IF;
  END;

  FUNCTION job_has (j job_row, in_queue VARCHAR2, in_scheduler VARCHAR2) RETURN BOOLEAN IS
    hits PLS_INTEGER;
  BEGIN
    IF j.job_number IS NULL THEN
      EXECUTE IMMEDIATE 'SELECT COUNT(*) FROM all_scheduler_jobs WHERE owner = :1 AND job_name = :2'
        || ' AND job_subname IS NULL AND (' || in_scheduler || ')' INTO hits USING j.owner, j.name;
    ELSE
      EXECUTE IMMEDIATE 'SELECT COUNT(*) FROM ' || queue_of(j.owner) || ' WHERE job = :1 AND (' || in_queue || ')'
        INTO hits USING j.job_number;
    END IF;
    RETURN hits > 0;
  END;

  FUNCTION is_enabled (j job_row) RETURN BOOLEAN IS
  BEGIN
    RETURN job_has(j, q'[broken = 'N']', q'[enabled = 'TRUE']');
  END;

  FUNCTION plain (p_text VARCHAR2) RETURN VARCHAR2 IS
  BEGIN
    RETURN REGEXP_REPLACE(REGEXP_REPLACE(UPPER(p_text), '[[:space:]]'), '^BEGIN(.*)END;$', '\1');
  END;

  -- Without a name or a number, a job is the only one whose text is LIKE p_text, or the only such with that interval.
  PROCEDURE job (
    p_owner VARCHAR2, p_name VARCHAR2, p_enabled BOOLEAN, p_kind VARCHAR2, p_number NUMBER := NULL,
    p_text VARCHAR2 := NULL, p_interval VARCHAR2 := NULL, p_run DATE := NULL
  ) IS
    j job_row;
    alike job_rows;
    closest job_rows;
    queued SYS_REFCURSOR;
    its_text VARCHAR2(4000);
    its_interval VARCHAR2(4000);
  BEGIN
    j.owner := p_owner;
    j.was_enabled := p_enabled;
    j.known_run := p_run;
    IF p_kind = 'SCHEDULER' THEN
      j.name := p_name;
      IF job_has(j, NULL, '1 = 1') THEN
        alike(1) := j;
      END IF;
    ELSIF p_kind = 'REFRESH' THEN
      -- Since 19c the scheduler lists DBMS_JOB's jobs too.
      FOR s IN (
        SELECT job_name, job_action FROM all_scheduler_jobs WHERE owner = p_owner AND job_name NOT LIKE 'DBMS_JOB$%'
      ) LOOP
        IF plain(s.job_action) LIKE UPPER(p_text) ESCAPE '\' THEN
          j.name := s.job_name;
          alike(alike.COUNT + 1) := j;
        END IF;
      END LOOP;
    END IF;
    IF p_kind <> 'SCHEDULER' THEN
      OPEN queued FOR 'SELECT job, what, interval FROM ' || queue_of(p_owner) || ' WHERE priv_user = :1'
        || CASE WHEN p_number IS NOT NULL THEN ' AND job = ' || p_number END USING p_owner;
      LOOP
        FETCH queued INTO j.job_number, its_text, its_interval;
        EXIT WHEN queued%NOTFOUND;
        IF p_text IS NULL OR plain(its_text) LIKE UPPER(p_text) ESCAPE '\' THEN
          j.name := 'DBMS_JOB$_' || j.job_number;
          alike(alike.COUNT + 1) := j;
          IF NVL(plain(its_interval), 'NULL') = NVL(plain(p_interval), 'NULL') THEN
            closest(closest.COUNT + 1) := j;
          END IF;
        END IF;
      END LOOP;
      CLOSE queued;
    END IF;
    IF p_kind = 'DBMS_JOB' AND closest.COUNT = 1 THEN
      alike := closest;
    END IF;
    IF alike.COUNT = 0 THEN
      fault(p_owner || ' has no job ' || p_name || ' that ' || USER || ' can see.');
    ELSIF alike.COUNT > 1 THEN
      fault(p_owner || ' has ' || alike.COUNT || ' jobs that may be ' || p_name || '.');
    ELSIF taken.EXISTS(label(alike(1))) THEN
      fault(label(alike(1)) || ' fits more than one of the deployed jobs.');
    ELSE
      taken(label(alike(1))) := TRUE;
      jobs(jobs.COUNT + 1) := alike(1);
    END IF;
  END;
