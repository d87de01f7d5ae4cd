title: Intel Sierra Forest
cpus:
  - {vendor: intel, family: 6, models: "0xaf"}
cores: {all: crestmont}
units: [x86-clocks, sapphirerapids-energy, intel-thermal, intel-core-idle, intel-package-idle,
        icelake-sp-imc, icelake-sp-upi, icelake-sp-iio, icelake-sp-homes]
include:
  all: [cove-and-atom, atom/crestmont, atom/l3-loads, atom/since-crestmont, atom/since-gracemont,
        atom/topdown-view, core-events/l3-references, core-events/sierraforest,
        dram/since-icelake-sp, dram/subchannels,
        server/io, server/links, server/since-icelake-sp, server/since-sapphirerapids, server/atom-reads]
tables:
  cpu: intel/SRF/events/sierraforest_core.json
  uncore_imc: intel/SRF/events/sierraforest_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 16, threads: 1, sockets: 2}
