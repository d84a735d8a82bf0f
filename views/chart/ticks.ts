// Chooses which periods, or which bin edges, have a label at the available width.

import { labelGap, type Measure } from "./labels.ts";
import type { Grain } from "./tools.gen.ts";

/** Returns whether `ticks`, centred `spacing` pixels apart, are at least `gap` apart on each of their two lines. */
function canFitTicks(ticks: string[], spacing: number, measure: Measure, gap = labelGap): boolean {
  const rightEdges: number[] = [];
  return ticks.every((tick, index) =>
    tick.split("\n").every((line, lineIndex) => {
      if (!line) return true;
      const halfWidth = measure(line) / 2;
      const previousEdge = rightEdges[lineIndex] ?? -Infinity;
      rightEdges[lineIndex] = index * spacing + halfWidth;
      return index * spacing - halfWidth >= previousEdge + gap;
    }),
  );
}

/** Splits a period's label into its name and its context: "Dec" and "2025", or "14:00" and "3 Mar 2025". */
function splitPeriodLabel(label: string): { name: string; context: string } {
  const patterns = [/^(?<context>.+) (?<name>\d\d:\d\d.*)$/, /^(?<name>.+) (?<context>\d{4})$/];
  const match = [...patterns, /^(?<context>\d{4})-(?<name>W\d\d)$/]
    .map((pattern) => label.match(pattern))
    .find(Boolean);
  return { name: match?.groups?.name ?? label, context: match?.groups?.context ?? "" };
}

/** The numbers of periods between two ticks that follow the calendar. */
const tickSteps: Record<Grain, number[]> = {
  hour: [1, 2, 3, 4, 6, 12, 24, 48],
  day: [1, 2, 7, 14, 28, 56],
  week: [1, 2, 4, 8, 13, 26, 52],
  month: [1, 2, 3, 6, 12, 24, 60],
  quarter: [1, 2, 4, 8, 20, 40],
  year: [1, 2, 5, 10, 20, 50],
};

/**
 * Returns the tick of each period, or "" if it has none. The ticks are the whole labels if all fit at `spacing` pixels.
 * Otherwise they are evenly spaced names, with the year or date on a second line on the first and where it changes.
 */
export function getPeriodTicks(labels: string[], grain: Grain, spacing: number, measure: Measure): string[] {
  const whole = labels.map((label) => label.replace(/^Week of /, ""));
  if (canFitTicks(whole, spacing, measure, 2 * labelGap)) return whole;
  const parts = whole.map(splitPeriodLabel);
  let ticks: string[] = [];
  for (const step of tickSteps[grain]) {
    // One tick is on a round year, or on the first period of a year or of a day.
    const anchor = parts.findIndex(({ name, context }, index) =>
      grain === "year" ? Number(name) % step === 0 : index > 0 && context !== parts[index - 1]?.context,
    );
    const offset = Math.max(0, anchor) % step;
    ticks = parts.map(({ name, context }, index) => {
      if (index % step !== offset) return "";
      return context && context !== parts[index - step]?.context ? `${name}\n${context}` : name;
    });
    // A thinned axis needs wider gaps, or a tick appears to belong to the adjacent bars too.
    if (canFitTicks(ticks, spacing, measure, step > 1 ? 2 * labelGap : labelGap)) break;
  }
  return ticks;
}

/** Returns the edges of a histogram's bins, which are labelled "low to high", or undefined if one is not a number. */
export function parseBinEdges(labels: string[]): number[] | undefined {
  const bins = labels.map((label) => label.split(" to ").map(Number));
  const edges = [bins[0]?.[0], ...bins.map(([, high]) => high)] as number[];
  return edges.every(Number.isFinite) ? edges : undefined;
}

/** Returns the tick of each of `edges`, or "" if it has none. The ticks are on the roundest values that fit. */
export function getEdgeTicks(edges: number[], format: (edge: number) => string, spacing: number, measure: Measure) {
  const [first = 0, second = 1] = edges;
  const binWidth = second - first;
  const firstMultiple = Math.round(first / binWidth);
  const texts = edges.map(format);
  const isRound = (step: number) => /^[125]e/.test((step * binWidth).toExponential(1).replace(".0", ""));
  for (const step of [1, 2, 4, 5, 10, 20].filter((step) => step === 1 || isRound(step))) {
    const ticks = texts.map((text, index) => ((firstMultiple + index) % step === 0 ? text : ""));
    if (ticks.filter(Boolean).length > 1 && canFitTicks(ticks, spacing, measure, 2 * labelGap)) return ticks;
  }
  return texts.map((text, index) => (index === 0 || index === edges.length - 1 ? text : ""));
}

/**
 * Returns the starts of at most `maxCount` round years between the times `first` and `last`, or undefined if that span
 * is under ten years. ECharts counts its own year ticks from the first year, which gives 1850, 1907, 1964.
 */
export function getRoundYears(first: number, last: number, maxCount: number): number[] | undefined {
  const [firstYear, lastYear] = [new Date(first - 1).getUTCFullYear() + 1, new Date(last).getUTCFullYear()];
  const span = lastYear - firstYear;
  if (!(span >= 10)) return undefined;
  const step = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000].find((step) => span / step < maxCount) ?? 2000;
  const years = Array.from({ length: span + 1 }, (_, index) => firstYear + index);
  return years.filter((year) => year % step === 0).map((year) => new Date(0).setUTCFullYear(year));
}
