// A company's OpenID provider: oidc-provider, with a sign-in page that takes any address.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
// @ts-expect-error: the package has no types.
import Provider from "oidc-provider";

/** Starts it for the Porthole at `url`. An address is verified unless it begins with "unverified". */
export async function startProvider(url: string) {
  const server = createServer().listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  // Not localhost, so that the browser treats it as another site.
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = { client_id: "porthole", client_secret: "a secret", redirect_uris: [`${url}/signin/callback`] };
  const provider = new Provider(issuer, {
    clients: [{ ...client, grant_types: ["authorization_code", "refresh_token"] }],
    claims: { email: ["email", "email_verified"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
    findAccount: (_: unknown, email: string) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: !email.startsWith("unverified") }),
    }),
  });

  const protocol = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url?.startsWith("/interaction/")) return protocol(request, response);
    if (request.method === "GET") {
      response.setHeader("Content-Type", "text/html");
      return response.end('<form method="post"><input name="account" aria-label="Company account"></form>');
    }
    const accountId = new URLSearchParams(await text(request)).get("account");
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope("openid email offline_access");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  });

  return {
    PORTHOLE_OIDC_ISSUER: issuer,
    PORTHOLE_OIDC_CLIENT_ID: client.client_id,
    PORTHOLE_OIDC_CLIENT_SECRET: client.client_secret,
  };
}
