# The names that NetBSD's pmc has for K10 alone.
events:
  seg-load-all: {spec: "cpu/event=0x20,umask=0x7f/", vendor: "SEGMENT_REGISTER_LOADS:ALL"}
  seg-load-es: {spec: "cpu/event=0x20,umask=0x01/", vendor: "SEGMENT_REGISTER_LOADS:ES"}
  seg-load-cs: {spec: "cpu/event=0x20,umask=0x02/", vendor: "SEGMENT_REGISTER_LOADS:CS"}
  seg-load-ss: {spec: "cpu/event=0x20,umask=0x04/", vendor: "SEGMENT_REGISTER_LOADS:SS"}
  seg-load-ds: {spec: "cpu/event=0x20,umask=0x08/", vendor: "SEGMENT_REGISTER_LOADS:DS"}
  seg-load-fs: {spec: "cpu/event=0x20,umask=0x10/", vendor: "SEGMENT_REGISTER_LOADS:FS"}
  seg-load-gs: {spec: "cpu/event=0x20,umask=0x20/", vendor: "SEGMENT_REGISTER_LOADS:GS"}
  seg-load-hs: {spec: "cpu/event=0x20,umask=0x40/", vendor: "SEGMENT_REGISTER_LOADS:HS"}
  l1cache-refill-system: l2_data_misses
  l1cache-refill-invalid:
    spec: l1cache-refill-system
    about: Refills from beyond the L2. Despite pmc's name for it, K10 counts no refills of invalid lines.
  l1cache-load: {spec: "cpu/event=0x43,umask=0x1f/", vendor: "DATA_CACHE_REFILLS_FROM_SYSTEM:ALL"}
  l1DTLB-hit-all: {spec: "cpu/event=0x4d,umask=0x07/", vendor: "L1_DTLB_HIT:ALL"}
  l1DTLB-hit-4Kpage: {spec: "cpu/event=0x4d,umask=0x01/", vendor: "L1_DTLB_HIT:L1_4K_TLB_HIT"}
  l1DTLB-hit-2Mpage: {spec: "cpu/event=0x4d,umask=0x02/", vendor: "L1_DTLB_HIT:L1_2M_TLB_HIT"}
  l1DTLB-hit-1Gpage: {spec: "cpu/event=0x4d,umask=0x04/", vendor: "L1_DTLB_HIT:L1_1G_TLB_HIT"}
  l1DTLB-miss-all: dtlb_l2_hits
  l1DTLB-miss-4Kpage: {spec: "cpu/event=0x45,umask=0x01/", vendor: "L1_DTLB_MISS_AND_L2_DTLB_HIT:L2_4K_TLB_HIT"}
  l1DTLB-miss-2Mpage: {spec: "cpu/event=0x45,umask=0x02/", vendor: "L1_DTLB_MISS_AND_L2_DTLB_HIT:L2_2M_TLB_HIT"}
  l1DTLB-miss-1Gpage: {spec: "cpu/event=0x45,umask=0x04/", vendor: "L1_DTLB_MISS_AND_L2_DTLB_HIT:L2_1G_TLB_HIT"}
  l2DTLB-miss-all: {spec: "cpu/event=0x46,umask=0x03/", vendor: "L1_DTLB_AND_L2_DTLB_MISS:4K_TLB_RELOAD:2M_TLB_RELOAD"}
  l2DTLB-miss-4Kpage: {spec: "cpu/event=0x46,umask=0x01/", vendor: "L1_DTLB_AND_L2_DTLB_MISS:4K_TLB_RELOAD"}
  l2DTLB-miss-2Mpage: {spec: "cpu/event=0x46,umask=0x02/", vendor: "L1_DTLB_AND_L2_DTLB_MISS:2M_TLB_RELOAD"}
  l2ITLB-miss-all: itlb_walks
  l2ITLB-miss-4Kpage: {spec: "cpu/event=0x85,umask=0x01/", vendor: "L1_ITLB_MISS_AND_L2_ITLB_MISS:4K_PAGE_FETCHES"}
  l2ITLB-miss-2Mpage: {spec: "cpu/event=0x85,umask=0x02/", vendor: "L1_ITLB_MISS_AND_L2_ITLB_MISS:2M_PAGE_FETCHES"}
  ins-fetch-stall: fetch_stall_cycles
  ins-empty: stalled_cycles_frontend
  branch-near-retired: returns
  branch-near-miss-retired: return_misses
  branch-indirect-miss-retired: indirect_misses
  fpu-exceptions: fp_exceptions    # pmc's empty umask would count nothing
  break-match0: {spec: "cpu/event=0xdc/", vendor: DR0_BREAKPOINT_MATCHES}
  break-match1: {spec: "cpu/event=0xdd/", vendor: DR1_BREAKPOINT_MATCHES}
  break-match2: {spec: "cpu/event=0xde/", vendor: DR2_BREAKPOINT_MATCHES}
  break-match3: {spec: "cpu/event=0xdf/", vendor: DR3_BREAKPOINT_MATCHES}
