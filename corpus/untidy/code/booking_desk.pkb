CREATE OR REPLACE PACKAGE BODY booking_desk AS
  PROCEDURE expire_holds IS
  BEGIN
    UPDATE bookings SET status = 'GONE' WHERE status = 'HELD' AND made < SYSDATE - hold_hours / 24;
    COMMIT;
  END;

  PROCEDURE send_reminders IS
  BEGIN
    NULL;  -- Waiting for the mail relay.
  END;
END booking_desk;
/
SHOW ERRORS
