// The mistakes that a caller of PCM's API can make, on a machine with counters. It opens the library
// that its argument names, so as to see the counters released when it is closed.

#include "check.h"

#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>

static int open_files(void) {
    int count = 0;
    DIR *folder = opendir("/proc/self/fd");
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void *region(void *unused) {
    pcm_c_start(), usleep(20000), pcm_c_stop();
    return unused;
}

static void still_readable(void) { CHECK(pcm_c_get_cycles(0) > 0); }

int main(int argc, char **argv) {
    CHECK(argc == 2 && atexit(still_readable) == 0);
    CHECK(pcm_c_build_core_event(0, "cpu/event=0xc0,name=a name/") == 0);
    CHECK(pcm_c_build_core_event(1, "event=0xc0") == 0 && pcm_c_build_core_event(1, "evnet=0xc0") == -1);
    CHECK(pcm_c_build_core_event(2, "event=0xc0,umask=0x100") == -1), SAYS("too wide");
    CHECK(pcm_c_init() == 0);
    int held = open_files();
    CHECK(pcm_c_init() == 0 && open_files() == held);

    void *copy = dlopen(argv[1], RTLD_NOW);
    CHECK(copy && ((int (*)(void))dlsym(copy, "pcm_c_init"))() == 0 && open_files() > held);
    CHECK(dlclose(copy) == 0 && open_files() == held);

    pcm_c_stop();
    CHECK(pcm_c_get_cycles(0) == 0 && pmctop_pcm_status(0, PMCTOP_PCM_CYCLES, NULL) == PMCTOP_USAGE);
    pthread_t other;
    CHECK(pthread_create(&other, NULL, region, NULL) == 0 && pthread_join(other, NULL) == 0);
    double coverage;
    uint64_t first = pcm_c_get_instr(0);
    CHECK(first > 0 && pcm_c_get_core_event(0, 0) == first);
    CHECK(pmctop_pcm_status(0, PMCTOP_PCM_INSTRUCTIONS, &coverage) == PMCTOP_OK && coverage == 1);
    CHECK(pcm_c_get_core_event(0, 1) == 0 && pmctop_pcm_status(0, 1, NULL) == PMCTOP_NOT_COUNTED);
    CHECK(pcm_c_get_core_event(0, 4) == 0 && pcm_c_get_core_event(0, PMCTOP_PCM_CYCLES) == 0);
    CHECK(pcm_c_get_cycles(UINT32_MAX) == 0 && pmctop_pcm_status(UINT32_MAX, 0, NULL) == PMCTOP_USAGE);

    // The test made CPU 2 idle, and CPU 3 goes offline within a region.
    CHECK(pcm_c_get_instr(2) == 0 && pmctop_pcm_status(2, PMCTOP_PCM_INSTRUCTIONS, NULL) == PMCTOP_OK);
    pcm_c_stop();
    CHECK(pcm_c_get_instr(0) > first);
    pcm_c_start();
    CHECK(pcm_c_get_instr(0) == 0);
    CHECK(system("echo 0 >/sys/devices/system/cpu/cpu3/online") == 0);
    pcm_c_stop();
    CHECK(pcm_c_get_cycles(3) == 0 && pmctop_pcm_status(3, 0, NULL) == PMCTOP_NOT_COUNTED), SAYS("offline");
    CHECK(system("echo 1 >/sys/devices/system/cpu/cpu3/online") == 0);
    region(NULL);
    CHECK(pcm_c_get_cycles(3) > 0);
}
