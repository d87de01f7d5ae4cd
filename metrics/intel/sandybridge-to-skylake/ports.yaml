# A core's threads share its ports, so their use is a share of the core's cycles.
events:
  port0_ops: {spec: "cpu/event=0xa1,umask=0x01/", vendor: UOPS_DISPATCHED_PORT.PORT_0}
  port1_ops: {spec: "cpu/event=0xa1,umask=0x02/", vendor: UOPS_DISPATCHED_PORT.PORT_1}

metrics:
  port0_use:
    title: Port 0
    formula: port0_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 0 began an operation. It does arithmetic, vector
      multiplies and divides.
  port1_use:
    title: Port 1
    formula: port1_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 1 began an operation. It does arithmetic, integer
      multiplies and vector adds.
  port2_use:
    title: Port 2
    formula: port2_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 2 began an operation. It does loads and store addresses.
  port3_use:
    title: Port 3
    formula: port3_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 3 began an operation. It is the twin of port 2.
  port4_use:
    title: Port 4
    formula: port4_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 4 began an operation. It takes the data of stores.
  port5_use:
    title: Port 5
    formula: port5_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 5 began an operation. It does arithmetic and shuffles,
      and before Haswell all branches.
  port6_use:
    title: Port 6
    formula: port6_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 6 began an operation. It does integer arithmetic and
      taken branches.
  port7_use:
    title: Port 7
    formula: port7_ops / core_cycles
    unit: fraction
    about: The share of cycles in which port 7 began an operation. It does simple store addresses.

views:
  alu-ports:
    title: Arithmetic ports
    about: How busy the ports for arithmetic and branches are.
    needs: [port0_use]
    metrics: [ipc, port0_use, port1_use, port5_use, port6_use]
  memory-ports:
    title: Memory ports
    about: How busy the ports for loads and stores are.
    needs: [port2_use]
    metrics: [ipc, port2_use, port3_use, port4_use, port7_use]

demo:
  port0_ops: ops_issued * (0.14 + 0.06 * scene_fp)
  port1_ops: ops_issued * (0.15 + 0.05 * scene_fp)
  port2_ops: 0.5 * loads + 0.3 * stores
  port3_ops: 0.5 * loads + 0.35 * stores
  port4_ops: 1.05 * stores
  port5_ops: 0.16 * ops_issued
  port6_ops: 0.06 * ops_issued + 0.7 * branches
  port7_ops: 0.35 * stores
