title: Intel Haswell
cpus:
  - {vendor: intel, family: 6, models: "0x3c,0x45,0x46"}
cores: {all: haswell-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        sandybridge-cbox, sandybridge-arb, sandybridge-clock, kernel-client-imc]
tables:
  cpu: intel/HSW/events/haswell_core.json
  uncore_cbox: intel/HSW/events/haswell_uncore.json
  uncore_arb: intel/HSW/events/haswell_uncore.json
libpfm4: {all: hsw}
checked: Encodings against Intel's tables; registers on an emulator.
demo: {cores: 4, threads: 2}
