# Each event is that of the first port, and its unit steps through the others.
events:
  link_out_lines:
    spec: amd_xgmi/event=0xb5f,umask=0xf3e/
    vendor: local_socket_outbound_data_beats_link0
    narrowed: true
  io_read_lines:
    spec: amd_io/event=0x81f,umask=0xffe/
    vendor: local_socket_upstream_read_beats_iom0 + remote_socket_upstream_read_beats_iom0
    narrowed: true
  io_write_lines:
    spec: amd_io/event=0x81f,umask=0xfff/
    vendor: local_socket_upstream_write_beats_iom0 + remote_socket_upstream_write_beats_iom0
    narrowed: true

terms:
  link_out_bytes: line_bytes * link_out_lines
  io_read_bytes: line_bytes * io_read_lines
  io_write_bytes: line_bytes * io_write_lines

demo:
  link_out_lines: link_lines
