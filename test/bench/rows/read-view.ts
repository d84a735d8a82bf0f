import { once } from "node:events";
import { request as httpRequest, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { encodeRequest, headers, makeViewRequest } from "../harness/mcp.ts";
import { type Load, measureThroughput } from "../harness/measure.ts";
import { basicExample, type Program, porthole, withServer } from "../harness/servers.ts";
import { type Row, ratioAtLeast, ratioAtMost } from "../harness/table.ts";

/** The size of the reply's body for a client that accepts gzip. fetch would hide it. */
async function measureWireKB(url: string, { request, expected }: Load): Promise<number> {
  const options = { method: "POST", headers: { ...headers, "Accept-Encoding": "gzip" } };
  const [reply] = (await once(httpRequest(url, options).end(encodeRequest(request)), "response")) as [IncomingMessage];
  const sent = await buffer(reply);
  const body = reply.headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
  if (!body.includes(expected)) throw new Error(`${url} sent no view: ${body.subarray(0, 500)}`);
  return sent.length / 1000;
}

function read(program: Program, tool: string): Promise<{ rate: number; size: number }> {
  return withServer(program, async ({ url }) => {
    const load = { request: await makeViewRequest(url, tool), expected: "text/html;profile=mcp-app" };
    return { size: await measureWireKB(url, load), rate: await measureThroughput(url, load) };
  });
}

export async function benchmarkReadView(): Promise<Row[]> {
  const ours = await read(porthole, "hello");
  const theirs = await read(basicExample, "get-time");
  const peerName = "basic example";
  return [
    {
      work: "Reading `hello`'s view, uncompressed",
      unit: "/s",
      porthole: ours.rate,
      peer: theirs.rate,
      peerName,
      target: ratioAtLeast(1),
    },
    {
      work: "That view on the wire, gzip accepted",
      unit: " kB",
      porthole: ours.size,
      peer: theirs.size,
      peerName,
      target: ratioAtMost(1 / 3),
    },
  ];
}
