# Where operations come from: the loop buffer, the op cache, the decoders or microcode.
events:
  loop_buffer_ops: {spec: "cpu/event=0xa8,umask=0x01/", vendor: LSD.UOPS}
  op_cache_ops: {spec: "cpu/event=0x79,umask=0x08/", vendor: IDQ.DSB_UOPS}
  decoder_ops: {spec: "cpu/event=0x79,umask=0x04/", vendor: IDQ.MITE_UOPS}
  microcode_ops: {spec: "cpu/event=0x79,umask=0x30/", vendor: IDQ.MS_UOPS}
  op_cache_cycles: {spec: "cpu/event=0x79,umask=0x08,cmask=1/", vendor: IDQ.DSB_UOPS, narrowed: true}
  op_cache_2_cycles: {spec: "cpu/event=0x79,umask=0x08,cmask=2/", vendor: IDQ.DSB_UOPS, narrowed: true}
  op_cache_3_cycles: {spec: "cpu/event=0x79,umask=0x08,cmask=3/", vendor: IDQ.DSB_UOPS, narrowed: true}
  op_cache_4_cycles: {spec: "cpu/event=0x79,umask=0x08,cmask=4/", vendor: IDQ.DSB_UOPS, narrowed: true}
  decoder_cycles: {spec: "cpu/event=0x79,umask=0x04,cmask=1/", vendor: IDQ.MITE_UOPS, narrowed: true}
  decoder_2_cycles: {spec: "cpu/event=0x79,umask=0x04,cmask=2/", vendor: IDQ.MITE_UOPS, narrowed: true}
  decoder_3_cycles: {spec: "cpu/event=0x79,umask=0x04,cmask=3/", vendor: IDQ.MITE_UOPS, narrowed: true}
  decoder_4_cycles: {spec: "cpu/event=0x79,umask=0x04,cmask=4/", vendor: IDQ.MITE_UOPS, narrowed: true}

terms:
  ops_delivered: loop_buffer_ops + op_cache_ops + decoder_ops + microcode_ops

metrics:
  loop_buffer_rate:
    title: Loop ops/s
    formula: loop_buffer_ops / seconds
    unit: per_second
    about: Operations from the loop buffer each second.
  decoder_share:
    title: Decoders
    formula: decoder_ops / ops_delivered
    unit: fraction
    about: The share of delivered operations that came from the decoders.
  microcode_share:
    title: Microcode
    formula: microcode_ops / ops_delivered
    unit: fraction
    about: The share of delivered operations that came from microcode.
  microcode_rate:
    title: Ucode ops/s
    formula: microcode_ops / seconds
    unit: per_second
    about: Operations from microcode each second.
  op_cache_gave_1:
    title: Op$ 1 op
    formula: (op_cache_cycles - op_cache_2_cycles) / op_cache_cycles
    unit: fraction
    about: Of the cycles in which the op cache gave micro-operations, the share with one.
  op_cache_gave_2:
    title: Op$ 2 ops
    formula: (op_cache_2_cycles - op_cache_3_cycles) / op_cache_cycles
    unit: fraction
    about: Of the cycles in which the op cache gave micro-operations, the share with two.
  op_cache_gave_3:
    title: Op$ 3 ops
    formula: (op_cache_3_cycles - op_cache_4_cycles) / op_cache_cycles
    unit: fraction
    about: Of the cycles in which the op cache gave micro-operations, the share with three.
  op_cache_gave_4:
    title: Op$ 4+ ops
    formula: op_cache_4_cycles / op_cache_cycles
    unit: fraction
    about: Of the cycles in which the op cache gave micro-operations, the share with four or more.

views:
  op-cache:
    title: Op cache
    about: How much of the work skips the decoders.
    needs: [op_cache_hitrate]
    metrics: [ipc, op_cache_hitrate, op_cache_width, op_cache_active, decoder_width, decoder_active,
              op_cache_rate, decoder_rate]
  op-sources:
    title: Sources of operations
    about: What feeds the pipeline, and how much of it is thrown away.
    needs: [op_cache_hitrate]
    metrics: [ipc, loop_buffer_share, op_cache_hitrate, decoder_share, microcode_share,
              discarded_ops, loop_buffer_rate, op_cache_rate, decoder_rate, microcode_rate]
  op-cache-widths:
    title: Op cache widths
    about: Cycles by how many operations the op cache delivered.
    needs: [op_cache_gave_1]
    metrics: [ipc, op_cache_active, op_cache_width, op_cache_gave_1, op_cache_gave_2,
              op_cache_gave_3, op_cache_gave_4]
  decoder-widths:
    title: Decoder widths
    about: Cycles by how many operations the decoders delivered.
    needs: [decoder_gave_1]
    metrics: [ipc, decoder_active, decoder_width, decoder_gave_1, decoder_gave_2, decoder_gave_3,
              decoder_gave_4, decoder_gave_5]

demo:
  loop_buffer_ops: ops_issued * 0.15 * (1 - scene_frontend)
  decoder_ops: ops_issued * (0.08 + 0.6 * scene_frontend)
  microcode_ops: 0.02 * ops_issued
  op_cache_ops: ops_issued - loop_buffer_ops - decoder_ops - microcode_ops
  op_cache_cycles: op_cache_ops / 2.9
  op_cache_2_cycles: 0.85 * op_cache_cycles
  op_cache_3_cycles: 0.6 * op_cache_cycles
  op_cache_4_cycles: 0.45 * op_cache_cycles
  decoder_cycles: decoder_ops / 2.9
  decoder_2_cycles: 0.85 * decoder_cycles
  decoder_3_cycles: 0.6 * decoder_cycles
  decoder_4_cycles: 0.45 * decoder_cycles
