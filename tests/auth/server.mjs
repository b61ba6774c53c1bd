// A real OAuth server on loopback, and an API that accepts its tokens. Prints the issuer's URL.
//
//   node server.mjs FOLDER_WITH_OIDC_PROVIDER
//
// Clients: `app` (secret `app secret+1`, in the body), `basic-app` (the same secret, by Basic) and `public-app`.
// Others may register themselves. Each may redirect to http://127.0.0.1:ANY_PORT/callback.
// Whoever opens the consent page is signed in at once, as the user in the cookie `user`, or else as `ada`.
// An access token is opaque, unless a `resource` is asked for: then it is a JWT with that audience.
// Refresh tokens work once. ACCESS_TOKEN_TTL sets the access tokens' life in seconds.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const library = createRequire(`${process.argv[2]}/`).resolve("oidc-provider");
const { default: Provider } = await import(pathToFileURL(library));

const SCOPES = ["read", "write"];
const USER_GRANTS = ["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"];

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const client = (client_id, token_endpoint_auth_method) => ({
  client_id,
  token_endpoint_auth_method,
  application_type: "native",
  redirect_uris: ["http://127.0.0.1/callback"],
  ...(token_endpoint_auth_method === "none"
    ? { grant_types: USER_GRANTS }
    : { grant_types: [...USER_GRANTS, "client_credentials"], client_secret: "app secret+1" }),
});
const ttl = Number(process.env.ACCESS_TOKEN_TTL ?? 3600);
const provider = new Provider(issuer, {
  clients: [client("app", "client_secret_post"), client("basic-app", "client_secret_basic"), client("public-app", "none")],
  scopes: ["openid", "offline_access", ...SCOPES],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  clockTolerance: 0,
  ttl: { AccessToken: ttl, ClientCredentials: ttl },
  pkce: { required: () => true },
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  expiresWithSession: () => false,
  features: {
    clientCredentials: { enabled: true },
    devInteractions: { enabled: false },
    deviceFlow: { enabled: true },
    registration: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: (_, audience) => ({ audience, scope: SCOPES.join(" "), accessTokenFormat: "jwt" }),
    },
  },
});

async function consent(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = /(?:^|; )user=(\w+)/.exec(request.headers.cookie)?.[1] ?? "ada";
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope ?? "");
  for (const resource of [params.resource ?? []].flat()) grant.addResourceScope(resource, params.scope ?? "");
  const result = accountId === "nobody" ? { error: "access_denied" } : { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

async function whoami(request, response) {
  const value = request.headers.authorization?.replace(/^Bearer /, "") ?? "none";
  const token = (await provider.AccessToken.find(value)) ?? (await provider.ClientCredentials.find(value));
  response.writeHead(token ? 200 : 401, { "content-type": "application/json" });
  response.end(JSON.stringify(token ? { user: token.accountId ?? token.clientId, scope: token.scope } : {}));
}

const routes = { interaction: consent, whoami };
const fallback = provider.callback();
server.on("request", async (request, response) => {
  try {
    await (routes[request.url.split("/")[1]] ?? fallback)(request, response);
  } catch (error) {
    response.writeHead(500).end(String(error));
  }
});
console.log(`issuer ${issuer}`);
