// Presses of Send and Replay: each sends once, and the card and the model learn its outcome.

import { useEffect, useRef, useState } from "preact/hooks";
import { useAction } from "../shared/action.ts";
import { host } from "../shared/host.ts";
import { useDebounced, usePoll } from "../shared/timers.ts";
import { ToolError } from "../shared/tools.ts";
import type { ExplorerCard } from "./bytes.ts";
import type { RetainingEditor } from "./edits.ts";
import type { ExchangeResult } from "./tools.gen.ts";

/** Milliseconds after a result in which a repeat is treated as a double click. */
const repeatCooldownMs = 1000;

/** A press whose response was lost. `isChecked` is true once Porthole has answered that it has no such press. */
type LostPress = { key: string; isChecked: boolean; onResult(result: ExchangeResult): void };

export type Sender = {
  /** True from a press until its outcome is known. */
  busy: boolean;
  error?: string;
  /** False while busy, and for a moment after each result. */
  canRepeat: boolean;
  lostPress?: LostPress;
  /** The number of results so far. */
  resultCount: number;
  /** Sends the form. Unless `isRepeat` is true, the server does not send a repeat of the latest write. */
  send(options: { isRepeat?: boolean; allowSite?: string }): void;
  /** Sends the stored request, without the form's edits. */
  replay(): void;
};

/** Describes a press for the model, without headers or anything that the API wrote. */
function describePress({ id, request, response, edited, state, repeat }: ExchangeResult): string {
  const target = `${request?.method} ${request?.url}`;
  if (repeat) return `The person pressed Send on a repeat of ${target} (exchange ${id}), which was not sent again.`;
  const verb = state === "awaiting_approval" ? "asked for approval of" : "sent";
  const act = edited ? `edited the ${edited.join(", ")} and ${verb}` : verb;
  const outcome = state === "sent" ? `status ${response?.status}` : state;
  return `The person ${act} ${target}: ${outcome} (exchange ${id}).`;
}

export function useSender(card: ExplorerCard, editor: RetainingEditor): Sender {
  const action = useAction();
  const [lostPress, setLostPress] = useState<LostPress>();
  const [isCoolingDown, setCoolingDown] = useState(false);
  const isInFlight = useRef(false); // `action.busy` changes only at the next render
  const descriptions = useRef<string[]>([]);
  const resultCount = descriptions.current.length;

  function tellModel(description: string) {
    descriptions.current.push(description);
    host.tellModel([...descriptions.current.slice(-5), "get_exchange has each request and response."].join("\n"));
  }

  function showResult(result: ExchangeResult, suffix = "") {
    tellModel(describePress(result) + suffix);
    setLostPress(undefined);
    setCoolingDown(true);
    card.show(result);
  }

  /** Returns the result of the press with `key`, or else whether Porthole is certain that there is none. */
  async function findPress(key: string): Promise<{ result?: ExchangeResult; isAbsent?: boolean }> {
    try {
      return { result: await card.call("find_press", { key }) };
    } catch (error) {
      return { isAbsent: error instanceof ToolError && error.code === "not_found" };
    }
  }

  async function recoverPress(error: unknown, onResult: LostPress["onResult"]) {
    if (!(error instanceof ToolError && error.pressKey)) throw error;
    if (error.code === "already_sent") {
      tellModel(describePress(await card.reload()));
      throw error;
    }
    const { result, isAbsent = false } = await findPress(error.pressKey);
    if (result) return onResult(result);
    if (isAbsent && error.code !== "unreachable") throw error;
    setLostPress({ key: error.pressKey, isChecked: isAbsent, onResult });
    tellModel(`The person pressed Send on exchange ${card.data.id}, but the card lost its connection to Porthole.`);
  }

  async function runPress(press: () => Promise<ExchangeResult>, onResult: LostPress["onResult"]) {
    if (isInFlight.current) return;
    isInFlight.current = true;
    setLostPress(undefined);
    await action.run(() => press().then(onResult, (error) => recoverPress(error, onResult)));
    isInFlight.current = false;
  }

  // Polling continues after "not found", since the call may still be in flight.
  async function pollLostPress(isCurrent: () => boolean) {
    if (!lostPress) return;
    const { result, isAbsent } = await findPress(lostPress.key);
    if (!isCurrent()) return;
    if (result) lostPress.onResult(result);
    else if (isAbsent) setLostPress({ ...lostPress, isChecked: true });
  }
  usePoll(pollLostPress, lostPress && { first: 500, growth: 1.3, slowest: 10_000, offscreen: true }, [lostPress?.key]);
  useDebounced(() => setCoolingDown(false), repeatCooldownMs, [resultCount]);

  // The model's result for a reopened card may still say "draft".
  useEffect(() => {
    if (card.live && card.data.by_person) tellModel(describePress(card.data));
  }, [card.live]);

  const busy = action.busy || lostPress?.isChecked === false;
  return {
    busy,
    error: action.error,
    canRepeat: !busy && !isCoolingDown,
    lostPress,
    resultCount,
    send({ isRepeat, allowSite }) {
      const { method, url, body } = editor.form;
      const headers = editor.form.headers.filter(({ name, value }) => name.trim() || value?.trim());
      const input = { method, url, headers, body, allow_site: allowSite, deduplicate: !isRepeat };
      const endSubmit = editor.beginSubmit();
      runPress(
        () => card.press("resend_request", input),
        (result) => {
          endSubmit(result);
          showResult(result, allowSite ? ` They allowed reads of ${allowSite} from now on.` : "");
        },
      );
    },
    replay: () => runPress(() => card.press("replay_exchange", {}), showResult),
  };
}
