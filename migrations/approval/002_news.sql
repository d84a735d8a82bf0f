-- +goose Up
-- Messages for the webhook. A row is written with its event, and deleted once it is delivered or given up.
CREATE TABLE approval.outbox (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id       text NOT NULL, -- the webhook-id, the same at every attempt
    request  text NOT NULL,
    body     bytea NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    due_at   timestamptz NOT NULL DEFAULT now(),
    failure  text -- of the last attempt
);
CREATE INDEX ON approval.outbox (due_at);
CREATE INDEX ON approval.outbox (request, position);

-- These let each part of an inbox be read in order, and no further than it is shown.
CREATE INDEX ON approval.requests (created_at) WHERE state = 'pending' AND level = 'review';
CREATE INDEX ON approval.requests (owner, awaits_owner, created_at) WHERE state = 'pending';
CREATE INDEX ON approval.requests (owner, created_at) WHERE state <> 'pending';
