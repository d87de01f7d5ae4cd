metrics:
  aliased_loads_pki:
    title: 4K alias/ki
    formula: 1000 * aliased_loads / instructions
    unit: per_ki
    about: Loads that waited for a store whose address only shared its low 12 bits, in 1,000 instructions.
  store_data_waits_pki:
    title: No data/ki
    formula: 1000 * store_data_waits / instructions
    unit: per_ki
    about: Loads that waited because the store to forward from had no data yet, in 1,000 instructions.

demo:
  aliased_loads: 0.004 * loads
  store_data_waits: 0.009 * loads
