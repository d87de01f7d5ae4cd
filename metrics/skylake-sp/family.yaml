title: Intel Skylake-SP and Cascade Lake
cpus:
  - {vendor: intel, family: 6, models: "0x55"}
cores: {all: skylake-core}
units: [x86-clocks, skylake-sp-energy, intel-thermal, intel-core-idle, intel-package-idle,
        kernel-server-imc]
tables:
  cpu: intel/SKX/events/skylakex_core.json
  uncore_imc: intel/SKX/events/skylakex_uncore.json
libpfm4: {all: skx}
checked: Encodings against Intel's tables; run only in the demo.
demo: {sockets: 2, cores: 12, threads: 2}
