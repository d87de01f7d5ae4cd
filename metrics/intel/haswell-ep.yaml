title: Intel Haswell-E and -EP
cpus:
  - {vendor: intel, family: 6, models: "0x3f"}
cores: {all: haswell-core}
units: [x86-clocks, intel-server-energy, intel-thermal, intel-core-idle, intel-package-idle,
        haswell-ep-cbox, haswell-ep-clock, kernel-server-imc]
include:
  all: [haswell-to-skylake, sandybridge-to-skylake, core-events/haswell, core-events/haswell-ep,
        core-events/haswell-to-broadwell, core-events/ivybridge-to-skylake,
        core-events/move-elimination, core-events/sandybridge-to-broadwell, dram/sandybridge-server,
        uncore/clock, uncore/server-queues, uncore/server-rings, uncore/slices, level2/mispredicts,
        level2/sandybridge-to-broadwell, level2/haswell,
        core-events/haswell-code-reads]
tables:
  cpu: intel/HSX/events/haswellx_core.json
  uncore_cbox: intel/HSX/events/haswellx_uncore.json
  uncore_imc: intel/HSX/events/haswellx_uncore.json
libpfm4: {all: hsw_ep}
checked: The encodings were checked against Intel's tables. The registers have run on an emulator.
demo: {sockets: 2, cores: 12, threads: 2}
