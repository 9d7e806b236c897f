CREATE OR REPLACE PROCEDURE close_sailings IS
BEGIN
  UPDATE crossings SET status = 'SAILED' WHERE status = 'OPEN' AND departs < SYSDATE;
  COMMIT;
END;
/
