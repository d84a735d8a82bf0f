import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { accessibilityFaults } from "../testing/browser.ts";
import { useTeam } from "../testing/team.ts";

const team = useTeam();

/** Fails unless the page has no horizontal overflow at 320 and 1100 px, and passes axe in both themes. */
async function assertAccessibleLayout(page: Page): Promise<void> {
  for (const [width, colorScheme] of [
    [320, "dark"],
    [1100, "light"],
  ] as const) {
    await page.setViewportSize({ width, height: 800 });
    await page.emulateMedia({ colorScheme });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    assert.deepEqual(await accessibilityFaults(page.mainFrame()), []);
  }
}

async function openAsAdmin(path: string): Promise<Page> {
  return (await team.person("ada@example.com", "admin")).page(path);
}

test("a person makes a token and revokes it", async () => {
  const page = await openAsAdmin("/account");
  await page.getByLabel("Name").fill("Nightly report");
  await page.getByRole("button", { name: "Create token" }).click();
  await page.getByText(/^ph_/).waitFor();
  await assertAccessibleLayout(page);
  await page.reload();
  assert.equal(await page.getByText(/^ph_/).count(), 0);
  await page.getByRole("button", { name: /Revoke.*Nightly report/ }).click();
  await page.getByText("It no longer works").waitFor();
  assert.equal(await page.getByText("Nightly report").count(), 0);
});

test("an admin invites somebody, changes their role and removes them", async () => {
  const email = "wolfgang.amadeus.featherstonehaugh@research.example.com";
  const page = await openAsAdmin("/admin/people");
  await page.getByLabel("Email").fill(email);
  await page.getByRole("button", { name: "Invite" }).click();
  await page.getByText("/join/").waitFor();
  await assertAccessibleLayout(page);
  await page.getByRole("link", { name: email }).click();
  await page.getByLabel("Role").selectOption("approver");
  await page.getByRole("button", { name: "Change role" }).click();
  await page.getByText("The role is changed").waitFor();
  await assertAccessibleLayout(page);
  await page.getByRole("link", { name: "Remove from the team" }).click();
  await assertAccessibleLayout(page);
  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByText("The person is removed").waitFor();
  assert.equal(await page.getByText(email).count(), 0);
});

test("an admin filters the audit log and exports what they see", async () => {
  const page = await openAsAdmin("/admin/audit");
  // An export is recorded with its filter, which makes entries with any detail, whichever apps are built in.
  for (const text of ["penguins", "long".repeat(40)]) await page.request.get("/admin/audit.csv", { params: { text } });
  await page.reload();
  await page.getByText("longlong").first().waitFor();
  await assertAccessibleLayout(page);

  await page.getByLabel("Text").fill("penguins");
  await page.getByRole("button", { name: "Filter" }).click();
  await page.waitForURL(/text=penguins/);
  assert.match(await page.locator("tbody").innerText(), /^[^@]*ada@example.com\s+through the web page[^@]*$/);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Export CSV" }).click();
  assert.match((await download).url(), /audit\.csv\?.*text=penguins/);
});
