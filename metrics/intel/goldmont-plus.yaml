title: Intel Goldmont Plus (Gemini Lake)
cpus:
  - {vendor: intel, family: 6, models: "0x7a"}
cores: {all: goldmont-plus-core}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle]
include:
  all: [cove-and-atom, goldmont-plus, atom/blocked-loads, atom/retire-widths]
tables:
  cpu: intel/GLP/events/goldmontplus_core.json
checked: The encodings were checked against Intel's tables. The registers have run on an emulator.
demo: {cores: 4, threads: 1}
