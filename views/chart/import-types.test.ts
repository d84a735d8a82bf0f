import assert from "node:assert/strict";
import { test } from "node:test";
import { useTeam } from "../testing/team.ts";

const team = useTeam();

test("a chosen type shows the values that become NULL before the import", async () => {
  const ada = await team.person("ada@example.com");
  const text = "item;price\ntea;1.200,50\nbun;300,25\njam;tbd\n";
  const card = await ada.open("import_data", { name: "prices", text });
  const importButton = card.view.getByRole("button", { name: /^Import for/ });
  const typeSelect = card.view.getByLabel("Type of price");

  await typeSelect.selectOption("decimal");
  await card.view.getByText('1 value of 3 that cannot be read as decimal: "tbd" (line 4)').waitFor();
  assert.ok(await importButton.isDisabled());
  await card.checkAccessibility();
  await card.view.getByLabel("As decimal, with NULL for 1 value").check();
  await card.view.getByRole("cell", { name: "1200.50" }).waitFor();

  // The answer does not apply to another type, which would lose other values.
  await typeSelect.selectOption("json");
  await card.view.getByRole("alert").getByText("cannot be read as json").waitFor();
  await typeSelect.selectOption("decimal");
  await card.view.getByRole("alert").waitFor({ state: "detached" });
  await card.view.getByRole("cell", { name: "?" }).first().waitFor();
  assert.ok(await importButton.isDisabled());

  await card.view.getByLabel("As decimal, with NULL for 1 value").check();
  await card.view.getByRole("cell", { name: "1200.50" }).waitFor();
  await importButton.click();
  await card.context("price numeric");
});
