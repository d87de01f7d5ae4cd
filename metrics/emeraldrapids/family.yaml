title: Intel Emerald Rapids
cpus:
  - {vendor: intel, family: 6, models: "0xcf"}
cores: {all: golden-cove}
units: [x86-clocks, sapphirerapids-energy, intel-thermal, intel-core-idle, intel-package-idle,
        icelake-sp-imc]
tables:
  cpu: intel/EMR/events/emeraldrapids_core.json
  uncore_imc: intel/EMR/events/emeraldrapids_uncore.json
libpfm4: {all: spr}
checked: Encodings against Intel's tables; registers only in the demo.
demo: {cores: 8, threads: 2, sockets: 2}
