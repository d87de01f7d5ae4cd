events:
  load_queue_filled_cycles: {spec: "cpu/event=0x23,umask=0x01/", vendor: "LOAD_Q_STORE_Q_FULL:LOAD_QUEUE"}
  store_queue_filled_cycles: {spec: "cpu/event=0x23,umask=0x02/", vendor: "LOAD_Q_STORE_Q_FULL:STORE_QUEUE"}
  l1d_fill_errors: {spec: "cpu/event=0x42,umask=0x08/", vendor: "DATA_CACHE_REFILLS_FROM_L2_OR_NORTHBRIDGE:READ_ERROR"}
  module_lines_in: {spec: "cpu/event=0x6c,umask=0x2f/", vendor: "SYSTEM_READ_RESPONSES:EXCLUSIVE:MODIFIED:SHARED:OWNED:MODIFIED_UNWRITTEN"}
  module_octwords_out: {spec: "cpu/event=0x6d,umask=0x01/", vendor: "OCTWORD_WRITE_TRANSFERS:OCTWORD_WRITE_TRANSFER"}
  uncached_requests: {spec: "cpu/event=0x65,umask=0x01/", vendor: "MEMORY_REQUESTS:NON_CACHEABLE"}

metrics:
  l1d_hit_bandwidth:
    title: L1D hit BW
    formula: 16 * (l1d_accesses - l1d_misses) / seconds
    unit: bytes_per_second
    about: The most data that L1 hits can have moved, at 16 bytes each.
  l1d_system_bandwidth:
    title: Sys to L1D
    formula: line_bytes * l2_data_misses / seconds
    unit: bytes_per_second
    about: Data that the L1 data cache took from beyond the L2.
  load_queue_filled:
    title: LDQ filled
    formula: load_queue_filled_cycles / cycles
    unit: fraction
    about: The share of cycles in which the load queue was full, whether or not dispatch waited for it.
  store_queue_filled:
    title: STQ filled
    formula: store_queue_filled_cycles / cycles
    unit: fraction
    about: The share of cycles in which the store queue was full, whether or not dispatch waited for it.
  l1d_fill_error_rate:
    title: Fill err/s
    formula: l1d_fill_errors / seconds
    unit: per_second
    about: L1 data cache fills each second that came back with a read error.
  module_read_bandwidth:
    title: Data in
    formula: line_bytes * module_lines_in / seconds
    unit: bytes_per_second
    about: Lines that came into the module from the L3, another module or memory.
  module_write_bandwidth:
    title: Data out
    formula: 16 * module_octwords_out / seconds
    unit: bytes_per_second
    about: Data that left the module, as evicted lines or uncached writes.
  uncached_request_rate:
    title: Uncached/s
    formula: uncached_requests / seconds
    unit: per_second
    about: Requests to uncached memory each second, most of them to devices.

views:
  l1d:
    title: L1 data cache
    about: L1 data cache hits, where its fills come from, and the queues before it.
    needs: [l1d_hit_bandwidth]
    metrics: [l1d_hitrate, l1d_mpki, l1d_hit_bandwidth, l2_data_bandwidth, l1d_system_bandwidth,
              load_queue_filled, store_queue_filled, l1d_fill_error_rate]
  off-module:
    title: Traffic beyond the module
    about: Data that crosses between each core and the northbridge.
    needs: [module_read_bandwidth]
    metrics: [ipc, module_read_bandwidth, module_write_bandwidth, uncached_request_rate]

demo:
  load_queue_filled_cycles: 1.2 * load_queue_full_cycles
  store_queue_filled_cycles: 1.2 * store_queue_full_cycles
  l1d_fill_errors: 0
  module_lines_in: l2_misses
  module_octwords_out: 4 * l2_victims
  uncached_requests: 200 + 3000 * scene_load
