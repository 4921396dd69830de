# yaml-language-server: $schema=../../schemas/interlock.schema.json
backends:
  retail:
    url: ${{ env.RETAIL_URL }}
