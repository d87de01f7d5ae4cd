events:
  dct0_page_hits: {spec: "amd_nb/event=0xe0,umask=0x01/", vendor: "DRAM_ACCESSES:DCT0_PAGE_HIT"}
  dct0_page_opens: {spec: "amd_nb/event=0xe0,umask=0x06/", vendor: "DRAM_ACCESSES:DCT0_PAGE_MISS:DCT0_PAGE_CONFLICT"}
  dct1_page_hits: {spec: "amd_nb/event=0xe0,umask=0x08/", vendor: "DRAM_ACCESSES:DCT1_PAGE_HIT"}
  dct1_page_opens: {spec: "amd_nb/event=0xe0,umask=0x30/", vendor: "DRAM_ACCESSES:DCT1_PAGE_MISS:DCT1_PAGE_CONFLICT"}
  page_hits: {spec: "amd_nb/event=0xe0,umask=0x09/", vendor: "DRAM_ACCESSES:DCT0_PAGE_HIT:DCT1_PAGE_HIT"}
  page_misses: {spec: "amd_nb/event=0xe0,umask=0x12/", vendor: "DRAM_ACCESSES:DCT0_PAGE_MISS:DCT1_PAGE_MISS"}
  page_conflicts: {spec: "amd_nb/event=0xe0,umask=0x24/", vendor: "DRAM_ACCESSES:DCT0_PAGE_CONFLICT:DCT1_PAGE_CONFLICT"}
  page_table_overflows: {spec: "amd_nb/event=0xe1,umask=0x03/", vendor: "DRAM_CONTROLLER_PAGE_TABLE_OVERFLOWS:ALL"}
  cpu_to_io_requests: {spec: "amd_nb/event=0xe9,umask=0xa4/", vendor: "CPU_IO_REQUESTS_TO_MEMORY_IO:LOCAL_CPU_TO_LOCAL_IO"}
  io_to_memory_requests: {spec: "amd_nb/event=0xe9,umask=0xa2/", vendor: "CPU_IO_REQUESTS_TO_MEMORY_IO:LOCAL_IO_TO_LOCAL_MEM"}
  io_to_io_requests: {spec: "amd_nb/event=0xe9,umask=0xa1/", vendor: "CPU_IO_REQUESTS_TO_MEMORY_IO:LOCAL_IO_TO_LOCAL_IO"}
  sized_reads: {spec: "amd_nb/event=0xeb,umask=0x30/", vendor: "SIZED_COMMANDS:SZRD_BYTE:SZRD_DW"}
  posted_writes: {spec: "amd_nb/event=0xeb,umask=0x0c/", vendor: "SIZED_COMMANDS:POSTED_SZWR_BYTE:POSTED_SZWR_DW"}
  non_posted_writes: {spec: "amd_nb/event=0xeb,umask=0x03/", vendor: "SIZED_COMMANDS:NON-POSTED_SZWR_BYTE:NON-POSTED_SZWR_DW"}
  block_reads: {spec: "amd_nb/event=0xea,umask=0x14/", vendor: "CACHE_BLOCK_COMMANDS:READ_BLOCK:READ_BLOCK_MODIFIED"}
  shared_block_reads: {spec: "amd_nb/event=0xea,umask=0x08/", vendor: "CACHE_BLOCK_COMMANDS:READ_BLOCK_SHARED"}
  block_writebacks: {spec: "amd_nb/event=0xea,umask=0x01/", vendor: "CACHE_BLOCK_COMMANDS:VICTIM_BLOCK"}
  block_upgrades: {spec: "amd_nb/event=0xea,umask=0x20/", vendor: "CACHE_BLOCK_COMMANDS:CHANGE_TO_DIRTY"}
  probe_misses: {spec: "amd_nb/event=0xec,umask=0x01/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:PROBE_MISS"}
  probe_clean_hits: {spec: "amd_nb/event=0xec,umask=0x02/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:PROBE_HIT_CLEAN"}
  probe_dirty_hits: {spec: "amd_nb/event=0xec,umask=0x04/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:PROBE_HIT_DIRTY_WITHOUT_MEMORY_CANCEL"}
  probe_cancelling_hits: {spec: "amd_nb/event=0xec,umask=0x08/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:PROBE_HIT_DIRTY_WITH_MEMORY_CANCEL"}
  isochronous_reads: {spec: "amd_nb/event=0xec,umask=0x10/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:UPSTREAM_DISPLAY_REFRESH_ISOC_READS"}
  upstream_reads: {spec: "amd_nb/event=0xec,umask=0x20/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:UPSTREAM_NON-DISPLAY_REFRESH_READS"}
  isochronous_writes: {spec: "amd_nb/event=0xec,umask=0x40/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:UPSTREAM_ISOC_WRITES"}
  upstream_writes: {spec: "amd_nb/event=0xec,umask=0x80/", vendor: "PROBE_RESPONSES_AND_UPSTREAM_REQUESTS:UPSTREAM_NON-ISOC_WRITES"}

terms:
  page_accesses: page_hits + page_misses + page_conflicts

metrics:
  dct0_hit_bandwidth:
    title: DCT0 hits
    formula: line_bytes * dct0_page_hits / seconds
    unit: bytes_per_second
    about: Traffic at the first DRAM controller whose page was open.
  dct0_miss_bandwidth:
    title: DCT0 misses
    formula: line_bytes * dct0_page_opens / seconds
    unit: bytes_per_second
    about: Traffic at the first DRAM controller whose page had to be opened.
  dct1_hit_bandwidth:
    title: DCT1 hits
    formula: line_bytes * dct1_page_hits / seconds
    unit: bytes_per_second
    about: Traffic at the second DRAM controller whose page was open.
  dct1_miss_bandwidth:
    title: DCT1 misses
    formula: line_bytes * dct1_page_opens / seconds
    unit: bytes_per_second
    about: Traffic at the second DRAM controller whose page had to be opened.
  page_hit_share:
    title: Page hit
    higher_is_better: true
    formula: page_hits / page_accesses
    unit: fraction
    about: The share of DRAM accesses whose page was open, the quickest case.
  page_miss_share:
    title: Page miss
    formula: page_misses / page_accesses
    unit: fraction
    about: The share of DRAM accesses whose bank had no page open.
  page_conflict_share:
    title: Conflict
    formula: page_conflicts / page_accesses
    unit: fraction
    about: The share of DRAM accesses that had to close another page first, the slowest case.
  page_table_overflow_rate:
    title: Overflows/s
    formula: page_table_overflows / seconds
    unit: per_second
    about: Pages closed each second because the controller could track no more open ones.
  cpu_to_memory_rate:
    title: CPU-mem/s
    formula: local_dram_fills / seconds
    unit: per_second
    about: Requests each second from this node's cores to its memory.
  cpu_to_io_rate:
    title: CPU-IO/s
    formula: cpu_to_io_requests / seconds
    unit: per_second
    about: Requests each second from this node's cores to its devices.
  io_to_memory_rate:
    title: IO-mem/s
    formula: io_to_memory_requests / seconds
    unit: per_second
    about: Requests each second from this node's devices to its memory.
  io_to_io_rate:
    title: IO-IO/s
    formula: io_to_io_requests / seconds
    unit: per_second
    about: Requests each second between this node's devices.
  sized_read_rate:
    title: Reads/s
    formula: sized_reads / seconds
    unit: per_second
    about: Reads each second that bypass the caches, by cores or devices.
  posted_write_rate:
    title: Posted/s
    formula: posted_writes / seconds
    unit: per_second
    about: Writes each second that bypass the caches and wait for no answer.
  non_posted_write_rate:
    title: Non-posted/s
    formula: non_posted_writes / seconds
    unit: per_second
    about: Writes each second that bypass the caches and wait for an answer.
  block_read_bandwidth:
    title: Reads
    formula: line_bytes * block_reads / seconds
    unit: bytes_per_second
    about: Lines that the cores asked of the system, to load or to store.
  shared_block_read_bandwidth:
    title: Shared reads
    formula: line_bytes * shared_block_reads / seconds
    unit: bytes_per_second
    about: Lines that the cores asked of the system to share, mostly code.
  block_writeback_bandwidth:
    title: Writebacks
    formula: line_bytes * block_writebacks / seconds
    unit: bytes_per_second
    about: Modified lines that the caches wrote back to the system.
  block_upgrade_rate:
    title: Upgrades/s
    formula: block_upgrades / seconds
    unit: per_second
    about: Requests each second for the right to write a shared line.
  probe_miss_rate:
    title: Miss/s
    formula: probe_misses / seconds
    unit: per_second
    about: Probes each second that found the line in no cache.
  probe_clean_rate:
    title: Clean/s
    formula: probe_clean_hits / seconds
    unit: per_second
    about: Probes each second that found an unmodified line.
  probe_dirty_rate:
    title: Dirty/s
    formula: probe_dirty_hits / seconds
    unit: per_second
    about: Probes each second that found a modified line, and let the memory access go on.
  probe_cancel_rate:
    title: Dirty,canc/s
    formula: probe_cancelling_hits / seconds
    unit: per_second
    about: Probes each second that found a modified line, and cancelled the memory read. Cores that share written data raise it.
  isochronous_read_rate:
    title: Isoc rd/s
    formula: isochronous_reads / seconds
    unit: per_second
    about: Reads each second by devices with a deadline, such as the display.
  upstream_read_rate:
    title: Other rd/s
    formula: upstream_reads / seconds
    unit: per_second
    about: Reads each second by other devices.
  isochronous_write_rate:
    title: Isoc wr/s
    formula: isochronous_writes / seconds
    unit: per_second
    about: Writes each second by devices with a deadline.
  upstream_write_rate:
    title: Other wr/s
    formula: upstream_writes / seconds
    unit: per_second
    about: Writes each second by other devices.

views:
  dram-channels:
    title: DRAM controllers
    about: Traffic at each DRAM controller, by whether its page was open.
    needs: [dct0_hit_bandwidth]
    metrics: [dct0_hit_bandwidth, dct0_miss_bandwidth, dct1_hit_bandwidth, dct1_miss_bandwidth]
  dram-pages:
    title: DRAM pages
    about: How often an access finds its DRAM page open.
    needs: [page_hit_share]
    metrics: [page_hit_share, page_miss_share, page_conflict_share, page_table_overflow_rate]
  crossbar:
    title: Crossbar requests
    about: Who sends requests to whom within a node, beside the traffic at DRAM.
    needs: [cpu_to_memory_rate]
    metrics: [dram_bandwidth, cpu_to_memory_rate, cpu_to_io_rate, io_to_memory_rate, io_to_io_rate]
  sized-requests:
    title: Sized requests
    about: Reads and writes that are not of whole cache lines.
    needs: [sized_read_rate]
    metrics: [sized_read_rate, posted_write_rate, non_posted_write_rate]
  block-commands:
    title: Cache line commands
    about: What the caches ask of the system.
    needs: [block_read_bandwidth]
    metrics: [block_read_bandwidth, shared_block_read_bandwidth, block_writeback_bandwidth, block_upgrade_rate]
  probes:
    title: Probes
    about: What coherence probes find in the caches.
    needs: [probe_miss_rate]
    metrics: [probe_miss_rate, probe_clean_rate, probe_dirty_rate, probe_cancel_rate]
  upstream:
    title: Upstream requests
    about: Reads and writes that devices send to the processor.
    needs: [upstream_read_rate]
    metrics: [isochronous_read_rate, upstream_read_rate, isochronous_write_rate, upstream_write_rate]

demo:
  page_conflicts: dram_accesses * (0.1 + 0.2 * scene_memory)
  page_misses: 0.2 * dram_accesses
  page_hits: dram_accesses - page_conflicts - page_misses
  dct0_page_hits: 0.51 * page_hits
  dct1_page_hits: 0.49 * page_hits
  dct0_page_opens: 0.49 * (page_misses + page_conflicts)
  dct1_page_opens: 0.51 * (page_misses + page_conflicts)
  page_table_overflows: 0.01 * page_misses
  cpu_to_io_requests: uncached_requests
  io_to_memory_requests: upstream_reads + upstream_writes + isochronous_reads
  io_to_io_requests: 0
  sized_reads: upstream_reads + isochronous_reads + 0.5 * uncached_requests
  posted_writes: upstream_writes + 0.4 * uncached_requests
  non_posted_writes: 0.1 * uncached_requests
  block_reads: 0.95 * l3_misses
  shared_block_reads: 0.05 * l3_misses
  block_writebacks: dram_write_lines
  block_upgrades: 0.02 * l3_misses
  probe_misses: 0.94 * l3_misses
  probe_clean_hits: 0.04 * l3_misses
  probe_dirty_hits: 0.002 * l3_misses
  probe_cancelling_hits: 0.018 * l3_misses
  isochronous_reads: 6e3 * share
  isochronous_writes: 0
  upstream_reads: 9e4 * share
  upstream_writes: 5e4 * share
