/* What a long computation has to say on its way. The library hands it to a callback. */
#ifndef PILEUS_MESSAGE_H
#define PILEUS_MESSAGE_H

typedef enum pileus_message_kind {
    PILEUS_MESSAGE_PROGRESS = 0, /* how far the work is: `done` of `total`, which the text names */
    PILEUS_MESSAGE_INFO = 1,     /* what is being done */
    PILEUS_MESSAGE_NOTICE = 2,   /* something that the user may not expect */
    PILEUS_MESSAGE_WARNING = 3,  /* a result is in doubt */
    PILEUS_MESSAGE_ALERT = 4,    /* one rank's trouble, such as a GPU that has failed */
    PILEUS_MESSAGE_ERROR = 5 /* the causes of a failure, if a pileus_error has no room for them */
} pileus_message_kind;

typedef struct pileus_message {
    pileus_message_kind kind;
    const char *text; /* with no final newline; it lasts only for the call */
    double done, total;
} pileus_message;

/* An alert comes on the rank that has the trouble, and every other message on rank 0 alone. */
typedef void pileus_listener(const pileus_message *message, void *data);

#endif
