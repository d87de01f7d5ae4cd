events:
  blocked_loads: {spec: "cpu/event=0x03,umask=0x10/", vendor: LD_BLOCKS.ALL_BLOCK}
  aliased_loads: {spec: "cpu/event=0x03,umask=0x04/", vendor: LD_BLOCKS.4K_ALIAS}
  store_data_waits: {spec: "cpu/event=0x03,umask=0x01/", vendor: LD_BLOCKS.DATA_UNKNOWN}
  failed_forwards: {spec: "cpu/event=0x03,umask=0x02/", vendor: LD_BLOCKS.STORE_FORWARD}
  l2_queue_rejects: {spec: "cpu/event=0x31/", vendor: CORE_REJECT_L2Q.ALL}
  external_queue_rejects: {spec: "cpu/event=0x30/", vendor: L2_REJECT_XQ.ALL}
  answered_requests:
    spec: cpu/event=0xb7,umask=0x01,offcore_rsp=0x18000/
    vendor: OFFCORE_RESPONSE.ANY_REQUEST.ANY_RESPONSE
  modified_transfers:
    spec: cpu/event=0xb7,umask=0x01,offcore_rsp=0x1000008000/
    vendor: OFFCORE_RESPONSE.ANY_REQUEST.L2_MISS.HITM_OTHER_CORE

metrics:
  blocked_loads_pki:
    title: Blocked/ki
    formula: 1000 * blocked_loads / instructions
    unit: per_ki
    about: Retired loads that had to wait for any reason, in 1,000 instructions.
  blocked_load_share:
    title: Blocked
    formula: blocked_loads / loads
    unit: fraction
    about: The share of retired loads that had to wait for any reason.
  failed_forwards_pki:
    title: No fwd/ki
    formula: 1000 * failed_forwards / instructions
    unit: per_ki
    about: Loads that overlapped a store in a way that cannot be forwarded, in 1,000 instructions.
  l2_queue_rejects_pki:
    title: L2Q rej/ki
    formula: 1000 * l2_queue_rejects / instructions
    unit: per_ki
    about: Requests that the queue into the L2 turned away, in 1,000 instructions.
  external_queue_rejects_pki:
    title: XQ rej/ki
    formula: 1000 * external_queue_rejects / instructions
    unit: per_ki
    about: L2 misses and writebacks that the queue to memory turned away, in 1,000 instructions.
  modified_transfer_share:
    title: Other core
    formula: modified_transfers / answered_requests
    unit: fraction
    about: The share of requests that missed the L2 and were served from a line that another core had
      modified.
  modified_transfer_bandwidth:
    title: Transfer BW
    formula: line_bytes * modified_transfers / seconds
    unit: bytes_per_second
    about: Data that came from lines which another core had modified.
  modified_transfers_pki:
    title: Transfers/ki
    formula: 1000 * modified_transfers / instructions
    unit: per_ki
    about: Lines that came modified from another core, in 1,000 instructions.

views:
  l2:
    title: L2 cache
    about: Hits, misses and traffic in the L2, and its queues.
    needs: [l2_hitrate]
    metrics: [ipc, l2_hitrate, l2_mpki, l2_hit_bandwidth, l2_queue_rejects_pki, external_queue_rejects_pki]
  blocked-loads:
    title: Blocked loads
    about: Loads that wait for older stores or for the micro-TLB.
    needs: [blocked_loads_pki]
    metrics: [ipc, blocked_load_share, blocked_loads_pki, aliased_loads_pki, store_data_waits_pki,
              failed_forwards_pki, micro_tlb_blocks_pki]
  core-to-core:
    title: Core to core
    about: Modified lines that move between cores.
    needs: [modified_transfer_share]
    metrics: [ipc, modified_transfer_share, modified_transfer_bandwidth, modified_transfers_pki]

demo:
  failed_forwards: 0.002 * loads
  blocked_loads: aliased_loads + store_data_waits + failed_forwards + micro_tlb_blocks
  l2_queue_rejects: 0.2 * scene_memory * l2_accesses
  external_queue_rejects: 0.3 * scene_memory * l2_misses
  answered_requests: l2_accesses
  modified_transfers: 0.01 * l2_misses
