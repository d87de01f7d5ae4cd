title: Intel Haswell
cpus:
  - {vendor: intel, family: 6, models: "0x3c,0x45,0x46"}
cores: {all: haswell-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        sandybridge-cbox, sandybridge-arb, sandybridge-clock, kernel-client-imc]
include:
  all: [haswell-to-skylake, sandybridge-to-skylake, core-events/haswell,
        core-events/haswell-to-broadwell, core-events/ivybridge-to-skylake,
        core-events/move-elimination, core-events/sandybridge-to-broadwell, dram/sandybridge-client,
        uncore/arb, uncore/client-slices, uncore/client-snoop-events, uncore/clock, uncore/slices,
        level2/mispredicts, level2/sandybridge-to-broadwell, level2/haswell,
        core-events/haswell-code-reads]
tables:
  cpu: intel/HSW/events/haswell_core.json
  uncore_cbox: intel/HSW/events/haswell_uncore.json
  uncore_arb: intel/HSW/events/haswell_uncore.json
libpfm4: {all: hsw}
checked: The encodings were checked against Intel's tables. The registers have run on an emulator.
demo: {cores: 4, threads: 2}
