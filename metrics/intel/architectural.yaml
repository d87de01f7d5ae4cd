title: Any other Intel CPU, through its architectural events
cpus:
  - {vendor: intel}
cores: {all: intel-architectural-core}
units: [x86-clocks]
include:
  all: [architectural]
tables:
  cpu: intel/SKL/events/skylake_core.json
checked: The encodings were checked against Intel's tables. The registers have run on an emulator.
demo: {cores: 4, threads: 2}
