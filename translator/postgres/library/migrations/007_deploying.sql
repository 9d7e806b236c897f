-- The ledger of what was deployed, and the definitions that later ones are compared with.

ALTER TABLE orajobs.run ADD COLUMN ends_broken boolean, ADD COLUMN first_rules jsonb;

CREATE TABLE orajobs.baseline (
    owner text,
    name text,
    object_id bigint NOT NULL UNIQUE,
    role integer NOT NULL,
    parts jsonb NOT NULL,
    is_over boolean NOT NULL DEFAULT false,
    PRIMARY KEY (name, owner)
);

CREATE TABLE orajobs.ledger_entry (
    kind text,
    name text,
    entry jsonb NOT NULL,
    role integer NOT NULL,
    PRIMARY KEY (kind, name)
);
