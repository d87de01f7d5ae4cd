title: AMD Zen 1
cpus:
  - {vendor: amd, family: 0x17, models: "0x01,0x00-0x2f,0x50-0x5f"}
cores: {all: zen-core}
units: [zen-l3, zen1-fabric, zen-package-energy, zen-core-energy, x86-clocks]
include:
  all: [core-views, zen, dram/channels, dram/zen1-client-fabric, l3/views, l3/zen1-to-zen3,
        zen-events/zen1, zen-events/zen1-to-zen2, zen-events/zen1-to-zen3, l3/tasks, l3/zen1-to-zen2-fills]
tables: {cpu: amd/amdzen1, amd_l3: amd/amdzen1, amd_df: amd/amdzen1}
libpfm4: {all: amd64_fam17h_zen1}
checked: The encodings were checked against AMD's tables. The registers have run on an emulator.
demo: {cores: 8, threads: 2, cores_per_l3: 4}
