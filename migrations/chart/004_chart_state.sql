-- +goose Up
-- Rewrites stored charts in version 1 of their JSON format, which apps/chart/state.go and definition.go define.
ALTER TABLE chart.charts RENAME scene TO state;
ALTER TABLE chart.charts ADD definition json; -- the input of a run: SQL, source, time zone and requested spec

ALTER TABLE chart.views RENAME scene TO state;
ALTER TABLE chart.views
    ADD adjustment      json, -- the type, grain, hidden series and range that the user set
    ADD selected_values json; -- the selected row of a large result, whose index is not stable

-- parse_json replaces the escape \u0000, which jsonb rejects, but not an escaped backslash before "u0000".
CREATE FUNCTION chart.parse_json(source text) RETURNS jsonb LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT CASE WHEN strpos(source, E'\\u0000') = 0 THEN source
        ELSE regexp_replace(source, E'(?<!\\\\)((?:\\\\\\\\)*)\\\\u0000', E'\\1\\\\ufffd', 'g') END::jsonb
$$;

-- convert_keys returns 64-bit keys as strings. Their values stay valid: these charts' columns have no type, and
-- table.Column.Key hashes the unmodified text of such a column.
CREATE FUNCTION chart.convert_keys(keys jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_agg(key ORDER BY ordinal)
    FROM jsonb_array_elements_text(nullif(keys, 'null')) WITH ORDINALITY AS k (key, ordinal)
$$;

-- +goose StatementBegin
CREATE FUNCTION chart.convert_state(scene json) RETURNS json LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    source       jsonb := chart.parse_json(scene::text);
    metadata     jsonb := source->'Facts';
    render_data  jsonb := (source->'Drawing') - 'option' - 'unfinished';
    option_text  text := replace(source #>> '{Drawing,option}', '''', '"');
    series_names jsonb := jsonb_path_query_array(chart.parse_json(option_text), '$.series[*].name');
    hidden       jsonb;
    render_text  text;
BEGIN
    IF source->'Drawing' ? 'unfinished' THEN
        render_data := render_data || jsonb_build_object('partial',
            jsonb_build_array(jsonb_build_object('x', source #> '{Drawing,unfinished}', 'reason', 'unfinished')));
    END IF;

    -- Only one of several drawn series can be hidden.
    SELECT jsonb_agg(name) INTO hidden FROM jsonb_array_elements_text(metadata->'hidden') AS name
    WHERE series_names ? name AND jsonb_array_length(series_names) > 1 AND metadata->>'type' <> 'figure';
    metadata := jsonb_strip_nulls(metadata || jsonb_build_object('hidden', hidden));

    -- The option is spliced in as text, because jsonb would add whitespace, which counts against a result's size.
    render_text := coalesce('{"option":' || option_text || ',' || substr(render_data::text, 2), render_data::text);
    RETURN json_build_object('version', 1, 'metadata', metadata, 'render_data', render_text::json,
        'keys', jsonb_strip_nulls(jsonb_build_object(
            'series', chart.convert_keys(source #> '{Keys,Series}'),
            'categories', chart.convert_keys(source #> '{Keys,Categories}'),
            'edges', source #> '{Keys,Edges}')));
END $$;
-- +goose StatementEnd

-- The requested spec was not stored, so the completed spec replaces it. A table's columns were chosen automatically,
-- and so was the type of an empty result.
CREATE FUNCTION chart.extract_definition(scene jsonb) RETURNS json LANGUAGE sql IMMUTABLE STRICT AS $$
    SELECT json_strip_nulls(json_build_object(
        'version', 1, 'sql', scene #> '{Drawing,sql}', 'source', facts->'source', 'time_zone', facts->'time_zone',
        'spec', CASE WHEN facts->>'rows' = '0' THEN '{}' WHEN facts->>'type' = 'table' THEN '{"type": "table"}'
            ELSE spec END,
        'last_spec', CASE WHEN facts->>'type' <> 'table' THEN spec END))
    FROM (SELECT scene->'Facts') AS f (facts), LATERAL (
        SELECT jsonb_object_agg(key, value) FROM jsonb_each(facts)
        WHERE key IN ('type', 'x', 'y', 'series', 'size', 'aggregate', 'grain', 'fill_zero')) AS s (spec)
$$;

UPDATE chart.charts
SET state = chart.convert_state(state), definition = chart.extract_definition(chart.parse_json(state::text));
ALTER TABLE chart.charts ALTER definition SET NOT NULL;

UPDATE chart.views SET state = chart.convert_state(state) WHERE state IS NOT NULL;

-- An adjustment is the difference between a user's state and the chart's own.
UPDATE chart.views v SET adjustment = (
    SELECT json_object_agg(key, value)
    FROM (SELECT chart.parse_json(c.state::text)->'metadata') AS o (original),
        jsonb_each(chart.parse_json(v.state::text)->'metadata')
    WHERE key IN ('type', 'grain', 'hidden', 'from', 'to') AND value IS DISTINCT FROM original->key)
FROM chart.charts c WHERE c.id = v.chart AND v.state IS NOT NULL;

-- A selected row of a large result was stored by its index. Its text stays, but it has no rows to fetch.
UPDATE chart.views v SET selection = chart.parse_json(v.selection::text) || '{"rows": 0}'
FROM chart.charts c
WHERE c.id = v.chart AND c.rows IS NULL AND NOT chart.parse_json(v.selection::text) ? 'index';

DROP FUNCTION chart.extract_definition, chart.convert_state, chart.convert_keys, chart.parse_json;
