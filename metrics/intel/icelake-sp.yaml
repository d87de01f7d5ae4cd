title: Intel Ice Lake-SP and -D
cpus:
  - {vendor: intel, family: 6, models: "0x6a,0x6c"}
cores: {all: icelake-core}
units: [x86-clocks, intel-server-energy, intel-thermal, intel-core-idle, intel-package-idle,
        icelake-sp-imc, icelake-sp-upi, icelake-sp-iio, icelake-sp-homes]
include:
  all: [cove-and-atom, core-events/l3-references, cove/icelake-l2, cove/remote-loads,
        cove/since-sunny-cove, cove/slots, cove/sunny-cove, dram/icelake-sp, dram/since-icelake-sp,
        flops/avx512, level2/mispredicts, level2/skylake-to-tigerlake, level2/sunny-cove,
        server/io, server/links, server/since-icelake-sp, server/icelake-sp, server/cove-reads]
tables:
  cpu: intel/ICX/events/icelakex_core.json
  uncore_imc: intel/ICX/events/icelakex_uncore.json
libpfm4: {all: icx}
checked: The encodings were checked against Intel's tables. It has run on an emulator through perf_event, and with `--source msr` only in the demo.
demo: {cores: 8, threads: 2, sockets: 2}
