# Alert rules for `pmctop serve --with cgroup` in its default view. List this file under `rule_files`.
groups:
  - name: pmctop
    rules:
      # The counters' names differ by CPU, but every CPU with an L3 has this metric.
      - record: cgroup:pmctop_l3_misses:rate5m
        expr: >
          sum by (job, instance, label) (
            rate(pmctop_events_total{event="instructions", scope="cgroup"}[5m])
              * ignoring(event) avg_over_time(pmctop_l3_mpki{scope="cgroup"}[5m]) / 1000
          )

      - record: instance:pmctop_ipc:rate10m
        expr: >
          sum by (job, instance) (rate(pmctop_events_total{event="instructions", scope="machine"}[10m]))
            / sum by (job, instance) (rate(pmctop_events_total{event="cycles", scope="machine"}[10m]))

      # 50 million misses a second are 3.2 GB/s. A container that has its host to itself is nobody's neighbour.
      - alert: NoisyNeighbour
        expr: >
          (cgroup:pmctop_l3_misses:rate5m > 5e7)
            / on(job, instance) group_left sum by (job, instance) (cgroup:pmctop_l3_misses:rate5m) > 0.7
          and on(job, instance)
            count by (job, instance) (rate(pmctop_events_total{event="task_clock", scope="cgroup"}[5m]) > 2.5e8) > 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.label }} has {{ $value | humanizePercentage }} of the L3 misses on {{ $labels.instance }}"
          description: Run `sudo pmctop --view neighbours` there to see whom it slows.

      - alert: IpcHasFallen
        expr: >
          instance:pmctop_ipc:rate10m / avg_over_time(instance:pmctop_ipc:rate10m[6h] offset 30m) < 0.7
          and on(job, instance) avg_over_time(pmctop_busy_ratio{scope="machine"}[10m]) > 0.3
        for: 15m
        labels:
          severity: info
        annotations:
          summary: "The IPC of {{ $labels.instance }} is {{ $value | humanizePercentage }} of what it was"
          description: The host is busy, and gets less done in each cycle than in the last six hours.

      - alert: PmctopCountersLost
        expr: >
          count by (job, instance, reason) (
            pmctop_doubt{scope="machine", reason=~"stolen|not_kept|unreadable|stuck|held|never_ran"}
          )
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "pmctop on {{ $labels.instance }} has lost counters: {{ $labels.reason }}"
          description: Run `sudo pmctop stat -n 1` there for the cause.

      # Raise the limit if pmctop's interval is over a minute.
      - alert: PmctopHasStalled
        expr: timestamp(pmctop_last_sample_timestamp_seconds) - pmctop_last_sample_timestamp_seconds > 120
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "pmctop on {{ $labels.instance }} answers, but takes no samples"

      - alert: PmctopControlLeftChanged
        expr: pmctop_control
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.control }} is {{ $labels.value }} on CPU {{ $labels.cpus }} of {{ $labels.instance }}"
          description: If no experiment is running, `sudo pmctop controls restore` puts it back.
