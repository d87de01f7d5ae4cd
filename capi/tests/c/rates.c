// Counts cycles, instructions and the four events given, through every API. Each line that it prints has
// the API, a CPU, the event's number, its count, and the least and the most seconds that it can cover.

#include "check.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

enum { EVENTS = 6, OWN_CPU = 1 };
static const char *names[EVENTS] = {"cycles", "instructions"};

typedef struct { double least, most; } window;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

#define TIME(into, start, stop) \
    do { \
        (into).most -= now(), start, (into).least -= now(); \
        usleep(200000); \
        (into).least += now(), stop, (into).most += now(); \
    } while (0)

static void print(const char *api, int cpu, int event, double count, window time) {
    printf("%s %d %d %.0f %f %f\n", api, cpu, event, count, time.least, time.most);
}

static void print_totals(const char *api, pmctop_report *report, window time) {
    double counts[EVENTS], ipc;
    for (int event = 0; event < EVENTS; event++) {
        OK(pmctop_report_get(report, names[event], &counts[event]));
        print(api, OWN_CPU, event, counts[event], time);
    }
    OK(pmctop_report_get(report, "ipc", &ipc));
    CHECK(fabs(ipc * counts[0] / counts[1] - 1) < 0.01);
    pmctop_report_free(report);
}

static pmctop_regions *regions;
static window named;

// It is run on one thread after another.
static void *two_calls(void *unused) {
    pmctop_thread *thread;
    OK(pmctop_thread_open(regions, &thread));
    for (int call = 0; call < 2; call++) {
        TIME(named, OK(pmctop_thread_start(thread, "work")), OK(pmctop_thread_stop(thread, "work")));
        usleep(50000);
    }
    pmctop_thread_free(thread);
    return unused;
}

int main(int argc, char **argv) {
    CHECK(argc == 6);
    int cpus = atoi(argv[5]);
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(OWN_CPU, &own);
    CHECK(sched_setaffinity(0, sizeof own, &own) == 0);

    pmctop_setup *setup = pmctop_setup_new();
    OK(pmctop_setup_metrics(setup, "ipc"));
    for (int slot = 0; slot < 4; slot++) OK(pmctop_setup_events(setup, names[2 + slot] = argv[1 + slot]));

    pmctop_counters *counters;
    pmctop_report *report;
    window time = {0, 0};
    OK(pmctop_counters_open(setup, &counters));
    TIME(time, OK(pmctop_counters_start(counters)), OK(pmctop_counters_stop(counters)));
    OK(pmctop_counters_report(counters, &report));
    print_totals("thread", report, time);
    pmctop_counters_free(counters);

    pthread_t other;
    OK(pmctop_regions_open(setup, &regions));
    two_calls(NULL);
    CHECK(pthread_create(&other, NULL, two_calls, NULL) == 0 && pthread_join(other, NULL) == 0);
    OK(pmctop_regions_report(regions, "work", &report));
    CHECK(pmctop_report_calls(report) == 4);
    print_totals("named", report, named);
    pmctop_regions_free(regions);

    time = (window){0, 0};
    OK(pmctop_setup_scope(setup, PMCTOP_ALL_CPUS));
    OK(pmctop_counters_open(setup, &counters));
    TIME(time, OK(pmctop_counters_start(counters)), OK(pmctop_counters_stop(counters)));
    OK(pmctop_counters_report(counters, &report));
    for (int cpu = 0; cpu < cpus; cpu++) {
        for (int event = 0; event < EVENTS; event++) {
            double count;
            OK(pmctop_report_get_on_cpu(report, cpu, names[event], &count));
            print("cpus", cpu, event, count, time);
        }
    }
    pmctop_report_free(report);
    pmctop_counters_free(counters);
    pmctop_setup_free(setup);

    time = (window){0, 0};
    for (int slot = 0; slot < 4; slot++) CHECK(pcm_c_build_core_event(slot, argv[1 + slot]) == 0);
    CHECK(pcm_c_init() == 0);
    TIME(time, pcm_c_start(), pcm_c_stop());
    for (int cpu = 0; cpu < cpus; cpu++) {
        print("pcm", cpu, 0, pcm_c_get_cycles(cpu), time);
        print("pcm", cpu, 1, pcm_c_get_instr(cpu), time);
        for (int slot = 0; slot < 4; slot++) {
            print("pcm", cpu, 2 + slot, pcm_c_get_core_event(cpu, slot), time);
            OK(pmctop_pcm_status(cpu, slot, NULL));
        }
    }
}
