title: Intel Broadwell
cpus:
  - {vendor: intel, family: 6, models: "0x3d,0x47", variant: client,
     units: [intel-energy, kernel-client-cbox, kernel-client-arb, kernel-client-clock,
             kernel-client-imc]}
  - {vendor: intel, family: 6, models: "0x4f,0x56", variant: server,
     units: [intel-server-energy, kernel-server-imc]}
cores: {all: broadwell-core}
units: [x86-clocks, intel-thermal, intel-core-idle, intel-package-idle]
include:
  all: [haswell-to-skylake, sandybridge-to-skylake, core-events/broadwell,
        core-events/haswell-to-broadwell, core-events/ivybridge-to-skylake,
        core-events/move-elimination, core-events/sandybridge-to-broadwell, flops/avx,
        flops/execution-events, flops/retired, flops/views, level2/mispredicts,
        level2/sandybridge-to-broadwell, level2/ivybridge-and-broadwell]
  client: [dram/sandybridge-client, uncore/arb, uncore/client-slices, uncore/clock, uncore/slices]
  server: [core-events/broadwell-server, dram/sandybridge-server]
tables:
  cpu: intel/BDW/events/broadwell_core.json
  uncore_cbox: intel/BDW/events/broadwell_uncore.json
  uncore_arb: intel/BDW/events/broadwell_uncore.json
  uncore_imc: libpfm4:bdx_unc_imc0
libpfm4: {all: bdw}
checked: The encodings were checked against Intel's tables for the client parts. It has run only in the demo.
demo: {cores: 4, threads: 2}
