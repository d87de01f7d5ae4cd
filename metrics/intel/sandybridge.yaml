title: Intel Sandy Bridge
cpus:
  - {vendor: intel, family: 6, models: "0x2a"}
cores: {all: sandybridge-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        sandybridge-cbox, sandybridge-arb, sandybridge-clock, kernel-client-imc]
include:
  all: [sandybridge-to-skylake, core-events/sandybridge, core-events/sandybridge-client,
        core-events/sandybridge-to-broadwell, core-events/sandybridge-to-ivybridge,
        dram/sandybridge-client, flops/avx, flops/executed, flops/execution-events, flops/views,
        uncore/arb, uncore/client-slices, uncore/client-snoop-events, uncore/clock, uncore/slices,
        level2/mispredicts, level2/sandybridge-to-broadwell, level2/sandybridge]
tables:
  cpu: intel/SNB/events/sandybridge_core.json
  uncore_cbox: intel/SNB/events/sandybridge_uncore.json
  uncore_arb: intel/SNB/events/sandybridge_uncore.json
libpfm4: {all: snb}
checked: The encodings were checked against Intel's tables. The registers have run on an emulator.
demo: {cores: 4, threads: 2}
