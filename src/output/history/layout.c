/* Puts compressed chunks into a history file, through HDF5. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "src/io/shared_file.h"
#include "src/output/history/parts.h"

#if !H5_VERSION_GE(1, 10, 3)
#error "Pileus needs HDF5 1.10.3 or later, for H5Dwrite_chunk"
#endif
#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

/* HDF5 cannot allocate a chunk without writing it. So the file is opened with its plain driver, in
 * which one thing is changed: a write of the placeholder is noted, and left out. The driver finds
 * the reservation among the properties of the transfer. */
typedef struct reservation {
    void *placeholder;
    int64_t offset;
} reservation;

static const char RESERVATION[] = "Pileus reservation";

static herr_t write_or_note(H5FD_t *file, H5FD_mem_t type, hid_t transfer, haddr_t offset,
                            size_t bytes, const void *data) {
    reservation *wanted = NULL;
    void *descriptor = NULL;
    if (type == H5FD_MEM_DRAW && H5Pexist(transfer, RESERVATION) > 0 &&
        H5Pget(transfer, RESERVATION, (void *)&wanted) >= 0 && data == wanted->placeholder) {
        wanted->offset = (int64_t)offset;
        return 0;
    }
    return file->cls->get_handle(file, H5P_DEFAULT, &descriptor) >= 0 &&
                   write_whole(*(int *)descriptor, data, bytes, (int64_t)offset) == 0
               ? 0
               : -1;
}

static void must(const file_layout *layout, bool went_well) {
    output_must(layout->output, went_well ? NC_NOERR : NC_EHDFERR);
}

static hid_t register_driver(const file_layout *layout, hid_t access) {
    must(layout, H5Pset_fapl_sec2(access) >= 0);
    H5FD_t *sample = H5FDopen(layout->output->file.temporary, H5F_ACC_RDONLY, access, HADDR_UNDEF);
    if (!sample)
        return H5I_INVALID_HID;
    H5FD_class_t changed = *sample->cls;
    must(layout, H5FDclose(sample) >= 0);
    changed.write = write_or_note;
    changed.terminate = NULL;
    return H5FDregister(&changed);
}

file_layout layout_open(netcdf_output *output) {
    file_layout layout = {.output = output};
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    layout.driver = register_driver(&layout, access);
    must(&layout, layout.driver >= 0 && H5Pset_driver(access, layout.driver, NULL) >= 0);
    layout.file = H5Fopen(output->file.temporary, H5F_ACC_RDWR, access);
    must(&layout, layout.file >= 0);
    H5Pclose(access);
    output_hold_in_memory(output);
    layout.disk = open(output->file.temporary, O_WRONLY | O_CLOEXEC);
    output_must(output, layout.disk < 0 ? errno : 0);
    return layout;
}

static void close_dataset(const file_layout *layout) {
    must(layout, layout->dataset == 0 || H5Dclose(layout->dataset) >= 0);
}

pileus_status layout_close(file_layout *layout, pileus_error *error) {
    close_dataset(layout);
    must(layout, H5Fclose(layout->file) >= 0);
    H5FDunregister(layout->driver);
    output_must(layout->output, layout->disk >= 0 && close(layout->disk) != 0 ? errno : 0);
    return output_write_out(layout->output, error);
}

void layout_select(file_layout *layout, const history_variable *variable, int64_t frames) {
    close_dataset(layout);
    layout->dataset = H5Dopen2(layout->file, variable->name, H5P_DEFAULT);
    hsize_t extent[H5S_MAX_RANK];
    const hid_t space = H5Dget_space(layout->dataset);
    must(layout, H5Sget_simple_extent_dims(space, extent, NULL) > 0);
    H5Sclose(space);
    extent[0] = (hsize_t)frames;
    must(layout, H5Dset_extent(layout->dataset, extent) >= 0);
}

chunk_corner layout_corner(const history_variable *variable, const chunk_grid *grid, int64_t frame,
                           int chunk) {
    const int axes = variable->place < AT_COLUMNS ? 3 : 2;
    chunk_corner corner = {{(hsize_t)frame}};
    for (int axis = 0; axis < axes; axis++)
        corner.at[axes - axis] = (hsize_t)chunk_start(grid, chunk, axis);
    return corner;
}

int64_t layout_reserve(const file_layout *layout, chunk_corner corner, int64_t bytes) {
    reservation room = {calloc((size_t)bytes, 1), -1}, *wanted = &room;
    output_must(layout->output, room.placeholder ? NC_NOERR : NC_ENOMEM);
    const hid_t transfer = H5Pcreate(H5P_DATASET_XFER);
    must(layout, H5Pinsert2(transfer, RESERVATION, sizeof(void *), (void *)&wanted, NULL, NULL,
                            NULL, NULL, NULL, NULL) >= 0 &&
                     H5Dwrite_chunk(layout->dataset, transfer, 0, corner.at, (size_t)bytes,
                                    room.placeholder) >= 0 &&
                     room.offset >= 0);
    H5Pclose(transfer);
    free(room.placeholder);
    return room.offset;
}

void layout_write(const file_layout *layout, chunk_corner corner, const void *data, int64_t bytes) {
    const int64_t offset = layout_reserve(layout, corner, bytes);
    if (offset >= 0)
        output_must(layout->output, write_whole(layout->disk, data, (size_t)bytes, offset));
}
