title: AMD Zen 2
# The variant says which fabric instances are memory channels. For the last models nobody says.
cpus:
  - {vendor: amd, family: 0x17, models: "0x71,0x60-0x7f", variant: client}
  - {vendor: amd, family: 0x17, models: "0x31,0x30-0x3f", variant: server}
  - {vendor: amd, family: 0x17, models: "0x40-0x4f,0x90-0x91,0xa0-0xaf", variant: other}
cores: {all: zen-core}
units: [zen-l3, zen2-fabric, zen-package-energy, zen-core-energy, x86-clocks]
include:
  all: [core-views, zen, dram/channels, l3/views, l3/zen1-to-zen3, l3/zen2, zen-events/since-zen2,
        zen-events/zen1-to-zen2, zen-events/zen1-to-zen3, zen-events/zen2, l3/tasks, l3/zen1-to-zen2-fills]
  client: [dram/zen1-client-fabric, dram/zen2-client-directions, dram/zen2-client-instances]
  server: [dram/zen2-server-fabric]
tables: {cpu: amd/amdzen2, amd_l3: amd/amdzen2, amd_df: amd/amdzen2}
libpfm4: {all: amd64_fam17h_zen2}
checked: The encodings were checked against AMD's tables. The registers have run on an emulator.
demo: {cores: 8, threads: 2, cores_per_l3: 4}
