import { Notice } from "../shared/components.tsx";
import { LinkButton } from "../shared/controls.tsx";
import { host } from "../shared/host.ts";
import { usePoll } from "../shared/timers.ts";
import type { ExplorerCard } from "./bytes.ts";
import type { ExchangeResult } from "./tools.gen.ts";

/** Describes the end of a review for the model, without any text from the API. */
function describeReviewEnd({ id, state, response }: ExchangeResult): string {
  const outcome = state === "sent" ? `it was approved and sent, with status ${response?.status}` : "it failed";
  return `The review of exchange ${id} has ended: ${outcome}. get_exchange and get_approval have the rest.`;
}

/** Shows that the exchange awaits approval, and polls with backoff until it ends. */
export function Waiting({ card }: { card: ExplorerCard }) {
  const { id, note, approval } = card.data;
  async function pollExchange(current: () => boolean) {
    const fresh = await card.call("load_explorer", { id }).catch(() => undefined);
    if (!current() || !fresh || fresh.state === "awaiting_approval") return;
    card.show(fresh);
    host.tellModel(describeReviewEnd(fresh));
  }
  usePoll(pollExchange, { first: 1000, growth: 1.1, slowest: 10_000, offscreen: true }, [id]);

  return (
    <Notice tone="info">
      <div class="stack">
        <p>
          <b>Waiting for approval.</b> {note} Porthole sends it once they approve, even if this chat is closed.
        </p>
        <div class="row">{approval && <LinkButton url={approval.url}>Open the approval</LinkButton>}</div>
      </div>
    </Notice>
  );
}

/** Links an ended exchange to its approval. */
export function Reviewed({ card }: { card: ExplorerCard }) {
  const { approval } = card.data;
  if (!approval) return null;
  return (
    <div class="row">
      <span class="grow soft small">This request was held for a review.</span>
      <LinkButton url={approval.url}>Open the approval</LinkButton>
    </div>
  );
}
