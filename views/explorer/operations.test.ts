import assert from "node:assert/strict";
import { test } from "node:test";
import { usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

test("the person finds an operation, and sends its example", async () => {
  const card = await porthole.open("send_request", { url: "http://sample.test/get" });
  const { view } = card;
  await view.getByRole("button", { name: "Start from an operation" }).click();
  const search = view.getByRole("searchbox", { name: "Search operations" });
  await view.getByText("Get a picture").waitFor();
  await search.fill("zebra");
  await view.getByText("No operation matches.").waitFor();
  await search.fill("orders");
  const order = view.getByRole("button", { name: /Post an order/ });
  await order.waitFor();
  await card.checkAccessibility();
  await order.click();
  await search.waitFor({ state: "detached" });

  const body = await view.getByRole("textbox", { name: "Body", exact: true }).inputValue();
  assert.match(body, /"id": 9007199254740993,.*"price": 12\.50\n/s);
  await view.getByRole("button", { name: "Send", exact: true }).click();
  await card.context("POST http://sample.test/post: status 200");
});
