title: Intel Bartlett Lake
cpus:
  - {vendor: intel, family: 6, models: "0xd7"}
cores: {all: golden-cove}
units: [x86-clocks, intel-package-energy, intel-thermal, intel-core-idle, intel-package-idle]
include:
  all: [cove-and-atom, core-events/l3-references, cove/alderlake, cove/golden-cove,
        cove/since-golden-cove, cove/since-sunny-cove, cove/slots, flops/avx2]
tables:
  cpu: intel/ADL/events/alderlake_goldencove_core.json
checked: Intel has no table for it. Linux names its cores Raptor Cove, so the encodings were checked against Intel's table for those. The registers have run only in the demo.
demo: {cores: 12, threads: 2}
