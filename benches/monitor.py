#!/usr/bin/env python3
"""What a frame of the monitor costs beside one of btop, and how soon it starts and answers a key.

    benches/monitor.py [PMCTOP]       default: target/release/pmctop

Linux only. Programs take turns in a 200x50 pseudo-terminal, and each figure is a median.
"""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path
from statistics import median

PMCTOP = sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).resolve().parent.parent / "target/release/pmctop")
ROUNDS, FRAMES, INTERVAL = 3, 30, 0.1


class Running:
    def __init__(self, command, config):
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        environment = {"TERM": "xterm-256color", "LANG": "C.UTF-8", "XDG_CONFIG_HOME": config, "PATH": os.defpath}
        start = time.monotonic()
        self.child = subprocess.Popen(command, stdin=slave, stdout=slave, stderr=slave, env=environment, start_new_session=True)
        os.close(slave)
        seen = b""
        while "╯".encode() not in seen:
            seen += os.read(self.master, 1 << 20)
        self.first_frame = time.monotonic() - start

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.wait()
        os.close(self.master)

    def drain(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0 and select.select([self.master], [], [], left)[0]:
            os.read(self.master, 1 << 20)

    def cpu(self, with_sampler=True):
        """Seconds of CPU time. The demo's sampler is mostly its simulation, so it can be left out."""
        threads = Path(f"/proc/{self.child.pid}/task").iterdir()
        counted = (thread for thread in threads if with_sampler or (thread / "comm").read_text() != "sampler\n")
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in counted) / 1e9


def frame_costs(config):
    cases = {
        "btop": (["btop"], True),
        "this machine": ([PMCTOP, "-I", "100"], True),
        **{f"demo, {cpus} CPUs, without the sampler": ([PMCTOP, "-I", "100", "--demo", f"zen4:{cpus}"], False) for cpus in (64, 512)},
    }
    results = {name: [] for name in cases}
    for _ in range(ROUNDS):
        for name, (command, with_sampler) in cases.items():
            with Running(command, config) as program:
                program.drain(2.5)
                before = program.cpu(with_sampler)
                program.drain(FRAMES * INTERVAL)
                results[name].append(((program.cpu(with_sampler) - before) / FRAMES, program.first_frame))
    for name, rounds in results.items():
        frame, first = (1e3 * median(values) for values in zip(*rounds))
        print(f"{name:40} a frame {frame:6.2f} ms of CPU, the first after {first:6.1f} ms")


def key_latency(config):
    with Running([PMCTOP, "-I", "100", "--demo", "zen4:512"], config) as program:
        program.drain(3)
        os.write(program.master, b" ")
        for keys in ("j", "l", "s", "t", "m", "[]"):
            program.drain(0.2)
            times, before = [], program.cpu(False)
            for key in (keys * 20)[:20]:
                start = time.monotonic()
                os.write(program.master, key.encode())
                select.select([program.master], [], [])
                times.append(time.monotonic() - start)
                program.drain(0.04)
            cpu = (program.cpu(False) - before) / len(times)
            print(f"key {keys:2} with 512 CPUs: answered in {1e3 * median(times):5.1f} ms, with {1e3 * cpu:5.2f} ms of CPU")


with tempfile.TemporaryDirectory() as folder:
    (Path(folder) / "btop").mkdir()
    (Path(folder) / "btop/btop.conf").write_text(f"update_ms = {int(1e3 * INTERVAL)}\n")
    frame_costs(folder)
    key_latency(folder)
