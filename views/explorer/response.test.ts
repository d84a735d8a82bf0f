import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, beforeEach, test } from "node:test";
import { usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

const items = Array.from({ length: 90_000 }, (_, i) => ({ id: i, name: `é item ${i}`, note: "x".repeat(60) }));
const large = `{"big":9007199254740993,"price":2.50,"items":${JSON.stringify(items)},"last":true}`;
const page = `<b onclick="throw 1">${"thé ".repeat(30_000)}</b>`;
const longValue = "Lorem-ipsum_0123456789.".repeat(12);
const mock = createServer((request, response) => {
  if (request.url === "/values") {
    response.setHeader("Content-Disposition", 'attachment; filename="../values.json"');
    response.end(`{"data":{"text":"${longValue}","city":"\\u6771\\u4eac"}}`);
    return;
  }
  response.setHeader("Content-Type", request.url === "/page" ? "text/html; charset=utf-8" : "application/json");
  response.end(request.url === "/page" ? page : large);
});
let api: string;

// Not before(): top-level hooks of that kind run concurrently, so the server may not have started.
beforeEach(async () => {
  if (mock.listening) return;
  await once(mock.listen(0, "127.0.0.1"), "listening");
  api = `http://127.0.0.1:${(mock.address() as AddressInfo).port}`;
  await porthole.cli(["connection", "add", "mock", api]);
});
after(() => mock.close());

test("megabytes of JSON are folded, searched and filtered, a window at a time", async () => {
  const card = await porthole.open("send_request", { url: api });
  const button = (name: string) => card.view.getByRole("button", { name, exact: true });
  const row = (name: string) => card.view.getByRole("treeitem", { name });
  const tree = card.view.getByRole("tree");
  await row('"big": 9007199254740993').waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowLeft"]) await tree.press(key);
  await row("90,000 items").waitFor();
  await card.checkAccessibility();

  await button("Search").click();
  const find = card.view.getByRole("searchbox", { name: "Find in the response" });
  await card.view.locator("[role=tree][aria-busy=false]").waitFor();
  // The text comes in the same frame as another change, whose effects are still to run.
  await find.evaluate(async (input: HTMLInputElement) => {
    document.querySelector("[role=tree]")?.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowUp" }));
    await Promise.resolve();
    input.value = "É ITEM 54321";
    input.dispatchEvent(new Event("input"));
  });
  await row("é item 54321").waitFor();
  await card.view.getByText("1 of 1 line").waitFor();
  await card.checkAccessibility();
  await tree.press("End");
  await row('"last": true').waitFor();
  assert.ok((await card.view.getByRole("treeitem").count()) <= 120);

  const filter = card.view.getByRole("textbox", { name: "jq filter" });
  await filter.fill("{cost: .price}");
  await filter.press("Enter");
  await row('"cost": 2.50').waitFor();
  await filter.fill(".[");
  await button("Filter").click();
  await card.view.getByRole("alert").getByText("The jq filter failed").waitFor();
  await card.checkAccessibility();
  await button("Download").click();
  await card.link(/\/explorer\/\w+\/body/);
  assert.ok(!(await card.calls()).includes("read_body"));
});

test("a page is text or hex, and downloads whole", async () => {
  const card = await porthole.open("send_request", { url: `${api}/page` });
  await card.view.getByText('<b onclick="throw 1">thé').waitFor();
  await card.view.getByRole("button", { name: "Hex" }).click();
  await card.view.getByText("3c 62 20").waitFor();
  await card.checkAccessibility();
  const press = () => card.view.getByRole("button", { name: "Download" }).click();
  if (card.offers("downloads")) {
    const file = await card.download(press);
    assert.equal(file.text, page);
    assert.match(file.name, /\.txt$/);
  } else {
    await press();
    assert.equal(await (await card.page.request.get(await card.link())).text(), page);
  }
});

test("a wrapped value is copied exactly, and a download keeps its filename", async () => {
  const card = await porthole.open("send_request", { url: `${api}/values` });
  await card.view.locator("[role=tree][aria-busy=false]").waitFor();
  await card.view.getByRole("treeitem", { name: '"city": "東京"' }).waitFor();
  const copied = await card.view.getByRole("tree").evaluate((tree) => {
    const parts = [...tree.querySelectorAll('[data-line="2"] .json-string')].map((part) => part.firstChild as Text);
    const last = parts.at(-1) as Text;
    getSelection()?.setBaseAndExtent(parts[0] as Text, 1, last, last.length - 1);
    const clipboardData = new DataTransfer();
    tree.dispatchEvent(new ClipboardEvent("copy", { clipboardData, cancelable: true }));
    return { text: clipboardData.getData("text/plain"), rowCount: parts.length };
  });
  assert.ok(copied.rowCount > 1);
  assert.equal(copied.text, longValue);

  const row = card.view.getByRole("treeitem").nth(3);
  await row.hover();
  await row.getByRole("button", { name: "Copy value" }).click();
  const fallback = card.view.locator(".copy-fallback .selectable");
  await row.getByRole("button", { name: "Copied" }).or(fallback).waitFor();
  await card.checkAccessibility();
  if (await fallback.isVisible()) {
    assert.equal(await fallback.textContent(), longValue);
  } else {
    const url = card.view.getByRole("textbox", { name: "URL" });
    await url.clear();
    await url.press("ControlOrMeta+v");
    assert.equal(await url.inputValue(), longValue);
  }

  const press = () => card.view.getByRole("button", { name: "Download" }).click();
  if (card.offers("downloads")) {
    assert.equal((await card.download(press)).name, "values.json");
  } else {
    await press();
    const headers = (await card.page.request.get(await card.link())).headers();
    assert.equal(headers["content-disposition"], "attachment; filename=values.json");
  }
});
