title: Apple silicon, through macOS's kperf
cpus: [{vendor: apple}]
cores: {p: kernel-core, e: kernel-core}
checked: Event names against dumps of macOS's databases for M1 to M4; the source against a stand-in.
demo: {cores: 4, threads: 1, small_cores: 4}
