-- Stand-ins for what the export script reads and the simulator lacks. The columns are those of the Database Reference.
CREATE TABLE dba_objects (
  owner VARCHAR2(128), object_name VARCHAR2(128), object_type VARCHAR2(23), subobject_name VARCHAR2(128),
  generated VARCHAR2(1) DEFAULT 'N', secondary VARCHAR2(1) DEFAULT 'N', oracle_maintained VARCHAR2(1) DEFAULT 'N');
CREATE TABLE dba_dependencies (
  owner VARCHAR2(128), name VARCHAR2(128), type VARCHAR2(18), referenced_owner VARCHAR2(128),
  referenced_name VARCHAR2(128), referenced_type VARCHAR2(18), referenced_link_name VARCHAR2(128));
CREATE TABLE dba_synonyms (owner VARCHAR2(128), synonym_name VARCHAR2(128), table_owner VARCHAR2(128));
CREATE TABLE dba_triggers (
  owner VARCHAR2(128), trigger_name VARCHAR2(128), table_owner VARCHAR2(128), table_name VARCHAR2(128));
CREATE TABLE dba_indexes (
  owner VARCHAR2(128), index_name VARCHAR2(128), table_owner VARCHAR2(128), table_name VARCHAR2(128),
  index_type VARCHAR2(27) DEFAULT 'NORMAL', generated VARCHAR2(1) DEFAULT 'N');
CREATE TABLE dba_constraints (
  owner VARCHAR2(128), constraint_name VARCHAR2(128), constraint_type VARCHAR2(1), table_name VARCHAR2(128),
  r_owner VARCHAR2(128), r_constraint_name VARCHAR2(128), index_name VARCHAR2(128));
CREATE TABLE dba_refresh_children (owner VARCHAR2(128), name VARCHAR2(128), rowner VARCHAR2(128), rname VARCHAR2(128));
CREATE TABLE definitions (kind VARCHAR2(30), owner VARCHAR2(128), name VARCHAR2(128), ddl CLOB);

CREATE FUNCTION length2(text VARCHAR2) RETURN NUMBER IS BEGIN RETURN LENGTH(text); END;
/
CREATE PACKAGE dbms_metadata IS
  session_transform CONSTANT NUMBER := -1;
  PROCEDURE set_transform_param(handle NUMBER, name VARCHAR2, value BOOLEAN);
  FUNCTION get_ddl(object_type VARCHAR2, name VARCHAR2, schema VARCHAR2) RETURN CLOB;
  FUNCTION get_dependent_ddl(object_type VARCHAR2, name VARCHAR2, schema VARCHAR2) RETURN CLOB;
END;
/
CREATE PACKAGE BODY dbms_metadata IS
  PROCEDURE set_transform_param(handle NUMBER, name VARCHAR2, value BOOLEAN) IS BEGIN NULL; END;
  FUNCTION get_ddl(object_type VARCHAR2, name VARCHAR2, schema VARCHAR2) RETURN CLOB IS
    not_found EXCEPTION;
    PRAGMA EXCEPTION_INIT(not_found, -31603);
    wanted VARCHAR2(300) := object_type || schema || name;
  BEGIN
    FOR d IN (SELECT ddl FROM definitions d WHERE d.kind || d.owner || d.name = wanted) LOOP
      RETURN d.ddl;
    END LOOP;
    RAISE not_found;
  END;
  FUNCTION get_dependent_ddl(object_type VARCHAR2, name VARCHAR2, schema VARCHAR2) RETURN CLOB IS
  BEGIN
    RETURN get_ddl(object_type, name, schema);
  END;
END;
/

INSERT INTO dba_objects (owner, object_name, object_type, oracle_maintained) VALUES ('PUBLIC', 'DBMS_OUTPUT', 'SYNONYM', 'Y');
INSERT INTO dba_synonyms VALUES ('PUBLIC', 'DBMS_OUTPUT', 'SYS');
INSERT INTO dba_objects (owner, object_name, object_type) VALUES ('SHOP', 'TOTALS', 'TABLE');
INSERT INTO dba_objects (owner, object_name, object_type) VALUES ('HR', 'PAYROLL', 'PROCEDURE');
INSERT INTO dba_dependencies VALUES ('SHOP', 'BILLING', 'PACKAGE BODY', 'SHOP', 'BIG_ORDERS', 'VIEW', NULL);
INSERT INTO dba_dependencies VALUES ('SHOP', 'BILLING', 'PACKAGE BODY', 'SHOP', 'UNUSED', 'TABLE', 'ELSEWHERE');
INSERT INTO dba_dependencies VALUES ('SHOP', 'BILLING', 'PACKAGE BODY', 'PUBLIC', 'NOTE', 'SYNONYM', NULL);
INSERT INTO dba_dependencies VALUES ('SHOP', 'BIG_ORDERS', 'VIEW', 'SHOP', 'ORDERS', 'TABLE', NULL);
INSERT INTO dba_dependencies VALUES ('SHOP', 'TOTALS', 'MATERIALIZED VIEW', 'SHOP', 'ORDERS', 'TABLE', NULL);
INSERT INTO dba_dependencies VALUES ('SHOP', 'TOTALS', 'MATERIALIZED VIEW', 'SHOP', 'TOTALS', 'TABLE', NULL);
INSERT INTO dba_dependencies VALUES ('SHOP', 'ORDERS_ID', 'TRIGGER', 'SHOP', 'ORDER_IDS', 'SEQUENCE', NULL);
INSERT INTO dba_dependencies VALUES ('PUBLIC', 'NOTE', 'SYNONYM', 'UTIL', 'NOTE', 'PROCEDURE', NULL);
INSERT INTO dba_triggers VALUES ('SHOP', 'ORDERS_ID', 'SHOP', 'ORDERS');
INSERT INTO dba_indexes (owner, index_name, table_owner, table_name) VALUES ('SHOP', 'ORDERS_PK', 'SHOP', 'ORDERS');
INSERT INTO dba_indexes (owner, index_name, table_owner, table_name) VALUES ('SHOP', 'ORDERS_IX', 'SHOP', 'ORDERS');
INSERT INTO dba_constraints VALUES ('SHOP', 'ORDERS_PK', 'P', 'ORDERS', NULL, NULL, 'ORDERS_PK');
INSERT INTO dba_constraints VALUES ('SHOP', 'LINES_FK', 'R', 'LINES', 'SHOP', 'ORDERS_PK', NULL);
INSERT INTO dba_refresh_children VALUES ('SHOP', 'TOTALS', 'SHOP', 'NIGHTLY');
COMMIT;
