// Vendure has no rate limit of its own. This is NestJS's, which a shop can add as a plugin.

import { APP_GUARD } from "@nestjs/core";
import { ThrottlerGuard, ThrottlerModule } from "@nestjs/throttler";
import { VendurePlugin } from "@vendure/core";

class GraphqlThrottler extends ThrottlerGuard {
  /**
   * A resolver's third argument has the request.
   * @param {Parameters<ThrottlerGuard["canActivate"]>[0]} context
   */
  getRequestResponse(context) {
    return context.getArgByIndex(2);
  }
}

export class RateLimit {}

// For each token and each query or mutation: 300 a minute, and then none for two seconds.
VendurePlugin({
  imports: [
    ThrottlerModule.forRoot({
      throttlers: [{ limit: 300, ttl: 60000, blockDuration: 2000 }],
      getTracker: (request) => request.headers.authorization ?? request.ip,
      skipIf: (context) => !["Query", "Mutation"].includes(context.getArgByIndex(3)?.parentType?.name),
    }),
  ],
  providers: [{ provide: APP_GUARD, useClass: GraphqlThrottler }],
  compatibility: "^3.7.0",
})(RateLimit);
