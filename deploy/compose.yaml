# Two nodes on one PostgreSQL. docs/postgres.md explains it.
#   POSTGRES_PASSWORD=… PROJECT=/path/to/project docker compose -f deploy/compose.yaml up --build
name: interlock

x-node: &node
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    # No TLS only because this network does not leave the machine.
    INTERLOCK_STORE: postgres://interlock@database/interlock?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
  # The variables that interlock.yaml names.
  env_file:
    - path: .env
      required: false
  volumes:
    - ${PROJECT:?name the project's folder}:/project:ro
    - archive:/archive
  depends_on:
    database:
      condition: service_healthy
  # Time to hear out the writes in flight.
  stop_grace_period: 2m
  restart: unless-stopped

services:
  node-1:
    <<: *node
    ports: ["127.0.0.1:7410:7410"]
  node-2:
    <<: *node
    ports: ["127.0.0.1:7412:7410"]
  database:
    image: postgres:15-bookworm
    environment:
      POSTGRES_USER: interlock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets the database up listens on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, interlock]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  archive:
  database:
