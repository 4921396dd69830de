lock_timeout: 90m
backends:
  depot:
    url: https://${{ env.DEPOT_HOST }}/v2
    headers:
      X-Token: Key ${{ env.DEPOT_KEY }}
