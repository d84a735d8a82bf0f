import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { useTeam } from "../../views/testing/team.ts";

const team = useTeam();

test("a refund is proposed, lowered, accepted and sent once", async (t) => {
  const received: { body: string; key: unknown }[] = [];
  const shop = createServer(async (request, response) => {
    received.push({ body: await text(request), key: request.headers["idempotency-key"] });
    response.writeHead(201, { "Content-Type": "application/json" }).end('{"refund": "re_1"}');
  });
  await once(shop.listen(0, "127.0.0.1"), "listening");
  t.after(() => shop.close());
  const api = `http://127.0.0.1:${(shop.address() as AddressInfo).port}`;
  await team.cli(["connection", "add", "shop", api, "--writes", "review"]);
  const ray = await team.person("ray@example.com");
  const ada = await team.person("ada@example.com", "approver");

  const chat = await ray.open("send_write_request", {
    url: `${api}/refunds`,
    headers: [{ name: "Content-Type", value: "application/json" }],
    body: '{"order": 1042, "amount": 80.00}',
  });
  const { id, approval } = chat.result.structuredContent;
  await chat.view.getByText("Waiting for approval.").waitFor();
  assert.ok(await chat.view.getByRole("button", { name: "Send", exact: true }).isDisabled());
  await chat.checkAccessibility();
  await chat.view.getByRole("button", { name: "Open the approval" }).click();
  const link = await chat.link(approval.id);

  const lowered = '{"order": 1042, "amount": 30.00}';
  const review = await ada.visit(link);
  await review.view.getByRole("textbox", { name: "amount" }).fill("30.00");
  await review.view.getByRole("button", { name: "Approve with edits" }).click();
  await review.view.getByRole("button", { name: "Approve with edits" }).waitFor({ state: "hidden" });

  const own = await ray.visit(link);
  assert.equal(received.length, 0);
  await own.view.getByRole("button", { name: "Accept edits" }).click();

  await chat.page.bringToFront();
  await chat.view.getByText("201 Created").waitFor();
  assert.equal(await chat.view.getByRole("textbox", { name: "Body" }).inputValue(), lowered);
  await chat.context("approved and sent, with status 201");
  assert.deepEqual(received, [{ body: lowered, key: approval.id }]);

  const { text: told } = await ray.call("get_approval", { id: approval.id, wait_seconds: 5 });
  for (const fact of [/succeeded/, /ada@example\.com/, /80\.00.*30\.00/s, /201 Created/]) assert.match(told, fact);
  assert.match((await ray.call("get_exchange", { id })).text, /The review changed the body.*re_1/s);
});
