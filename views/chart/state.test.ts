import assert from "node:assert/strict";
import { test } from "node:test";
import { type Card, usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

const getButton = (card: Card, name: string) => card.view.getByRole("button", { name, exact: true });

const dailySales = {
  sql: `SELECT date '2025-01-01' + d AS day, plan, d AS revenue
    FROM generate_series(0, 59) d, unnest(array['free', 'pro']) plan`,
  x: "day",
  y: ["revenue"],
  series: "plan",
};

test("the model's context is get_chart's description, and a heatmap hides no series", async () => {
  const card = await porthole.open("visualize_data", dailySales);
  const assertSameDescription = async (pattern: RegExp) => {
    const context = await card.context(pattern);
    const { text } = await porthole.call("get_chart", { id: card.result.structuredContent.id });
    assert.equal(context, text.split("\n\nSQL:")[0]);
    return context;
  };
  await getButton(card, "free").click();
  await assertSameDescription(/hiding free/);
  await getButton(card, "Adjust").click();
  await getButton(card, "Heatmap").click();
  assert.doesNotMatch(await assertSameDescription(/type heatmap/), /hiding/);
  await getButton(card, "Table").click();
  await card.view.getByRole("cell", { name: "free" }).nth(1).click();
  await assertSameDescription(/selected row 2 of 120/);
});

test("the table keeps its sort and page across panes, and follows the range", async () => {
  const card = await porthole.open("visualize_data", dailySales);
  await getButton(card, "Table").click();
  await getButton(card, "revenue").click();
  await getButton(card, "revenue").click();
  await getButton(card, "Next page").click();
  await card.view.getByText("11–20 of 120").waitFor();
  await getButton(card, "Chart").click();
  await getButton(card, "Table").click();
  await card.view.getByText("11–20 of 120").waitFor();
  await card.view.getByRole("cell", { name: "54", exact: true }).first().waitFor();

  await getButton(card, "Chart").click();
  await getButton(card, "Adjust").click();
  await getButton(card, "Last 7 days").click();
  await card.context(/zoomed from 2025-02-23/);
  await getButton(card, "Table").click();
  await card.view.getByText("1–10 of 14 in the range").waitFor();
  await card.view.locator("th[aria-sort=descending]", { hasText: "revenue" }).waitFor();
  await card.checkAccessibility();
  await getButton(card, "Show all").click();
  await card.view.getByText("11–20 of 120", { exact: true }).waitFor();
});

test("typed SQL survives Refresh", async () => {
  const card = await porthole.open("visualize_data", dailySales);
  await getButton(card, "SQL").click();
  await getButton(card, "Edit").click();
  const editor = card.view.getByRole("textbox", { name: "SQL" });
  await editor.fill("SELECT 42 AS answer");
  await getButton(card, "Refresh").click();
  await getButton(card, "Earlier snapshot").waitFor();
  assert.equal(await editor.inputValue(), "SELECT 42 AS answer");
});

test("a click in a live table selects the displayed row, although each run reorders the rows", async () => {
  const sql = "SELECT n FROM generate_series(1, 50001) n ORDER BY random()";
  const card = await porthole.open("visualize_data", { sql, type: "table" });
  await getButton(card, "Next page").click();
  await card.view.getByText("11–20 of 50,001").waitFor();
  const cell = card.view.getByRole("cell").first();
  const label = (await cell.textContent()) ?? "";
  await cell.click();
  await card.context(`n = ${label.replace(",", "")}.`);
  await card.view.getByRole("button", { name: label, exact: true, pressed: true }).waitFor();
  await card.reopen();
  await card.view.getByRole("region", { name: "Selection" }).getByText(label, { exact: true }).waitFor();
});
