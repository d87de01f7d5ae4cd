// Counts the page faults of touching 1,000 fresh pages, and the IPC where there are counters.
//     cc region.c $(pkg-config --cflags --libs pmctop)

#include <pmctop.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 1000 };

static void check(pmctop_status status) {
    if (status != PMCTOP_OK) {
        fprintf(stderr, "%s\n", pmctop_last_error());
        exit(1);
    }
}

int main(void) {
    size_t page = sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return 1;
    madvise(memory, PAGES * page, MADV_NOHUGEPAGE);

    pmctop_setup *setup = pmctop_setup_new();
    pmctop_counters *counters;
    check(pmctop_setup_events(setup, "page-faults"));
    check(pmctop_setup_metrics(setup, "ipc"));
    check(pmctop_counters_open(setup, &counters));

    check(pmctop_counters_start(counters));
    for (size_t n = 0; n < PAGES; n++) memory[n * page] = 1;
    check(pmctop_counters_stop(counters));

    pmctop_report *report;
    double faults;
    char *table;
    check(pmctop_counters_report(counters, &report));
    check(pmctop_report_get(report, "page-faults", &faults));
    check(pmctop_report_text(report, PMCTOP_TABLE, &table));
    printf("%.0f faults\n%s", faults, table);

    pmctop_text_free(table);
    pmctop_report_free(report);
    pmctop_counters_free(counters);
    pmctop_setup_free(setup);
}
