#include "linalg/ranks/group.h"

#include "base/common.h"

enum { MOST_AT_ONCE = 1 << 27 };

lu_ranks ranks_alone(void) {
    return (lu_ranks){.depths = 1, .at = {{MPI_COMM_NULL, 0, 1}}};
}

lu_ranks ranks_join(MPI_Comm comm) {
    lu_ranks ranks = {0};
    for (int half = 0;; ranks.depths++) {
        lu_group *group = &ranks.at[ranks.depths];
        MPI_Comm_split(comm, half, 0, &group->comm);
        MPI_Comm_rank(group->comm, &group->rank);
        MPI_Comm_size(group->comm, &group->size);
        if (group->size == 1)
            break;
        /* A rank that lost a message could not tell the others so. */
        MPI_Comm_set_errhandler(group->comm, MPI_ERRORS_ARE_FATAL);
        comm = group->comm;
        half = group->rank >= group->size / 2;
    }
    MPI_Comm_free(&ranks.at[ranks.depths++].comm);
    return ranks;
}

void ranks_leave(lu_ranks *ranks) {
    for (int depth = 0; depth < ranks->depths - 1; depth++)
        MPI_Comm_free(&ranks->at[depth].comm);
    *ranks = ranks_alone();
}

pileus_status group_first_failure(const lu_group *group, pileus_status status,
                                  pileus_error *error) {
    if (group->size == 1)
        return status;
    int first = status == PILEUS_OK ? group->size : group->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, group->comm);
    if (first == group->size)
        return PILEUS_OK;
    struct {
        pileus_status status;
        pileus_error error;
    } failure = {status, {""}};
    if (error && first == group->rank)
        error_set(&failure.error, "%s", error->message);
    group_broadcast(group, &failure, sizeof failure, first);
    return FAIL(error, failure.status, "%s", failure.error.message);
}

double group_max(const lu_group *group, double value) {
    if (group->size > 1)
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, group->comm);
    return value;
}

void group_sum(const lu_group *group, double *values, size_t count, int root) {
    for (size_t done = 0; done < count && group->size > 1; done += MOST_AT_ONCE) {
        const int part = (int)LESSER(count - done, (size_t)MOST_AT_ONCE);
        double *first = values + done;
        if (root == EVERY_RANK)
            MPI_Allreduce(MPI_IN_PLACE, first, part, MPI_DOUBLE, MPI_SUM, group->comm);
        else if (root == group->rank)
            MPI_Reduce(MPI_IN_PLACE, first, part, MPI_DOUBLE, MPI_SUM, root, group->comm);
        else
            MPI_Reduce(first, NULL, part, MPI_DOUBLE, MPI_SUM, root, group->comm);
    }
}

void group_broadcast(const lu_group *group, void *data, size_t bytes, int root) {
    for (size_t done = 0; done < bytes && group->size > 1; done += MOST_AT_ONCE)
        MPI_Bcast((char *)data + done, (int)LESSER(bytes - done, (size_t)MOST_AT_ONCE), MPI_BYTE,
                  root, group->comm);
}

static group_message part_of(group_message whole, size_t done) {
    if (done >= whole.bytes)
        return (group_message){NULL, 0, MPI_PROC_NULL};
    return (group_message){(char *)whole.data + done,
                           LESSER(whole.bytes - done, (size_t)MOST_AT_ONCE), whole.rank};
}

void group_swap(const lu_group *group, group_message sent, group_message received) {
    for (size_t done = 0; done < GREATER(sent.bytes, received.bytes); done += MOST_AT_ONCE) {
        const group_message out = part_of(sent, done), in = part_of(received, done);
        MPI_Sendrecv(out.data, (int)out.bytes, MPI_BYTE, out.rank, 0, in.data, (int)in.bytes,
                     MPI_BYTE, in.rank, 0, group->comm, MPI_STATUS_IGNORE);
    }
}
