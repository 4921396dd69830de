lock_timeout: 90m
backends:
  depot:
    url: https://${{ env.DEPOT_HOST }}/v2
    headers:
      X-Token: Key ${{ env.DEPOT_KEY }}
versions:
  return: { stable: 2.1.0-beta.1 }
server:
  url: https://desk.example:8443
  max_live_runs: 50
oidc:
  issuer: https://id.example
  client_id: desk
  client_secret: ${{ env.SIGN_IN }}
  scopes: [openid, groups]
  name_claim: sub
  roles_claim: realm.roles
  operate: [lead]
  audit: [auditor]
  admin: [platform]
callbacks:
  ledger:
    url: https://ledger.example/events
    secret: ${{ env.LEDGER }}
    events: [run.in_doubt, run.ended, run.ended]
    workflows: [return]
chat:
  leads:
    kind: dingtalk
    url: https://chat.example/send?access_token=${{ env.ROOM }}
    secret: ${{ env.ROOM_KEY }}
    roles: [lead]
    language: zh
