# Scrapes a server on this machine: prometheus --config.file deploy/prometheus/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # List every replica. Under this job's name, one that has never answered counts as down too.
  - job_name: diktat
    static_configs:
      - targets: ["127.0.0.1:9451"]
