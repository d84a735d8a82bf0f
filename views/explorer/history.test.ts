import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

test("an engineer mends a failing request from Chrome, diffs the two, and tidies the history", async (t) => {
  let requests = 0;
  const shop = createServer(async (request, response) => {
    requests++;
    const { quantity } = (await json(request)) as { quantity: unknown };
    const valid = typeof quantity === "number" && request.headers.authorization === "Bearer sesame-4f9a1c7e";
    response.writeHead(valid ? 201 : 422, { "Content-Type": "application/json" });
    response.end(valid ? '{"id":9007199254740993,"total":12.50}' : '{"error":"quantity must be a number"}');
  });
  await once(shop.listen(0, "127.0.0.1"), "listening");
  t.after(() => shop.close());
  const api = `http://127.0.0.1:${(shop.address() as AddressInfo).port}`;
  await porthole.cli(["connection", "add", "shop", api]);

  const card = await porthole.open("send_request", { url: "http://sample.test/get" });
  const copied = [
    `curl '${api}/orders'`,
    "-H 'accept: */*'",
    "-H 'authorization: Bearer sesame-4f9a1c7e'",
    "-H 'content-type: application/json'",
    `-H 'sec-ch-ua: "Chromium";v="140"'`,
    `--data-raw '{"sku":"tea","quantity":"2"}'`,
  ].join(
    " \
  ",
  );
  const press = (name: string) => card.view.getByRole("button", { name, exact: true }).click();
  const response = card.view.getByRole("region", { name: "Response" });
  await response.getByText("200 OK").waitFor();
  await card.view.getByRole("textbox", { name: "URL", exact: true }).evaluate((box, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, copied);
  const body = card.view.getByRole("textbox", { name: /body/i });
  await body.waitFor();
  await press("Send");
  await response.getByText("422 Unprocessable").waitFor();
  await body.fill('{"sku":"tea","quantity":2}');
  await press("Send");
  await response.getByText("201 Created").waitFor();

  await press("Compare with the previous");
  const diff = card.view.getByRole("region", { name: "Differences" });
  await diff.getByRole("insertion").getByText("9007199254740993").waitFor();
  await card.checkAccessibility();

  const ids = async (search: string) =>
    (await porthole.call("get_exchange", { search })).structuredContent.history.map(({ id }: { id: string }) => id);
  const [[failing], [passing]] = [await ids("orders 422"), await ids("orders 201")];
  const read = async (input: object) => (await porthole.call("get_exchange", { ...input })).text;
  assert.match(await read({ id: failing }), /edited the body.*quantity must be a number/s);
  assert.match(await read({ id: passing }), /"quantity":2}.*201 Created/s);
  assert.match(
    await read({ id: passing, diff: failing }),
    /- \.quantity: "2"\n\+ \.quantity: 2\n.*\+ \.total: 12\.50/s,
  );
  assert.doesNotMatch(await read({ id: failing, diff: (await ids("sample"))[0] }), /sesame/);

  await press("Close the differences");
  await press("Expand");
  const history = card.view.getByRole("navigation", { name: "History" });
  await press("Pin");
  await history.getByRole("img", { name: "Pinned" }).waitFor();
  await press("Compare");
  await history.getByRole("button", { name: /422/ }).click();
  await diff.getByRole("deletion").getByText("quantity must be a number").waitFor();
  await card.checkAccessibility();
  await press("Replay");
  await history.getByRole("listitem").filter({ hasText: "201" }).nth(1).waitFor();
  assert.equal(requests, 3);
  await press("Delete");
  await press("Delete for good");
  await card.context(/deleted exchange/);
  assert.deepEqual(await ids("201"), [passing]);
  await history.getByRole("searchbox").fill("refunds");
  await history.getByText("Nothing matches.").waitFor();
  await card.checkAccessibility();
});
