p6-core:
  pmu: cpu
  scope: cpu
  format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23", cmask: "config:24-31"}
  counters: 2
  constraints:
    - {events: "0x10,0x14,0xc1", counters: "0"}
    - {events: "0x11-0x13", counters: "1"}
  registers: {select: [0x186, 1], counter: [0xc1, 1], width: 40, shared_enable: true}
