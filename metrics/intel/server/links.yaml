events:
  link_out_flits: {spec: "uncore_upi/event=0x02,umask=0x0f/", vendor: UNC_UPI_TxL_FLITS.ALL_DATA}
  link_in_flits: {spec: "uncore_upi/event=0x03,umask=0x0f/", vendor: UNC_UPI_RxL_FLITS.ALL_DATA}

# A line takes nine of these.
terms:
  link_out_bytes: line_bytes / 9 * link_out_flits
  link_in_bytes: line_bytes / 9 * link_in_flits

demo:
  link_out_flits: 9 * link_lines
  link_in_flits: 9 * link_lines
