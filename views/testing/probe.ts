// A bare view for testing the host itself: it sends what a test tells it to and keeps what it is sent.
import type { McpUiResourceMeta } from "@modelcontextprotocol/ext-apps";
import type { Page } from "playwright-core";
import { Card } from "./card.ts";

const html = `<!doctype html><title>Probe</title><script>
  const received = {};
  const pending = new Map();
  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const ask = (method, params) => new Promise((resolve) => {
    pending.set(pending.size + 1, resolve);
    send({ id: pending.size, method, params });
  });
  addEventListener("message", ({ data }) => {
    if (data.method) received[data.method] = { ...received[data.method], ...data.params };
    else pending.get(data.id)(data.result ?? { error: data.error });
  });
  ask("ui/initialize", { appInfo: { name: "probe", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" })
    .then((result) => {
      received["ui/initialize"] = result;
      send({ method: "ui/notifications/initialized" });
    });
</script>`;

/** Has the page see `change` applied to the server's replies to one method. */
export async function amend(page: Page, method: string, change: (result: Record<string, object[]>) => void) {
  await page.route("/mcp", async (route) => {
    if (route.request().postDataJSON()?.method !== method) return route.fallback();
    const json = await (await route.fetch()).json();
    change(json.result);
    await route.fulfill({ json });
  });
}

/** Makes the call that the host's page has filled in, with the probe served in place of the tool's view. */
export async function probe(page: Page, meta: McpUiResourceMeta = {}) {
  await amend(page, "resources/read", (result) => {
    result.contents = [{ ...result.contents?.[0], text: html, _meta: { ui: meta } }];
  });
  await page.getByRole("button", { name: "Call tool" }).click();
  const card = new Card(page);
  await card.ready();

  const evaluate = async (script: string) => (await card.frame()).evaluate(script);
  return {
    evaluate,
    /** Sends the host a request. Resolves to its result, or to `{ error }`. */
    ask: (method: string, params: object) => evaluate(`ask(${JSON.stringify(method)}, ${JSON.stringify(params)})`),
    /** Waits for a notification that has `field`, if one is named. Those of one method are merged. */
    async received(method: string, field?: string) {
      const params = `received[${JSON.stringify(method)}]`;
      for (const deadline = Date.now() + 15_000; Date.now() < deadline;) {
        const value = await evaluate(field ? `${params}?.${field}` : params);
        if (value !== undefined) return value;
      }
      throw new Error(`The view got no ${method}.`);
    },
  };
}
