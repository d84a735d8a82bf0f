// Differences between two texts, by line and within a line. Time is linear in their length.

/** A run of items that both lists share (`isChanged` false, and the two are equal), or a replacement. */
export type Hunk = { isChanged: boolean; before: string[]; after: string[] };

/** A run of characters within a line. */
export type Segment = { text: string; isChanged: boolean };

/** How many items ahead to search for a common one. */
const lookahead = 100;

/** Returns hunks that cover both lists in order. The result need not be the shortest diff. */
export function compareLists(before: string[], after: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let i = 0;
  let j = 0;
  function findNearestMatch(): [number, number] {
    for (let distance = 0; distance < lookahead; distance++) {
      for (let x = 0; x <= distance && i + x < before.length; x++) {
        if (before[i + x] === after[j + distance - x]) return [x, distance - x];
      }
    }
    return [lookahead / 2, lookahead / 2];
  }
  while (i < before.length || j < after.length) {
    const offsets = findNearestMatch();
    const isChanged = offsets[0] + offsets[1] > 0;
    const [beforeCount, afterCount] = isChanged ? offsets : [1, 1];
    if (hunks.at(-1)?.isChanged !== isChanged) hunks.push({ isChanged, before: [], after: [] });
    const hunk = hunks.at(-1) as Hunk;
    hunk.before.push(...before.slice(i, i + beforeCount));
    hunk.after.push(...after.slice(j, j + afterCount));
    i += beforeCount;
    j += afterCount;
  }
  return hunks;
}

/** A token is a word, a backslash escape or any other character. */
const splitTokens = (text: string) => text.match(/[\p{L}\p{M}\p{N}]+|\\?./gsu) ?? [];
const splitCharacters = (tokens: string[]) => tokens.join("").match(/.\p{M}*/gsu) ?? [];

/** Splits two lists into three hunks: their common prefix, what differs, and their common suffix. */
function splitCommonEnds(before: string[], after: string[]): [Hunk, Hunk, Hunk] {
  const minLength = Math.min(before.length, after.length);
  let prefix = 0;
  let suffix = 0;
  while (prefix < minLength && before[prefix] === after[prefix]) prefix++;
  while (prefix + suffix < minLength && before.at(-1 - suffix) === after.at(-1 - suffix)) suffix++;
  const toCommonHunk = (items: string[]) => ({ isChanged: false, before: items, after: items });
  const getMiddle = (items: string[]) => items.slice(prefix, items.length - suffix);
  return [
    toCommonHunk(before.slice(0, prefix)),
    { isChanged: true, before: getMiddle(before), after: getMiddle(after) },
    toCommonHunk(before.slice(before.length - suffix)),
  ];
}

/** Splits both texts into segments, in which the characters that differ are marked. */
export function compareCharacters(before: string, after: string): { before: Segment[]; after: Segment[] } {
  const [prefix, middle, suffix] = splitCommonEnds(splitTokens(before), splitTokens(after));
  const narrowed = compareLists(middle.before, middle.after).flatMap((hunk) =>
    splitCommonEnds(splitCharacters(hunk.before), splitCharacters(hunk.after)),
  );
  const segments = { before: [] as Segment[], after: [] as Segment[] };
  for (const hunk of [prefix, ...narrowed, suffix]) {
    appendSegment(segments.before, hunk.before, hunk.isChanged);
    appendSegment(segments.after, hunk.after, hunk.isChanged);
  }
  return segments;
}

function appendSegment(segments: Segment[], characters: string[], isChanged: boolean): void {
  const last = segments.at(-1);
  const text = characters.join("");
  if (last?.isChanged === isChanged) last.text += text;
  else if (text) segments.push({ text, isChanged });
}
