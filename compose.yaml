# One server and two workers on PostgreSQL. See docs/installing.md.
x-shopwren: &shopwren
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    database:
      condition: service_healthy
  environment:
    SHOPWREN_DB: postgres://shopwren@database/shopwren?sslmode=disable
    PGPASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
    SHOPWREN_CONTACT: ${SHOPWREN_CONTACT:?set an email address at which site owners reach you}
    SHOPWREN_PUBLIC_URL: ${SHOPWREN_PUBLIC_URL:-}
    SHOPWREN_OPERATOR_PASSWORD: ${SHOPWREN_OPERATOR_PASSWORD:-}

services:
  server:
    <<: *shopwren
    command: [serve]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["index:/data"]

  worker:
    <<: *shopwren
    command: [work]
    deploy:
      replicas: 2

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: shopwren
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, shopwren]
      interval: 5s

volumes:
  index:
  database:
