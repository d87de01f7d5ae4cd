title: AMD Zen 4
# The variant says which fabric instances are memory channels. For the mobile models nobody says.
cpus:
  - {vendor: amd, family: 0x19, models: "0x61,0x60-0x6f", variant: desktop}
  - {vendor: amd, family: 0x19, models: "0x11,0x10-0x1f,0xa0-0xaf", variant: server,
     units: [zen4-xgmi, zen4-io-roots], demo_sockets: 2}
  - {vendor: amd, family: 0x19, models: "0x70-0x9f", variant: mobile}
cores: {all: zen4-core}
units: [zen3-l3, zen4-fabric, zen4-memory-controller, zen-package-energy, zen-core-energy,
        x86-clocks]
include:
  all: [core-views, since-zen4, zen, dram/memory-controllers, l3/since-zen4, l3/views,
        zen-events/since-zen2, zen-events/since-zen3, zen-events/zen3-to-zen4, zen-events/zen4,
        l3/tasks, l3/zen4-fills]
  desktop: [dram/channels, dram/zen4-desktop-fabric]
  server: [dram/twelve-channels, dram/zen4-server-fabric, server/zen4]
tables: {cpu: amd/amdzen4, amd_l3: amd/amdzen4, amd_df: amd/amdzen4, amd_umc: amd/amdzen4}
libpfm4: {all: amd64_fam19h_zen4}
checked: The encodings were checked against AMD's tables. The registers have run on an emulator.
demo: {cores: 16, threads: 2, cores_per_l3: 8}
