-- +goose Up
-- The OpenID provider's refresh token from a person's latest sign-in, by which their account is rechecked.
CREATE TABLE core.oidc_refresh_tokens (
    person           bigint PRIMARY KEY REFERENCES core.people,
    subject          text NOT NULL,
    encrypted_token  bytea,                -- null once the provider has rejected it, until the next sign-in
    next_check_at    timestamptz NOT NULL,
    lease_expires_at timestamptz           -- set while a replica is waiting for the provider
);
