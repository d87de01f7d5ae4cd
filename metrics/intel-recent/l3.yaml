# The cores that have an L3. Goldmont Plus has none, nor have the low-power cores of Lunar and Arrow Lake.
families: [icelake, icelake-sp, tigerlake, alderlake, alderlake-n, sapphirerapids, emeraldrapids,
           graniterapids, sierraforest, meteorlake, lunarlake/p, arrowlake/p, arrowlake/e]
events:
  l3_accesses: cache_references
  l3_misses: cache_misses
