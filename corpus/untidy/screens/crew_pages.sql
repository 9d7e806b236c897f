CREATE OR REPLACE PACKAGE crew_pages AS
  PROCEDURE roster;
END;
/
CREATE OR REPLACE PACKAGE BODY crew_pages AS
  PROCEDURE roster IS
  BEGIN
    OWA_UTIL.MIME_HEADER('text/html');
    FOR r IN (SELECT c.name, c.papers.extract('//@class').getStringVal() AS class FROM ferry_crew c) LOOP
      HTP.P('<li>' || APEX_ESCAPE.HTML(r.name) || ', class ' || r.class);
    END LOOP;
  END;
END;
/
