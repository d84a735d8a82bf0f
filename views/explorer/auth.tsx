import { Segmented } from "../shared/components.tsx";
import { decodeBasic, encodeBasic, getHeaderValue, withHeader } from "./encoding.ts";
import { Field } from "./fields.tsx";
import type { Editor } from "./form.ts";

const schemes = [
  { value: "", label: "None" },
  { value: "basic", label: "Basic" },
  { value: "bearer", label: "Bearer" },
];

/** Another way to write the Authorization header. */
export function AuthEditor({ editor: { form, change }, connection }: { editor: Editor; connection?: string }) {
  const [, word = "", token = ""] = getHeaderValue(form.headers, "Authorization").match(/^(\S*) ?(.*)/) ?? [];
  const scheme = word.toLowerCase();
  const set = (value?: string) => change({ headers: withHeader(form.headers, "Authorization", value) });
  function choose(next: string) {
    if (next !== scheme) set({ basic: "Basic ", bearer: "Bearer " }[next]);
  }
  const login = decodeBasic(token);
  const [user = "", password = ""] = login ?? [];
  const setBasic = (user: string, password: string) => set(`Basic ${encodeBasic(user, password)}`);
  return (
    <div class="rows">
      <div class="rows-head">
        <h3 class="grow">Auth</h3>
        <Segmented label="Auth" options={schemes} value={scheme} onChange={choose} />
      </div>
      {!scheme && connection && (
        <p class="soft small">Any secret of the connection {connection} is added as the request is sent.</p>
      )}
      {scheme === "bearer" && (
        <Field label="Token" hint="Token" value={token} onChange={(token) => set(`Bearer ${token}`)} />
      )}
      {scheme === "basic" && (
        <div class="login">
          <input
            class="input mono"
            aria-label="User"
            placeholder="User"
            autocapitalize="off"
            value={user}
            onInput={(event) => setBasic(event.currentTarget.value, password)}
          />
          <input
            class="input mono"
            type="password"
            aria-label="Password"
            placeholder="Password"
            autocomplete="off"
            value={password}
            onInput={(event) => setBasic(user, event.currentTarget.value)}
          />
        </div>
      )}
      {scheme === "basic" && !login && <p class="soft small">A stored login will be sent. Type both to replace it.</p>}
    </div>
  );
}
