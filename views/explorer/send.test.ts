import assert from "node:assert/strict";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { beforeEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { Locator } from "playwright-core";
import { type Card, usePorthole } from "../testing/harness.ts";
import { useMockAPI } from "../testing/mock-api.ts";

const porthole = usePorthole();

/** The bodies that the mock API has received. It rejects "invalid", and responds once `responseGate` resolves. */
let bodies: string[];
let responseGate: Promise<void> | undefined;
const api = useMockAPI(porthole, async (request, response) => {
  const body = await text(request);
  const number = bodies.push(body);
  await responseGate;
  response.statusCode = body === "invalid" ? 422 : 200;
  response.end(`reply ${number}`);
});

beforeEach(() => {
  bodies = [];
  responseGate = undefined;
});

const getButton = (card: Card, name: string) => card.view.getByRole("button", { name, exact: true });
const getBody = (card: Card) => card.view.getByRole("textbox", { name: /body/i });
const waitForText = (card: Card, expected: string) => card.view.getByText(expected).waitFor();

async function openDraft(width?: number): Promise<Card> {
  const url = `${api.url}/${crypto.randomUUID()}`;
  const card = await porthole.open("send_write_request", { url, body: "order" }, { width });
  await getButton(card, "Send").click({ trial: true });
  return card;
}

async function openSentWrite(): Promise<Card> {
  const card = await openDraft();
  await getButton(card, "Send").click();
  await waitForText(card, "reply 1");
  return card;
}

/** Makes the mock wait until the returned function is called. */
function holdResponses(): () => void {
  const { promise, resolve } = Promise.withResolvers<void>();
  responseGate = promise;
  return resolve;
}

/** Waits until the card is idle, and checks the bodies that the mock received. */
async function checkWrites(card: Card, expected: string[]) {
  await getButton(card, "Send again").click({ trial: true });
  assert.deepEqual(bodies, expected);
}

const doublePresses: Record<string, (card: Card, button: Locator) => Promise<void>> = {
  async "a double click"(_, button) {
    await button.dblclick({ delay: 60 });
  },
  async "Enter twice"({ page }, button) {
    await button.click({ trial: true });
    await button.press("Enter");
    await sleep(200);
    await page.keyboard.press("Enter");
  },
  async "Enter held"({ page }, button) {
    await button.click({ trial: true });
    await button.focus();
    for (let i = 0; i < 30; i++) {
      await page.keyboard.down("Enter");
      await sleep(50);
    }
    await page.keyboard.up("Enter");
  },
  async "two taps 450 ms apart"({ page }, button) {
    await button.click({ trial: true });
    const box = await button.boundingBox();
    assert.ok(box);
    const tap = () => page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    await tap();
    await sleep(450);
    await tap();
  },
};

for (const [name, pressTwice] of Object.entries(doublePresses)) {
  test(`${name} sends once, on Send and on Send again`, async () => {
    const card = await openDraft(360);
    await pressTwice(card, getButton(card, "Send"));
    await checkWrites(card, ["order"]);
    await pressTwice(card, getButton(card, "Send again"));
    await checkWrites(card, ["order", "order"]);
  });
}

test("two taps on Replay send once", async () => {
  const card = await openSentWrite();
  await getButton(card, "Expand").click();
  await doublePresses["two taps 450 ms apart"]?.(card, getButton(card, "Replay"));
  await checkWrites(card, ["order", "order"]);
  await card.checkAccessibility();
});

test("a write typed again after reopening needs Send again", async () => {
  const card = await openSentWrite();
  await card.checkAccessibility();
  const sendEdit = async () => {
    await getBody(card).fill("edited");
    await getButton(card, "Send").click();
  };
  await sendEdit();
  await waitForText(card, "reply 2");
  await card.reopen();
  await waitForText(card, "reply 1");
  await sendEdit();
  await waitForText(card, "The same write was just sent");
  await card.context(/not sent again/);
  await checkWrites(card, ["order", "edited"]);
  await getButton(card, "Send again").click();
  await waitForText(card, "reply 3");
});

test("a draft that Porthole rejected and then sent is sent when reopened, for the model too", async () => {
  const card = await openDraft();
  const { id } = card.result.structuredContent;
  const url = card.view.getByRole("textbox", { name: "URL", exact: true });
  await url.fill(porthole.url);
  await getButton(card, "Send").click();
  await card.view.getByRole("alert").getByText("Porthole itself").waitFor();
  await url.fill(`${api.url}/corrected`);
  await getButton(card, "Send").click();
  await waitForText(card, "reply 1");
  await card.reopen();
  await waitForText(card, "This write has been sent.");
  assert.equal(await card.view.getByText("Not sent yet").count(), 0);
  await card.context(`status 200 (exchange ${id})`);
  assert.match((await porthole.call("get_exchange", { id })).text, /: sent\..*200 OK/s);
  await checkWrites(card, ["order"]);
});

test("a draft that the API rejected leads to its correction when reopened", async () => {
  const card = await openDraft();
  await getBody(card).fill("invalid");
  await getButton(card, "Send").click();
  await waitForText(card, "reply 1");
  await getBody(card).fill("valid");
  await getButton(card, "Send").click();
  await waitForText(card, "reply 2");
  await card.reopen();
  await getButton(card, "Open the latest").click();
  await waitForText(card, "reply 2");
  await checkWrites(card, ["invalid", "valid"]);
});

test("a network failure 300 ms after Send is resolved by the idempotency key", async () => {
  const card = await openDraft(360);
  const releaseResponses = holdResponses();
  const arrival = once(api.server, "request");
  await card.page.route("**/mcp", async (route) => {
    if (route.request().postData()?.includes("resend_request")) {
      route.fetch().catch(() => {}); // the server gets the call, and the card no response
      await Promise.all([arrival, sleep(300)]);
    }
    await route.abort();
  });
  await getButton(card, "Send").click();
  await waitForText(card, "This request may have been sent.");
  assert.equal(await card.view.getByText("Not sent yet").count(), 0);
  await getButton(card, "Send").click({ force: true });
  await card.checkAccessibility();
  releaseResponses();
  await card.page.unroute("**/mcp");
  await waitForText(card, "reply 1");
  await card.context(/sent POST .*status 200/);
  await checkWrites(card, ["order"]);
});

test("a Send that never reached Porthole can be pressed again", async () => {
  const card = await openDraft();
  await card.page.route("**/mcp", (route) => route.abort(), { times: 1 });
  await getButton(card, "Send").click();
  await waitForText(card, "before Porthole received this request");
  await getButton(card, "Send").click();
  await checkWrites(card, ["order"]);
});

test("typing continues across the response, for a draft and for a resend", async () => {
  const card = await openDraft();
  for (const number of [1, 2]) {
    const releaseResponses = holdResponses();
    await getButton(card, "Send").click();
    await getBody(card).press("End");
    await card.page.keyboard.type(" a");
    releaseResponses();
    await waitForText(card, `reply ${number}`);
    await card.page.keyboard.type("b");
  }
  assert.equal(await getBody(card).inputValue(), "order ab ab");
  await getButton(card, "Undo edits").click();
  await checkWrites(card, ["order", "order ab"]);
  assert.equal(await getBody(card).inputValue(), "order ab");
});
