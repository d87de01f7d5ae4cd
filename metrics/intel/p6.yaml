title: Intel P6 (Pentium Pro, II, III and M)
cpus:
  - {vendor: intel, family: 6, models: "0x08,0x07,0x0a,0x0b", variant: pentium-iii}
  - {vendor: intel, family: 6, models: "0x01", variant: pentium-pro}
  - {vendor: intel, family: 6, models: "0x03,0x05,0x06", variant: pentium-ii}
  - {vendor: intel, family: 6, models: "0x09,0x0d", variant: pentium-m}
predates_x86_64: true
cores: {all: p6-core}
units: [x86-tsc]
include:
  all: [p6/events, p6/pmc-events]
  pentium-pro: [p6/pentium-pro]
  pentium-ii: [p6/mmx, p6/pentium-ii, p6/pentium-pro]
  pentium-iii: [p6/mmx, p6/pentium-iii, p6/sse]
  pentium-m: [p6/mmx, p6/pentium-m, p6/sse]
libpfm4: {all: p6}
checked: The encodings were compared once with libpfm4's source. The registers have run only in the demo.
demo: {cores: 1, threads: 1, sockets: 2}
