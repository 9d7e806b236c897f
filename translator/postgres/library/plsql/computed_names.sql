-- The names that code puts together at run time, as this database spells them.

-- Oracle's spelling of a translated name. Those of PostgreSQL's own columns were given an underscore.
CREATE OR REPLACE FUNCTION orajobs.oracle_name(name text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN name = lower(name) THEN upper(regexp_replace(name, '^([cx]m(?:in|ax)|ctid|tableoid)_$', '\1')) ELSE name END;

-- As the translator spells them. Anything but a name would be SQL that nobody translated.
CREATE OR REPLACE FUNCTION orajobs.name_parts(written text) RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    part CONSTANT text := '[[:alnum:]_$#]+|"[^"]+"';
BEGIN
    IF coalesce(btrim(written), '') = '' THEN
        PERFORM orajobs.fail(903, 'invalid table name');
    ELSIF (btrim(written) ~ format('^(%1$s)(\.(%1$s))*$', part)) IS NOT TRUE THEN
        PERFORM orajobs.unsupported(format('dynamic SQL holds %L where a name was expected', written));
    END IF;
    RETURN ARRAY(
        SELECT CASE WHEN piece[1] NOT LIKE '"%' OR piece[1] = upper(piece[1]) THEN lower(btrim(piece[1], '"'))
            ELSE btrim(piece[1], '"') END
        FROM regexp_matches(written, part, 'g') AS piece);
END $$;

-- Whether there is such a table, view or sequence: in that schema, or with NULL on the search path.
-- to_regclass raises an error for a schema that the caller may not use.
CREATE OR REPLACE FUNCTION orajobs.has_relation(schema text, name text) RETURNS boolean LANGUAGE sql STABLE
RETURN CASE
    WHEN schema IS NULL THEN to_regclass(quote_ident(name)) IS NOT NULL
    WHEN has_schema_privilege(to_regnamespace(quote_ident(schema)), 'USAGE') THEN to_regclass(format('%I.%I', schema, name)) IS NOT NULL
    ELSE false
END;

-- Some migrations keep Oracle's capitals. That spelling is taken for a relation that has no other.
CREATE OR REPLACE FUNCTION orajobs.spelt(schema text, name text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF orajobs.has_relation(schema, name) THEN
        NULL;
    ELSIF orajobs.has_relation(schema, orajobs.oracle_name(name)) THEN
        name := orajobs.oracle_name(name);
    ELSIF orajobs.has_relation(orajobs.oracle_name(schema), orajobs.oracle_name(name)) THEN
        schema := orajobs.oracle_name(schema);
        name := orajobs.oracle_name(name);
    END IF;
    RETURN concat_ws('.', quote_ident(schema), quote_ident(name));
END $$;

-- The translation of a name. `owner` is that of a name without one, as SQL writes its schema.
CREATE OR REPLACE FUNCTION orajobs.name(written text, owner text DEFAULT NULL) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    parts text[] := orajobs.name_parts(written);
    place text;
BEGIN
    IF cardinality(parts) = 1 THEN
        owner := (parse_ident(owner))[1];
        RETURN orajobs.spelt(CASE WHEN owner IS NOT NULL THEN coalesce(orajobs.place_of(orajobs.oracle_name(owner)), owner) END, parts[1]);
    END IF;
    place := orajobs.place_of(orajobs.oracle_name(parts[1]));
    IF cardinality(parts) = 3 AND parts[1] NOT IN (lower(orajobs.setting('user')), 'sys')
        AND to_regnamespace(quote_ident(parts[1] || '.' || parts[2])) IS NOT NULL
    THEN
        parts := ARRAY[parts[1] || '.' || parts[2], parts[3]];
    -- The installer's packages have schemas of their own, and the copies of its temporary tables are the session's.
    ELSIF place IS NOT NULL AND NOT (parts[1] = lower(orajobs.setting('user')) AND (
        obj_description(to_regnamespace(quote_ident(parts[2])), 'pg_namespace') IS NOT DISTINCT FROM 'Oracle package'
        OR starts_with(parts[2], 'pg_') AND cardinality(parts) = 3
        OR to_regclass('pg_temp.' || quote_ident(parts[2])) IS NOT NULL))
    THEN
        parts[1] := place;
    ELSIF parts[1] IN (lower(orajobs.setting('user')), 'sys') THEN
        parts := parts[2:];
    END IF;
    -- PostgreSQL keeps the prefix pg_ for itself, so such a package's schema always names its owner.
    IF cardinality(parts) = 2 AND starts_with(parts[1], 'pg_') THEN
        parts[1] := lower(orajobs.setting('user')) || '.' || parts[1];
    END IF;
    RETURN CASE cardinality(parts)
        WHEN 1 THEN orajobs.spelt(NULL, parts[1])
        WHEN 2 THEN orajobs.spelt(parts[1], parts[2])
        ELSE (SELECT string_agg(quote_ident(name), '.') FROM unnest(parts) AS name)
    END;
END $$;

-- What a built-in package finds under a name. Outside a run, the user's place may not be on the search path.
-- ora2pg leaves on that path those of the installer's relations whose scripts name no owner.
CREATE OR REPLACE FUNCTION orajobs.relation_named(written text) RETURNS regclass LANGUAGE sql STABLE
RETURN coalesce(
    CASE WHEN orajobs.place_of(orajobs.oracle_user()) IS NOT NULL
        THEN to_regclass(orajobs.name(written, quote_ident(lower(orajobs.oracle_user())))) END,
    to_regclass(orajobs.name(written)),
    (SELECT to_regclass(orajobs.spelt(NULL, parts[2])) FROM orajobs.name_parts(written) AS parts
        WHERE cardinality(parts) = 2 AND parts[1] = lower(orajobs.setting('user'))));
