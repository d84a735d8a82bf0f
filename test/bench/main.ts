// Measures Porthole beside its peers and prints Markdown for docs/speed.md. Name groups as arguments to run only those.
import { availableParallelism, cpus } from "node:os";
import { porthole, withServer } from "./harness/servers.ts";
import { formatRow, type Row, tableHead } from "./harness/table.ts";
import { benchmarkApprovalWait, benchmarkInbox } from "./rows/approvals.ts";
import { benchmarkExplorer } from "./rows/explorer.ts";
import { benchmarkFairness } from "./rows/fairness.ts";
import { benchmarkFirstContent, benchmarkMountedView } from "./rows/first-content.ts";
import { benchmarkHistory } from "./rows/history.ts";
import { benchmarkImport } from "./rows/import.ts";
import { benchmarkLargeChart } from "./rows/large-chart.ts";
import { benchmarkMemory } from "./rows/memory.ts";
import { benchmarkQuery } from "./rows/query.ts";
import { benchmarkReadView } from "./rows/read-view.ts";
import { benchmarkSmallCall } from "./rows/small-call.ts";
import { benchmarkStart } from "./rows/start.ts";
import { benchmarkTools } from "./rows/tools.ts";

/** A group returns rows of the table of ratios, or a table of its own. Those come last. */
const groups: Record<string, () => Promise<Row[] | string>> = {
  "small-call": benchmarkSmallCall,
  query: benchmarkQuery,
  "large-chart": benchmarkLargeChart,
  import: benchmarkImport,
  explorer: benchmarkExplorer,
  history: benchmarkHistory,
  "approval-wait": benchmarkApprovalWait,
  inbox: benchmarkInbox,
  fairness: benchmarkFairness,
  start: benchmarkStart,
  memory: benchmarkMemory,
  "read-view": benchmarkReadView,
  "first-content": benchmarkFirstContent,
  "mounted-view": benchmarkMountedView,
  tools: benchmarkTools,
};

const names = process.argv.slice(2);
const unknown = names.find((name) => !groups[name]);
if (unknown) {
  console.error(`There is no group "${unknown}". The groups are ${Object.keys(groups).join(", ")}.`);
  process.exit(2);
}
const chosen = Object.entries(groups).filter(([name]) => names.length === 0 || names.includes(name));

console.log(
  `On ${availableParallelism()} cores (${cpus()[0]?.model}), with the peers on Node ${process.versions.node}.`,
);
const failures = new Map<string, unknown>();
const durations: string[] = [];
// This Porthole stays idle. It keeps the database migrated and running for those that the groups start.
await withServer(porthole, async () => {
  let head = `\n${tableHead}\n`;
  for (const [name, group] of chosen) {
    const startTime = performance.now();
    // A group that fails may leave calls open, which then fail too.
    process.removeAllListeners("unhandledRejection");
    process.on("unhandledRejection", (error) => failures.set(name, failures.get(name) ?? error));
    try {
      const rows = await group();
      console.log(typeof rows === "string" ? `\n${rows}` : head + rows.map(formatRow).join("\n"));
      head = "";
    } catch (error) {
      failures.set(name, error);
    }
    durations.push(`${name} ${Math.round((performance.now() - startTime) / 1000)}`);
  }
});

// Standard output is the Markdown alone.
console.error(`\nSeconds taken: ${durations.join(", ")}.`);
for (const [name, error] of failures) console.error(`\nThe group ${name} failed:`, error);
process.exit(failures.size > 0 ? 1 : 0);
