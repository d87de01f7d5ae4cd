# The core types that have an L3. On any other, these events count the L2. Meteor Lake's E-cores
# are left out because two of them have no L3, and Linux gives all of them one type.
events:
  l3_accesses: cache_references
  l3_misses: cache_misses
