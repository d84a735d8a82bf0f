// Records what a view draws on its canvas, so that a test can assert on the text and shapes that a user sees.
import type { Page } from "playwright-core";
import type { Card } from "./card.ts";

/** A bounding box, in CSS pixels from the canvas's top left corner. */
export type Box = { left: number; top: number; right: number; bottom: number };

export type Recording = {
  width: number;
  height: number;
  /** One entry for each line of text. */
  texts: (Box & { text: string; rotated: boolean })[];
  /** The filled paths. A pattern's `color` is "[object CanvasPattern]". */
  fills: (Box & { color: string })[];
  /** The stroked paths. `subpathCount` is one more than a line has breaks. */
  strokes: (Box & { color: string; subpathCount: number })[];
};

type RecordedCanvas = HTMLCanvasElement & { recording?: Recording };

/** Runs in each frame. It wraps the 2D context's methods, and keeps the calls since the last `clearRect`. */
function installRecorder() {
  type Context = CanvasRenderingContext2D;
  const prototype = CanvasRenderingContext2D.prototype;
  let points: number[][] = [];
  let subpathCount = 0;

  function intercept(method: keyof Context, listener: (context: Context, ...args: never[]) => void) {
    const original = prototype[method] as (...args: never[]) => unknown;
    Object.defineProperty(prototype, method, {
      value(this: Context, ...args: never[]) {
        listener(this, ...args);
        return original.apply(this, args);
      },
    });
  }
  function getBox(context: Context, corners: number[][]): Box {
    const transformed = corners.map(([x, y]) => context.getTransform().transformPoint({ x, y }));
    const xs = transformed.map(({ x }) => x / devicePixelRatio);
    const ys = transformed.map(({ y }) => y / devicePixelRatio);
    return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
  }
  function getRecording({ canvas }: { canvas: RecordedCanvas }): Recording {
    const [width, height] = [canvas.width / devicePixelRatio, canvas.height / devicePixelRatio];
    canvas.recording ??= { width, height, texts: [], fills: [], strokes: [] };
    return canvas.recording;
  }

  intercept("clearRect", ({ canvas }) => delete (canvas as RecordedCanvas).recording);
  intercept("beginPath", () => {
    [points, subpathCount] = [[], 0];
  });
  intercept("moveTo", (_, x: number, y: number) => {
    points.push([x, y]);
    subpathCount++;
  });
  intercept("lineTo", (_, x: number, y: number) => points.push([x, y]));
  intercept("rect", (_, x: number, y: number, width: number, height: number) =>
    points.push([x, y], [x + width, y + height]),
  );
  intercept("arc", (_, x: number, y: number, radius: number) =>
    points.push([x - radius, y - radius], [x + radius, y + radius]),
  );
  intercept("fill", (context) =>
    getRecording(context).fills.push({ ...getBox(context, points), color: String(context.fillStyle) }),
  );
  intercept("stroke", (context) => {
    const color = String(context.strokeStyle);
    getRecording(context).strokes.push({ ...getBox(context, points), color, subpathCount });
  });
  intercept("fillText", (context, text: string, x: number, y: number) => {
    const metrics = context.measureText(text);
    const left = x - metrics.width * ({ center: 0.5, right: 1 }[context.textAlign as string] ?? 0);
    const xs = [left, left + metrics.width];
    const ys = [y - metrics.actualBoundingBoxAscent, y + metrics.actualBoundingBoxDescent];
    const corners = xs.flatMap((x) => ys.map((y) => [x, y]));
    const rotated = Math.abs(context.getTransform().b) > 0.01;
    if (text) getRecording(context).texts.push({ ...getBox(context, corners), text, rotated });
  });
}

/** Starts recording in the frames that `page` creates from now on. Use it as the `beforeCall` option. */
export async function recordCanvas(page: Page): Promise<void> {
  await page.addInitScript(installRecorder);
}

/** Waits until the card's canvas has been drawn, and returns its latest frame. */
export function readCanvas(card: Card): Promise<Recording> {
  return card.view.locator("canvas").evaluate(async (canvas: RecordedCanvas) => {
    // A resize is drawn in the animation frame after the one that observes it.
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    if (!canvas.recording) throw new Error("The canvas has no recording: pass recordCanvas as the beforeCall option.");
    return canvas.recording;
  });
}
