# Loads that miss the L3, as they enter the home agents' queues, and the ticks that they spend there.
events:
  read_misses:
    spec: uncore_cha_all/event=0x35,umask=0xc817fe01/
    vendor: UNC_CHA_TOR_INSERTS.IA_MISS_DRD
    narrowed: true
  read_miss_wait:
    spec: uncore_cha_all/event=0x36,umask=0xc817fe01/
    vendor: UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD
    narrowed: true
  local_read_misses:
    spec: uncore_cha_all/event=0x35,umask=0xc816fe01/
    vendor: UNC_CHA_TOR_INSERTS.IA_MISS_DRD_LOCAL
    narrowed: true
  local_read_miss_wait:
    spec: uncore_cha_all/event=0x36,umask=0xc816fe01/
    vendor: UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_LOCAL
    narrowed: true
  remote_read_misses:
    spec: uncore_cha_all/event=0x35,umask=0xc8177e01/
    vendor: UNC_CHA_TOR_INSERTS.IA_MISS_DRD_REMOTE
    narrowed: true
  remote_read_miss_wait:
    spec: uncore_cha_all/event=0x36,umask=0xc8177e01/
    vendor: UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_REMOTE
    narrowed: true
