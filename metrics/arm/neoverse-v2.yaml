title: Arm Neoverse V2
cpus:
  - {vendor: arm, family: 0x41, models: "0xd4f"}
cores: {all: kernel-core}
include:
  all: [neoverse/common, neoverse/slots, neoverse/n2-and-v2, neoverse/v2]
checked: The events and formulas were checked against Arm's files. It has run only in the demo.
demo: {cores: 16, threads: 1}
