# Muster on PostgreSQL, Redis and Celery. Settings go in a file named .env; see docs/deploying.md.

x-muster: &muster
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    DATABASE_URL: postgresql://muster:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/muster
    REDIS_URL: redis://redis/0
  volumes:
    - files:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *muster
    # With REDIS_URL set, this runs no jobs. Unlike gunicorn, it needs no proxy to keep answers quick.
    command: muster serve --host 0.0.0.0
    ports:
      # For a proxy on this machine, which adds HTTPS.
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      start_period: 1m

  short-jobs:
    <<: *muster
    command: celery -A muster worker -Q short --concurrency 4

  long-jobs:
    <<: *muster
    command: celery -A muster worker -Q long --concurrency 2

  beat:
    <<: *muster
    command: celery -A muster beat

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: muster
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, muster]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    # The job table knows what is owed, so Redis keeps nothing on disk.
    command: [redis-server, --save, ""]

volumes:
  database:
  files:
