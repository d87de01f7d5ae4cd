title: Intel Sandy Bridge-E and -EP
cpus:
  - {vendor: intel, family: 6, models: "0x2d"}
cores: {all: sandybridge-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        sandybridge-ep-cbox, sandybridge-ep-pcu, sandybridge-ep-clock, kernel-server-imc]
include:
  all: [sandybridge-ep, sandybridge-to-skylake, core-events/sandybridge,
        core-events/sandybridge-to-broadwell, core-events/sandybridge-to-ivybridge,
        dram/sandybridge-server, flops/avx, flops/executed, flops/execution-events, flops/views,
        uncore/clock, uncore/server-queues, uncore/server-rings, uncore/slices, level2/mispredicts,
        level2/sandybridge-to-broadwell, level2/sandybridge]
tables:
  cpu: intel/JKT/events/Jaketown_core.json
  uncore_cbox: intel/JKT/events/Jaketown_uncore.json
  uncore_pcu: intel/JKT/events/Jaketown_uncore.json
  uncore_imc: intel/JKT/events/Jaketown_uncore.json
libpfm4: {all: snb_ep}
checked: The encodings were checked against Intel's tables. The registers have run on an emulator.
demo: {sockets: 2, cores: 8, threads: 2}
