# Cores up to Skylake, and the registers that most Intel CPUs have.

# Any core with CPUID leaf 0xA, which cuts the counters and their width to what is there.
intel-architectural-core: &core
  pmu: cpu
  scope: cpu
  format: &fields
    event: "config:0-7"
    umask: "config:8-15"
    edge: "config:18"
    inv: "config:23"
    cmask: "config:24-31"
  counters: 8
  fixed:
    - {counter: 0, configs: [0xc0, 0x100]}
    - {counter: 1, configs: [0x3c, 0x200]}
    - {counter: 2, configs: [0x300]}
  free_running: [{config: 0x3c, name: aperf}]
  constraints:      # known cores tie many other events to the first four
    - {events: "0x2e,0x3c,0xc0,0xc4,0xc5", counters: "0-7"}
    - {events: "0x01-0xff", counters: "0-3"}
  registers: {select: [0x186, 1], counter: [0xc1, 1], width: 48, gate: 0x38f}

sandybridge-core: &big-core
  <<: *core
  format: &big-fields
    <<: *fields
    any: "config:21"
    offcore_rsp: "config1:0-63"
    ldlat: "config1:0-15"
  counters: 4
  counters_without_smt: 8
  leaks_with_smt: "0xd0-0xd3"
  constraints:
    - &pending-misses {events: "0x48", umasks: "0x01", counters: "2"}
    - &precise-instructions {events: "0xc0", umasks: "0x01", counters: "1"}
    - &load-latency {events: "0xcd", counters: "3"}
    - {events: "0xa3", umasks: "0x02,0x06", counters: "2"}
    - &low-umasks {events: "0x3c,0x79", umasks: "0x02", counters: "0-3"}
    - {events: "0x9c,0xa3,0xb7,0xbb,0xca,0xd0-0xd4", counters: "0-3"}
  filters:
    - &offcore
      events: "0xb7,0xbb"
      umasks: "0x01"
      bits: 0x3fffff8fff
      choices: [{register: 0x1a6, config: 0x01b7}, {register: 0x1a7, config: 0x01bb}]
    - &latency-threshold {events: "0xcd", umasks: "0x01", bits: 0xffff, choices: [{register: 0x3f6}]}

# Also Ivy Bridge.
haswell-core: &haswell-core
  <<: *big-core
  constraints:
    - *pending-misses
    - *precise-instructions
    - *load-latency
    - {events: "0xa3", umasks: "0x08,0x0c", counters: "2"}
    - *low-umasks
    - {events: "0xb1", umasks: "0x01", counters: "0-3"}
    - {events: "0x9c,0xa0,0xa3,0xb7,0xbb,0xbc,0xc7,0xca,0xd0-0xd4", counters: "0-3"}

broadwell-core:
  <<: *haswell-core
  leaks_with_smt: null

skylake-core:
  <<: *big-core
  leaks_with_smt: null
  format:
    <<: *big-fields
    frontend: "config1:0-23"
  constraints:
    - *precise-instructions
    - {events: "0xa3", umasks: "0x14", counters: "0-3"}
    - {events: "0xb7,0xbb,0xc6,0xcd,0xd0-0xd4", counters: "0-3"}
  filters:
    - *offcore
    - *latency-threshold
    - {events: "0xc6", umasks: "0x01", bits: 0x7fff17, choices: [{register: 0x3f7}]}

# Which domains exist differs from part to part.
intel-energy:
  pmu: power
  scope: socket
  readings:
    energy-pkg: &package {register: 0x611, bits: "0-31", energy_unit: 0x606}
    energy-cores: {register: 0x639, bits: "0-31", energy_unit: 0x606}
    energy-gpu: {register: 0x641, bits: "0-31", energy_unit: 0x606}
    energy-ram: {register: 0x619, bits: "0-31", energy_unit: 0x606}
    energy-psys: {register: 0x64d, bits: "0-31", energy_unit: 0x606}

# For CPUs whose other meters Linux's perf driver does not describe.
intel-package-energy:
  pmu: power
  scope: socket
  readings:
    energy-pkg: *package

# Servers from Haswell to Ice Lake count DRAM in 2^-16 J, whatever the unit register says.
intel-server-energy: &server-energy
  pmu: power
  scope: socket
  readings:
    energy-pkg: *package
    energy-ram: {register: 0x619, bits: "0-31", scale: 1.52587890625e-5}

# Cascade Lake-AP has two dies in a package, each with its own meters.
skylake-sp-energy:
  <<: *server-energy
  scope: die

# The sensor gives degrees below a limit.
intel-thermal:
  pmu: thermal
  scope: socket
  readings:
    limit: {register: 0x1a2, bits: "16-23", gauge: true}
    margin: {register: 0x1b1, bits: "16-22", gauge: true}
    throttling: {register: 0x1b1, bits: "0", gauge: true}
    power-limiting: {register: 0x1b1, bits: "10", gauge: true}

# Residencies tick at the rate of the time-stamp counter.
intel-core-idle:
  pmu: cstate_core
  scope: core
  readings:
    c3-residency: {register: 0x3fc}
    c6-residency: {register: 0x3fd}
    c7-residency: {register: 0x3fe}

intel-package-idle:
  pmu: cstate_pkg
  scope: socket
  readings:
    c2-residency: {register: 0x60d}
    c3-residency: {register: 0x3f8}
    c6-residency: {register: 0x3f9}
    c7-residency: {register: 0x3fa}
    c8-residency: {register: 0x630}
    c9-residency: {register: 0x631}
    c10-residency: {register: 0x632}
