title: Intel Meteor Lake and Arrow Lake-U
cpus:
  - {vendor: intel, family: 6, models: "0xaa,0xac,0xb5"}
cores: {p: redwood-cove, e: crestmont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        meteorlake-imc]
include:
  all: [cove-and-atom, atom/topdown-view, dram/chunks]
  p: [core-events/l3-references, cove/golden-cove, cove/since-golden-cove, cove/since-sunny-cove,
      cove/slots, flops/avx2]
  e: [atom/crestmont, atom/l3-loads, atom/since-crestmont, atom/since-gracemont]
tables:
  p: intel/MTL/events/meteorlake_redwoodcove_core.json
  e: intel/MTL/events/meteorlake_crestmont_core.json
  uncore_imc: intel/MTL/events/meteorlake_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 6, threads: 2, small_cores: 8}
