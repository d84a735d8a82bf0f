import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { after, beforeEach } from "node:test";
import type { usePorthole } from "./harness.ts";

/** Serves `listener` on loopback for the tests of a file, as the explorer's connection "mock". */
export function useMockAPI(porthole: ReturnType<typeof usePorthole>, listener: RequestListener) {
  const api = { server: createServer(listener), url: "" };
  // Top-level before() hooks run concurrently, so in one of those Porthole may not have started.
  beforeEach(async () => {
    if (api.server.listening) return;
    await once(api.server.listen(0, "127.0.0.1"), "listening");
    api.url = `http://127.0.0.1:${(api.server.address() as AddressInfo).port}`;
    await porthole.cli(["connection", "add", "mock", api.url]);
  });
  after(() => api.server.close());
  return api;
}
