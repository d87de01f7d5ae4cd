# Units outside the cores, up to Skylake. All are by socket: a server in cluster-on-die mode
# shows two L3 domains, but has one set of boxes.

# Clients. Ivy Bridge and Broadwell have the same boxes, but use them through perf_event only.
kernel-client-cbox: &client-cbox
  pmu: uncore_cbox
  scope: socket
  boxed: true
  format: &client-fields
    event: "config:0-7"
    umask: "config:8-15"
    edge: "config:18"
    inv: "config:23"
    cmask: "config:24-28"
  counters: 2

kernel-client-arb: &arb
  pmu: uncore_arb
  scope: socket
  format: *client-fields
  counters: 2
  constraints:
    - {events: "0x80,0x83", counters: "0"}

kernel-client-clock: &clock
  pmu: uncore_clock
  kernel: uncore_cbox_0
  scope: socket
  format: {event: "config:0-7"}
  counters: 1

kernel-client-imc:
  pmu: uncore_imc
  scope: socket
  format: {event: "config:0-7"}
  counters: 5

# Sandy Bridge and Haswell.
sandybridge-cbox:
  <<: *client-cbox
  registers:
    <<: &cbox-registers {select: [0x700, 1], counter: [0x706, 1], width: 44}
    boxes:
      offsets: [0, 0x10, 0x20, 0x30]
      count: &slices {register: 0x396, bits: "0-3", minus: 1}
    setup: &sandybridge-enable [{register: 0x391, mask: 0x20000000, value: 0x20000000}]

sandybridge-arb:
  <<: *arb
  registers:
    <<: &arb-registers {select: [0x3b2, 1], counter: [0x3b0, 1], width: 44}
    setup: *sandybridge-enable

# Sources give the clocks 44 or 48 bits. Differences modulo 2^44 suit both.
sandybridge-clock:
  <<: *clock
  registers:
    <<: &clock-registers {select: [0x394, 1], counter: [0x395, 1], width: 44, clock: true}
    setup: *sandybridge-enable

skylake-cbox:
  <<: *client-cbox
  registers:
    <<: *cbox-registers
    boxes:
      offsets: [0, 0x10, 0x20, 0x30, 0x40, 0x50, 0x60, 0x870]     # the eighth is off the stride
      count: *slices
    setup: &skylake-enable [{register: 0xe01, mask: 0x20000000, value: 0x20000000}]

skylake-arb:
  <<: *arb
  registers:
    <<: *arb-registers
    setup: *skylake-enable

skylake-clock:
  <<: *clock
  registers:
    <<: *clock-registers
    setup: *skylake-enable

# Servers. Each setup clears the box's freeze bit.
sandybridge-ep-cbox:
  pmu: uncore_cbox
  scope: socket
  boxed: true
  format:
    <<: &server-fields
      event: "config:0-7"
      umask: "config:8-15"
      edge: "config:18"
      inv: "config:23"
      thresh: "config:24-31"
    filter_nid: "config1:10-17"
    filter_state: "config1:18-22"
    filter_opc: "config1:23-31"
  counters: 4
  constraints:
    - {events: "0x01,0x11,0x36,0x3b", counters: "0"}
    - {events: "0x1f", counters: "1-3"}
    - {events: "0x1b-0x1e", counters: "2-3"}
    - {events: "0x02-0x07,0x09,0x12-0x14,0x21,0x23,0x31-0x35,0x37-0x39", counters: "0-1"}
  filters:
    - {events: "0x34", umasks: "0x40-0x4f", bits: 0x7ffc00, choices: &filter [{register: 0xd14}]}
    - {events: "0x34", umasks: "0x00-0x3f", bits: 0x7c0000, choices: *filter}
    - {events: "0x35,0x36", umasks: "0x01,0x03", bits: 0xff800000, choices: *filter}
    - {events: "0x35,0x36", umasks: "0x41,0x43", bits: 0xff83fc00, choices: *filter}
    - {events: "0x35-0x37", umasks: "0x40,0x42,0x44-0x5f", bits: 0x3fc00, choices: *filter}
  registers:
    select: [0xd10, 1]
    counter: [0xd16, 1]
    width: 44
    boxes: {offsets: [0, 0x20, 0x40, 0x60, 0x80, 0xa0, 0xc0, 0xe0]}
    setup: [{register: 0xd04, mask: 0x100, value: 0, per_box: true}]

sandybridge-ep-pcu:
  pmu: uncore_pcu
  scope: socket
  format:
    event: "config:0-7,21"
    occ_sel: "config:14-15"
    edge: "config:18"
    inv: "config:23"
    thresh: "config:24-28"
    occ_invert: "config:30"
    occ_edge: "config:31"
    filter_band0: "config1:0-7"
    filter_band1: "config1:8-15"
    filter_band2: "config1:16-23"
    filter_band3: "config1:24-31"
  counters: 4
  kernel_drops: 0x200000
  filters:
    - {events: "0x0b", bits: 0xff, choices: &bands [{register: 0xc34}]}
    - {events: "0x0c", bits: 0xff00, choices: *bands}
    - {events: "0x0d", bits: 0xff0000, choices: *bands}
    - {events: "0x0e", bits: 0xff000000, choices: *bands}
  registers:
    select: [0xc30, 1]
    counter: [0xc36, 1]
    width: 48
    setup: [{register: 0xc24, mask: 0x100, value: 0}]

sandybridge-ep-clock:
  <<: *clock
  kernel: uncore_ubox
  registers: {select: [0xc08, 1], counter: [0xc09, 1], width: 44, clock: true}

haswell-ep-cbox:
  pmu: uncore_cbox
  scope: socket
  boxed: true
  format:
    <<: *server-fields
    filter_state: "config1:17-23"
    filter_opc: "config1:52-60"
    filter_nc: "config1:62"
    filter_isoc: "config1:63"
  counters: 4
  constraints:
    - {events: "0x01,0x09,0x11,0x36,0x3b,0x3e", counters: "0"}
    - {events: "0x38", counters: "0-1"}
  filters:
    - {events: "0x34", bits: 0xfe0000, choices: [{register: 0xe05}]}
    - events: "0x35,0x36"
      umasks: "0x01,0x03,0x21,0x23,0x81,0x83"
      bits: 0xdff0000000000000
      shift: 32
      choices: [{register: 0xe06}]
  registers:
    select: [0xe01, 1]
    counter: [0xe08, 1]
    width: 48
    boxes:
      offsets: [0, 0x10, 0x20, 0x30, 0x40, 0x50, 0x60, 0x70, 0x80, 0x90, 0xa0, 0xb0, 0xc0, 0xd0,
                0xe0, 0xf0, 0x100, 0x110]
    setup: [{register: 0xe00, mask: 0x100, value: 0, per_box: true}]

haswell-ep-clock:
  <<: *clock
  kernel: uncore_ubox
  registers: {select: [0x703, 1], counter: [0x704, 1], width: 44, clock: true}

# One box a memory channel, in PCI space.
kernel-server-imc:
  pmu: uncore_imc
  scope: socket
  boxed: true
  format: *server-fields
  counters: 4
