title: Intel Granite Rapids
cpus:
  - {vendor: intel, family: 6, models: "0xad,0xae"}
cores: {all: redwood-cove}
units: [x86-clocks, sapphirerapids-energy, intel-thermal, intel-core-idle, intel-package-idle,
        icelake-sp-imc, icelake-sp-upi, icelake-sp-iio, icelake-sp-homes]
include:
  all: [cove-and-atom, core-events/l3-references, cove/golden-cove, cove/remote-loads,
        cove/since-golden-cove, cove/since-sunny-cove, cove/slots, dram/since-icelake-sp,
        dram/subchannels, flops/avx512,
        server/io, server/links, server/since-icelake-sp, server/since-sapphirerapids, server/cove-reads]
tables:
  cpu: intel/GNR/events/graniterapids_core.json
  uncore_imc: intel/GNR/events/graniterapids_uncore.json
libpfm4: {all: gnr}
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 8, threads: 2, sockets: 2}
