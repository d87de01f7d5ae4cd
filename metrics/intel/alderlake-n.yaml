title: Intel Alder Lake-N and Twin Lake
cpus:
  - {vendor: intel, family: 6, models: "0xbe"}
cores: {all: gracemont}
units: [x86-clocks, intel-energy, intel-thermal, intel-core-idle, intel-package-idle,
        alderlake-cbox, tigerlake-imc]
include:
  all: [cove-and-atom, gracemont, atom/blocked-loads, atom/retire-widths, atom/since-gracemont,
        atom/topdown-view, core-events/l3-references, dram/free-running, uncore/alderlake-slices,
        uncore/slices]
tables:
  cpu: intel/ADL/events/alderlake_gracemont_core.json
libpfm4: {all: adl_grt}
checked: The encodings were checked against Intel's tables. The registers have run only in the demo.
demo: {cores: 4, threads: 1}
