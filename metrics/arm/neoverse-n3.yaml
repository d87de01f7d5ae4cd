title: Arm Neoverse N3
cpus:
  - {vendor: arm, family: 0x41, models: "0xd8e"}
cores: {all: kernel-core}
include:
  all: [neoverse/common, neoverse/slots, neoverse/n3-and-v3, neoverse/n2-and-n3]
checked: The events and formulas were checked against Arm's files. It has run only in the demo.
demo: {cores: 16, threads: 1}
