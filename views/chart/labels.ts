// Wraps and shortens labels so that they fit and still differ. It uses no DOM: callers pass `measure`.

/** Returns the width of one line of text, in pixels. */
export type Measure = (text: string) => number;

/** The minimum distance between two labels, in pixels. */
export const labelGap = 6;

/** Returns the width of the widest line in `labels`. */
export function measureWidest(labels: string[], measure: Measure): number {
  return Math.max(0, ...labels.flatMap((label) => label.split("\n")).map(measure));
}

/** Returns the largest integer from 0 to `max` that `isValid` accepts, or 0. `isValid` must be monotonic. */
function findLargest(max: number, isValid: (value: number) => boolean): number {
  let [low, high] = [0, max];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (isValid(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

const separator = /[\s/_-]/;

/** Splits `text` into lines of at most `maxWidth`, after a separator if the line has one. */
function wrapText(text: string, maxWidth: number, measure: Measure): string[] {
  if (measure(text) <= maxWidth) return [text];
  const chars = [...text];
  const getPrefix = (length: number) => chars.slice(0, length).join("").trimEnd();
  const maxLength = findLargest(chars.length, (length) => measure(getPrefix(length)) <= maxWidth) || 1;
  const length = chars.slice(0, maxLength).findLastIndex((char) => separator.test(char) || char === "…") + 1;
  const end = length > 1 ? length : maxLength;
  const rest = chars.slice(end).join("").trimStart();
  return [getPrefix(end), ...(rest ? wrapText(rest, maxWidth, measure) : [])];
}

/** Keeps the characters within the `[start, end)` ranges, and replaces each omitted run with an ellipsis. */
function elideText(chars: string[], ranges: [number, number][]): string {
  const isKept = (index: number) => ranges.some(([start, end]) => start <= index && index < end);
  const parts = chars.map((char, index) => (isKept(index) ? char : index === 0 || isKept(index - 1) ? "…" : ""));
  return parts.join("").replace(/ ?… ?/g, "…");
}

/** Shortens `chars` until `fits` accepts it, keeping each position at which it first differs from one of `others`. */
function shortenLabel(chars: string[], others: string[][], fits: (text: string) => boolean): string {
  const indexes = others.map((other) => [...chars, ""].findIndex((char, index) => char !== (other[index] ?? "")));
  const differences = [...new Set(indexes)].filter((index) => index >= 0);
  const getWordRanges = (length: number) =>
    differences.map((index): [number, number] => {
      const wordStart = chars.slice(0, index).findLastIndex((char) => separator.test(char)) + 1;
      const start = index - wordStart > 12 ? index - 3 : wordStart;
      return [start, Math.max(index + 1, start + length)];
    });
  // In order of preference: the start and the differing words, those words alone, the differing characters alone.
  const strategies: [minLength: number, getRanges: (length: number) => [number, number][]][] = [
    [5, (length) => [[0, length], ...getWordRanges(length)]],
    [1, getWordRanges],
    [1, (length) => differences.map((index) => [index, index + length])],
  ];
  for (const [minLength, getRanges] of strategies) {
    const length = findLargest(chars.length, (length) => fits(elideText(chars, getRanges(length))));
    if (length >= minLength && getRanges(length).length > 0) return elideText(chars, getRanges(length));
  }
  return elideText(chars, [[0, findLargest(chars.length, (length) => fits(elideText(chars, [[0, length]])))]]);
}

/**
 * Wraps each label into at most `maxLines` lines of `maxWidth` pixels, joined by "\n", and shortens those that need
 * more. Different labels give different results: as a last resort, a result is prefixed with its 1-based index.
 */
export function fitLabels(labels: string[], maxWidth: number, maxLines: number, measure: Measure): string[] {
  const normalized = labels.map((label) => label.replace(/\s+/g, " "));
  const characters = normalized.map((label) => [...label]);
  const fits = (text: string) => wrapText(text, maxWidth, measure).length <= maxLines;
  const shortened = normalized.map((label) => (fits(label) ? label : shortenLabel([...label], characters, fits)));
  return shortened.map((text, index) => {
    const isAmbiguous = shortened.some((other, i) => other === text && normalized[i] !== normalized[index]);
    const unique = isAmbiguous ? shortenLabel([...`${index + 1}: ${text}`], [], fits) : text;
    return wrapText(unique, maxWidth, measure).join("\n");
  });
}
