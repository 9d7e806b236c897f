BEGIN
  DBMS_SCHEDULER.DROP_JOB('EXPIRE_HOLDS');
EXCEPTION
  WHEN OTHERS THEN NULL;
END;
/
BEGIN
  -- The DBA made the class FERRY_BATCH.
  DBMS_SCHEDULER.CREATE_JOB(
    job_name        => '&owner..expire_holds',
    job_type        => 'STORED_PROCEDURE',
    job_action      => 'booking_desk.expire_holds',
    repeat_interval => 'FREQ=HOURLY;BYMINUTE=10;BYSECOND=0',
    job_class       => 'FERRY_BATCH',
    enabled         => TRUE,
    comments        => 'Frees the seats that were held and not paid for');
  DBMS_SCHEDULER.CREATE_JOB(
    job_name        => '&owner..send_reminders',
    job_type        => 'STORED_PROCEDURE',
    job_action      => 'booking_desk.send_reminders',
    repeat_interval => 'FREQ=DAILY;BYHOUR=17;BYMINUTE=0;BYSECOND=0',
    enabled         => TRUE);
END;
/
