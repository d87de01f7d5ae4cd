title: Intel Arrow Lake
cpus:
  - {vendor: intel, family: 6, models: "0xc6,0xc5"}
cores: {p: lion-cove, e: crestmont, lp: crestmont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        meteorlake-imc]
tables:
  p: intel/ARL/events/arrowlake_lioncove_core.json
  e: intel/ARL/events/arrowlake_skymont_core.json
  lp: intel/ARL/events/arrowlake_crestmont_core.json
  uncore_imc: intel/ARL/events/arrowlake_uncore.json
checked: Encodings against Intel's tables; registers only in the demo.
demo: {cores: 8, threads: 1, small_cores: 8}
