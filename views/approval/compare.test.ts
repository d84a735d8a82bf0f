import assert from "node:assert/strict";
import { test } from "node:test";
import { compareCharacters, type Segment } from "./compare.ts";

const formatSegments = (segments: Segment[]) =>
  segments.map(({ text, isChanged }) => (isChanged ? `«${text}»` : text)).join("");

test("only the characters that differ are marked", () => {
  for (const expected of [
    ['{"a":«8»0.00,"to":"acct_77«1»9"}', '{"a":«3»0.00,"to":"acct_77«7»9"}'],
    ["100", "100«0»"],
    ["pay «😀»", "pay «😁»"],
    ["", "«new»"],
  ]) {
    const [before = "", after = ""] = expected.map((text) => text.replace(/[«»]/g, ""));
    const segments = compareCharacters(before, after);
    assert.deepEqual([formatSegments(segments.before), formatSegments(segments.after)], expected);
  }
});
