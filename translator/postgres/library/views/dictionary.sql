-- The dictionary views with which scripts see what exists, over PostgreSQL's catalog.

-- The schemas that stand for an Oracle user or for a package, whose schema has a comment that says so.
CREATE OR REPLACE VIEW orajobs.script_schema AS
SELECT n.oid,
    CASE
        WHEN package.name IS NOT NULL AND n.nspname LIKE '%.%' THEN orajobs.oracle_name(split_part(n.nspname, '.', 1))
        WHEN package.name IS NULL AND placed.owner IS NOT NULL THEN placed.owner
        WHEN package.name IS NOT NULL OR n.nspname IN ('public', pg_get_userbyid(orajobs.installer())) THEN orajobs.setting('user')
        ELSE orajobs.oracle_name(n.nspname)
    END AS owner,
    package.name AS package
FROM pg_catalog.pg_namespace n
LEFT JOIN LATERAL (
    SELECT orajobs.oracle_name(split_part(n.nspname, '.', -1)) WHERE obj_description(n.oid, 'pg_namespace') = 'Oracle package'
) AS package(name) ON true
-- Nothing tells the objects of several owners in one schema apart, so each of them sees all as its own.
LEFT JOIN (
    SELECT DISTINCT ON (p.schema) p.schema, p.owner FROM orajobs.places() AS p
    ORDER BY p.schema, p.owner <> orajobs.oracle_user(), p.owner <> orajobs.setting('user'), p.owner
) AS placed ON placed.schema = n.nspname
WHERE n.nspname !~ '^(pg_.*|dbms_.*|orajobs.*|information_schema|o2scheduler|cron)$';
GRANT SELECT ON orajobs.script_schema TO PUBLIC;

CREATE OR REPLACE VIEW orajobs.script_relation AS
SELECT c.oid, s.owner, orajobs.oracle_name(c.relname) AS name, c.relkind AS kind
FROM pg_catalog.pg_class c JOIN orajobs.script_schema s ON s.oid = c.relnamespace
-- The library puts its views of jobs on the search path too.
WHERE c.relkind <> 'v' OR obj_description(c.oid, 'pg_class') IS DISTINCT FROM 'orajobs';

CREATE OR REPLACE VIEW orajobs.all_tables AS
SELECT owner, name AS table_name, 'VALID' AS status, 'N' AS temporary, 'NO' AS partitioned
FROM orajobs.script_relation WHERE kind IN ('r', 'p', 'm');

CREATE OR REPLACE VIEW orajobs.all_views AS
SELECT owner, name AS view_name FROM orajobs.script_relation WHERE kind = 'v' AND name NOT LIKE '%\_\_QUERY';

CREATE OR REPLACE VIEW orajobs.all_mviews AS
SELECT name AS mview_name, owner FROM orajobs.script_relation WHERE kind = 'm' OR (kind = 'r' AND orajobs.materialized_as(oid) IS NOT NULL);

CREATE OR REPLACE VIEW orajobs.all_tab_columns AS
SELECT r.owner, r.name AS table_name, orajobs.oracle_name(a.attname) AS column_name, t.data_type,
    CASE t.data_type WHEN 'NUMBER' THEN 22 WHEN 'DATE' THEN 7 ELSE t.char_length END::numeric AS data_length,
    information_schema._pg_numeric_precision(a.atttypid, a.atttypmod)::numeric AS data_precision,
    information_schema._pg_numeric_scale(a.atttypid, a.atttypmod)::numeric AS data_scale,
    CASE WHEN a.attnotnull THEN 'N' ELSE 'Y' END AS nullable,
    row_number() OVER (PARTITION BY r.owner, r.name ORDER BY a.attnum)::numeric AS column_id,
    coalesce(t.char_length, 0)::numeric AS char_length
FROM orajobs.script_relation r
JOIN pg_catalog.pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped,
LATERAL (
    SELECT information_schema._pg_char_max_length(a.atttypid, a.atttypmod) AS char_length,
        CASE a.atttypid
            WHEN 'numeric'::regtype THEN 'NUMBER'
            WHEN 'varchar'::regtype THEN 'VARCHAR2'
            WHEN 'bpchar'::regtype THEN 'CHAR'
            WHEN 'text'::regtype THEN 'CLOB'
            WHEN 'bytea'::regtype THEN 'RAW'
            WHEN 'timestamp'::regtype THEN
                CASE a.atttypmod WHEN 0 THEN 'DATE' ELSE format('TIMESTAMP(%s)', coalesce(nullif(a.atttypmod, -1), 6)) END
            WHEN 'timestamptz'::regtype THEN format('TIMESTAMP(%s) WITH TIME ZONE', coalesce(nullif(a.atttypmod, -1), 6))
            ELSE upper(format_type(a.atttypid, NULL))
        END AS data_type
) AS t
WHERE r.kind IN ('r', 'p', 'm', 'v');

CREATE OR REPLACE VIEW orajobs.all_tab_cols AS SELECT * FROM orajobs.all_tab_columns;

CREATE OR REPLACE VIEW orajobs.all_sequences AS
SELECT r.owner AS sequence_owner, r.name AS sequence_name, s.seqmin::numeric AS min_value, s.seqmax::numeric AS max_value,
    s.seqincrement::numeric AS increment_by, CASE WHEN s.seqcycle THEN 'Y' ELSE 'N' END AS cycle_flag
FROM orajobs.script_relation r JOIN pg_catalog.pg_sequence s ON s.seqrelid = r.oid;

CREATE OR REPLACE VIEW orajobs.all_indexes AS
SELECT r.owner, r.name AS index_name, t.owner AS table_owner, t.name AS table_name,
    CASE WHEN i.indisunique OR i.indisexclusion THEN 'UNIQUE' ELSE 'NONUNIQUE' END AS uniqueness, 'VALID' AS status
FROM pg_catalog.pg_index i
JOIN orajobs.script_relation r ON r.oid = i.indexrelid
JOIN orajobs.script_relation t ON t.oid = i.indrelid;

CREATE OR REPLACE VIEW orajobs.all_ind_columns AS
SELECT r.owner AS index_owner, r.name AS index_name, t.name AS table_name,
    orajobs.oracle_name(a.attname) AS column_name, a.attnum::numeric AS column_position
FROM pg_catalog.pg_index i
JOIN orajobs.script_relation r ON r.oid = i.indexrelid
JOIN orajobs.script_relation t ON t.oid = i.indrelid
JOIN pg_catalog.pg_attribute a ON a.attrelid = i.indexrelid;

CREATE OR REPLACE VIEW orajobs.all_constraints AS
SELECT orajobs.oracle_name(c.name) AS constraint_name, t.owner, c.kind COLLATE "default" AS constraint_type, t.name AS table_name,
    parent.owner AS r_owner,
    (SELECT min(orajobs.oracle_name(key.name)) FROM orajobs.table_constraint key
        WHERE c.kind = 'R' AND key.relation = c.parent AND orajobs.refers_to(c.definition, key.definition)) AS r_constraint_name,
    CASE WHEN c.kind = 'R' THEN coalesce(substring(c.definition FROM ' ON DELETE (CASCADE|SET NULL)'), 'NO ACTION') END
        COLLATE "default" AS delete_rule,
    CASE c.state WHEN 'DISABLED' THEN 'DISABLED' ELSE 'ENABLED' END AS status
FROM orajobs.table_constraint c
JOIN orajobs.script_relation t ON t.oid = c.relation
LEFT JOIN orajobs.script_relation parent ON parent.oid = c.parent;

CREATE OR REPLACE VIEW orajobs.all_cons_columns AS
SELECT orajobs.oracle_name(c.name) AS constraint_name, t.owner, t.name AS table_name,
    orajobs.oracle_name(a.attname) AS column_name, array_position(c.columns, a.attnum)::numeric AS "position"
FROM orajobs.table_constraint c
JOIN orajobs.script_relation t ON t.oid = c.relation
JOIN pg_catalog.pg_attribute a ON a.attrelid = c.relation AND a.attnum = ANY (c.columns);

CREATE OR REPLACE VIEW orajobs.all_triggers AS
SELECT t.owner, orajobs.oracle_name(g.tgname) AS trigger_name, t.owner AS table_owner, t.name AS table_name,
    CASE g.tgenabled WHEN 'D' THEN 'DISABLED' ELSE 'ENABLED' END AS status
FROM pg_catalog.pg_trigger g JOIN orajobs.script_relation t ON t.oid = g.tgrelid
WHERE NOT g.tgisinternal AND orajobs.is_oracle_trigger(g.tgname);

-- Translated code names what its synonyms stood for, so there are none.
CREATE OR REPLACE VIEW orajobs.all_synonyms AS
SELECT owner, name AS synonym_name, owner AS table_owner, name AS table_name FROM orajobs.script_relation WHERE false;

-- The names with two underscores, or that begin with one, are the translation's own.
CREATE OR REPLACE VIEW orajobs.all_procedures AS
SELECT s.owner, coalesce(s.package, orajobs.oracle_name(p.proname)) AS object_name,
    CASE WHEN s.package IS NOT NULL THEN orajobs.oracle_name(p.proname) END AS procedure_name,
    CASE WHEN s.package IS NOT NULL THEN 'PACKAGE' WHEN p.prokind = 'p' THEN 'PROCEDURE' ELSE 'FUNCTION' END AS object_type
FROM pg_catalog.pg_proc p JOIN orajobs.script_schema s ON s.oid = p.pronamespace
WHERE p.proname !~ '^_|__';

CREATE OR REPLACE VIEW orajobs.all_users AS
SELECT owner AS username FROM orajobs.script_schema UNION SELECT owner FROM orajobs.places()
UNION SELECT orajobs.oracle_user() UNION VALUES ('SYS'), ('SYSTEM');

-- The views of jobs are made later, and a view cannot name what does not exist yet.
CREATE OR REPLACE FUNCTION orajobs.listed_scheduler_objects() RETURNS TABLE (owner text, name text, kind text)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT j.owner::text, j.job_name::text, 'JOB' FROM orajobs.all_scheduler_jobs j
    UNION ALL SELECT p.owner, p.program_name, 'PROGRAM' FROM orajobs.all_scheduler_programs p
    UNION ALL SELECT s.owner, s.schedule_name, 'SCHEDULE' FROM orajobs.all_scheduler_schedules s
    UNION ALL SELECT c.owner, c.chain_name, 'CHAIN' FROM orajobs.all_scheduler_chains c;
END $$;

CREATE OR REPLACE VIEW orajobs.all_objects AS
SELECT owner, name AS object_name, kind AS object_type, 'VALID' AS status, 'N' AS temporary, 'N' AS generated
FROM (
    SELECT owner, table_name, 'TABLE' FROM orajobs.all_tables
    UNION ALL SELECT owner, view_name, 'VIEW' FROM orajobs.all_views
    UNION ALL SELECT owner, mview_name, 'MATERIALIZED VIEW' FROM orajobs.all_mviews
    UNION ALL SELECT sequence_owner, sequence_name, 'SEQUENCE' FROM orajobs.all_sequences
    UNION ALL SELECT owner, index_name, 'INDEX' FROM orajobs.all_indexes
    UNION ALL SELECT owner, trigger_name, 'TRIGGER' FROM orajobs.all_triggers
    UNION ALL SELECT owner, object_name, object_type FROM orajobs.all_procedures WHERE procedure_name IS NULL
    UNION ALL SELECT owner, package, unnest(ARRAY['PACKAGE', 'PACKAGE BODY']) FROM orajobs.script_schema WHERE package IS NOT NULL
    UNION ALL SELECT * FROM orajobs.listed_scheduler_objects()
) AS object(owner, name, kind);

-- A DBA_ view is its ALL_ view. A USER_ view has the user's rows, without the owner's column if that is the first.
DO $$
DECLARE
    subject text;
    owner text;
    columns text;
BEGIN
    FOREACH subject IN ARRAY ARRAY[
        'objects', 'tables', 'tab_columns', 'tab_cols', 'views', 'mviews', 'sequences', 'indexes', 'ind_columns',
        'constraints', 'cons_columns', 'triggers', 'synonyms', 'procedures', 'users'
    ] LOOP
        SELECT (array_agg(attname ORDER BY attnum) FILTER (WHERE attname ~ 'owner$|^username$'))[1],
            string_agg(quote_ident(attname), ', ' ORDER BY attnum) FILTER (WHERE attnum > 1 OR attname !~ 'owner$')
        INTO owner, columns
        FROM pg_catalog.pg_attribute WHERE attrelid = ('orajobs.all_' || subject)::regclass;
        CALL orajobs.redefine(format('CREATE OR REPLACE VIEW orajobs.dba_%1$s AS SELECT * FROM orajobs.all_%1$s', subject));
        CALL orajobs.redefine(format(
            'CREATE OR REPLACE VIEW orajobs.user_%1$s AS SELECT %2$s FROM orajobs.all_%1$s WHERE %3$I = orajobs.oracle_user()',
            subject, columns, owner));
        EXECUTE format('GRANT SELECT ON orajobs.all_%1$s, orajobs.dba_%1$s, orajobs.user_%1$s TO PUBLIC', subject);
    END LOOP;
END $$;
