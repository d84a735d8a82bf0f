import { measureMedians } from "../harness/measure.ts";
import { basicExample, type Program, porthole, withServer } from "../harness/servers.ts";
import { type Row, ratioAtMost } from "../harness/table.ts";

const startMs = (program: Program) => () => withServer(program, (server) => server.startMs);

export async function benchmarkStart(): Promise<Row[]> {
  return [
    {
      work: "Start to first answer, database ready",
      unit: " ms",
      ...(await measureMedians({ porthole: startMs(porthole), peer: startMs(basicExample) })),
      peerName: "basic example",
      target: ratioAtMost(0.5),
    },
  ];
}
