title: AMD Piledriver
cpus:
  - {vendor: amd, family: 0x15, models: "0x02", variant: with-l3}
  - {vendor: amd, family: 0x15, models: "0x10-0x1f", variant: no-l3}
cores: {all: piledriver-core}
units: [piledriver-northbridge, x86-clocks]
include:
  all: [core-views, l3/views, piledriver/events, piledriver/module, piledriver/northbridge]
  with-l3: [piledriver/l3]
tables: {cpu: "libpfm4:amd64_fam15h_interlagos", amd_nb: "libpfm4:amd64_fam15h_nb"}
libpfm4: {all: amd64_fam15h_interlagos}
checked: The encodings were checked against libpfm4. The registers have run on an emulator.
demo: {cores: 4, threads: 2}
