# Each event is that of the first port, and its unit steps through the others.
events:
  link_out_lines:
    spec: amd_xgmi/event=0xd5f,umask=0xf3e/
    vendor: local_socket_outbound_data_beats_link_0
    narrowed: true
  link_in_lines:
    spec: amd_xgmi/event=0xd5f,umask=0xf3f/
    vendor: local_socket_inbound_data_beats_link_0
    narrowed: true
  io_read_lines:
    spec: amd_io/event=0x81f,umask=0xffe/
    vendor: local_or_remote_socket_upstream_read_data_beats_io_0
    narrowed: true
  io_write_lines:
    spec: amd_io/event=0x81f,umask=0xfff/
    vendor: local_or_remote_socket_upstream_write_data_beats_io_0
    narrowed: true

terms:
  link_out_bytes: line_bytes * link_out_lines
  link_in_bytes: line_bytes * link_in_lines
  io_read_bytes: line_bytes * io_read_lines
  io_write_bytes: line_bytes * io_write_lines

demo:
  link_out_lines: link_lines
  link_in_lines: link_lines
