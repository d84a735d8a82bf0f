import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { accessibilityFaults } from "../testing/browser.ts";
import { Card } from "../testing/card.ts";
import { usePorthole } from "../testing/harness.ts";
import { amend, probe } from "../testing/probe.ts";
import { contentSecurityPolicy } from "./policy.ts";

const porthole = usePorthole();
const result = "ui/notifications/tool-result";
const text = (text) => [{ type: "text", text }];

/** Returns the URL of the host's page with the example's call prefilled. */
async function buildPrefilledUrl() {
  const { tool, arguments: args } = await porthole.example();
  return `/?${new URLSearchParams({ tool, args: JSON.stringify(args) })}`;
}

async function openProbe({ query = "", meta = {}, ...options } = {}) {
  const page = await porthole.page(`${await buildPrefilledUrl()}&${query}`, options);
  return { page, card: new Card(page), view: await probe(page, meta) };
}

describe("the page", () => {
  for (const options of [{ theme: "light" }, { theme: "dark", width: 320 }]) {
    test(`runs an example from the gallery by keyboard, accessibly: ${Object.values(options)}`, async () => {
      const page = await porthole.page("/", options);
      const assertUsable = async () => {
        assert.deepEqual(await accessibilityFaults(page.mainFrame()), []);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
      };
      assert.equal(await page.getByLabel("MCP URL").inputValue(), `${porthole.url}/mcp`);
      await assertUsable();

      const { app, title } = await porthole.example();
      await page.getByRole("button", { name: title }).last().press("Enter");
      await new Card(page).filled();
      await page.getByRole("region", { name: "What the model sees" }).getByText(`/card/${app}/`).first().waitFor();
      await page.getByText("The model calls").click();
      await page.getByRole("button", { name: "Capabilities" }).click();
      await assertUsable();

      await page.goBack();
      await page.getByLabel("MCP URL").waitFor();
    });
  }

  test("a reload restores the example's card without repeating its call", async () => {
    const page = await porthole.page("/");
    const { app, title } = await porthole.example();
    const card = new Card(page);
    const modelText = page.getByRole("region", { name: "What the model sees" });
    const readCardPath = async () =>
      (await modelText.getByText(`/card/${app}/`).first().textContent()).match(/\/card\/\w+\/\w+/)[0];
    await page.getByRole("button", { name: title }).last().click();
    await card.filled();
    const expectedPath = await readCardPath();

    const calledTools = new Set();
    page.on("request", (request) => {
      if (request.postData()?.includes("tools/call")) calledTools.add(request.postDataJSON().params.name);
    });
    await page.reload();
    await card.filled();
    await page.getByRole("heading", { name: title, level: 1 }).waitFor();
    assert.equal(await readCardPath(), expectedPath);
    assert.ok(calledTools.has(`load_${app}`));
    assert.ok(!calledTools.has((await porthole.example()).tool));
  });

  test("a URL prefills a call without making it; invalid JSON is reported; numbers are sent as typed", async () => {
    const page = await porthole.page("/");
    const calls = [];
    page.on("request", (request) => request.postData()?.includes("tools/call") && calls.push(request.postData()));
    await page.goto(await buildPrefilledUrl());
    const example = await porthole.example();
    const argumentsInput = page.getByLabel("Arguments");
    assert.equal(await argumentsInput.inputValue(), JSON.stringify(example.arguments));
    await page.getByRole("definition").filter({ hasText: /\w/ }).first().waitFor();

    for (const [json, message] of [
      ["{name: 1}", "not valid JSON"],
      ["[]", "must be a JSON object"],
    ]) {
      await argumentsInput.fill(json);
      await argumentsInput.press("Control+Enter");
      await page.getByRole("alert").getByText(message).waitFor();
    }
    assert.deepEqual(calls, []);

    await argumentsInput.fill('{"name": 9007199254740993.10}');
    await argumentsInput.press("Control+Enter");
    await page.getByText("Error", { exact: true }).waitFor();
    assert.match(calls[0], /"name":9007199254740993\.10\b/);
  });

  test("mounts the view while the tool runs, and tells it of a cancellation", async () => {
    const card = await porthole.start((await porthole.example()).tool);
    await card.view.getByRole("status", { name: "Loading" }).waitFor();
    await card.cancel();
    await card.view.getByText("Cancelled").waitFor();
  });

  test("reloads when the session has ended", async () => {
    const page = await porthole.page(await buildPrefilledUrl());
    await page.getByLabel("Arguments").waitFor();
    await page.route("/mcp", (route) => route.fulfill({ status: 401 }), { times: 1 });
    await Promise.all([page.waitForEvent("load"), page.getByRole("button", { name: "Call tool" }).click()]);
  });
});

describe("the switches", () => {
  test("theme, width and display mode reach the running view", async () => {
    const { page, view } = await openProbe({ locale: "de-CH", timeZone: "Asia/Tokyo" });
    const { hostContext } = await view.received("ui/initialize");
    assert.deepEqual([hostContext.locale, hostContext.timeZone], ["de-CH", "Asia/Tokyo"]);
    assert.equal(hostContext.containerDimensions.width, 720);
    assert.equal(Object.values(hostContext.styles.variables).filter(Boolean).length, 76);

    const changed = (field) => view.received("ui/notifications/host-context-changed", field);
    await page.getByRole("button", { name: "Dark" }).click();
    assert.equal(await changed("theme"), "dark");
    await page.getByRole("button", { name: "480 px" }).click();
    assert.equal(await changed("containerDimensions?.width"), 480);
    await page.getByRole("button", { name: "Fullscreen" }).click();
    assert.equal(await changed("displayMode"), "fullscreen");
    assert.deepEqual(await page.getByRole("button").allTextContents(), ["Back to the page"]);
    await page.waitForURL(/theme=dark&width=480/);
  });

  test("a capable host accepts context, messages, web links and downloads", async () => {
    const { card, page, view } = await openProbe();
    await view.ask("ui/update-model-context", { content: text("first") });
    await view.ask("ui/update-model-context", { content: text("second") });
    await view.ask("ui/message", { role: "user", content: text("<b>Why?</b>") });
    assert.equal(await card.message(), "<b>Why?</b>");
    assert.deepEqual(await page.locator("[data-activity=context]").allTextContents(), ["second"]);

    assert.deepEqual(await view.ask("ui/open-link", { url: "javascript:void 0" }), { isError: true });
    const url = `${porthole.url}/host.json`;
    const [tab] = await Promise.all([page.context().waitForEvent("page"), view.ask("ui/open-link", { url })]);
    await tab.waitForURL(url);

    const resource = { uri: "file:///caf%C3%A9.csv", blob: Buffer.from("é,1\n").toString("base64") };
    const file = await card.download(() =>
      view.ask("ui/download-file", { contents: [{ type: "resource", resource }] }),
    );
    assert.deepEqual(file, { name: "café.csv", text: "é,1\n" });
  });

  test("a preset disables the capabilities that its host lacks", async () => {
    const { card, page, view } = await openProbe();
    await card.remount(() => page.getByRole("combobox", { name: "Host" }).selectOption("Cursor"));
    const { hostCapabilities } = await view.received("ui/initialize");
    assert.deepEqual([hostCapabilities.openLinks, hostCapabilities.message], [{}, undefined]);
    assert.equal((await view.ask("ui/message", { role: "user", content: text("Hi") })).error.code, -32601);
    assert.deepEqual(await view.ask("ui/request-display-mode", { mode: "fullscreen" }), { mode: "inline" });
  });

  test("quirks alter what the view receives", async () => {
    const query = "advertiseNothing=true&stripMeta=true&stripStructured=true&host=chatgpt";
    const { card, view } = await openProbe({ query });
    const { hostCapabilities, hostContext } = await view.received("ui/initialize");
    assert.deepEqual([hostCapabilities, hostContext.containerDimensions], [{}, { width: 768, height: 400 }]);
    const { content, _meta, structuredContent } = await view.received(result);
    assert.match(content[0].text, /\/card\/\w+\//);
    assert.deepEqual([_meta, structuredContent], [undefined, undefined]);

    await card.reopen();
    assert.deepEqual(await view.received(result), { content: [], structuredContent: {} });
  });
});

describe("a card's page", () => {
  test("shows the card of a result's url", async () => {
    const example = await porthole.example();
    const { structuredContent } = await porthole.call(example.tool, example.arguments);
    const card = await porthole.visit(structuredContent.url, { width: 320 });
    await card.filled();
    assert.equal((await card.page.locator("iframe").boundingBox()).width, 320);
    assert.deepEqual(await accessibilityFaults(card.page.mainFrame()), []);
  });

  test("says why there is no card", async () => {
    const page = await porthole.page("/card/nothing/1");
    await page.getByRole("alert").getByText("no app named nothing").waitFor();

    await amend(page, "tools/call", (result) => Object.assign(result, { isError: true, content: text("It is gone.") }));
    const [call] = await Promise.all([
      page.waitForRequest((request) => request.postDataJSON()?.method === "tools/call"),
      page.goto(`/card/${(await porthole.example()).app}/${encodeURIComponent("a/b ü%?")}`),
    ]);
    assert.deepEqual(call.postDataJSON().params.arguments, { id: "a/b ü%?" });
    await page.getByRole("alert").getByText("It is gone.").waitFor();
  });
});

describe("the sandbox", () => {
  test("keeps a view from the page, storage, the network and eval", async () => {
    const { view } = await openProbe();
    for (const expression of ["top.document", "parent.document", "localStorage", "document.cookie"]) {
      await assert.rejects(view.evaluate(expression), /SecurityError/, expression);
    }
    assert.equal(await view.evaluate("open()"), null);
    await assert.rejects(view.evaluate(`fetch("${porthole.url}/host.json", { mode: "no-cors" })`), /Failed to fetch/);
    await assert.rejects(view.evaluate(`new Promise((go) => setTimeout(go)).then(() => eval("1"))`), /EvalError/);
    await view.ask("ping", {});
    assert.match(porthole.faults.splice(0).join(), /connect-src.*script-src/s);
  });

  test("lets a view reach a domain that it declared", async () => {
    const { view } = await openProbe({ meta: { csp: { connectDomains: [porthole.url] } } });
    assert.equal(
      await view.evaluate(`fetch("${porthole.url}/healthz", { mode: "no-cors" }).then((r) => r.type)`),
      "opaque",
    );
  });

  test("delegates only the permissions that a view declared", async () => {
    const { page, view } = await openProbe({ meta: { permissions: { geolocation: {} } } });
    const features = JSON.stringify(["geolocation", "camera", "microphone", "clipboard-write"]);
    const allowed = await view.evaluate(`${features}.filter((name) => document.featurePolicy.allowsFeature(name))`);
    assert.deepEqual(allowed, ["geolocation"]);

    await page.context().grantPermissions(["geolocation"]);
    await page.context().setGeolocation({ latitude: 51.5, longitude: 0 });
    const readLatitude = `new Promise((resolve) => navigator.geolocation.getCurrentPosition(
      (position) => resolve(position.coords.latitude), (error) => resolve(error.message)))`;
    assert.equal(await view.evaluate(readLatitude), 51.5);
  });

  test("closes a view that navigates, before any request goes out", async () => {
    const { page, view } = await openProbe();
    const responseUrls = [];
    page.on("response", (response) => responseUrls.push(response.url()));
    await view.evaluate(`setTimeout(() => { location.href = "${porthole.url}/healthz"; })`);
    await page.frameLocator("iframe").getByText("tried to leave its sandbox").waitFor();
    assert.ok(!responseUrls.includes(`${porthole.url}/healthz`));
    assert.match(porthole.faults.splice(0).join(), /frame-src/);
  });

  test("refuses a view's call of a tool that is for the model only", async () => {
    const { app, tool } = await porthole.example();
    const page = await porthole.page(await buildPrefilledUrl());
    await amend(page, "tools/list", ({ tools }) => {
      tools.find(({ name }) => name === tool)._meta.ui.visibility = ["model"];
    });
    await page.reload();
    const view = await probe(page);
    assert.match((await view.ask("tools/call", { name: tool })).error.message, RegExp(`No tool named ${tool} is open`));
    const { id } = (await view.received(result)).structuredContent;
    assert.equal((await view.ask("tools/call", { name: `load_${app}`, arguments: { id } })).structuredContent.id, id);
  });

  test("drops declared domains that would change the policy's meaning", () => {
    const invalidDomains = [
      "*",
      "blob:",
      "'unsafe-eval'",
      "https://a.test; script-src *",
      "https://a.test *",
      "https://a.test\n",
    ];
    const csp = {
      connectDomains: invalidDomains,
      resourceDomains: invalidDomains,
      frameDomains: invalidDomains,
      baseUriDomains: invalidDomains,
    };
    assert.equal(contentSecurityPolicy(csp), contentSecurityPolicy());
    assert.match(contentSecurityPolicy({ resourceDomains: ["https://*.a.test"] }), /font-src https:\/\/\*\.a\.test;/);
  });
});
