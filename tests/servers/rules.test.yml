# For `promtool test rules`. Time starts at 0, and a series has a value for each interval.

rule_files:
  - ../../packaging/prometheus/tailboard.rules.yml

evaluation_interval: 30s

tests:
  - name: a divergence fires once it has held, and a blip never does
    interval: 30s
    input_series:
      - series: tailboard_run_diverged{instance="a", run="bad"}
        values: 0 0 1 1 1 1 0
      - series: tailboard_run_diverged{instance="a", run="blips"}
        values: 0 1 0 1 1 0 0
      - series: tailboard_run_diverged{instance="b", run="bad"}
        values: 0x6
    alert_rule_test:
      - { alertname: TailboardRunDiverged, eval_time: 1m30s, exp_alerts: [] }
      - alertname: TailboardRunDiverged
        eval_time: 2m
        exp_alerts: &diverged
          - exp_labels: { instance: a, run: bad, severity: critical }
            exp_annotations:
              summary: bad on a diverged
              description: "`tailboard check` says what went wrong first."
      - { alertname: TailboardRunDiverged, eval_time: 3m, exp_alerts: [] }

  - name: a divergence ends a day after the last write
    interval: 1m
    input_series:
      - series: tailboard_run_diverged{instance="a", run="bad"}
        values: 1x1500
      - series: tailboard_run_last_write_timestamp_seconds{instance="a", run="bad"}
        values: 0x1500
    alert_rule_test:
      - { alertname: TailboardRunDiverged, eval_time: 23h, exp_alerts: *diverged }
      - { alertname: TailboardRunDiverged, eval_time: 24h1m, exp_alerts: [] }

  - name: a note fires once it has held, while its run is active, unless it is a spike
    interval: 1m
    input_series:
      - series: tailboard_run_notes{instance="a", run="live", kind="overfit"}
        values: 1x30
      - series: tailboard_run_notes{instance="a", run="live", kind="spike"}
        values: 1x30
      - series: tailboard_run_active{instance="a", run="live"}
        values: 1x19 0x10
      - series: tailboard_run_notes{instance="a", run="old", kind="overfit"}
        values: 1x30
      - series: tailboard_run_active{instance="a", run="old"}
        values: 0x30
    alert_rule_test:
      - { alertname: TailboardRunNote, eval_time: 9m, exp_alerts: [] }
      - alertname: TailboardRunNote
        eval_time: 10m
        exp_alerts:
          - exp_labels: { instance: a, run: live, kind: overfit, severity: info }
            exp_annotations:
              summary: live on a has the note overfit
              description: "`tailboard check` gives the evidence, and suggests what to try."
      - { alertname: TailboardRunNote, eval_time: 21m, exp_alerts: [] }

  - name: only a training that was seen active goes quiet
    interval: 1m
    input_series:
      - series: tailboard_run_active{instance="a", run="stops"}
        values: 1x9 0x80
      - series: tailboard_run_step{instance="a", run="stops"}
        values: 500x90
      - series: tailboard_run_active{instance="a", run="old"}
        values: 0x90
      - series: tailboard_run_step{instance="a", run="old"}
        values: 500x90
      - series: tailboard_run_active{instance="a", run="settings"}
        values: 1x9 0x80
      - series: tailboard_run_step{instance="a", run="settings"}
        values: 0x90
    alert_rule_test:
      - { alertname: TailboardRunQuiet, eval_time: 9m, exp_alerts: [] }
      - alertname: TailboardRunQuiet
        eval_time: 10m
        exp_alerts:
          - exp_labels: { instance: a, run: stops, severity: warning }
            exp_annotations:
              summary: stops on a went quiet
              description: "It has finished, hangs or has died: event files do not say which."
      - { alertname: TailboardRunQuiet, eval_time: 75m, exp_alerts: [] }

  - name: a tailboard is down after two minutes, so a restart passes
    interval: 1m
    input_series:
      - series: up{job="tailboard", instance="a"}
        values: 1 0 0 0
      - series: up{job="tailboard", instance="restarts"}
        values: 1 1 0 1
      - series: up{job="node", instance="a"}
        values: 0 0 0 0
    alert_rule_test:
      - { alertname: TailboardDown, eval_time: 2m, exp_alerts: [] }
      - alertname: TailboardDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { job: tailboard, instance: a, severity: warning }
            exp_annotations:
              summary: tailboard on a does not answer
              description: Its runs raise no alerts until it is back.
