import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, chromium, type Frame } from "playwright-core";

/** Launches the browser named by CHROMIUM, else the chromium on PATH, else Playwright's own. */
export function launchBrowser(): Promise<Browser> {
  const directories = (process.env.PATH ?? "").split(delimiter);
  // The headless shell opens a page in two thirds of the time.
  const onPath = ["chromium-headless-shell", "chromium"].flatMap((name) => directories.map((at) => join(at, name)));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-gpu",
      "--disable-quic",
      "--disable-sync",
      // A link that a test clicks must not leave the machine.
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    ],
  });
}

/** Runs first in every frame. */
export const pageSetup = `
  addEventListener("securitypolicyviolation", (event) =>
    reportError(new Error("CSP violation: " + event.effectiveDirective + " blocked " + event.blockedURI)));
`;

const wcag22aa = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** What axe finds in one frame, a line for each element. `rules` holds axe's tags, or else its rules' ids. */
export async function accessibilityFaults(frame: Frame, rules = wcag22aa): Promise<string[]> {
  if (!(await frame.evaluate(() => "axe" in globalThis))) await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate((runOnly) => {
    return (globalThis as unknown as { axe: typeof axe }).axe.run({ iframes: false, runOnly });
  }, rules);
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}: ${node.failureSummary}`));
}

/**
 * What does not fit a frame: a page that scrolls sideways, and each control that no scrolling can bring into sight.
 * Playwright's own clicks prove nothing here, as it also scrolls boxes that a person cannot.
 */
export function layoutFaults(frame: Frame): Promise<string[]> {
  return frame.evaluate(() => {
    const root = document.documentElement;
    const faults = [root, ...document.querySelectorAll("main")]
      .filter((box) => box.scrollWidth > box.clientWidth)
      .map((box) => `${box.localName} is ${box.scrollWidth} px wide in ${box.clientWidth}`);

    const axes = [
      ["overflowX", "left", "right"],
      ["overflowY", "top", "bottom"],
    ] as const;
    for (const control of document.querySelectorAll("button, a, input, select, textarea")) {
      if (!control.checkVisibility()) continue;
      for (const [overflow, start, end] of axes) {
        let inner = control.getBoundingClientRect();
        for (let box = control.parentElement; box; box = box.parentElement) {
          const way = getComputedStyle(box)[overflow];
          if (way === "visible") continue;
          const page = box === root || box === document.body;
          const outer = page ? new DOMRect(0, 0, innerWidth, innerHeight) : box.getBoundingClientRect();
          if (way === "auto" || way === "scroll") inner = outer;
          else if (inner[start] < outer[start] - 1 || inner[end] > outer[end] + 1) {
            faults.push(`${box.localName}.${box.className} cuts off ${control.ariaLabel ?? control.textContent}`);
          }
        }
      }
    }
    return faults;
  });
}
