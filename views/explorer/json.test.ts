import assert from "node:assert/strict";
import { test } from "node:test";
import { formatJSON, splitJSONLines } from "./json.ts";

test("formatting changes only the space between tokens", () => {
  assert.equal(
    formatJSON('{"a" :1E+400,"a":[-0.0, {}],"\\u00e9":"x  y"}'),
    '{\n  "a": 1E+400,\n  "a": [\n    -0.0,\n    {}\n  ],\n  "\\u00e9": "x  y"\n}',
  );
});

test("what is not JSON is left alone", () => {
  for (const text of [
    "Not found",
    "[1 2]",
    "[01]",
    '{"a":1} // note',
    '["cut',
    "",
    '{"a":1,}',
    "[1,]",
    "[1}",
    '{"a"}',
    "[[]",
  ]) {
    assert.equal(splitJSONLines(text), undefined, text);
  }
});
