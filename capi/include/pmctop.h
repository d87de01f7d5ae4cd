/* pmctop: measures a region of a program with the CPU's performance counters.
 *
 * A call that can fail returns a pmctop_status, and pmctop_last_error() says why. After a failure an
 * output pointer is NULL and an output number is NaN. A NULL argument is refused, and freeing NULL
 * does nothing. Strings are UTF-8, and are copied. One thread at a time may use a handle, except
 * that all may share a pmctop_regions. A handle stays valid when the one that it came from is freed.
 *
 * Generated from capi/src: PMCTOP_UPDATE_HEADER=1 cargo test -p pmctop-capi header
 */

#ifndef PMCTOP_H
#define PMCTOP_H

#include <stddef.h>
#include <stdint.h>

// In place of an `event_id`, for pmctop_pcm_status.
#define PMCTOP_PCM_CYCLES 256

// In place of an `event_id`, for pmctop_pcm_status.
#define PMCTOP_PCM_INSTRUCTIONS 257

// What a call came to.
typedef enum pmctop_status {
  PMCTOP_OK = 0,
  // A NULL argument, an unknown name, or a call out of order or on the wrong thread.
  PMCTOP_USAGE = 1,
  // A definition has a mistake, or its file cannot be read.
  PMCTOP_DEFINITIONS = 2,
  // This machine or this user cannot count it, or it was not counted in this region.
  PMCTOP_NOT_COUNTED = 3,
  // There is a number, but it lacks some of its parts or is outside its valid range.
  PMCTOP_DOUBTFUL = 4,
  // The operating system refused.
  PMCTOP_SYSTEM = 5,
  // A fault in pmctop. Free the handle.
  PMCTOP_INTERNAL = 6,
} pmctop_status;

// Whose events are counted.
typedef enum pmctop_scope {
  // The thread that opens the counters. On Linux this needs no root.
  PMCTOP_THREAD = 0,
  // That thread, and the threads and processes that it starts afterwards.
  PMCTOP_THREAD_AND_CHILDREN = 1,
  // Everything that runs on the machine. This needs root or CAP_PERFMON.
  PMCTOP_ALL_CPUS = 2,
} pmctop_scope;

// The forms of a report's text.
typedef enum pmctop_format {
  PMCTOP_TABLE = 0,
  PMCTOP_CSV = 1,
  PMCTOP_JSON = 2,
} pmctop_format;

// The kinds of name that this CPU has.
typedef enum pmctop_list {
  PMCTOP_EVENTS = 0,
  PMCTOP_METRICS = 1,
  PMCTOP_VIEWS = 2,
} pmctop_list;

// Open counters, which measure one region at a time.
typedef struct pmctop_counters pmctop_counters;

// Named regions, which add up over calls and threads. All threads may use it at once.
typedef struct pmctop_regions pmctop_regions;

// The events and metrics of a region, in base units.
typedef struct pmctop_report pmctop_report;

// What to count. Names are looked up, and files read, when it is opened.
typedef struct pmctop_setup pmctop_setup;

// One thread's counters for a pmctop_regions.
typedef struct pmctop_thread pmctop_thread;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why this thread's latest failed call failed, with the fix. Never NULL; valid until its next failure.
const char *pmctop_last_error(void);

// Frees a text that another call gave.
void pmctop_text_free(char *text);

// Opens the counters. It fails if nothing that was named can be counted.
enum pmctop_status pmctop_counters_open(const struct pmctop_setup *setup, struct pmctop_counters **counters);

// Starts a region, and forgets the one before.
enum pmctop_status pmctop_counters_start(struct pmctop_counters *counters);

// Ends the region. A later stop moves its end.
enum pmctop_status pmctop_counters_stop(struct pmctop_counters *counters);

// The values from the latest start to the latest stop.
enum pmctop_status pmctop_counters_report(const struct pmctop_counters *counters,
                                          struct pmctop_report **report);

void pmctop_counters_free(struct pmctop_counters *counters);

// Intel PCM's: puts an event such as "cpu/umask=0x01,event=0x0e/" in slot 0 to 3, for the next pcm_c_init.
// Returns 0, or -1 for a bad slot or string. A bad string empties the slot.
int pcm_c_build_core_event(uint8_t idx, const char *argv);

// Intel PCM's: opens cycles, instructions and the slots' events on every CPU. Returns 0 or -1.
int pcm_c_init(void);

// Intel PCM's: starts a region on every CPU.
void pcm_c_start(void);

// Intel PCM's: ends the region. A later stop moves its end.
void pcm_c_stop(void);

// Intel PCM's: a CPU's cycles in the region, or 0 if they were not counted.
uint64_t pcm_c_get_cycles(uint32_t core_id);

// Intel PCM's: a CPU's instructions in the region, or 0 if they were not counted.
uint64_t pcm_c_get_instr(uint32_t core_id);

// Intel PCM's: a CPU's count of a slot's event in the region, or 0 if it was not counted.
uint64_t pcm_c_get_core_event(uint32_t core_id, uint32_t event_id);

// Tells "not counted" from 0: PMCTOP_OK if the pcm_c_get call for this CPU and event gives a count.
// `coverage` may be NULL. It gets the share of the region that was counted; below 1, the count is an estimate.
enum pmctop_status pmctop_pcm_status(uint32_t core_id,
                                     uint32_t event_id,
                                     double *coverage);

// Makes a set of named regions. It fails if nothing that was named can be counted.
enum pmctop_status pmctop_regions_open(const struct pmctop_setup *setup, struct pmctop_regions **regions);

// One region's totals over its finished calls, on all threads.
enum pmctop_status pmctop_regions_report(const struct pmctop_regions *regions,
                                         const char *name,
                                         struct pmctop_report **report);

// A table for each region. Free it with pmctop_text_free.
enum pmctop_status pmctop_regions_text(const struct pmctop_regions *regions, char **text);

void pmctop_regions_free(struct pmctop_regions *regions);

// Opens counters for the calling thread. Do it once a thread, and outside any region.
enum pmctop_status pmctop_thread_open(const struct pmctop_regions *regions, struct pmctop_thread **thread);

// Starts a call of a region. Regions may nest or overlap. The first start of each name allocates.
enum pmctop_status pmctop_thread_start(struct pmctop_thread *thread, const char *name);

// Ends a call of a region, and adds it to the region's totals.
enum pmctop_status pmctop_thread_stop(struct pmctop_thread *thread, const char *name);

// Releases the thread's counters. Its totals are kept.
void pmctop_thread_free(struct pmctop_thread *thread);

// The number of an event or metric. With PMCTOP_DOUBTFUL the number is given too.
enum pmctop_status pmctop_report_get(const struct pmctop_report *report, const char *name, double *number);

// The same on one CPU, for PMCTOP_ALL_CPUS. A counter that CPUs share gives each the whole count.
enum pmctop_status pmctop_report_get_on_cpu(const struct pmctop_report *report,
                                            uint32_t cpu,
                                            const char *name,
                                            double *number);

// The share of the region, from 0 to 1, in which it was counted. Below 1, its number is an estimate.
enum pmctop_status pmctop_report_coverage(const struct pmctop_report *report,
                                          const char *name,
                                          double *coverage);

// The name of each metric and event in turn, and NULL past the last. The report owns it.
const char *pmctop_report_name(const struct pmctop_report *report, size_t index);

// The elapsed time. For a named region, the sum over its calls and threads.
double pmctop_report_seconds(const struct pmctop_report *report);

// How many calls of the region the report covers.
uint64_t pmctop_report_calls(const struct pmctop_report *report);

// The report in a pmctop_format, ending with a new line. Free it with pmctop_text_free.
enum pmctop_status pmctop_report_text(const struct pmctop_report *report, int format, char **text);

void pmctop_report_free(struct pmctop_report *report);

// A setup for the calling thread. With nothing named, it counts the default view.
struct pmctop_setup *pmctop_setup_new(void);

// Adds events, written as for perf: "cycles:u,r01c2,cpu/event=0xd1,umask=2,name=l2_hits/".
enum pmctop_status pmctop_setup_events(struct pmctop_setup *setup, const char *list);

// Adds metrics, as in "ipc,branch_mpki".
enum pmctop_status pmctop_setup_metrics(struct pmctop_setup *setup, const char *list);

// Counts the metrics of a view, such as "branches", in place of an earlier view's.
enum pmctop_status pmctop_setup_view(struct pmctop_setup *setup, const char *name);

// Chooses whose events are counted: a pmctop_scope.
enum pmctop_status pmctop_setup_scope(struct pmctop_setup *setup, int scope);

// Gives a name to an event, such as "r06a3". This does not count it.
enum pmctop_status pmctop_setup_define_event(struct pmctop_setup *setup, const char *name, const char *event);

// Gives a name to a formula over events, metrics and `seconds`. This does not count it.
enum pmctop_status pmctop_setup_define_metric(struct pmctop_setup *setup,
                                              const char *name,
                                              const char *formula);

// Adds the definitions in a file or folder: anything that `pmctop --load` takes.
enum pmctop_status pmctop_setup_load(struct pmctop_setup *setup, const char *path);

// Adds the definitions in the user's config folder, as the pmctop command does.
enum pmctop_status pmctop_setup_load_user_definitions(struct pmctop_setup *setup);

// Tries whether this user can count a metric, or some events, here and now.
enum pmctop_status pmctop_setup_check(const struct pmctop_setup *setup, const char *name);

// The names of one pmctop_list, one a line. Free them with pmctop_text_free.
enum pmctop_status pmctop_setup_list(const struct pmctop_setup *setup, int list, char **names);

// The CPU's maker in lower case, such as "intel" or "amd". Free it with pmctop_text_free.
enum pmctop_status pmctop_setup_vendor(const struct pmctop_setup *setup, char **vendor);

// Gives 1 if the CPU has AMD's instruction-based sampling, and otherwise 0.
enum pmctop_status pmctop_setup_has_ibs(const struct pmctop_setup *setup, int *has_ibs);

void pmctop_setup_free(struct pmctop_setup *setup);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* PMCTOP_H */
