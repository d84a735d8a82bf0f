// Formats Postgres's text values for the locale, without rounding them or converting their time zone.

import { formatNumber, formatTime } from "../shared/format.ts";
import type { Column, Grain } from "./tools.gen.ts";

export const day = 86_400_000;

/** Parses the local time of a date or timestamp as UTC, so that the browser's zone has no effect. NaN if invalid. */
export function parseWallClock(text: string): number {
  const [, date, time = "00:00:00"] = text.match(/^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d(?:\.\d+)?)[-+:\d]*)?$/) ?? [];
  return date ? Date.parse(`${date}T${time}Z`) : Number.NaN;
}

export function formatWallClock(time: number, options: Intl.DateTimeFormatOptions): string {
  return formatTime(time, { ...options, timeZone: "UTC" });
}

export function isTemporal({ kind }: Column): boolean {
  return kind === "date" || kind === "timestamp" || kind === "instant";
}

export function isDuration(column?: Column): boolean {
  return column?.kind === "duration";
}

/** Formats a value without rounding. The digits of years and ids are not grouped. */
export function formatValue(text: string | null, column: Column): string {
  if (text === null) return "NULL";
  if (isTemporal(column)) return formatTimestamp(text);
  return column.kind === "number" && !isIdentifierColumn(column.name) ? formatExact(text) : text;
}

export function formatExact(text: string | null): string {
  const [, sign, whole, fraction] = text?.match(/^(-?)(\d+)(?:\.(\d+))?$/) ?? [];
  if (!whole) return text ?? "NULL";
  const latin = { numberingSystem: "latn" };
  const point = formatNumber(0.5, latin).charAt(1);
  return sign + formatNumber(BigInt(whole), latin) + (fraction ? point + fraction : "");
}

/** The time of day stays as Postgres wrote it, because Intl has neither microseconds nor the value's own offset. */
export function formatTimestamp(text: string): string {
  const time = parseWallClock(text);
  return Number.isNaN(time) ? text : formatWallClock(time, { dateStyle: "medium" }) + text.slice(10);
}

/** Formats the period that begins at `text`. */
export function formatPeriod(text: string, grain?: Grain): string {
  const time = parseWallClock(text);
  if (Number.isNaN(time) || !grain || grain === "hour") return formatTimestamp(text);
  const year = text.slice(0, 4);
  if (grain === "year") return year;
  if (grain === "quarter") return `Q${Math.ceil(Number(text.slice(5, 7)) / 3)} ${year}`;
  if (grain === "month") return formatWallClock(time, { month: "short", year: "numeric" });
  return (grain === "week" ? "Week of " : "") + formatTimestamp(text.slice(0, 10));
}

/** Formats a tick of an axis that extends to `magnitude`, which selects one notation for all ticks: 9K, 12K. */
export function formatTick(value: number, magnitude: number, maximumSignificantDigits = 12): string {
  const size = Math.abs(value);
  const extreme = size >= 1e15 || (size > 0 && size < 1e-6);
  const notation = extreme ? "scientific" : magnitude >= 10_000 ? "compact" : "standard";
  return formatNumber(value, { notation, maximumSignificantDigits });
}

export function isIdentifierColumn(column: string): boolean {
  return /(^|[_ ])(id|year)$/i.test(column) || /[a-z]I[dD]$/.test(column);
}

export function humanize(name: string): string {
  return name.replaceAll("_", " ");
}
