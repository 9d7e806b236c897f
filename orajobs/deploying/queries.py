"""What deploy asks of PostgreSQL's catalog."""

PLAIN_NAMES = "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL quote_all_identifiers = off"
"""So that signatures and fingerprints read the same for every role."""

DATABASE = """
    SELECT pg_catalog.current_database() AS name, current_user AS role,
        pg_catalog.current_setting('server_version_num')::integer AS version,
        pg_catalog.current_schemas(false)::text[] AS search_path, 'a' < 'B' AS sorts_by_language,
        ARRAY(SELECT p FROM pg_catalog.unnest('{CREATE, TEMPORARY}'::text[]) AS p
              WHERE pg_catalog.has_database_privilege(pg_catalog.current_database(), p)) AS privileges"""

SCHEMAS = """
    SELECT nspname AS name, has_schema_privilege(oid, 'CREATE') AS may_create,
        has_schema_privilege(oid, 'USAGE') AS may_use, remark IS NOT DISTINCT FROM 'Oracle package' AS is_package,
        remark IS NOT DISTINCT FROM 'orajobs' AS is_librarys
    FROM pg_namespace, obj_description(oid, 'pg_namespace') AS remark
    WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1"""

TYPES = """
    SELECT t.oid, format_type(t.oid, -1) AS written, t.typbasetype AS base, t.typtypmod AS modifier,
        CASE WHEN typtype = 'e' THEN 'enum'
            WHEN typtype IN ('b', 'p') OR nspname = 'orajobs' THEN typname ELSE '' END AS name
    FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace"""

_OF_NO_EXTENSION = "NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ({0}.tableoid, {0}.oid, 'e'))"
_RELATIONS = f"""
    pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = ANY (%(schemas)s)
        AND c.relkind IN ('r', 'p', 'f', 'v', 'm', 'S') AND NOT c.relispartition AND {_OF_NO_EXTENSION.format("c")}"""

RELATIONS = f"""
    SELECT c.oid, n.nspname AS schema, c.relname AS name, c.relkind AS kind,
        ARRAY(SELECT conname::text FROM pg_constraint WHERE conrelid = c.oid) AS constraints,
        ARRAY(SELECT attname::text FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
              WHERE conrelid = c.oid AND contype = 'p' ORDER BY attnum) AS key,
        ARRAY(SELECT s.oid::regclass::text FROM pg_attrdef a
              JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = (a.tableoid, a.oid, c.tableoid)
              JOIN pg_class s ON s.oid = d.refobjid WHERE adrelid = c.oid AND CASE s.relkind
                  WHEN 'S' THEN NOT has_sequence_privilege(s.oid, 'USAGE, UPDATE') END) AS closed_sequences,
        ARRAY(SELECT p FROM unnest('{{SELECT, INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER, USAGE, OWNER}}'::text[]) AS p
        WHERE CASE
            WHEN p = 'USAGE' THEN CASE WHEN c.relkind = 'S' THEN has_sequence_privilege(c.oid, 'USAGE, UPDATE') END
            WHEN p = 'OWNER' THEN pg_has_role(c.relowner, 'USAGE')
            WHEN p IN ('SELECT', 'INSERT', 'UPDATE') THEN has_any_column_privilege(c.oid, p)
            ELSE has_table_privilege(c.oid, p) END) AS privileges,
        md5(CASE c.relkind
            WHEN 'v' THEN (SELECT regexp_replace(pg_get_viewdef(c.oid), '\\w+\\.|\\s', '', 'g'))
            ELSE (SELECT coalesce(string_agg(attname || format_type(atttypid, atttypmod), ',' ORDER BY attnum), '')
                  FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
        END) AS fingerprint
    FROM {_RELATIONS} ORDER BY 2, 3"""
"""A view's fingerprint leaves out the qualifiers, which versions of PostgreSQL print differently."""

COLUMNS = f"""
    SELECT c.oid AS relation, attname AS name, atttypid AS type, atttypmod AS modifier,
        format_type(atttypid, atttypmod) AS written, attnotnull AS not_null,
        CASE WHEN attidentity <> '' THEN (
            SELECT format('nextval(%%L)', objid::regclass) FROM pg_depend
            WHERE (classid, refclassid, refobjid, refobjsubid, deptype) = (c.tableoid, c.tableoid, c.oid, attnum, 'i'))
        WHEN atthasdef THEN (
            SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE (adrelid, adnum) = (c.oid, attnum))
        END AS default,
        attidentity = 'a' OR attgenerated <> '' AS is_generated,
        EXISTS (SELECT FROM pg_collation o WHERE o.oid = attcollation AND collname NOT IN ('default', 'C', 'POSIX'))
            AS sorts_by_language
    FROM {_RELATIONS} JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND c.relkind <> 'S'
    ORDER BY attnum"""

INDEXES = "SELECT DISTINCT relname FROM pg_class WHERE relkind IN ('i', 'I') AND relname !~ '^pg_'"

TRIGGERS = """
    SELECT tgrelid AS relation, tgname AS name, tgfoid::regprocedure::text AS function
    FROM pg_trigger WHERE NOT tgisinternal"""

TRIGGERING = """
    SELECT tgfoid::regprocedure::text,
        md5(string_agg(pg_get_triggerdef(oid), '' ORDER BY pg_get_triggerdef(oid) COLLATE "C"))
    FROM pg_trigger WHERE NOT tgisinternal AND tgparentid = 0 GROUP BY tgfoid"""

FINGERPRINT = """md5(concat_ws('|', prosrc, pg_get_function_sqlbody(p.oid), pg_get_function_arguments(p.oid),
    prosecdef, proisstrict, provolatile, proconfig))"""

ROUTINES = f"""
    SELECT p.oid::regprocedure::text AS signature, nspname AS schema, proname AS name, {FINGERPRINT} AS fingerprint,
        prokind = 'p' AS is_procedure, CASE prokind WHEN 'p' THEN prosrc END AS source, prorettype AS result,
        proretset AS returns_set, has_function_privilege(p.oid, 'EXECUTE') AS may_execute, listed.*
    FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace, LATERAL (
        SELECT coalesce(array_agg(proargnames[at] ORDER BY at), '{{}}') AS names,
            coalesce(array_agg(of ORDER BY at), '{{}}') AS types,
            coalesce(array_agg(proargmodes[at]::text ORDER BY at), '{{}}') AS modes,
            coalesce(array_agg(pg_get_function_arg_default(p.oid, at::integer) ORDER BY at), '{{}}') AS defaults
        FROM unnest(coalesce(proallargtypes, proargtypes::oid[])) WITH ORDINALITY AS parameter (of, at)) AS listed
    WHERE nspname = ANY (%(schemas)s) AND prokind IN ('f', 'p') AND {_OF_NO_EXTENSION.format("p")}
    ORDER BY 1"""

OVERLOADS = """
    SELECT p.oid, p.ctid::text, pronargdefaults AS optional,
        ARRAY(SELECT unnest(coalesce(CASE prokind WHEN 'p' THEN proallargtypes END, proargtypes::oid[]))) AS types
    FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = pronamespace
    WHERE nspname = %s::name AND proname = %s::name"""

VIEWS_CALLING = """
    SELECT DISTINCT format('CREATE OR REPLACE VIEW %%s %%s AS %%s', c.oid::regclass,
        'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(c.oid))
    FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_rewrite r ON (r.tableoid, r.oid) = (classid, objid)
        JOIN pg_catalog.pg_class c ON c.oid = ev_class
    WHERE refclassid = 'pg_proc'::regclass AND refobjid = ANY (%s::oid[]) AND relkind = 'v'"""
"""Statements that write them again as they are."""

VIEW_OPTIONS = "SELECT array_to_string(reloptions, ', ') FROM pg_catalog.pg_class WHERE oid = %s::regclass"

WRITTEN = f"SELECT p.oid, p.oid::regprocedure::text, {FINGERPRINT} FROM pg_proc p WHERE p.oid = ANY (%s::oid[])"

SOURCES = f"""
    SELECT p.oid::regprocedure::text, concat(prosrc, pg_get_function_sqlbody(p.oid), pg_get_function_arguments(p.oid))
    FROM pg_proc p WHERE pronamespace::regnamespace::text !~ '^(pg_catalog|information_schema)$'
        AND obj_description(pronamespace, 'pg_namespace') IS DISTINCT FROM 'orajobs'
        AND {_OF_NO_EXTENSION.format("p")}"""

HELD = """
    SELECT DISTINCT refobjid::regprocedure::text FROM pg_depend
    WHERE refclassid = 'pg_proc'::regclass AND classid NOT IN ('pg_proc'::regclass, 'pg_trigger'::regclass)"""
"""The routines that views, defaults, checks and indexes call."""

GRANTS = """
    SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_catalog.pg_proc, aclexplode(proacl) WHERE oid = ANY (%s::oid[])"""
