title: AMD Zen 5
# The variant says which fabric instances are memory channels. For the mobile models nobody says.
cpus:
  - {vendor: amd, family: 0x1a, models: "0x02,0x00-0x1f", variant: server,
     units: [zen5-xgmi, zen5-io-roots], demo_sockets: 2}
  - {vendor: amd, family: 0x1a, models: "0x44,0x40-0x4f", variant: desktop}
  - {vendor: amd, family: 0x1a, models: "0x20-0x2f,0x60-0x7f,0xd0-0xd7", variant: mobile}
cores: {all: zen4-core}
units: [zen3-l3, zen4-fabric, zen4-memory-controller, zen-package-energy, zen-core-energy,
        x86-clocks]
include:
  all: [core-views, since-zen4, zen, dram/memory-controllers, l3/since-zen4, l3/views,
        zen-events/since-zen2, zen-events/since-zen3, zen-events/zen5, l3/tasks, l3/since-zen5-fills]
  desktop: [dram/channels, dram/zen5-desktop-fabric]
  server: [dram/twelve-channels, dram/zen5-server-fabric, server/zen5]
tables: {cpu: amd/amdzen5, amd_l3: amd/amdzen5, amd_df: amd/amdzen5, amd_umc: amd/amdzen5}
libpfm4: {all: amd64_fam1ah_zen5}
checked: The encodings were checked against AMD's tables. Its registers are Zen 4's.
demo: {cores: 16, threads: 2, cores_per_l3: 8, boxes: 4}
