CREATE OR REPLACE PROCEDURE count_loads IS
BEGIN
  DELETE FROM daily_loads;
  INSERT INTO daily_loads (sailing_id, passengers)
  SELECT sailing_id, SUM(seats) FROM bookings WHERE status = 'PAID' GROUP BY sailing_id;
END;
/
CREATE OR REPLACE PROCEDURE flag_busy IS
BEGIN
  UPDATE daily_loads l SET busy = 'Y'
   WHERE passengers >= (SELECT 0.8 * c.seats FROM crossings c WHERE c.sailing_id = l.sailing_id);
END;
/
