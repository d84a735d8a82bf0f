import { runPsql, withDatabase } from "../harness/database.ts";
import { makeToolCall, send } from "../harness/mcp.ts";
import { makeTimer, measureMedians, measurePeakMiB, sampling } from "../harness/measure.ts";
import { type Program, withServer } from "../harness/servers.ts";
import { atMost, type Row, ratioAtMost } from "../harness/table.ts";

const million = 1_000_000;

const readings = (rows: number) => `CREATE UNLOGGED TABLE readings_${rows} AS
  SELECT timestamptz '2026-01-01 00:00Z' + n * interval '1 second' AS at,
    round(sin(n / 5e4::float8) * 1000 + n % 97) / 10 AS value
  FROM generate_series(1, ${rows}) n;`;

const select = (rows: number) => `select at, value from readings_${rows}`;

/** Fails unless the chart's summary counts every row. */
async function createChart(url: string, rows: number): Promise<void> {
  const call = makeToolCall("visualize_data", { source: "bench", sql: select(rows), type: "line" });
  const { content } = await send<{ content: [{ text: string }] }>(url, call);
  if (!content[0].text.includes(`${rows.toLocaleString("en-US")} rows`)) {
    throw new Error(`The chart does not cover ${rows} rows: ${content[0].text}`);
  }
}

/** Measures memory growth on a new server, so that no earlier chart's garbage counts. */
function measureGrowth(program: Program, rows: number): Promise<Row> {
  return withServer(program, async (server) => {
    await send(server.url, makeToolCall("visualize_data", { source: "bench", sql: `${select(million)} limit 10` }));
    const before = server.residentMiB();
    const porthole = (await measurePeakMiB(server, 20, () => createChart(server.url, rows))) - before;
    const work = `Memory growth, ${rows.toLocaleString("en-US")} rows`;
    return { work, unit: " MiB", porthole, peer: before, peerName: "resident before", target: atMost(30) };
  });
}

export function benchmarkLargeChart(): Promise<Row[]> {
  return withDatabase(readings(million) + readings(10 * million), async (database): Promise<Row[]> => {
    const grown = [
      await measureGrowth(database.porthole, million),
      await measureGrowth(database.porthole, 10 * million),
    ];
    const ms = await withServer(database.porthole, ({ url }) =>
      measureMedians(
        {
          psql: makeTimer(() => runPsql(database.url, "--csv", `--command=${select(million)}`)),
          one: makeTimer(() => createChart(url, million)),
          ten: makeTimer(() => createChart(url, 10 * million)),
        },
        Math.min(sampling.samples, 5),
      ),
    );
    const work = "`visualize_data`, a line of 1,000,000 rows";
    const tenfold = { work: "The same, of 10,000,000 rows", peerName: "1,000,000 rows" };
    return [
      { work, unit: " ms", porthole: ms.one, peer: ms.psql, peerName: "`psql --csv`", target: ratioAtMost(1) },
      { ...tenfold, unit: " ms", porthole: ms.ten, peer: ms.one, target: ratioAtMost(11) },
      ...grown,
    ];
  });
}
