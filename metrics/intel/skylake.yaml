title: Intel Skylake to Comet Lake
cpus:
  - {vendor: intel, family: 6, models: "0x5e,0x4e,0x8e,0x9e,0xa6", units: [skylake-cbox]}
  # These have up to ten L3 slices, of which only eight can be counted.
  - {vendor: intel, family: 6, models: "0xa5"}
cores: {all: skylake-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        skylake-arb, skylake-clock, kernel-client-imc]
include:
  all: [haswell-to-skylake, sandybridge-to-skylake, skylake, core-events/ivybridge-to-skylake,
        core-events/skylake-client, dram/sandybridge-client, flops/avx, flops/execution-events,
        flops/retired, flops/views, uncore/arb, uncore/client-slices, uncore/clock, uncore/slices,
        level2/mispredicts, level2/skylake-to-tigerlake, level2/skylake]
tables:
  cpu: intel/SKL/events/skylake_core.json
  uncore_cbox: intel/SKL/events/skylake_uncore.json
  uncore_arb: intel/SKL/events/skylake_uncore.json
libpfm4: {all: skl}
checked: The encodings were checked against Intel's tables. The registers have run on an emulator.
demo: {cores: 4, threads: 2}
