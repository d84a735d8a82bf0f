// Times every tool, with a small input and a large one, over HTTP and over stdio. The cases are in ../tools.
import { join } from "node:path";
import { withAPI } from "../harness/api.ts";
import { getEmbeddedDatabaseURL, runPsql } from "../harness/database.ts";
import { makeToolCall, type Send, send } from "../harness/mcp.ts";
import { makeTimer, measureMedians, sampling } from "../harness/measure.ts";
import { directory, porthole, withServer } from "../harness/servers.ts";
import { withStdio } from "../harness/stdio.ts";
import { formatAmount, formatMarkdownRow } from "../harness/table.ts";
import { approval } from "../tools/approval.ts";
import { type Case, type Cases, caller, type Fixture } from "../tools/case.ts";
import { chart } from "../tools/chart.ts";
import { explorer, reply } from "../tools/explorer.ts";
import { hello } from "../tools/hello.ts";
import { imports } from "../tools/imports.ts";

/** TOOLS=upload,diff times only the tools whose names have one of those words. */
const toolFilter = new RegExp(process.env.TOOLS?.replaceAll(",", "|") ?? "");

/** Matches the result of a deduplicated call, which must not be timed. */
const repeated = /"repeat(ed)?":|repeats an earlier call/;

async function measureCallMs(over: Send, tool: string, { input, expect }: Case): Promise<number> {
  const request = makeToolCall(tool, typeof input === "function" ? await input() : input);
  const startTime = performance.now();
  const result = await over(request);
  const ms = performance.now() - startTime;
  const json = JSON.stringify(result);
  if (repeated.test(json)) throw new Error(`${tool} took the call for a repeat.`);
  if (typeof expect === "string" ? json.includes(expect) : expect.test(json)) return ms;
  throw new Error(`The result of ${tool} lacks ${expect}: ${json.slice(0, 2000)}`);
}

interface Timing {
  large?: string;
  http: number;
  stdio: number;
}

/** The first round warms up, and shows how many more fit in half a second. */
async function measureTool(http: Send, stdio: Send, tool: string, trial: Case): Promise<Timing> {
  const calls = { http: () => measureCallMs(http, tool, trial), stdio: () => measureCallMs(stdio, tool, trial) };
  const fit = Math.floor(500 / (await makeTimer(() => measureMedians(calls, 1))()));
  return {
    large: trial.large,
    ...(await measureMedians(calls, Math.min(Math.max(fit, 3), sampling.samples ** 2, 25))),
  };
}

/** Seeds a new database, and times each tool on it. */
function timeAll(size: "small" | "large", apps: Cases[]): Promise<Map<string, Timing>> {
  const program = { ...porthole, env: { PORTHOLE_DATA_DIR: join(directory, `tools-${size}`) } };
  return withServer(program, async ({ url }) => {
    const http: Send = (request) => send(url, request);
    const fixture: Fixture = {
      program,
      bySize: (small, large) => ({ small, large })[size],
      call: caller(http),
      sql: (script) => runPsql(getEmbeddedDatabaseURL(program), `--command=${script}`),
    };
    const cases: Record<string, Case> = {};
    for (const app of apps) Object.assign(cases, await app(fixture));
    const { tools } = await http<{ tools: { name: string }[] }>({ method: "tools/list", params: {} });
    const missing = tools.map(({ name }) => name).filter((name) => !cases[name]);
    if (missing.length > 0) throw new Error(`test/bench/tools has no case for ${missing.join(", ")}.`);
    fixture.sql("VACUUM ANALYZE");

    return withStdio(program, url, async (stdio) => {
      const timings = new Map<string, Timing>();
      const failures: string[] = [];
      for (const [tool, trial] of Object.entries(cases)) {
        if (!toolFilter.test(tool) || (size === "large" && !trial.large)) continue;
        await measureTool(http, stdio, tool, trial).then(
          (ms) => timings.set(tool, ms),
          (error) => failures.push(`${error}`),
        );
      }
      if (failures.length > 0) throw new Error(`With ${size} inputs:\n${failures.join("\n")}`);
      return timings;
    });
  });
}

const head = `| Tool | Small, HTTP | Small, stdio | Large, HTTP | Large, stdio | The large input |
|---|--:|--:|--:|--:|---|`;

const cells = (t?: Timing) => (t ? [formatAmount(t.http, " ms"), formatAmount(t.stdio, " ms")] : ["–", "–"]);

/** Returns a whole table, as its columns are its own. */
export function benchmarkTools(): Promise<string> {
  return withAPI(reply, async (api) => {
    const apps = [hello, chart, imports, explorer(api), approval];
    const [small, large] = [await timeAll("small", apps), await timeAll("large", apps)];
    const rows = [...small].map(([tool, timing]) =>
      formatMarkdownRow([`\`${tool}\``, ...cells(timing), ...cells(large.get(tool)), timing.large ?? "–"]),
    );
    return [head, ...rows].join("\n");
  });
}
