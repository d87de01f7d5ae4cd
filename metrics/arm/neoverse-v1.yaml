title: Arm Neoverse V1
cpus:
  - {vendor: arm, family: 0x41, models: "0xd40"}
cores: {all: kernel-core}
include:
  all: [neoverse/common, neoverse/slots, neoverse/v1]
checked: Events and formulas against Arm's files; run only in the demo.
demo: {cores: 16, threads: 1}
