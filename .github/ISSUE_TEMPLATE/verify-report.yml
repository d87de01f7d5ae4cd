name: Report from pmctop verify
description: Confirm a CPU family on real hardware, or show a metric that is wrong on it.
title: "verify: <processor>"
labels: [verify]
body:
  - type: markdown
    attributes:
      value: |
        A report in which everything passes is as useful as one that fails.
        On an idle machine, run `sudo pmctop verify --format json -o report.json`.
        The report names the processor, the system and pmctop's version, and no host or user.
  - type: textarea
    id: report
    attributes:
      label: Report
      description: Drop report.json here, or paste it.
    validations:
      required: true
  - type: textarea
    id: notes
    attributes:
      label: Anything unusual
      description: Firmware settings, a virtual machine, your own definitions, other work on the machine.
