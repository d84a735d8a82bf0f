-- +goose Up

-- The words of a text, in lower case, each after a space. An escaped ASCII
-- character parts words, and any other stays in its word as hex digits.
-- In plain SQL, its body would be parsed again for each insert.
-- +goose StatementBegin
CREATE FUNCTION explorer.words(text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    RETURN ' ' || btrim(replace(regexp_replace(lower($1 COLLATE "C"), '(%[0-7][0-9a-f]|[^a-z0-9%])+', ' ', 'g'), '%', ''));
END
$$;
-- +goose StatementEnd

-- The starts of each word, as keys of one person's. Whole keys let GIN skip
-- through a common word's rows, which a tsquery's prefix match reads in full.
-- The cost keeps the planner from ever computing this for each row.
-- +goose StatementBegin
CREATE FUNCTION explorer.word_starts(owner bigint, words text) RETURNS text[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 10000 AS $$
BEGIN
    RETURN ARRAY(SELECT owner::text || ' ' || left(word, n)
        FROM unnest(string_to_array(words, ' ')) word, unnest('{1,2,3,4,5,6,8,12}'::int[]) n WHERE n <= length(word));
END
$$;
-- +goose StatementEnd

ALTER TABLE explorer.exchanges ADD pinned boolean NOT NULL DEFAULT false;
ALTER TABLE explorer.exchanges
    ADD ages_from timestamptz GENERATED ALWAYS AS (CASE WHEN NOT pinned AND state <> 'awaiting_approval' THEN at END) STORED, -- for pruning
    ADD words text COLLATE "C" GENERATED ALWAYS AS (
        explorer.words(method || ' ' || coalesce(response->>'status', state) || ' ' || url)) STORED;

DROP INDEX explorer.exchanges_at_idx;
CREATE INDEX ON explorer.exchanges (ages_from);
CREATE INDEX ON explorer.exchanges (owner, seq) WHERE pinned;
-- Each search reads the whole pending list, so it is kept short.
CREATE INDEX ON explorer.exchanges USING gin ((explorer.word_starts(owner, words) COLLATE "C")) WITH (gin_pending_list_limit = 128);

-- What still tells a repeat of an exchange that its owner has deleted.
CREATE TABLE explorer.deleted (
    owner       bigint NOT NULL REFERENCES core.people,
    fingerprint bytea,
    press       text,
    finished_at timestamptz NOT NULL
);
CREATE INDEX ON explorer.deleted (owner);
