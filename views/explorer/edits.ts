import { useRef } from "preact/hooks";
import { type ExplorerCard, getVersion } from "./bytes.ts";
import { type Editor, useEditor } from "./form.ts";
import type { ExchangeResult } from "./tools.gen.ts";

export type RetainingEditor = Editor & {
  /** The id of the exchange that the form started from. */
  baseId: string;
  /** Marks the form as submitted. The returned function clears it, or moves it to `result` if it was edited since. */
  beginSubmit(): (result: ExchangeResult) => void;
};

/** An editor whose form stays as it is when a response or the end of a review replaces the exchange in the card. */
export function useRetainingEditor(card: ExplorerCard): RetainingEditor {
  // By exchange id, the exchange that its edited form started from. Each edit stores a new entry.
  const forms = useRef(new Map<string, { base: ExchangeResult }>()).current;
  const { id } = card.data;
  const base = forms.get(id)?.base ?? card.data;
  const editor = useEditor({ ...card, data: base });

  function reset() {
    forms.delete(id);
    editor.reset();
  }

  return {
    ...editor,
    baseId: base.id,
    edited: editor.edited || getVersion(base) !== getVersion(card.data),
    reset,
    change(parts) {
      forms.set(id, { base });
      editor.change(parts);
    },
    beginSubmit() {
      const submitted = forms.get(id);
      return (result) => {
        const current = forms.get(id);
        if (!current || current === submitted) return reset();
        forms.delete(id);
        forms.set(result.id, current);
      };
    },
  };
}
