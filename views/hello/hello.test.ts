import assert from "node:assert/strict";
import { test } from "node:test";
import { usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

test("greets, and refreshes the time without the model", async () => {
  const card = await porthole.open("hello", { name: "Ada" });
  await card.view.getByRole("heading", { name: "Hello, Ada!" }).waitFor();

  await card.view.getByRole("button", { name: "Refresh the time" }).click();
  await card.called("get_time");
  assert.notEqual(await card.view.locator("time").getAttribute("datetime"), card.result.structuredContent.time);
});

test("a result's url shows its card, whatever the name", async () => {
  const { structuredContent } = await porthole.call("hello", { name: "a/b ü%?" });
  const card = await porthole.visit(structuredContent.url);
  await card.view.getByRole("heading", { name: "Hello, a/b ü%?!" }).waitFor();
});

test("in the harshest host, a wave is stored, reaches the model and outlives the card", async () => {
  const card = await porthole.open("hello", { name: "Grace" }, { host: "harshest" });
  await card.view.getByRole("button", { name: "Wave" }).click();
  await card.context(/waved at Grace/);
  assert.match((await porthole.call("hello", { name: "Grace" })).text, /Waves so far: 1/);

  await card.reopen();
  await card.view.getByText("1 wave").waitFor();
  await card.view.getByRole("button", { name: "Open as a page" }).click();
  assert.equal(await card.link(), card.result.structuredContent.url);
  await card.checkAccessibility();
});
