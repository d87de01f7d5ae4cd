# The core types that have an L3. On any other, these events count the L2. E-cores are left out
# where some of them have no L3, as on Meteor Lake, because Linux gives all of them one type.
events:
  l3_accesses: cache_references
  l3_misses: cache_misses
