import assert from "node:assert/strict";
import { test } from "node:test";
import { getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";
import { usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

test("every view has a loading and an error state that fit and can be read", async () => {
  const toolByView = new Map((await porthole.tools()).map((tool) => [getToolUiResourceUri(tool), tool.name]));
  toolByView.delete(undefined);
  assert.ok(toolByView.size > 0);

  for (const tool of toolByView.values()) {
    const card = await porthole.start(tool, { no_such_argument: 1 }, { host: "harshest" });
    await card.view.getByRole("status", { name: "Loading" }).waitFor();
    await card.checkAccessibility();
    card.release();
    await card.view.getByRole("alert").getByText("no_such_argument").waitFor();
    await card.checkAccessibility();
  }
});

test("a card that is reopened with no result finds its object through view state", async () => {
  const { tool, arguments: args } = await porthole.example();
  const card = await porthole.open(tool, args, { host: { replay: "none", viewState: true } });
  await card.called(`load_${new URL(card.result.structuredContent.url).pathname.split("/")[2]}`);
  await card.filled();
  await card.reopen();
  await card.filled();
});
