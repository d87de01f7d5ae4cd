title: Intel Panther Lake
cpus:
  - {vendor: intel, family: 6, models: "0xcc,0xe5"}
cores: {p: lion-cove, e: darkmont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        meteorlake-imc]
include:
  all: [cove-and-atom, atom/topdown-view, dram/chunks]
  p: [core-events/l3-references, cove/lion-cove, cove/since-golden-cove, cove/since-sunny-cove,
      cove/slots, flops/avx2, revisions/cougar-cove]
  e: [atom/l3-loads, atom/since-crestmont, atom/since-gracemont, atom/skymont, revisions/darkmont]
tables:
  p: intel/PTL/events/pantherlake_cougarcove_core.json
  e: intel/PTL/events/pantherlake_darkmont_core.json
  uncore_imc: intel/PTL/events/pantherlake_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 4, threads: 1, small_cores: 12}
