title: Intel Meteor Lake and Arrow Lake-U
cpus:
  - {vendor: intel, family: 6, models: "0xaa,0xac,0xb5"}
cores: {p: redwood-cove, e: crestmont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        meteorlake-imc]
tables:
  p: intel/MTL/events/meteorlake_redwoodcove_core.json
  e: intel/MTL/events/meteorlake_crestmont_core.json
  uncore_imc: intel/MTL/events/meteorlake_uncore.json
checked: Encodings against Intel's tables; registers only in the demo.
demo: {cores: 6, threads: 2, small_cores: 8}
