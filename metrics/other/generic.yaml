title: Any CPU, through the kernel's generic events
cpus: [{vendor: any}]
cores: {all: kernel-core}
include:
  all: [generic]
checked: The kernel chooses the encodings.
demo: {cores: 4, threads: 1}
