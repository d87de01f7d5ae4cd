# Tests of the alert rules, for `promtool test rules`. Each series has a sample a minute.
rule_files: [../../assets/prometheus-alerts.yml]

tests:
  - name: one container of several has most of many misses
    interval: 1m
    input_series:
      # 80 million misses a second beside 20 million.
      - series: pmctop_events_total{job="p", instance="noisy", scope="cgroup", label="batch", event="instructions"}
        values: 0+120000000000x40
      - series: pmctop_events_total{job="p", instance="noisy", scope="cgroup", label="batch", event="task_clock"}
        values: 0+120000000000x40
      - series: pmctop_l3_mpki{job="p", instance="noisy", scope="cgroup", label="batch"}
        values: 40+0x40
      - series: pmctop_events_total{job="p", instance="noisy", scope="cgroup", label="web", event="instructions"}
        values: 0+240000000000x40
      - series: pmctop_events_total{job="p", instance="noisy", scope="cgroup", label="web", event="task_clock"}
        values: 0+60000000000x40
      - series: pmctop_l3_mpki{job="p", instance="noisy", scope="cgroup", label="web"}
        values: 5+0x40
      # Two with 80 million each.
      - series: pmctop_events_total{job="p", instance="even", scope="cgroup", label="batch", event="instructions"}
        values: 0+120000000000x40
      - series: pmctop_events_total{job="p", instance="even", scope="cgroup", label="batch", event="task_clock"}
        values: 0+120000000000x40
      - series: pmctop_l3_mpki{job="p", instance="even", scope="cgroup", label="batch"}
        values: 40+0x40
      - series: pmctop_events_total{job="p", instance="even", scope="cgroup", label="web", event="instructions"}
        values: 0+120000000000x40
      - series: pmctop_events_total{job="p", instance="even", scope="cgroup", label="web", event="task_clock"}
        values: 0+120000000000x40
      - series: pmctop_l3_mpki{job="p", instance="even", scope="cgroup", label="web"}
        values: 40+0x40
      # Its only neighbour is nearly idle.
      - series: pmctop_events_total{job="p", instance="alone", scope="cgroup", label="batch", event="instructions"}
        values: 0+120000000000x40
      - series: pmctop_events_total{job="p", instance="alone", scope="cgroup", label="batch", event="task_clock"}
        values: 0+120000000000x40
      - series: pmctop_l3_mpki{job="p", instance="alone", scope="cgroup", label="batch"}
        values: 40+0x40
      - series: pmctop_events_total{job="p", instance="alone", scope="cgroup", label="cron", event="instructions"}
        values: 0+600000000x40
      - series: pmctop_events_total{job="p", instance="alone", scope="cgroup", label="cron", event="task_clock"}
        values: 0+600000000x40
      - series: pmctop_l3_mpki{job="p", instance="alone", scope="cgroup", label="cron"}
        values: 1+0x40
      # Most of very few misses.
      - series: pmctop_events_total{job="p", instance="quiet", scope="cgroup", label="batch", event="instructions"}
        values: 0+120000000000x40
      - series: pmctop_events_total{job="p", instance="quiet", scope="cgroup", label="batch", event="task_clock"}
        values: 0+120000000000x40
      - series: pmctop_l3_mpki{job="p", instance="quiet", scope="cgroup", label="batch"}
        values: 4+0x40
      - series: pmctop_events_total{job="p", instance="quiet", scope="cgroup", label="web", event="instructions"}
        values: 0+60000000000x40
      - series: pmctop_events_total{job="p", instance="quiet", scope="cgroup", label="web", event="task_clock"}
        values: 0+60000000000x40
      - series: pmctop_l3_mpki{job="p", instance="quiet", scope="cgroup", label="web"}
        values: 1+0x40
    alert_rule_test:
      - {alertname: NoisyNeighbour, eval_time: 10m}
      - alertname: NoisyNeighbour
        eval_time: 30m
        exp_alerts:
          - exp_labels: {job: p, instance: noisy, label: batch, severity: warning}
            exp_annotations:
              summary: batch has 80% of the L3 misses on noisy
              description: Run `sudo pmctop --view neighbours` there to see whom it slows.

  - name: IPC halves after two hours
    interval: 1m
    input_series:
      - series: pmctop_events_total{job="p", instance="slowed", scope="machine", event="instructions"}
        values: 0+12000x120 1446000+6000x40
      - series: pmctop_events_total{job="p", instance="slowed", scope="machine", event="cycles"}
        values: 0+6000x161
      - series: pmctop_busy_ratio{job="p", instance="slowed", scope="machine"}
        values: 0.8+0x161
      - series: pmctop_events_total{job="p", instance="idle", scope="machine", event="instructions"}
        values: 0+12000x120 1446000+6000x40
      - series: pmctop_events_total{job="p", instance="idle", scope="machine", event="cycles"}
        values: 0+6000x161
      - series: pmctop_busy_ratio{job="p", instance="idle", scope="machine"}
        values: 0.1+0x161
      - series: pmctop_events_total{job="p", instance="steady", scope="machine", event="instructions"}
        values: 0+12000x120 1450800+10800x40
      - series: pmctop_events_total{job="p", instance="steady", scope="machine", event="cycles"}
        values: 0+6000x161
      - series: pmctop_busy_ratio{job="p", instance="steady", scope="machine"}
        values: 0.8+0x161
    alert_rule_test:
      - {alertname: IpcHasFallen, eval_time: 119m}
      - alertname: IpcHasFallen
        eval_time: 149m
        exp_alerts:
          - exp_labels: {job: p, instance: slowed, severity: info}
            exp_annotations:
              summary: The IPC of slowed is 50% of what it was
              description: The host is busy, and gets less done in each cycle than in the last six hours.

  - name: pmctop's own troubles
    interval: 1m
    input_series:
      - series: pmctop_doubt{job="p", instance="robbed", scope="machine", metric="ipc", reason="stolen"}
        values: 1+0x30
      - series: pmctop_doubt{job="p", instance="guest", scope="machine", metric="l3_mpki", reason="filtered"}
        values: 1+0x30
      - series: pmctop_last_sample_timestamp_seconds{job="p", instance="stalled"}
        values: 0+60x10 600+0x20
      - series: pmctop_last_sample_timestamp_seconds{job="p", instance="well"}
        values: 0+60x30
      - series: pmctop_control{job="p", instance="changed", control="l2-stream", value="off", cpus="0-3"}
        values: 1+0x130
    alert_rule_test:
      - alertname: PmctopCountersLost
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: p, instance: robbed, reason: stolen, severity: warning}
            exp_annotations:
              summary: "pmctop on robbed has lost counters: stolen"
              description: Run `sudo pmctop stat -n 1` there for the cause.
      - {alertname: PmctopHasStalled, eval_time: 12m}
      - alertname: PmctopHasStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: p, instance: stalled, severity: warning}
            exp_annotations:
              summary: pmctop on stalled answers, but takes no samples
      - {alertname: PmctopControlLeftChanged, eval_time: 1h}
      - alertname: PmctopControlLeftChanged
        eval_time: 125m
        exp_alerts:
          - exp_labels: {job: p, instance: changed, control: l2-stream, value: "off", cpus: 0-3, severity: warning}
            exp_annotations:
              summary: l2-stream is off on CPU 0-3 of changed
              description: If no experiment is running, `sudo pmctop controls restore` puts it back.
