# Scrapes tailboards: prometheus --config.file=prometheus.yml
# To add them to a Prometheus that you have, copy rule_files and the job.

global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - tailboard.rules.yml

scrape_configs:
  - job_name: tailboard

    # Each tag of each active run costs Prometheus two series. Verdicts cover every tag regardless.
    # Keep to patterns: an exact name that is not logged yet is a 404, which fails the scrape.
    params:
      tag_glob: ["*[Ll]oss*"]

    # A tailboard on another machine is reached through a tunnel, so `instance` gives it a name.
    static_configs:
      - targets: ["127.0.0.1:6006"]
        labels: { instance: local }
      - targets: ["127.0.0.1:16006"]
        labels: { instance: gpu-1 }
