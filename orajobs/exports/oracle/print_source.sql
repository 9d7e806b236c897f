DECLARE
  -- Prints the DDL of all that the jobs may reach, each object after those that it depends on.
  TYPE object_t IS RECORD (owner VARCHAR2(128), kind VARCHAR2(30), name VARCHAR2(128));
  TYPE objects_t IS TABLE OF object_t INDEX BY PLS_INTEGER;
  TYPE lines_t IS TABLE OF VARCHAR2(30000) INDEX BY PLS_INTEGER;
  TYPE kinds_t IS TABLE OF VARCHAR2(30) INDEX BY VARCHAR2(300);
  lf CONSTANT VARCHAR2(1) := CHR(10);
  word CONSTANT VARCHAR2(100) := '("[^"]+"|[[:alpha:]][[:alnum:]_$#]*)';
  -- Only before 12c, whose dictionary says which objects are Oracle's.
  oracles CONSTANT VARCHAR2(300) := '''^(SYS|SYSTEM|OUTLN|XDB|(CTX|MD|ORD|WM|EXF|OLAP|OWB|DV|LBAC)SYS|SYSMAN|DBSNMP'
    || '|ORACLE_OCM|(APEX|FLOWS)_[0-9]+)$''';
  kinds   kinds_t;  -- Of each "owner"."name". An owner alone says that its names are all there.
  queued  kinds_t;
  printed kinds_t;
  waiting objects_t;
  keyed   objects_t;  -- The tables with foreign keys, which come last.
  taken   PLS_INTEGER := 0;
  current_owner VARCHAR2(128) := ' ';

  FUNCTION key_of(who VARCHAR2, called VARCHAR2) RETURN VARCHAR2 IS
  BEGIN
    RETURN '"' || who || '"."' || called || '"';
  END;

  FUNCTION object_of(who VARCHAR2, of_kind VARCHAR2, called VARCHAR2) RETURN object_t IS
    made object_t;
  BEGIN
    made.owner := who;
    made.kind := of_kind;
    made.name := called;
    RETURN made;
  END;

  -- NULL if it does not exist, or is Oracle's own.
  FUNCTION kind_of(who VARCHAR2, called VARCHAR2) RETURN VARCHAR2 IS
    listed objects_t;
  BEGIN
    IF who IS NULL OR called IS NULL OR LENGTHB(who) > 128 OR LENGTHB(called) > 128 THEN
      RETURN NULL;
    END IF;
    IF NOT kinds.EXISTS(who) THEN
      kinds(who) := 'USER';
      -- A materialized view is listed as a table too, and comes after it here.
      EXECUTE IMMEDIATE 'SELECT owner, object_type, object_name FROM &shared._objects'
        || ' WHERE owner = :who AND subobject_name IS NULL AND generated = ''N'' AND secondary = ''N'''
        || ' AND object_type IN (''TABLE'', ''VIEW'', ''MATERIALIZED VIEW'', ''SEQUENCE'', ''SYNONYM'', ''TYPE'','
        || ' ''PROCEDURE'', ''FUNCTION'', ''PACKAGE'') AND '
        || CASE WHEN dbms_db_version.version >= 12 THEN 'oracle_maintained = ''N'''
           ELSE 'NOT REGEXP_LIKE(owner, ' || oracles || ') AND (owner, object_name) NOT IN (SELECT owner, synonym_name'
             || ' FROM &shared._synonyms WHERE REGEXP_LIKE(table_owner, ' || oracles || '))' END
        || ' ORDER BY object_type DESC' BULK COLLECT INTO listed USING who;
      FOR n IN 1 .. listed.COUNT LOOP
        kinds(key_of(who, listed(n).name)) := listed(n).kind;
      END LOOP;
    END IF;
    IF kinds.EXISTS(key_of(who, called)) THEN
      RETURN kinds(key_of(who, called));
    END IF;
    RETURN NULL;
  END;

  PROCEDURE want(who VARCHAR2, of_kind VARCHAR2, called VARCHAR2) IS
  BEGIN
    IF of_kind IS NOT NULL AND NOT queued.EXISTS(of_kind || key_of(who, called)) THEN
      queued(of_kind || key_of(who, called)) := of_kind;
      waiting(waiting.COUNT + 1) := object_of(who, of_kind, called);
    END IF;
  END;

  -- Any word may be a name, also in a string: the dictionary knows nothing of what actions and dynamic SQL use.
  PROCEDURE want_names(who VARCHAR2, code VARCHAR2) IS
    place  PLS_INTEGER := REGEXP_INSTR(code, word);
    called VARCHAR2(32767);
    prefix VARCHAR2(32767);
    after_it PLS_INTEGER;
  BEGIN
    WHILE place > 0 LOOP
      called := REGEXP_SUBSTR(code, word, place);
      after_it := place + LENGTH(called);
      called := CASE WHEN called LIKE '"%' THEN TRIM('"' FROM called) ELSE UPPER(called) END;
      want(prefix, kind_of(prefix, called), called);
      want(who, kind_of(who, called), called);
      IF kind_of(who, called) IS NULL THEN
        want('PUBLIC', kind_of('PUBLIC', called), called);
      END IF;
      prefix := CASE WHEN SUBSTR(code, after_it, 1) = '.' THEN called END;
      place := REGEXP_INSTR(code, word, after_it);
    END LOOP;
  END;

  PROCEDURE want_column(view_name VARCHAR2, column_name VARCHAR2, owner_column VARCHAR2 := NULL) IS
    owners lines_t;
    texts  lines_t;
  BEGIN
    EXECUTE IMMEDIATE 'SELECT ' || NVL(owner_column, CASE WHEN UPPER('&scope') = 'USER' THEN 'USER' ELSE 'owner' END)
      || ', ' || column_name || ' FROM &scope._' || view_name BULK COLLECT INTO owners, texts;
    FOR n IN 1 .. texts.COUNT LOOP
      want_names(owners(n), texts(n));
    END LOOP;
  END;

  -- VALUE_ERROR for a line that the client would wrap.
  FUNCTION lines_of(code CLOB) RETURN lines_t IS
    split lines_t;
    piece VARCHAR2(32767);
    place PLS_INTEGER := 1;
    ends  PLS_INTEGER;
  BEGIN
    split(1) := NULL;
    WHILE place <= dbms_lob.getlength(code) LOOP
      piece := dbms_lob.substr(code, 4000, place);
      place := place + LENGTH2(piece);
      LOOP
        ends := NVL(INSTR(piece, lf), 0);
        EXIT WHEN ends = 0;
        split(split.COUNT) := split(split.COUNT) || SUBSTR(piece, 1, ends - 1);
        split(split.COUNT + 1) := NULL;
        piece := SUBSTR(piece, ends + 1);
      END LOOP;
      split(split.COUNT) := split(split.COUNT) || piece;
    END LOOP;
    RETURN split;
  END;

  PROCEDURE print_lines(it object_t, split lines_t) IS
    in_schedule BOOLEAN := FALSE;
    in_query    BOOLEAN := it.kind <> 'MATERIALIZED VIEW';
    one_line    VARCHAR2(32767);
  BEGIN
    IF it.owner NOT IN (current_owner, 'PUBLIC') THEN
      current_owner := it.owner;
      dbms_output.put_line('ALTER SESSION SET CURRENT_SCHEMA = "' || it.owner || '";');
    END IF;
    FOR n IN 1 .. split.COUNT LOOP
      one_line := split(n);
      want_names(it.owner, one_line);
      -- The job that refreshes a materialized view is among the jobs, so START WITH and NEXT would make a second one.
      in_query := in_query OR NVL(REGEXP_INSTR(one_line, '^ *AS( |$)'), 0) > 0;
      in_schedule := in_schedule AND NOT in_query AND NVL(REGEXP_INSTR(one_line, '^ *(WITH|USING) '), 0) = 0;
      IF NOT in_query AND REGEXP_LIKE(one_line, '^ *REFRESH .* (START WITH|NEXT) ') THEN
        dbms_output.put_line(REGEXP_REPLACE(one_line, ' (START WITH|NEXT) .*'));
        in_schedule := TRUE;
      ELSIF NOT in_schedule THEN
        -- A carriage return keeps the client from dropping an empty line, or the blanks that end one.
        dbms_output.put_line(one_line || CASE WHEN NVL(SUBSTR(one_line, -1), ' ') IN (' ', CHR(9)) THEN CHR(13) END);
      END IF;
    END LOOP;
  END;

  PROCEDURE print_ddl(it object_t) IS
    not_visible EXCEPTION;
    PRAGMA EXCEPTION_INIT(not_visible, -31603);
    none_visible EXCEPTION;
    PRAGMA EXCEPTION_INIT(none_visible, -31608);
    left_out CONSTANT VARCHAR2(400) := '-- orajobs: left out: ' || it.kind || ' ' || key_of(it.owner, it.name);
    code  CLOB;
    split lines_t;
  BEGIN
    BEGIN
      IF it.kind = 'REF_CONSTRAINT' THEN
        code := dbms_metadata.get_dependent_ddl(it.kind, it.name, it.owner);
      ELSE
        code := dbms_metadata.get_ddl(
          CASE WHEN it.kind IN ('PACKAGE', 'TYPE') THEN it.kind || '_SPEC' ELSE REPLACE(it.kind, ' ', '_') END,
          it.name, it.owner);
      END IF;
      split := lines_of(code);
    EXCEPTION
      WHEN not_visible OR none_visible THEN
        dbms_output.put_line(left_out || ', which the exporting user may not read');
        RETURN;
      WHEN VALUE_ERROR THEN
        dbms_output.put_line(left_out || ', which has a line of more than 30000 bytes');
        RETURN;
    END;
    IF it.kind = 'MATERIALIZED VIEW' AND dbms_lob.instr(code, ' ON PREBUILT TABLE') > 0 THEN
      print_ddl(object_of(it.owner, 'TABLE', it.name));
    END IF;
    print_lines(it, split);
  END;

  -- Bodies, triggers, indexes, and both ends of foreign keys.
  PROCEDURE want_parts(it object_t) IS
    parts objects_t;
  BEGIN
    IF it.kind IN ('PACKAGE', 'TYPE') THEN
      SELECT o.owner, o.object_type, o.object_name BULK COLLECT INTO parts FROM &shared._objects o
       WHERE o.owner = it.owner AND o.object_name = it.name AND o.object_type = it.kind || ' BODY';
    ELSIF it.kind IN ('TABLE', 'VIEW', 'MATERIALIZED VIEW') THEN
      SELECT p.owner, p.kind, p.name BULK COLLECT INTO parts FROM (
        SELECT t.owner, 'TRIGGER' AS kind, t.trigger_name AS name FROM &shared._triggers t
         WHERE t.table_owner = it.owner AND t.table_name = it.name
        UNION
        SELECT i.owner, 'INDEX', i.index_name FROM &shared._indexes i
         WHERE i.table_owner = it.owner AND i.table_name = it.name AND i.index_name NOT LIKE 'I_SNAP$%'
           AND i.generated = 'N' AND (i.index_type LIKE '%NORMAL%' OR i.index_type LIKE '%BITMAP')
           AND NOT EXISTS (SELECT 1 FROM &shared._constraints c
                            WHERE c.owner = it.owner AND c.table_name = it.name AND c.index_name = i.index_name)
        UNION
        SELECT f.owner, NULL, f.table_name FROM &shared._constraints k, &shared._constraints f
         WHERE k.owner = it.owner AND k.table_name = it.name AND k.constraint_type IN ('P', 'U')
           AND f.r_owner = k.owner AND f.r_constraint_name = k.constraint_name AND f.constraint_type = 'R'
        UNION
        SELECT k.owner, NULL, k.table_name FROM &shared._constraints f, &shared._constraints k
         WHERE f.owner = it.owner AND f.table_name = it.name AND f.constraint_type = 'R'
           AND k.owner = f.r_owner AND k.constraint_name = f.r_constraint_name) p
       ORDER BY 2, 1, 3;
      FOR one_key IN (SELECT 1 AS one FROM &shared._constraints c WHERE c.owner = it.owner AND c.table_name = it.name
                         AND c.constraint_type = 'R' AND it.kind = 'TABLE' AND ROWNUM = 1) LOOP
        keyed(keyed.COUNT + 1) := object_of(it.owner, 'REF_CONSTRAINT', it.name);
      END LOOP;
    END IF;
    FOR n IN 1 .. parts.COUNT LOOP
      want(parts(n).owner, NVL(parts(n).kind, kind_of(parts(n).owner, parts(n).name)), parts(n).name);
    END LOOP;
  END;

  PROCEDURE export_object(it object_t) IS
    used objects_t;
  BEGIN
    IF it.kind IS NULL OR printed.EXISTS(it.kind || key_of(it.owner, it.name)) THEN
      RETURN;
    END IF;
    printed(it.kind || key_of(it.owner, it.name)) := it.kind;
    SELECT d.referenced_owner, d.referenced_type, d.referenced_name BULK COLLECT INTO used FROM &shared._dependencies d
     WHERE d.owner = it.owner AND d.name = it.name AND d.type = it.kind AND d.referenced_link_name IS NULL
     ORDER BY 1, 3;
    FOR n IN 1 .. used.COUNT LOOP
      export_object(object_of(used(n).owner, kind_of(used(n).owner, used(n).name), used(n).name));
    END LOOP;
    print_ddl(it);
    want_parts(it);
  END;
BEGIN
  dbms_output.enable(NULL);
  dbms_output.put_line('SET DEFINE OFF');
  dbms_output.put_line('SET SQLBLANKLINES ON');
  dbms_metadata.set_transform_param(dbms_metadata.session_transform, 'DEFAULT', TRUE);
  dbms_metadata.set_transform_param(dbms_metadata.session_transform, 'SQLTERMINATOR', TRUE);
  dbms_metadata.set_transform_param(dbms_metadata.session_transform, 'SEGMENT_ATTRIBUTES', FALSE);
  dbms_metadata.set_transform_param(dbms_metadata.session_transform, 'REF_CONSTRAINTS', FALSE);
  want_column('jobs', 'what', 'schema_user');
  want_column('jobs', '"INTERVAL"', 'schema_user');
  want_column('scheduler_jobs', 'job_action');
  want_column('scheduler_jobs', 'repeat_interval');
  want_column('scheduler_job_args', '"VALUE"');
  want_column('scheduler_programs', 'program_action');
  want_column('scheduler_program_args', 'default_value');
  want_column('scheduler_chain_rules', '"CONDITION"');
  want_column('refresh_children', '''"'' || name || ''"''', 'owner');
  WHILE taken < waiting.COUNT LOOP
    taken := taken + 1;
    export_object(object_of(waiting(taken).owner, waiting(taken).kind, waiting(taken).name));
  END LOOP;
  FOR n IN 1 .. keyed.COUNT LOOP
    print_ddl(keyed(n));
  END LOOP;
  dbms_output.put_line('-- orajobs: the source ends');
END;
