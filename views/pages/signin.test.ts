import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { accessibilityFaults } from "../testing/browser.ts";
import { Card } from "../testing/card.ts";
import { startProvider } from "../testing/provider.ts";
import { password, signIn, useTeam } from "../testing/team.ts";

const setupLink = /http\S+\/join\/\S+/;

/** Makes a card as that person's model, and returns its URL. */
async function createCard(person) {
  const example = await person.example();
  return (await person.call(example.tool, example.arguments)).structuredContent.url;
}

async function assertAccessibleLayout(page) {
  for (const [colorScheme, width] of [
    ["dark", 360],
    ["light", 720],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 620 });
    assert.deepEqual(await accessibilityFaults(page.mainFrame()), []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  }
}

describe("with passwords", () => {
  const team = useTeam();

  test("the printed link leads to a working card, once", async () => {
    const page = await team.page("/");
    await page.getByText("There is no admin yet").waitFor();
    await assertAccessibleLayout(page);

    const link = await team.printed(setupLink);
    await page.goto(link);
    await assertAccessibleLayout(page);
    await page.getByLabel("Email").fill("Ada@Example.com");
    await page.getByLabel("Password").fill(password);
    await page.getByRole("button", { name: "Create admin" }).click();
    await page.getByText("ada@example.com").waitFor();

    await page.setViewportSize({ width: 1280, height: 900 });
    const { app, title } = await team.as({ cookies: await page.context().cookies() }).example();
    await page.getByRole("button", { name: title }).last().click();
    const card = new Card(page);
    await card.called(`load_${app}`);
    await card.filled();

    await page.goto(link);
    await page.getByText("This link has been used").waitFor();
    await assertAccessibleLayout(page);
  });

  test("a result's url asks for sign-in, and then shows that card", async () => {
    const grace = await team.person("grace@example.com");
    const url = await createCard(grace);
    const page = await team.page(url);
    await signIn(page, grace.email, "not her password");
    await page.getByRole("alert").getByText("do not match").waitFor();
    await assertAccessibleLayout(page);

    await signIn(page, grace.email);
    await new Card(page).filled();
    assert.equal(page.url(), url);
  });

  test("an invitation sets a password, and a reset signs other browsers out", async () => {
    const page = await team.page(await team.cli(["user", "add", "alan@example.com"]));
    await assertAccessibleLayout(page);
    await page.getByLabel("Password").fill(password);
    await page.getByRole("button", { name: "Join" }).click();
    await page.getByText("alan@example.com").waitFor();

    const other = await team.page(await team.cli(["user", "link", "alan@example.com"]));
    await other.getByLabel("New password").fill("aaaaaaaaaaaa");
    await other.keyboard.press("Enter");
    await other.getByText("too easy to guess").waitFor();
    await assertAccessibleLayout(other);
    await other.getByLabel("New password").fill("another few words");
    await other.keyboard.press("Enter");
    await other.waitForURL("/");

    await page.reload();
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
  });
});

describe("with the company's provider", () => {
  const team = useTeam(async (url) => ({ ...(await startProvider(url)), PORTHOLE_OIDC_DOMAINS: "example.com" }));

  async function signInAtProvider(url, account) {
    const page = await team.page(url);
    await page.getByRole("button", { name: "Continue with 127.0.0.1" }).click();
    await page.getByLabel("Company account").fill(account);
    await page.keyboard.press("Enter");
    await page.waitForURL(`${team.url}/**`);
    return page;
  }

  test("the first admin comes from the printed link, and returns to a card", async () => {
    const link = await team.printed(setupLink);
    await assertAccessibleLayout(await team.page(link));
    const page = await signInAtProvider(link, "ada@example.com");
    await page.waitForURL("/");
    assert.match(await team.cli(["user", "list"]), /ada@example.com +admin +joined/);

    const token = (await team.cli(["token", "create", "ada@example.com"])).trim();
    const url = await createCard(team.as({ token, cookies: await page.context().cookies() }));
    await new Card(await signInAtProvider(url, "ada@example.com")).filled();
  });

  test("admits a listed domain and an invited guest, and nobody else", async () => {
    await (await signInAtProvider("/", "grace@example.com")).waitForURL("/");
    await (await signInAtProvider("/", "unverified@example.com")).getByText("does not say that").waitFor();

    const uninvitedPage = await signInAtProvider("/", "guest@example.org");
    await uninvitedPage.getByText("guest@example.org is not on this team").waitFor();
    assert.equal(await uninvitedPage.getByLabel("Password").count(), 0);
    await assertAccessibleLayout(uninvitedPage);

    const link = await team.cli(["user", "add", "guest@example.org"]);
    const wrongAccountPage = await signInAtProvider(link, "grace@example.com");
    await wrongAccountPage.getByText("This link is for guest@example.org").waitFor();
    await assertAccessibleLayout(wrongAccountPage);
    await (await signInAtProvider(link, "guest@example.org")).waitForURL("/");
  });
});
