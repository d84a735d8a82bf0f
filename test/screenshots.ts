// `make screenshots`: remakes docs/images from the gallery's examples, with the browser tests' harness.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Site } from "../views/host/server.ts";
import { type Card, usePorthole } from "../views/testing/harness.ts";

const porthole = usePorthole();

interface Scene {
  app: string;
  example: string;
  width: number;
  /** What the person might have said to get this card. */
  prompt: string;
  /** Waits until the card is worth a picture. */
  settle(card: Card): Promise<unknown>;
}

const chart: Scene = {
  app: "chart",
  example: "Seattle weather",
  width: 520,
  prompt: "Chart Seattle's highs and lows by week",
  settle: (card) => card.view.locator("canvas").first().waitFor(),
};

const explorer: Scene = {
  app: "explorer",
  example: "Call an API",
  width: 520,
  prompt: "What does the API say for Seattle?",
  settle: (card) => card.view.getByText("200").first().waitFor(),
};

const approval: Scene = {
  app: "approval",
  example: "Approve a refund",
  width: 440,
  prompt: "Refund order 1042, but ask me first",
  settle: (card) => card.view.getByRole("button", { name: "Approve", disabled: false }).waitFor(),
};

const image = (name: string) => `${import.meta.dirname}/../docs/images/${name}.png`;

/** A card's picture under its prompt, as a chat would show them. */
async function turn({ app, example, width, prompt, settle }: Scene): Promise<string> {
  const site: Site = await (await fetch(`${porthole.url}/host.json`)).json();
  const call = site.apps.find(({ name }) => name === app)?.examples.find(({ title }) => title === example);
  assert.ok(call, `${app} has no example called "${example}"`);
  const card = await porthole.open(call.tool, { ...call.arguments }, { width });
  await card.called(`load_${app}`);
  await settle(card);
  await card.page.addStyleTag({ content: ".card { border-radius: 0 }" });
  const png = (await card.screenshot()).toString("base64");
  return `<section><p>${prompt}</p><img src="data:image/png;base64,${png}"></section>`;
}

const style = `
  body { margin: 0; font: 16px system-ui, sans-serif }
  main { display: inline-flex; align-items: center; gap: 24px; padding: 28px; border-radius: 20px; background: #e9eef5 }
  section { display: flex; flex-direction: column; align-items: end; gap: 12px }
  p { margin: 0; padding: 9px 16px; border-radius: 18px 18px 4px; background: #1d3a63; color: white }
  img { border-radius: 12px; box-shadow: 0 0 0 1px #1d3a631a, 0 4px 12px #1d3a631a }`;

async function save(name: string, html: string) {
  const page = await porthole.page("about:blank", { width: 1600 });
  await page.setContent(`<style>${style}</style><main>${html}</main>`);
  await page.locator("main").screenshot({ path: image(name), omitBackground: true });
  await page.close();
}

test("the pictures are remade", async () => {
  const turns: string[] = [];
  // The chart is the shortest card, so it balances the others from the middle.
  for (const scene of [explorer, chart, approval]) {
    const html = await turn(scene);
    await save(scene.app, html);
    turns.push(html);
  }
  await save("apps", turns.join(""));
});
