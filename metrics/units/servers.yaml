# The links between sockets, the I/O and the home agents of servers. Only perf_event reaches them.

skylake-sp-upi: &skylake-sp-upi
  pmu: uncore_upi
  scope: socket
  boxed: true
  labels: other_end
  format: {event: "config:0-7", umask: "config:8-15,32-43,45-55", edge: "config:18", inv: "config:23",
           thresh: "config:24-31"}
  counters: 4

icelake-sp-upi:
  <<: *skylake-sp-upi
  format: {event: "config:0-7", umask: "config:8-15,32-55", edge: "config:18", inv: "config:23",
           thresh: "config:24-31"}

skylake-sp-iio: &skylake-sp-iio
  pmu: uncore_iio
  scope: socket
  boxed: true
  labels: root_bus
  format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23",
           thresh: "config:24-35", ch_mask: "config:36-43", fc_mask: "config:44-46"}
  counters: 4
  constraints:
    - {events: "0x83", counters: "0-1"}
    - {events: "0x88,0x95,0xc0,0xc5,0xd4,0xd5", counters: "2-3"}

icelake-sp-iio:
  <<: *skylake-sp-iio
  format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23",
           thresh: "config:24-35", ch_mask: "config:36-47", fc_mask: "config:48-50"}
  constraints:
    - {events: "0x02,0x03,0x83", counters: "0-1"}
    - {events: "0x88,0xc0,0xc5,0xd5", counters: "2-3"}

# All home agents of a socket as one. Addresses are spread evenly over them, so a row for each would say nothing.
skylake-sp-homes: &skylake-sp-homes
  pmu: uncore_cha_all
  kernel: uncore_cha
  scope: socket
  format: {event: "config:0-7", umask: "config:8-15", filter1: "config1:32-63"}
  counters: 4
  constraints: [{events: "0x11,0x36", counters: "0"}]

icelake-sp-homes:
  <<: *skylake-sp-homes
  format: {event: "config:0-7", umask: "config:8-15,32-57"}

# AMD's fabric has one set of counters, and the upper bits of an event choose one of its ports.
zen3-xgmi:
  pmu: amd_xgmi
  kernel: amd_df
  scope: socket
  boxed: true
  ports: {count: 4, event_step: 0x40}
  format: {event: "config:0-7,32-35,59-60", umask: "config:8-15"}
  counters: 4

zen4-xgmi: &zen4-xgmi
  pmu: amd_xgmi
  kernel: amd_df
  scope: socket
  boxed: true
  ports: {count: 8, event_step: 0x40}
  format: {event: "config:0-7,32-37", umask: "config:8-15,24-27"}
  counters: 16

zen5-xgmi:
  <<: *zen4-xgmi
  ports: {count: 6, event_step: 0x40}

zen4-io-roots:
  <<: *zen4-xgmi
  pmu: amd_io
  ports: {count: 4, event_step: 0x40}

zen5-io-roots:
  <<: *zen4-xgmi
  pmu: amd_io
