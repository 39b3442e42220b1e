#include "linalg/saved/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"

#if H5_VERSION_GE(1, 12, 0)
#define IS_HDF5(path) H5Fis_accessible(path, H5P_DEFAULT)
#else
#define IS_HDF5(path) H5Fis_hdf5(path)
#endif

#define FORMAT "Pileus LU factors"
enum { VERSION = 1 };

/* Two chunks fit in HDF5's cache of a dataset, so none is written twice. */
enum { CHUNK_ELEMENTS = 1 << 15 };

/* More than the headers take, and than a chunk's checksum and place in the index. */
enum { FILE_OVERHEAD = 1 << 16, CHUNK_OVERHEAD = 64 };

static const char *const ARRAY_NAMES[SAVED_ARRAYS] = {
    "rows",           "columns",      "row_scales",   "column_scales",
    "subtree_blocks", "subtree_ends", "block_pivots", "block_listed",
    "block_border",   "ids",          "values"};

bool array_is_real(saved_array array) {
    return array == ARRAY_ROW_SCALES || array == ARRAY_COLUMN_SCALES || array == ARRAY_VALUES;
}

static hid_t element_type(saved_array array) {
    return array_is_real(array) ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT;
}

static void fail(saved_archive *archive, const char *what, const char *cause) {
    if (archive->status == PILEUS_OK)
        archive->status =
            FAIL(archive->error, archive->writing ? PILEUS_ERROR_WRITE : PILEUS_ERROR_INPUT,
                 "%s %s: %s", archive->path, archive->writing ? "cannot be written" : what, cause);
}

static herr_t fail_with_innermost(unsigned depth, const H5E_error2_t *entry, void *archive) {
    (void)depth;
    fail(archive, entry->min_num == H5E_TRUNCATED ? "is cut short" : "is damaged", entry->desc);
    return 0;
}

/* For the result of an HDF5 call. Says whether all has gone well so far. */
static bool went_well(saved_archive *archive, int64_t result) {
    if (result < 0) {
        archive->hdf5_failed = true;
        H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, fail_with_innermost, archive);
        fail(archive, "is damaged", "HDF5 gives no cause");
    }
    return archive->status == PILEUS_OK;
}

static void transfer_attribute(saved_archive *archive, hid_t owner, const char *name, hid_t type,
                               void *value) {
    if (archive->status != PILEUS_OK)
        return;
    const hid_t scalar = H5Screate(H5S_SCALAR);
    const hid_t attribute = archive->writing
                                ? H5Acreate2(owner, name, type, scalar, H5P_DEFAULT, H5P_DEFAULT)
                                : H5Aopen(owner, name, H5P_DEFAULT);
    if (went_well(archive, attribute)) {
        const hid_t space = H5Aget_space(attribute);
        if (H5Sget_simple_extent_npoints(space) != 1)
            fail(archive, "has a list in place of one value", name);
        else
            went_well(archive, archive->writing ? H5Awrite(attribute, type, value)
                                                : H5Aread(attribute, type, value));
        H5Sclose(space);
        H5Aclose(attribute);
    }
    H5Sclose(scalar);
}

static void transfer_format(saved_archive *archive) {
    char format[32] = FORMAT;
    int64_t version = VERSION;
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, sizeof format);
    const bool named = archive->writing || H5Aexists(archive->file, "pileus_format") != 0;
    if (named)
        transfer_attribute(archive, archive->file, "pileus_format", text, format);
    H5Tclose(text);
    if (!named || strncmp(format, FORMAT, sizeof format) != 0)
        fail(archive, "holds no factors", "it is an HDF5 file of another kind");
    transfer_attribute(archive, archive->file, "version", H5T_NATIVE_INT64, &version);
    if (archive->status == PILEUS_OK && version != VERSION)
        archive->status = FAIL(archive->error, PILEUS_ERROR_INPUT,
                               "%s has version %lld of the format, and this Pileus reads version "
                               "%d; use a newer Pileus, or factor again",
                               archive->path, (long long)version, VERSION);
}

static void transfer_header(saved_archive *archive, saved_header *header) {
    const hid_t count = H5T_NATIVE_INT64, hash = H5T_NATIVE_UINT64, real = H5T_NATIVE_DOUBLE;
    const struct {
        const char *name;
        hid_t type;
        void *value;
    } attributes[] = {{"order", count, &header->order},
                      {"matrix_entries", count, &header->matrix_entries},
                      {"pattern_hash", hash, &header->pattern_hash},
                      {"value_hash", hash, &header->value_hash},
                      {"ordering", count, &header->ordering},
                      {"fronts", count, &header->fronts},
                      {"largest_front", count, &header->largest_front},
                      {"entries", count, &header->entries},
                      {"delayed_pivots", count, &header->delayed_pivots},
                      {"refactored_carefully", count, &header->refactored_carefully},
                      {"flops", real, &header->flops},
                      {"condition", real, &header->condition}};
    transfer_format(archive);
    for (int a = 0; a < COUNT_OF(attributes); a++)
        transfer_attribute(archive, archive->file, attributes[a].name, attributes[a].type,
                           attributes[a].value);
}

static void begin(saved_archive *archive, const char *path, bool writing, pileus_error *error) {
    *archive = (saved_archive){.path = path, .writing = writing, .error = error};
    H5Eget_auto2(H5E_DEFAULT, &archive->printer, &archive->printer_data);
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static hsize_t chunk_elements(int64_t length) {
    return (hsize_t)CEIL_DIV(length, CEIL_DIV(length, CHUNK_ELEMENTS));
}

static bool claim_space(saved_archive *archive, const saved_header *header) {
    int64_t bytes = FILE_OVERHEAD;
    for (saved_array a = 0; a < SAVED_ARRAYS; a++) {
        const int64_t chunks = CEIL_DIV(header->length[a], CHUNK_ELEMENTS);
        bytes += (header->length[a] + chunks) * (int64_t)array_element_bytes(a) +
                 chunks * CHUNK_OVERHEAD;
    }
    /* Where the file system cannot claim space, the C library does so by reading and writing. */
    const int file = open(archive->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
    int code = file < 0 ? errno : EINTR;
    while (file >= 0 && code == EINTR)
        code = posix_fallocate(file, 0, bytes);
    archive->is_begun = archive->is_begun || (file >= 0 && code != ENODEV && code != ESPIPE);
    if (code != 0)
        fail(archive, "", strerror(code));
    if (file >= 0)
        close(file);
    return code == 0;
}

static void create_array(saved_archive *archive, saved_array a, int64_t length) {
    const hid_t space = H5Screate_simple(1, &(hsize_t){(hsize_t)length}, NULL);
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(layout, false);
    if (length > 0) {
        H5Pset_chunk(layout, 1, &(hsize_t){chunk_elements(length)});
        H5Pset_fletcher32(layout);
    }
    archive->array[a] =
        (archive_array){.length = length,
                        .dataset = H5Dcreate2(archive->file, ARRAY_NAMES[a], element_type(a), space,
                                              H5P_DEFAULT, layout, H5P_DEFAULT)};
    went_well(archive, archive->array[a].dataset);
    H5Pclose(layout);
    H5Sclose(space);
}

/* HDF5 cannot close a file on a full disk, and then crashes at exit. So the space is claimed
 * before it starts, and again once it has emptied the file. Closing gives back what is left over.
 */
void archive_create(saved_archive *archive, const char *path, const saved_header *header,
                    pileus_error *error) {
    begin(archive, path, true, error);
    if (!claim_space(archive, header))
        return;
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110); /* all metadata has checksums */
    const hid_t empty = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    if (went_well(archive, empty) && went_well(archive, H5Fclose(empty)) &&
        claim_space(archive, header)) {
        archive->file = H5Fopen(path, H5F_ACC_RDWR, access);
        went_well(archive, archive->file);
    }
    H5Pclose(access);
    saved_header copy = *header;
    if (archive->status == PILEUS_OK)
        transfer_header(archive, &copy);
    for (saved_array a = 0; a < SAVED_ARRAYS && archive->status == PILEUS_OK; a++)
        create_array(archive, a, header->length[a]);
}

static int64_t open_array(saved_archive *archive, saved_array a, off_t file_bytes) {
    archive_array *array = &archive->array[a];
    array->dataset = H5Dopen2(archive->file, ARRAY_NAMES[a], H5P_DEFAULT);
    if (!went_well(archive, array->dataset))
        return 0;
    const hid_t space = H5Dget_space(array->dataset);
    array->length = H5Sget_simple_extent_npoints(space);
    if (H5Sget_simple_extent_ndims(space) != 1 || array->length < 0 ||
        array->length > file_bytes / (off_t)array_element_bytes(a))
        fail(archive, "has an array of an impossible shape", ARRAY_NAMES[a]);
    H5Sclose(space);
    return array->length;
}

void archive_open(saved_archive *archive, const char *path, saved_header *header,
                  pileus_error *error) {
    begin(archive, path, false, error);
    struct stat file;
    if (stat(path, &file) != 0 || access(path, R_OK) != 0) {
        fail(archive, "cannot be read", strerror(errno));
        return;
    }
    if (!S_ISREG(file.st_mode) || IS_HDF5(path) <= 0) {
        fail(archive, "holds no factors", "it is not an HDF5 file");
        return;
    }
    archive->file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    if (went_well(archive, archive->file))
        transfer_header(archive, header);
    for (saved_array a = 0; a < SAVED_ARRAYS && archive->status == PILEUS_OK; a++)
        header->length[a] = open_array(archive, a, file.st_size);
}

static uint64_t sum_of_bits(saved_array array, const void *data, int64_t count) {
    uint64_t sum = 0, bits = 0;
    if (array_is_real(array))
        for (int64_t i = 0; i < count; i++) {
            memcpy(&bits, (const double *)data + i, sizeof bits);
            sum += bits;
        }
    else
        for (int64_t i = 0; i < count; i++)
            sum += ((const uint32_t *)data)[i];
    return sum;
}

/* Fletcher's checksum of zeros is zero, so it alone would pass a chunk that a disk has blanked. */
static void transfer_sum(saved_archive *archive, saved_array a) {
    uint64_t sum = archive->array[a].sum;
    transfer_attribute(archive, archive->array[a].dataset, "sum", H5T_NATIVE_UINT64, &sum);
    if (sum != archive->array[a].sum)
        fail(archive, "is damaged, as an array has the wrong checksum", ARRAY_NAMES[a]);
}

void archive_transfer(saved_archive *archive, saved_array a, void *data, int64_t count) {
    archive_array *array = &archive->array[a];
    if (archive->status != PILEUS_OK || count == 0)
        return;
    const hsize_t first = (hsize_t)array->done, size = (hsize_t)count;
    const hid_t in_memory = H5Screate_simple(1, &size, NULL),
                in_file = H5Dget_space(array->dataset);
    if (went_well(archive,
                  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &first, NULL, &size, NULL)) &&
        went_well(archive, archive->writing ? H5Dwrite(array->dataset, element_type(a), in_memory,
                                                       in_file, H5P_DEFAULT, data)
                                            : H5Dread(array->dataset, element_type(a), in_memory,
                                                      in_file, H5P_DEFAULT, data)))
        array->sum += sum_of_bits(a, data, count);
    H5Sclose(in_file);
    H5Sclose(in_memory);
    array->done += count;
    if (array->done == array->length)
        transfer_sum(archive, a);
}

static H5E_auto2_t default_printer(void) {
    H5E_auto2_t printer = NULL;
    const hid_t fresh = H5Ecreate_stack();
    H5Eget_auto2(fresh, &printer, NULL);
    H5Eclose_stack(fresh);
    return printer;
}

pileus_status archive_close(saved_archive *archive, pileus_status status) {
    if (status != PILEUS_OK)
        archive->status = status;
    for (int a = 0; a < SAVED_ARRAYS; a++)
        if (archive->array[a].dataset > 0)
            went_well(archive, H5Dclose(archive->array[a].dataset));
    if (archive->file > 0)
        went_well(archive, H5Fclose(archive->file));
    H5Eclear2(H5E_DEFAULT);
    /* HDF5 leaks a damaged header, and at exit complains of that unless its printer is off. */
    const bool stays_off = archive->hdf5_failed && archive->printer == default_printer();
    if (!stays_off)
        H5Eset_auto2(H5E_DEFAULT, archive->printer, archive->printer_data);
    if (archive->is_begun && archive->status != PILEUS_OK)
        unlink(archive->path);
    return archive->status;
}
