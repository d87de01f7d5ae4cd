title: AMD K10
# Only the six-core desktop parts have APERF and MPERF.
cpus:
  - {vendor: amd, family: 0x10, models: "0x0a", variant: with-l3, units: [x86-clocks]}
  - {vendor: amd, family: 0x10, models: "0x02,0x04,0x08,0x09", variant: with-l3, units: [x86-tsc]}
  - {vendor: amd, family: 0x10, models: "0x05,0x06", variant: no-l3, units: [x86-tsc]}
cores: {all: k10-core}
include:
  all: [core-views, k7-to-k10, k10/events, k10/pmc-names]
  with-l3: [k10/l3]
tables: {cpu: "libpfm4:amd64_fam10h_istanbul"}
libpfm4: {all: amd64_fam10h_istanbul}
checked: The encodings were checked against libpfm4. The registers have run on an emulator.
demo: {cores: 6, threads: 1}
