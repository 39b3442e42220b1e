/* Files in which other programs keep matrices. */
#include <string.h>

#include "base/common.h"
#include "src/matrix/formats.h"

/* A zip archive names its first member, and Octave its first variable's type, within this. */
enum { HEAD_BYTES = 256 };

typedef struct foreign_kind {
    const char *mark;
    size_t mark_bytes;
    const char *within; /* the head must hold this too */
    const char *name, *loader;
} foreign_kind;

#define MARK(text) text, sizeof(text) - 1

static const foreign_kind KINDS[] = {
    {MARK("PK\3\4"), ".npy", "NumPy's .npz", "scipy.sparse.load_npz or numpy.load"},
    {MARK("\x93NUMPY"), "", "NumPy's .npy", "numpy.load"},
    {MARK("MATLAB 7.3"), "", "MATLAB's .mat", "h5py (or scipy.io.loadmat, after save -v7)"},
    {MARK("MATLAB 5.0 MAT-file"), "", "MATLAB's .mat", "scipy.io.loadmat"},
    {MARK("# Created by Octave"), "type: sparse", "Octave's", "scipy.io.loadmat, after save -v7,"},
    {MARK("Octave-1-"), "", "Octave's", "scipy.io.loadmat, after save -v7,"},
    {MARK("\x89HDF"), "", "HDF5's", "h5py"},
    {MARK("\0\x12\x7b"), "", "PETSc's binary", "PETSc's PetscBinaryIO"},
    {MARK("\x80"), "numpy", "Python's pickle", "pickle.load"},
    {MARK("\x80"), "scipy", "Python's pickle", "pickle.load"}};

pileus_status foreign_open(line_reader *lines, const char *path, pileus_error *error) {
    const pileus_status status = lines_open(lines, path, error);
    const size_t head = LESSER(lines->filled, HEAD_BYTES);
    for (const foreign_kind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++)
        if (head >= kind->mark_bytes && memcmp(lines->buffer, kind->mark, kind->mark_bytes) == 0 &&
            memmem(lines->buffer, head, kind->within, strlen(kind->within)))
            return FAIL(error, PILEUS_ERROR_INPUT,
                        "%s is in %s format, which is not read; in Python, load it with %s and "
                        "write it as Matrix Market with scipy.io.mmwrite",
                        lines->path, kind->name, kind->loader);
    if (status != PILEUS_OK && head > 0) /* it is compressed, or the like */
        error_append(error, ", or pipe the text to pileus and name the file -");
    return status;
}
