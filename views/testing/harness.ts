// Browser tests against a real server, Postgres and Chromium. The tests beside each app's view show the way.
//
// The server embeds views/dist, so run `npm run build` first. PORTHOLE_BIN names a binary to use in place
// of building one, and CHROMIUM a browser.
import assert from "node:assert/strict";
import { after, afterEach, before } from "node:test";
import { type CallToolResult, Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { Browser, BrowserContext, Page } from "playwright-core";
import type { Example } from "../host/server.ts";
import { writeSettings } from "../host/settings.ts";
import { launchBrowser, pageSetup } from "./browser.ts";
import { Card } from "./card.ts";
import { type Imitated, imitate } from "./profiles.ts";
import { startServer, type TestServer } from "./server.ts";

export type { Card };

export interface Options {
  /** Default light. */
  theme?: "light" | "dark";
  /** In pixels: of the card for `open` and `start` (default 720), of the window for `visit` and `page`. */
  width?: number;
  /** Default en-US. */
  locale?: string;
  /** Default UTC. */
  timeZone?: string;
  /** A real host or a profile to imitate, or the ways in which the host differs from one that can do everything. */
  host?: Imitated;
  /** Runs on the host's page before `open` or `start` calls the tool, to add routes or init scripts. */
  beforeCall?: (page: Page) => Promise<unknown>;
}

/** A tool's result, with its text blocks joined and its JSON left loose for tests to reach into. */
// biome-ignore lint/suspicious/noExplicitAny: tests assert on the shape themselves.
export type Result = CallToolResult & { text: string; structuredContent?: any; _meta?: any };

/** An object, or JSON text where numbers must stay exact. */
type Arguments = Record<string, unknown> | string;

/** What makes calls and pages somebody's, in team mode. */
interface Credentials {
  token?: string;
  cookies?: Parameters<BrowserContext["addCookies"]>[0];
}

export type Harness = ReturnType<typeof usePorthole>;

function withText(result: CallToolResult): Result {
  return { ...result, text: result.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n") };
}

/**
 * Gives the tests of a file one server, with `env` added to its settings. Pages close after each test, and
 * an uncaught error, a CSP violation or a card that does not fit its frame fails it.
 */
export function usePorthole(env: Record<string, string> | (() => Promise<Record<string, string>>) = {}) {
  const clients = new Map<string | undefined, Promise<Client>>();
  const faults: string[] = [];
  const cards: Card[] = [];
  let server: TestServer;
  let browser: Browser;

  // Top-level hooks run concurrently, so whatever a file's own hooks may call awaits this.
  let startup: Promise<void> | undefined;
  const ensureStarted = () => {
    startup ??= (async () => {
      server = await startServer(typeof env === "function" ? await env() : env);
      browser = await launchBrowser();
    })();
    return startup;
  };

  before(ensureStarted);
  afterEach(async () => {
    try {
      for (const card of cards.splice(0)) await card.checkLayout();
    } finally {
      await Promise.all(browser?.contexts().map((context) => context.close()) ?? []);
    }
    assert.deepEqual(faults.splice(0), [], "a page had uncaught errors");
  });
  after(async () => {
    await Promise.allSettled([...clients.values()].map(async (client) => (await client).close()));
    await browser?.close();
    await server?.stop();
  });

  async function connect(token?: string): Promise<Client> {
    await ensureStarted();
    const client = new Client({ name: "porthole-tests", version: "1" }, { versionNegotiation: { mode: "auto" } });
    const requestInit = token ? { headers: { Authorization: `Bearer ${token}` } } : {};
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", server.url), { requestInit }));
    return client;
  }

  function clientOf({ token }: Credentials): Promise<Client> {
    const client = clients.get(token) ?? connect(token);
    clients.set(token, client);
    return client;
  }

  async function page(who: Credentials, url: string, options: Options, hasTouch = false): Promise<Page> {
    await ensureStarted();
    const context = await browser.newContext({
      baseURL: server.url,
      // Tall, as the headless shell cannot scroll the page to a button that is in a frame.
      viewport: { width: options.width ?? 1280, height: hasTouch ? 1800 : 1400 },
      colorScheme: options.theme ?? "light",
      locale: options.locale ?? "en-US",
      timezoneId: options.timeZone ?? "UTC",
      hasTouch,
      permissions: ["clipboard-write"], // A browser with a window grants this on any click.
    });
    context.setDefaultTimeout(15_000);
    context.on("weberror", (fault) => faults.push(fault.error().stack || fault.error().message));
    await context.addInitScript(pageSetup);
    await context.addCookies(who.cookies ?? []);
    const opened = await context.newPage();
    await opened.goto(url);
    return opened;
  }

  /** The host's page, with a call filled in and not yet made. */
  async function prepare(who: Credentials, tool: string, args: Arguments, options: Options) {
    const { behaviour, width } = imitate(options.host, options.width);
    const query = writeSettings({ theme: "system", width, host: behaviour });
    query.set("tool", tool);
    const host = await page(who, `/?${query}`, { ...options, width: Math.max(1280, width + 560) }, behaviour.touch);
    await host.getByRole("textbox", { name: "Arguments" }).fill(typeof args === "string" ? args : JSON.stringify(args));
    await options.beforeCall?.(host);
    return new Card(host, behaviour);
  }

  async function submit(card: Card) {
    await card.page.getByRole("button", { name: "Call tool" }).click();
    // Fold the form away: Chromium does not paint a frame that is out of sight.
    await card.page.locator(".call > summary").click();
    await card.ready();
    cards.push(card);
    return card;
  }

  const as = (who: Credentials) => ({
    /** Opens any address of the server in a fresh browser profile. */
    page: (url: string, options: Options = {}): Promise<Page> => page(who, url, options),

    /** The last app's first gallery example, for a test that needs a card and must work whichever apps are built in. */
    async example(): Promise<Example & { app: string }> {
      await ensureStarted();
      const cookie = (who.cookies ?? []).map(({ name, value }) => `${name}=${value}`).join("; ");
      const { apps } = await (await fetch(`${server.url}/host.json`, { headers: { cookie } })).json();
      const { name, examples } = apps.at(-1);
      return { ...examples[0], app: name };
    },

    /** Calls a tool as the model does, with no card. */
    async call(tool: string, args: Record<string, unknown> = {}): Promise<Result> {
      return withText(await (await clientOf(who)).callTool({ name: tool, arguments: args }));
    },

    /** Every tool that the server lists. */
    tools: async () => (await (await clientOf(who)).listTools()).tools,

    /** Calls a tool in the built-in host, and waits for its result and its card. */
    async open(tool: string, args: Arguments = {}, options: Options = {}): Promise<Card & { result: Result }> {
      const card = await prepare(who, tool, args, options);
      const [response] = await Promise.all([
        card.page.waitForResponse((reply) => reply.request().postDataJSON()?.method === "tools/call"),
        submit(card),
      ]);
      const { result, error } = await response.json();
      assert.ifError(error);
      return Object.assign(card, { result: withText(result) });
    },

    /** Like `open`, but the call waits for `release`: for a view's loading and cancelled states. */
    async start(tool: string, args: Arguments = {}, options: Options = {}): Promise<Card & { release(): void }> {
      const card = await prepare(who, tool, args, options);
      let release = () => {};
      const released = new Promise<void>((resolve) => {
        release = resolve;
      });
      await card.page.route("/mcp", async (route) => {
        if (route.request().postDataJSON()?.params?.name === tool) await released;
        await route.fallback();
      });
      return Object.assign(await submit(card), { release });
    },

    /** Opens a card's own page: the `url` of a result. */
    async visit(url: string, options: Omit<Options, "host"> = {}): Promise<Card> {
      const card = new Card(await page(who, url, options));
      await card.ready();
      return card;
    },
  });

  return {
    ...as({}),

    /** The same, as somebody on the team: see team.ts. */
    as,

    /** Such as http://localhost:41234. */
    get url() {
      return server.url;
    },

    /** Uncaught errors and CSP violations so far. A test that expects some takes them out. */
    faults,

    /** Waits for a match in what the server prints on standard output. */
    async printed(pattern: RegExp): Promise<string> {
      await ensureStarted();
      return server.printed(pattern);
    },

    /** Runs a subcommand on the server's data and returns what it printed. Rejects if it fails. */
    async cli(args: string[], stdin?: string): Promise<string> {
      await ensureStarted();
      return server.cli(args, stdin);
    },
  };
}
