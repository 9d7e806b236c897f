-- The office calls this from a screen, when the summer timetable begins.
CREATE OR REPLACE PROCEDURE start_summer IS
BEGIN
  DBMS_SCHEDULER.CREATE_JOB('SUMMER_LOADS', 'STORED_PROCEDURE', 'count_loads',
    repeat_interval => 'FREQ=HOURLY;BYMINUTE=20', enabled => TRUE);
END;
/
