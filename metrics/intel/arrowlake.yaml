title: Intel Arrow Lake
cpus:
  - {vendor: intel, family: 6, models: "0xc6,0xc5"}
cores: {p: lion-cove, e: crestmont, lp: crestmont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        meteorlake-imc]
include:
  all: [cove-and-atom, atom/topdown-view, dram/chunks]
  p: [core-events/l3-references, cove/lion-cove, cove/since-golden-cove, cove/since-sunny-cove,
      cove/slots, flops/avx2]
  e: [atom/l3-loads, atom/since-crestmont, atom/since-gracemont, atom/skymont,
      core-events/l3-references]
  lp: [atom/crestmont, atom/since-crestmont, atom/since-gracemont]
tables:
  p: intel/ARL/events/arrowlake_lioncove_core.json
  e: intel/ARL/events/arrowlake_skymont_core.json
  lp: intel/ARL/events/arrowlake_crestmont_core.json
  uncore_imc: intel/ARL/events/arrowlake_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 8, threads: 1, small_cores: 8}
