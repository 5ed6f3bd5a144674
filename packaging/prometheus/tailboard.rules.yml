groups:
  - name: tailboard
    rules:
      # One NaN loss reads as diverged until the next point, so the verdict has to hold.
      # A folder keeps its failed runs for good, so the alert ends a day after the last write.
      - alert: TailboardRunDiverged
        expr: >
          tailboard_run_diverged == 1
          unless time() - tailboard_run_last_write_timestamp_seconds > 24 * 3600
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.run }} on {{ $labels.instance }} diverged"
          description: "`tailboard check` says what went wrong first."

      # A traceback may be one that the training goes on from, so this has to hold too.
      - alert: TailboardRunCrashed
        expr: >
          tailboard_run_findings{kind="crashed"} > 0
          unless ignoring (kind) time() - tailboard_run_last_write_timestamp_seconds > 24 * 3600
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.run }} on {{ $labels.instance }} crashed"
          description: "`tailboard check` gives the exception, or the cause of the kill."

      # A note is worth a look while the run can still be stopped. A spike is over when it is noted.
      - alert: TailboardRunNote
        expr: >
          tailboard_run_notes{kind!="spike"} > 0
          and ignoring (kind) tailboard_run_active == 1
        for: 10m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.run }} on {{ $labels.instance }} has the note {{ $labels.kind }}"
          description: "`tailboard check` gives the evidence, and suggests what to try."

      # Only for a run that was seen active, and for an hour. A run that never left step 0 is a
      # record of settings or of one evaluation, not a training.
      - alert: TailboardRunQuiet
        expr: >
          tailboard_run_active == 0
          and max_over_time(tailboard_run_active[1h]) == 1
          and tailboard_run_step > 0
          unless ignoring (kind) tailboard_run_findings{kind="crashed"}
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.run }} on {{ $labels.instance }} went quiet"
          description: "It has finished, hangs or has died: event files do not say which."

      - alert: TailboardDown
        expr: up{job="tailboard"} == 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "tailboard on {{ $labels.instance }} does not answer"
          description: "Its runs raise no alerts until it is back."
