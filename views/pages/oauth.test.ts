import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import {
  Client,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { accessibilityFaults } from "../testing/browser.ts";
import { signIn, useTeam } from "../testing/team.ts";

const team = useTeam();
const getExample = async () => (await team.person("ada@example.com")).example();
const cardUrl = /\/card\/\w+\//;

// The client's end of the redirect. It is another origin, as a real one is.
const listener = createServer((_, response) => response.end("Connected.")).listen(0, "127.0.0.1");
await once(listener, "listening");
const callback = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
after(() => listener.close());

/** Opens `url` signed out, signs in, allows the client, and returns where the browser ends. */
async function grantConsent(url: string, client: string): Promise<URL> {
  const { email } = await team.person("ada@example.com");
  const page = await team.page(url);
  await signIn(page, email);
  await page.getByRole("heading", { name: `Connect ${client}?` }).waitFor();
  await page.getByRole("button", { name: "Allow" }).click();
  await page.getByText("Connected.").waitFor();
  return new URL(page.url());
}

test("the official TypeScript client connects and refreshes", async () => {
  const stored: {
    client?: StoredOAuthClientInformation;
    tokens?: StoredOAuthTokens;
    verifier?: string;
    url?: URL;
    discovery?: OAuthDiscoveryState;
  } = {};
  const save = (more: typeof stored) => void Object.assign(stored, more);
  const authProvider: OAuthClientProvider = {
    redirectUrl: callback,
    clientMetadata: { client_name: "TypeScript client", redirect_uris: [callback], token_endpoint_auth_method: "none" },
    clientInformation: () => stored.client,
    saveClientInformation: (client) => save({ client }),
    tokens: () => stored.tokens,
    saveTokens: (tokens) => save({ tokens }),
    codeVerifier: () => stored.verifier ?? "",
    saveCodeVerifier: (verifier) => save({ verifier }),
    discoveryState: () => stored.discovery,
    saveDiscoveryState: (discovery) => save({ discovery }),
    redirectToAuthorization: (url) => save({ url }),
  };
  const createTransport = () => new StreamableHTTPClientTransport(new URL("/mcp", team.url), { authProvider });
  const client = new Client({ name: "test", version: "1" });
  const { tool, arguments: args } = await getExample();
  const call = async () => JSON.stringify(await client.callTool({ name: tool, arguments: args }));

  const first = createTransport();
  await assert.rejects(client.connect(first), UnauthorizedError);
  await first.finishAuth((await grantConsent(`${stored.url}`, "TypeScript client")).searchParams);
  await client.connect(createTransport());
  assert.match(await call(), cardUrl);

  const before = stored.tokens;
  assert.ok(before);
  save({ tokens: { ...before, access_token: "expired" } });
  assert.match(await call(), cardUrl);
  assert.notEqual(stored.tokens?.refresh_token, before.refresh_token);
  await client.close();
});

test("go-sdk's client connects", async (t) => {
  const { tool, arguments: args } = await getExample();
  const clientArgs = [`${team.url}/mcp`, callback, tool, JSON.stringify(args)];
  const child = spawn("go", ["run", "./internal/auth/oauth/testdata/client", ...clientArgs], {
    cwd: new URL("../..", import.meta.url),
    stdio: ["pipe", "pipe", "inherit"],
  });
  t.after(() => child.stdin.end());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  child.stdin.write(`${await grantConsent((await lines.next()).value, "Go client")}\n`);
  assert.match((await lines.next()).value, cardUrl);
});

/** Registers a client, and returns the path of its authorization request. */
async function registerClient(name: string): Promise<string> {
  const registered = await fetch(`${team.url}/oauth/register`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ client_name: name, redirect_uris: [callback] }),
  });
  const query = new URLSearchParams({
    response_type: "code",
    client_id: (await registered.json()).client_id,
    code_challenge: "x".repeat(43),
    code_challenge_method: "S256",
  });
  return `/oauth/authorize?${query}`;
}

test("Allow after a sign-in as somebody else shows a new consent page", async () => {
  const ada = await team.person("ada@example.com");
  const grace = await team.person("grace@example.com");
  const page = await team.page(await registerClient("Notebook"));
  await signIn(page, ada.email);
  await page.getByText(ada.email).first().waitFor();

  const secondTab = await page.context().newPage();
  await secondTab.goto(page.url());
  await secondTab.getByRole("button", { name: "Not you?" }).click();
  await signIn(secondTab, grace.email);
  await secondTab.getByRole("heading", { name: "Connect Notebook?" }).waitFor();

  await page.getByRole("button", { name: "Allow" }).click();
  await page.getByText(`now signed in as ${grace.email}`).waitFor();
  await page.getByRole("button", { name: "Allow" }).click();
  await page.waitForURL((url) => url.searchParams.has("code"));
});

test("the consent page keeps a name as text, fits a phone, and can be cancelled", async () => {
  const name = `<b>Claude</b>${"w".repeat(45)}`;
  const path = await registerClient(name);
  const ada = await team.person("ada@example.com");
  for (const theme of ["light", "dark"] as const) {
    const page = await ada.page(path, { theme, width: 320 });
    await page.getByRole("heading", { name }).waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
    assert.deepEqual(await accessibilityFaults(page.mainFrame()), []);
    await page.getByRole("button", { name: "Cancel" }).click();
    await page.waitForURL((url) => url.searchParams.get("error") === "access_denied");
  }
});
