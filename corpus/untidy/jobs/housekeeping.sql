BEGIN
  DBMS_SCHEDULER.CREATE_JOB('PURGE_LOGS', 'PLSQL_BLOCK',
    q'[BEGIN housekeeping.purge('APP_LOG', &log_days); housekeeping.purge('GATE_SCANS', 7); END;]',
    repeat_interval => 'FREQ=DAILY;BYHOUR=3;BYMINUTE=15;BYSECOND=0', enabled => TRUE);

  DBMS_SCHEDULER.CREATE_JOB(
    job_name      => 'GATHER_STATS',
    schedule_name => 'SYS.MAINTENANCE_WINDOW_GROUP',
    job_type      => 'PLSQL_BLOCK',
    job_action    => q'[BEGIN DBMS_STATS.GATHER_TABLE_STATS('SKERRY', 'BOOKINGS'); END;]',
    enabled       => TRUE);

  DBMS_SCHEDULER.CREATE_JOB('FUEL_REPORT', 'STORED_PROCEDURE', 'log_fuel',
    repeat_interval => 'FREQ=WEEKLY;BYDAY=MON;BYHOUR=6;BYMINUTE=0;BYSECOND=0', enabled => TRUE);
  DBMS_SCHEDULER.CREATE_JOB('FUEL_WARNING', 'STORED_PROCEDURE', 'warn_of_low_fuel',
    repeat_interval => 'FREQ=DAILY;BYHOUR=7;BYMINUTE=0;BYSECOND=0', enabled => TRUE);
END;
/
