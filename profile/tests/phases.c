// Calls functions in turn whose shares of time and of page faults are known. Usage: phases ROUNDS
//
//                spin_long  spin_short  touch_many  touch_few
// user time      3          1
// page faults    none       none        3           1
//
// A round is far shorter than any period, and varies, so that no period can keep step with it.

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PAGES = 16 };
static long rounds, page;

#define SPIN(name) \
    __attribute__((noipa, aligned(64))) void name(long steps) { \
        unsigned long value = 3; \
        while (steps--) { \
            value *= value; \
            __asm__ volatile("" : "+r"(value)); \
        } \
    }
SPIN(spin_long)
SPIN(spin_short)

__attribute__((noipa)) void touch_many(volatile char *memory, int pages) {
    for (int n = 0; n < pages; n++)
        memory[n * page] = 1; // faults of touch_many
}

__attribute__((noipa)) void touch_few(volatile char *memory, int pages) {
    for (int n = 0; n < pages; n++)
        memory[n * page] = 2; // faults of touch_few
}

static void *work(void *unused) {
    unsigned seed = 1;
    char *memory = mmap(0, MAX_PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long round = 0; round < rounds; round++) {
        int size = 1 + rand_r(&seed) % (MAX_PAGES / 4);
        spin_long(30000 * size);
        touch_many(memory, 3 * size);
        spin_short(10000 * size);
        touch_few(memory + 3 * size * page, size);
        madvise(memory, MAX_PAGES * page, MADV_DONTNEED);
    }
    return unused;
}

int main(int argc, char **argv) {
    rounds = argc > 1 ? atol(argv[1]) : 1000;
    page = sysconf(_SC_PAGESIZE);
    pthread_t other;
    pthread_create(&other, 0, work, 0);
    work(0);
    return pthread_join(other, 0);
}
