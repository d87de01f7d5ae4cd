// Intel PCM's C API: each CPU's cycles, instructions and up to four events, over a third of a second.
//     cc pcm.c $(pkg-config --cflags --libs pmctop)
//     sudo ./a.out cpu/umask=0x00,event=0xc4/ cpu/umask=0x00,event=0xc5/

#include <inttypes.h>
#include <pmctop.h>
#include <stdio.h>
#include <unistd.h>

// PCM's calls give 0 for what was not counted, and pmctop's status call tells the two apart.
static void print(uint32_t cpu, uint32_t event, uint64_t count) {
    if (pmctop_pcm_status(cpu, event, NULL) == PMCTOP_OK) {
        printf(" %12" PRIu64, count);
    } else {
        printf(" %12s", "-");
    }
}

int main(int argc, char **argv) {
    int failed = 0;
    for (int n = 1; n < argc && !failed; n++) failed = pcm_c_build_core_event(n - 1, argv[n]);
    if (failed || pcm_c_init() != 0) {
        fprintf(stderr, "%s\n", pmctop_last_error());
        return 1;
    }

    pcm_c_start();
    usleep(333333);
    pcm_c_stop();

    for (uint32_t cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        printf("%3" PRIu32, cpu);
        print(cpu, PMCTOP_PCM_CYCLES, pcm_c_get_cycles(cpu));
        print(cpu, PMCTOP_PCM_INSTRUCTIONS, pcm_c_get_instr(cpu));
        for (int slot = 0; slot < argc - 1; slot++) print(cpu, slot, pcm_c_get_core_event(cpu, slot));
        putchar('\n');
    }
}
