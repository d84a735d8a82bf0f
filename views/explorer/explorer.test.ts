import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { type Card, usePorthole } from "../testing/harness.ts";
import { useMockAPI } from "../testing/mock-api.ts";

const porthole = usePorthole();

/** What the mock API has been sent. It echoes the body. */
const received: { method?: string; body: string }[] = [];
const api = useMockAPI(porthole, async (request, response) => {
  const body = (await buffer(request)).toString();
  received.push({ method: request.method, body });
  response.setHeader("Content-Type", request.url === "/page" ? "text/html" : "application/json");
  response.end(body);
});

const press = (card: Card, name: string) => card.view.getByRole("button", { name, exact: true }).click();
const field = (card: Card, name: string) => card.view.getByRole("textbox", { name, exact: true });
const sees = (card: Card, text: string) =>
  card.view.getByRole("region", { name: "Response" }).getByText(text).waitFor();

test("the person mends a request, and the model and the history know", async () => {
  const card = await porthole.open("send_request", { url: "http://sample.test/bearer" }, { host: "harshest" });
  await sees(card, "401 Unauthorized");
  await card.checkAccessibility();
  await press(card, "Add header");
  await field(card, "Header 1 name").fill("Authorization");
  await field(card, "Header 1 value").fill("Bearer sesame");
  await press(card, "Send");
  await card.inSight(card.view.getByRole("region", { name: "Response" }).getByText("200 OK"));
  assert.doesNotMatch(await card.context(/edited the headers and sent GET .*status 200/), /sesame/);
  await card.checkAccessibility();

  await press(card, "Expand");
  await card.view.getByRole("navigation", { name: "History" }).getByRole("button", { name: /401/ }).click();
  await sees(card, "401 Unauthorized");
  await card.checkAccessibility();
  await press(card, "Open the latest");
  await sees(card, "200 OK");
});

test("a draft goes out on Send alone, with its numbers as written", async () => {
  received.length = 0;
  const card = await porthole.open("send_write_request", {
    url: api.url,
    body: '{"a":9007199254740993,"b":2.50,"c":[]}',
  });
  await card.view.getByText("Not sent yet.").waitFor();
  await card.reopen();
  await press(card, "Format JSON");
  await card.checkAccessibility();
  assert.equal(received.length, 0);
  await press(card, "Send");
  await sees(card, "200 OK");
  assert.deepEqual(received, [{ method: "POST", body: '{\n  "a": 9007199254740993,\n  "b": 2.50,\n  "c": []\n}' }]);
  assert.deepEqual(await card.view.locator(".json-number").allTextContents(), ["9007199254740993", "2.50"]);
});

test("the whole URL stays in sight when the card narrows", async () => {
  const { structuredContent } = await porthole.call("send_request", { url: `${api.url}/?q=${"long".repeat(40)}` });
  const card = await porthole.visit(structuredContent.url);
  await sees(card, "200 OK");
  await card.page.setViewportSize({ width: 340, height: 900 });
  await (await card.frame()).waitForFunction(() => {
    const box = document.querySelector("textarea");
    return innerWidth <= 340 && box && box.scrollHeight <= box.clientHeight;
  });
});

test("a long body is sent whole from a card that was given only its id, and HTML stays text", async () => {
  received.length = 0;
  const body = `\uFEFF<img src=x onerror="throw 1">${"line é\r\n".repeat(12_000)}`;
  const { structuredContent } = await porthole.call("send_write_request", { url: `${api.url}/page`, body });
  const card = await porthole.visit(structuredContent.url);
  await press(card, "Send");
  await sees(card, "<img src=x");
  assert.deepEqual(received, [{ method: "POST", body }]);
});

test("a site is offered only while the form reads it, and bad input keeps the edits", async () => {
  const card = await porthole.open("send_request", { url: "https://api.example.test/v1" }, { width: 320 });
  const allow = card.view.getByRole("checkbox", { name: /Always allow this site/ });
  await allow.check();
  await card.checkAccessibility();
  await field(card, "URL").fill("nowhere");
  await allow.waitFor({ state: "detached" });
  await press(card, "Send");
  await card.inSight(card.view.getByRole("alert").getByText("must start with http://"));
  assert.equal(await field(card, "URL").inputValue(), "nowhere");
  await card.checkAccessibility();
});
