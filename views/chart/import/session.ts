// The card's client-side state: the running step, the upload and unsaved edits.

import { useRef, useState } from "preact/hooks";
import type { Card } from "../../shared/card.tsx";
import type { Import, ImportedTable, Options, Tools } from "../tools.gen.ts";
import { Upload } from "./upload.ts";

export type ImportCard = Card<Tools, Import>;
export type Session = ReturnType<typeof useSession>;

type Edits = { name: string; answers: Options };

type SessionState = {
  activity?: "uploading" | "reading" | "checking" | "importing" | "cancelling";
  error?: string;
  /** Kept until the upload is complete, so that it can resume after a failure. */
  upload?: Upload;
  /** The edits that the server has not accepted. */
  edits?: Edits;
};

export function useSession({ data, press, show, reload }: ImportCard) {
  const [, rerender] = useState(0);
  const state = useRef<SessionState>({}).current;
  const queue = useRef({ last: Promise.resolve(), abortController: new AbortController() }).current;
  const latest = useRef(data);
  latest.current = data;

  function updateState(change: SessionState) {
    Object.assign(state, change);
    rerender((n) => n + 1);
  }

  /** Runs a step after the earlier ones: pressing Import from a field first saves the field, then imports. */
  function enqueue(activity: SessionState["activity"], step: (signal: AbortSignal) => Promise<void>) {
    const { signal } = queue.abortController;
    updateState({ activity, error: undefined });
    const last = queue.last.then(async () => {
      try {
        signal.throwIfAborted();
        await step(signal);
      } catch (error) {
        if (signal.aborted) return;
        await reload().catch(() => {}); // the step may have succeeded although its response was lost
        if (!signal.aborted) updateState({ error: (error as Error).message });
      }
      if (queue.last === last) updateState({ activity: undefined });
    });
    queue.last = last;
  }

  /** Aborts all queued steps, and ignores their responses. */
  function stop() {
    queue.abortController.abort();
    Object.assign(queue, { last: Promise.resolve(), abortController: new AbortController() });
    updateState({ upload: undefined, edits: undefined });
  }

  function applyResult(next: Import, signal: AbortSignal) {
    signal.throwIfAborted();
    latest.current = next;
    show(next);
  }

  async function uploadAndRead(signal: AbortSignal) {
    await state.upload?.run(signal, () => updateState({}));
    signal.throwIfAborted();
    updateState({ activity: "reading", upload: undefined });
    applyResult(await press("preview_import", { answers: latest.current.answers }), signal);
  }

  const saved: Edits = { name: data.name, answers: data.answers };
  return {
    activity: state.activity,
    error: state.error,
    sent: state.upload && {
      name: state.upload.file.name,
      size: state.upload.file.size,
      received: state.upload.received,
    },
    unsaved: Boolean(state.edits),
    ...(state.edits ?? saved),

    choose(file: File) {
      stop();
      enqueue("uploading", async (signal) => {
        const started = await press("start_upload", { file_name: file.name, size: file.size });
        applyResult(started, signal);
        const upload = started.file?.upload ?? "";
        updateState({ upload: new Upload(file, started.limits, (part) => press("upload_chunk", { upload, ...part })) });
        await uploadAndRead(signal);
      });
    },

    resume: () => enqueue(state.upload ? "uploading" : "reading", uploadAndRead),

    edit(change: Partial<Edits>) {
      const edits = { ...(state.edits ?? saved), ...change };
      updateState({ edits });
      enqueue("checking", async (signal) => {
        if (state.edits !== edits) return; // a later step includes these edits
        applyResult(await press("preview_import", edits), signal);
        if (state.edits === edits) updateState({ edits: undefined });
      });
    },

    undo: () => updateState({ edits: undefined, error: undefined }),

    /** `replace` is the table that the user saw and agreed to replace. */
    finish(replace?: ImportedTable) {
      enqueue("importing", async (signal) => {
        const { plan, existing } = latest.current;
        const agreed = existing?.name === replace?.name && existing?.at === replace?.at;
        if (state.edits || plan?.questions.length || !agreed) return; // the preview shows why
        applyResult(await press("finish_import", { replace: Boolean(replace) }), signal);
      });
    },

    cancel() {
      stop();
      enqueue("cancelling", async (signal) => applyResult(await press("cancel_import", {}), signal));
    },
  };
}
