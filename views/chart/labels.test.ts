// Asserts on the labels and marks that are drawn on the canvas.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { type Box, type Recording, readCanvas, recordCanvas } from "../testing/canvas.ts";
import { type Card, type Options, usePorthole } from "../testing/harness.ts";
import { fitLabels } from "./labels.ts";

const porthole = usePorthole();
const widths = [360, 720];
/** The first series' colour in the light theme. */
const seriesColor = "#2a7ac4";

const getCentreX = ({ left, right }: Box) => (left + right) / 2;
const getButton = (card: Card, name: string) => card.view.getByRole("button", { name, exact: true });
const joinLines = (lines: Recording["texts"]) => lines.map(({ text }) => text).join(" ");
let screenshotCount = 0;

/** Returns the card's drawing, and fails if any text overlaps another or is outside the canvas. */
async function readDrawing(card: Card): Promise<Recording> {
  const recording = await readCanvas(card);
  const directory = process.env.SCREENSHOTS;
  if (directory) await card.screenshot(join(directory, `labels-${String(++screenshotCount).padStart(2, "0")}.png`));
  for (const a of recording.texts) {
    const isInside = a.left >= -1 && a.top >= -1 && a.right <= recording.width + 1 && a.bottom <= recording.height + 1;
    assert.ok(isInside, `"${a.text}" is outside the canvas`);
    for (const b of recording.texts.filter((b) => b !== a && !a.rotated && !b.rotated)) {
      const overlaps = a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      assert.ok(!overlaps, `"${a.text}" overlaps "${b.text}"`);
    }
  }
  return recording;
}

/** Returns the vertical bars from left to right, each with the lines of text that are centred under it. */
function readBars({ fills, texts }: Recording) {
  return fills
    .toSorted((a, b) => a.left - b.left)
    .map((bar) => {
      const lines = texts.filter((line) => line.top > bar.bottom && Math.abs(getCentreX(line) - getCentreX(bar)) < 1.5);
      return { ...bar, label: joinLines(lines), height: bar.bottom - bar.top };
    });
}

/** Returns the text to the left of each horizontal bar or heatmap row, from top to bottom. */
function readRowLabels({ fills, texts }: Recording): string[] {
  const left = Math.min(...fills.map((fill) => fill.left));
  const rows = fills.filter((fill) => fill.left < left + 1).toSorted((a, b) => a.top - b.top);
  const isBeside = (line: Box, row: Box) => Math.abs(line.top + line.bottom - row.top - row.bottom) / 2 < 12;
  return rows.map((row) => joinLines(texts.filter((line) => line.right < left && isBeside(line, row))));
}

/**
 * Asserts that the bar of the nth smallest value has the label `expected[n]`, if it has one. A label may omit the year
 * of the label before it. Returns the number of labelled bars.
 */
function assertBarLabels(recording: Recording, expected: string[]): number {
  const bars = readBars(recording);
  assert.equal(bars.length, expected.length);
  assert.deepEqual(
    bars,
    bars.toSorted((a, b) => a.height - b.height),
    "the bars are not in the order of their values",
  );
  let year = "";
  for (const [index, { label }] of bars.entries()) {
    if (!label) continue;
    const ownYear = label.match(/\b\d{4}\b/)?.[0];
    year = ownYear ?? year;
    const wholeLabel = (ownYear ? label : `${label} ${year}`).replace(/^(W\d\d) (\d{4})$/, "$2-$1");
    assert.equal(wholeLabel, expected[index]?.replace("Week of ", ""));
  }
  return bars.filter(({ label }) => label).length;
}

function openChart(args: Record<string, unknown>, options: Options = {}) {
  return porthole.open("visualize_data", args, { beforeCall: recordCanvas, ...options });
}

for (const width of widths) {
  const suffixes = ["North America, annual", "North America, monthly", "Europe, annual", "Europe, monthly"];
  const names = `unnest(array['${suffixes.join("', '")}']) WITH ORDINALITY t(suffix, n)`;
  const plan = "'Enterprise customer support plan, ' || suffix AS plan";

  test(`long labels with a common prefix differ on bars, heatmap rows and the legend at ${width} px`, async () => {
    const bars = { sql: `SELECT ${plan}, n FROM ${names} ORDER BY n`, type: "bar" };
    const sql = `SELECT tier, ${plan}, n FROM ${names}, unnest(array['a', 'b']) tier ORDER BY n`;
    const split = { sql, x: "tier", series: "plan", y: ["n"] };
    for (const args of [bars, { ...split, type: "heatmap" }]) {
      const labels = readRowLabels(await readDrawing(await openChart(args, { width })));
      const words = labels.map((label) => `${label.match(/Nor|Eur/)} ${label.match(/ann|mon/)}`);
      assert.deepEqual(words.toSorted(), ["Eur ann", "Eur mon", "Nor ann", "Nor mon"], labels.join("\n"));
    }

    const card = await openChart({ ...split, type: "bar" }, { width });
    await readDrawing(card);
    for (const suffix of suffixes) {
      const entry = card.view.getByRole("list", { name: "Legend" }).getByText(suffix);
      assert.ok(await entry.evaluate((element) => element.scrollWidth <= element.clientWidth), suffix);
    }
  });

  test(`long labels under a line differ at ${width} px`, async () => {
    const card = await openChart({ sql: `SELECT ${plan}, n FROM ${names} ORDER BY n`, type: "line" }, { width });
    const text = joinLines((await readDrawing(card)).texts);
    assert.equal(text.match(/Nor|Eur|ann|mon/g)?.join(" "), "Nor ann Nor mon Eur ann Eur mon", text);
  });

  test(`a histogram has short ticks on its bin edges at ${width} px`, async () => {
    const sql = "SELECT i * 1000 AS profit FROM generate_series(-1100, 1599) i";
    const recording = await readDrawing(await openChart({ sql, type: "histogram" }, { width }));
    const bars = readBars(recording);
    const [first, last] = [bars[0] as Box, bars.at(-1) as Box];
    const pixelsPerBin = (getCentreX(last) - getCentreX(first)) / (bars.length - 1);
    const ticks = recording.texts.filter(({ top, text }) => top > first.bottom && text !== "profit");
    assert.ok(ticks.length >= 3);
    for (const tick of ticks) {
      const [, digits, unit = ""] = tick.text.match(/^(-?[\d.]{1,3})([KM])?$/) ?? assert.fail(tick.text);
      const value = Number(digits) * ({ K: 1e3, M: 1e6 }[unit] ?? 1);
      const expectedX = getCentreX(first) + (((value + 1.1e6) / 2.7e6) * bars.length - 0.5) * pixelsPerBin;
      assert.ok(Math.abs(getCentreX(tick) - expectedX) < 1.5, `"${tick.text}" is not on its edge`);
    }
  });
}

test("the thinned labels of many categories do not overlap", async () => {
  const sql = "SELECT 'Customer account number ' || n AS account, n FROM generate_series(1, 200) n ORDER BY n";
  const { texts } = await readDrawing(await openChart({ sql, type: "line" }, { width: 360 }));
  assert.ok(new Set(joinLines(texts).match(/number \d+|…\d+/g)).size >= 2, joinLines(texts));
});

test("fitLabels returns distinct labels that fit, for any width", () => {
  const prefix = "https://example.com/documentation/";
  const labels = ["", "a", "a/1", "b/1", "aaaaaaaaaaaaaaaaaaaaaaaa1", "aaaaaaaaaaaaaaaaaaaaaaaa2", "😀", "😁"];
  const measure = (text: string) => [...text].length;
  for (let maxWidth = 4; maxWidth < 70; maxWidth++) {
    for (const maxLines of [1, 2]) {
      const fitted = fitLabels([...labels.map((label) => prefix + label), "short"], maxWidth, maxLines, measure);
      assert.equal(new Set(fitted).size, labels.length + 1, fitted.join("|"));
      for (const lines of fitted.map((label) => label.split("\n"))) {
        assert.ok(lines.length <= maxLines && lines.every((line) => measure(line) <= maxWidth), lines.join("|"));
      }
    }
  }
});

/** Returns SQL for a timestamp `at` in each `step` from `first` to `last`, with `x` made from it and rising `sales`. */
function createSeriesSQL(x: string, first: string, last: string, step: string, condition = "true"): string {
  return `SELECT ${x} AS x, 1000 * (n + 8) AS sales
    FROM generate_series(timestamp '${first}', '${last}', '${step}') WITH ORDINALITY t(at, n) WHERE ${condition}`;
}

type PeriodCase = {
  name: string;
  series: [x: string, first: string, last: string, step: string];
  grain?: string;
  /** The `to_char` format of the expected labels. */
  format: string;
  /** The fewest labels in the narrowest host. By default every bar has one. */
  minLabelCount?: number;
};

const [quarterFormat, monthFormat, dayFormat] = ['"Q"Q YYYY', "Mon YYYY", "FMDD Mon YYYY"];
const monthEnd = "(at + '1 month -1 day')::date";
const periodCases: PeriodCase[] = [
  { name: "quarters", series: ["at", "2024-08-15", "2025-11-15", "3 months"], grain: "quarter", format: quarterFormat },
  { name: "years", series: ["at", "2012-06-01", "2015-06-01", "1 year"], grain: "year", format: "YYYY" },
  {
    name: "October to December",
    series: ["at", "2025-10-01", "2025-12-01", "1 month"],
    grain: "month",
    format: monthFormat,
  },
  { name: "month-end dates", series: [monthEnd, "2025-01-01", "2025-04-01", "1 month"], format: monthFormat },
  { name: "quarter-end dates", series: [monthEnd, "2025-03-01", "2025-12-01", "3 months"], format: quarterFormat },
  {
    name: "14 text months",
    series: ["to_char(at, 'YYYY-MM')", "2024-11-01", "2025-12-01", "1 month"],
    format: monthFormat,
    minLabelCount: 4,
  },
  {
    name: "12 ISO weeks",
    series: [`to_char(at, 'IYYY-"W"IW')`, "2024-12-09", "2025-02-24", "7 days"],
    format: 'IYYY-"W"IW',
    minLabelCount: 3,
  },
  {
    name: "25 integer years",
    series: ["extract(year FROM at)::int", "2001-01-01", "2025-01-01", "1 year"],
    format: "YYYY",
    minLabelCount: 5,
  },
  {
    name: "120 months",
    series: ["at::date", "2015-06-01", "2025-05-01", "1 month"],
    format: monthFormat,
    minLabelCount: 5,
  },
  {
    name: "20 weeks",
    series: ["at", "2024-11-04", "2025-03-17", "7 days"],
    grain: "week",
    format: dayFormat,
    minLabelCount: 3,
  },
  { name: "45 days", series: ["at::date", "2024-12-10", "2025-01-23", "1 day"], format: dayFormat, minLabelCount: 3 },
];

for (const { name, series, grain, format, minLabelCount } of periodCases) {
  test(`bars of ${name} are over their own, evenly spaced labels`, async () => {
    const [, ...range] = series;
    const labelSQL = `SELECT string_agg(x, '|') FROM (${createSeriesSQL(`to_char(at, '${format}')`, ...range)}) t`;
    const { text } = await porthole.call("query_data", { sql: labelSQL });
    const expected = text.match(/^.*\|.*$/m)?.[0].split("|") ?? [];
    const x = name.includes("integer years") ? "year" : "period";
    const sql = `SELECT x AS ${x}, sales FROM (${createSeriesSQL(...series)}) t`;
    const args = { sql, type: "bar", x, y: ["sales"], ...(grain && { grain, aggregate: "sum" }) };
    for (const width of widths) {
      const recording = await readDrawing(await openChart(args, { width }));
      assert.ok(assertBarLabels(recording, expected) >= (minLabelCount ?? expected.length));
      const indexes = readBars(recording).flatMap(({ label }, index) => (label ? index : []));
      assert.equal(new Set(indexes.slice(1).map((index, i) => index - (indexes[i] as number))).size, 1);
    }
  });
}

test("hours have their date where it changes", async () => {
  const sql = createSeriesSQL("at", "2025-03-03 12:00", "2025-03-04 17:00", "1 hour");
  const card = await openChart({ sql, type: "bar", aggregate: "sum", grain: "hour" }, { width: 360 });
  const bars = readBars(await readDrawing(card));
  assert.deepEqual([bars[0]?.label, bars[12]?.label], ["12:00 3 Mar 2025", "00:00 4 Mar 2025"]);
});

test("a time axis of many years has ticks on round years", async () => {
  const sql = "SELECT year, year % 7 AS sales FROM generate_series(1847, 2020) year";
  const { texts } = await readDrawing(await openChart({ sql, type: "line" }, { width: 360 }));
  assert.deepEqual(joinLines(texts).match(/\d{4}/g), ["1850", "1900", "1950", "2000"]);
});

test("a line breaks at missing periods", async () => {
  for (const last of ["2011-12-01", "2015-12-01", "2025-12-01"]) {
    const sql = createSeriesSQL(monthEnd, "2011-01-01", last, "1 month", "n NOT IN (5, 6)");
    const { strokes } = await readDrawing(await openChart({ sql, type: "line" }));
    assert.equal(strokes.find(({ color }) => color === seriesColor)?.subpathCount, 2, last);
  }
});

const dailySales = {
  sql: `SELECT at::date AS day, 'North' AS region, 1 AS sales
    FROM generate_series(timestamp '2023-01-01', '2025-12-17', '1 day') at`,
  x: "day",
  y: ["sales"],
  aggregate: "sum",
  grain: "month",
};

/** Runs `action`, waits until the card has the adjusted chart, and returns that chart's `from` and `to`. */
async function captureRange(card: Card, action: () => Promise<unknown>) {
  const [response] = await Promise.all([
    card.page.waitForResponse((response) => response.request().postDataJSON()?.params?.name === "adjust_chart"),
    action(),
  ]);
  const { from, to } = (await response.json()).result.structuredContent;
  await card.view.locator("figure[aria-busy=false]").waitFor();
  return [from, to];
}

async function applyDates(card: Card, from: string, to: string) {
  await card.view.getByLabel("From", { exact: true }).fill(from);
  await card.view.getByLabel("To", { exact: true }).fill(to);
  assert.deepEqual(await captureRange(card, () => getButton(card, "Apply").click()), [from, to]);
}

test("every partial period is marked, with its reason in the tooltip", async () => {
  const markerColors = { bar: new RegExp(`^(?!${seriesColor})`), line: /^#ffffff$/, heatmap: /Pattern/ };
  for (const [type, markerColor] of Object.entries(markerColors)) {
    const card = await openChart({ ...dailySales, type, series: "region" });
    await getButton(card, "Expand").click();
    await applyDates(card, "2025-03-15", "2025-06-10");
    const { fills, texts } = await readDrawing(card);
    const labels = fills
      .filter(({ color }) => markerColor.test(color))
      .map((mark) => texts.find((text) => Math.abs(getCentreX(text) - getCentreX(mark)) < 1.5)?.text.slice(0, 3));
    assert.deepEqual(labels, ["Mar", "Jun"], type);
    const plot = card.view.getByRole("application");
    await plot.press("Home");
    await plot.getByText(/^Mar 2025.* \(from 15 Mar 2025\)$/).waitFor();
    await plot.press("End");
    await plot.getByText(/^Jun 2025.* \(to 10 Jun 2025\)$/).waitFor();
  }
});

test("the brush, the keys and the buttons zoom into periods without widening the range", async () => {
  const card = await openChart({ ...dailySales, type: "bar" });
  const plot = card.view.getByRole("application");
  const click = (name: string) => captureRange(card, () => getButton(card, name).click());
  async function dragBetween(firstIndex: number, lastIndex: number) {
    const bars = readBars(await readCanvas(card));
    await plot.hover({ position: { x: getCentreX(bars[firstIndex] as Box), y: 50 } });
    await card.page.mouse.down();
    await plot.hover({ position: { x: getCentreX(bars[lastIndex] as Box), y: 50 } });
    return captureRange(card, () => card.page.mouse.up());
  }
  await getButton(card, "Expand").click();
  assert.deepEqual(await click("Last 30 days"), ["2025-11-18", undefined]);
  assert.deepEqual(await click("12 months"), ["2024-12-18", undefined]);
  assert.deepEqual(await dragBetween(0, 10), ["2024-12-18", "2025-10-31"]);
  assert.deepEqual(await dragBetween(3, 10), ["2025-03-01", "2025-10-31"]);
  await applyDates(card, "2025-03-15", "2025-10-10");
  await plot.press("End");
  assert.deepEqual(await captureRange(card, () => plot.press("+")), ["2025-09-01", "2025-10-10"]);
  assert.deepEqual(await click("Zoom in"), ["2025-10-01", "2025-10-10"]);
  assert.deepEqual(await click("Zoom out"), ["2025-09-01", "2025-10-31"]);
});

test("the presets of rows that are months cover whole months", async () => {
  const sql = createSeriesSQL("to_char(at, 'YYYY-MM')", "2023-01-01", "2025-12-01", "1 month");
  const card = await openChart({ sql, type: "bar" });
  await getButton(card, "Adjust").click();
  assert.equal(await card.view.getByRole("button", { name: "days" }).count(), 0);
  await captureRange(card, () => getButton(card, "Last 12 months").click());
  await card.view.getByText("Jan 1, 2025 – Dec 31, 2025").waitFor();
  assert.equal(readBars(await readDrawing(card)).length, 12);
});

test("durations are formatted on ticks, tooltips and figures, and their counts are not", async () => {
  const sql = "SELECT * FROM (VALUES ('Billing', interval '1:30:30.5'), ('Sales', '3:20')) t(team, wait)";
  const bars = await openChart({ sql, type: "bar" });
  assert.match(joinLines((await readDrawing(bars)).texts), /0s 1h 2h 3h 4h/);
  await bars.view.getByRole("application").press("Home");
  await bars.view.getByText("1h 30m 30.5s").waitFor();
  const figure = await openChart({ sql: "SELECT interval '1 day 2:00:05' AS wait" });
  await figure.view.getByRole("definition").getByText("1d 2h 5s").waitFor();
  const counts = await openChart({ sql, type: "bar", x: "team", y: ["wait"], aggregate: "count" });
  assert.match(joinLines((await readDrawing(counts)).texts), /\b0 1\b/);
});
