import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { withAPI } from "../harness/api.ts";
import { getEmbeddedDatabaseURL, withDatabase } from "../harness/database.ts";
import { encodeRequest, getHeaders, makeToolCall, type Request } from "../harness/mcp.ts";
import { type Load, measurePeakMiB, sampling } from "../harness/measure.ts";
import {
  createTeamMember,
  directory,
  type Program,
  porthole,
  resolveBenchPath,
  runSubcommand,
  type Server,
  withServer,
} from "../harness/servers.ts";
import { atMost, type Row, ratioAtMost } from "../harness/table.ts";

// Even a quick run must be longer than the overload's pause between calls.
const seconds = Math.max(sampling.loadSeconds, 3);

const readings = `CREATE UNLOGGED TABLE readings AS
  SELECT timestamptz '2026-01-01 00:00Z' + n * interval '1 second' AS at,
    round(sin(n / 5e4::float8) * 1000) / 10 AS value
  FROM generate_series(1, 1000000) n`;

const hashEveryRow = "select max(md5(at::text)) from readings";

const orders = `id,day,amount\n${Array.from({ length: 20_000 }, (_, n) => `${n},2026-01-15,${n / 4}`).join("\n")}`;

type Reply = { structuredContent: { id: string }; _meta: Record<string, unknown> };

interface Workload {
  name: string;
  /** Does one unit of the work through Porthole. */
  run(call: (request: Request) => Promise<Reply>): Promise<unknown>;
  /** Does the same work without Porthole. */
  command: [program: string, ...args: string[]];
  /** How many clients repeat `command`: the per-user limit on queries, or on heavy work. */
  clientCount: number;
}

const makeQueryCall = (sql: string) => makeToolCall("query_data", { source: "bench", sql });

function makePsqlCommand(url: string, ...statements: string[]): Workload["command"] {
  const options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--csv", "--output=/dev/null"];
  return ["psql", ...options, ...statements.map((sql) => `--command=${sql}`), url];
}

function makeWorkloads(api: string, sourceURL: string): Workload[] {
  const ordersPath = join(directory, "fairness.csv");
  writeFileSync(ordersPath, orders);
  const makeQueryWorkload = (name: string, sql: string): Workload => ({
    name,
    run: (call) => call(makeQueryCall(sql)),
    command: makePsqlCommand(sourceURL, sql),
    clientCount: 4,
  });
  return [
    makeQueryWorkload("sleeping queries", "select pg_sleep(2)"),
    makeQueryWorkload("CPU-heavy queries", hashEveryRow),
    {
      name: "million-row charts",
      run: (call) => call(makeToolCall("visualize_data", { source: "bench", sql: "table readings", type: "line" })),
      command: makePsqlCommand(sourceURL, "table readings"),
      clientCount: 1,
    },
    {
      name: "10 MiB API replies",
      run: (call) => call(makeToolCall("send_request", { url: api })),
      command: ["curl", "--disable", "--silent", "--fail", "--noproxy", "*", "--output", "/dev/null", api],
      clientCount: 1,
    },
    {
      name: "imports",
      async run(call) {
        const key = randomUUID();
        const { id } = (await call(makeToolCall("import_data", { name: `t${key}`, text: orders }))).structuredContent;
        const token = (await call(makeToolCall("load_import", { id })))._meta["porthole/token"];
        await call(makeToolCall("finish_import", { id, token, key }));
      },
      command: makePsqlCommand(
        getEmbeddedDatabaseURL(porthole),
        "CREATE TABLE fairness_copy (id bigint, day date, amount numeric)",
        `\\copy fairness_copy FROM '${ordersPath}' CSV HEADER`,
        "DROP TABLE fairness_copy",
      ),
      clientCount: 1,
    },
  ];
}

/** Returns a call's latency percentiles from wrk. Throws on any error but a "busy" rejection. */
async function measureLatency(
  url: string,
  { request, expected }: Load,
  connections: number,
  pauseMs: number,
  time = seconds,
) {
  const { stdout } = await promisify(execFile)(
    "wrk",
    [
      ...["--threads", "1", "--connections", `${connections}`, "--duration", `${time}s`, "--timeout", "10s"],
      ...Object.entries(getHeaders(request)).flatMap(([name, value]) => ["--header", `${name}: ${value}`]),
      ...[
        "--script",
        resolveBenchPath("harness/latency.lua"),
        url,
        "--",
        encodeRequest(request),
        expected,
        `${pauseMs}`,
      ],
    ],
    { env: { ...process.env, CHECK_LUA: resolveBenchPath("harness/check.lua") } },
  );
  const parts = stdout.match(/^\{.*/gm)?.map((line) => JSON.parse(line)) ?? [];
  const summary: Record<"replies" | "failed" | "refused" | "p50" | "p99", number> = Object.assign({}, ...parts);
  if (summary.failed > 0 || !summary.replies) throw new Error(`Calls failed: ${stdout}`);
  return summary;
}

/** Returns the p99 of a user's small call at a steady rate. Throws if any is rejected. */
async function measureSteadyP99(url: string, user: Program, time = seconds): Promise<number> {
  const { refused, p99 } = await measureLatency(url, user.smallCall, 1, 5, time);
  if (refused > 0) throw new Error(`${refused} ordinary calls were refused.`);
  return p99;
}

/** Runs `measure` while a user has more calls in flight than the server admits. Throws if none succeeds. */
async function measureUnderLoad<T>(
  url: string,
  user: Program,
  workload: Workload,
  measure: () => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const { signal } = stop;
  setMaxListeners(0, signal);
  const call = async (request: Request): Promise<Reply> => {
    const headers = getHeaders(user.smallCall.request);
    const reply = await (await fetch(url, { method: "POST", headers, body: encodeRequest(request), signal })).text();
    if (reply.includes("Porthole is busy")) return sleep(2000, request, { signal }).then(call);
    if (!reply.includes('"result":') || reply.includes('"isError":true')) throw new Error(reply.slice(0, 500));
    return JSON.parse(reply).result;
  };
  let done = 0;
  const caller = async () => {
    for (; ; done++) await workload.run(call);
  };
  const failures: unknown[] = [];
  const callers = Array.from({ length: 50 }, () => caller().catch((e) => signal.aborted || failures.push(e)));
  for (let waited = 0; done === 0 && failures.length === 0 && waited < 300; waited++) await sleep(100);
  const result = await measure().finally(() => stop.abort());
  await Promise.all(callers);
  if (failures.length > 0 || done === 0) throw new Error(`${done} heavy calls succeeded.`, { cause: failures[0] });
  await sleep(500); // for Postgres to end what was cancelled
  return result;
}

/** Runs `measure` while the clients repeat a workload's command, with Porthole taking no part. */
async function measureBesideCommand(workload: Workload, measure: () => Promise<number>): Promise<number> {
  const [program, ...args] = workload.command;
  const stop = new AbortController();
  const repeatCommand = async () => {
    while (!stop.signal.aborted) await promisify(execFile)(program, args);
  };
  const clients = Promise.all(Array.from({ length: workload.clientCount }, repeatCommand));
  const [p99] = await Promise.all([measure().finally(() => stop.abort()), clients]);
  return p99;
}

async function measureOverload(server: Server, flooder: Program, other: Program, alone: number): Promise<Row[]> {
  const connections = 3000;
  let flood = { refused: 0, p50: 0, p99: 0 };
  const peak = await measurePeakMiB(server, 250, async () => {
    flood = await measureLatency(server.url, makeSlowCall(flooder), connections, 1000);
  });
  if (flood.refused === 0) throw new Error("Nothing was refused.");
  const after = await measureSteadyP99(server.url, other);
  const against = { unit: " ms", peer: alone, peerName: "`hello` p99, alone" } as const;
  return [
    { ...against, work: "Overload, 3,000 connections: a refusal, median", porthole: flood.p50, target: atMost(250) },
    { ...against, work: "Overload: `hello` p99 right after", porthole: after, target: ratioAtMost(3) },
    makeMemoryRow("Overload: peak memory", peak),
  ];
}

/** A call that holds its permit, so that nearly all calls of a flood are rejected. */
const makeSlowCall = ({ smallCall }: Program): Load => ({
  request: { ...makeQueryCall("select pg_sleep(20)"), token: smallCall.request.token },
  expected: "",
});

const makeMemoryRow = (work: string, peak: number): Row => ({
  work,
  unit: " MiB",
  porthole: peak,
  peer: 256,
  peerName: "the container",
  target: atMost(256),
});

export function benchmarkFairness(): Promise<Row[]> {
  const reply = Buffer.from(JSON.stringify(Array.from({ length: 370_000 }, (_, n) => ({ id: n, total: n % 1000 }))));
  const padded = Buffer.concat([reply, Buffer.alloc(10 * 2 ** 20 - reply.length, " ")]);
  return withAPI(() => padded, measureWorkloads);
}

function measureWorkloads(api: string): Promise<Row[]> {
  const [heavy, light] = [createTeamMember(), createTeamMember()];
  runSubcommand(heavy, "connection", "add", "fairness", api);

  return withDatabase(readings, (database) => {
    const env = { ...light.env, PORTHOLE_SOURCE_BENCH: database.url, GOMEMLIMIT: "192MiB" };
    return withServer({ ...light, env }, async (server) => {
      // A 99th percentile of fewer than some 3,000 calls varies twofold from run to run.
      const measure = () => measureSteadyP99(server.url, light, 3 * sampling.loadSeconds);
      await measureSteadyP99(server.url, light, 1);
      const alone = await measure();
      const rows: Row[] = [];
      let peak = 0;
      for (const workload of makeWorkloads(api, database.url)) {
        const peer = await measureBesideCommand(workload, measure);
        await measureUnderLoad(server.url, heavy, workload, async () => {
          rows.push({
            work: `\`hello\` p99, beside another user's ${workload.name}`,
            unit: " ms",
            porthole: await measure(),
            peer,
            peerName: `the same from \`${workload.command[0]}\``,
            target: ratioAtMost(1),
          });
          // Sampling uses enough CPU to show in a p99, so it runs afterwards.
          peak = Math.max(peak, await measurePeakMiB(server, 100, () => sleep(2000)));
        });
      }
      return [
        ...rows,
        makeMemoryRow("Peak memory under those", peak),
        ...(await measureOverload(server, heavy, light, alone)),
      ];
    });
  });
}
