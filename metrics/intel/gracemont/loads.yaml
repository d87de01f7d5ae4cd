# What holds up Gracemont's loads and stores.
events:
  load_queue_full_cycles: {spec: "cpu/event=0x04,umask=0x02/", vendor: MEM_SCHEDULER_BLOCK.LD_BUF}
  store_queue_full_cycles: {spec: "cpu/event=0x04,umask=0x01/", vendor: MEM_SCHEDULER_BLOCK.ST_BUF}
  memory_scheduler_full_cycles: {spec: "cpu/event=0x04,umask=0x04/", vendor: MEM_SCHEDULER_BLOCK.RSV}
  aliased_loads: {spec: "cpu/event=0x03,umask=0x04/", vendor: LD_BLOCKS.ADDRESS_ALIAS}
  store_data_waits: {spec: "cpu/event=0x03,umask=0x01/", vendor: LD_BLOCKS.DATA_UNKNOWN}
  oldest_load_cycles: {spec: "cpu/event=0x05,umask=0xff/", vendor: LD_HEAD.ANY_AT_RET}
  oldest_load_miss_cycles: {spec: "cpu/event=0x05,umask=0x81/", vendor: LD_HEAD.L1_MISS_AT_RET}
  oldest_load_store_cycles: {spec: "cpu/event=0x05,umask=0x84/", vendor: LD_HEAD.ST_ADDR_AT_RET}
  oldest_load_dtlb_cycles: {spec: "cpu/event=0x05,umask=0x90/", vendor: LD_HEAD.DTLB_MISS_AT_RET}
  oldest_load_walk_cycles: {spec: "cpu/event=0x05,umask=0xa0/", vendor: LD_HEAD.PGWALK_AT_RET}
  oldest_load_other_cycles: {spec: "cpu/event=0x05,umask=0xc0/", vendor: LD_HEAD.OTHER_AT_RET}

metrics:
  oldest_load_stalled:
    title: Any
    formula: oldest_load_cycles / cycles
    unit: fraction
    about: The share of cycles in which retirement waited for the oldest load.
  oldest_load_miss:
    title: L1 miss
    formula: oldest_load_miss_cycles / cycles
    unit: fraction
    about: The share of cycles in which retirement waited for a load that missed the L1.
  oldest_load_store:
    title: Store addr
    formula: oldest_load_store_cycles / cycles
    unit: fraction
    about: The share of cycles in which retirement waited for a load whose address matched an older store's.
  oldest_load_dtlb:
    title: DTLB
    formula: oldest_load_dtlb_cycles / cycles
    unit: fraction
    about: The share of cycles in which retirement waited for a load that missed the first-level TLB.
  oldest_load_walk:
    title: Page walk
    formula: oldest_load_walk_cycles / cycles
    unit: fraction
    about: The share of cycles in which retirement waited for a load's page walk.
  oldest_load_other:
    title: Other
    formula: oldest_load_other_cycles / cycles
    unit: fraction
    about: The share of cycles in which retirement waited for a load that something else blocked.

views:
  e-memory:
    title: E-core loads and stores
    about: Full load and store queues, and loads that older stores block.
    needs: [load_queue_full]
    metrics: [ipc, load_queue_full, store_queue_full, memory_scheduler_full, aliased_loads_pki,
              store_data_waits_pki]
  e-oldest-load:
    title: E-core oldest load
    about: What the oldest load waits for while it holds up retirement.
    needs: [oldest_load_stalled]
    metrics: [ipc, oldest_load_stalled, oldest_load_miss, oldest_load_store, oldest_load_dtlb,
              oldest_load_walk, oldest_load_other]

demo:
  load_queue_full_cycles: 0.3 * memory_scheduler_slots / issue_width
  store_queue_full_cycles: 0.3 * memory_scheduler_slots / issue_width
  memory_scheduler_full_cycles: 0.4 * memory_scheduler_slots / issue_width
  oldest_load_cycles: backend_on_memory * backend_slots / issue_width
  oldest_load_miss_cycles: (0.4 + 0.4 * scene_memory) * oldest_load_cycles
  oldest_load_store_cycles: 0.2 * (oldest_load_cycles - oldest_load_miss_cycles)
  oldest_load_dtlb_cycles: 0.15 * (oldest_load_cycles - oldest_load_miss_cycles)
  oldest_load_walk_cycles: 0.4 * (oldest_load_cycles - oldest_load_miss_cycles)
  oldest_load_other_cycles: 0.25 * (oldest_load_cycles - oldest_load_miss_cycles)
