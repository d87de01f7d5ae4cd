title: Intel Alder and Raptor Lake
cpus:
  - {vendor: intel, family: 6, models: "0x97,0x9a,0xb7,0xba,0xbf"}
cores: {p: golden-cove, e: gracemont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        alderlake-cbox, tigerlake-imc]
include:
  all: [cove-and-atom, atom/retire-widths, atom/topdown-view, core-events/l3-references,
        dram/free-running, uncore/alderlake-slices, uncore/slices]
  p: [cove/alderlake, cove/golden-cove, cove/since-golden-cove, cove/since-sunny-cove, cove/slots,
      flops/avx2]
  e: [gracemont, atom/blocked-loads, atom/since-gracemont]
tables:
  p: intel/ADL/events/alderlake_goldencove_core.json
  e: intel/ADL/events/alderlake_gracemont_core.json
libpfm4: {p: adl_glc, e: adl_grt}
checked: The encodings were checked against Intel's tables. The cores' registers have run on an emulator, and the uncore's only in the demo.
demo: {cores: 8, threads: 2, small_cores: 4}
