/* How every Pileus function reports failure. The library never prints and never exits. */
#ifndef PILEUS_STATUS_H
#define PILEUS_STATUS_H

#ifdef __cplusplus
#define PILEUS_API extern "C" __attribute__((visibility("default")))
#else
#define PILEUS_API __attribute__((visibility("default")))
#endif

typedef enum pileus_status {
    PILEUS_OK = 0,
    PILEUS_ERROR_INPUT = 1,     /* a bad argument or file; nothing was changed */
    PILEUS_ERROR_MEMORY = 2,    /* too little host memory */
    PILEUS_ERROR_NO_DEVICE = 3, /* a GPU was required, and none can be used */
    PILEUS_ERROR_DEVICE = 4,    /* a required GPU failed, or has too little memory */
    PILEUS_ERROR_WRITE = 5,     /* a file could not be written */
    PILEUS_ERROR_RESULT = 6,    /* a result failed its own check */
    PILEUS_ERROR_SINGULAR = 7,  /* a matrix has no inverse */
    PILEUS_STOPPED = 75         /* a storm was asked to stop early, and can go on */
} pileus_status;

/* Receives the cause of a failure, as one sentence. Wherever one is taken, NULL is allowed. */
typedef struct pileus_error {
    char message[1024];
} pileus_error;

/* The library's version, "MAJOR.MINOR.PATCH". */
PILEUS_API const char *pileus_version(void);

#endif
