import { execFileSync } from "node:child_process";
import { launchBrowser, pageSetup } from "../../../views/testing/browser.ts";
import { order, orders, withAPI } from "../harness/api.ts";
import { getEmbeddedDatabaseURL } from "../harness/database.ts";
import { measurePaintMs, prepareCard } from "../harness/host.ts";
import { makeToolCall, send } from "../harness/mcp.ts";
import { makeTimer, measureMedians, median, sampling } from "../harness/measure.ts";
import { porthole, runSubcommand, withServer } from "../harness/servers.ts";
import { atMost, type Row } from "../harness/table.ts";

export function benchmarkExplorer(): Promise<Row[]> {
  const [small, large] = [JSON.stringify(order(0)), orders(10 * 2 ** 20)];
  return withAPI(
    (path) => (path === "/large" ? large : small),
    (api) =>
      withServer(porthole, async ({ url }) => {
        runSubcommand(porthole, "connection", "add", "bench", api);
        return [await measureOverhead(url, api), ...(await measureLargeCard(url, api))];
      }),
  );
}

/** The median time of inserting one row, in a transaction of its own. */
function measureCommitMs(): number {
  const inserts = "INSERT INTO commits VALUES (1);\n".repeat(200);
  const input = `CREATE TABLE commits (n int);\n\\timing on\n${inserts}\\timing off\nDROP TABLE commits;`;
  const printed = execFileSync("psql", ["--no-psqlrc", "--set=ON_ERROR_STOP=1", getEmbeddedDatabaseURL(porthole)], {
    input,
  });
  return median([...printed.toString().matchAll(/Time: ([\d.]+) ms/g)].map((match) => Number(match[1])));
}

async function measureOverhead(url: string, api: string): Promise<Row> {
  const call = async () => {
    const { content } = await send<{ content: [{ text: string }] }>(url, makeToolCall("send_request", { url: api }));
    if (!content[0].text.includes("200 OK")) throw new Error(content[0].text);
  };
  const direct = async () => (await fetch(api)).text();
  const ms = await measureMedians({ ours: makeTimer(call), direct: makeTimer(direct) }, sampling.calls);
  const floor = ms.direct + measureCommitMs();
  const work = "What `send_request` adds to a direct request and a commit";
  return { work, unit: " ms", porthole: ms.ours - floor, peer: floor, peerName: "those two", target: atMost(2) };
}

async function measureLargeCard(url: string, api: string): Promise<Row[]> {
  const content = { selector: "[aria-label=Response]", text: "order-0" };
  const prepare = (path: string) => prepareCard(url, makeToolCall("send_request", { url: api + path }), content);
  const [small, large] = [await prepare("/"), await prepare("/large")];
  const browser = await launchBrowser();
  try {
    const inline = await measureMedians({
      small: () => measurePaintMs(browser, small),
      large: () => measurePaintMs(browser, large),
    });

    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await page.addInitScript(pageSetup);
    await page.goto((large.result as { structuredContent: { url: string } }).structuredContent.url);
    const view = page.frameLocator("iframe").frameLocator("iframe");
    const response = view.locator(content.selector);
    await response.getByText(content.text).waitFor();
    const expand = view.getByRole("button", { name: "Expand", exact: true });
    if (await expand.isVisible()) await expand.click();
    await response.getByText('order-3"').waitFor();
    const [still, scrolling] = [
      await response.evaluate(measureFrameMs, 0),
      await response.evaluate(measureFrameMs, 100),
    ];
    return [
      {
        work: "A 10 MiB JSON reply opens in the card",
        porthole: inline.large,
        peer: inline.small,
        peerName: "a small reply",
        target: atMost(1000),
        unit: " ms",
      },
      {
        work: "A frame while scrolling it, 95th percentile",
        porthole: scrolling,
        peer: still,
        peerName: "at rest",
        target: atMost(20),
        unit: " ms",
      },
    ];
  } finally {
    await browser.close();
  }
}

/** Runs in the view. Scrolls whatever holds the body by `step` pixels at each of 200 frames. */
async function measureFrameMs(pane: Element, step: number): Promise<number> {
  const getScrollRange = (element: Element) => element.scrollHeight - element.clientHeight;
  const scrollers = [pane, ...pane.querySelectorAll("*")].filter((e) =>
    /auto|scroll/.test(getComputedStyle(e).overflowY),
  );
  const scroller = scrollers.toSorted((a, b) => getScrollRange(b) - getScrollRange(a))[0] ?? document.documentElement;
  const frame = () => new Promise<number>(requestAnimationFrame);
  const times: number[] = [];
  for (let last = await frame(); times.length < 200;) {
    scroller.scrollTop += step;
    const now = await frame();
    times.push(now - last);
    last = now;
  }
  if (scroller.scrollTop < step * 100) throw new Error(`The body scrolled by only ${scroller.scrollTop} pixels.`);
  return times.toSorted((a, b) => a - b)[189] ?? Number.NaN;
}
