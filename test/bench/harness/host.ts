// A minimal MCP Apps host that times a view. Porthole's views and the peers' get the same one.
import { type launchBrowser, pageSetup } from "../../../views/testing/browser.ts";
import { makeViewRequest, type Request, send } from "./mcp.ts";

type Browser = Awaited<ReturnType<typeof launchBrowser>>;

/** A visible element that shows the result: one whose text matches, or a canvas that was drawn on. */
export interface Content {
  selector: string;
  text?: string;
}

/** The data that a host has when it creates the frame. */
export interface Card {
  url: string;
  html: string;
  input: object;
  result: object;
  content: Content;
}

export async function prepareCard(url: string, call: Request, content: Content): Promise<Card> {
  const { name, arguments: input } = call.params as { name: string; arguments: object };
  const { contents } = await send<{ contents: [{ text: string }] }>(url, await makeViewRequest(url, name));
  const probe = `<script>${pageSetup};(${watchForContent})(${JSON.stringify(content)})</script>`;
  const html = contents[0].text.replace("<head>", () => `<head>${probe}`);
  return { url, html, input, content, result: await send(url, call) };
}

/**
 * Milliseconds to painting the content, in a browser context with nothing cached: from creating the frame or, if the
 * tool takes `toolMs` to run while the view is mounted, from delivering its result.
 */
export async function measurePaintMs(browser: Browser, card: Card, toolMs = 0): Promise<number> {
  const page = await browser.newPage({ viewport: { width: 760, height: 800 } });
  try {
    await page.exposeFunction("relay", (request: Request) => send(card.url, request));
    await page.evaluate(pageSetup);
    await page.waitForTimeout(200); // The new page's own start is not the view's cost.
    return await page.evaluate(mount, { ...card, toolMs });
  } finally {
    await page.close();
  }
}

declare function relay(request: Request): Promise<object>;

/** Runs in the host's page. */
function mount({ html, input, result, content, toolMs }: Card & { toolMs: number }): Promise<number> {
  return new Promise((resolve, reject) => {
    const frame = document.createElement("iframe");
    const post = (message: object) => frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
    let running: Promise<unknown> | undefined;
    addEventListener("message", async ({ data: { id, method, params } }) => {
      if (method === "ui/initialize") {
        const host = {
          hostInfo: { name: "bench", version: "1" },
          hostCapabilities: { serverTools: {} },
          hostContext: { theme: "light", displayMode: "inline" },
        };
        post({ id, result: { protocolVersion: params.protocolVersion, ...host } });
      } else if (method === "ui/notifications/initialized") {
        post({ method: "ui/notifications/tool-input", params: { arguments: input } });
        if (toolMs > 0) {
          running = new Promise((ran) => setTimeout(ran, toolMs));
          await running;
          startTime = performance.now();
        }
        post({ method: "ui/notifications/tool-result", params: result });
      } else if (method === "bench/painted") {
        resolve(performance.now() - startTime);
      } else if (id !== undefined) {
        // A view that ignores the result and fetches its own data gets that no sooner.
        const [reply] = await Promise.all([method === "tools/call" ? relay({ method, params }) : {}, running]);
        post({ id, result: reply });
      }
    });
    setTimeout(() => reject(new Error(`The view never showed ${JSON.stringify(content)}.`)), 20_000);

    let startTime = performance.now();
    frame.sandbox.add("allow-scripts");
    frame.style.cssText = "width: 720px; height: 760px; border: 0";
    frame.srcdoc = html;
    document.body.append(frame);
  });
}

/** Runs first in the view's frame. Once the result has come, it looks for the content at each animation frame. */
function watchForContent({ selector, text = "" }: Content): void {
  let drawn = new WeakSet<Element>();
  const context = CanvasRenderingContext2D.prototype;
  for (const name of ["fill", "stroke"] as const) {
    const draw = context[name];
    context[name] = function (this: CanvasRenderingContext2D, ...args: unknown[]) {
      drawn.add(this.canvas);
      Reflect.apply(draw, this, args);
    };
  }

  const pattern = new RegExp(text);
  const shows = (element: Element) =>
    (element instanceof HTMLCanvasElement ? drawn.has(element) : pattern.test(element.textContent ?? "")) &&
    element.checkVisibility({ visibilityProperty: true });
  function pollContent() {
    if (![...document.querySelectorAll(selector)].some(shows)) requestAnimationFrame(pollContent);
    else setTimeout(() => parent.postMessage({ jsonrpc: "2.0", method: "bench/painted" }, "*")); // after this paint
  }
  addEventListener("message", ({ data }) => {
    if (data.method !== "ui/notifications/tool-result") return;
    drawn = new WeakSet(); // What was drawn before, such as empty axes, does not show the result.
    requestAnimationFrame(pollContent);
  });
}
