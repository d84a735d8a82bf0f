// A running server and its views never change. Under `make dev` they do, and dev/page.ts replaces this file.
import type { Server, View } from "./server.ts";

export const useLatestServer = (initial?: Server) => initial;
export const useLatestView = (initial: View) => initial;
