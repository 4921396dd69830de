# yaml-language-server: $schema=../../../schemas/workflow.schema.json
name: restock-line
version: 1.0.0
description: Return one line of a held order to stock.
child_only: true

input:
  order_id: { type: string }
  sku: { type: string }
  quantity: { type: integer, minimum: 1 }

steps:
  - id: put
    call: stock.put_back
    with: ${{ input }}

output:
  units: ${{ input.quantity }}
