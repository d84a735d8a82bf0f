import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Frame, FrameLocator, Locator, Page } from "playwright-core";
import { type Behaviour, standard } from "../host/behaviour.ts";
import { accessibilityFaults, layoutFaults } from "./browser.ts";

let pictures = 0;

/** A view mounted in the built-in host. Where that host lacks something, a method waits for the view's fallback. */
export class Card {
  /** The host's page. */
  readonly page: Page;
  /** The inside of the view. It stays valid when the card is reopened. */
  readonly view: FrameLocator;
  readonly #host: Behaviour;

  constructor(page: Page, host = standard) {
    this.page = page;
    this.#host = { ...host };
    this.view = page.frameLocator("iframe").frameLocator("iframe");
  }

  /** Whether the host does this and says so. */
  offers(capability: "downloads" | "links" | "fullscreen"): boolean {
    // The display modes are part of the context, which every host sends.
    return this.#host[capability] && (capability === "fullscreen" || !this.#host.advertiseNothing);
  }

  /** Whether the view is given the model's result as it was, and so has more than its id to go on. */
  get givenWhole(): boolean {
    return !this.#host.stripMeta && !this.#host.stripStructured;
  }

  /** Waits until the view has shaken hands with the host. */
  async ready(): Promise<void> {
    await this.page.locator(".card[aria-busy=false]").waitFor();
  }

  /** Waits until the view, of whichever app, shows its object: it has controls, and is neither loading nor failed. */
  async filled(): Promise<void> {
    await this.view
      .locator("body:not(:has([aria-label=Loading], [role=alert]:not(:empty))) button:visible")
      .first()
      .waitFor();
  }

  /** The view's present frame, for `evaluate`. */
  async frame(): Promise<Frame> {
    const root = await this.view.locator("html").elementHandle();
    const frame = await root?.ownerFrame();
    assert.ok(frame, "no view is mounted");
    return frame;
  }

  /** Waits until the model's context, which each update replaces, matches; returns its text and any JSON. */
  context(pattern: RegExp | string = ""): Promise<string> {
    return this.#read("context", pattern);
  }

  /** Waits for a matching message to the model, or for the view to offer it for pasting, and returns it. */
  message(pattern: RegExp | string = ""): Promise<string> {
    return this.#host.messages ? this.#read("message", pattern) : this.#offered("Paste this into the chat", pattern);
  }

  /** Waits for the view to open a matching link, or to offer it for copying, and returns its URL. */
  link(pattern: RegExp | string = ""): Promise<string> {
    return this.offers("links") ? this.#read("link", pattern) : this.#offered("Open this in your browser", pattern);
  }

  /** Waits for a copy button to say that it copied, or to offer a matching text for copying by hand. */
  async copied(pattern: RegExp | string): Promise<void> {
    if (this.#host.clipboard) await this.view.getByRole("button", { name: "Copied" }).waitFor();
    else await this.#offered("Select and copy", pattern);
  }

  /** Waits until the view has called this tool and had its answer. */
  async called(tool: string): Promise<void> {
    await this.#read("call", new RegExp(`^${tool}$`));
  }

  /** The names of the tools that the view has called and been answered by so far, oldest first. */
  calls(): Promise<string[]> {
    return this.#entries("call").allTextContents();
  }

  /** Runs `action` and returns the file that it has the host save. */
  async download(action: () => Promise<unknown>): Promise<{ name: string; text: string }> {
    const [file] = await Promise.all([this.page.waitForEvent("download"), action()]);
    return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
  }

  /**
   * Mounts the view afresh, as coming back to a conversation does. A host that keeps neither the result nor view
   * state leaves the view nothing to go on: it must say so, and is then given the result again.
   */
  async reopen(): Promise<void> {
    await this.remount(() => this.#press("Reopen"));
    const { replay, viewState } = this.#host;
    if (replay === "original" || viewState) return;
    await this.view.getByText(/ask for it again/i).waitFor();
    await this.checkAccessibility();
    await this.#press("Capabilities");
    await this.remount(() => this.page.getByLabel("Original result").check());
    await this.#press("Capabilities");
    this.#host.replay = "original";
  }

  /** Runs an action that makes the host replace the view, and waits for the new one. */
  async remount(action: () => Promise<unknown>): Promise<void> {
    const old = await this.page.locator("iframe").elementHandle();
    await action();
    await old?.waitForElementState("hidden");
    await this.ready();
  }

  /** Cancels the call that `porthole.start` began. */
  cancel(): Promise<void> {
    return this.#press("Cancel call");
  }

  /** Switches the host's theme under the running view. */
  async setTheme(theme: "light" | "dark"): Promise<void> {
    await this.page.emulateMedia({ colorScheme: theme });
    await this.view.locator(`html[data-theme=${theme}]`).waitFor({ state: "attached" });
  }

  /** A PNG of the card alone, which is also saved if there is a `path`. */
  async screenshot(path?: string): Promise<Buffer> {
    const card = this.page.locator(".card");
    const frame = await this.frame();
    const painted = () =>
      frame.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 150))));
    await card.scrollIntoViewIfNeeded();
    await painted();
    // A frame from another process is blank wherever it lies outside the window.
    const [box, size] = [await card.boundingBox(), this.page.viewportSize()];
    if (box && size && box.height > size.height) {
      await this.page.setViewportSize({ ...size, height: Math.ceil(box.y + box.height) + 400 });
      await painted();
    }
    return card.screenshot({ path, animations: "disabled" });
  }

  /** Waits until the top of an element is inside the frame, without scrolling to it. */
  async inSight(target: Locator): Promise<void> {
    const seen = (element: Element | null) => {
      const { top = -1 } = element?.getBoundingClientRect() ?? {};
      return top >= 0 && top + 12 <= innerHeight;
    };
    await (await this.frame()).waitForFunction(seen, await target.elementHandle());
  }

  /** Fails if the view overflows sideways or cuts off a control. */
  async checkLayout(): Promise<void> {
    assert.deepEqual(await layoutFaults(await this.frame()), []);
  }

  /** Fails if the view does not fit, or if axe finds anything in either theme. Saves a picture in SCREENSHOTS, if set. */
  async checkAccessibility(): Promise<void> {
    if (process.env.SCREENSHOTS)
      await this.screenshot(join(process.env.SCREENSHOTS, `${process.pid}-${++pictures}.png`));
    await this.checkLayout();
    const frame = await this.frame();
    assert.deepEqual(await accessibilityFaults(frame), []);
    const dark = (await this.view.locator("html").getAttribute("data-theme")) === "dark";
    await this.setTheme(dark ? "light" : "dark");
    assert.deepEqual(await accessibilityFaults(frame, ["color-contrast", "link-in-text-block"]), []);
    await this.setTheme(dark ? "dark" : "light");
  }

  /** Works in fullscreen too, where the host's controls are hidden. */
  #press(name: string): Promise<void> {
    return this.page.locator("button", { hasText: name }).dispatchEvent("click");
  }

  async #offered(hint: string, pattern: RegExp | string): Promise<string> {
    const offer = this.view.getByRole("status").filter({ hasText: hint });
    const text = offer.locator(".selectable", { hasText: pattern }).last();
    await this.inSight(text);
    return (await text.textContent()) ?? "";
  }

  #entries(kind: string): Locator {
    return this.page.locator(`[data-activity=${kind}]`);
  }

  async #read(kind: string, pattern: RegExp | string): Promise<string> {
    const entries = this.#entries(kind);
    try {
      return (await entries.filter({ hasText: pattern }).last().textContent()) ?? "";
    } catch (cause) {
      throw new Error(`No ${kind} matches ${pattern} in ${JSON.stringify(await entries.allTextContents())}`, { cause });
    }
  }
}
