title: Intel Skylake-SP and Cascade Lake
cpus:
  - {vendor: intel, family: 6, models: "0x55"}
cores: {all: skylake-core}
units: [x86-clocks, skylake-sp-energy, intel-thermal, intel-core-idle, intel-package-idle,
        kernel-server-imc, skylake-sp-upi, skylake-sp-iio, skylake-sp-homes]
include:
  all: [haswell-to-skylake, sandybridge-to-skylake, skylake, core-events/ivybridge-to-skylake,
        core-events/skylake-sp, dram/sandybridge-server, flops/execution-events, flops/retired,
        flops/views, level2/mispredicts, level2/skylake-to-tigerlake, level2/skylake,
        server/io, server/links, server/skylake-sp]
tables:
  cpu: intel/SKX/events/skylakex_core.json
  uncore_imc: intel/SKX/events/skylakex_uncore.json
libpfm4: {all: skx}
checked: The encodings were checked against Intel's tables. It has run only in the demo.
demo: {sockets: 2, cores: 12, threads: 2}
