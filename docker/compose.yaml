# A store and its gateway, on this machine's loopback.  Untested: no engine has run this file.
#
#   POSTGRES_PASSWORD=... GATEWAY_PASSWORD=... AGENT_TOKEN=... USER_TOKEN=... \
#       docker compose -f docker/compose.yaml up --build
name: profilex

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

services:
  database:
    build: *build
    environment:
      POSTGRES_DB: profiles
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the superuser}
      GATEWAY_PASSWORD: ${GATEWAY_PASSWORD:?choose a password for the gateway}
    ports:
      - 127.0.0.1:5432:5432
    shm_size: 1gb
    volumes:
      - data:/var/lib/postgresql
      - ./create-store.sql:/docker-entrypoint-initdb.d/create-store.sql:ro

  gateway:
    build: *build
    depends_on: [database]
    user: nobody
    entrypoint: [profilex-gateway]
    command: >-
      --http 0.0.0.0:12800 --grpc 0.0.0.0:11800
      --agent-token-file /run/secrets/agent-token --user-token-file /run/secrets/user-token
    secrets: [agent-token, user-token]
    stop_signal: SIGTERM
    stop_grace_period: 25s
    environment:
      PGHOST: database
      PGDATABASE: profiles
      PGUSER: profilex
      PGPASSWORD: ${GATEWAY_PASSWORD:?choose a password for the gateway}
    # Give it a certificate before opening these to others.
    ports:
      - 127.0.0.1:12800:12800
      - 127.0.0.1:11800:11800

secrets:
  agent-token:
    environment: AGENT_TOKEN
  user-token:
    environment: USER_TOKEN

volumes:
  data:
