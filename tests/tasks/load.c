// Workloads with known answers.
//
//   load loop N            N turns of a loop of two instructions
//   load spin              that loop, for ever
//   load churn             for ever: starts threads, each of which touches 50 pages and runs the loop a million times
//   load faults T PAGES    with T threads waiting, for each line of input: each of them, and T new
//                          ones, touch PAGES fresh pages and spin for a while; then prints a line
//   load team T PAGES      with threads worker-1 to worker-T waiting, for each line of input: worker-N touches
//                          N times PAGES fresh pages; then prints a line
//   load brief T PAGES     one after another, threads brief-1 to brief-T touch PAGES + N pages and end
//   load burn MS           spins until it has used MS milliseconds of CPU time
//   load trickle           for ever: spins for 1 ms in each 20
//   load forks N PAGES     touches PAGES pages; then starts N processes and N threads that do nothing
//   load reuse PID         for each line of input: ends its child, and starts one with this pid and that name
//   load hold N            keeps N of CPU 0's counters pinned; prints a line when it has them
//
// If LOAD_NAME is set, the process takes that name.
#define _GNU_SOURCE
#include <linux/perf_event.h>
#include <linux/sched.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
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

static void take_name(const char *word, void *number) {
    char name[16];
    snprintf(name, sizeof name, "%s-%d", word, (int)(long)number);
    prctl(PR_SET_NAME, name);
}

static void *worker(void *number) {
    take_name("worker", number);
    for (;;) {
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        touch((long)number * pages);
    }
}

static void team(long threads) {
    pthread_t thread;
    char line[16];
    pthread_barrier_init(&barrier, NULL, threads + 1);
    for (long n = 1; n <= threads; n++) pthread_create(&thread, NULL, worker, (void *)n);
    pthread_barrier_wait(&barrier);
    for (puts("ready"); fgets(line, sizeof line, stdin); puts("done")) {
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
    }
}

static void *brief_thread(void *number) {
    take_name("brief", number);
    touch(pages + (long)number);
    return NULL;
}

static void brief(long threads) {
    for (long n = 1; n <= threads; n++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief_thread, (void *)n);
        pthread_join(thread, NULL);
    }
}

static long cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void burn(long milliseconds) {
    for (long end = cpu_microseconds() + 1000 * milliseconds; cpu_microseconds() < end;) loop(200000);
}

static void trickle(void) {
    for (;; usleep(19000)) burn(1);
}

static void *nothing(void *unused) { return unused; }

static void forks(long count) {
    long size = pages * sysconf(_SC_PAGESIZE);
    memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
    for (long n = 0; n < count; n++) {
        if (fork() == 0) _exit(0);
        wait(NULL);
    }
    for (long n = 0; n < count; n++) {
        pthread_t thread;
        pthread_create(&thread, NULL, nothing, NULL);
        pthread_join(thread, NULL);
    }
}

static void reuse(pid_t id) {
    struct clone_args args = {.exit_signal = SIGCHLD, .set_tid = (size_t)&id, .set_tid_size = 1};
    char line[16];
    while (fgets(line, sizeof line, stdin)) {
        long child = syscall(SYS_clone3, &args, sizeof args);
        if (child < 0) exit(1);
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            prctl(PR_SET_NAME, strtok(line, "\n"));
            trickle();
        }
        ungetc(getchar(), stdin);
        kill(child, SIGKILL);
        wait(NULL);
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
    else if (!strcmp(words[1], "team")) team(first);
    else if (!strcmp(words[1], "brief")) brief(first);
    else if (!strcmp(words[1], "burn")) burn(first);
    else if (!strcmp(words[1], "trickle")) trickle();
    else if (!strcmp(words[1], "forks")) forks(first);
    else if (!strcmp(words[1], "reuse")) reuse(first);
    else if (!strcmp(words[1], "hold")) hold(first);
    else return 2;
}
