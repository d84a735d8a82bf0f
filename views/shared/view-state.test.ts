import assert from "node:assert/strict";
import { test } from "node:test";
import { type Card, usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

/** Opens a card under a simulation of ChatGPT, which injects `window.openai` into the view's frame. */
async function openInChatGpt(replay: "empty" | "none") {
  const { tool, arguments: args } = await porthole.example();
  const card = await porthole.open(tool, args, {
    host: { replay, viewState: false },
    beforeCall: (page) => page.addInitScript("window.openai = { setWidgetState(state) { this.widgetState = state; } }"),
  });
  const frame = await card.frame();
  const state = await (await frame.waitForFunction("window.openai.widgetState")).jsonValue();
  assert.deepEqual(state, { privateContent: { id: card.result.structuredContent.id } });
  return { card, stateJson: JSON.stringify(state) };
}

function remountView(card: Card): Promise<void> {
  return card.remount(() => card.page.locator("button", { hasText: "Reopen" }).dispatchEvent("click"));
}

for (const replay of ["empty", "none"] as const) {
  test(`a reopened card finds its id in ChatGPT's widget state (replay: ${replay})`, async () => {
    const { card, stateJson } = await openInChatGpt(replay);
    await card.page.addInitScript(`window.openai.widgetState = ${stateJson}`);
    await remountView(card);
    await card.filled();
  });
}

test("a reopened card loads when ChatGPT's widget state arrives after the handshake", async () => {
  const { card, stateJson } = await openInChatGpt("empty");
  await remountView(card);
  const notice = card.view.getByText("did not keep this card's result");
  await notice.waitFor();
  await (await card.frame()).evaluate(`
    window.openai.widgetState = ${stateJson};
    dispatchEvent(new CustomEvent("openai:set_globals", { detail: { globals: { widgetState: ${stateJson} } } }));
  `);
  await notice.waitFor({ state: "hidden" });
  await card.filled();
});
