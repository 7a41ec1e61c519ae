# Prometheus alert rules for the metrics of JVET_REPORT=FILE.prom.
groups:
  - name: jvet
    rules:
      - record: jvet:live
        expr: jvet_running == 1 and time() - jvet_report_timestamp_seconds < 90
      - alert: JvmFinding
        expr: jvet_findings{severity!="info"} > 0 and on (host, report) jvet:live
        for: 5m
        annotations:
          summary: "{{ $labels.host }}: {{ $labels.rule }}; run jvet status"
      - alert: JvmOomKilled
        expr: jvet_oom_killed == 1 and time() - jvet_report_timestamp_seconds < 3600
        annotations:
          summary: "{{ $labels.host }}: the kernel OOM-killed the JVM"
      - alert: JvmGcOverhead
        expr: rate(jvet_gc_pause_seconds_total[5m]) > 0.1
        for: 10m
        annotations:
          summary: "{{ $labels.host }}: GC pauses take {{ $value | humanizePercentage }} of the time"
      - alert: JvmThreadsNearLimit
        expr: jvet_threads / jvet_pids_max > 0.8 and on (host, report) jvet:live
        annotations:
          summary: "{{ $labels.host }}: threads are at {{ $value | humanizePercentage }} of pids.max"
