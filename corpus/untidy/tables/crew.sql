CREATE TABLE crew (
  crew_id   NUMBER PRIMARY KEY,
  name      VARCHAR2(60),
  papers    XMLTYPE,
  portrait  BFILE
);
