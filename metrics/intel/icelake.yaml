title: Intel Ice and Rocket Lake
cpus:
  - {vendor: intel, family: 6, models: "0x7e,0x7d,0xa7"}
cores: {all: icelake-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        kernel-client-imc]
include:
  all: [cove-and-atom, core-events/l3-references, cove/cache-references, cove/icelake-l2,
        cove/since-sunny-cove, cove/slots, cove/sunny-cove, dram/icelake-client, flops/avx512,
        level2/mispredicts, level2/skylake-to-tigerlake, level2/sunny-cove]
tables:
  cpu: intel/ICL/events/icelake_core.json
libpfm4: {all: icl}
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 4, threads: 2}
