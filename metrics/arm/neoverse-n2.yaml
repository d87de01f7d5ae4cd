title: Arm Neoverse N2
cpus:
  # 0x6d is Microsoft, whose Cobalt 100 has this core. A stepping of 3 is r0p3.
  - {vendor: arm, family: 0x41, models: "0xd49", steppings: "3-255", variant: later}
  - {vendor: arm, family: 0x6d, models: "0xd49", steppings: "3-255", variant: later}
  - {vendor: arm, family: 0x41, models: "0xd49", steppings: "0-2", variant: early}
  - {vendor: arm, family: 0x6d, models: "0xd49", steppings: "0-2", variant: early}
cores: {all: kernel-core}
include:
  all: [neoverse/common, neoverse/slots, neoverse/n2-and-v2, neoverse/n2-and-n3]
  early: [revisions/early-n2]
checked: The events and formulas were checked against Arm's files. It has run only in the demo.
demo: {cores: 16, threads: 1}
