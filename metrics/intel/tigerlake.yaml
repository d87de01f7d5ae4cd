title: Intel Tiger Lake
cpus:
  - {vendor: intel, family: 6, models: "0x8c,0x8d"}
cores: {all: icelake-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        tigerlake-imc]
include:
  all: [cove-and-atom, core-events/l3-references, core-events/tigerlake, cove/cache-references,
        cove/since-sunny-cove, cove/slots, cove/sunny-cove, dram/free-running, flops/avx512,
        level2/mispredicts, level2/skylake-to-tigerlake, level2/sunny-cove]
tables:
  cpu: intel/TGL/events/tigerlake_core.json
libpfm4: {all: icl}
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 4, threads: 2}
