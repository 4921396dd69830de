# yaml-language-server: $schema=../../schemas/interlock.schema.json
backends:
  shopify:
    url: ${{ env.SHOPIFY_URL }}/admin/api/2026-10
    oauth2:
      token_url: ${{ env.SHOPIFY_URL }}/admin/oauth/access_token
      client_id: ${{ env.SHOPIFY_CLIENT_ID }}
      client_secret: ${{ env.SHOPIFY_CLIENT_SECRET }}
      client_auth: body
      header: X-Shopify-Access-Token
    rate: 4/s
    outage: 2h
