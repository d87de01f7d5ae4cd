title: Arm Neoverse V1
cpus:
  - {vendor: arm, family: 0x41, models: "0xd40"}
cores: {all: kernel-core}
include:
  all: [neoverse/common, neoverse/slots, neoverse/v1]
checked: The events and formulas were checked against Arm's files. It has run only in the demo.
demo: {cores: 16, threads: 1}
