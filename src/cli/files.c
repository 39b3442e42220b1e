/* The files that a command line names, under the rules of src/io/outputs.h. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "src/cli/commands.h"
#include "src/device/rates/starpu.h"
#include "src/io/pending_file.h"
#include "src/run/run.h"

static pileus_status check_apart_from_models(named_output output, const char *folder,
                                             pileus_error *error) {
    const text_value models = folder_path(folder, STARPU_FOLDER);
    AUTO(file_list_free) const file_list files = folder_list(models.text, "*");
    for (int f = 0; f < files.count; f++)
        TRY(outputs_check_apart(output, folder_path(models.text, files.entries[f]->d_name).text,
                                error));
    return PILEUS_OK;
}

/* For a folder, this checks the text files that a command may read in it. NetCDF files are
 * protected by outputs_check_kind(). */
static pileus_status check_apart_from_input(named_output output, const char *input,
                                            pileus_error *error) {
    static const char *const MEMBERS[] = {"namelist.input", "input_sounding", "stats.csv"};
    if (!input)
        return PILEUS_OK;
    if (!path_is_folder(input))
        return outputs_check_apart(output, strcmp(input, "-") == 0 ? "/dev/stdin" : input, error);
    for (int m = 0; m < COUNT_OF(MEMBERS); m++)
        TRY(outputs_check_apart(output, folder_path(input, MEMBERS[m]).text, error));
    return check_apart_from_models(output, input, error);
}

static pileus_status check_output(const cli_options *o, named_output output, pileus_error *error) {
    if (output.kind == FILE_MICROPHYSICS && o->inputs[0] &&
        paths_are_same(output.path, o->inputs[0]))
        return PILEUS_OK;
    const char *const by_option[] = {o->rates, o->order_file, o->factors};
    for (int i = 0; i < o->input_count; i++)
        TRY(check_apart_from_input(output, o->all_inputs[i], error));
    for (int i = 0; i < COUNT_OF(by_option); i++)
        TRY(check_apart_from_input(output, by_option[i], error));
    return outputs_check_kind(output, error);
}

static pileus_status check_apart_from_run(const char *report, const char *folder,
                                          pileus_error *error) {
    char target[PATH_MAX];
    if (run_owns_file(folder, report) ||
        (realpath(report, target) && run_owns_file(folder, target)))
        return BAD_INPUT(error, "--json %s would replace a file of the run; name another", report);
    return PILEUS_OK;
}

pileus_status files_check_outputs(const cli_options *o, pileus_error *error) {
    text_value model = {""};
    if (o->export_folder && o->rates)
        model = formatted("%s/" STARPU_FOLDER "/%s", o->export_folder, basename(o->rates));
    const named_output outputs[] = {
        {"-o", o->output, o->command->output_kind},
        {"--export", o->export_folder, FILE_OTHER},
        {"--export's model", model.text[0] ? model.text : NULL, FILE_OTHER},
        {"--save-factors", o->save_factors, FILE_FACTORS},
        {"--json", o->json, FILE_REPORT}};
    for (const named_output *output = outputs; output < outputs + COUNT_OF(outputs); output++) {
        if (!output->path)
            continue;
        for (const named_output *earlier = outputs; earlier < output; earlier++)
            if (earlier->path)
                TRY(outputs_check_apart(*output, earlier->path, error));
        TRY(check_output(o, *output, error));
    }
    if (o->json && o->output && o->command->bit == FOR_RUN)
        TRY(check_apart_from_run(o->json, o->output, error));
    if (o->json && o->from)
        TRY(check_apart_from_run(o->json, o->from, error));
    return o->json && o->export_folder
               ? check_apart_from_models(outputs[COUNT_OF(outputs) - 1], o->export_folder, error)
               : PILEUS_OK;
}

/* The report must not replace the sounding, whose path only the case knows. The case is loaded in
 * silence here, as the command will load it again and report its faults. */
static pileus_status check_sounding(const cli_options *o, const rank_team *team,
                                    pileus_error *error) {
    struct stat facts;
    const bool is_in_doubt = team->rank == 0 && o->json && stat(o->json, &facts) == 0 &&
                             S_ISREG(facts.st_mode) && file_kind_of(o->json) != FILE_REPORT;
    if (!(o->command->bit & FOR_CASES) || !team_any(team, is_in_doubt))
        return PILEUS_OK;
    const case_request request = {o->inputs[0], o->sets, o->set_count, o->minutes};
    AUTO(case_free) storm_case storm = {0};
    pileus_error unused;
    rank_team silent = *team;
    silent.messages = NULL;
    case_load(&request, &silent, &storm, &unused);
    const named_output report = {"--json", o->json, FILE_REPORT};
    return ON_FIRST_RANK(
        team,
        storm.sounding.path ? outputs_check_apart(report, storm.sounding.path, error) : PILEUS_OK,
        error);
}

pileus_status files_check(const cli_options *options, const rank_team *team, pileus_error *error) {
    TRY(ON_FIRST_RANK(team, files_check_outputs(options, error), error));
    return check_sounding(options, team, error);
}
