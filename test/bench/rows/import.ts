import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getEmbeddedDatabaseURL, runPsql } from "../harness/database.ts";
import { makeTimer, measureMedians, measurePeakMiB, sampling } from "../harness/measure.ts";
import { directory, porthole, startSubcommand } from "../harness/servers.ts";
import { atMost, type Row, ratioAtMost } from "../harness/table.ts";

const million = 1_000_000;

const columns = "id bigint, day date, at timestamp, amount numeric, paid boolean, customer text";

function order(n: number): string {
  const at = new Date(Date.UTC(2026, 0, 1) + n * 7000).toISOString();
  const [day, time] = [at.slice(0, 10), at.slice(11, 19)];
  const customer = n % 10 === 0 ? `"Müller, ${n % 9973}"` : `Customer ${n % 9973}`;
  return `${n + 1},${day},${day} ${time},${(((n * 7919) % 100_000) / 100).toFixed(2)},${n % 3 === 0},${customer}\n`;
}

interface Orders {
  path: string;
  rows: number;
}

/** Repeats one batch of 100,000 orders, since generating each takes as long as importing it. */
function writeOrders(rows: number): Orders {
  const path = join(directory, `orders_${rows}.csv`);
  const batch = Array.from({ length: Math.min(rows, 100_000) }, (_, n) => order(n));
  const bytes = Buffer.from(batch.join(""));
  writeFileSync(path, "id,day,at,amount,paid,customer\n");
  for (let written = 0; written < rows; written += batch.length) appendFileSync(path, bytes);
  return { path, rows };
}

/** Fails unless the command reports every row. */
function startImport({ path, rows }: Orders) {
  const { output, residentMiB } = startSubcommand(porthole, "import", path, "--replace");
  const done = output.then((text) => {
    if (!text.includes(`${rows.toLocaleString("en-US")} rows`)) throw new Error(`Not ${rows} rows: ${text}`);
  });
  return { done, residentMiB };
}

function measureImportPeak(file: Orders): Promise<number> {
  const command = startImport(file);
  return measurePeakMiB(command, 20, () => command.done);
}

export async function benchmarkImport(): Promise<Row[]> {
  const [few, one, ten] = [writeOrders(10), writeOrders(million), writeOrders(10 * million)];
  const small = await measureImportPeak(few);
  const grown = (await measureImportPeak(one)) - small;
  const sql = (command: string) => runPsql(getEmbeddedDatabaseURL(porthole), `--command=${command}`);
  // The checkpoint keeps the previous run's writes out of the measurement.
  const afterCheckpoint = (work: () => unknown) => () => {
    sql("TRUNCATE copied; CHECKPOINT");
    return makeTimer(work)();
  };
  sql(`CREATE TABLE copied (${columns})`);
  const ms = await measureMedians(
    {
      psql: afterCheckpoint(() => sql(`\\copy copied FROM '${one.path}' CSV HEADER`)),
      one: afterCheckpoint(() => startImport(one).done),
    },
    Math.min(sampling.samples, 3),
  );
  const tenMs = await afterCheckpoint(() => startImport(ten).done)();
  sql("DROP TABLE copied; CHECKPOINT");
  const work = "`porthole import`, a CSV of 1,000,000 rows";
  const tenfold = { work: "The same, of 10,000,000 rows", peerName: "1,000,000 rows" };
  const memory = { work: "Memory growth, importing 1,000,000 rows", peerName: "10 rows" };
  return [
    { work, unit: " ms", porthole: ms.one, peer: ms.psql, peerName: "`psql \\copy`", target: ratioAtMost(2) },
    { ...tenfold, unit: " ms", porthole: tenMs, peer: ms.one, target: ratioAtMost(11) },
    { ...memory, unit: " MiB", porthole: grown, peer: small, target: atMost(50) },
  ];
}
