# The names that NetBSD's pmc gives to events on both CPUs.
events:
  l1cache-access: l1d_accesses
  l1cache-miss: l1d_misses
  l1cache-refill: {spec: "cpu/event=0x42,umask=0x1f/", vendor: "DATA_CACHE_REFILLS:ALL"}
  l1cache-refill-shared: {spec: "cpu/event=0x42,umask=0x02/", vendor: "DATA_CACHE_REFILLS:L2_SHARED"}
  l1cache-refill-exclusive: {spec: "cpu/event=0x42,umask=0x04/", vendor: "DATA_CACHE_REFILLS:L2_EXCLUSIVE"}
  l1cache-refill-owner: {spec: "cpu/event=0x42,umask=0x08/", vendor: "DATA_CACHE_REFILLS:L2_OWNED"}
  l1cache-refill-modified: {spec: "cpu/event=0x42,umask=0x10/", vendor: "DATA_CACHE_REFILLS:L2_MODIFIED"}
  l1cache-load-invalid: {spec: "cpu/event=0x43,umask=0x01/", vendor: "DATA_CACHE_REFILLS_FROM_SYSTEM:INVALID"}
  l1cache-load-shared: {spec: "cpu/event=0x43,umask=0x02/", vendor: "DATA_CACHE_REFILLS_FROM_SYSTEM:SHARED"}
  l1cache-load-exclusive: {spec: "cpu/event=0x43,umask=0x04/", vendor: "DATA_CACHE_REFILLS_FROM_SYSTEM:EXCLUSIVE"}
  l1cache-load-owner: {spec: "cpu/event=0x43,umask=0x08/", vendor: "DATA_CACHE_REFILLS_FROM_SYSTEM:OWNED"}
  l1cache-load-modified: {spec: "cpu/event=0x43,umask=0x10/", vendor: "DATA_CACHE_REFILLS_FROM_SYSTEM:MODIFIED"}
  l1cache-writeback: {spec: "cpu/event=0x44,umask=0x1f/", vendor: "DATA_CACHE_LINES_EVICTED:INVALID:SHARED:EXCLUSIVE:OWNED:MODIFIED"}
  l1cache-writeback-invalid: {spec: "cpu/event=0x44,umask=0x01/", vendor: "DATA_CACHE_LINES_EVICTED:INVALID"}
  l1cache-writeback-shared: {spec: "cpu/event=0x44,umask=0x02/", vendor: "DATA_CACHE_LINES_EVICTED:SHARED"}
  l1cache-writeback-exclusive: {spec: "cpu/event=0x44,umask=0x04/", vendor: "DATA_CACHE_LINES_EVICTED:EXCLUSIVE"}
  l1cache-writeback-owner: {spec: "cpu/event=0x44,umask=0x08/", vendor: "DATA_CACHE_LINES_EVICTED:OWNED"}
  l1cache-writeback-modified: {spec: "cpu/event=0x44,umask=0x10/", vendor: "DATA_CACHE_LINES_EVICTED:MODIFIED"}
  l1ITLB-miss: itlb_l2_hits
  mem-misalign-ref: misaligned_accesses
  ins-fetch: l1i_accesses
  ins-fetch-miss: l1i_misses
  ins-refill-l2: l1i_l2_fills
  ins-refill-sys: l1i_system_fills
  ins-retired: instructions
  branch-retired: branches
  branch-miss-retired: branch_misses
  branch-taken-retired: taken_branches
  branch-taken-miss-retired: {spec: "cpu/event=0xc5/", vendor: RETIRED_TAKEN_BRANCH_INSTRUCTIONS_MISPREDICTED}
  branch-far-retired: {spec: "cpu/event=0xc6/", vendor: RETIRED_FAR_CONTROL_TRANSFERS}
  branch-resync-retired: {spec: "cpu/event=0xc7/", vendor: RETIRED_BRANCH_RESYNCS}
  int-hw: {spec: "cpu/event=0xcf/", vendor: INTERRUPTS_TAKEN}
  int-cycles-masked: {spec: "cpu/event=0xcd/", vendor: INTERRUPTS_MASKED_CYCLES}
  int-cycles-masked-pending: {spec: "cpu/event=0xce/", vendor: INTERRUPTS_MASKED_CYCLES_WITH_INTERRUPT_PENDING}
