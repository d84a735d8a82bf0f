// Runs the official MCP conformance scenarios against a fresh Porthole. The suite's other scenarios need its fixture
// server's tools, or what Porthole does not offer: sessions, prompts, logging, completion, subscriptions, tasks.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { startServer } from "../../views/testing/server.ts";

const scenarios = {
  "2025-06-18": ["server-initialize", "tools-list"],
  "2025-11-25": ["server-initialize", "ping", "tools-list", "resources-list", "dns-rebinding-protection"],
  "2026-07-28": [
    "server-stateless",
    "tools-list",
    "resources-list",
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
  ],
};

const here = (path: string) => join(import.meta.dirname, path);
const suite = [
  here("../node_modules/.bin/conformance"),
  "server",
  "--expected-failures",
  here("expected-failures.yaml"),
];

async function check(url: string, version: string, scenario: string): Promise<void> {
  const args = [...suite, "--url", url, "--spec-version", version, "--scenario", scenario];
  try {
    const { stdout } = await promisify(execFile)(process.execPath, args);
    console.log(`ok    ${version} ${scenario}  ${stdout.match(/Passed: .*/)?.[0] ?? ""}`);
  } catch (error) {
    const { stdout, stderr } = error as { stdout: string; stderr: string };
    console.log(`FAIL  ${version} ${scenario}\n${stdout}${stderr}`);
    process.exitCode = 1;
  }
}

const server = await startServer({});
try {
  await Promise.all(
    Object.entries(scenarios).map(async ([version, names]) => {
      for (const name of names) await check(`${server.url}/mcp`, version, name);
    }),
  );
} finally {
  await server.stop();
}
