# yaml-language-server: $schema=schemas/interlock.schema.json
backends:
  # The built-in shop. docs/workflows.md lists its orders and routes.
  shop:
    url: http://127.0.0.1:7411
