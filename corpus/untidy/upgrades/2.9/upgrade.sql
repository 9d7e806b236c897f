-- 2.9: say why a booking ended, and forget the fax.
ALTER TABLE bookings ADD (reason VARCHAR2(10));
ALTER TABLE bookings DROP COLUMN fax;

CREATE OR REPLACE PACKAGE BODY booking_desk AS
  PROCEDURE expire_holds IS
  BEGIN
    UPDATE bookings SET status = 'GONE', reason = 'unpaid' WHERE status = 'HELD' AND made < SYSDATE - hold_hours / 24;
    COMMIT;
  END;

  PROCEDURE send_reminders IS
  BEGIN
    NULL;  -- Still waiting for the mail relay.
  END;
END booking_desk;
/
