# The fabric's view of the twelve channels, for local and remote requests together. Channels that a
# part lacks count nothing.
events:
  fabric0_reads:
    spec: amd_df/event=0x1f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_0
  fabric1_reads:
    spec: amd_df/event=0x5f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_1
  fabric2_reads:
    spec: amd_df/event=0x9f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_2
  fabric3_reads:
    spec: amd_df/event=0xdf,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_3
  fabric4_reads:
    spec: amd_df/event=0x11f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_4
  fabric5_reads:
    spec: amd_df/event=0x15f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_5
  fabric6_reads:
    spec: amd_df/event=0x19f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_6
  fabric7_reads:
    spec: amd_df/event=0x1df,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_7
  fabric8_reads:
    spec: amd_df/event=0x21f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_8
  fabric9_reads:
    spec: amd_df/event=0x25f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_9
  fabric10_reads:
    spec: amd_df/event=0x29f,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_10
  fabric11_reads:
    spec: amd_df/event=0x2df,umask=0xffe/
    vendor: local_or_remote_socket_read_data_beats_dram_11
  fabric0_writes:
    spec: amd_df/event=0x1f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_0
  fabric1_writes:
    spec: amd_df/event=0x5f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_1
  fabric2_writes:
    spec: amd_df/event=0x9f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_2
  fabric3_writes:
    spec: amd_df/event=0xdf,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_3
  fabric4_writes:
    spec: amd_df/event=0x11f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_4
  fabric5_writes:
    spec: amd_df/event=0x15f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_5
  fabric6_writes:
    spec: amd_df/event=0x19f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_6
  fabric7_writes:
    spec: amd_df/event=0x1df,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_7
  fabric8_writes:
    spec: amd_df/event=0x21f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_8
  fabric9_writes:
    spec: amd_df/event=0x25f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_9
  fabric10_writes:
    spec: amd_df/event=0x29f,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_10
  fabric11_writes:
    spec: amd_df/event=0x2df,umask=0xfff/
    vendor: local_or_remote_socket_write_data_beats_dram_11
