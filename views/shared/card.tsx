// A card's life cycle: it waits for the tool's result, renders it, and then reloads by id, because the result may be
// stripped or stale.

import "./card.css";
import type { CallToolResult } from "@modelcontextprotocol/client";
import { type ComponentChildren, type ComponentType, render } from "preact";
import { Button, Notice, Skeleton } from "./components.tsx";
import { app, connect } from "./host.ts";
import {
  type CardData,
  callTool,
  getCardId,
  getCardToken,
  getResultData,
  getResultText,
  ToolError,
  type ToolTypes,
} from "./tools.ts";
import { getSavedCardId, onSavedCardIdChange, saveCardId } from "./view-state.ts";

/** The props of a view. */
export type Card<Tools extends ToolTypes, Data extends CardData> = {
  data: Data;
  /** False until the server has confirmed `data`. Disable the buttons that write until then. */
  live: boolean;
  /** Calls an app-only tool that reads. */
  call<Name extends keyof Tools & string>(name: Name, input: Tools[Name]["input"]): Promise<Tools[Name]["output"]>;
  /** Calls an app-only tool that takes an app.Press, and supplies its id, token and key. */
  press<Name extends keyof Tools & string>(
    name: Name,
    input: Omit<Tools[Name]["input"], "id" | "token" | "key">,
  ): Promise<Tools[Name]["output"]>;
  /** Replaces `data` with a newer state or another object. */
  show(data: Data): void;
  /** Loads and shows the current state of this object, or of the object `id`. */
  reload(id?: string): Promise<Data>;
};

/**
 * Mounts the view `name`, which is its app's name or the one given to app.AddView. `placeholder` is rendered until
 * there is a result.
 */
export function mountCard<Tools extends ToolTypes, Data extends CardData>(
  name: string,
  View: ComponentType<Card<Tools, Data>>,
  placeholder: ComponentChildren = <Skeleton height={48} />,
): void {
  let data: Data | undefined;
  let live = false;
  let notice: ComponentChildren;
  let dataVersion = 0; // so that a slow reload cannot overwrite newer data

  function renderCard() {
    render(
      <main class="card stack">
        {notice}
        {data ? <View data={data} live={live} call={callTool} press={press} show={show} reload={reload} /> : null}
        {data || notice ? null : <LoadingState>{placeholder}</LoadingState>}
      </main>,
      document.getElementById("root") as HTMLElement,
    );
  }

  function setNotice(message: ComponentChildren) {
    notice = message;
    renderCard();
  }

  function show(next: Data) {
    if (!live || next.id !== data?.id) saveCardId(next.id);
    data = next;
    live = true;
    dataVersion++;
    setNotice(undefined);
  }

  async function reload(id = data?.id): Promise<Data> {
    const versionBefore = dataVersion;
    const loaded = await callTool<Data>(`load_${name}`, { id });
    if (dataVersion === versionBefore || loaded.id !== data?.id) show(loaded);
    return loaded;
  }

  async function press<T>(tool: string, input: object): Promise<T> {
    const displayed = data as Data;
    const key = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const sendPress = () => callTool<T>(tool, { ...input, id: displayed.id, token: getCardToken(displayed), key });
    if (getCardToken(displayed)) {
      try {
        return await sendPress();
      } catch (error) {
        if (!(error instanceof ToolError && error.code === "card_token")) throw error;
      }
    }
    // A new token is used only for the revision that the user saw.
    if ((await reload(displayed.id)).revision !== displayed.revision) {
      throw new ToolError("This changed while it was open. Look it over, then try again.");
    }
    return sendPress();
  }

  function loadCard(id: string) {
    reload(id).catch((error: ToolError) => {
      const isNotFound = error.code === "not_found";
      if (isNotFound) data = undefined;
      setNotice(
        <LoadFailure
          message={error.message}
          isStale={Boolean(data)}
          retry={isNotFound ? undefined : () => loadCard(id)}
        />,
      );
    });
  }

  function loadSavedCard() {
    const id = getSavedCardId();
    if (id && !data) loadCard(id);
  }

  function handleResult(result: CallToolResult) {
    if (result.isError) return setNotice(<Notice tone="danger">{getResultText(result) || "The tool failed."}</Notice>);
    const id = getCardId(result) ?? getSavedCardId();
    if (!id) return setNotice(<Notice>The chat did not keep this card's result. Ask for it again to see it.</Notice>);
    if (!live) {
      data = getResultData<Data>(result);
      setNotice(undefined);
    }
    // A frame's first call is slow, so it follows the first paint. The timeout covers a hidden frame, which never paints.
    let hasLoaded = false;
    const loadOnce = () => {
      if (!hasLoaded) loadCard(id);
      hasLoaded = true;
    };
    requestAnimationFrame(() => setTimeout(loadOnce));
    setTimeout(loadOnce, data ? 100 : 0);
  }

  app.addEventListener("toolresult", handleResult);
  app.addEventListener("toolcancelled", () => data || setNotice(<Notice>Cancelled before there was a result.</Notice>));
  connect(renderCard).then(() => {
    loadSavedCard();
    onSavedCardIdChange(loadSavedCard);
  });
}

function LoadingState({ children }: { children: ComponentChildren }) {
  return (
    <div class="stack" role="status" aria-label="Loading">
      <Skeleton width="40%" height={20} />
      {children}
      <p class="soft small delayed-hint">Still waiting for the result. If this is an earlier chat, ask for it again.</p>
    </div>
  );
}

function LoadFailure({ message, isStale, retry }: { message: string; isStale: boolean; retry?: () => void }) {
  return (
    <Notice tone={isStale ? "warning" : "danger"}>
      <div class="row">
        <span class="grow">{isStale ? `This may be out of date. ${message}` : message}</span>
        {retry && <Button onClick={retry}>Try again</Button>}
      </div>
    </Notice>
  );
}
