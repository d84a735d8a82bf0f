// Calls to the server's tools, and parsing of their results. internal/app/result.go writes those.

import type { CallToolResult } from "@modelcontextprotocol/client";
import { CallToolResultSchema } from "@modelcontextprotocol/core";
import { app } from "./host.ts";

/** The shape of the `Tools` type that `make generate` writes for each app. */
export type ToolTypes = Record<string, { input: object; output: unknown }>;

/** The fields of app.Card. */
export type CardData = { id: string; url: string; revision?: number };

/** An error whose message can be shown to the user. */
export class ToolError extends Error {
  /** The server's error code, or "unreachable" if there was no response. */
  readonly code: unknown;
  /** The idempotency key, if the call was a press. */
  readonly pressKey?: string;

  constructor(message: string, code?: unknown, pressKey?: string) {
    super(message);
    this.code = code;
    this.pressKey = pressKey;
  }
}

const tokens = new Map<string, unknown>();
const getTokenKey = ({ id, revision = 0 }: CardData) => `${revision} ${id}`;

/** Returns the newest card token for this revision of this object. */
export function getCardToken(card: CardData): unknown {
  return tokens.get(getTokenKey(card));
}

export function getResultText(result: CallToolResult): string {
  return (result.content ?? []).map((block) => (block.type === "text" ? block.text : "")).join("\n");
}

/** Returns the handler's complete return value, or undefined if the host stripped part of it. */
export function getResultData<T>(result: CallToolResult): T | undefined {
  const viewFields = result._meta?.["porthole/view"];
  if (!viewFields || !result.structuredContent) return undefined;
  return { ...(result.structuredContent as object), ...viewFields } as T;
}

/** Returns the id of the result's card, from its structured content or else the URL in its text. */
export function getCardId(result: CallToolResult): string | undefined {
  const { id } = (result.structuredContent ?? {}) as Partial<CardData>;
  const fromURL = getResultText(result).match(/\/card\/[^/\s]+\/([^/\s]+)\s*$/)?.[1];
  return id || (fromURL && decodeURIComponent(fromURL));
}

/** The server gives each tool its own timeout, and some exceed the SDK's 60 seconds. */
const requestOptions = { timeout: 240_000 };

/** Calls an app-only tool. It ignores the host's advertised capabilities, because some hosts relay calls anyway. */
export async function callTool<T>(name: string, input: object): Promise<T> {
  // Not callServerTool, whose first use builds a second copy of every schema in the protocol.
  const request = { method: "tools/call", params: { name, arguments: input } };
  const { key } = input as { key?: string };
  const result = await app.request(request, CallToolResultSchema, requestOptions).catch((cause: Error) => {
    throw new ToolError(`Porthole could not be reached: ${cause.message}`, "unreachable", key);
  });
  if (result.isError) throw new ToolError(getResultText(result), result._meta?.["porthole/error"], key);
  const data = getResultData<T>(result);
  if (!data) throw new ToolError("This host does not pass on whole results. Open the card's page instead.");
  const token = result._meta?.["porthole/token"];
  if (token) tokens.set(getTokenKey(data as T & CardData), token);
  return data;
}
