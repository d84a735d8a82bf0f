import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { password, useTeam } from "../testing/team.ts";

const team = useTeam();

async function openAsAdmin(path: string): Promise<Page> {
  return (await team.person("ada@example.com", "admin")).page(path);
}

async function moveMouseTo(control: Locator): Promise<void> {
  const box = await control.boundingBox();
  assert.ok(box);
  await control.page().mouse.move(box.x + box.width / 2, box.y + box.height / 2);
}

async function clickMouse(page: Page, clickCount: number): Promise<void> {
  await page.mouse.down({ clickCount });
  await page.mouse.up({ clickCount });
}

/**
 * Calls `submit` twice: the second time after the server has handled the first POST, and before the browser
 * has its response. Fails unless `confirmation` appears and exactly one POST was sent.
 */
async function submitTwice(confirmation: Locator, submit: (count: number) => Promise<void>): Promise<void> {
  const page = confirmation.page();
  const session = await page.context().newCDPSession(page);
  await session.send("Fetch.enable", { patterns: [{ resourceType: "Document", requestStage: "Response" }] });
  const firstResponse = Promise.withResolvers<void>();
  const secondSubmit = Promise.withResolvers<void>();
  let postCount = 0;
  session.on("Fetch.requestPaused", async ({ requestId, request }) => {
    if (request.method === "POST") postCount++;
    firstResponse.resolve();
    await secondSubmit.promise;
    await session.send("Fetch.continueRequest", { requestId });
  });

  await submit(1);
  await firstResponse.promise;
  await submit(2);
  secondSubmit.resolve();
  await confirmation.waitFor();
  await session.detach();
  assert.equal(postCount, 1);
}

async function doubleClick(button: Locator, confirmation: Locator): Promise<void> {
  await moveMouseTo(button);
  await submitTwice(confirmation, (clickCount) => clickMouse(button.page(), clickCount));
}

test("a double click on Invite, Join and Remove acts once and shows the confirmation", async () => {
  const email = "grace@example.com";
  const page = await openAsAdmin("/admin/people");
  await page.getByLabel("Email").fill(email);
  await doubleClick(page.getByRole("button", { name: "Invite" }), page.getByText("/join/"));

  const joinPage = await team.page(await page.getByText("/join/").innerText());
  await joinPage.getByLabel("Password").fill(password);
  await doubleClick(joinPage.getByRole("button", { name: "Join" }), joinPage.getByRole("link", { name: "Account" }));

  await page.getByRole("link", { name: email }).click();
  await page.getByRole("link", { name: "Remove from the team" }).click();
  await page.getByText("1 browser session").waitFor();
  await doubleClick(page.getByRole("button", { name: "Remove" }), page.getByText("The person is removed"));
});

test("a double click on Create token and Revoke acts once and shows the confirmation", async () => {
  const page = await openAsAdmin("/account");
  await page.getByLabel("Name").fill("Backup");
  await doubleClick(page.getByRole("button", { name: "Create token" }), page.getByText(/^ph_/));
  await doubleClick(page.getByRole("button", { name: /Revoke.*Backup/ }), page.getByText("It no longer works"));
  assert.equal(await page.getByText("Backup").count(), 0);
});

test("Enter pressed twice creates one token", async () => {
  const page = await openAsAdmin("/account");
  await page.getByLabel("Name").fill("Report");
  await submitTwice(page.getByText(/^ph_/), () => page.keyboard.press("Enter"));
});

test("the second click of a double click does not act on the next page", async () => {
  const page = await openAsAdmin("/account");
  await page.getByLabel("Name").fill("Export");
  await page.getByRole("button", { name: "Create token" }).click();
  const revokeButton = page.getByRole("button", { name: /Revoke.*Export/ });
  await revokeButton.click({ trial: true });
  await page.evaluate(() => addEventListener("submit", () => reportError(new Error("a form was submitted"))));
  await moveMouseTo(revokeButton);
  await clickMouse(page, 2);
  await page.reload();
  assert.equal(await revokeButton.count(), 1);
});

test("inputs have a 16 px font on a touch screen", async () => {
  const page = await openAsAdmin("/account");
  const getFontSizes = () =>
    page.locator("input, select").evaluateAll((inputs) => inputs.map((input) => getComputedStyle(input).fontSize));
  assert.deepEqual(await getFontSizes(), ["14px", "14px"]);
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setTouchEmulationEnabled", { enabled: true });
  assert.deepEqual(await getFontSizes(), ["16px", "16px"]);
});
