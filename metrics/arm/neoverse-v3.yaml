title: Arm Neoverse V3
cpus:
  - {vendor: arm, family: 0x41, models: "0xd84"}
cores: {all: kernel-core}
include:
  all: [neoverse/common, neoverse/slots, neoverse/n3-and-v3, neoverse/v3]
checked: Events and formulas against Arm's files; run only in the demo.
demo: {cores: 16, threads: 1}
