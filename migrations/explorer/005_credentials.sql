-- +goose Up

-- The values of encoding and scope are those of the package apps/explorer/credential.
ALTER TABLE explorer.credentials
    ADD name text NOT NULL DEFAULT '', -- of the field in which it was found
    ADD encoding text NOT NULL DEFAULT 'verbatim',
    ADD scope smallint NOT NULL DEFAULT 0;
CREATE INDEX ON explorer.credentials (placeholder);

-- False while the bodies may contain credentials. Masking them takes the secret key, so the server does it at start.
ALTER TABLE explorer.exchanges ADD is_masked boolean NOT NULL DEFAULT false;
CREATE INDEX ON explorer.exchanges (seq) WHERE NOT is_masked;
