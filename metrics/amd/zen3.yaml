title: AMD Zen 3
# The variant says which fabric instances are memory channels. For the last models nobody says.
cpus:
  - {vendor: amd, family: 0x19, models: "0x21,0x20-0x2f,0x50-0x5f", variant: client}
  - {vendor: amd, family: 0x19, models: "0x01,0x00-0x0f", variant: server,
     units: [zen3-xgmi], demo_sockets: 2}
  - {vendor: amd, family: 0x19, models: "0x30-0x4f", variant: other}
cores: {all: zen-core}
units: [zen3-l3, zen2-fabric, zen-package-energy, zen-core-energy, x86-clocks]
include:
  all: [core-views, zen, dram/channels, l3/views, l3/zen1-to-zen3, zen-events/since-zen2,
        zen-events/since-zen3, zen-events/zen1-to-zen3, zen-events/zen3, zen-events/zen3-to-zen4,
        l3/tasks, l3/zen3-fills]
  client: [dram/zen1-client-fabric, dram/zen2-client-directions, dram/zen2-client-instances]
  server: [dram/zen2-server-fabric, server/zen3]
tables: {cpu: amd/amdzen3, amd_l3: amd/amdzen3, amd_df: amd/amdzen3}
libpfm4: {all: amd64_fam19h_zen3}
checked: The encodings were checked against AMD's tables. The registers have run on an emulator.
demo: {cores: 16, threads: 2, cores_per_l3: 8}
