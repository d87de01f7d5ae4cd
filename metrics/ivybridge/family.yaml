title: Intel Ivy Bridge
cpus:
  - {vendor: intel, family: 6, models: "0x3a", variant: client,
     units: [kernel-client-cbox, kernel-client-arb, kernel-client-clock, kernel-client-imc]}
  - {vendor: intel, family: 6, models: "0x3e", variant: server, units: [kernel-server-imc]}
cores: {all: haswell-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle]
tables:
  cpu: intel/IVB/events/ivybridge_core.json
  uncore_cbox: intel/IVB/events/ivybridge_uncore.json
  uncore_arb: intel/IVB/events/ivybridge_uncore.json
  uncore_imc: libpfm4:ivbep_unc_imc0
libpfm4: {all: ivb}
checked: Encodings against Intel's tables for the client parts; run only in the demo.
demo: {cores: 4, threads: 2}
