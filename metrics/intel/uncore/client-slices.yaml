events:
  slice_hits:
    spec: uncore_cbox/event=0x34,umask=0x87/
    vendor: UNC_CBO_CACHE_LOOKUP.ANY_M + UNC_CBO_CACHE_LOOKUP.ANY_ES
  slice_misses: {spec: "uncore_cbox/event=0x34,umask=0x88/", vendor: UNC_CBO_CACHE_LOOKUP.ANY_I}
  slice_modified_hits: {spec: "uncore_cbox/event=0x34,umask=0x81/", vendor: UNC_CBO_CACHE_LOOKUP.ANY_M}
  slice_exclusive_hits: {spec: "uncore_cbox/event=0x34,umask=0x82/", uncertain: true}
  slice_shared_hits: {spec: "uncore_cbox/event=0x34,umask=0x84/", uncertain: true}
  clean_snoop_hits:
    spec: uncore_cbox/event=0x22,umask=0x44/
    vendor: UNC_CBO_XSNP_RESPONSE.HIT_XCORE
  modified_snoop_hits:
    spec: uncore_cbox/event=0x22,umask=0x48/
    vendor: UNC_CBO_XSNP_RESPONSE.HITM_XCORE

metrics:
  slice_modified_share:
    title: Modified
    formula: slice_modified_hits / slice_hits
    unit: fraction
    about: The share of L3 hits on modified lines.
  slice_modified_bandwidth:
    title: Modified BW
    formula: line_bytes * slice_modified_hits / seconds
    unit: bytes_per_second
    about: What the L3 served from modified lines.
  slice_exclusive_share:
    title: Exclusive
    formula: slice_exclusive_hits / slice_hits
    unit: fraction
    about: The share of L3 hits on clean lines held by one core, which are mostly data.
  slice_exclusive_bandwidth:
    title: Exclusive BW
    formula: line_bytes * slice_exclusive_hits / seconds
    unit: bytes_per_second
    about: What the L3 served from clean lines held by one core, which are mostly data.
  slice_shared_share:
    title: Shared
    formula: slice_shared_hits / slice_hits
    unit: fraction
    about: The share of L3 hits on shared lines, which are code or data that several cores read.
  slice_shared_bandwidth:
    title: Shared BW
    formula: line_bytes * slice_shared_hits / seconds
    unit: bytes_per_second
    about: What the L3 served from shared lines, which are code or data that several cores read.
  core_to_core_bandwidth:
    title: Core to core
    formula: line_bytes * (clean_snoop_hits + modified_snoop_hits) / seconds
    unit: bytes_per_second
    about: Lines that one core asked for and a snoop found in another.
  clean_snoop_bandwidth:
    title: Clean BW
    formula: line_bytes * clean_snoop_hits / seconds
    unit: bytes_per_second
    about: Lines that one core asked for and another held unmodified.
  modified_snoop_bandwidth:
    title: Modified BW
    formula: line_bytes * modified_snoop_hits / seconds
    unit: bytes_per_second
    about: Lines that one core asked for and another had modified.
  snoop_rate:
    title: Snoops/s
    formula: snoop_responses / seconds
    unit: per_second
    about: Answers from cores to the L3's snoops each second, whatever caused the snoop.
  snoop_hitrate:
    title: Snoop hit
    higher_is_better: true
    formula: snoop_hits / snoop_responses
    unit: fraction
    about: The share of snoops that found the line in a core.
  snoop_hit_bandwidth:
    title: Snoop hit BW
    formula: line_bytes * snoop_hits / seconds
    unit: bytes_per_second
    about: Lines that snoops found in cores, for other cores, devices or evictions.
  snoop_invalidation_share:
    title: Invalidating
    formula: snoop_invalidations / snoop_responses
    unit: fraction
    about: The share of snoops that took a line away from a core.
  snoop_invalidation_rate:
    title: Inval/s
    formula: snoop_invalidations / seconds
    unit: per_second
    about: Lines that snoops took away from cores each second.
  snoop_invalidation_bandwidth:
    title: Inval BW
    formula: line_bytes * snoop_invalidations / seconds
    unit: bytes_per_second
    about: Data that snoops took away from cores.

views:
  slice-states:
    title: L3 hits by state
    about: Whether the lines that hit were modified, private data, or code and shared data.
    needs: [slice_modified_share]
    metrics: [slice_hit_bandwidth, slice_modified_share, slice_exclusive_share, slice_shared_share,
              slice_modified_bandwidth, slice_exclusive_bandwidth, slice_shared_bandwidth]
  snoops:
    title: Snoop hits
    about: Lines that the L3 had to look for in the cores' own caches.
    needs: [core_to_core_bandwidth]
    metrics: [core_to_core_bandwidth, clean_snoop_bandwidth, modified_snoop_bandwidth, snoop_rate,
              snoop_hitrate, snoop_hit_bandwidth]
  invalidations:
    title: Snoop invalidations
    about: Lines that the L3 took away from the cores.
    needs: [snoop_invalidation_share]
    metrics: [snoop_rate, snoop_invalidation_share, snoop_invalidation_rate,
              snoop_invalidation_bandwidth]

demo:
  slice_modified_hits: 0.3 * slice_hits
  slice_shared_hits: slice_hits * (0.1 + 0.3 * scene_frontend)
  slice_exclusive_hits: slice_hits - slice_modified_hits - slice_shared_hits
  clean_snoop_hits: 0.02 * l3_hits
  modified_snoop_hits: 0.008 * l3_hits
  snoop_hits: clean_snoop_hits + modified_snoop_hits + 0.01 * l3_misses
  snoop_invalidations: 0.5 * snoop_hits
  snoop_responses: 2 * snoop_hits + 0.3 * l3_misses
