-- +goose Up
-- True for a pending review with a vote from somebody who was not an approver at its last change. Such a
-- review is recounted, because a role change can approve it.
ALTER TABLE approval.requests ADD has_uncounted_votes boolean NOT NULL DEFAULT false;
UPDATE approval.requests r SET has_uncounted_votes = true
WHERE state = 'pending' AND level = 'review' AND EXISTS (
    SELECT FROM approval.events e
    WHERE (e.request, e.revision, e.kind) = (r.id, r.revision, 'approve') AND e.person <> ALL (r.voters));
CREATE INDEX ON approval.requests (id) WHERE has_uncounted_votes;

-- Each reviewer's latest vote on a request. It follows from the events, and serves the list of their decisions.
CREATE TABLE approval.decisions (
    request    text NOT NULL REFERENCES approval.requests ON DELETE CASCADE,
    person     bigint NOT NULL REFERENCES core.people,
    revision   integer NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('approve', 'reject')),
    decided_at timestamptz NOT NULL,
    PRIMARY KEY (request, person)
);
INSERT INTO approval.decisions
SELECT DISTINCT ON (e.request, e.person) e.request, e.person, e.revision, e.kind, e.at
FROM approval.events e JOIN approval.requests r ON r.id = e.request
WHERE r.level = 'review' AND e.kind IN ('approve', 'reject')
ORDER BY e.request, e.person, e.position DESC;
CREATE INDEX ON approval.decisions (person, decided_at);

-- split_words splits at ASCII punctuation, so that the parts of a URL, an email address or a JSON text are words.
-- A decimal point stays in its number. Each Chinese or Japanese character is a word.
CREATE FUNCTION approval.split_words(content text) RETURNS tsvector LANGUAGE sql IMMUTABLE
RETURN strip(to_tsvector('simple', regexp_replace(
    regexp_replace(content, '[!-,/:-@[-`{-~-]|\.(?![0-9])', ' ', 'g'),
    '[\u3040-\u30ff\u3400-\u9fff]', ' \& ', 'g')));

-- build_search_vector returns the words by which a revision is found.
CREATE FUNCTION approval.build_search_vector(request_id text, title text, details text, fields jsonb)
RETURNS tsvector LANGUAGE sql STABLE
RETURN approval.split_words(concat_ws(' ', request_id, title, details,
    (SELECT p.email FROM approval.requests r JOIN core.people p ON p.id = r.owner WHERE r.id = request_id),
    (SELECT string_agg(value #>> '{}', ' ') FROM jsonb_path_query(fields, '$[*].value') value)));

-- build_search_query matches a vector in which every word of search begins some word. It is null without words.
CREATE FUNCTION approval.build_search_query(search text) RETURNS tsquery LANGUAGE sql IMMUTABLE
RETURN (SELECT string_agg(quote_literal(word) || ':*', ' & ')::tsquery
        FROM unnest(tsvector_to_array(approval.split_words(search))) word);

ALTER TABLE approval.revisions ADD search_vector tsvector;
UPDATE approval.revisions SET search_vector = approval.build_search_vector(request, title, details, fields);
CREATE INDEX ON approval.revisions USING gin (search_vector);
