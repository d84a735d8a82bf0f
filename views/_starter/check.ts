// Mounts the view of a running starter in Chromium and presses its button.
// TestStarter in cmd/scaffold runs it as `node check.ts MCP_URL`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { type CallToolRequestParams, Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";
import { build } from "esbuild";
import { launchBrowser, pageSetup } from "../testing/browser.ts";

const client = new Client({ name: "test", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2] ?? "")));
const { tools } = await client.listTools();
const uri = getToolUiResourceUri(tools.find((tool) => tool.name === "roll_die") ?? {});
assert.ok(uri, "roll_die has no view");
const [resource] = (await client.readResource({ uri })).contents;
assert.ok(resource && "text" in resource);

// With this many sides, two rolls practically always differ.
const sides = 1_000_000_000;
const formatRoll = (roll: unknown) => `Rolled ${(roll as { value: number }).value} of ${sides}`;
const result = await client.callTool({ name: "roll_die", arguments: { sides } });
const hostBundle = await build({ entryPoints: [join(import.meta.dirname, "host.ts")], bundle: true, write: false });

await using browser = await launchBrowser();
const page = await browser.newPage();
const pageErrors: Error[] = [];
const viewRolls: unknown[] = [];
page.on("pageerror", (error) => pageErrors.push(error));
await page.addInitScript(pageSetup);
await page.exposeFunction("callTool", async (params: CallToolRequestParams) => {
  const reply = await client.callTool(params);
  viewRolls.push(reply.structuredContent);
  return reply;
});
await page.addScriptTag({ content: hostBundle.outputFiles[0]?.text });
await page.evaluate(([html, json]) => host.mountView(html, JSON.parse(json)), [
  resource.text,
  JSON.stringify(result),
] as const);

const view = page.frameLocator("iframe");
await view.getByText(formatRoll(result.structuredContent)).waitFor();
await view.locator("html[data-theme=dark]").waitFor();

await view.getByRole("button", { name: "Roll again" }).click();
await page.waitForFunction(() => host.contextUpdates.length > 0);
assert.equal(viewRolls.length, 1);
assert.equal(await view.getByRole("status").textContent(), formatRoll(viewRolls[0]));
assert.deepEqual(await page.evaluate(() => host.contextUpdates), [
  [{ type: "text", text: `The card now shows: ${formatRoll(viewRolls[0])}` }],
]);

await page.evaluate(() => {
  const variables = { "--color-text-primary": "rgb(1, 2, 3)" };
  return host.bridge.sendHostContextChange({ theme: "light", styles: { variables } } as never);
});
await view.locator("html[data-theme=light]").waitFor();
assert.equal(await view.getByRole("status").evaluate((element) => getComputedStyle(element).color), "rgb(1, 2, 3)");
assert.deepEqual(pageErrors, []);
await client.close();
