# What every core from Ice Lake and Goldmont Plus on has, big or small.
terms:
  dtlb_walks: load_walks + store_walks
