# The core types that have an L3. On any other, these events count the L2. Meteor Lake's E-cores
# are left out because two of them have no L3, and Linux gives all of them one type.
families: [icelake, icelake-sp, tigerlake, alderlake, alderlake-n, sapphirerapids, emeraldrapids,
           graniterapids, sierraforest, meteorlake/p, lunarlake/p, arrowlake/p, arrowlake/e]
events:
  l3_accesses: cache_references
  l3_misses: cache_misses
