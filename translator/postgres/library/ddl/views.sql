-- Views that outlive what they read, and materialized views.
--
-- Oracle binds a view to names. When one goes, the view is invalid until it is there again. PostgreSQL binds a view to
-- the tables themselves, so an invalid view keeps its columns, grants and readers, and has its query only as a text.

CREATE OR REPLACE FUNCTION orajobs.invalid_view(name text, query text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM orajobs.fail(4063, format('view "%s" has errors', upper(name)));
END $$;

CREATE OR REPLACE FUNCTION orajobs.query_of(view regclass) RETURNS text LANGUAGE sql STABLE SET search_path = pg_catalog
RETURN rtrim(pg_get_viewdef(view), ';');

-- The statements that give a relation's grants and comments to a new one of its name.
CREATE OR REPLACE FUNCTION orajobs.belongings(relation regclass, kind text) RETURNS text[] LANGUAGE sql STABLE
RETURN ARRAY(
    SELECT format('GRANT %s ON %s TO %s', privilege_type, relation, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
    FROM pg_catalog.pg_class, aclexplode(relacl) WHERE oid = relation
    UNION ALL
    SELECT format('COMMENT ON %s %s IS %L', kind, relation, obj_description(relation, 'pg_class')));

-- Makes way for dropping, renaming or reshaping a relation.
CREATE OR REPLACE PROCEDURE orajobs.invalidate_views(name text) LANGUAGE plpgsql AS $$
DECLARE
    reader record;
BEGIN
    LOOP
        SELECT c.oid::regclass AS name, c.relkind INTO reader
        FROM pg_catalog.pg_depend d
        JOIN pg_catalog.pg_rewrite r ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND r.oid = d.objid
        JOIN pg_catalog.pg_class c ON c.oid = r.ev_class
        WHERE d.refclassid = 'pg_catalog.pg_class'::regclass AND d.refobjid = to_regclass($1) AND c.oid <> d.refobjid
            AND r.ev_type = '1';
        EXIT WHEN NOT FOUND;
        IF reader.relkind = 'm' THEN
            CALL orajobs.replace_by_table(reader.name);
            CONTINUE;
        END IF;
        EXECUTE (
            SELECT format('CREATE OR REPLACE VIEW %s AS SELECT %s WHERE orajobs.invalid_view(%1$L, %3$L)', reader.name,
                string_agg(format('NULL::%s%s AS %I', format_type(atttypid, atttypmod),
                    ' COLLATE ' || nullif(attcollation, 0)::regcollation, attname), ', ' ORDER BY attnum),
                orajobs.query_of(reader.name))
            FROM pg_catalog.pg_attribute WHERE attrelid = reader.name AND attnum > 0);
    END LOOP;
END $$;

-- CREATE OR REPLACE VIEW, whatever its columns were. What follows the name is in `definition`.
CREATE OR REPLACE PROCEDURE orajobs.replace_view(name text, definition text) LANGUAGE plpgsql AS $$
DECLARE
    command text;
BEGIN
    EXECUTE format('CREATE OR REPLACE VIEW %s %s', name, definition);
EXCEPTION WHEN invalid_table_definition THEN
    CALL orajobs.invalidate_views(name);
    FOREACH command IN ARRAY
        ARRAY[format('DROP VIEW %s', name), format('CREATE VIEW %s %s', name, definition)] || orajobs.belongings(name, 'VIEW')
    LOOP
        EXECUTE command;
    END LOOP;
END $$;

-- Gives each invalid view its query back, if all that it names is there.
CREATE OR REPLACE PROCEDURE orajobs.revalidate_views() LANGUAGE plpgsql AS $$
DECLARE
    view regclass;
    kept text[];
    progressed boolean := true;
BEGIN
    WHILE progressed LOOP
        progressed := false;
        FOR view IN
            SELECT r.ev_class FROM pg_catalog.pg_depend d
            JOIN pg_catalog.pg_rewrite r ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND r.oid = d.objid
            WHERE d.refclassid = 'pg_catalog.pg_proc'::regclass AND d.refobjid = 'orajobs.invalid_view'::regproc
        LOOP
            kept := regexp_match(orajobs.query_of(view), $re$invalid_view\('(?:[^']|'')*'::text, '(.*)'::text\)$re$);
            BEGIN
                CALL orajobs.replace_view(view::text, regexp_replace(replace(kept[1], '''''', ''''), '^(?=\s)', 'AS'));
                progressed := true;
            EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_schema_name THEN NULL;
            END;
        END LOOP;
    END LOOP;
END $$;

-- CREATE FORCE VIEW.
CREATE OR REPLACE PROCEDURE orajobs.force_view(name text, definition text) LANGUAGE plpgsql AS $$
DECLARE
    blanks CONSTANT text := string_agg('NULL::text AS ' || heading, ', ')
        FROM unnest(orajobs.listed_columns(substring(definition FROM '^\(.*'))) AS heading;
BEGIN
    BEGIN
        CALL orajobs.replace_view(name, definition);
    EXCEPTION WHEN syntax_error_or_access_rule_violation OR invalid_schema_name THEN
        RAISE WARNING 'orajobs: the view % is invalid for now: %', name, SQLERRM;
        CALL orajobs.replace_view(name, format('AS SELECT %s WHERE orajobs.invalid_view(%L, %L)', blanks, name, definition));
    END;
    CALL orajobs.revalidate_views();
END $$;

-- Oracle's materialized view is a table. PostgreSQL's cannot be read before it is filled, be truncated, have constraints
-- or outlive what it reads. For those it is replaced by a table, whose query is the view `name__query`.
CREATE OR REPLACE FUNCTION orajobs.query_view(relation regclass) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT format('%s.%I', relnamespace::regnamespace, orajobs.derived_name(relname, '__query')) FROM pg_catalog.pg_class WHERE oid = relation);

CREATE OR REPLACE PROCEDURE orajobs.replace_by_table(view regclass) LANGUAGE plpgsql AS $$
DECLARE
    old CONSTANT pg_catalog.pg_class := (SELECT c FROM pg_catalog.pg_class c WHERE oid = view);
    copy CONSTANT text := format('%s.%I', old.relnamespace::regnamespace, orajobs.derived_name(old.relname, '__rows'));
    command text;
BEGIN
    CALL orajobs.invalidate_views(view::text);
    FOREACH command IN ARRAY ARRAY[
        format('CREATE VIEW %s AS %s', orajobs.query_view(view), orajobs.query_of(view)),
        format('CREATE TABLE %s (LIKE %s INCLUDING COMMENTS)', copy, view),
        format('INSERT INTO %s SELECT * FROM %s', copy, CASE WHEN old.relispopulated THEN view::text ELSE copy END),
        format('DROP MATERIALIZED VIEW %s', view),
        format('ALTER TABLE %s RENAME TO %I', copy, old.relname)
    ] || ARRAY(SELECT pg_get_indexdef(indexrelid) FROM pg_catalog.pg_index WHERE indrelid = view) || orajobs.belongings(view, 'TABLE')
    LOOP
        EXECUTE command;
    END LOOP;
END $$;

CREATE OR REPLACE PROCEDURE orajobs.as_table(name text) LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid = to_regclass(name) AND relkind = 'm') THEN
        CALL orajobs.replace_by_table(name::regclass);
        CALL orajobs.revalidate_views();
    END IF;
END $$;

-- ON PREBUILT TABLE.
CREATE OR REPLACE PROCEDURE orajobs.materialize_in(prebuilt regclass, query text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('CREATE VIEW %s AS %s', orajobs.query_view(prebuilt), query);
    EXECUTE format('COMMENT ON VIEW %s IS %L', orajobs.query_view(prebuilt), 'orajobs: prebuilt');
END $$;

-- MATERIALIZED VIEW or TABLE, as PostgreSQL has that materialized view; NULL if it is none.
CREATE OR REPLACE FUNCTION orajobs.materialized_as(relation regclass) RETURNS text LANGUAGE sql STABLE
RETURN (
    SELECT CASE WHEN relkind = 'm' THEN 'MATERIALIZED VIEW' WHEN to_regclass(orajobs.query_view(oid)) IS NOT NULL THEN 'TABLE' END
    FROM pg_catalog.pg_class WHERE oid = relation);

CREATE OR REPLACE PROCEDURE orajobs.comment_on_materialized_view(view regclass, comment text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('COMMENT ON %s %s IS %L', orajobs.materialized_as(view), view, comment);
END $$;

-- Every refresh is a complete one, which leaves the same rows as a fast one.
CREATE OR REPLACE PROCEDURE orajobs.refresh(view regclass) LANGUAGE plpgsql AS $$
BEGIN
    IF orajobs.materialized_as(view) = 'TABLE' THEN
        EXECUTE format('LOCK TABLE %s IN EXCLUSIVE MODE', view);
        EXECUTE format('DELETE FROM %s', view);
        EXECUTE format('INSERT INTO %s SELECT * FROM %s', view, orajobs.query_view(view));
    ELSE
        EXECUTE format('REFRESH MATERIALIZED VIEW %s', view);
    END IF;
EXCEPTION WHEN OTHERS THEN
    PERFORM orajobs.fail(12008, E'error in materialized view refresh path\n' || orajobs.sqlerrm(SQLSTATE, SQLERRM));
END $$;

CREATE SCHEMA IF NOT EXISTS dbms_mview;

CREATE OR REPLACE PROCEDURE dbms_mview.refresh(list text) LANGUAGE plpgsql AS $$
DECLARE
    name text;
    view regclass;
BEGIN
    FOREACH name IN ARRAY regexp_split_to_array(coalesce(btrim(list), ''), '\s*,\s*') LOOP
        view := orajobs.relation_named(name);
        PERFORM orajobs.asserted(
            NULL, orajobs.materialized_as(view) IS NOT NULL, 23401, format('materialized view %s does not exist', upper(name)));
        CALL orajobs.refresh(view);
    END LOOP;
END $$;

-- True for the first change of a transaction that makes the view stale, so that its commit refreshes the view once.
CREATE OR REPLACE FUNCTION orajobs.becomes_stale(view text) RETURNS boolean LANGUAGE sql
RETURN CASE
    WHEN current_setting('orajobs.stale_' || md5(view), true) = 'on' THEN false
    ELSE set_config('orajobs.stale_' || md5(view), 'on', true) = 'on'
END;

-- REFRESH ON COMMIT is a deferred trigger on each table that the view reads. Its function has the owner's rights.
CREATE OR REPLACE PROCEDURE orajobs.refresh_on_commit(name text, enabled boolean DEFAULT true)
LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
    view CONSTANT text := orajobs.qualified(name::regclass);
    trigger CONSTANT text := orajobs.derived_name((parse_ident(view))[2], '__refresh');
    function CONSTANT text := format('%I.%I', (parse_ident(view))[1], trigger);
    source text;
BEGIN
    IF to_regproc(function) IS NOT NULL THEN
        EXECUTE format('DROP FUNCTION %s CASCADE', function);
    END IF;
    IF NOT enabled THEN
        RETURN;
    END IF;
    CALL orajobs.as_table(view);
    EXECUTE format('CREATE FUNCTION %s() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = %s, pg_temp AS %L',
        function, current_setting('search_path'),
        format('BEGIN PERFORM set_config(%L, %L, true); CALL orajobs.refresh(%L); RETURN NULL; END',
            'orajobs.stale_' || md5(view), 'off', view));
    FOR source IN
        WITH RECURSIVE read(id) AS (
            SELECT to_regclass(orajobs.query_view(view::regclass))::oid
            UNION
            SELECT d.refobjid FROM read
            JOIN pg_catalog.pg_class c ON c.oid = id AND c.relkind = 'v'
            JOIN pg_catalog.pg_rewrite r ON r.ev_class = id
            JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = r.oid
            WHERE d.refclassid = 'pg_catalog.pg_class'::regclass)
        SELECT orajobs.qualified(id) FROM read JOIN pg_catalog.pg_class c ON c.oid = id AND c.relkind IN ('r', 'p', 'm')
    LOOP
        CALL orajobs.as_table(source);
        EXECUTE format('CREATE CONSTRAINT TRIGGER %I AFTER INSERT OR UPDATE OR DELETE ON %s DEFERRABLE INITIALLY DEFERRED '
            'FOR EACH ROW WHEN (orajobs.becomes_stale(%L)) EXECUTE FUNCTION %s()', trigger, source, view, function);
    END LOOP;
END $$;

-- It takes its job along.
CREATE OR REPLACE PROCEDURE orajobs.drop_materialized_view(
    name text, if_exists boolean DEFAULT false, preserve_table boolean DEFAULT false
) LANGUAGE plpgsql AS $$
DECLARE
    view CONSTANT regclass := to_regclass(name);
    kind CONSTANT text := orajobs.materialized_as(view);
    query CONSTANT text := orajobs.query_view(view);
    job text;
BEGIN
    IF kind IS NULL THEN
        PERFORM orajobs.asserted(NULL, if_exists, 12003, format('materialized view %s does not exist', upper(btrim(name))));
        RETURN;
    END IF;
    FOR job IN
        SELECT format('"%s"."%s"', j.owner, j.job_name) FROM orajobs.script_relation r
        JOIN orajobs.all_scheduler_jobs j ON (j.owner, j.job_name) = (r.owner, 'MV_RF$' || r.name) WHERE r.oid = view
    LOOP
        CALL dbms_scheduler.drop_job(job, force => true);
    END LOOP;
    CALL orajobs.refresh_on_commit(name, enabled => false);
    IF preserve_table OR obj_description(to_regclass(query), 'pg_class') = 'orajobs: prebuilt' THEN
        CALL orajobs.as_table(name);
        EXECUTE format('DROP VIEW %s', query);
        RETURN;
    END IF;
    CALL orajobs.invalidate_views(name);
    IF kind = 'TABLE' THEN
        EXECUTE format('DROP VIEW %s', query);
    END IF;
    EXECUTE format('DROP %s %s', kind, view);
END $$;
