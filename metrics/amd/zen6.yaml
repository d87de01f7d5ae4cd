title: AMD Zen 6
cpus:
  - {vendor: amd, family: 0x1a, models: "0x50-0x5f,0x80-0xaf,0xc0-0xcf,0xd8-0xef"}
cores: {all: zen4-core}
units: [zen3-l3, zen4-memory-controller, zen-package-energy, zen-core-energy, x86-clocks]
include:
  all: [core-views, since-zen4, zen, dram/memory-controllers, l3/since-zen4, l3/views,
        zen-events/since-zen2, zen-events/since-zen3, zen-events/zen5, revisions/zen6,
        l3/tasks, l3/since-zen5-fills]
tables:
  cpu: amd/amdzen6
  amd_l3: amd/amdzen6
  amd_umc: amd/amdzen6
checked: The encodings were checked against AMD's tables. Linux drives its registers as it does Zen 4's.
demo: {cores: 16, threads: 2, cores_per_l3: 8, boxes: 4}
