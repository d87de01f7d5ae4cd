events:
  l3_slice0_accesses: {spec: "amd_l3/event=0x04,umask=0xff,slicemask=1/", vendor: l3_lookup_state.all_l3_req_typs, narrowed: true}
  l3_slice1_accesses: {spec: "amd_l3/event=0x04,umask=0xff,slicemask=2/", vendor: l3_lookup_state.all_l3_req_typs, narrowed: true}
  l3_slice2_accesses: {spec: "amd_l3/event=0x04,umask=0xff,slicemask=4/", vendor: l3_lookup_state.all_l3_req_typs, narrowed: true}
  l3_slice3_accesses: {spec: "amd_l3/event=0x04,umask=0xff,slicemask=8/", vendor: l3_lookup_state.all_l3_req_typs, narrowed: true}
  l3_dirty_victims: {spec: "amd_l3/event=0x09,umask=0xe8/", uncertain: true}
  l3_clean_victims: {spec: "amd_l3/event=0x09,umask=0x10/", uncertain: true}
  l3_shared_victims: {spec: "amd_l3/event=0x09,umask=0x04/", uncertain: true}
  l3_fills_of_present_lines: {spec: "amd_l3/event=0x09,umask=0x02/", uncertain: true}
  l3_fills_of_free_lines: {spec: "amd_l3/event=0x09,umask=0x01/", uncertain: true}
  l2_victims_alone: {spec: "amd_l3/event=0x03,umask=0x01/", uncertain: true}
  l2_upgrades: {spec: "amd_l3/event=0x03,umask=0x02/", uncertain: true}
  l2_misses_with_victim: {spec: "amd_l3/event=0x03,umask=0x54/", uncertain: true}
  l2_misses_without_victim: {spec: "amd_l3/event=0x03,umask=0xa8/", uncertain: true}

terms:
  l3_fills: l2_victims_alone + l2_misses_with_victim

metrics:
  l3_slice0_share:
    title: Slice 0
    formula: l3_slice0_accesses / l3_accesses
    unit: fraction
    about: The share of L3 requests that slice 0 looked up.
  l3_slice1_share:
    title: Slice 1
    formula: l3_slice1_accesses / l3_accesses
    unit: fraction
    about: The share of L3 requests that slice 1 looked up.
  l3_slice2_share:
    title: Slice 2
    formula: l3_slice2_accesses / l3_accesses
    unit: fraction
    about: The share of L3 requests that slice 2 looked up.
  l3_slice3_share:
    title: Slice 3
    formula: l3_slice3_accesses / l3_accesses
    unit: fraction
    about: The share of L3 requests that slice 3 looked up.
  l3_clean_victim_bandwidth:
    title: Clean out
    formula: line_bytes * l3_clean_victims / seconds
    unit: bytes_per_second
    about: Unmodified lines, held nowhere else, that the L3 dropped to make room.
  l3_shared_victim_bandwidth:
    title: Shared out
    formula: line_bytes * l3_shared_victims / seconds
    unit: bytes_per_second
    about: Shared lines that the L3 dropped to make room.
  l3_refill_bandwidth:
    title: Line present
    formula: line_bytes * l3_fills_of_present_lines / seconds
    unit: bytes_per_second
    about: Lines put into the L3 that replaced their own older copy.
  l3_free_fill_bandwidth:
    title: Line free
    formula: line_bytes * l3_fills_of_free_lines / seconds
    unit: bytes_per_second
    about: Lines put into the L3 that took an empty place.
  l2_victim_bandwidth:
    title: L2 victims
    formula: line_bytes * l2_victims_alone / seconds
    unit: bytes_per_second
    about: Lines that an L2 passed to the L3 without asking for another.
  l2_upgrade_rate:
    title: Upgrades/s
    formula: l2_upgrades / seconds
    unit: per_second
    about: Requests each second for the right to write a line that an L2 holds.
  l2_swap_bandwidth:
    title: Miss+victim
    formula: line_bytes * l2_misses_with_victim / seconds
    unit: bytes_per_second
    about: L2 misses that passed a line to the L3 in exchange, at one line each.
  l2_plain_miss_bandwidth:
    title: Miss alone
    formula: line_bytes * l2_misses_without_victim / seconds
    unit: bytes_per_second
    about: L2 misses that passed no line to the L3, at one line each.

views:
  l3-slices:
    title: L3 slices
    about: How evenly requests spread over the four slices of each L3.
    needs: [l3_slice0_share]
    metrics: [l3_hitrate, l3_hit_bandwidth, l3_slice0_share, l3_slice1_share, l3_slice2_share, l3_slice3_share]
  l3-victims:
    title: L3 victims
    about: What leaves the L3 when a line comes in.
    needs: [l3_dirty_victim_bandwidth]
    metrics: [l3_dirty_victim_bandwidth, l3_clean_victim_bandwidth, l3_shared_victim_bandwidth,
              l3_refill_bandwidth, l3_free_fill_bandwidth]
  l3-requests:
    title: L3 by request
    about: What the L2s ask of the L3.
    needs: [l2_victim_bandwidth]
    metrics: [l3_hitrate, l2_victim_bandwidth, l2_upgrade_rate, l2_swap_bandwidth,
              l2_plain_miss_bandwidth]

demo:
  l3_slice0_accesses: 0.26 * l3_accesses
  l3_slice1_accesses: 0.24 * l3_accesses
  l3_slice2_accesses: 0.255 * l3_accesses
  l3_slice3_accesses: 0.245 * l3_accesses
  l3_dirty_victims: dram_write_lines
  l3_clean_victims: 0.5 * l3_misses
  l3_shared_victims: 0.1 * l3_misses
  l3_fills_of_present_lines: 0.1 * l3_hits
  l3_fills_of_free_lines: 0.8 * l3_hits
  l2_victims_alone: 0.03 * l3_accesses
  l2_upgrades: 0.02 * l3_accesses
  l2_misses_with_victim: 0.9 * l3_accesses
  l2_misses_without_victim: 0.08 * l3_accesses
