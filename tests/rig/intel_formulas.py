"""Evaluates Intel's top-down formulas over the virtual PMU's true rates, and prints them as JSON.

The formulas are Python as they stand, so this shares no code with pmctop. Each metric has its value,
and how far that moves if every count is off by COUNT_ERROR.
Arguments: EVENTS.json METRICS.json UNIT CPUS THREADS_PER_CORE VPMU [OPTION...]
"""
import functools
import json
import math
import subprocess
import sys

events_path, metrics_path, unit, cpus, threads, vpmu, *shape = sys.argv[1:]
cpus, threads = int(cpus), int(threads)
events = {event["EventName"]: event for event in json.load(open(events_path))["Events"]}
SHARES = ["RETIRING", "BAD_SPECULATION", "FRONTEND_BOUND", "BACKEND_BOUND",
          "HEAVY_OPERATIONS", "BRANCH_MISPREDICTS", "FETCH_LATENCY", "MEMORY_BOUND"]
# The pseudo-events of the fixed counters, and the general events that count the same.
TWINS = {0x100: 0xC0, 0x200: 0x3C}
# The rig takes some milliseconds to answer a read, so a count is known only this well.
COUNT_ERROR = 0.005


@functools.cache
def rate(unit, config, cpu="all"):
    return float(subprocess.check_output([vpmu, "rate", *shape, unit, config, cpu]))


def count(name):
    """The count in one second, summed over the CPUs. A KeyError for an event that is not the core's."""
    name, *suffixes = name.split(":")
    if name.startswith("PERF_METRICS."):
        return rate(unit, hex(0x8000 + 0x100 * SHARES.index(name.split(".")[1])))
    fields = {key: int(events[name].get(key, "0").split(",")[0], 0) for key in
              ["EventCode", "UMask", "EdgeDetect", "AnyThread", "Invert", "CounterMask", "MSRValue"]}
    modes = 0
    for suffix in suffixes:
        if suffix in ("SUP", "USER"):
            modes = 1 << 17 if suffix == "SUP" else 1 << 16
        elif suffix.startswith("ocr_msr_val="):
            fields["MSRValue"] = int(suffix.split("=")[1], 0)
        elif suffix != "perf_metrics":
            key = {"c": "CounterMask", "e": "EdgeDetect", "i": "Invert", "u": "UMask"}[suffix[0]]
            fields[key] = int(suffix[1:], 0)
    config = fields["EventCode"] | fields["UMask"] << 8
    config = (TWINS.get(config, config) | modes | fields["EdgeDetect"] << 18 | fields["AnyThread"] << 21
              | fields["Invert"] << 23 | fields["CounterMask"] << 24)
    return rate(unit, f"{config:#x}:{fields['MSRValue']:#x}")


def evaluate(formula, names):
    return eval(formula, {"__builtins__": {"min": min, "max": max}}, names)


constants = {
    "HYPERTHREADING_ON": threads > 1,
    "THREADS_PER_CORE": threads,
    "SYSTEM_TSC_FREQ": rate("msr", "tsc", "0"),
    "DURATIONTIMEINMILLISECONDS": 1000,
    "system.sockets[0].cpus.count * system.socket_count": cpus,
    "20": 20,
}
values = {}
for metric in json.load(open(metrics_path))["Metrics"]:
    # These two are a count and a time, which grow with the interval.
    if metric["Category"] != "TMA" or metric["CountDomain"] in ("Count", "Seconds"):
        continue
    formula = metric["Formula"].replace("> =", ">=")
    try:
        counts = {event["Alias"]: count(event["Name"]) for event in metric["Events"]}
        names = counts | {constant["Alias"]: constants[constant["Name"]] for constant in metric["Constants"]}
        value = evaluate(formula, names)
    except (KeyError, ZeroDivisionError):
        continue
    moved = [evaluate(formula, names | {alias: counts[alias] * (1 + COUNT_ERROR)}) for alias in counts]
    error = math.hypot(*(other - value for other in moved))
    scale = 100 if metric["UnitOfMeasure"] == "percent" else 1
    values["tma_" + metric["MetricName"].lower()] = [value / scale, error / scale]
print(json.dumps(values))
