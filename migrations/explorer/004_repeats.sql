-- +goose Up

-- A write is compared with its owner's latest write to the same destination.
-- The fingerprint is now that of the stored request, whoever wrote it.
ALTER TABLE explorer.exchanges
    ADD destination text,    -- the origin of a write; NULL for a read or a refused request
    ADD sent_at timestamptz, -- when sending the write began
    ADD retryable boolean NOT NULL DEFAULT false; -- the write got 429, 503 or no connection
ALTER TABLE explorer.deleted
    ADD destination text,
    ADD sent_at timestamptz,
    ADD seq bigint;

-- A refused Send used to leave its draft pending, even once a correction was sent.
UPDATE explorer.exchanges draft
SET state = 'failed', finished_at = at, site = '', note = 'This draft was replaced by an edited request.'
WHERE state = 'draft' AND EXISTS (
    SELECT FROM explorer.exchanges child
    WHERE child.parent = draft.id
        AND (child.state <> 'failed' OR EXISTS (SELECT FROM explorer.exchanges WHERE parent = child.id)));

-- Pending writes can still be repeated. An origin has no default port.
UPDATE explorer.exchanges
SET destination = regexp_replace(lower(substring(url FROM '^[^/]+//[^/?]+')), '^(http://.*):80$|^(https://.*):443$', '\1\2')
WHERE fingerprint IS NOT NULL AND state IN ('draft', 'awaiting_approval');

DROP INDEX explorer.exchanges_fingerprint_idx, explorer.exchanges_owner_idx;
CREATE INDEX ON explorer.exchanges (owner, destination, sent_at) WHERE sent_at IS NOT NULL;
CREATE INDEX ON explorer.exchanges (owner, destination, at)
    WHERE destination IS NOT NULL AND state IN ('draft', 'awaiting_approval');
