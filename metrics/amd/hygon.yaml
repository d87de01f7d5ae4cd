title: Hygon Dhyana
# Its fabric has other events than AMD's, so DRAM traffic is left out.
cpus:
  - {vendor: hygon, family: 0x18, models: "0x00-0x03"}
cores: {all: zen-core}
units: [zen-l3, zen-package-energy, x86-clocks]
include:
  all: [core-views, zen, l3/views, l3/zen1-to-zen3, zen-events/zen1, zen-events/zen1-to-zen2,
        zen-events/zen1-to-zen3, l3/tasks, l3/zen1-to-zen2-fills]
tables:
  cpu: amd/amdzen1
  amd_l3: amd/amdzen1
checked: Hygon has no table for its cores. These first models are licensed from Zen 1, and Linux drives them as such, so the encodings were checked against AMD's tables for Zen 1. Later models get the generic views.
demo: {cores: 8, threads: 2, cores_per_l3: 4}
