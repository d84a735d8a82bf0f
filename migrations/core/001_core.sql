-- +goose Up
CREATE TABLE core.people (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    email         text NOT NULL UNIQUE CHECK (email = lower(email)),
    role          text NOT NULL CHECK (role IN ('member', 'approver', 'admin')),
    password_hash text,
    oidc_subject  text UNIQUE, -- the provider's issuer and subject
    created_at    timestamptz NOT NULL DEFAULT now(),
    removed_at    timestamptz  -- the row stays, for the audit log and what the person made
);

-- Person 1 owns everything made in local mode. The first admin takes this row over.
INSERT INTO core.people (email, role) VALUES ('local', 'admin');

-- A grant is one way in for one person. Deleting it revokes all its tokens.
CREATE TABLE core.grants (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    person       bigint NOT NULL REFERENCES core.people,
    kind         text NOT NULL CHECK (kind IN ('browser', 'personal', 'connector')),
    name         text NOT NULL,
    client_id    text NOT NULL, -- a connector's OAuth client
    resource     text NOT NULL, -- the audience of a connector's tokens
    created_at   timestamptz NOT NULL DEFAULT now(),
    last_used_at timestamptz
);
CREATE INDEX ON core.grants (person);

CREATE TABLE core.tokens (
    hash       bytea PRIMARY KEY,
    grant_id   bigint NOT NULL REFERENCES core.grants ON DELETE CASCADE,
    use        text NOT NULL CHECK (use IN ('cookie', 'bearer', 'refresh')),
    expires_at timestamptz, -- never, if null
    used_at    timestamptz  -- when a refresh token was first exchanged
);
CREATE INDEX ON core.tokens (grant_id);
CREATE INDEX ON core.tokens (expires_at);

-- Single-use links that set a password. One without a person creates the first admin.
CREATE TABLE core.links (
    hash       bytea PRIMARY KEY,
    person     bigint UNIQUE REFERENCES core.people,
    made_by    bigint NOT NULL, -- who saw the link, and so could use it
    expires_at timestamptz NOT NULL
);

-- One row, by which `porthole doctor` knows this database and its key.
CREATE TABLE core.deployment (
    id        uuid NOT NULL DEFAULT gen_random_uuid(),
    key_proof bytea -- signed with the key of the first server to run here
);
INSERT INTO core.deployment DEFAULT VALUES;

-- Counts for the limits that all replicas must share.
CREATE TABLE core.attempts (
    key        bytea PRIMARY KEY,
    count      integer NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE core.audit (
    id     bigint GENERATED ALWAYS AS IDENTITY,
    at     timestamptz NOT NULL DEFAULT now(),
    person bigint NOT NULL, -- no foreign key: checking one per read would double the cost of a batch
    client text NOT NULL,
    action text NOT NULL,
    object text NOT NULL,
    detail text NOT NULL,
    PRIMARY KEY (at, id) -- the order of the log, and its only index
);
