title: Intel Nova Lake
cpus:
  - {vendor: intel, family: 18, models: "0x01,0x03"}
cores: {p: coyote-cove, e: arctic-wolf}
units: [x86-clocks, intel-package-energy, intel-thermal, intel-core-idle, intel-package-idle,
        meteorlake-imc]
include:
  all: [cove-and-atom, dram/chunks]
  p: [core-events/l3-references, cove/lion-cove, cove/since-golden-cove, cove/since-sunny-cove,
      cove/slots, flops/avx512, revisions/cougar-cove, revisions/coyote-cove]
  e: [atom/arctic-wolf]
tables:
  p: intel/NVL/events/novalake_coyotecove_core.json
  e: intel/NVL/events/novalake_arcticwolf_core.json
  uncore_imc: intel/NVL/events/novalake_uncore.json
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 8, threads: 1, small_cores: 8}
