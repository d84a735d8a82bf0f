import assert from "node:assert/strict";
import { test } from "node:test";
import type { Card } from "../testing/harness.ts";
import { useTeam } from "../testing/team.ts";

const team = useTeam();

const getButton = (card: Card, name: string | RegExp) => card.view.getByRole("button", { name, exact: true });
const forTeam = "for the whole team to read";

async function chooseFile(card: Card, name: string, text: string) {
  const [chooser] = await Promise.all([
    card.page.waitForEvent("filechooser"),
    getButton(card, "Choose a file").press("Enter"),
  ]);
  await chooser.setFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
}

function dropFiles(card: Card, files: Record<string, string>) {
  return card.view.locator(".drop-zone").evaluate((zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, files);
}

test("a file survives a broken upload, is asked about and corrected, and becomes a table", async () => {
  const ada = await team.person("ada@example.com");
  const row = `03/04/2026,9007199254740993.50,<img src=x onerror=alert(1)>${"é".repeat(200)}\n`;
  const csv = `day,amount,remark\n${row.repeat(3000)}`;
  const card = await ada.open("import_data", {}, { host: "harshest" });

  await card.filled();
  await card.checkAccessibility();
  await dropFiles(card, { "a.csv": "a", "b.csv": "b" });
  await card.view.getByRole("alert").getByText("2 files").waitFor();
  await chooseFile(card, "blank.csv", "");
  await card.view.getByRole("alert").getByText("blank.csv is empty").waitFor();
  await card.checkAccessibility();

  // The second chunk first hangs, then fails once, then succeeds.
  let attemptCount = 0;
  await card.page.route("/mcp", async (route) => {
    const { index, offset } = route.request().postDataJSON()?.params?.arguments ?? {};
    if (index !== 1 || offset !== 0) await route.fallback();
    else if (++attemptCount > 1) await (attemptCount === 2 ? route.abort() : route.fallback());
  });
  await chooseFile(card, "Sales 2026.csv", csv);
  await card.view.getByText(/Uploading… 835\.7 KiB of 1\.3 MiB/).waitFor();
  await card.reopen();
  await card.view.getByText(/ of 1\.3 MiB uploaded/).waitFor();
  await getButton(card, "Cancel").click();
  await card.context("cancelled the import");

  await dropFiles(card, { "Sales 2026.csv": csv });
  await card.view.getByRole("cell", { name: "9007199254740993.50" }).first().waitFor();
  assert.equal(attemptCount, 3);
  assert.equal(await card.view.locator("img").count(), 0);
  assert.ok(await getButton(card, `Import ${forTeam}`).isDisabled());
  await card.checkAccessibility();
  await card.view.getByRole("radio", { name: "3 April 2026" }).check();
  await card.view.getByRole("cell", { name: "2026-04-03" }).first().waitFor();

  await card.view.getByLabel("Name of remark").fill("amount");
  await card.view.getByLabel("Name of remark").press("Enter");
  await getButton(card, "Undo").click();
  await card.view.getByLabel("Name of amount").fill("total");
  await card.view.getByLabel("Table name").fill("sales");
  await getButton(card, `Import ${forTeam}`).click();
  assert.doesNotMatch(await card.context(/sales was imported, with 3,000 rows.*total numeric/), /9007|img/);
  const { text } = await ada.call("query_data", { sql: "SELECT day, total, count(*) FROM sales GROUP BY 1, 2" });
  assert.match(text, /2026-04-03,9007199254740993\.50,3000/);
  await getButton(card, "Chart it").click();
  await card.message("Chart the table sales");
  await card.checkAccessibility();
});

test("subtotals and notes are asked about, and the rows can be set by line", async () => {
  const ada = await team.person("ada@example.com");
  const card = await ada.open("import_data", {});
  const csv = "region,rep,amount\n,,in thousands\nNorth,Ann,10\nNorth,Bob,20\n,,30\nSouth,Cy,5\nSouth,Di,8\n";
  await card.filled();
  await chooseFile(card, "regions.csv", csv);
  await card.view.getByRole("radio", { name: "Line 3: North, Ann, 10" }).check();
  await card.view.getByRole("radio", { name: "No, leave out 1 row of totals" }).check();
  await getButton(card, "How the file is read").click();
  await card.view.getByLabel("Last row of data", { exact: true }).fill("6");
  await card.view.getByLabel("Last row of data", { exact: true }).press("Enter");
  await card.view.getByText("below line 6").waitFor();
  await card.checkAccessibility();
  await getButton(card, `Import ${forTeam}`).click();
  await card.context("regions was imported");
  assert.match((await ada.call("query_data", { sql: "SELECT sum(amount) FROM regions" })).text, /\b35\b/);
});

test("the model's answer applies to the file that the person chooses", async () => {
  const card = await (await team.person("ada@example.com")).open("import_data", { subtotals: "omit" });
  await card.filled();
  await chooseFile(card, "preset.csv", "item,n\ntea,1\nbun,2\nSubtotal,3\njam,9\n");
  await card.view.getByText("Left out 1 row of totals").waitFor();
});

test("a chunk is split if the host rejects large calls", async () => {
  const ada = await team.person("ada@example.com");
  const card = await ada.open("import_data", {}, { host: "short" });
  let rejectionCount = 0;
  await card.page.route("/mcp", async (route) => {
    if ((route.request().postData() ?? "").length <= 64 * 1024) return route.fallback();
    rejectionCount++;
    await route.fulfill({ status: 413, body: "Too large" });
  });
  const rows = Array.from({ length: 2000 }, (_, n) => `${n},${"é".repeat(150)}\n`);
  await card.filled();
  await chooseFile(card, "parts.csv", `n,words\n${rows.join("")}`);
  await getButton(card, `Import ${forTeam}`).click();
  await card.context("parts was imported");
  const { text } = await ada.call("query_data", { sql: "SELECT sum(n), sum(length(words)) FROM parts" });
  assert.match(text, /1999000,300000/);
  assert.ok(
    rejectionCount >= 2 && rejectionCount <= 4,
    `each of two chunks is rejected once or twice, not ${rejectionCount} times in all`,
  );
});

test("the card links to its page if the host rejects every chunk", async () => {
  const card = await (await team.person("ada@example.com")).open("import_data", {}, { host: "short" });
  await card.page.route("/mcp", async (route) => {
    const chunk = route.request().postDataJSON()?.params?.name === "upload_chunk";
    await (chunk ? route.fulfill({ status: 413, body: "Too large" }) : route.fallback());
  });
  await card.filled();
  await chooseFile(card, "a.csv", "a,b\n1,2\n");
  await getButton(card, "Upload in the browser").click();
  assert.equal(await card.link(), card.result.structuredContent.url);
  await card.checkAccessibility();
});

test("on a phone, the model's text waits for the button, replaces only when told to, and is deleted", async () => {
  const [sam, kim] = await Promise.all([team.person("sam@example.com"), team.person("kim@example.com")]);
  const tea = (price: number) => ({ name: "prices", text: `item,price\ntea,${price}\n` });
  const price = async () => (await kim.call("query_data", { sql: "SELECT price FROM prices" })).text;
  const first = await sam.visit((await sam.call("import_data", tea(11))).structuredContent.url);
  const { url } = (await kim.call("import_data", tea(33))).structuredContent;
  assert.match(await price(), /does not exist/);
  await getButton(first, `Import ${forTeam}`).click();
  await first.view.getByText("Imported", { exact: true }).waitFor();

  const theirs = await kim.visit(url);
  await theirs.view.getByText("imported by sam@example.com").waitFor();
  assert.equal(await getButton(theirs, /^Replace/).count(), 0);

  const phone = { host: "claude-phone", theme: "dark", width: 320 } as const;
  const card = await sam.open("import_data", { ...tea(22), replace: true }, phone);
  await card.view.getByText("imported by you").waitFor();
  assert.ok(await getButton(card, `Import ${forTeam}`).isDisabled());
  await getButton(card, "Expand").click();
  await getButton(card, "Collapse").waitFor();
  await card.checkAccessibility();
  await getButton(card, "Collapse").click();
  assert.match(await price(), /11/);
  await getButton(card, `Replace prices ${forTeam}`).click();
  await card.context("prices was imported");
  assert.match(await price(), /22/);
  await first.page.reload();
  await first.view.getByText("Replaced", { exact: true }).waitFor();

  await getButton(card, "The team's tables").click();
  await getButton(card, "Delete prices").click();
  await card.checkAccessibility();
  await getButton(card, "Delete").click();
  await card.context("has since been deleted");
  assert.match(await price(), /does not exist/);
});
