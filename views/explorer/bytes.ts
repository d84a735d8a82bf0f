// Bodies reach the card as bytes, a window at a time. They are held as atob returns them: a character for each byte.

import { useRef, useState } from "preact/hooks";
import type { Card } from "../shared/card.tsx";
import type { ExchangeResult, Tools } from "./tools.gen.ts";

export type ExplorerCard = Card<Tools, ExchangeResult>;

export type Body = {
  bytes: string;
  isComplete: boolean;
  /** Reads to the end, and returns every byte. */
  readAll(): Promise<string>;
};

/** Changes when the card shows another exchange, or when its draft is sent. */
export const getVersion = (data: ExchangeResult) => `${data.id} ${data.revision ?? 0}`;

export function useBody({ data, call }: ExplorerCard, part: "request" | "response"): Body {
  const request = part === "request";
  const size = request ? data.detail.request_size : (data.response?.size ?? 0);
  const [, rerender] = useState(0);
  const cache = useRef({ version: "", bytes: "" });
  if (cache.current.version !== getVersion(data)) {
    cache.current = { version: getVersion(data), bytes: atob(data.detail[`${part}_start`]) };
  }
  const body = cache.current;

  async function readWindow() {
    const offset = body.bytes.length;
    const { bytes } = await call("read_body", { id: data.id, request, offset });
    if (!bytes) throw new Error("The body changed while it was being read. Open the exchange again.");
    if (body.bytes.length === offset) body.bytes += atob(bytes); // unless a concurrent read appended it
  }

  return {
    bytes: body.bytes,
    isComplete: body.bytes.length >= size,
    async readAll() {
      while (body.bytes.length < size) await readWindow();
      rerender((n) => n + 1);
      return body.bytes;
    },
  };
}

export function toArray(bytes: string): Uint8Array {
  const array = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) array[i] = bytes.charCodeAt(i);
  return array;
}
