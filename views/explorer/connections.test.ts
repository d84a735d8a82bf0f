import assert from "node:assert/strict";
import { test } from "node:test";
import { accessibilityFaults } from "../testing/browser.ts";
import { useTeam } from "../testing/team.ts";

const team = useTeam();

test("an admin adds a connection with a secret and a document, rotates the secret and removes it", async () => {
  const ada = await team.person("ada@example.com", "admin");
  const page = await ada.page("/admin/connections");
  const document = "openapi: 3.0.0\ninfo: {title: Shop}\npaths:\n  /orders:\n    get: {summary: List the orders}\n";
  const submit = () => page.getByRole("button", { name: "Add connection" }).click();
  const file = { name: "a.yaml", mimeType: "text/yaml", buffer: Buffer.from(document) };
  await page.getByLabel("Name", { exact: true }).fill("my shop");
  await page.getByLabel("Base URL").fill("http://sample.test/anything");
  await page.getByLabel("New secret header").fill("Authorization");
  await page.getByLabel("Its value").fill("Bearer first-value");
  await page.getByLabel("OpenAPI").setInputFiles(file);
  await submit();
  await page.getByText("cannot be a name").waitFor();
  assert.doesNotMatch(await page.content(), /first-value/);
  assert.deepEqual(await accessibilityFaults(page.mainFrame()), []);

  await page.getByLabel("Name", { exact: true }).fill("shop");
  await submit();
  await page.getByText("from the rejected form is missing").waitFor();
  await page.getByText("Enter the secret again").waitFor();
  await page.getByText("Choose the document again").waitFor();
  await page.getByLabel("Its value").fill("Bearer first-value");
  await page.getByLabel("OpenAPI").setInputFiles(file);
  await submit();
  await page.getByText("The connection is added").waitFor();
  assert.deepEqual(await accessibilityFaults(page.mainFrame()), []);
  assert.match(JSON.stringify(await ada.call("describe_api", { search: "orders" })), /List the orders/);

  await page.getByRole("link", { name: "shop" }).click();
  await page.getByLabel("New value of Authorization").fill("Bearer second-value");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("Saved.").waitFor();
  assert.deepEqual(await accessibilityFaults(page.mainFrame()), []);
  const echoed = await ada.call("send_request", { url: "http://sample.test/anything/orders" });
  assert.match(JSON.stringify(echoed), /Bearer \*{12}\\"/);

  await page.getByText("Remove this connection").click();
  await page.getByRole("button", { name: "Remove shop" }).click();
  await page.getByText("its secrets are removed").waitFor();
});
