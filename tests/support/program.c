#include "tests/support/program.h"

#include <glob.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FORMAT_INTO(buffer, format)                                                                \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(buffer, sizeof(buffer), format, arguments);                                          \
    va_end(arguments)

static void remove_scratch_folder(void) {
    shell("rm -rf \"$SCRATCH\"");
}

void enter_scratch_folder(void) {
    static char folder[] = "/tmp/pileus-test-XXXXXX";
    char cache[64];
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    snprintf(cache, sizeof cache, "%s/cache", folder);
    setenv("SCRATCH", folder, 1);
    setenv("PILEUS_CACHE_DIR", cache, 1);
    setenv("CUDA_VISIBLE_DEVICES", "", 1);       /* a real GPU would change what is expected */
    setenv("LSAN_OPTIONS", "detect_leaks=0", 1); /* for the programs that it starts: MPI leaks */
    atexit(remove_scratch_folder);
}

static void read_text(const char *path, char *text, size_t size) {
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, size - 1, file) : 0] = '\0';
    if (file)
        fclose(file);
}

void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

const outcome *shell(const char *format, ...) {
    static outcome result;
    char command[4096];
    FORMAT_INTO(command, format);
    setenv("COMMAND", command, 1);
    const int status =
        system("timeout -k 5 120 sh -c \"$COMMAND\" </dev/null >stdout.txt 2>stderr.txt");
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    read_text("stdout.txt", result.out, sizeof result.out);
    read_text("stderr.txt", result.err, sizeof result.err);
    return &result;
}

const outcome *pileus_with(const char *environment, int ranks, const char *arguments) {
    const char *gpus = environment[0] ? "env -u CUDA_VISIBLE_DEVICES" : "";
    if (ranks == 1)
        return shell("%s %s \"$PILEUS\" %s", gpus, environment, arguments);
    return shell("%s %s \"$MPIEXEC\" -np %d \"$PILEUS\" %s", gpus, environment, ranks, arguments);
}

const outcome *pileus(int ranks, const char *format, ...) {
    char text[2048];
    FORMAT_INTO(text, format);
    return pileus_with("", ranks, text);
}

const outcome *launch_unlike_ranks(const char *environment, const char *const *commands) {
    int ranks = 0;
    for (; commands[ranks]; ranks++) {
        char name[32];
        snprintf(name, sizeof name, "RANK_%d", ranks);
        setenv(name, commands[ranks], 1);
    }
    return shell("env %s \"$MPIEXEC\" -np %d sh -c "
                 "'eval exec \"$(printenv RANK_${PMIX_RANK:-$PMI_RANK})\"'",
                 environment, ranks);
}

bool check_success(const outcome *result) {
    return CHECK(result->status == 0, "status %d from %s\n%s", result->status, getenv("COMMAND"),
                 result->err);
}

bool check_failure(const outcome *result, int status, const char *cause) {
    glob_t partial;
    const bool tidy = glob(".pileus-partial-*", 0, NULL, &partial) == GLOB_NOMATCH;
    globfree(&partial);
    const char *error = strstr(result->err, "pileus: error: ");
    return CHECK(result->status == status && count_of_text(result->err, "pileus: error: ") == 1 &&
                     strstr(error, cause) && tidy,
                 "expected status %d and '%s', and got %d from %s\n%s", status, cause,
                 result->status, getenv("COMMAND"), result->err);
}

int count_of_text(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* The document stays alive until the next look-up. */
static json_t *look_up(const char *file, char *path) {
    static json_t *document;
    json_decref(document);
    json_t *value = document = json_load_file(file, 0, NULL);
    for (const char *key = strtok(path, "."); key; key = strtok(NULL, "."))
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    return value;
}

double json_number_at(const char *file, const char *format, ...) {
    char path[256];
    FORMAT_INTO(path, format);
    const json_t *value = look_up(file, path);
    if (json_is_array(value) || json_is_boolean(value))
        return (double)json_array_size(value) + json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *json_text_at(const char *file, const char *format, ...) {
    char path[256];
    FORMAT_INTO(path, format);
    const char *text = json_string_value(look_up(file, path));
    return text ? text : "";
}
