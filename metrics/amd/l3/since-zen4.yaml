# The L3 times a sample of its misses, in units of 10 ns.
events:
  sampled_miss_wait: {spec: "amd_l3/event=0xac,umask=0x3f,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency.all}
  sampled_miss_requests: {spec: "amd_l3/event=0xad,umask=0x3f,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency_requests.all}
  sampled_near_dram_wait: {spec: "amd_l3/event=0xac,umask=0x01,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency.dram_near}
  sampled_near_dram_requests: {spec: "amd_l3/event=0xad,umask=0x01,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency_requests.dram_near}
  sampled_far_dram_wait: {spec: "amd_l3/event=0xac,umask=0x02,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency.dram_far}
  sampled_far_dram_requests: {spec: "amd_l3/event=0xad,umask=0x02,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency_requests.dram_far}
  sampled_near_cache_wait: {spec: "amd_l3/event=0xac,umask=0x04,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency.near_cache}
  sampled_near_cache_requests: {spec: "amd_l3/event=0xad,umask=0x04,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency_requests.near_cache}
  sampled_far_cache_wait: {spec: "amd_l3/event=0xac,umask=0x08,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency.far_cache}
  sampled_far_cache_requests: {spec: "amd_l3/event=0xad,umask=0x08,enallcores=1,enallslices=1,sliceid=3,threadmask=3/", vendor: l3_xi_sampled_latency_requests.far_cache}

terms:
  l3_miss_wait: 1e-8 * sampled_miss_wait / sampled_miss_requests

metrics:
  near_dram_time:
    title: DRAM
    formula: 1e-8 * sampled_near_dram_wait / sampled_near_dram_requests
    unit: seconds
    about: The mean time of an L3 miss that this node's memory serves.
  far_dram_time:
    title: Remote DRAM
    formula: 1e-8 * sampled_far_dram_wait / sampled_far_dram_requests
    unit: seconds
    about: The mean time of an L3 miss that another node's memory serves.
  near_cache_time:
    title: Other CCX
    formula: 1e-8 * sampled_near_cache_wait / sampled_near_cache_requests
    unit: seconds
    about: The mean time of an L3 miss that another CCX serves, for an address of this node.
  far_cache_time:
    title: Remote cache
    formula: 1e-8 * sampled_far_cache_wait / sampled_far_cache_requests
    unit: seconds
    about: The mean time of an L3 miss that another CCX serves, for an address of another node.

views:
  l3-miss-sources:
    title: L3 miss latency by source
    about: How long an L3 miss takes, by who serves it.
    needs: [near_dram_time]
    metrics: [near_dram_time, near_cache_time, far_dram_time, far_cache_time]

demo:
  sampled_miss_requests: l3_misses / 64
  sampled_near_dram_requests: 0.9 * sampled_miss_requests
  sampled_far_dram_requests: 0.05 * sampled_miss_requests
  sampled_near_cache_requests: 0.04 * sampled_miss_requests
  sampled_far_cache_requests: 0.01 * sampled_miss_requests
  sampled_near_dram_wait: sampled_near_dram_requests * (7 + 3 * scene_memory)
  sampled_far_dram_wait: sampled_far_dram_requests * (17 + 4 * scene_memory)
  sampled_near_cache_wait: 7.5 * sampled_near_cache_requests
  sampled_far_cache_wait: 19 * sampled_far_cache_requests
  sampled_miss_wait: sampled_near_dram_wait + sampled_far_dram_wait + sampled_near_cache_wait + sampled_far_cache_wait
