// Adds up two named regions over four threads.
//     cc -pthread named_regions.c $(pkg-config --cflags --libs pmctop)

#include <pmctop.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, CALLS = 3, LENGTH = 5000 };

static void check(pmctop_status status) {
    if (status != PMCTOP_OK) {
        fprintf(stderr, "%s\n", pmctop_last_error());
        exit(1);
    }
}

static int compare(const void *a, const void *b) {
    unsigned left = *(const unsigned *)a, right = *(const unsigned *)b;
    return (left > right) - (left < right);
}

static void *work(void *regions) {
    unsigned numbers[LENGTH];
    pmctop_thread *thread;
    check(pmctop_thread_open(regions, &thread));
    for (int call = 0; call < CALLS; call++) {
        check(pmctop_thread_start(thread, "fill"));
        for (unsigned n = 0; n < LENGTH; n++) numbers[n] = n * 2654435761u;
        check(pmctop_thread_stop(thread, "fill"));

        check(pmctop_thread_start(thread, "sort"));
        qsort(numbers, LENGTH, sizeof *numbers, compare);
        check(pmctop_thread_stop(thread, "sort"));
    }
    pmctop_thread_free(thread);
    return NULL;
}

int main(void) {
    pmctop_setup *setup = pmctop_setup_new();
    pmctop_regions *regions;
    check(pmctop_setup_events(setup, "task-clock,page-faults"));
    check(pmctop_setup_metrics(setup, "ipc"));
    check(pmctop_regions_open(setup, &regions));

    pthread_t threads[THREADS];
    for (int n = 0; n < THREADS; n++) {
        if (pthread_create(&threads[n], NULL, work, regions) != 0) return 1;
    }
    for (int n = 0; n < THREADS; n++) pthread_join(threads[n], NULL);

    char *tables;
    check(pmctop_regions_text(regions, &tables));
    fputs(tables, stdout);

    pmctop_text_free(tables);
    pmctop_regions_free(regions);
    pmctop_setup_free(setup);
}
