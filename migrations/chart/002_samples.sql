-- +goose Up
-- The files of data/ that have been loaded.
CREATE TABLE chart.samples (name text PRIMARY KEY);

-- The built-in source. It is a schema apart, so that its reader needs no right to the app's own.
CREATE SCHEMA chart_data;

CREATE TABLE chart_data.seattle_weather (
    date          date PRIMARY KEY,
    precipitation numeric NOT NULL,
    temp_max      numeric NOT NULL,
    temp_min      numeric NOT NULL,
    wind          numeric NOT NULL,
    weather       text NOT NULL
);
COMMENT ON TABLE chart_data.seattle_weather IS 'Sample: daily weather in Seattle, 2012 to 2015 (NOAA)';
COMMENT ON COLUMN chart_data.seattle_weather.date IS 'Day of the observation';
COMMENT ON COLUMN chart_data.seattle_weather.precipitation IS 'Millimetres';
COMMENT ON COLUMN chart_data.seattle_weather.temp_max IS 'Daily high, °C';
COMMENT ON COLUMN chart_data.seattle_weather.temp_min IS 'Daily low, °C';
COMMENT ON COLUMN chart_data.seattle_weather.wind IS 'Average wind speed';
COMMENT ON COLUMN chart_data.seattle_weather.weather IS 'drizzle, fog, rain, snow or sun; synthesized, not observed';

CREATE TABLE chart_data.penguins (
    species           text NOT NULL,
    island            text NOT NULL,
    beak_length_mm    numeric,
    beak_depth_mm     numeric,
    flipper_length_mm integer,
    body_mass_g       integer,
    sex               text
);
COMMENT ON TABLE chart_data.penguins IS 'Sample: penguins measured in the Palmer Archipelago, one per row (Palmer Station LTER)';
COMMENT ON COLUMN chart_data.penguins.species IS 'Adelie, Chinstrap or Gentoo';
COMMENT ON COLUMN chart_data.penguins.island IS 'Biscoe, Dream or Torgersen';
COMMENT ON COLUMN chart_data.penguins.beak_length_mm IS 'Millimetres';
COMMENT ON COLUMN chart_data.penguins.beak_depth_mm IS 'Millimetres';
COMMENT ON COLUMN chart_data.penguins.flipper_length_mm IS 'Millimetres';
COMMENT ON COLUMN chart_data.penguins.body_mass_g IS 'Grams';
COMMENT ON COLUMN chart_data.penguins.sex IS 'FEMALE, MALE or NULL';

CREATE TABLE chart_data.gapminder (
    year        integer,
    country     text,
    cluster     integer NOT NULL,
    pop         bigint NOT NULL,
    life_expect numeric NOT NULL,
    fertility   numeric NOT NULL,
    PRIMARY KEY (country, year)
);
COMMENT ON TABLE chart_data.gapminder IS 'Sample: population, life expectancy and fertility of 62 countries, 1955 to 2005 (Gapminder)';
COMMENT ON COLUMN chart_data.gapminder.year IS 'Every fifth year';
COMMENT ON COLUMN chart_data.gapminder.country IS 'Name in English';
COMMENT ON COLUMN chart_data.gapminder.cluster IS 'Region: 0 South Asia, 1 Europe and Central Asia, 2 Sub-Saharan Africa, 3 America, 4 East Asia and Pacific, 5 Middle East and North Africa';
COMMENT ON COLUMN chart_data.gapminder.pop IS 'People';
COMMENT ON COLUMN chart_data.gapminder.life_expect IS 'Life expectancy at birth, years';
COMMENT ON COLUMN chart_data.gapminder.fertility IS 'Children per woman';
