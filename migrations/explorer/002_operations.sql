-- +goose Up
-- A connection's OpenAPI document, digested. The document itself is not kept.
CREATE TABLE explorer.operations (
    connection text NOT NULL REFERENCES explorer.connections ON DELETE CASCADE ON UPDATE CASCADE,
    position   int NOT NULL, -- in the document
    method     text NOT NULL,
    path       text NOT NULL, -- as the document has it
    url        text NOT NULL, -- at the connection
    id         text NOT NULL,
    summary    text NOT NULL,
    title      text NOT NULL, -- to search, in lower case: the method, path, id and summary
    keywords   text NOT NULL, -- likewise: the tags and the start of the description
    detail     text NOT NULL,
    start      json NOT NULL, -- an openapi.Start
    PRIMARY KEY (connection, position)
);
