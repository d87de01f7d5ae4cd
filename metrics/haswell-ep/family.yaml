title: Intel Haswell-E and -EP
cpus:
  - {vendor: intel, family: 6, models: "0x3f"}
cores: {all: haswell-core}
units: [x86-clocks, intel-server-energy, intel-thermal, intel-core-idle, intel-package-idle,
        haswell-ep-cbox, haswell-ep-clock, kernel-server-imc]
tables:
  cpu: intel/HSX/events/haswellx_core.json
  uncore_cbox: intel/HSX/events/haswellx_uncore.json
  uncore_imc: intel/HSX/events/haswellx_uncore.json
libpfm4: {all: hsw_ep}
checked: Encodings against Intel's tables; registers on an emulator.
demo: {sockets: 2, cores: 12, threads: 2}
