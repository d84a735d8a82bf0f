import { launchBrowser } from "../../../views/testing/browser.ts";
import { type Card, type Content, measurePaintMs, prepareCard } from "../harness/host.ts";
import { makeToolCall, type Request } from "../harness/mcp.ts";
import { measureMedians, median } from "../harness/measure.ts";
import { basicExample, getExampleProgram, type Program, porthole, withServer } from "../harness/servers.ts";
import { type Row, ratioAtMost } from "../harness/table.ts";

interface View {
  program: Program;
  content: Content;
  /** Default: the program's small call. */
  call?: Request;
}

const canvas = { selector: "canvas" };
const weather = "select date, temp_max from seattle_weather order by date";

const chartExamples = {
  budget: { program: getExampleProgram("budget-allocator", "get-budget-data"), content: canvas },
  cohorts: {
    program: getExampleProgram("cohort-heatmap", "get-cohort-data"),
    content: { selector: "[class*=_cell_]" },
  },
  customers: { program: getExampleProgram("customer-segmentation", "get-customer-data"), content: canvas },
  scenarios: { program: getExampleProgram("scenario-modeler", "get-scenario-data"), content: canvas },
  system: { program: getExampleProgram("system-monitor", "get-system-info"), content: canvas },
};

const views = {
  hello: { program: porthole, content: { selector: "#root", text: "Hello, world!" } },
  explorer: {
    program: porthole,
    call: makeToolCall("send_request", { url: "http://sample.test/json" }),
    content: { selector: "#root", text: "slideshow" },
  },
  approval: {
    program: porthole,
    call: makeToolCall("request_approval", { title: "Ship the release" }),
    content: { selector: "button", text: "Approve" },
  },
  import: {
    program: porthole,
    call: makeToolCall("import_data"),
    content: { selector: "b", text: "Drop a file here" },
  },
  chart: { program: porthole, call: makeToolCall("visualize_data", { sql: weather, type: "line" }), content: canvas },
  basic: { program: basicExample, content: { selector: "#server-time", text: "\\d:\\d" } },
  ...chartExamples,
} satisfies Record<string, View>;

type Name = keyof typeof views;

/** Keeps each view's server up while `use` runs, since a view may call back. */
function withCards<T>(names: Name[], use: (cards: [Name, Card][]) => Promise<T>): Promise<T> {
  const [name, ...others] = names;
  if (!name) return use([]);
  const { program, content, call = program.smallCall.request }: View = views[name];
  return withServer(program, async ({ url }) => {
    const card = await prepareCard(url, call, content);
    return withCards(others, (cards) => use([[name, card], ...cards]));
  });
}

async function measurePaintTimes(names: Name[], toolMs = 0): Promise<Record<Name, number>> {
  const browser = await launchBrowser();
  return withCards(names, (cards) => {
    const timers = cards.map(([name, card]) => [name, () => measurePaintMs(browser, card, toolMs)]);
    return measureMedians<Name>(Object.fromEntries(timers));
  }).finally(() => browser.close());
}

const chartPeers = Object.keys(chartExamples) as Name[];

export async function benchmarkMountedView(): Promise<Row[]> {
  const peers = chartPeers.filter((name) => name !== "scenarios"); // It draws its defaults, whatever the result.
  const ms = await measurePaintTimes(["chart", ...peers], 500);
  return [
    {
      work: "Result delivered to picture, in a mounted view",
      unit: " ms",
      porthole: ms.chart,
      peer: median(peers.map((name) => ms[name])),
      peerName: "median chart example",
      target: ratioAtMost(0.5),
    },
  ];
}

export async function benchmarkFirstContent(): Promise<Row[]> {
  const ms = await measurePaintTimes(Object.keys(views) as Name[]);
  const row = (name: Name, peer: number, peerName: string): Row => ({
    work: `Frame created to first content: ${name}`,
    unit: " ms",
    porthole: ms[name],
    peer,
    peerName,
    target: ratioAtMost(1),
  });
  const charts = chartPeers.map((name) => ms[name]);
  return [
    ...(["hello", "explorer", "approval", "import"] as const).map((name) => row(name, ms.basic, "basic example")),
    row("chart", median(charts), "median chart example"),
  ];
}
