import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { encodeRequest, getHeaders, type Request } from "./mcp.ts";
import type { Server } from "./servers.ts";

/** QUICK=1 shortens every run, for testing the harness. Its figures are not reliable. */
export const sampling = process.env.QUICK
  ? { warmSeconds: 1, loadSeconds: 1, samples: 1, calls: 100 }
  : { warmSeconds: 3, loadSeconds: 6, samples: 9, calls: 1000 };

export interface Load {
  request: Request;
  /** A text that every reply must contain. */
  expected: string;
}

/** Returns responses per second at 16 connections, after a warm-up. Throws if any response is an error. */
export async function measureThroughput(url: string, load: Load): Promise<number> {
  await runWrk(url, load, sampling.warmSeconds);
  return runWrk(url, load, sampling.loadSeconds);
}

async function runWrk(url: string, { request, expected }: Load, duration: number): Promise<number> {
  const { stdout } = await promisify(execFile)("wrk", [
    ...["--threads", "1", "--connections", "16", "--duration", `${duration}s`, "--timeout", "10s"],
    ...Object.entries(getHeaders(request)).flatMap(([name, value]) => ["--header", `${name}: ${value}`]),
    ...["--script", join(import.meta.dirname, "check.lua"), url, "--", encodeRequest(request), expected],
  ]);
  const summary: { replies: number; failed: number; seconds: number } = JSON.parse(stdout.match(/^\{.*/m)?.[0] ?? "");
  if (summary.failed > 0 || summary.replies === 0) {
    throw new Error(`${summary.failed} of ${summary.replies} replies from ${url} to ${encodeRequest(request)} failed.`);
  }
  return summary.replies / summary.seconds;
}

/** Returns the server's peak resident set while `work` runs. */
export async function measurePeakMiB(
  { residentMiB }: Pick<Server, "residentMiB">,
  everyMs: number,
  work: () => Promise<unknown>,
): Promise<number> {
  let peak = residentMiB();
  const sampler = setInterval(() => {
    peak = Math.max(peak, residentMiB());
  }, everyMs);
  await work().finally(() => clearInterval(sampler));
  return Math.max(peak, residentMiB());
}

export const makeTimer = (work: () => unknown) => async () => {
  const startTime = performance.now();
  await work();
  return performance.now() - startTime;
};

/** Returns each measurement's median. Rounds are interleaved, so that background load affects all equally. */
export async function measureMedians<Name extends string>(
  measurements: Record<Name, () => Promise<number>>,
  rounds = sampling.samples,
): Promise<Record<Name, number>> {
  const series = (Object.keys(measurements) as Name[]).map((name) => ({ name, values: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { name, values } of series) values.push(await measurements[name]());
  }
  return Object.fromEntries(series.map(({ name, values }) => [name, median(values)])) as Record<Name, number>;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}
