INSERT INTO ports VALUES ('NES', 'North Ness');
INSERT INTO ports VALUES ('HOL', 'Holm');

INSERT INTO sailings (sailing_id, port, departs, seats) VALUES (1, 'NES', DATE '2025-05-30' + 9/24, 10);
INSERT INTO sailings (sailing_id, port, departs) VALUES (2, 'HOL', DATE '2025-05-31' + 14/24);
INSERT INTO sailings (sailing_id, port, departs) VALUES (3, 'HOL', DATE '2099-01-01' + 9/24);

-- For training the desk staff.
INSERT INTO bookings (booking_id, sailing_id, email, seats, fare, status, made)
  VALUES (1, 1, 'ada@example.com', 9, 108, 'PAID', DATE '2025-05-01');
INSERT INTO bookings (booking_id, sailing_id, email, seats, fare, status, made)
  VALUES (2, 2, 'bo@example.com', 2, 31, 'PAID', DATE '2025-05-02');
INSERT INTO bookings (booking_id, sailing_id, email, seats, fare, status, made)
  VALUES (3, 3, 'cy@example.com', 4, 62, 'HELD', DATE '2025-05-03');

INSERT INTO app_log VALUES (DATE '2024-01-01', 'first installed');
INSERT INTO app_log VALUES (SYSDATE, 'timetable loaded');
INSERT INTO gate_scans VALUES (DATE '2025-01-01', 'TEST-0001');
COMMIT;
