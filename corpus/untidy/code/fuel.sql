-- FUEL_DELIVERIES was made by hand on the server, and has no script.
CREATE OR REPLACE PROCEDURE log_fuel IS
  v_litres NUMBER;
BEGIN
  SELECT SUM(litres) INTO v_litres FROM fuel_deliveries WHERE delivered >= TRUNC(SYSDATE) - 7;
  INSERT INTO app_log (note) VALUES ('fuel this week: ' || v_litres);
END;
/
CREATE OR REPLACE PROCEDURE warn_of_low_fuel IS
  v_last DATE;
BEGIN
  SELECT MAX(delivered) INTO v_last FROM fuel_deliveries;
  IF v_last < SYSDATE - 10 THEN
    UTL_MAIL.SEND('desk@example.com', 'engineer@example.com', subject => 'No fuel for ten days');
  END IF;
END;
/
