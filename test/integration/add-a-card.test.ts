// Builds the code blocks of docs/add-a-card.md into a plain go-sdk server, and uses its card in Chromium.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cp, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { launchBrowser, pageSetup } from "../../views/testing/browser.ts";

const projectDirectory = join(import.meta.dirname, "../..");
// `make test-browser` installs views/node_modules, but not test/node_modules.
const requireFromViews = createRequire(join(projectDirectory, "views/package.json"));
const { Client } = requireFromViews("@modelcontextprotocol/client");
const { StdioClientTransport } = requireFromViews("@modelcontextprotocol/client/stdio");
const { build } = requireFromViews("esbuild");

const mainSource = `package main

import (
	"context"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	server := mcp.NewServer(&mcp.Implementation{Name: "myserver"}, nil)
	addDiceCard(server)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
`;

function extractCodeBlock(markdown: string, language: string): string {
  const blocks = [...markdown.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "gms"))];
  assert.equal(blocks.length, 1, `expected one ${language} code block in docs/add-a-card.md`);
  return blocks[0][1];
}

/** Builds the documented server in `directory` and returns the binary's path. */
async function buildServer(directory: string): Promise<string> {
  const markdown = await readFile(join(projectDirectory, "docs/add-a-card.md"), "utf8");
  // The project's dependency versions are already in the module cache and the build cache.
  const goMod = await readFile(join(projectDirectory, "go.mod"), "utf8");
  await writeFile(join(directory, "go.mod"), goMod.replace(/^module .*/m, "module example.com/myserver"));
  for (const path of ["go.sum", "mcpapp/mcpapp.go"]) await cp(join(projectDirectory, path), join(directory, path));
  await writeFile(join(directory, "main.go"), mainSource);
  await writeFile(join(directory, "card.go"), extractCodeBlock(markdown, "go"));
  await writeFile(join(directory, "card.html"), extractCodeBlock(markdown, "html"));
  await promisify(execFile)("go", ["build", "-ldflags=-s -w", "-o", "myserver", "."], { cwd: directory });
  return join(directory, "myserver");
}

test("the card of docs/add-a-card.md shows a result, calls a tool and follows the theme", async () => {
  await using directory = await mkdtempDisposable(join(tmpdir(), "add-a-card-"));
  await using cleanup = new AsyncDisposableStack();
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: await buildServer(directory.path) }));
  cleanup.defer(() => client.close());

  const { tools } = await client.listTools();
  const uri = tools.find((tool) => tool.name === "roll_die")._meta.ui.resourceUri;
  const [resource] = (await client.readResource({ uri })).contents;
  const result = await client.callTool({ name: "roll_die", arguments: {} });
  const hostEntryPoint = join(projectDirectory, "views/_starter/host.ts");
  const hostBundle = await build({ entryPoints: [hostEntryPoint], bundle: true, write: false });

  await using browser = await launchBrowser();
  const page = await browser.newPage();
  const pageErrors: Error[] = [];
  page.on("pageerror", (error) => pageErrors.push(error));
  await page.addInitScript(pageSetup);
  await page.exposeFunction("callTool", async (params: object) => {
    // No roll is 7, so the card cannot pass by keeping the first result. This also tests the text-only fallback.
    const { content } = await client.callTool(params);
    return { content: [{ type: "text", text: content[0].text.replace(/[1-6]/, "7") }] };
  });
  await page.addScriptTag({ content: hostBundle.outputFiles[0].text });
  await page.evaluate(([html, toolResult]) => host.mountView(html, toolResult), [resource.text, result]);

  const view = page.frameLocator("iframe");
  await view.getByText(`You rolled ${result.structuredContent.value}.`).waitFor();
  await view.locator("html[style*='color-scheme: dark']").waitFor();

  await view.getByRole("button", { name: "Roll again" }).click();
  await page.waitForFunction(() => host.contextUpdates.length > 0);
  assert.equal(await view.getByRole("status").textContent(), "You rolled 7.");
  assert.deepEqual(await page.evaluate(() => host.contextUpdates), [
    [{ type: "text", text: "The user rolled again. The card shows: You rolled 7." }],
  ]);

  await page.evaluate(() => {
    const variables = { "--color-text-primary": "rgb(1, 2, 3)" };
    return host.bridge.sendHostContextChange({ theme: "light", styles: { variables } });
  });
  await view.locator("html[style*='color-scheme: light']").waitFor();
  assert.equal(await view.getByRole("status").evaluate((element) => getComputedStyle(element).color), "rgb(1, 2, 3)");

  // The MCP Inspector returns an error for ui/update-model-context.
  await page.evaluate(() => {
    host.bridge.onupdatemodelcontext = () => Promise.reject(new Error("Method not found"));
  });
  await Promise.all([
    page.waitForEvent("console", (message) => message.type() === "warning" && /not found/.test(message.text())),
    view.getByRole("button", { name: "Roll again" }).click(),
  ]);
  assert.deepEqual(pageErrors, []);
});
