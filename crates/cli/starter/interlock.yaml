# yaml-language-server: $schema=schemas/interlock.schema.json
backends:
  # The shop that `interlock shop` serves.
  shop:
    url: http://127.0.0.1:7411

  # To reach your own API, add it here and name it as a tool's `backend` in tools.yaml.
  # Values from the environment never reach the journal or a log.
  #
  # orders:
  #   url: https://orders.example.com/v1
  #   headers:
  #     Authorization: Bearer ${{ env.ORDERS_TOKEN }}
