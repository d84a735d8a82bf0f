-- +goose Up
-- A client that registered itself, or the last copy of a client's metadata document.
CREATE TABLE core.oauth_clients (
    id            text PRIMARY KEY, -- a document's is its URL
    name          text NOT NULL,
    redirect_uris text[] NOT NULL,
    secret_hash   bytea,            -- null for a public client
    fresh_until   timestamptz,      -- when a document must be fetched again
    expires_at    timestamptz       -- null once somebody has consented: hosts reuse a client for good
);
CREATE INDEX ON core.oauth_clients (expires_at);

-- A consent begins as an authorization code. Once that is redeemed, the row lives as long
-- as the grant, so that a replayed code or refresh token leads to what must be revoked.
CREATE TABLE core.oauth_consents (
    code_hash    bytea PRIMARY KEY,
    person       bigint NOT NULL REFERENCES core.people,
    client_id    text NOT NULL REFERENCES core.oauth_clients,
    name         text NOT NULL, -- of the client, as the person saw it
    redirect_uri text NOT NULL,
    challenge    text NOT NULL,
    expires_at   timestamptz,   -- null once redeemed
    grant_id     bigint UNIQUE REFERENCES core.grants ON DELETE CASCADE,
    family_hash  bytea UNIQUE   -- of the part that all the grant's refresh tokens share
);
CREATE INDEX ON core.oauth_consents (client_id);
