// Starts a Vendure on loopback, with its database in memory, and writes its address and tokens to .env.
//
//   node start.js [--port 3050] [--orders 3]

import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { parseArgs } from "node:util";

import { bootstrap, LanguageCode, NoopLogger, PaymentMethodHandler, Populator } from "@vendure/core";

import { signIn } from "./admin.js";
import { RateLimit } from "./rate-limit.js";
import { addClerk, addOrders, SETTINGS } from "./seed.js";

process.env.VENDURE_DISABLE_TELEMETRY = "true";

const { values: options } = parseArgs({
  options: { port: { type: "string", default: "3050" }, orders: { type: "string", default: "3" } },
});

/**
 * @param {keyof typeof options} name
 * @param {number} most
 */
function wholeNumber(name, most) {
  if (!/^\d+$/.test(options[name]) || Number(options[name]) > most) {
    console.error(`--${name} must be a whole number from 0 to ${most}`);
    process.exit(2);
  }
  return Number(options[name]);
}

const port = wholeNumber("port", 65535);
// Well under the shop's own rate limit.
const orders = wholeNumber("orders", 100);

/** Stands where a payment provider would, and agrees to everything. */
const card = new PaymentMethodHandler({
  code: "card",
  description: [{ languageCode: LanguageCode.en, value: "Card" }],
  args: {},
  createPayment: (_context, _order, amount) => ({ amount, state: "Settled" }),
  settlePayment: () => ({ success: true }),
  createRefund: () => ({ state: "Settled" }),
});

const password = randomUUID();
const app = await bootstrap({
  apiOptions: { hostname: "127.0.0.1", port, cors: false },
  authOptions: { tokenMethod: ["bearer", "api-key"], superadminCredentials: { identifier: "owner", password } },
  dbConnectionOptions: { type: "sqljs", synchronize: true },
  paymentOptions: { paymentMethodHandlers: [card] },
  plugins: [RateLimit],
  logger: new NoopLogger(),
});
await app.get(Populator).populateInitialData(SETTINGS);

const url = await app.getUrl();
const owner = await signIn(url, "owner", password);
await addOrders(owner.ask, orders);
await addClerk(owner.ask, "interlock", password);
const clerk = await signIn(url, "interlock", password);

const variables = { VENDURE_URL: url, VENDURE_TOKEN: clerk.token, VENDURE_PASSWORD: password };
const lines = Object.entries(variables).map(([name, value]) => `export ${name}=${value}\n`);
await writeFile(new URL(".env", import.meta.url), lines.join(""), { mode: 0o600 });
console.log(`Vendure is ready at ${url}`);
