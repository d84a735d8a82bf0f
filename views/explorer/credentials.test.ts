import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { after, test } from "node:test";
import { usePorthole } from "../testing/harness.ts";

const porthole = usePorthole();

const token = `at/${"9fK2mQ7xL4pZ8vB1".repeat(6)}`;
const tokens = `{"access_token":"${token.replace("/", "\\/")}","token_type":"Bearer"}`;
const mock = createServer((request, response) => {
  if (request.url === "/login") {
    response.writeHead(302, { Location: "/tokens", "Set-Cookie": "sid=new-session; HttpOnly" }).end();
    return;
  }
  response.writeHead(request.headers.cookie === "sid=new-session" ? 200 : 401).end(tokens);
});
after(() => mock.close());

test("the owner reads a redirect's headers, reveals credentials and downloads the original", async () => {
  await once(mock.listen(0, "127.0.0.1"), "listening");
  const api = `http://127.0.0.1:${(mock.address() as AddressInfo).port}`;
  await porthole.cli(["connection", "add", "mock", api]);
  const card = await porthole.open("send_request", { url: `${api}/login` });
  await card.view.getByText("200 OK").waitFor();
  await card.view.getByText("302 →").click();
  await card.view.getByText(/^sid=__secret_\w+; HttpOnly$/).waitFor();

  await card.view.getByRole("button", { name: "Reveal credentials" }).click();
  const values = card.view.locator(".credential-value");
  await values.first().waitFor();
  assert.deepEqual(await values.allTextContents(), ["new-session", token]);
  await card.checkAccessibility();

  const press = () => card.view.getByRole("button", { name: "Download" }).click();
  if (card.offers("downloads")) {
    assert.equal((await card.download(press)).text, tokens);
  } else {
    await press();
    assert.equal(await (await card.page.request.get(await card.link())).text(), tokens);
  }
  await card.view.getByRole("button", { name: "Hide credentials" }).click();
  await values.first().waitFor({ state: "detached" });

  const row = card.view.getByRole("treeitem").filter({ hasText: "access_token" });
  await row.hover();
  await row.getByRole("button", { name: "Copy value" }).click();
  const fallback = card.view.locator(".copy-fallback .selectable");
  await row.getByRole("button", { name: "Copied" }).or(fallback).waitFor();
  if (await fallback.isVisible()) {
    assert.equal(await fallback.textContent(), token);
  } else {
    await card.page.context().grantPermissions(["clipboard-read"]);
    assert.equal(await card.page.evaluate(() => navigator.clipboard.readText()), token);
  }
});
