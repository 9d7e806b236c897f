SET DEFINE OFF
BEGIN
  dbms_scheduler.set_scheduler_attribute('default_timezone', 'Europe/Madrid');
  dbms_scheduler.set_scheduler_attribute('email_server', 'mail.example.com:25');

  dbms_scheduler.create_job('shop.closing', 'STORED_PROCEDURE', 'billing.close_day',
    repeat_interval => 'FREQ=DAILY;BYHOUR=1;BYMINUTE=0;BYSECOND=0', enabled => TRUE);
  dbms_scheduler.add_job_email_notification('shop.closing', 'a@example.com,b@example.com', subject => 'Look',
    events => 'JOB_FAILED');
  dbms_scheduler.create_job('shop.quoting', 'PLSQL_BLOCK', 'dbms_output.put_line(''"a", &b  ' || CHR(10) || CHR(10)
    || 'c'');', repeat_interval => 'FREQ=DAILY;BYHOUR=3;BYMINUTE=0;BYSECOND=0', enabled => TRUE);
  dbms_scheduler.create_job('hr.paying', 'STORED_PROCEDURE', 'payroll');
  dbms_ijob.submit(job => 41, luser => 'SHOP', puser => 'SHOP', cuser => 'SHOP', broken => FALSE, nlsenv => NULL,
    what => 'dbms_refresh.refresh(''"SHOP"."NIGHTLY"'');', next_date => DATE '2025-07-04' + 6 / 24,
    interval => 'TRUNC(SYSDATE) + 1 + 6 / 24', env => NULL);
  COMMIT;

  dbms_scheduler.create_schedule('sys.noons', repeat_interval => 'FREQ=DAILY;BYHOUR=12;BYMINUTE=0;BYSECOND=0');
  dbms_scheduler.create_window('lunch', NULL, 'sys.noons', INTERVAL '1' HOUR);
  dbms_scheduler.create_window('late', NULL, repeat_interval => 'FREQ=DAILY;BYHOUR=23;BYMINUTE=0;BYSECOND=0',
    duration => INTERVAL '30' MINUTE, window_priority => 'HIGH');
  dbms_scheduler.create_group('breaks', 'WINDOW', 'lunch, late');
  dbms_scheduler.create_job('shop.in_breaks', 'sys.breaks', job_type => 'PLSQL_BLOCK', job_action => 'NULL;',
    enabled => TRUE);
  dbms_scheduler.set_attribute('sys.friday_window', 'repeat_interval', 'freq=daily;byday=FRI;byhour=19;byminute=0;bysecond=0');
  dbms_scheduler.set_attribute('sys.friday_window', 'duration', INTERVAL '2' HOUR);
  dbms_scheduler.disable('sys.saturday_window', force => TRUE);
  dbms_scheduler.remove_group_member('sys.maintenance_window_group', 'sunday_window');
  dbms_scheduler.create_job('shop.upkeep', 'sys.maintenance_window_group', job_type => 'PLSQL_BLOCK',
    job_action => 'NULL;', enabled => TRUE);

  dbms_scheduler.create_resource('shop.tape', 3);
  dbms_scheduler.create_program('shop.slow', 'PLSQL_BLOCK', 'dbms_session.sleep(600);', enabled => TRUE);
  dbms_scheduler.create_program('shop.slower', 'PLSQL_BLOCK', 'dbms_session.sleep(1200);', enabled => TRUE);
  dbms_scheduler.create_incompatibility('shop.apart', 'shop.slow, shop.slower');
  FOR n IN 1 .. 2 LOOP
    dbms_scheduler.create_job('shop.apart_' || n, CASE n WHEN 1 THEN 'shop.slow' ELSE 'shop.slower' END,
      repeat_interval => 'FREQ=DAILY;BYHOUR=8;BYSECOND=0;BYMINUTE=' || n, enabled => TRUE);
    dbms_scheduler.create_job('shop.taping_' || n, 'PLSQL_BLOCK', 'dbms_session.sleep(600);',
      repeat_interval => 'FREQ=DAILY;BYHOUR=9;BYSECOND=0;BYMINUTE=' || n);
    dbms_scheduler.set_resource_constraint('shop.taping_' || n, 'shop.tape', 2);
    dbms_scheduler.enable('shop.taping_' || n);
  END LOOP;
END;
/
