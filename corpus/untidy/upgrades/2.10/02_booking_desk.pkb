CREATE OR REPLACE PACKAGE BODY booking_desk AS
  PROCEDURE expire_holds IS
  BEGIN
    UPDATE bookings SET status = 'EXPIRED', remark = 'not paid in ' || hold_hours || ' hours'
     WHERE status = 'HELD' AND made < SYSDATE - hold_hours / 24;
    COMMIT;
  END;

  PROCEDURE send_reminders IS
  BEGIN
    FOR r IN (SELECT b.email, c.departs FROM bookings b JOIN crossings c ON c.sailing_id = b.sailing_id
               WHERE b.status = 'PAID' AND TRUNC(c.departs) = TRUNC(SYSDATE) + 1) LOOP
      UTL_MAIL.SEND('desk@example.com', r.email, subject => 'You sail tomorrow at ' || TO_CHAR(r.departs, 'HH24:MI'));
    END LOOP;
  END;
END booking_desk;
/
