title: Arm Neoverse N1
cpus:
  - {vendor: arm, family: 0x41, models: "0xd0c"}
cores: {all: kernel-core}
include:
  all: [neoverse/common, revisions/n1]
checked: Events and formulas against Arm's files; cycles and instructions in QEMU.
demo: {cores: 16, threads: 1}
