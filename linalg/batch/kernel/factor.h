/* The multifrontal factorisation of a stage, for all the members of a group. */
#ifndef BATCH_KERNEL_FACTOR_H
#define BATCH_KERNEL_FACTOR_H

#include <stdlib.h>

#include "base/memory.h"
#include "linalg/batch/kernel/eliminate.h"

static void add_entries(const factor_job *job, int v, const front *f) {
    const batch_plan *plan = job->plan;
    const lu_tree *tree = &plan->tree;
    pack *row_scale = group_array(job->group, job->group->parts.scale[0]),
         *column_scale = group_array(job->group, job->group->parts.scale[1]);
    for (int64_t e = plan->entries.start[v]; e < plan->entries.start[v + 1]; e++) {
        const lu_entry entry = plan->entries.list[e];
        const int row = tree->vertex[node_id_at(tree, &tree->nodes[v], entry.row)],
                  column = tree->vertex[node_id_at(tree, &tree->nodes[v], entry.column)];
        double *to = column_of(f, entry.row < entry.column, LESSER(entry.row, entry.column)) +
                     GREATER(entry.row, entry.column) * LANES;
        for (int l = 0; l < LANES; l++)
            to[l] = job->value[l][entry.source] * lanes_of(row_scale + row)[l] *
                    lanes_of(column_scale + column)[l];
    }
}

KERNEL_FN void add_lanes(double *restrict to, const double *restrict from) {
#pragma omp simd
    for (int l = 0; l < LANES; l++)
        to[l] += from[l];
}

static void add_update(const factor_job *job, int c, const front *f) {
    const lu_node *child = &job->plan->tree.nodes[c];
    const front from = front_of(job->plan, child, job->fronts[c]);
    const int *place = job->plan->tree.place + child->border_at;
    for (int side = 0; side < f->sides; side++)
        for (int j = 0; j < child->border; j++) {
            const double *source = column_of(&from, side, child->own + j) + child->own * LANES;
            double *target = column_of(f, side, place[j]);
            for (int i = j; i < child->border; i++)
                add_lanes(target + place[i] * LANES, source + i * LANES);
        }
}

/* Rounds rows first to end - 1 of a panel into `w`. Returns whether any entry is kept. */
static bool keep_rows(const double *const *columns, int count, int first, int end, pack *w) {
    pack kept = ZERO;
    for (int i = first; i < end; i++)
        for (int j = 0; j < LESSER(i, count); j++) {
            *w = pack_flush(pack_of(columns[j] + i * LANES), (real)BATCH_NEGLIGIBLE(REAL_BYTES));
            kept += pack_abs(*w++);
        }
    bool any = false;
    for (int l = 0; l < LANES; l++)
        any |= lanes_of(&kept)[l] != 0;
    return any;
}

static void keep_side(const batch_group *group, const batch_stage *stage, const front *f, int side,
                      int own, int64_t value_at) {
    for (int first = 0; first < own; first += PANEL) {
        const int count = LESSER(PANEL, own - first), rows = f->order - first;
        pack *w = group_array(group, group->parts.w[side]) + value_at;
        const double *columns[PANEL];
        for (int j = 0; j < count; j++)
            columns[j] = column_of(f, side, first + j) + first * LANES;
        w += entries_before(f->order, first);
        keep_rows(columns, count, 0, stage->is_cluster ? rows : count, w);
        if (stage->is_cluster)
            continue;
        char *live = group->block + group->parts.live[side] + tile_offset(stage, first);
        for (int row = count; row < rows; row += PANEL)
            *live++ = (char)keep_rows(columns, count, row, LESSER(row + PANEL, rows),
                                      w + row_offset(count, row));
    }
}

static bool factor_node(factor_job *job, const batch_stage *stage, int v, int64_t value_at) {
    const lu_node *nodes = job->plan->tree.nodes, *node = &nodes[v];
    front f = front_of(job->plan, node, NULL);
    const size_t doubles = f.side_doubles * (size_t)f.sides;
    const size_t scratch = (size_t)LESSER(node->own, BLOCK) * (size_t)f.rows * LANES;
    f.data = job->fronts[v] = memory_allocate(doubles + scratch, sizeof(double), NULL);
    if (!f.data)
        return false;
    memset(f.data, 0, doubles * sizeof(double));
    add_entries(job, v, &f);
    for (int c = node->first_child; c != NO_NODE; c = nodes[c].next_sibling) {
        add_update(job, c, &f);
        free(job->fronts[c]);
        job->fronts[c] = NULL;
    }
    eliminate(job, node, &f, (quad *)(f.data + doubles));
    for (int side = 0; side < f.sides; side++)
        keep_side(job->group, stage, &f, side, node->own, value_at);
    return true;
}

static void factor(void *argument, int s) {
    factor_job *job = argument;
    const batch_stage *stage = &job->plan->index.stages[s];
    int64_t value_at = stage->value_at;
    for (int v = stage->first_node; v < stage[1].first_node && !job->out_of_memory; v++) {
        const lu_node *node = &job->plan->tree.nodes[v];
        if (!factor_node(job, stage, v, value_at))
            job->out_of_memory = true;
        value_at += entries_before(node->own + node->border, node->own);
    }
}

#endif
