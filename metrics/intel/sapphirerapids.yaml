title: Intel Sapphire Rapids
cpus:
  - {vendor: intel, family: 6, models: "0x8f"}
cores: {all: golden-cove}
units: [x86-clocks, sapphirerapids-energy, intel-thermal, intel-core-idle, intel-package-idle,
        icelake-sp-imc, icelake-sp-upi, icelake-sp-iio, icelake-sp-homes]
include:
  all: [cove-and-atom, core-events/l3-references, cove/golden-cove, cove/remote-loads,
        cove/since-golden-cove, cove/since-sunny-cove, cove/slots, dram/sapphirerapids,
        dram/since-icelake-sp, flops/avx512,
        server/io, server/links, server/since-icelake-sp, server/since-sapphirerapids, server/cove-reads]
tables:
  cpu: intel/SPR/events/sapphirerapids_core.json
  uncore_imc: intel/SPR/events/sapphirerapids_uncore.json
libpfm4: {all: spr}
checked: The encodings were checked against Intel's tables. It has run on an emulator through perf_event, and with `--source msr` only in the demo.
demo: {cores: 8, threads: 2, sockets: 2}
