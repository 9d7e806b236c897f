-- Values for the columns of a table that someone else has migrated, with types that Oracle does not have.

-- Oracle would have stored the value, so no handler catches this.
CREATE OR REPLACE FUNCTION orajobs.does_not_fit(value text, label text) RETURNS void LANGUAGE sql
RETURN orajobs.unsupported(format('%s cannot hold %s, as it could on Oracle. Change its type.', label, value));

-- A quotient that should be whole may be off in its 38th digit.
CREATE OR REPLACE FUNCTION orajobs.in_scale(value numeric, scale integer, label text) RETURNS numeric
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF round(value, scale) <> round(value, scale + 20) THEN
        PERFORM orajobs.does_not_fit(trim_scale(round(value, scale + 20))::text, label);
    END IF;
    RETURN value;
END $$;

CREATE OR REPLACE FUNCTION orajobs.in_date(value timestamp, label text) RETURNS date LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF value <> value::date THEN
        PERFORM orajobs.does_not_fit(value::text, label);
    END IF;
    RETURN value;
END $$;

CREATE OR REPLACE FUNCTION orajobs.in_boolean(value text, yes text, no text, label text) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF value NOT IN (yes, no) THEN
        PERFORM orajobs.does_not_fit(quote_literal(value), label);
    END IF;
    RETURN value = yes;
END $$;

-- An index on an integer or a uuid serves only a comparison in its own type. These are NULL if no such value is equal.
CREATE OR REPLACE FUNCTION orajobs.as_bigint(value numeric) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN value = trunc(value) AND value BETWEEN -9223372036854775808 AND 9223372036854775807 THEN value END;

CREATE OR REPLACE FUNCTION orajobs.as_uuid(value bytea) RETURNS uuid LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (CASE WHEN length(value) = 16 THEN encode(value, 'hex') END)::uuid;

CREATE OR REPLACE FUNCTION orajobs.as_uuid(value text) RETURNS uuid LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (CASE WHEN value ~* '^([0-9a-f]{4}-?){7}[0-9a-f]{4}$' THEN value END)::uuid;

CREATE OR REPLACE FUNCTION orajobs.nearest_bigint(value numeric) RETURNS bigint
LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE
RETURN least(greatest(value, -9223372036854775808), 9223372036854775807);
