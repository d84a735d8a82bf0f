-- +goose Up
-- Written at each start of a server. Both are null until then.
ALTER TABLE core.deployment
    ADD COLUMN url          text,    -- the base URL, for the links that commands print
    ADD COLUMN oidc_enabled boolean; -- whether an OpenID provider is configured

-- A session's browser and operating system, such as 'Firefox on Linux'. Empty if unknown.
ALTER TABLE core.grants ADD COLUMN browser text NOT NULL DEFAULT '';

-- The people who can sign in or who hold an unexpired token. An unused invitation does not
-- count, and neither does the owner of local mode's data, who has no credential.
CREATE VIEW core.active_people AS
SELECT p.id, p.email, p.role, p.created_at
FROM core.people p
WHERE p.removed_at IS NULL AND (
    p.password_hash IS NOT NULL
    OR p.oidc_subject IS NOT NULL AND EXISTS (SELECT FROM core.deployment WHERE oidc_enabled IS NOT false)
    OR EXISTS (
        SELECT FROM core.grants g JOIN core.tokens t ON t.grant_id = g.id
        WHERE g.person = p.id AND coalesce(t.expires_at > now(), true)
    )
);
