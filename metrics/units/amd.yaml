k7-core:
  pmu: cpu
  scope: cpu
  format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23", cmask: "config:24-31"}
  counters: 4
  registers: {select: [0xc0010000, 1], counter: [0xc0010004, 1], width: 48}

# From family 10h an event has twelve bits.
k10-core: &k10-core
  pmu: cpu
  scope: cpu
  format: {event: "config:0-7,32-35", umask: "config:8-15", edge: "config:18", inv: "config:23", cmask: "config:24-31"}
  counters: 4
  registers: {select: [0xc0010000, 1], counter: [0xc0010004, 1], width: 48}

piledriver-core:
  <<: *k10-core
  counters: 6
  registers: {select: [0xc0010200, 2], counter: [0xc0010201, 2], width: 48}
  # Bits 7:4 of an event name the block that counts it, and each block is wired to some counters.
  # The exceptions come first.
  constraints:
    - {events: "0x000", umasks: "0x00-0x10,0x20,0x30,0x40,0x50,0x60,0x70,0x80,0x90,0xa0,0xb0,0xc0,0xd0,0xe0,0xf0", counters: "3-5"}
    - {events: "0x004", umasks: "0x00-0x02,0x04,0x08,0x10,0x20,0x40,0x80", counters: "3-5"}
    - {events: "0x000,0x003,0x004,0x00b,0x00d,0x02d", counters: "3"}
    - {events: "0x02e", counters: "0,3"}
    - {events: "0x08f,0x187,0x188", counters: "0"}
    - {events: "0x0db-0x0df,0x1d6,0x1d8", counters: "0-5"}
    - {events: "0x000-0x01f,0x100-0x11f,0x1c0", counters: "3-5"}
    - {events: "0x023,0x031,0x043,0x045,0x046,0x054,0x055", counters: "0-2"}
    - {events: "0x060-0x09f,0x0d0-0x0da,0x160-0x19f,0x1d0-0x1df", counters: "0-2"}

# An Opteron package holds two nodes, each with its own northbridge.
piledriver-northbridge:
  pmu: amd_nb
  scope: die
  format: {event: "config:0-7,32-35", umask: "config:8-15"}
  counters: 4
  registers: {select: [0xc0010240, 2], counter: [0xc0010241, 2], width: 48}

# A counter adds at most 15 a cycle, unless the merge event on its neighbour widens it.
# Without that, event 0x5f counts a quarter of the misses in flight, rounded down in each cycle.
zen-core: &zen-core
  <<: *k10-core
  counters: 6
  free_running: [{config: 0x76, name: aperf}, {config: 0xc0, name: irperf}]
  pair: {events: "0x003,0x05f", partner: 0xf000000ff, kernel_misses: "0x05f"}
  registers: {select: [0xc0010200, 2], counter: [0xc0010201, 2], width: 48}

zen4-core:
  <<: *zen-core
  pair: {events: "0x003", partner: 0xf000000ff}
  registers: {select: [0xc0010200, 2], counter: [0xc0010201, 2], width: 48, gate: 0xc0000301}

zen-l3: &zen-l3
  pmu: amd_l3
  scope: l3
  format: {event: "config:0-7", umask: "config:8-15", slicemask: "config:48-51", threadmask: "config:56-63"}
  counters: 6
  defaults:
    - {mask: 0x000f000000000000, value: 0x000f000000000000}
    - {mask: 0xff00000000000000, value: 0xff00000000000000}
  registers: {select: [0xc0010230, 2], counter: [0xc0010231, 2], width: 48}

zen3-l3:
  <<: *zen-l3
  format: {event: "config:0-7", umask: "config:8-15", coreid: "config:42-44", enallslices: "config:46",
           enallcores: "config:47", sliceid: "config:48-50", threadmask: "config:56-57"}
  defaults:
    - {mask: 0x0300000000000000, value: 0x0300c00000000000}

# Each die of a Zen 1 package has a fabric and two memory channels.
zen1-fabric: &zen1-fabric
  pmu: amd_df
  scope: die
  format: {event: "config:0-7,32-35,59-60", umask: "config:8-15"}
  counters: 4
  registers: {select: [0xc0010240, 2], counter: [0xc0010241, 2], width: 48}

# Later packages have one fabric, however many NUMA nodes the firmware makes of it.
zen2-fabric:
  <<: *zen1-fabric
  scope: socket

zen4-fabric:
  pmu: amd_df
  scope: socket
  format: {event: "config:0-7,32-37", umask: "config:8-15,24-27"}
  counters: 16
  registers:
    select: [0xc0010240, 2]
    counter: [0xc0010241, 2]
    width: 48
    count: {leaf: 0x80000022, bits: "10-15"}

zen4-memory-controller:
  pmu: amd_umc
  scope: socket
  boxed: true
  format: {event: "config:0-7", rdwrmask: "config:8-9"}
  counters: 4
  registers:
    select: [0xc0010800, 2]
    counter: [0xc0010801, 2]
    width: 48
    enable: 31
    saturates: true
    boxes: {cpuid: {leaf: 0x80000022, bits: "16-23"}}

# From Zen 4 the energy registers are wider, but their low 32 bits wrap as before.
zen-package-energy:
  pmu: power
  scope: socket
  readings:
    energy-pkg: {register: 0xc001029b, bits: "0-31", energy_unit: 0xc0010299}

zen-core-energy:
  pmu: power_core
  scope: core
  readings:
    energy-core: {register: 0xc001029a, bits: "0-31", energy_unit: 0xc0010299}
