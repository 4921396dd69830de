// A real OpenID provider on loopback. It takes the client's redirect address, and prints its issuer.
// Its defaults keep every claim but `sub` out of the ID token, and insist on PKCE.

import { createPrivateKey, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

/** @type {Record<string, { email: string, email_verified: boolean, roles: string[] }>} */
const ACCOUNTS = {
  finance: { email: "finance@example.com", email_verified: true, roles: ["staff", "finance"] },
  unverified: { email: "unverified@example.com", email_verified: false, roles: ["finance"] },
  visitor: { email: "visitor@example.com", email_verified: true, roles: ["staff"] },
};

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
// Another site than the console's 127.0.0.1, so that SameSite is in play.
const issuer = `http://localhost:${port}`;

// By way of text: Node 20 can deadlock if it collects the job that made a key while exporting that key.
const pair = generateKeyPairSync("rsa", {
  modulusLength: 2048,
  publicKeyEncoding: { type: "spki", format: "pem" },
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
});
const privateKey = createPrivateKey(pair.privateKey);
const provider = new Provider(issuer, {
  clients: [{ client_id: "interlock", client_secret: "a secret: 100% +/=", redirect_uris: process.argv.slice(2) }],
  claims: { email: ["email", "email_verified"], profile: ["roles"] },
  cookies: { keys: [randomUUID()] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId, ...ACCOUNTS[accountId] }) }),
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
});

/**
 * Its sign-in page. The package's own loads fonts from the internet.
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 */
async function interact(request, response) {
  const accountId = new URL(request.url ?? "", issuer).searchParams.get("account");
  if (accountId === null) {
    const buttons = [...Object.keys(ACCOUNTS), "decline"].map((id) => `<button name="account" value="${id}">${id}</button>`);
    response.setHeader("content-type", "text/html");
    response.end(`<link rel="icon" href="data:,"><form>${buttons.join("")}</form>`);
  } else if (accountId === "decline") {
    await provider.interactionFinished(request, response, { error: "access_denied" });
  } else {
    const grant = new provider.Grant({ accountId, clientId: "interlock" });
    grant.addOIDCScope("openid profile email");
    await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
  }
}

const answer = provider.callback();
server.on("request", (request, response) => {
  void (request.url?.startsWith("/interaction/") ? interact : answer)(request, response);
});
console.log(JSON.stringify({ url: issuer }));
