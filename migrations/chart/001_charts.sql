-- +goose Up
-- A chart is a snapshot. The columns are json, not jsonb, as they are only ever read whole.
CREATE TABLE chart.charts (
    id         text PRIMARY KEY,
    owner      bigint NOT NULL REFERENCES core.people,
    created_at timestamptz NOT NULL DEFAULT now(),
    title      text NOT NULL,
    shared     boolean NOT NULL DEFAULT false,
    scene      json NOT NULL, -- what the model was told, and what the card paints
    rows       bytea,         -- a table.Snapshot in Snappy; NULL for a result that is too large

    -- For a chart that was refreshed or edited from another.
    previous   text,
    lineage    text NOT NULL, -- the id of the first in the line
    press      text,          -- the key of the button press
    UNIQUE (owner, previous, press)
);

ALTER TABLE chart.charts ALTER rows SET STORAGE EXTERNAL; -- it is compressed already

CREATE INDEX ON chart.charts (owner, created_at DESC);
CREATE INDEX ON chart.charts (lineage);
CREATE INDEX ON chart.charts (created_at); -- for pruning

-- What one person, the owner or a visitor, did with a chart.
CREATE TABLE chart.views (
    chart     text NOT NULL REFERENCES chart.charts ON DELETE CASCADE,
    person    bigint NOT NULL REFERENCES core.people,
    scene     json, -- NULL while it is the chart's own
    selection json,
    PRIMARY KEY (chart, person)
);
