-- Collections. One without gaps is an array of its elements. Any other is an array of (key, value), sorted by key.

CREATE OR REPLACE FUNCTION orajobs.count(items anyarray) RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF items IS NULL THEN
        PERFORM orajobs.fail(6531, 'Reference to uninitialized collection');
    END IF;
    RETURN cardinality(items);
END $$;

CREATE OR REPLACE FUNCTION orajobs.first(items anyarray) RETURNS anyelement LANGUAGE sql IMMUTABLE
AS $$ SELECT items[1] $$;

CREATE OR REPLACE FUNCTION orajobs.last(items anyarray) RETURNS anyelement LANGUAGE sql IMMUTABLE
AS $$ SELECT items[cardinality(items)] $$;

-- DELETE of all the elements of a nested table or varray.
CREATE OR REPLACE FUNCTION orajobs.emptied(items anyarray) RETURNS anyarray LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN trim_array(items, orajobs.count(items));
END $$;

-- FORALL has an error of its own for an element that is not there.
CREATE OR REPLACE FUNCTION orajobs.bound(key integer, is_there boolean) RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF is_there IS NOT TRUE THEN
        PERFORM orajobs.fail(22160, format('element at index [%s] does not exist', key));
    END IF;
    RETURN key;
END $$;

-- Arrays of elements

CREATE OR REPLACE FUNCTION orajobs.bound_element(items anyarray, key integer) RETURNS anyelement LANGUAGE sql STABLE
AS $$ SELECT items[orajobs.bound(key, key BETWEEN 1 AND cardinality(items))] $$;

-- MULTISET UNION ALL.
CREATE OR REPLACE FUNCTION orajobs.joined(items anyarray, more anyarray) RETURNS anyarray LANGUAGE sql IMMUTABLE STRICT
AS $$ SELECT items || more $$;

CREATE OR REPLACE FUNCTION orajobs.subscript(size integer, key numeric) RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF size IS NULL THEN
        PERFORM orajobs.fail(6531, 'Reference to uninitialized collection');
    ELSIF key IS NULL THEN
        PERFORM orajobs.fail(6502, 'PL/SQL: numeric or value error: NULL index table key value');
    ELSIF key::integer < 1 THEN
        PERFORM orajobs.fail(6532, 'Subscript outside of limit');
    ELSIF key::integer > size THEN
        PERFORM orajobs.fail(6533, 'Subscript beyond count');
    END IF;
    RETURN key;
END $$;

CREATE OR REPLACE FUNCTION orajobs.element(items anyarray, key numeric) RETURNS anyelement LANGUAGE sql STABLE
AS $$ SELECT items[orajobs.subscript(cardinality(items), key)] $$;

CREATE OR REPLACE FUNCTION orajobs.next_key(items anyarray, key numeric) RETURNS integer LANGUAGE sql STABLE
AS $$ SELECT CASE WHEN greatest(key, 0) < orajobs.count(items) AND key IS NOT NULL THEN greatest(key, 0)::integer + 1 END $$;

CREATE OR REPLACE FUNCTION orajobs.prior_key(items anyarray, key numeric) RETURNS integer LANGUAGE sql STABLE
AS $$ SELECT CASE WHEN key > 1 THEN nullif(least(key - 1, orajobs.count(items)), 0)::integer END $$;

-- The size after EXTEND, which a VARRAY limits.
CREATE OR REPLACE FUNCTION orajobs.extended_size(items anyarray, more numeric, most integer DEFAULT NULL) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF orajobs.count(items) + more > most THEN
        PERFORM orajobs.fail(6532, 'Subscript outside of limit');
    END IF;
    RETURN cardinality(items) + coalesce(more, 0);
END $$;

CREATE OR REPLACE FUNCTION orajobs.extended(
    items anycompatiblearray, more numeric, filler anycompatible, most integer DEFAULT NULL
) RETURNS anycompatiblearray LANGUAGE sql STABLE
AS $$ SELECT items || array_fill(filler, ARRAY[orajobs.extended_size(items, more, most) - cardinality(items)]) $$;

CREATE OR REPLACE FUNCTION orajobs.trimmed(items anyarray, fewer numeric) RETURNS anyarray LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF fewer > orajobs.count(items) THEN
        PERFORM orajobs.fail(6533, 'Subscript beyond count');
    END IF;
    RETURN trim_array(items, coalesce(fewer, 0)::integer);
END $$;

-- Arrays of entries

-- Where the entry with this key is, or would be.
CREATE OR REPLACE FUNCTION orajobs.key_place(entries anyarray, wanted anycompatible) RETURNS integer
LANGUAGE plpgsql STABLE AS $$
DECLARE
    low integer := 1;
    high integer := orajobs.count(entries) + 1;
    middle integer;
BEGIN
    IF wanted IS NULL THEN
        PERFORM orajobs.fail(6502, 'PL/SQL: numeric or value error: NULL index table key value');
    END IF;
    WHILE low < high LOOP
        middle := (low + high) / 2;
        IF (entries[middle]).key < wanted THEN
            low := middle + 1;
        ELSE
            high := middle;
        END IF;
    END LOOP;
    RETURN low;
END $$;

CREATE OR REPLACE FUNCTION orajobs.has_key(entries anyarray, wanted anycompatible) RETURNS boolean
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN entries IS NOT NULL AND wanted IS NOT NULL AND (entries[orajobs.key_place(entries, wanted)].key = wanted) IS TRUE;
END $$;

CREATE OR REPLACE FUNCTION orajobs.entry(entries anyarray, wanted anycompatible) RETURNS anyelement
LANGUAGE plpgsql STABLE AS $$
DECLARE
    place integer := orajobs.key_place(entries, wanted);
BEGIN
    IF (entries[place]).key IS DISTINCT FROM wanted THEN
        PERFORM orajobs.fail(1403, 'no data found');
    END IF;
    RETURN entries[place];
END $$;

CREATE OR REPLACE FUNCTION orajobs.bound_entry(entries anyarray, wanted integer) RETURNS anyelement
LANGUAGE plpgsql STABLE AS $$
DECLARE
    place integer := orajobs.key_place(entries, wanted);
BEGIN
    IF (entries[place]).key IS DISTINCT FROM wanted THEN
        PERFORM orajobs.bound(wanted, false);
    END IF;
    RETURN entries[place];
END $$;

-- The entry, or NULL where assigning to a part of it would create it.
CREATE OR REPLACE FUNCTION orajobs.entry_if_any(entries anyarray, wanted anycompatible) RETURNS anyelement
LANGUAGE sql STABLE
AS $$ SELECT CASE WHEN orajobs.has_key(entries, wanted) THEN orajobs.entry(entries, wanted) END $$;

CREATE OR REPLACE FUNCTION orajobs.next_entry(entries anyarray, wanted anycompatible) RETURNS anyelement
LANGUAGE sql STABLE STRICT
AS $$ SELECT entries[orajobs.key_place(entries, wanted) + orajobs.has_key(entries, wanted)::integer] $$;

CREATE OR REPLACE FUNCTION orajobs.prior_entry(entries anyarray, wanted anycompatible) RETURNS anyelement
LANGUAGE sql STABLE STRICT
AS $$ SELECT entries[orajobs.key_place(entries, wanted) - 1] $$;

CREATE OR REPLACE FUNCTION orajobs.put(entries anyarray, entry anyelement) RETURNS anyarray LANGUAGE plpgsql STABLE AS $$
DECLARE
    place integer := orajobs.key_place(entries, entry.key);
BEGIN
    IF place > cardinality(entries) THEN
        RETURN entries || entry;
    END IF;
    RETURN entries[:place - 1] || entry || entries[place + (entries[place].key = entry.key)::integer:];
END $$;

CREATE OR REPLACE FUNCTION orajobs.without(entries anyarray, low anycompatible, high anycompatible) RETURNS anyarray
LANGUAGE plpgsql STABLE AS $$
DECLARE
    first integer;
BEGIN
    IF low IS NULL OR high IS NULL THEN
        RETURN entries;
    END IF;
    first := orajobs.key_place(entries, low);
    RETURN entries[:first - 1]
        || entries[greatest(first, orajobs.key_place(entries, high) + orajobs.has_key(entries, high)::integer):];
END $$;

-- Nested tables that are held as entries. A deleted element keeps its slot, which TRIM and EXTEND count.
-- Once the last one is deleted, the array begins with a mark: an entry whose key is minus the number of slots.

CREATE OR REPLACE FUNCTION orajobs.slots(entries anyarray) RETURNS integer LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN greatest(-(entries[1]).key, (entries[orajobs.count(entries)]).key, 0);
END $$;

CREATE OR REPLACE FUNCTION orajobs.occupied_if_any(entries anyarray) RETURNS anyarray LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE WHEN (entries[1]).key < 0 THEN entries[2:] ELSE entries END;
END $$;

CREATE OR REPLACE FUNCTION orajobs.occupied(entries anyarray) RETURNS anyarray LANGUAGE sql STABLE
AS $$ SELECT CASE WHEN orajobs.count(entries) >= 0 THEN orajobs.occupied_if_any(entries) END $$;

-- `kept`, which is a part of `entries`, as a table with this many slots.
CREATE OR REPLACE FUNCTION orajobs.with_slots(kept anyarray, slots integer, entries anyarray) RETURNS anyarray
LANGUAGE plpgsql STABLE AS $$
DECLARE
    mark record;
BEGIN
    kept := orajobs.occupied(kept);
    IF orajobs.slots(kept) = slots THEN
        RETURN kept;
    END IF;
    mark := entries[1];
    mark.key := -slots;
    RETURN array_prepend(mark, kept);
END $$;

CREATE OR REPLACE FUNCTION orajobs.slot(entries anyarray, wanted numeric) RETURNS anyelement LANGUAGE sql STABLE
AS $$ SELECT orajobs.entry(entries, orajobs.subscript(orajobs.slots(entries), wanted)) $$;

CREATE OR REPLACE FUNCTION orajobs.put_in_slot(entries anyarray, entry anyelement) RETURNS anyarray
LANGUAGE plpgsql STABLE AS $$
BEGIN
    PERFORM orajobs.subscript(orajobs.slots(entries), entry.key);
    RETURN orajobs.put(entries, entry);
END $$;

CREATE OR REPLACE FUNCTION orajobs.vacated(entries anyarray, low integer, high integer) RETURNS anyarray LANGUAGE sql STABLE
AS $$ SELECT orajobs.with_slots(orajobs.without(entries, low, high), orajobs.slots(entries), entries) $$;

CREATE OR REPLACE FUNCTION orajobs.trimmed_slots(entries anyarray, fewer numeric) RETURNS anyarray
LANGUAGE plpgsql STABLE AS $$
DECLARE
    remaining integer := orajobs.slots(entries) - coalesce(fewer, 0);
BEGIN
    IF remaining < 0 THEN
        PERFORM orajobs.fail(6533, 'Subscript beyond count');
    END IF;
    RETURN orajobs.with_slots(orajobs.without(entries, remaining + 1, orajobs.slots(entries)), remaining, entries);
END $$;

CREATE OR REPLACE FUNCTION orajobs.extended_slots(entries anyarray, more numeric, filler anyelement, most integer DEFAULT NULL)
RETURNS anyarray LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF orajobs.slots(entries) + more > most THEN
        PERFORM orajobs.fail(6532, 'Subscript outside of limit');
    END IF;
    RETURN orajobs.extended_entries(entries, coalesce(more, 0), filler);
END $$;

CREATE OR REPLACE FUNCTION orajobs.extended_entries(entries anyarray, more numeric, filler anyelement) RETURNS anyarray
LANGUAGE plpgsql STABLE AS $$
DECLARE
    added record := filler;
BEGIN
    added.key := orajobs.slots(entries);
    FOR turn IN 1 .. more LOOP
        added.key := added.key + 1;
        entries := array_append(entries, added);
    END LOOP;
    RETURN entries;
END $$;
