import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const order = (n: number) => ({ id: `order-${n}`, total: n / 4, paid: n % 2 === 0, tags: ["tea", "gift"] });

/** A JSON list of as many orders as fit in `bytes`. */
export function orders(bytes: number): string {
  const text = JSON.stringify(Array.from({ length: bytes / 50 + 2 }, (_, n) => order(n)));
  return `${text.slice(0, text.lastIndexOf(",{", bytes - 1))}]`;
}

/** Runs a JSON API on loopback while `use` runs. */
export async function withAPI<T>(reply: (path?: string) => string | Buffer, use: (url: string) => Promise<T>) {
  const server = createServer((request, response) => {
    request.resume().on("end", () => response.setHeader("Content-Type", "application/json").end(reply(request.url)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`).finally(() => server.close());
}
