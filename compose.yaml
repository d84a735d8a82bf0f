# Porthole in team mode, with its Postgres. Settings come from .env; docs/deploy.md has the steps.
name: porthole

services:
  porthole:
    build: .
    restart: unless-stopped
    env_file:
      - path: .env
        required: false
    environment:
      PORTHOLE_URL: ${PORTHOLE_URL:?set it in .env to the public URL, or to http://localhost:3001 for a trial}
      PORTHOLE_SECRET_KEY: ${PORTHOLE_SECRET_KEY:?set it in .env to what `openssl rand -hex 32` prints}
      DATABASE_URL: postgres://porthole@postgres:5432/porthole?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD} # apart from the URL, where it would need escaping
      # The image's own values, whatever .env says.
      PORT: 3001
      PORTHOLE_LISTEN: 0.0.0.0
      PORTHOLE_DATA_DIR: none
    ports:
      - 127.0.0.1:${PORT:-3001}:3001 # for a proxy or tunnel on this machine, which adds TLS
    mem_limit: 512m # Porthole fits its heavy work to this
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    stop_grace_period: 90s # Porthole gives the calls in flight 70 seconds to finish
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: porthole
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env to what `openssl rand -hex 16` prints}
    shm_size: 256mb
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=porthole] # over TCP, which is off during the first set-up
      interval: 2s
      retries: 30

volumes:
  postgres:
