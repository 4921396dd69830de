# yaml-language-server: $schema=../../schemas/interlock.schema.json
backends:
  shop:
    url: ${{ env.BACKENDS_URL }}/shop
    outage: 2h
  warehouse:
    url: ${{ env.BACKENDS_URL }}/warehouse
    oauth2:
      token_url: ${{ env.BACKENDS_URL }}/warehouse/token
      client_id: interlock
      client_secret: ${{ env.WAREHOUSE_SECRET }}
    rate: 20/s
    outage: 2h
  payments:
    url: ${{ env.BACKENDS_URL }}/payments
    oauth2:
      token_url: ${{ env.BACKENDS_URL }}/payments/token
      client_id: interlock
      client_secret: ${{ env.PAYMENTS_SECRET }}
      refresh_token: ${{ env.PAYMENTS_REFRESH_TOKEN }}
    outage: 2h
  wallet:
    url: ${{ env.BACKENDS_URL }}/wallet
    outage: 2h
