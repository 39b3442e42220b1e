#include "src/cli/report.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/isa.h"
#include "src/io/pending_file.h"

pileus_status report_probe_path(const cli_options *options, const rank_team *team,
                                pileus_error *error) {
    const bool has_report = team->rank == 0 && options->json;
    return team_agree(team, has_report ? pending_probe_text(options->json, error) : PILEUS_OK,
                      error);
}

bool report_is_in_folder(const cli_options *options) {
    text_value path = formatted("%s", options->json ? options->json : ""),
               folder = formatted("%s/name", options->output ? options->output : "");
    const char *a = dirname(path.text), *b = dirname(folder.text);
    return options->output && (strcmp(a, b) == 0 || paths_are_same(a, b));
}

typedef struct rank_entry {
    device_identity device, cpu;
    char host[HOST_NAME_MAX + 1];
    int gpu, threads;
    double share;
    gpu_info info;
} rank_entry;

static json_t *entry_to_json(const rank_entry *entry, int rank) {

    json_t *json =
        json_pack("{si so so sf so so si ss}", "rank", rank, "device",
                  entry->gpu == NO_GPU ? json_string("cpu") : json_sprintf("cuda:%d", entry->gpu),
                  "name", report_text(entry->device.name), "share", entry->share, "host",
                  report_text(entry->host), "cpu", report_text(entry->cpu.name), "threads",
                  entry->threads, "isa", entry->cpu.architecture);
    const gpu_info *info = &entry->info;
    if (entry->gpu != NO_GPU)
        ADD_MEMBERS(json, "{ss ss sI si si sb}", "uuid", info->uuid, "architecture",
                    entry->device.architecture, "memory_bytes", (json_int_t)info->memory,
                    "multiprocessors", info->multiprocessors, "driver", info->driver_version,
                    "simulated", info->simulated);
    return json;
}

/* One message at a time, so that rank 0 needs no buffer that could fail to be allocated. */
static void fetch_from(const rank_team *team, int rank, void *data, size_t bytes) {
    if (rank > 0 && team->rank == rank)
        MPI_Ssend(data, (int)bytes, MPI_BYTE, 0, 1, team->all);
    else if (rank > 0 && team->rank == 0)
        MPI_Recv(data, (int)bytes, MPI_BYTE, rank, 1, team->all, MPI_STATUS_IGNORE);
}

json_t *report_begin(const rank_team *team, const rank_hardware *hardware, int gpu, double share) {
    rank_hardware plain = {.request = {.threads = 1, .isa = isa_best()}};
    resources_cpu_name(plain.cpu_name, sizeof plain.cpu_name);
    hardware = hardware ? hardware : &plain;
    rank_entry entry = {hardware_identity(hardware, gpu),
                        hardware_identity(hardware, NO_GPU),
                        "",
                        gpu,
                        hardware->request.threads,
                        share,
                        hardware->gpus[GREATER(gpu, 0)]};
    gethostname(entry.host, sizeof entry.host - 1);
    json_t *ranks = team->rank == 0 ? json_array() : NULL;
    for (int rank = 0; rank < team->size; rank++) {
        fetch_from(team, rank, &entry, sizeof entry);
        if (ranks)
            json_array_append_new(ranks, entry_to_json(&entry, rank));
    }
    if (!ranks)
        return NULL;
    return json_pack("{ss si s{ss ss ss si} so}", "version", pileus_version(), "format_version",
                     REPORT_FORMAT_VERSION, "build", "compiler", PILEUS_COMPILER, "type",
                     PILEUS_BUILD_TYPE, "cuda", PILEUS_CUDA_BUILD, "kernel_version",
                     MICROPHYSICS_KERNEL_VERSION, "ranks", ranks);
}

void report_add_to_ranks(json_t *report, const rank_team *team, const char *key, double value) {
    for (int rank = 0; rank < team->size; rank++) {
        fetch_from(team, rank, &value, sizeof value);
        json_object_set_new(json_array_get(json_object_get(report, "ranks"), (size_t)rank), key,
                            json_real(value));
    }
}

void report_add_balance(json_t *report, const rank_team *team, const run_timeline *timeline) {
    const double busy = timeline->busy[team->rank];
    report_add_to_ranks(report, team, "busy_s", busy);
    report_add_to_ranks(report, team, "waiting_s", GREATER(timeline->span - busy, 0.0));
    ADD_MEMBERS(report, "{sf si}", "imbalance", timeline_lost(timeline), "moves", timeline->moves);
}

void report_print_ranks(const json_t *report, const char *heading, const char *share_key) {
    const json_t *ranks = json_object_get(report, "ranks");
    bool simulated = false;
    printf("\n%5s  %-8s %8s %7s %9s %10s  %s\n", "rank", "device", "columns", heading, "busy s",
           "waiting s", "name");
    for (size_t r = 0; r < json_array_size(ranks); r++) {
        const json_t *rank = json_array_get(ranks, r);
        simulated |= report_flag(rank, "simulated");
        printf("%5zu  %-8s %7.1f%% %6.1f%% %9.4f %10.4f  %s\n", r, report_string(rank, "device"),
               100.0 * report_number(rank, "share"), 100.0 * report_number(rank, share_key),
               report_number(rank, "busy_s"), report_number(rank, "waiting_s"),
               report_string(rank, "name"));
    }
    const double moves = report_number(report, "moves");
    printf("Lost to imbalance: %.1f%%. Columns moved %.0f time%s during the run.\n",
           100.0 * report_number(report, "imbalance"), moves, plural(moves));
    if (simulated)
        puts("The times of simulated devices are not measurements.");
}

void report_print_path(message_path path) {
    if (path != MESSAGES_NONE)
        printf("The GPUs' messages %s.\n", message_path_text(path));
}

pileus_status report_write(json_t *report, const cli_options *options, pileus_error *error) {
    return options->json ? pending_write_json(options->json, report, error) : PILEUS_OK;
}
