#include "src/device/rates/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/statistics.h"
#include "physics/microphysics/call.h"
#include "src/io/pending_file.h"

enum { RECORD_PATH_MAX = PATH_MAX + NAME_MAX + 2 };

rate_store store_locate(void) {
    const char *const variables[] = {"PILEUS_CACHE_DIR", "XDG_CACHE_HOME", "HOME"};
    const char *const below[] = {"", "/pileus", "/.cache/pileus"};
    rate_store store = {""};
    for (int i = 0; i < 3 && !store.folder[0]; i++) {
        const char *root = getenv(variables[i]);
        if (root && root[0])
            snprintf(store.folder, sizeof store.folder, "%s%s/rates-v%d", root, below[i],
                     RATES_FORMAT_VERSION);
    }
    return store;
}

static void record_path(const rate_store *store, const device_identity *who, char *path) {
    char key[sizeof who->name + sizeof who->uuid + 32];
    snprintf(key, sizeof key, "%s|%s|%d", who->name, who->uuid, MICROPHYSICS_KERNEL_VERSION);
    snprintf(path, RECORD_PATH_MAX, "%s/%s-%016" PRIx64 ".json", store->folder,
             who->is_gpu ? "gpu" : "cpu", hash_text(key));
}

static bool read_record(const char *path, device_record *record) {
    json_t *json = json_load_file(path, 0, NULL);
    const bool valid = json && record_from_json(json, record);
    json_decref(json);
    return valid;
}

pileus_status store_load(const rate_store *store, device_record *record, pileus_error *error) {
    const device_identity who = record->identity;
    char path[RECORD_PATH_MAX];
    record_path(store, &who, path);
    const bool exists = store->folder[0] && access(path, F_OK) == 0;
    if (exists && read_record(path, record) && identity_equal(&record->identity, &who))
        return PILEUS_OK;
    *record = (device_record){.identity = who};
    if (!exists)
        return PILEUS_OK;
    return FAIL(error, PILEUS_ERROR_INPUT,
                "the stored rates in %s are damaged or unreadable, and will be measured again",
                path);
}

/* The lock keeps two jobs from losing each other's updates. Files are replaced whole, so if it
 * cannot be had in a few seconds, going on without it risks no more than that. */
static int lock_store(const rate_store *store) {
    char path[RECORD_PATH_MAX];
    snprintf(path, sizeof path, "%s/lock", store->folder);
    const int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    for (int tries = 0; descriptor >= 0 && tries < 1000; tries++) {
        if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        usleep(5000);
    }
    return descriptor;
}

static pileus_status merge_into_file(const rate_store *store, const device_record *fresh,
                                     pileus_error *error) {
    if (!store->folder[0])
        return FAIL(error, PILEUS_ERROR_WRITE, "neither PILEUS_CACHE_DIR nor HOME is set");
    TRY(make_folders(store->folder, error));
    device_record stored = {.identity = fresh->identity};
    char path[RECORD_PATH_MAX];
    record_path(store, &fresh->identity, path);
    const int lock = lock_store(store);
    store_load(store, &stored, NULL);
    record_merge(&stored, fresh);
    const pileus_status status = pending_write_json(path, record_to_json(&stored), error);
    if (lock >= 0)
        close(lock);
    return status;
}

pileus_status store_add(const rate_store *store, const device_record *fresh, pileus_error *error) {
    pileus_error cause;
    const pileus_status status = merge_into_file(store, fresh, &cause);
    if (status != PILEUS_OK)
        error_set(error,
                  "the measured rates were not stored (%s); set PILEUS_CACHE_DIR to a folder that "
                  "you can write",
                  cause.message);
    return status;
}

static int is_record(const struct dirent *entry) {
    const char *extension = strrchr(entry->d_name, '.');
    return extension && strcmp(extension, ".json") == 0;
}

int store_load_all(const rate_store *store, device_record **records) {
    struct dirent **entries = NULL;
    const int files = scandir(store->folder, &entries, is_record, alphasort);
    int count = 0;
    *records = files > 0 ? memory_allocate((size_t)files, sizeof **records, NULL) : NULL;
    for (int i = 0; i < files; i++) {
        char path[RECORD_PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", store->folder, entries[i]->d_name);
        count += *records && read_record(path, &(*records)[count]);
        free(entries[i]);
    }
    free(entries);
    return count;
}
