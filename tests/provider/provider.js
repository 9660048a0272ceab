// A real OpenID Connect provider on loopback. It takes its set-up as one JSON argument, and any password.
// It is oidc-provider 8, because 9 does not run on the Node.js 18 of Debian 12 and Ubuntu 24.04.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import Provider from "oidc-provider";

const { port, certificate, key, client, staff } = JSON.parse(process.argv[2]);
const provider = new Provider(`https://127.0.0.1:${port}`, {
  clients: [client],
  claims: { profile: ["preferred_username", "groups"], email: ["email", "email_verified"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, preferred_username: sub, ...staff[sub] }) }),
});
const tls = { cert: readFileSync(certificate), key: readFileSync(key) };
createServer(tls, provider.callback()).listen(port, "127.0.0.1", () => console.log("listening"));
