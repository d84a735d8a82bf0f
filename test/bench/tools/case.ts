// Types and helpers for the apps' benchmark cases.
import { randomUUID } from "node:crypto";
import { makeToolCall, type Send } from "../harness/mcp.ts";
import type { Program } from "../harness/servers.ts";

/** One Porthole, which the apps seed with small or large data. */
export interface Fixture {
  program: Program;
  /** Returns the argument for this fixture's size. */
  bySize<T>(small: T, large: T): T;
  /** Makes a call that is not timed. */
  call<View = object>(tool: string, input?: object): Promise<Reply<View>>;
  sql(script: string): void;
}

interface Reply<View> {
  structuredContent: { id: string };
  _meta: { "porthole/token": string; "porthole/view": View };
}

export interface Case {
  /** What the large input is. Left out where size has no meaning. */
  large?: string;
  /** Makes the arguments of one call, and what it needs, untimed. A write must differ each time. */
  input: object | (() => object | Promise<object>);
  /** A substring or pattern that the result's JSON must contain. */
  expect: string | RegExp;
}

/** Seeds a fixture, and returns a case for each of the app's tools. */
export type Cases = (fixture: Fixture) => Promise<Record<string, Case>>;

export const caller =
  (send: Send): Fixture["call"] =>
  (tool, input) =>
    send(makeToolCall(tool, input));

export const makeUniqueName = () => `n${randomUUID().replaceAll("-", "")}`;

export const times = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));

/** Returns helpers that create a card, and the arguments of a button press. */
export function makeCardHelpers({ call }: Fixture, loader: string) {
  return {
    make: async (tool: string, input?: object) => (await call(tool, input)).structuredContent.id,
    async press(id: string, input?: object) {
      return { id, token: (await call(loader, { id }))._meta["porthole/token"], key: makeUniqueName(), ...input };
    },
  };
}
