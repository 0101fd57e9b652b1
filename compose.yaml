# The dashboard, workers and PostgreSQL on one machine. See docs/deployment.md.
name: tillproof

x-environment: &environment
  TILLPROOF_DATABASE_URL: postgresql://tillproof:${POSTGRES_PASSWORD:?Make one with openssl rand -hex 24}@database/tillproof

x-tillproof: &tillproof
  build: .
  restart: unless-stopped
  depends_on:
    database:
      condition: service_healthy
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - state:/var/lib/tillproof
    - type: bind
      source: ${TILLPROOF_SHOPS:?Name the folder that holds your shops}
      target: /shops
      bind:
        create_host_path: false # Docker would make it as root, where no set-up can write.

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: tillproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Make one with openssl rand -hex 24}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that first fills the volume answers on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=tillproof]
      interval: 3s
      retries: 20

  dashboard:
    <<: *tillproof
    command: [serve, --host, 0.0.0.0, --port, "8780", --no-worker]
    environment:
      <<: *environment
      TILLPROOF_TOKEN: ${TILLPROOF_TOKEN:?Make one with openssl rand -hex 24}
    ports:
      - 127.0.0.1:${TILLPROOF_PORT:-8780}:8780

  worker:
    <<: *tillproof
    command: [worker]
    environment: *environment
    stop_grace_period: 30s
    healthcheck:
      disable: true # The image's check asks the dashboard, and a worker serves nothing.

volumes:
  database:
  state:
