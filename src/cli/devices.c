/* pileus devices */
#include <stdlib.h>
#include <string.h>

#include "src/cli/commands.h"
#include "src/cli/inventory/listing.h"
#include "src/cli/inventory/rate_files.h"
#include "src/cli/report.h"

/* What one rank sees, for rank 0 to print. */
typedef struct rank_view {
    core_share cores;
    int visible;
    char why_none[256];
    struct {
        char name[64], uuid[48];
        double memory;
    } gpus[MOST_VISIBLE_GPUS];
} rank_view;

static rank_view own_view(const rank_hardware *hardware) {
    rank_view view = {.cores = hardware->cores, .visible = hardware->visible};
    snprintf(view.why_none, sizeof view.why_none, "%.255s",
             hardware->request.device == PILEUS_DEVICE_CPU ? "--device cpu looks for none"
                                                           : hardware->why_no_gpu.message);
    for (int g = 0; g < hardware->visible; g++) {
        snprintf(view.gpus[g].name, sizeof view.gpus[g].name, "%.63s", hardware->gpus[g].name);
        memcpy(view.gpus[g].uuid, hardware->gpus[g].uuid, sizeof view.gpus[g].uuid);
        view.gpus[g].memory = (double)hardware->gpus[g].memory;
    }
    return view;
}

static void show_view(const rank_view *view, json_t *rank) {
    json_t *visible = json_array();
    printf("rank %.0f on %s takes %s: %s\n", report_number(rank, "rank"),
           report_string(rank, "host"), report_string(rank, "device"), report_string(rank, "name"));
    printf("  may run on %d core%s, of which its share is %d\n", view->cores.allowed,
           view->cores.allowed > 1 ? "s" : "", view->cores.fair);
    if (view->visible == 0)
        printf("  sees no GPU: %s\n", view->why_none);
    for (int g = 0; g < view->visible; g++) {
        printf("  sees cuda:%d  %s  %.1f GB  %s\n", g, view->gpus[g].name,
               1e-9 * view->gpus[g].memory, view->gpus[g].uuid);
        json_array_append_new(visible, json_pack("{so ss}", "name", report_text(view->gpus[g].name),
                                                 "uuid", view->gpus[g].uuid));
    }
    json_object_update_new(rank,
                           json_pack("{si so}", "cores", view->cores.allowed, "visible", visible));
}

static pileus_status show_ranks(const rank_hardware *hardware, const rank_team *team,
                                json_t *report, pileus_error *error) {
    const rank_view own = own_view(hardware);
    void *all = NULL;
    int count = 0;
    const pileus_status status = team_gather_lists(team, &own, 1, sizeof own, &all, &count, error);
    for (int r = 0; r < count && status == PILEUS_OK && team->rank == 0; r++)
        show_view((const rank_view *)all + r,
                  json_array_get(json_object_get(report, "ranks"), (size_t)r));
    free(all);
    return status;
}

static json_t *show_combination(const starpu_combination *combination) {
    char name[128];
    json_t *rates = json_array();
    starpu_name(combination, name, sizeof name);
    for (int i = 0; i < combination->implementations; i++)
        for (int e = 0; e < combination->implementation[i].entries; e++) {
            const starpu_entry *entry = &combination->implementation[i].entry[e];
            printf("%-10s %14d %14.0f %9.0f %14.7g %14.7g\n", name, i, entry->size, entry->count,
                   entry->mean, entry->deviation);
            json_array_append_new(rates, json_pack("{si sf sf sf so?}", "implementation", i, "size",
                                                   entry->size, "count", entry->count, "mean_s",
                                                   1e-6 * entry->mean, "deviation_s",
                                                   json_real(1e-6 * entry->deviation)));
        }
    return json_pack("{ss so}", "name", name, "rates", rates);
}

static pileus_status show_model(const cli_options *options, json_t *report, pileus_error *error) {
    starpu_model model;
    pileus_status status = starpu_read(options->rates, &model, error);
    if (status == PILEUS_OK) {
        json_t *devices = json_array();
        printf("%-10s %14s %14s %9s %14s %14s\n", "device", "implementation", "bytes", "count",
               "mean us", "deviation us");
        for (int c = 0; c < model.combinations; c++)
            json_array_append_new(devices, show_combination(&model.combination[c]));
        json_object_set_new(report, "devices", devices);
        if (model.is_assumed)
            puts("These rates are assumed, and were not measured.");
    }
    if (status == PILEUS_OK && options->export_folder)
        status = rate_files_write(&model, options->export_folder, basename(options->rates), error);
    starpu_free(&model);
    return status;
}

static pileus_status show_job(const cli_options *options, const rank_hardware *hardware,
                              const rank_team *team, json_t *report, pileus_error *error) {
    device_inventory inventory = {0};
    TRY(show_ranks(hardware, team, report, error));
    if (team->rank == 0)
        printf("Rates are stored in %s\n", store_locate().folder[0]
                                               ? store_locate().folder
                                               : "no folder: set PILEUS_CACHE_DIR");
    pileus_status status = inventory_take(&inventory, hardware, team, error);
    THEN(status, team_agree(team,
                            team->rank == 0 ? inventory_list(&inventory, options, report, error)
                                            : PILEUS_OK,
                            error));
    free(inventory.items);
    return status;
}

pileus_status command_devices(const cli_options *options, const rank_team *team,
                              pileus_error *error) {
    rank_hardware hardware;
    TRY(hardware_bind(&hardware, team, options->hardware, error));
    json_t *report = report_begin(team, &hardware, hardware.gpu, 1.0 / team->size);
    const pileus_status status =
        options->rates
            ? team_agree(team, team->rank == 0 ? show_model(options, report, error) : PILEUS_OK,
                         error)
            : show_job(options, &hardware, team, report, error);
    if (status == PILEUS_OK)
        return report_finish(report, options, team, error);
    json_decref(report);
    return status;
}
