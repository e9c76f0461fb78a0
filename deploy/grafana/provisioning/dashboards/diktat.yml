apiVersion: 1
providers:
  - name: Diktat
    type: file
    options:
      path: /etc/grafana/dashboards
