global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: diktat
    static_configs:
      - targets: ["replica-1:9451", "replica-2:9451"]
