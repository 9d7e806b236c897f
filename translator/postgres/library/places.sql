-- Where each Oracle user's tables and standalone routines are, in a database that something else has migrated.
-- These are settings, since nearly every job reads them and an upgrade waits for the readers of any other table.

CREATE OR REPLACE FUNCTION orajobs.places() RETURNS TABLE (owner text, schema text) LANGUAGE sql STABLE AS $$
    SELECT substr(s.name, 11), s.value FROM orajobs.setting s WHERE starts_with(s.name, 'schema of ')
$$;

-- NULL for an owner whose objects are where a translated script puts them.
CREATE OR REPLACE FUNCTION orajobs.place_of(owner text) RETURNS text LANGUAGE sql STABLE
RETURN orajobs.setting('schema of ' || owner);

-- Both names are exact. The schema need not exist yet, and NULL forgets it.
CREATE OR REPLACE PROCEDURE orajobs.place(owner text, schema text) LANGUAGE plpgsql AS $$
BEGIN
    IF coalesce(owner, '') = '' OR schema = '' THEN
        RAISE 'a place needs the name of an owner, and that of a schema or NULL';
    ELSIF schema IS NOT DISTINCT FROM orajobs.place_of(owner) THEN
        RETURN;
    ELSIF NOT pg_has_role(orajobs.installer(), 'USAGE') THEN
        RAISE 'another role installed the support library, and only it can change the schema of %', owner
        USING ERRCODE = 'insufficient_privilege';
    END IF;
    DELETE FROM orajobs.setting s WHERE s.name = 'schema of ' || owner;
    INSERT INTO orajobs.setting SELECT 'schema of ' || owner, schema WHERE schema IS NOT NULL;
END $$;

-- Puts the user's place first on the session's search path, instead of the one that this last put there.
CREATE OR REPLACE FUNCTION orajobs.go_to_place() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    former text := coalesce(current_setting('orajobs.place', true), '');
    latter text := coalesce(quote_ident(orajobs.place_of(orajobs.oracle_user())) || ', ', '');
    path text := coalesce(nullif(current_setting('search_path'), ''), '""');
BEGIN
    IF former || latter <> '' THEN
        path := CASE WHEN starts_with(path, former) THEN substr(path, length(former) + 1) ELSE path END;
        PERFORM set_config('search_path', latter || path, false), set_config('orajobs.place', latter, false);
    END IF;
END $$;
