openapi: 3.1.0
info:
  title: Shop
  version: 1.0.0
  description: The orders of the shop that `interlock shop` serves.
servers:
  - url: http://127.0.0.1:7411
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List all orders.
      responses:
        "200":
          description: The orders.
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Order" } }
  /orders/{order_id}:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    get:
      operationId: getOrder
      summary: Read one order.
      responses:
        "200":
          description: The order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Order" }
        "404": { description: There is no such order. }
  /orders/{order_id}/refunds:
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - $ref: "#/components/parameters/Key"
    post:
      operationId: refundOrder
      summary: Pay back part or all of an order.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [amount]
              properties:
                amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01 }
      responses:
        "200":
          description: It was paid.
          content:
            application/json:
              schema:
                type: object
                required: [refund_id]
                properties:
                  refund_id: { type: string }
        "404": { description: There is no such order. }
  /orders/{order_id}/cancel:
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - $ref: "#/components/parameters/Key"
    post:
      operationId: cancelOrder
      summary: Cancel an order.
      responses:
        "200":
          description: It was cancelled.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status: { type: string }
        "404": { description: There is no such order. }
components:
  parameters:
    OrderId: { name: order_id, in: path, required: true, schema: { type: string } }
    Key:
      name: Idempotency-Key
      in: header
      description: A repeat with the same key gets the first reply, and changes nothing.
      schema: { type: string }
  schemas:
    Order:
      type: object
      required: [id, customer_id, status, paid, refunded]
      properties:
        id: { type: string }
        customer_id: { type: string }
        status: { type: string, enum: [pending, shipped, completed, cancelled] }
        paid: { type: number }
        refunded: { type: number }
