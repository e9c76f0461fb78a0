# The whole stack on one machine, on loopback:
#   POSTGRES_PASSWORD=... GRAFANA_PASSWORD=... docker compose --file deploy/compose/compose.yaml up --build
# The database's password goes in a URL, so make it of letters and digits.
name: diktat

x-replica: &replica
  build:
    context: ../..
    dockerfile: deploy/Dockerfile
  environment:
    DIKTAT_STORE: postgresql://diktat:${POSTGRES_PASSWORD:?choose a password}@postgres/diktat
    DIKTAT_TRUSTED_PROXY: 172.30.51.0/24
    # With no value, Compose passes a variable on only if it is set.
    DIKTAT_ADMIN_TOKEN:
    DIKTAT_API_KEY:
  depends_on:
    postgres:
      condition: service_healthy
  read_only: true
  cap_drop: [ALL]
  ulimits:
    nofile: 65536
  restart: unless-stopped

services:
  postgres:
    # A newer major version cannot open an existing volume without pg_upgrade.
    image: postgres:17
    environment:
      POSTGRES_USER: diktat
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, diktat]
      interval: 2s
      retries: 30
    restart: unless-stopped

  replica-1: *replica
  replica-2: *replica

  nginx:
    image: nginx:1.31
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8451:8451
    # nginx looks its replicas up as it starts, so it starts again when they are made again.
    depends_on:
      replica-1: {condition: service_healthy, restart: true}
      replica-2: {condition: service_healthy, restart: true}
    ulimits:
      nofile: 65536
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.16.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../prometheus/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090
    restart: unless-stopped

  grafana:
    image: grafana/grafana:13.2.3
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password}
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
    ports:
      - 127.0.0.1:3000:3000
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.30.51.0/24

volumes:
  postgres:
  prometheus:
