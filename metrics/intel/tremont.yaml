title: Intel Tremont (Jasper Lake, Elkhart Lake and Snow Ridge)
cpus:
  - {vendor: intel, family: 6, models: "0x9c,0x96", variant: client}
  - {vendor: intel, family: 6, models: "0x86", variant: server, units: [icelake-sp-imc]}
cores: {all: tremont}
units: [x86-clocks, intel-package-energy, intel-thermal, intel-core-idle, intel-package-idle]
include:
  all: [cove-and-atom, atom/since-gracemont, gracemont/events, revisions/tremont]
  server: [dram/icelake-sp, dram/since-icelake-sp]
tables:
  cpu: intel/EHL/events/elkhartlake_core.json
  uncore_imc: intel/SNR/events/snowridgex_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 4, threads: 1, boxes: 2}
