title: Intel Clearwater Forest
cpus:
  - {vendor: intel, family: 6, models: "0xdd"}
cores: {all: darkmont}
units: [x86-clocks, intel-package-energy, intel-thermal, intel-core-idle, intel-package-idle,
        icelake-sp-imc]
include:
  all: [cove-and-atom, atom/l3-loads, atom/topdown-view, core-events/clearwaterforest,
        core-events/l3-references, dram/since-icelake-sp, dram/subchannels, atom/since-crestmont,
        atom/since-gracemont, atom/skymont, revisions/darkmont]
tables:
  cpu: intel/CWF/events/clearwaterforest_core.json
  uncore_imc: intel/CWF/events/clearwaterforest_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 16, threads: 1, sockets: 2}
