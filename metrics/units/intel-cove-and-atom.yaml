# Cores from Ice Lake on, and the Atoms. None of them counts for a whole core with `any`.

icelake-core: &big-core
  pmu: cpu
  scope: cpu
  format: &big-fields
    <<: &atom-fields
      event: "config:0-7"
      umask: "config:8-15"
      edge: "config:18"
      inv: "config:23"
      cmask: "config:24-31"
      offcore_rsp: "config1:0-63"
      ldlat: "config1:0-15"
    frontend: "config1:0-23"
  counters: 8
  fixed:
    - &instructions {counter: 0, configs: [0xc0, 0x100]}
    - &cycles {counter: 1, configs: [0x3c, 0x200]}
    - &ref-cycles {counter: 2, configs: [0x300]}
    - {counter: 3, configs: [0x400]}
  free_running: &aperf [{config: 0x3c, name: aperf}]
  perf_metrics: true
  constraints:
    - {events: "0xa3", umasks: "0x04,0x10,0x14", counters: "0-7"}
    - {events: "0x03-0x0a,0x1f-0x28,0x32,0x48-0x56,0x60-0x8b", counters: "0-3"}
    - {events: "0xa3,0xa8-0xb0,0xb7-0xbd,0xd0-0xe6,0xef-0xf4", counters: "0-3"}
  filters:
    - events: "0xb7,0xbb"
      umasks: "0x01"
      bits: 0x3fffffbfff
      choices: [{register: 0x1a6, config: 0x01b7}, {register: 0x1a7, config: 0x01bb}]
    - &latency {events: "0xcd", umasks: "0x01", bits: 0xffff, choices: [{register: 0x3f6}]}
    - {events: "0xc6", umasks: "0x01", bits: 0x7fff17, choices: &frontend [{register: 0x3f7}]}
  registers: &registers {select: [0x186, 1], counter: [0xc1, 1], width: 48, gate: 0x38f}

golden-cove: &golden-cove
  <<: *big-core
  constraints:
    - {events: "0x2e,0x3c", counters: "0-7"}
    - {events: "0xa3", umasks: "0x04,0x10", counters: "0-7"}
    - &speculation-slots {events: "0xa4", umasks: "0x04,0x08", counters: "0"}
    - {events: "0xcd", umasks: "0x01", counters: "1-7"}
    - {events: "0xcd,0xce", counters: "0"}
    - {events: "0x01-0x8f,0xa3,0xd0-0xdf", counters: "0-3"}
  filters:
    - &offcore
      events: "0x2a,0x2b"
      umasks: "0x01"
      bits: 0x3fffffffff
      choices: [{register: 0x1a6, config: 0x012a}, {register: 0x1a7, config: 0x012b}]
    - *latency
    - {events: "0xc6", umasks: "0x01", bits: 0x7fff1f, choices: *frontend}
    # The register holds one value for all of these, however few of its bits each sets.
    - &unknown-branches {events: "0xad", umasks: "0x40", bits: 0x7fff1f, choices: *frontend}
    - &microcode {events: "0xc2", umasks: "0x04", bits: 0x7fff1f, choices: *frontend}

redwood-cove:
  <<: *golden-cove
  filters:
    - *offcore
    - *latency
    - &frontend-causes {events: "0xc6", umasks: "0x02", bits: 0x7fff1f, choices: *frontend}
    - &frontend-delays {events: "0xc6", umasks: "0x03", bits: 0x7fff1f, choices: *frontend}
    - *unknown-branches
    - *microcode

# Also Cougar Cove.
lion-cove: &lion-cove
  <<: *big-core
  format:
    <<: *big-fields
    umask: "config:8-15,40-47"
    eq: "config:36"
  counters: 10
  constraints:
    - *speculation-slots
    - {events: "0xa4", umasks: "0x10", counters: "3"}
    - {events: "0xb1", umasks: "0x01", counters: "3"}
    - {events: "0x48,0x75", counters: "2"}
    - {events: "0xa3", umasks: "0x08,0x0c", counters: "2"}
    - {events: "0xcd", umasks: "0x01", counters: "2-9"}
    - {events: "0xcd", counters: "0-1"}
    - {events: "0xd0", umasks: "0x87", counters: "0-9"}
    - {events: "0xe0", umasks: "0x00", counters: "0-3"}
    - {events: "0x20,0x2a,0x2b,0xd0-0xdf", counters: "0-3"}
  filters:
    - {<<: *offcore, bits: 0xfffffffffff}
    - *latency
    - *frontend-causes
    - *frontend-delays
    - *unknown-branches
    - *microcode

goldmont-plus-core: &atom
  pmu: cpu
  scope: cpu
  format: *atom-fields
  counters: 4
  fixed: [*instructions, *cycles, *ref-cycles]
  free_running: *aperf
  filters:
    - &atom-offcore
      events: "0xb7"
      umasks: "0x01,0x02"
      bits: 0x360005ffbf
      choices: [{register: 0x1a6, config: 0x01b7}, {register: 0x1a7, config: 0x02b7}]
  registers: *registers

gracemont: &gracemont
  <<: *atom
  counters: 6
  constraints:
    - {events: "0xd0", umasks: "0x05", counters: "0-1"}
  filters:
    - {<<: *atom-offcore, bits: 0x3fffffffff}
    - &atom-latency {events: "0xd0", umasks: "0x05", bits: 0xffff, choices: [{register: 0x3f6}]}

# Also Skymont, whose three more fixed counters only repeat events that the others can count.
crestmont:
  <<: *gracemont
  counters: 8
  filters:
    - {<<: *atom-offcore, bits: 0xff3ffffffffff}
    - *atom-latency

darkmont: &darkmont
  <<: *atom
  format:
    <<: *atom-fields
    umask: "config:8-15,40-47"
    eq: "config:36"
  counters: 8
  filters:
    - {<<: *atom-offcore, bits: 0xff3ffffffffff}
    - *atom-latency

# Nova Lake's cores have new registers for off-core filters, which only perf_event sets.
arctic-wolf:
  <<: *darkmont
  constraints:
    - {events: "0x75,0xb7", umasks: "0x01", counters: "0"}
    - {events: "0x75,0xb7", umasks: "0x02", counters: "1"}
    - {events: "0xb7", umasks: "0x04", counters: "2"}
    - {events: "0xb7", umasks: "0x08", counters: "3"}
    - {events: "0xd3", umasks: "0x21,0x22", counters: "0"}
  filters: [*atom-latency]

coyote-cove:
  <<: *lion-cove
  counters: 8
  constraints:
    - *speculation-slots
    - {events: "0xa4", umasks: "0x10", counters: "3"}
    - {events: "0xb1", umasks: "0x01", counters: "3"}
    - {events: "0xcd", umasks: "0x01", counters: "2-7"}
    - {events: "0xcd", counters: "0-1"}
    - {events: "0xce", counters: "0"}
    - {events: "0x20,0x46-0x48,0x75,0x76,0x79,0xb2,0xd0-0xdf", counters: "0-3"}
  filters:
    - *latency
    - *frontend-causes
    - *frontend-delays
    - *unknown-branches
    - *microcode

tremont:
  <<: *atom
  filters:
    - {<<: *atom-offcore, bits: 0xff0ffffff9fff}
