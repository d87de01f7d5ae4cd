title: Arm Neoverse N1
cpus:
  - {vendor: arm, family: 0x41, models: "0xd0c"}
cores: {all: kernel-core}
include:
  all: [neoverse/common, revisions/n1]
checked: The events and formulas were checked against Arm's files. Cycles and instructions have been counted in QEMU.
demo: {cores: 16, threads: 1}
