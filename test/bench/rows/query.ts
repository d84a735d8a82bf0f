import { configureDBHub, withDatabase } from "../harness/database.ts";
import { makeToolCall, type Request, send } from "../harness/mcp.ts";
import { measureThroughput } from "../harness/measure.ts";
import { type Program, withServer } from "../harness/servers.ts";
import { type Row, ratioAtLeast, ratioAtMost } from "../harness/table.ts";

const orders = `CREATE TABLE orders AS
  SELECT n AS id, timestamptz '2026-01-01 00:00Z' + n * interval '37 minutes' AS placed_at,
    'Customer ' || n % 400 AS customer,
    (ARRAY['free', 'team', 'business'])[n % 3 + 1] AS plan, n % 9 + 1 AS seats,
    (n * 7919 % 100000 / 100.0)::numeric(9, 2) AS amount
  FROM generate_series(1, 1000) n`;

function measureQueries(program: Program, call: (sql: string) => Request) {
  return withServer(program, async ({ url }) => {
    const all = call("select * from orders");
    return {
      one: await measureThroughput(url, { request: call("select 1"), expected: "?column?" }),
      thousand: await measureThroughput(url, { request: all, expected: "190.00" }), // the last row's amount
      kB: Buffer.byteLength(JSON.stringify(await send(url, all))) / 1000,
    };
  });
}

export function benchmarkQuery(): Promise<Row[]> {
  return withDatabase(orders, async (database) => {
    const theirs = await measureQueries(configureDBHub(database), (sql) => makeToolCall("execute_sql", { sql }));
    const ours = await measureQueries(database.porthole, (sql) =>
      makeToolCall("query_data", { source: "bench", sql, max_rows: 1000 }),
    );
    const both = (key: keyof typeof ours) => ({ porthole: ours[key], peer: theirs[key], peerName: "DBHub" });
    return [
      { ...both("one"), work: "`query_data`, `select 1`", unit: "/s", target: ratioAtLeast(2) },
      { ...both("thousand"), work: "`query_data`, 1,000 rows of 6 columns", unit: "/s", target: ratioAtLeast(2.5) },
      { ...both("kB"), work: "The size of that result", unit: " kB", target: ratioAtMost(1 / 3) },
    ];
  });
}
