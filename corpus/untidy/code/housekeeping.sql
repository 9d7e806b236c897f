CREATE OR REPLACE PACKAGE housekeeping AS
  PROCEDURE purge (p_table VARCHAR2, p_days NUMBER);
END;
/
CREATE OR REPLACE PACKAGE BODY housekeeping AS
  PROCEDURE purge (p_table VARCHAR2, p_days NUMBER) IS
  BEGIN
    EXECUTE IMMEDIATE 'DELETE FROM ' || p_table || ' WHERE logged < SYSDATE - :days' USING p_days;
    COMMIT;
  END;
END;
/
