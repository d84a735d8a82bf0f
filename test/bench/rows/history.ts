import { join } from "node:path";
import { getEmbeddedDatabaseURL, runPsql } from "../harness/database.ts";
import { makeToolCall, send } from "../harness/mcp.ts";
import { makeTimer, measureMedians, sampling } from "../harness/measure.ts";
import { directory, porthole, withServer } from "../harness/servers.ts";
import { type Row, ratioAtMost } from "../harness/table.ts";

export const makeExchangesSQL = (count: number) => `
  INSERT INTO explorer.exchanges
    (id, owner, at, state, note, connection, site, method, url, headers, request_body, response, response_body)
  SELECT 'x' || n, (SELECT min(id) FROM core.people), now(), 'sent', '', '', '', (ARRAY['GET', 'POST'])[n % 2 + 1],
    'https://api.example.com/v1/' || (ARRAY['orders', 'customers', 'invoices'])[n % 3 + 1]
    || '/' || left(md5(n::text), 12), '[]', '',
    '{"status": 200}', convert_to(repeat('x', 200), 'UTF8')
  FROM generate_series(1, ${count}) n ORDER BY n`;

/** Each lookup, with how many exchanges it must list. */
const lookups: [work: string, input: object, listed: number][] = [
  ["the first page", {}, 30],
  ["a page near the end", { before: "x100" }, 30],
  ["a search for a common word", { search: "post orders" }, 30],
  ["a search that matches the oldest alone", { search: "c4ca4238a0b9" }, 1],
  ["a search that matches nothing", { search: "get refunds" }, 0],
];

/** Runs a Porthole with a database of its own, and that many exchanges in it. */
function withHistory<T>(count: number, use: (url: string) => Promise<T>): Promise<T> {
  const program = { ...porthole, env: { PORTHOLE_DATA_DIR: join(directory, `history-${count}`) } };
  return withServer(program, ({ url }) => {
    runPsql(
      getEmbeddedDatabaseURL(program),
      `--command=${makeExchangesSQL(count)}`,
      "--command=VACUUM ANALYZE explorer.exchanges",
    );
    return use(url);
  });
}

export function benchmarkHistory(): Promise<Row[]> {
  return withHistory(1000, (few) =>
    withHistory(100_000, async (many) => {
      const rows: Row[] = [];
      for (const [work, input, listed] of lookups) {
        const list = (url: string) =>
          makeTimer(async () => {
            const reply = await send<{ structuredContent: { history: [] } }>(
              url,
              makeToolCall("list_exchanges", input),
            );
            if (reply.structuredContent.history.length !== listed) throw new Error(`Not ${listed} in ${work}.`);
          });
        const ms = await measureMedians({ porthole: list(many), peer: list(few) }, sampling.calls / 4);
        rows.push({
          ...ms,
          work: `History of 100,000: ${work}`,
          unit: " ms",
          peerName: "of 1,000",
          target: ratioAtMost(2),
        });
      }
      return rows;
    }),
  );
}
