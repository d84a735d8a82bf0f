import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { getErrorMessage, getResultText, type Server, toolTimeout } from "./server.ts";

declare global {
  interface JSON {
    rawJSON(text: string): unknown;
  }
}

/** A tool call that the host makes as a model would. */
export interface Call {
  tool: Tool;
  input: Record<string, unknown>;
  /** Never rejects: a failure to reach the tool becomes an error result. */
  outcome: Promise<CallToolResult | "cancelled">;
  cancel(): void;
}

/** A JSON reviver that preserves the source of any number that a float would change. */
function preserveNumbers(_key: string, value: unknown, context?: { source: string }): unknown {
  return typeof value === "number" && context && context.source !== String(value)
    ? JSON.rawJSON(context.source)
    : value;
}

function parseArguments(json: string): Record<string, unknown> {
  let input: unknown;
  try {
    input = JSON.parse(json);
  } catch (error) {
    throw new Error(`The arguments are not valid JSON. ${getErrorMessage(error)}`);
  }
  if (typeof input !== "object" || input === null || Array.isArray(input)) {
    throw new Error('The arguments must be a JSON object, such as {"name": "value"}.');
  }
  return { ...input };
}

/** The arguments and tool of a call, and the card in its result. */
export interface SavedCall {
  tool: string;
  input: Call["input"];
  view: string;
  id: string;
}

/** Waits for `call`, and returns what `restoreCall` needs, or undefined if the result has no card. */
export async function saveCall({ tool, input, outcome }: Call): Promise<SavedCall | undefined> {
  const result = await outcome;
  if (result === "cancelled" || result.isError) return undefined;
  const [, view, id] = getResultText(result).match(/\/card\/([^/\s]+)\/([^/\s]+)\s*$/) ?? [];
  return view && id ? { tool: tool.name, input, view, id: decodeURIComponent(id) } : undefined;
}

/** Loads the card of an earlier call by its id. It does not repeat the call, which may have side effects. */
export function restoreCall(server: Server, { tool, input, view, id }: SavedCall): Call {
  return { ...startCall(server, `load_${view}`, JSON.stringify({ id })), tool: findTool(server, tool), input };
}

function findTool(server: Server, name: string): Tool {
  const tool = server.tools.find((candidate) => candidate.name === name);
  if (!tool) throw new Error(`This server has no tool named ${name}.`);
  return tool;
}

/** Starts a call. Throws a user-facing error if there is no such tool or `text` is not a JSON object. */
export function startCall(server: Server, name: string, text: string): Call {
  const tool = findTool(server, name);
  const json = text.trim() || "{}";
  const input = parseArguments(json);
  const controller = new AbortController();
  const outcome = server.client
    .callTool(
      { name, arguments: JSON.parse(json, preserveNumbers) },
      { signal: controller.signal, timeout: toolTimeout },
    )
    .catch((error): CallToolResult | "cancelled" =>
      controller.signal.aborted
        ? "cancelled"
        : { isError: true, content: [{ type: "text", text: getErrorMessage(error) }] },
    );
  return { tool, input, outcome, cancel: () => controller.abort() };
}
