import { setTimeout as sleep } from "node:timers/promises";
import { measurePeakMiB, measureThroughput } from "../harness/measure.ts";
import { basicExample, type Program, porthole, withServer } from "../harness/servers.ts";
import { atMost, type Row } from "../harness/table.ts";

function measureFootprint(program: Program): Promise<{ idle: number; loaded: number }> {
  return withServer(program, async (server) => {
    await sleep(1000);
    const idle = server.residentMiB();
    return { idle, loaded: await measurePeakMiB(server, 250, () => measureThroughput(server.url, program.smallCall)) };
  });
}

export async function benchmarkMemory(): Promise<Row[]> {
  const ours = await measureFootprint(porthole);
  const theirs = await measureFootprint(basicExample);
  const row = (state: "idle" | "loaded", limit: number): Row => ({
    work: `Memory, ${state}`,
    unit: " MiB",
    porthole: ours[state],
    peer: theirs[state],
    peerName: "basic example",
    target: atMost(limit),
  });
  return [row("idle", 40), row("loaded", 100)];
}
