# The event is that of the first link, and its unit steps through the others. AMD documents none for DMA.
events:
  link_out_beats:
    spec: amd_xgmi/event=0x7c7,umask=0x02/
    vendor: remote_outbound_data_controller_0
    narrowed: true

terms:
  link_out_bytes: 32 * link_out_beats

demo:
  link_out_beats: 2 * link_lines
