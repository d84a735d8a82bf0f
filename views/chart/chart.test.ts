import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import type { Card } from "../testing/harness.ts";
import { useTeam } from "../testing/team.ts";

const team = useTeam();
const ada = () => team.person("ada@example.com");

const getButton = (card: Card, name: string | RegExp) => card.view.getByRole("button", { name, exact: true });

/** Returns the chart's CSV: from the host if it saves files, and otherwise from the server. */
async function exportCSV(card: Card): Promise<string> {
  const press = () => getButton(card, /^CSV of/).click();
  if (card.offers("downloads")) return (await card.download(press)).text;
  await press();
  await getButton(card, "Download in the browser").click();
  return (await card.page.request.get(await card.link())).text();
}

/** Returns the page position of a point of `plot`, given in fractions of its size. */
async function getPlotPosition(plot: Locator, x: number, y: number) {
  const { width = 0, height = 0 } = (await plot.boundingBox()) ?? {};
  return { position: { x: x * width, y: y * height } };
}

test("an analyst regroups a chart, hides a series, asks about a mark and comes back", async () => {
  const sql = `SELECT date '2025-01-06' + d AS day, plan, 10 AS revenue
    FROM generate_series(0, 139) d, unnest(array['<img src=x onerror=alert(1)>', 'pro']) plan`;
  const spec = { sql, x: "day", y: ["revenue"], series: "plan", aggregate: "sum", grain: "week" };
  const card = await (await ada()).open("visualize_data", spec, { host: "harshest" });
  await card.inSight(getButton(card, "Adjust"));
  await card.checkAccessibility();
  await getButton(card, "Adjust").click();
  await card.inSight(getButton(card, "Month"));
  await getButton(card, "Month").click();
  await getButton(card, "Stacked bar").click();
  await getButton(card, /^<img/).click();
  await card.context(/type stacked_bar; grain month; hiding <img/);
  assert.equal(await card.view.locator("img").count(), 0);

  const plot = card.view.getByRole("application");
  await plot.press("Home");
  await plot.press("ArrowRight");
  await plot.press("Enter");
  const selection = card.view.getByRole("region", { name: "Selection" });
  await card.inSight(selection.getByText("Feb 2025 · pro: 280"));
  await getButton(card, "Ask about this").click();
  await card.message(/Feb 2025/);
  await card.checkAccessibility();

  await card.reopen();
  await card.view.getByRole("button", { name: "<img", pressed: false }).waitFor();
  await getButton(card, "Next page").click();
  await selection.getByText("6–10 of 28").waitFor();
  await getButton(card, "Clear the selection").click();
  await card.context(/selected nothing/);

  await getButton(card, "Expand").click();
  await getButton(card, "Week").click();
  await getButton(card, "30 days").click();
  await card.context(/zoomed from 2025-04-\d\d to the end/);
  await card.view.getByRole("button", { name: "30 days", pressed: true }).waitFor();
  await card.checkAccessibility();
  await getButton(card, "All").click();
  await getButton(card, "Show all").waitFor({ state: "detached" });
});

test("on a phone, values are exact and on their own day, and files come from the page", async () => {
  const sql = "VALUES (date '2026-03-01', 9007199254740993.50), ('2026-03-02', 'NaN'), ('2026-03-03', 1)";
  const options = { timeZone: "America/Los_Angeles", locale: "de-DE", host: "claude-phone", theme: "dark" } as const;
  const card = await (await ada()).open("visualize_data", { sql }, options);
  const plot = card.view.getByRole("application");
  await plot.press("ArrowRight");
  await plot.getByText(/1 Mar 2026.*9\.007\.199\.254\.740\.993,50/).waitFor();
  await plot.press("ArrowRight");
  await plot.getByText("3 Mar 2026").waitFor();
  await card.view.getByRole("list", { name: "Notes" }).getByText("zero").waitFor();
  await getButton(card, "Table").click();
  await card.view.getByRole("cell", { name: "NaN" }).waitFor();
  await card.view.getByRole("cell", { name: "01.03.2026" }).waitFor();

  await getButton(card, "Export").click();
  assert.match(await exportCSV(card), /2026-03-01,9007199254740993\.50/);
  await card.checkAccessibility();
});

test("zooming into a result too large to keep fetches live detail", async () => {
  const sql = `SELECT timestamp '2025-01-01' + i * interval '1 minute' AS at,
    CASE i WHEN 30000 THEN 999 ELSE i % 7 END AS load
    FROM generate_series(0, 59999) i`;
  const card = await (await ada()).open("visualize_data", { sql });
  const plot = card.view.getByRole("application");
  await plot.hover(await getPlotPosition(plot, 0.44, 0.3));
  await card.page.mouse.down();
  await plot.hover(await getPlotPosition(plot, 0.58, 0.3));
  await card.page.mouse.up();
  await card.context(/zoomed from 2025-01-1.* to 2025-01-2/);
  await card.view.getByText("Live", { exact: true }).waitFor();

  const inline = card.view.locator(`canvas[height='${await card.view.locator("canvas").getAttribute("height")}']`);
  await getButton(card, "Expand").click();
  await inline.waitFor({ state: card.offers("fullscreen") ? "detached" : "visible" });
  await card.view.getByLabel("From", { exact: true }).fill("2025-01-21");
  await card.view.getByLabel("To", { exact: true }).fill("2025-01-21");
  await getButton(card, "Apply").click();
  await card.context(/zoomed from 2025-01-21 to 2025-01-21/);
  await plot.press("Home");
  await plot.press("ArrowRight");
  await plot.getByText("Jan 21, 2025 00:01:00").waitFor();
  await card.checkAccessibility();
  await getButton(card, "Show all").click();
  await getButton(card, "Collapse").click();
  await inline.waitFor();
});

test("a table sorts, pages, exports and is shared, and its SQL becomes other charts", async () => {
  const sql = "SELECT country, pop FROM gapminder WHERE year = 2005";
  const card = await (await ada()).open("visualize_data", { sql });
  await getButton(card, "Table").click();
  await getButton(card, "pop").click();
  await getButton(card, "pop").click();
  await card.view.getByRole("cell", { name: /^1,3\d\d,\d{3},\d{3}$/ }).click();
  await card.context(/China/);
  await getButton(card, "Next page").click();
  await card.view.getByText("11–20 of 62").waitFor();
  await getButton(card, "Export").click();
  assert.equal((await exportCSV(card)).trim().split("\n").length, 63);
  await getButton(card, "Share").click();
  await getButton(card, "Share with the team").click();
  await card.context(/shared with the team/);
  const { url } = card.result.structuredContent;
  await getButton(card, "Copy link").click();
  await card.copied(url);
  await card.checkAccessibility();

  const theirs = await (await team.person("ben@example.com")).visit(url);
  await getButton(theirs, "Table").click();
  await theirs.view.getByText("1–10 of 62").waitFor();
  assert.equal(await getButton(theirs, "Share").count(), 0);
  await card.page.bringToFront();

  await getButton(card, "SQL").click();
  await getButton(card, "Edit").click();
  const editor = card.view.getByRole("textbox", { name: "SQL" });
  await editor.fill("SELECT nope");
  await getButton(card, "Run").click();
  await card.inSight(card.view.getByRole("alert").getByText('"nope" does not exist'));
  await card.checkAccessibility();
  await editor.fill(`${sql} AND country IN ('China', 'India')`);
  await editor.press("Control+Enter");
  await card.context(/edited the SQL.*'India'/s);
  await getButton(card, "Pie").click();
  await card.view
    .getByRole("list", { name: "Legend" })
    .getByText(/^5\d(\.\d)?%$/)
    .waitFor();
  await getButton(card, "Export").click();
  const png = () => getButton(card, "PNG").click();
  if (card.offers("downloads")) assert.match((await card.download(png)).text, /^.PNG/);
  else await png().then(() => getButton(card, "Open the chart's page").waitFor());
  await getButton(card, "Refresh").click();
  const [, newest] = (await card.context(/refreshed/)).match(/, id (\w+)\)/) ?? [];

  await getButton(card, "Earlier snapshot").click();
  await getButton(card, "Show newer").waitFor();
  await card.checkAccessibility();
  await getButton(card, "Show newer").click();
  await card.context(new RegExp(`opened another snapshot.*id ${newest}\\)`, "s"));
});

test("a click on a heatmap's cell shows its row", async () => {
  const sql = "SELECT x, y, n FROM (VALUES ('a', 'p', 1), ('b', 'p', 2), ('a', 'q', 3), ('b', 'q', 4)) t(x, y, n)";
  const card = await (await ada()).open("visualize_data", { sql, type: "heatmap", x: "x", series: "y", y: ["n"] });
  const plot = card.view.getByRole("application");
  await plot.click(await getPlotPosition(plot, 0.85, 0.15));
  await card.view.getByRole("heading", { name: "b · p · n: 2" }).waitFor();
});

test("a single figure is text, and waiting, cancelled and empty cards say so", async () => {
  const person = await ada();
  const figure = await person.open("visualize_data", { sql: "SELECT 1234567.80 AS total_revenue" });
  await figure.view.getByRole("definition").getByText("1,234,567.80").waitFor();
  const waiting = await person.start("visualize_data", { sql: "SELECT 1" });
  await waiting.view.getByRole("status", { name: "Loading" }).waitFor();
  await waiting.cancel();
  await waiting.view.getByText("Cancelled").waitFor();
  await waiting.checkAccessibility();
  const empty = await person.open("visualize_data", { sql: "SELECT 1 WHERE false" });
  await empty.view.getByText("returned no rows").first().waitFor();
  await empty.checkAccessibility();
});
