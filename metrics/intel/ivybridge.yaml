title: Intel Ivy Bridge
cpus:
  - {vendor: intel, family: 6, models: "0x3a", variant: client,
     units: [kernel-client-cbox, kernel-client-arb, kernel-client-clock, kernel-client-imc]}
  - {vendor: intel, family: 6, models: "0x3e", variant: server, units: [kernel-server-imc]}
cores: {all: haswell-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle]
include:
  all: [sandybridge-to-skylake, core-events/ivybridge, core-events/ivybridge-to-skylake,
        core-events/move-elimination, core-events/sandybridge-to-broadwell,
        core-events/sandybridge-to-ivybridge, flops/avx, flops/executed, flops/execution-events,
        flops/views, level2/mispredicts, level2/sandybridge-to-broadwell,
        level2/ivybridge-and-broadwell]
  client: [dram/sandybridge-client, uncore/arb, uncore/client-slices, uncore/client-snoop-events,
           uncore/clock, uncore/slices]
  server: [core-events/ivybridge-server, dram/sandybridge-server]
tables:
  cpu: intel/IVB/events/ivybridge_core.json
  uncore_cbox: intel/IVB/events/ivybridge_uncore.json
  uncore_arb: intel/IVB/events/ivybridge_uncore.json
  uncore_imc: libpfm4:ivbep_unc_imc0
libpfm4: {all: ivb}
checked: The encodings were checked against Intel's tables for the client parts. It has run only in the demo.
demo: {cores: 4, threads: 2}
