// The mistakes that a caller of the region API can make, and the calls that the examples leave out.

#include "check.h"

#include <sys/wait.h>

int main(void) {
    pmctop_setup *setup = pmctop_setup_new(), *wrong = pmctop_setup_new();
    pmctop_counters *counters = (void *)1;
    pmctop_regions *regions;
    pmctop_thread *thread;
    pmctop_report *report;
    double number;
    char *text;

    CHECK(strcmp(pmctop_last_error(), "") == 0);
    CHECK(pmctop_counters_open(NULL, &counters) == PMCTOP_USAGE && !counters);
    CHECK(pmctop_counters_open(setup, NULL) == PMCTOP_USAGE);
    CHECK(pmctop_counters_start(NULL) == PMCTOP_USAGE && pmctop_thread_stop(NULL, "a") == PMCTOP_USAGE);
    CHECK(pmctop_setup_events(setup, NULL) == PMCTOP_USAGE && pmctop_setup_view(setup, "\xff") == PMCTOP_USAGE);
    CHECK(pmctop_setup_scope(setup, 3) == PMCTOP_USAGE && pmctop_setup_list(setup, -1, &text) == PMCTOP_USAGE);
    CHECK(!pmctop_report_name(NULL, 0) && isnan(pmctop_report_seconds(NULL)));
    pmctop_setup_free(NULL), pmctop_counters_free(NULL), pmctop_report_free(NULL), pmctop_text_free(NULL);

    OK(pmctop_setup_view(wrong, "sistem"));
    CHECK(pmctop_regions_open(wrong, &regions) == PMCTOP_USAGE), SAYS("did you mean `system`");
    OK(pmctop_setup_load(wrong, "/nonexistent/own.yaml"));
    CHECK(pmctop_counters_open(wrong, &counters) == PMCTOP_DEFINITIONS), SAYS("own.yaml");
    pmctop_setup_free(wrong);

    OK(pmctop_setup_load_user_definitions(setup));
    OK(pmctop_setup_define_event(setup, "major", "software/config=6/"));
    OK(pmctop_setup_define_metric(setup, "below_zero", "0 * major - 1"));
    OK(pmctop_setup_metrics(setup, "below_zero"));
    OK(pmctop_setup_events(setup, "busy_time"));
    OK(pmctop_setup_check(setup, "major"));
    CHECK(pmctop_setup_check(setup, "busy_time") == PMCTOP_NOT_COUNTED);
    OK(pmctop_setup_list(setup, PMCTOP_METRICS, &text));
    CHECK(strstr(text, "below_zero\n"));
    pmctop_text_free(text);
    int has_ibs = -1;
    CHECK(pmctop_setup_has_ibs(NULL, &has_ibs) == PMCTOP_USAGE && has_ibs == 0);
    OK(pmctop_setup_has_ibs(setup, &has_ibs));
    OK(pmctop_setup_vendor(setup, &text));
    CHECK(strlen(text) > 0 && (!has_ibs || strcmp(text, "amd") == 0));
#ifdef __x86_64__
    CHECK(!__builtin_cpu_is("amd") == !!strcmp(text, "amd"));
#endif
    pmctop_text_free(text);

    OK(pmctop_counters_open(setup, &counters));
    CHECK(pmctop_counters_stop(counters) == PMCTOP_USAGE);
    OK(pmctop_counters_start(counters));
    CHECK(pmctop_counters_report(counters, &report) == PMCTOP_USAGE && !report);
    OK(pmctop_counters_stop(counters));
    OK(pmctop_counters_report(counters, &report));
    CHECK(pmctop_report_get(report, "below_zero", &number) == PMCTOP_OK && number == -1);
    CHECK(pmctop_report_coverage(report, "major", &number) == PMCTOP_OK && number == 1);
    CHECK(pmctop_report_get(report, "busy_time", &number) == PMCTOP_NOT_COUNTED && isnan(number));
    CHECK(pmctop_report_get(report, "other", &number) == PMCTOP_USAGE);
    CHECK(pmctop_report_get_on_cpu(report, 0, "major", &number) == PMCTOP_USAGE);
    CHECK(strcmp(pmctop_report_name(report, 0), "below_zero") == 0 && !pmctop_report_name(report, 3));
    CHECK(pmctop_report_text(report, 9, &text) == PMCTOP_USAGE && !text);
    OK(pmctop_report_text(report, PMCTOP_JSON, &text));
    CHECK(strstr(text, "\"busy_time\":null"));
    pmctop_text_free(text);
    pmctop_report_free(report);

    // A child would get its parent's counts.
    int status;
    if (fork() == 0) {
        CHECK(pmctop_counters_report(counters, &report) == PMCTOP_USAGE), SAYS("fork");
        _exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
    pmctop_counters_free(counters);

    // A fraction that keeps its built-in range, and is outside it.
    OK(pmctop_setup_define_metric(setup, "user_share", "0 * major + 2"));
    OK(pmctop_setup_metrics(setup, "user_share"));
    OK(pmctop_regions_open(setup, &regions));
    pmctop_setup_free(setup);
    OK(pmctop_thread_open(regions, &thread));
    CHECK(pmctop_thread_stop(thread, "a") == PMCTOP_USAGE), SAYS("not running");
    OK(pmctop_thread_start(thread, "a"));
    CHECK(pmctop_regions_report(regions, "a", &report) == PMCTOP_USAGE);
    OK(pmctop_thread_stop(thread, "a"));
    OK(pmctop_regions_report(regions, "a", &report));
    pmctop_regions_free(regions);
    pmctop_thread_free(thread);
    CHECK(pmctop_report_get(report, "user_share", &number) == PMCTOP_DOUBTFUL && number == 2);
    pmctop_report_free(report);

    CHECK(pcm_c_build_core_event(4, "event=0xc4") == -1 && pcm_c_build_core_event(0, NULL) == -1);
    pcm_c_stop(), pcm_c_start();
    CHECK(pcm_c_get_cycles(0) == 0 && pmctop_pcm_status(0, 0, NULL) == PMCTOP_USAGE), SAYS("pcm_c_init");
}
