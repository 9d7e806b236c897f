-- As it was before holds were kept. Do not install.
CREATE OR REPLACE PACKAGE BODY booking_desk AS
  PROCEDURE expire_holds IS
  BEGIN
    DELETE FROM bookings WHERE status = 'HELD';
  END;

  PROCEDURE send_reminders IS
  BEGIN
    INSERT INTO fax_queue SELECT fax FROM bookings;
  END;
END booking_desk;
/
