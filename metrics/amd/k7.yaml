title: AMD K7
cpus:
  - {vendor: amd, family: 0x06, models: "0x0a,0x01-0x04,0x06-0x08"}
predates_x86_64: true
cores: {all: k7-core}
units: [x86-tsc]
include:
  all: [k7, k7-to-k10]
tables: {cpu: "libpfm4:amd64_k7"}
libpfm4: {all: amd64_k7}
checked: The encodings were checked against libpfm4. Its registers are K10's.
demo: {cores: 1, threads: 1}
