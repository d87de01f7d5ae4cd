title: Intel Grand Ridge
cpus:
  - {vendor: intel, family: 6, models: "0xb6"}
cores: {all: crestmont}
units: [x86-clocks, intel-package-energy, intel-thermal, intel-core-idle, icelake-sp-imc]
include:
  all: [cove-and-atom, atom/crestmont, atom/since-crestmont, atom/since-gracemont,
        atom/topdown-view, dram/since-icelake-sp, dram/subchannels]
tables:
  cpu: intel/GRR/events/grandridge_core.json
  uncore_imc: intel/GRR/events/grandridge_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 8, threads: 1, boxes: 2}
