CREATE OR REPLACE PACKAGE booking_desk AS
  hold_hours CONSTANT NUMBER := 48;
  PROCEDURE expire_holds;
  PROCEDURE send_reminders;
END booking_desk;
/
