title: Intel Lunar Lake
cpus:
  - {vendor: intel, family: 6, models: "0xbd"}
cores: {p: lion-cove, e: crestmont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        meteorlake-imc]
include:
  all: [cove-and-atom, atom/topdown-view, dram/chunks]
  p: [core-events/l3-references, cove/lion-cove, cove/since-golden-cove, cove/since-sunny-cove,
      cove/slots, flops/avx2]
  e: [atom/since-crestmont, atom/since-gracemont, atom/skymont]
tables:
  p: intel/LNL/events/lunarlake_lioncove_core.json
  e: intel/LNL/events/lunarlake_skymont_core.json
  uncore_imc: intel/LNL/events/lunarlake_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 4, threads: 1, small_cores: 4}
