-- The windows and window groups that come with Oracle 19c, as its Administrator's Guide lists them.
DECLARE
    days CONSTANT VARCHAR2(200) := 'MONDAY_WINDOW, TUESDAY_WINDOW, WEDNESDAY_WINDOW, THURSDAY_WINDOW, FRIDAY_WINDOW, '
        || 'SATURDAY_WINDOW, SUNDAY_WINDOW';

    PROCEDURE weekly (name VARCHAR2, on_days VARCHAR2, at_hour NUMBER, hours NUMBER) IS
    BEGIN
        DBMS_SCHEDULER.CREATE_WINDOW(
            window_name => name, resource_plan => NULL, duration => NUMTODSINTERVAL(hours, 'HOUR'),
            repeat_interval => 'freq=daily;byday=' || on_days || ';byhour=' || at_hour || ';byminute=0;bysecond=0');
    END;
BEGIN
    weekly('MONDAY_WINDOW', 'MON', 22, 4);
    weekly('TUESDAY_WINDOW', 'TUE', 22, 4);
    weekly('WEDNESDAY_WINDOW', 'WED', 22, 4);
    weekly('THURSDAY_WINDOW', 'THU', 22, 4);
    weekly('FRIDAY_WINDOW', 'FRI', 22, 4);
    weekly('SATURDAY_WINDOW', 'SAT', 6, 20);
    weekly('SUNDAY_WINDOW', 'SUN', 6, 20);
    DBMS_SCHEDULER.CREATE_WINDOW_GROUP('MAINTENANCE_WINDOW_GROUP', days);
    DBMS_SCHEDULER.CREATE_WINDOW_GROUP('ORA$AT_WGRP_OS', days);
    DBMS_SCHEDULER.CREATE_WINDOW_GROUP('ORA$AT_WGRP_SA', days);
    DBMS_SCHEDULER.CREATE_WINDOW_GROUP('ORA$AT_WGRP_SQ', days);

    -- These two are left from Oracle 10g, and are disabled.
    weekly('WEEKNIGHT_WINDOW', 'MON,TUE,WED,THU,FRI', 22, 8);
    weekly('WEEKEND_WINDOW', 'SAT', 0, 48);
    DBMS_SCHEDULER.DISABLE('SYS.WEEKNIGHT_WINDOW, SYS.WEEKEND_WINDOW');
END;
