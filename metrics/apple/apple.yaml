title: Apple silicon, through macOS's kperf
cpus: [{vendor: apple}]
cores: {p: kernel-core, e: kernel-core}
checked: The event names were checked against dumps of macOS's databases for M1 to M4. The counting has run only against an imitation of kperf.
demo: {cores: 4, threads: 1, small_cores: 4}
