// Numbers and times in the host's locale and time zone.

import { host } from "./host.ts";

const formatters = new Map<string, unknown>();

/** Returns a cached Intl formatter. Constructing one costs about 100 times as much as using it. */
function getFormatter<Options, Format>(
  Formatter: new (locale: string | undefined, options: Options) => Format,
  options: Options,
): Format {
  const locale = host.context.locale?.replaceAll("_", "-");
  const key = JSON.stringify([Formatter.name, locale, options]);
  if (!formatters.has(key)) formatters.set(key, new Formatter(locale, options));
  return formatters.get(key) as Format;
}

/** Formats an instant: an RFC 3339 string, or milliseconds since 1970. */
export function formatTime(
  time: string | number,
  options: Intl.DateTimeFormatOptions = { dateStyle: "medium", timeStyle: "short" },
): string {
  return getFormatter(Intl.DateTimeFormat, { timeZone: host.context.timeZone, ...options }).format(new Date(time));
}

export function formatNumber(value: number | bigint, options: Intl.NumberFormatOptions = {}): string {
  // A frame's first formatter is slow to construct. Small integers, and small decimals in English, need none.
  const { maximumFractionDigits = 3, ...otherOptions } = options;
  if (Object.keys(otherOptions).length === 0) {
    const digits = `${Number(Number(value).toFixed(maximumFractionDigits))}`;
    const isEnglish = /^en([-_](US|GB))?$/.test(host.context.locale ?? navigator.language);
    if ((isEnglish ? /^\d{1,3}(\.\d+)?$/ : /^\d{1,3}$/).test(digits)) return digits;
  }
  return getFormatter(Intl.NumberFormat, options).format(value);
}

/** Returns `n` with its noun, such as "1 row" or "1,200 rows". */
export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(n)} ${n === 1 ? noun : plural}`;
}

export function formatSize(bytes: number): string {
  const [scale, unit] = bytes < 1024 ? [1, "B"] : bytes < 1024 ** 2 ? [1024, "KiB"] : [1024 ** 2, "MiB"];
  return `${formatNumber(bytes / scale, scale > 1 ? { maximumFractionDigits: 1 } : {})} ${unit}`;
}
