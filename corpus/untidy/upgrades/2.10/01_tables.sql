-- 2.10: longer statuses and reasons.
ALTER TABLE bookings MODIFY (status VARCHAR2(10));
ALTER TABLE bookings RENAME COLUMN reason TO remark;
ALTER TABLE bookings MODIFY (remark VARCHAR2(40));
