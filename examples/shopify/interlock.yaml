# yaml-language-server: $schema=../../schemas/interlock.schema.json
backends:
  shopify:
    url: ${{ env.SHOPIFY_URL }}/admin/api/2026-10
    headers:
      X-Shopify-Access-Token: ${{ env.SHOPIFY_TOKEN }}
    rate: 4/s
    outage: 2h
