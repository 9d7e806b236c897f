-- An idea for a loyalty card. It never compiled.
CREATE OR REPLACE PROCEDURE award_points (p_email VARCHAR2 IS
BEGIN
  UPDATE loyalty SET points = points + ??? WHERE
  -- ask the office how many
END
/
selct * form bookings;
