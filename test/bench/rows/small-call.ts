import { measureThroughput } from "../harness/measure.ts";
import { basicExample, createTeamMember, type Program, porthole, withServer } from "../harness/servers.ts";
import { type Row, ratioAtLeast } from "../harness/table.ts";

const measureRate = (program: Program) => withServer(program, ({ url }) => measureThroughput(url, program.smallCall));

export async function benchmarkSmallCall(): Promise<Row[]> {
  const against = { unit: "/s", peer: await measureRate(basicExample), peerName: "basic example" } as const;
  return [
    {
      ...against,
      work: "Small call: `hello`, with its query",
      porthole: await measureRate(porthole),
      target: ratioAtLeast(5),
    },
    {
      ...against,
      work: "Small call, signed in (team mode)",
      porthole: await measureRate(createTeamMember()),
      target: ratioAtLeast(4),
    },
  ];
}
