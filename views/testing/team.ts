// Browser tests in team mode. views/pages/signin.test.ts shows the way.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { type Harness, usePorthole } from "./harness.ts";
import { freePort } from "./server.ts";

/** Everybody's password. */
export const password = "a round window at sea";

/** Somebody on the team. `call` uses their personal token; the rest use a browser in which they are signed in. */
export type Person = ReturnType<Harness["as"]> & { email: string; token: string };

/** Fills in and sends the sign-in form that `page` shows. */
export async function signIn(page: Page, email: string, secret = password): Promise<void> {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(secret);
  await page.getByRole("button", { name: "Sign in" }).click();
}

type Settings = Record<string, string>;

/**
 * `usePorthole` in team mode. Its own `page` is a stranger's. `env` may be a function of the server's URL, for
 * something that must know it before the server starts.
 */
export function useTeam(env: Settings | ((url: string) => Promise<Settings>) = {}) {
  const porthole = usePorthole(async () => {
    const port = await freePort();
    const url = `http://localhost:${port}`;
    return { PORT: `${port}`, PORTHOLE_URL: url, ...(typeof env === "function" ? await env(url) : env) };
  });
  const people = new Map<string, Promise<Person>>();

  async function add(email: string, role: string): Promise<Person> {
    const link = (await porthole.cli(["user", "add", email, "--role", role])).trim();
    const joined = await fetch(link, { method: "POST", body: new URLSearchParams({ password }), redirect: "manual" });
    assert.equal(joined.status, 303, await joined.text());
    const cookies = joined.headers.getSetCookie().map((header) => {
      const [name = "", value = ""] = header.split(/[=;]/);
      return { name, value, url: porthole.url };
    });
    const token = (await porthole.cli(["token", "create", email])).trim();
    return { email, token, ...porthole.as({ token, cookies }) };
  }

  return Object.assign(porthole, {
    /** Adds somebody with a password, or returns them if an earlier test did. */
    person(email: string, role: "member" | "approver" | "admin" = "member"): Promise<Person> {
      const person = people.get(email) ?? add(email, role);
      people.set(email, person);
      return person;
    },
  });
}
