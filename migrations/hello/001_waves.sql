-- +goose Up
CREATE TABLE hello.waves (
    owner bigint NOT NULL REFERENCES core.people,
    name  text NOT NULL,
    press text NOT NULL,
    at    timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (owner, name, press)
);
