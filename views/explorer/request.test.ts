import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

test("the person pastes a curl command, mends it in the editors, sends it and exports it", async (t) => {
  const received: Record<string, string | undefined>[] = [];
  const mock = createServer(async (request, response) => {
    const { authorization, "content-type": type } = request.headers;
    received.push({ line: `${request.method} ${request.url}`, authorization, type, body: await text(request) });
    response.end(`reply ${received.length}`);
  });
  t.after(() => mock.close());
  await once(mock.listen(0, "127.0.0.1"), "listening");
  const api = `http://127.0.0.1:${(mock.address() as AddressInfo).port}`;
  await porthole.cli(["connection", "add", "mock", api]);

  const card = await porthole.open("send_write_request", { url: api });
  const press = (name: string) => card.view.getByRole("button", { name, exact: true }).click();
  const field = (name: string) => card.view.getByRole("textbox", { name, exact: true });
  const paste = (command: string) =>
    field("URL").evaluate((box, command) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", command);
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
    }, command);

  await paste("curl 'unclosed");
  await card.view.getByRole("alert").getByText("closing quote").waitFor();
  await paste(`curl '${api}/a?x=%7e&x=2' \\\n  -H "Authorization: Bearer $TOKEN" \\\n  -d 'a=%2f&b=1'`);
  await card.view.getByText("the value of $TOKEN").waitFor();
  await press("Query");
  await field("Parameter 2 value").fill("a&b");
  await field("Field 2 value").fill("é");
  await press("Auth");
  await press("Basic");
  await field("User").fill("me");
  await field("Password").fill("p:w");
  await card.view.getByRole("combobox", { name: "Method" }).selectOption("Other…");
  await field("Method").fill("report");
  await field("Method").press("Enter");
  await card.checkAccessibility();
  await press("Send");
  await card.view.getByText("reply 1").waitFor();
  assert.deepEqual(received[0], {
    line: "REPORT /a?x=%7e&x=a%26b",
    authorization: "Basic bWU6cDp3",
    type: "application/x-www-form-urlencoded",
    body: "a=%2f&b=%C3%A9",
  });

  await press("Multipart");
  await field("Part 2 type").fill("text/plain");
  await press("Send");
  await card.view.getByText("reply 2").waitFor();
  const { body, type = "", authorization } = received[1] ?? {};
  const parts = await new Response(body, { headers: { "Content-Type": type } }).formData();
  assert.deepEqual([parts.get("a"), parts.get("b"), authorization], ["/", "é", "Basic bWU6cDp3"]);

  await press("curl");
  await card.view.getByText("-H 'Authorization: Basic YOUR_SECRET'").waitFor();
  await card.checkAccessibility();

  const method = card.view.getByRole("combobox", { name: "Method" });
  await method.selectOption("GET");
  await method.selectOption("PUT");
  assert.equal(await field("Part 2 value").inputValue(), "é");
  await method.selectOption("GET");
  if (!(await field("Parameter 1 name").isVisible())) await press("Query");
  await press("Add parameter");
  await press("Add parameter");
  await field("Parameter 4 name").pressSequentially("last");
  await field("Parameter 1 name").fill("");
  await field("Parameter 1 value").fill("");
  await press("Send");
  await card.view.getByText("reply 3").waitFor();
  assert.deepEqual(received[2], { line: "GET /a?x=a%26b&last=", authorization, type: undefined, body: "" });
});
