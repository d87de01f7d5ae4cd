// Workloads with known answers.
//
//   load loop N            N turns of a loop of two instructions
//   load spin              that loop, for ever
//   load churn             for ever: starts threads, each of which touches 50 pages and runs the loop a million times
//   load faults T PAGES    with T threads waiting, for each line of input: each of them, and T new
//                          ones, touch PAGES fresh pages and spin for a while; then prints a line
//   load hold N            keeps N of CPU 0's counters pinned; prints a line when it has them
//
// If LOAD_NAME is set, the process takes that name.
#define _GNU_SOURCE
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void loop(long turns) {
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(turns) : : "cc");
#else
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(turns) : : "cc");
#endif
}

static void touch(long pages) {
    long size = sysconf(_SC_PAGESIZE);
    volatile char *memory = mmap(NULL, pages * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, pages * size, MADV_NOHUGEPAGE);
    for (long page = 0; page < pages; page++) memory[page * size] = 1;
    munmap((void *)memory, pages * size);
}

static long pages;
static pthread_barrier_t barrier;

static void *job(void *unused) {
    touch(pages);
    loop(pages * 20000);
    return unused;
}

static void *old_thread(void *unused) {
    for (;;) {
        pthread_barrier_wait(&barrier);
        job(unused);
        pthread_barrier_wait(&barrier);
    }
}

static void run_new_threads(long count) {
    pthread_t threads[count];
    for (long n = 0; n < count; n++) pthread_create(&threads[n], NULL, job, NULL);
    for (long n = 0; n < count; n++) pthread_join(threads[n], NULL);
}

static void faults(long threads) {
    pthread_t thread;
    char line[16];
    pthread_barrier_init(&barrier, NULL, threads + 1);
    for (long n = 0; n < threads; n++) pthread_create(&thread, NULL, old_thread, NULL);
    for (puts("ready"); fgets(line, sizeof line, stdin); puts("done")) {
        pthread_barrier_wait(&barrier);
        run_new_threads(threads);
        pthread_barrier_wait(&barrier);
    }
}

static void hold(long counters) {
    struct perf_event_attr attr = {
        .size = sizeof attr, .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = 1};
    while (counters--)
        if (syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0) < 0) exit(1);
    puts("ready");
    pause();
}

int main(int count, char **words) {
    if (count < 2) return 2;
    long first = count > 2 ? atol(words[2]) : 0;
    pages = count > 3 ? atol(words[3]) : 50;
    setlinebuf(stdout);
    if (getenv("LOAD_NAME")) prctl(PR_SET_NAME, getenv("LOAD_NAME"));
    if (!strcmp(words[1], "loop")) loop(first);
    else if (!strcmp(words[1], "spin")) for (;;) loop(1000000000);
    else if (!strcmp(words[1], "churn")) for (;;) run_new_threads(2);
    else if (!strcmp(words[1], "faults")) faults(first);
    else if (!strcmp(words[1], "hold")) hold(first);
    else return 2;
}
