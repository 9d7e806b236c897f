-- The orajobs support library, version {version}. {scope}
{opening}
SET LOCAL client_min_messages = warning;
SET LOCAL search_path = pg_catalog, pg_temp;
SET LOCAL quote_all_identifiers = off;
SET LOCAL statement_timeout = 0;
DO $install$
DECLARE
    schemas text[] := {schemas};
    installed integer;
    taken text;
    missing text[];
BEGIN
    PERFORM set_config(name, '0', true) FROM pg_settings WHERE name = 'transaction_timeout';
    PERFORM pg_advisory_xact_lock(hashtext('orajobs install'));
    taken := (SELECT string_agg(nspname, ', ') FROM pg_namespace WHERE nspname = ANY (schemas) AND NOT {ours});
    IF current_setting('server_version_num')::integer < 150000 THEN
        RAISE 'the support library needs PostgreSQL 15 or later';
    ELSIF taken IS NOT NULL THEN
        RAISE 'the support library needs these schemas for itself: %', taken;
    ELSIF to_regclass('orajobs.setting') IS NOT NULL THEN
        installed := (SELECT value FROM orajobs.setting WHERE name = 'version');
    END IF;
    IF installed > {version} THEN
        RAISE 'this database has version % of the support library, which is newer', installed
        USING HINT = 'Upgrade orajobs, or translate with --no-library.';
    END IF;
    missing := ARRAY(
        SELECT unnest({names})
        EXCEPT SELECT pronamespace::regnamespace || '.' || proname FROM pg_proc
        EXCEPT SELECT relnamespace::regnamespace || '.' || relname FROM pg_class
        EXCEPT SELECT nspname FROM pg_namespace);
    IF installed = {version} AND missing = '{{}}' THEN
        IF {is_intact} THEN
            RETURN;
        END IF;
    END IF;
    IF EXISTS (SELECT FROM pg_namespace WHERE nspname = 'orajobs' AND NOT pg_has_role(nspowner, 'MEMBER')) THEN
        RAISE 'another role installed the support library, and only it can do so again'
        USING HINT = 'For a script of this role, translate with --no-library.';
    END IF;
    -- A superuser upgrades as the installer, who must go on owning every part.
    PERFORM set_config('role', pg_get_userbyid(nspowner), true) FROM pg_namespace WHERE nspname = 'orajobs';
{loading}
    INSERT INTO orajobs.setting VALUES ('version', '{version}') ON CONFLICT (name) DO UPDATE SET value = excluded.value;
END $install$;
{settings}{closing}
