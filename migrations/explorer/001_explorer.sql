-- +goose Up
CREATE TABLE explorer.connections (
    name       text PRIMARY KEY,
    origin     text NOT NULL,
    path       text NOT NULL, -- without a final slash
    writes     text NOT NULL CHECK (writes IN ('allow', 'confirm', 'review')),
    approvers  int NOT NULL DEFAULT 0,       -- for a review; 0 leaves it to the server's setting
    users      text[] NOT NULL DEFAULT '{}', -- the roles and emails that may use it; empty for everyone
    secret_names  text[] NOT NULL DEFAULT '{}',
    secret_values bytea[] NOT NULL DEFAULT '{}', -- sealed, in the order of their names
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (origin, path)
);

-- Added here and not at start-up, so that it stays removed.
INSERT INTO explorer.connections (name, origin, path, writes) VALUES ('sample', 'http://sample.test', '', 'confirm');

-- The public origins that the model may read without asking this person.
CREATE TABLE explorer.allowed_sites (
    owner      bigint NOT NULL REFERENCES core.people,
    origin     text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (owner, origin)
);

-- What the placeholders in a person's exchanges stand for.
CREATE TABLE explorer.credentials (
    owner       bigint NOT NULL REFERENCES core.people,
    origin      text NOT NULL,
    placeholder text NOT NULL,
    sealed      bytea NOT NULL,
    used_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (owner, origin, placeholder)
);
CREATE INDEX ON explorer.credentials (owner, origin, used_at);

CREATE TABLE explorer.exchanges (
    id          text PRIMARY KEY,
    seq         bigint GENERATED ALWAYS AS IDENTITY,
    owner       bigint NOT NULL REFERENCES core.people,
    at          timestamptz NOT NULL,
    state       text NOT NULL CHECK (state IN ('draft', 'awaiting_approval', 'sending', 'sent', 'failed')),
    note        text NOT NULL,
    connection  text NOT NULL, -- a name, which outlives its connection; empty for none
    site        text NOT NULL, -- the origin that a draft offers to allow
    finished_at timestamptz,

    fingerprint bytea,  -- of a write from the model, to know it again
    press       text,   -- the key of the press that sent it
    parent      text,   -- the exchange that it was resent from
    edited      text[], -- the parts that the person changed before sending
    approval    jsonb,  -- the id and URL of the approval that it was held for

    method       text NOT NULL,
    url          text NOT NULL,
    headers      jsonb NOT NULL,
    request_body bytea NOT NULL,

    response      jsonb, -- all but the body
    response_body bytea NOT NULL -- empty if it is in large_bodies
);

-- These come by COPY, which cannot update a row.
CREATE TABLE explorer.large_bodies (
    exchange text PRIMARY KEY REFERENCES explorer.exchanges ON DELETE CASCADE,
    body     bytea NOT NULL
);

-- Uncompressed, a window of a body is read without the bytes before it.
ALTER TABLE explorer.exchanges ALTER request_body SET STORAGE EXTERNAL, ALTER response_body SET STORAGE EXTERNAL;
ALTER TABLE explorer.large_bodies ALTER body SET STORAGE EXTERNAL;

CREATE INDEX ON explorer.exchanges (owner, seq);
CREATE INDEX ON explorer.exchanges (at); -- for pruning
CREATE INDEX ON explorer.exchanges (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX ON explorer.exchanges (owner) WHERE state = 'awaiting_approval';
CREATE INDEX ON explorer.exchanges (parent) WHERE parent IS NOT NULL;
CREATE UNIQUE INDEX ON explorer.exchanges (owner, press) WHERE press IS NOT NULL;
