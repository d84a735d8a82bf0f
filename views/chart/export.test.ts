import assert from "node:assert/strict";
import { test } from "node:test";
import { useTeam } from "../testing/team.ts";

const team = useTeam();

test("the saved CSV has a byte order mark and unchanged quantities", async () => {
  const sql = "SELECT 'Köln' AS city, (-5)::money AS refund, interval '-2 days' AS delay";
  const person = await team.person("ada@example.com");
  const card = await person.open("visualize_data", { sql, type: "table" });
  await card.view.getByRole("button", { name: "Export", exact: true }).click();
  const saveButton = card.view.getByRole("button", { name: /^CSV of/ });
  let text: string;
  if (card.offers("downloads")) {
    text = (await card.download(() => saveButton.click())).text;
  } else {
    await saveButton.click();
    await card.view.getByRole("button", { name: "Download in the browser" }).click();
    text = (await (await card.page.request.get(await card.link())).body()).toString();
  }
  assert.equal(text, "\uFEFFcity,refund,delay\nKöln,-$5.00,-2 days\n");
});
