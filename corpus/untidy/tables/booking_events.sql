CREATE SEQUENCE booking_events_seq START WITH 1 NOCACHE;

CREATE TABLE booking_events (
  event_id    NUMBER PRIMARY KEY,
  booking_id  NUMBER(9) NOT NULL REFERENCES bookings,
  change      VARCHAR2(30)
) TABLESPACE &data_space;
