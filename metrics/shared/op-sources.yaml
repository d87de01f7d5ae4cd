# Where micro-operations come from. `ops_delivered` is the sum of every source.
metrics:
  op_cache_hitrate:
    title: Op$ share
    higher_is_better: true
    formula: op_cache_ops / ops_delivered
    unit: fraction
    about: The share of micro-operations that came from the op cache, and so needed no decoding.
  op_cache_rate:
    title: Op$ ops/s
    formula: op_cache_ops / seconds
    unit: per_second
    about: Micro-operations from the op cache each second.
  op_cache_width:
    title: Op$ width
    formula: op_cache_ops / op_cache_cycles
    range: [0, 16]
    about: Micro-operations from the op cache in each cycle that it gave any.
  op_cache_active:
    title: Op$ active
    formula: op_cache_cycles / cycles
    unit: fraction
    about: The share of cycles in which the op cache gave micro-operations.
  decoder_rate:
    title: Dec ops/s
    formula: decoder_ops / seconds
    unit: per_second
    about: Micro-operations from the decoders each second.
  decoder_width:
    title: Dec width
    formula: decoder_ops / decoder_cycles
    range: [0, 16]
    about: Micro-operations from the decoders in each cycle that they gave any.
  decoder_active:
    title: Dec active
    formula: decoder_cycles / cycles
    unit: fraction
    about: The share of cycles in which the decoders gave micro-operations.
  loop_buffer_share:
    title: Loop share
    formula: loop_buffer_ops / ops_delivered
    unit: fraction
    about: The share of micro-operations that the loop buffer replayed.
  decoder_gave_1:
    title: Dec 1 op
    formula: (decoder_cycles - decoder_2_cycles) / decoder_cycles
    unit: fraction
    about: Of the cycles in which the decoders gave micro-operations, the share with one.
  decoder_gave_2:
    title: Dec 2 ops
    formula: (decoder_2_cycles - decoder_3_cycles) / decoder_cycles
    unit: fraction
    about: Of the cycles in which the decoders gave micro-operations, the share with two.
  decoder_gave_3:
    title: Dec 3 ops
    formula: (decoder_3_cycles - decoder_4_cycles) / decoder_cycles
    unit: fraction
    about: Of the cycles in which the decoders gave micro-operations, the share with three.
  decoder_gave_4:
    title: Dec 4+ ops
    formula: decoder_4_cycles / decoder_cycles
    unit: fraction
    about: Of the cycles in which the decoders gave micro-operations, the share with four or more.
