DECLARE
  -- Prints a view as CSV. PL/SQL makes the lines, since SQLcl has no SET MARKUP and a text of SQL ends at 4000 bytes.
  view_name VARCHAR2(4000) := :view_name;
  wanted    VARCHAR2(4000) := :wanted;
  sorted_by VARCHAR2(4000) := :sorted_by;
  heading   VARCHAR2(128);
  item      VARCHAR2(300);
  headings  VARCHAR2(32767);
  items     VARCHAR2(32767);
  cells     VARCHAR2(32767);
  -- Older releases lack some columns.
  FUNCTION has_column(column_name VARCHAR2) RETURN BOOLEAN IS
    no_such_column EXCEPTION;
    PRAGMA EXCEPTION_INIT(no_such_column, -904);
    counted NUMBER;
  BEGIN
    EXECUTE IMMEDIATE 'SELECT COUNT(*) FROM ' || view_name || ' WHERE 1 = 0 AND "' || column_name || '" IS NULL'
      INTO counted;
    RETURN TRUE;
  EXCEPTION
    WHEN no_such_column THEN RETURN FALSE;
  END;
BEGIN
  dbms_output.enable(NULL);
  FOR n IN 1 .. REGEXP_COUNT(wanted, '[A-Z_#]+') LOOP
    heading := REGEXP_SUBSTR(wanted, '[A-Z_#]+', 1, n);
    item := CASE WHEN has_column(heading) THEN '"' || heading || '"' WHEN heading = 'OWNER' THEN 'USER' END;
    IF item IS NOT NULL THEN
      IF heading LIKE '%ANYDATA%' THEN
        item := 'CASE WHEN ' || item || ' IS NOT NULL THEN ''ANYDATA'' END';
      END IF;
      headings := headings || ',"' || heading || '"';
      items := items || ', ' || item || ' AS "' || heading || '"';
      cells := cells || ' || cell(r."' || heading || '")';
    END IF;
  END LOOP;
  dbms_output.put_line(SUBSTR(headings, 2));
  -- A carriage return keeps the client from trimming the blanks that end a line inside a value.
  EXECUTE IMMEDIATE '
    DECLARE
      FUNCTION cell(given VARCHAR2) RETURN VARCHAR2 IS
      BEGIN
        RETURN '',"'' || REPLACE(REPLACE(given, ''"'', ''""''), CHR(10), CHR(13) || CHR(10)) || ''"'';
      END;
    BEGIN
      FOR r IN (SELECT ' || SUBSTR(items, 3) || ' FROM ' || view_name || ' ORDER BY ' || sorted_by || ') LOOP
        dbms_output.put_line(SUBSTR(' || SUBSTR(cells, 5) || ', 2));
      END LOOP;
    END;';
END;
