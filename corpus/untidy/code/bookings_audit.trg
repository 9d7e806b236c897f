CREATE OR REPLACE TRIGGER bookings_audit
AFTER UPDATE OF status ON bookings FOR EACH ROW
BEGIN
  INSERT INTO booking_events VALUES (booking_events_seq.NEXTVAL, :new.booking_id, :old.status || ' to ' || :new.status);
END;
/
ALTER TRIGGER bookings_audit ENABLE;
