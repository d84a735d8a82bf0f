import assert from "node:assert/strict";
import { test } from "node:test";
import { compareLeaves } from "./leaves.ts";

test("compareLeaves lists changed values, and declines when that would hide a change", () => {
  const before = '{"id": 1, "items": [{"price": 80.00}]}';
  assert.deepEqual(compareLeaves(before, before.replace("80.00", '"free"')), [
    { path: "items.0.price", before: "80.00", after: '"free"' },
  ]);
  for (const after of [before.replace("id", "ID"), before.replace("}]", "}, 2]"), `${before} `, "{", ""]) {
    assert.equal(compareLeaves(before, after), undefined, after);
  }
});
