# yaml-language-server: $schema=../../schemas/interlock.schema.json
backends:
  vendure:
    url: ${{ env.VENDURE_URL }}
    headers:
      Authorization: Bearer ${{ env.VENDURE_TOKEN }}
    outage: 2h
