-- +goose Up
CREATE TABLE approval.requests (
    id          text PRIMARY KEY,
    owner       bigint NOT NULL REFERENCES core.people,
    state       text NOT NULL CHECK (state IN (
                    'pending', 'approved', 'rejected', 'cancelled', 'expired', 'running', 'succeeded', 'failed', 'unknown')),
    revision    integer NOT NULL, -- the present one
    level       text NOT NULL CHECK (level IN ('confirm', 'review')),
    app         text NOT NULL DEFAULT '', -- whose action this holds, if any
    fingerprint bytea NOT NULL,           -- of the call that made it, to recognize a repeat
    created_at  timestamptz NOT NULL,
    expires_at  timestamptz NOT NULL,
    started_at  timestamptz, -- when its action began to run

    -- These two follow from the events. They are here so that a query can tell who is waited for.
    awaits_owner boolean NOT NULL DEFAULT false,
    voters       bigint[] NOT NULL DEFAULT '{}'
);
CREATE INDEX ON approval.requests (owner, fingerprint);
CREATE INDEX ON approval.requests (owner, created_at);
CREATE INDEX ON approval.requests (owner, created_at) WHERE state = 'pending';
CREATE INDEX ON approval.requests (expires_at) WHERE state = 'pending';
CREATE INDEX ON approval.requests (created_at) WHERE app <> '' AND state IN ('approved', 'running');

-- What the person decides on. A row never changes, so an event can point at the very words.
CREATE TABLE approval.revisions (
    request   text NOT NULL REFERENCES approval.requests ON DELETE CASCADE,
    revision  integer NOT NULL,
    title     text NOT NULL,
    details   text NOT NULL,
    fields    jsonb,
    action    jsonb,                      -- what runs once this is approved
    approvers integer NOT NULL DEFAULT 0, -- how many a review takes
    PRIMARY KEY (request, revision)
);

CREATE TABLE approval.events (
    request  text NOT NULL,
    position integer NOT NULL, -- in the request's history, from 0
    revision integer NOT NULL,
    kind     text NOT NULL,
    state    text NOT NULL, -- of the request, afterwards
    at       timestamptz NOT NULL,
    person   bigint REFERENCES core.people, -- null where the server did it
    client   text NOT NULL,
    press    text NOT NULL, -- the key of the button press; empty where the model or the server did it
    comment  text NOT NULL,
    changes  jsonb,                    -- of an edit
    url      text NOT NULL DEFAULT '', -- of an action's outcome
    PRIMARY KEY (request, position),
    FOREIGN KEY (request, revision) REFERENCES approval.revisions ON DELETE CASCADE
);
