// Ranges of x. The server takes them as text: a wall clock time in the chart's zone, or a number.

import { formatDuration } from "./duration.ts";
import type { Chart, Grain } from "./tools.gen.ts";
import { day, formatExact, formatTimestamp, isDuration, parseWallClock } from "./values.ts";

export type Range = { from?: string; to?: string };

export const fullRange: Range = { from: undefined, to: undefined };

const maxPeriodLength = { hour: day / 24, day, week: 7 * day, month: 31 * day, quarter: 92 * day, year: 366 * day };

export function isTimeline(chart: Chart): boolean {
  return !Number.isNaN(parseWallClock(chart.drawing.extent?.[0] ?? ""));
}

/** Returns the first and last x of a range. An open end is replaced by that of the whole result. */
function parseRangeEnds(chart: Chart, { from, to }: Range): [number, number] {
  const [first = "", last = ""] = chart.drawing.extent ?? [];
  const read = isTimeline(chart) ? parseWallClock : Number;
  return [read(from ?? first), read(to ?? last)];
}

function getPeriodStart(time: number, grain: Grain): number {
  const months = { month: 1, quarter: 3, year: 12 }[grain as string];
  if (months) {
    const date = new Date(getPeriodStart(time, "day"));
    return date.setUTCMonth(date.getUTCMonth() - (date.getUTCMonth() % months), 1);
  }
  const monday = 4 * day; // 1970 began on a Thursday
  return Math.floor((time - monday) / maxPeriodLength[grain]) * maxPeriodLength[grain] + monday;
}

function getNextStart(time: number, grain: Grain): number {
  return getPeriodStart(getPeriodStart(time, grain) + maxPeriodLength[grain], grain);
}

function getXColumn(chart: Chart) {
  return chart.drawing.columns.find(({ name }) => name === chart.x);
}

/** Returns the period that one mark covers, or undefined if x is continuous. */
function getGrain(chart: Chart): Grain | undefined {
  return chart.drawing.periods?.grain ?? chart.grain ?? (getXColumn(chart)?.kind === "date" ? "day" : undefined);
}

/** Formats `time` as `from` or `to`: a date, which stands for its whole day, if `grain` is a day or longer. */
function formatBound(time: number, grain?: Grain): string {
  const text = new Date(time).toISOString().slice(0, -1).replace("T", " ");
  return grain && grain !== "hour" ? text.slice(0, 10) : text.replace(".000", "");
}

/** Formats the `to` that ends just before `nextStart`. Postgres counts microseconds. */
function formatEndBefore(nextStart: number, grain: Grain): string {
  return formatBound(nextStart - 1, grain) + (grain === "hour" ? "999" : "");
}

/** Returns the first and last x of the whole result. A row that stands for a period lasts until that period's end. */
export function getExtent(chart: Chart): [first: string, last: string] {
  const { extent: [first = "", last = ""] = [], periods } = chart.drawing;
  if (!periods || chart.grain || periods.grain === "hour" || !isTimeline(chart)) return [first, last];
  return [first, formatEndBefore(getNextStart(parseWallClock(last), periods.grain), periods.grain)];
}

/** Returns the range of the whole periods, if x has any, from `low` to `high`. An end outside the result is open. */
function createRange(chart: Chart, low: number, high: number): Range {
  const [first, last] = parseRangeEnds(chart, fullRange);
  const grain = getGrain(chart);
  const format = (x: number, isEnd: boolean) => {
    if (!isTimeline(chart)) return x.toFixed(Math.max(0, Math.min(100, 3 - Math.floor(Math.log10(high - low)))));
    if (grain)
      return isEnd ? formatEndBefore(getNextStart(x, grain), grain) : formatBound(getPeriodStart(x, grain), grain);
    const unit = high - low > 60_000 ? 1000 : 1;
    return formatBound((isEnd ? Math.ceil : Math.floor)(x / unit) * unit);
  };
  return { from: low > first ? format(low, false) : undefined, to: high < last ? format(high, true) : undefined };
}

/**
 * Returns the part of the chart's current range from `low` to `high`, which are values of x, or category indexes on a
 * period axis. It covers whole periods, but never extends past the current range.
 */
export function selectRange(chart: Chart, low: number, high: number): Range {
  const { grain, starts } = chart.drawing.periods ?? {};
  if (grain && starts?.length) {
    const [firstIndex, lastIndex] = [Math.min(low, starts.length - 1), Math.max(high, 0)];
    const [start, nextStart] = [firstIndex > 0 && starts[firstIndex], starts[lastIndex + 1]];
    return {
      from: start ? formatBound(parseWallClock(start), grain) : chart.from,
      to: nextStart ? formatEndBefore(parseWallClock(nextStart), grain) : chart.to,
    };
  }
  const { from, to } = createRange(chart, low, high);
  const parseStart = isTimeline(chart) ? parseWallClock : Number;
  const parseEnd = (text: string) => parseStart(text) + (isTimeline(chart) && text.length === 10 ? day - 1 : 0);
  return {
    from: !from || (chart.from && parseStart(from) < parseStart(chart.from)) ? chart.from : from,
    to: !to || (chart.to && parseEnd(to) > parseEnd(chart.to)) ? chart.to : to,
  };
}

/** Returns the current range multiplied by `factor`. Zooming in keeps `centre`, a mark's x, in the middle. */
export function scaleRange(chart: Chart, factor: number, centre?: number): Range {
  const periodCount = chart.drawing.periods?.starts?.length;
  if (periodCount && factor < 1) {
    const count = Math.max(1, Math.round(periodCount * factor));
    const centred = Math.round((centre ?? (periodCount - 1) / 2) - (count - 1) / 2);
    const firstIndex = Math.max(0, Math.min(periodCount - count, centred));
    return selectRange(chart, firstIndex, firstIndex + count - 1);
  }
  const [low, high] = parseRangeEnds(chart, chart);
  const [middle, radius] = [centre ?? (low + high) / 2, ((high - low || 1) * factor) / 2];
  return (factor < 1 ? selectRange : createRange)(chart, middle - radius, middle + radius);
}

/**
 * Returns the presets that are shorter than the result, shortest first. Each has exactly the length in its name, and
 * ends where the data does, which for an old table is not today.
 */
export function getPresets(chart: Chart): { name: string; range: Range }[] {
  if (!isTimeline(chart)) return [];
  const [first, last] = getExtent(chart).map(parseWallClock) as [number, number];
  const grain = getGrain(chart);
  const end = getNextStart(last, "day");
  const subtractYears = (years: number) => new Date(end).setUTCFullYear(new Date(end).getUTCFullYear() - years);
  // Only an aggregate can split a period: rows that are months have no last 30 days.
  const hasDays = Boolean(chart.grain) || !grain || maxPeriodLength[grain] < maxPeriodLength.month;
  const starts = {
    "24 hours": grain ? grain === "hour" && getNextStart(last, grain) - day : last - day,
    "7 days": hasDays && end - 7 * day,
    "30 days": hasDays && end - 30 * day,
    "90 days": hasDays && end - 90 * day,
    "12 months": subtractYears(1),
    "5 years": subtractYears(5),
  };
  return Object.entries(starts).flatMap(([name, start]) => {
    if (start === false || last - start >= (last - first) * 0.8) return [];
    return { name, range: { from: formatBound(start, name === "24 hours" ? "hour" : "day"), to: undefined } };
  });
}

export function describeRange(chart: Chart): string {
  const [first, last] = getExtent(chart);
  const formatNumeric = isDuration(getXColumn(chart)) ? formatDuration : formatExact;
  const format = (text: string) => (Number.isNaN(parseWallClock(text)) ? formatNumeric(text) : formatTimestamp(text));
  return `${format(chart.from ?? first)} – ${format(chart.to ?? last)}`;
}
