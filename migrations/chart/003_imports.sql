-- +goose Up
-- One card's file on its way to a table. Only its owner sees it.
CREATE TABLE chart.imports (
    id         text PRIMARY KEY,
    owner      bigint NOT NULL REFERENCES core.people,
    changed_at timestamptz NOT NULL DEFAULT now(),
    state      text NOT NULL CHECK (state IN ('empty', 'uploading', 'preview', 'done', 'cancelled', 'expired')),
    revision   integer NOT NULL DEFAULT 1,
    name       text NOT NULL,              -- the table's
    named      boolean NOT NULL,           -- somebody chose the name, so another file keeps it
    file       text NOT NULL DEFAULT '',   -- empty for the model's text
    size       bigint NOT NULL DEFAULT 0,
    answers    json NOT NULL DEFAULT '{}',
    plan       json,
    problem    text NOT NULL DEFAULT '',
    importing_until timestamptz NOT NULL DEFAULT '-infinity', -- ahead while the table is being made
    call       bytea                       -- a hash of the model's arguments, by which a repeat is known
);
CREATE INDEX ON chart.imports (owner, call);
CREATE INDEX ON chart.imports (changed_at); -- for pruning

-- Each file has an id of its own, so a late chunk of an earlier one has nowhere to go.
CREATE TABLE chart.uploads (
    id     text PRIMARY KEY,
    import text NOT NULL UNIQUE REFERENCES chart.imports ON DELETE CASCADE
);

CREATE TABLE chart.chunks (
    upload text NOT NULL REFERENCES chart.uploads ON DELETE CASCADE,
    index  integer NOT NULL,
    data   bytea NOT NULL,
    PRIMARY KEY (upload, index)
);
ALTER TABLE chart.chunks ALTER data SET STORAGE EXTERNAL; -- not worth compressing for a few minutes

-- The button presses that have acted, so that one delivered twice acts once.
CREATE TABLE chart.presses (
    import text NOT NULL REFERENCES chart.imports ON DELETE CASCADE,
    key    text NOT NULL,
    PRIMARY KEY (import, key)
);

-- The tables of chart_data that were imported. PORTHOLE_RETENTION never deletes one.
CREATE TABLE chart.tables (
    name        text PRIMARY KEY,
    import      text NOT NULL,                          -- new each time that the table is replaced
    owner       bigint REFERENCES core.people,          -- NULL for the command line
    imported_at timestamptz NOT NULL DEFAULT now(),
    file        text NOT NULL,
    rows        bigint NOT NULL,
    bytes       bigint NOT NULL
);
CREATE INDEX ON chart.tables (owner);
