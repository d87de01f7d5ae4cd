# Units outside the cores, from Ice Lake on.

alderlake-cbox:
  pmu: uncore_cbox
  scope: socket
  boxed: true
  format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23",
           threshold: "config:24-29"}
  counters: 2
  registers:
    select: [0x2000, 1]
    counter: [0x2002, 1]
    width: 44
    boxes:
      offsets: [0, 0x08, 0x10, 0x18, 0x20, 0x28, 0x30, 0x38, 0x40, 0x48, 0x50, 0x58]
      count: {register: 0x396, bits: "0-3", minus: 0}
    setup: [{register: 0x2ff0, mask: 0x20000000, value: 0x20000000}]

# The memory controllers are memory-mapped, so only perf_event reaches them.
tigerlake-imc:
  pmu: uncore_imc_free_running
  scope: socket
  boxed: true
  format: {event: "config:0-7", umask: "config:8-15"}
  counters: 3

meteorlake-imc:
  pmu: uncore_imc
  scope: socket
  boxed: true
  format: {event: "config:0-7", chmask: "config:8-11", edge: "config:18"}
  counters: 5

icelake-sp-imc:
  pmu: uncore_imc
  scope: socket
  boxed: true
  format: {event: "config:0-7", umask: "config:8-15", edge: "config:18", inv: "config:23",
           thresh: "config:24-31"}
  counters: 4

# From Sapphire Rapids on, DRAM follows the unit register again, and the platform counts joules.
sapphirerapids-energy:
  pmu: power
  scope: socket
  readings:
    energy-pkg: {register: 0x611, bits: "0-31", energy_unit: 0x606}
    energy-ram: {register: 0x619, bits: "0-31", energy_unit: 0x606}
    energy-psys: {register: 0x64d, bits: "0-31", scale: 1}
