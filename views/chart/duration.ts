// Durations, which arrive as decimal numbers of seconds.

import { formatExact } from "./values.ts";

/** Formats `seconds` without rounding, such as "1d 2h 4.5s" for "93604.50". Other text is returned unchanged. */
export function formatDuration(seconds: string | null): string {
  const [, sign, whole, decimals = ""] = seconds?.match(/^(-?)(\d+)(?:\.(\d+))?$/) ?? [];
  if (!whole) return seconds ?? "NULL";
  const total = BigInt(whole);
  const fraction = `.${decimals}`.replace(/\.?0*$/, "");
  const amounts = {
    d: total / 86_400n,
    h: (total / 3600n) % 24n,
    m: (total / 60n) % 60n,
    s: `${total % 60n}${fraction}`,
  };
  const parts = Object.entries(amounts)
    .filter(([, amount]) => `${amount}` !== "0")
    .map(([unit, amount]) => formatExact(`${amount}`) + unit);
  return parts.length > 0 ? sign + parts.join(" ") : "0s";
}

/** Formats a tick's value, without its floating-point error. */
export function formatDurationTick(seconds: number): string {
  return formatDuration(Number(seconds.toPrecision(14)).toFixed(Math.abs(seconds) < 1e6 ? 9 : 3));
}

/** Rounds `seconds` to the second largest unit of `magnitude`: to minutes if `magnitude` is some hours. */
export function roundDuration(seconds: number, magnitude: number): number {
  if (magnitude < 60) return Number(seconds.toPrecision(3));
  const unit = magnitude < 3600 ? 1 : magnitude < 86_400 ? 60 : 3600;
  return Math.round(seconds / unit) * unit;
}

const clockIntervals = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];

/** Returns an axis that covers `low` to `high` seconds in about `intervalCount` round numbers of one unit. */
export function getDurationScale(low: number, high: number, intervalCount: number) {
  const minInterval = (high - low || Math.abs(high) || 1) / intervalCount;
  const unit = minInterval > 86_400 ? 86_400 : 1;
  const power = unit * 10 ** Math.floor(Math.log10(minInterval / unit));
  const decimalIntervals = [1, 2, 5, 10].map((multiple) => multiple * power);
  const candidates = minInterval < 1 || unit > 1 ? decimalIntervals : clockIntervals;
  const interval = candidates.find((candidate) => candidate >= minInterval) ?? minInterval;
  const min = Math.floor(low / interval) * interval;
  return { interval, min, max: Math.max(min + interval, Math.ceil(high / interval) * interval) };
}
