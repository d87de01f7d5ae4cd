title: Arm, through the kernel's architected events
cpus: [{vendor: arm}]
cores: {all: kernel-core}
checked: The event names were checked against Linux's driver, which chooses the encodings.
demo: {cores: 8, threads: 1}
