#include "asset/bvh.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define BINS 16
#define NODE_COST 1.5F  /* of one item's */
#define TASK_ITEMS 8192 /* a job builds all of a subtree with fewer */
#define FARTHEST 1e18F  /* the area of a box stays finite */
#define LEAF_TRIANGLES 4

/* The fourth numbers only fill the processor's vectors. */
typedef struct box {
    float low[4], high[4];
} box;

/* A subtree that is still to be built, and the child that stands for it. */
typedef struct task {
    cd_bvh *tree;
    uint32_t first, count, depth;
    uint32_t place; /* as cd_bvh_child.parent */
} task;

static const box NO_BOX = {{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};

static inline box box_of(const cd_bvh_item *item) {
    return (box){{item->low[0], item->low[1], item->low[2]}, {item->high[0], item->high[1], item->high[2]}};
}

static inline void grow(box *restrict whole, const box *restrict part) {
    for (int i = 0; i < 4; i++) {
        whole->low[i] = CD_MIN(whole->low[i], part->low[i]);
        whole->high[i] = CD_MAX(whole->high[i], part->high[i]);
    }
}

static inline float half_area(const box *of) {
    float x = of->high[0] - of->low[0], y = of->high[1] - of->low[1], z = of->high[2] - of->low[2];
    return x * y + y * z + z * x;
}

/* Equal slices of the items' centres along one axis. */
typedef struct slices {
    int axis, count;
    float start, scale;
} slices;

static inline int find_bin(const slices *along, const cd_bvh_item *item) {
    int bin = (int)((item->low[along->axis] + item->high[along->axis] - along->start) * along->scale);
    return CD_MIN(bin, along->count - 1);
}

typedef struct split {
    slices along;
    int bin; /* the first of the second child; 0 for no split */
    float cost;
} split;

static void try_axis(const cd_bvh_item *items, uint32_t count, slices along, split *best) {
    box bins[BINS], side = NO_BOX;
    uint32_t counts[BINS] = {0}, within = 0;
    float costs[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++)
        bins[bin] = NO_BOX;
    for (uint32_t i = 0; i < count; i++) {
        int bin = find_bin(&along, &items[i]);
        box own = box_of(&items[i]);
        grow(&bins[bin], &own);
        counts[bin]++;
    }
    for (int bin = along.count - 1; bin > 0; bin--) {
        grow(&side, &bins[bin]);
        within += counts[bin];
        costs[bin] = half_area(&side) * (float)within;
    }
    side = NO_BOX;
    within = 0;
    for (int bin = 1; bin < along.count; bin++) {
        grow(&side, &bins[bin - 1]);
        within += counts[bin - 1];
        float cost = costs[bin] + half_area(&side) * (float)within;
        if (within < count && cost < best->cost)
            *best = (split){along, bin, cost};
    }
}

/* Gives the number of items in the first child, or 0 for a leaf. */
static uint32_t divide(const task *work, box *bounds) {
    cd_bvh_item *items = work->tree->items + work->first;
    box centers = *bounds = NO_BOX;
    for (uint32_t i = 0; i < work->count; i++) {
        box own = box_of(&items[i]), center;
        for (int k = 0; k < 4; k++)
            center.low[k] = center.high[k] = own.low[k] + own.high[k];
        grow(bounds, &own);
        grow(&centers, &center);
    }
    bool fits = work->count <= work->tree->leaf_size;
    split best = {.cost = fits ? half_area(bounds) * ((float)work->count - NODE_COST) : FLT_MAX};
    /* Halving must still reach the leaves within the depth that is left. */
    bool has_depth = work->count <= UINT64_C(1) << (CD_BVH_DEPTH - work->depth) >> 1;
    for (int axis = 0; axis < 3 && has_depth && work->count > 1; axis++) {
        int bins = (int)CD_MIN(work->count + 1, BINS);
        float width = centers.high[axis] - centers.low[axis];
        if (width > 1e-30F)
            try_axis(items, work->count, (slices){axis, bins, centers.low[axis], (float)bins / width}, &best);
    }
    if (best.bin == 0)
        return fits ? 0 : work->count / 2;
    uint32_t taken = 0;
    for (uint32_t i = 0; i < work->count; i++) {
        cd_bvh_item item = items[i];
        items[i] = items[taken];
        items[taken] = item;
        taken += find_bin(&best.along, &item) < best.bin;
    }
    return taken;
}

static void set_box(cd_bvh_child *child, const box *bounds) {
    float center[3], extent[3];
    for (int i = 0; i < 3; i++) {
        center[i] = (bounds->low[i] + bounds->high[i]) / 2;
        extent[i] = (bounds->high[i] - bounds->low[i]) / 2;
        extent[i] += CD_BVH_SLACK * (extent[i] + fabsf(center[i]));
    }
    child->center = (cd_float3){center[0], center[1], center[2]};
    child->extent = (cd_float3){extent[0], extent[1], extent[2]};
}

/* Fills in the task's child. Where that is a node, it leaves the two tasks below it in `next`. A whole tree is a node
 * too, but for the one that fits in a leaf. */
static bool build_child(const task *work, task next[2]) {
    cd_bvh *tree = work->tree;
    cd_bvh_child *child = &tree->nodes[work->place / 2].children[work->place % 2];
    box bounds;
    uint32_t taken = divide(work, &bounds);
    set_box(child, &bounds);
    if (taken == 0) {
        child->link = CD_BVH_LEAF | work->first << 2 | (work->count - 1);
        return false;
    }
    uint32_t node = work->depth == 0 ? 0 : atomic_fetch_add_explicit(&tree->node_count, 1, memory_order_relaxed);
    child->link = node;
    for (uint32_t side = 0; side < 2; side++) {
        tree->nodes[node].children[side].parent = work->place;
        next[side] = (task){tree, work->first + side * taken, side ? work->count - taken : taken, work->depth + 1,
                            2 * node + side};
    }
    return true;
}

static void build_subtree(task root) {
    task stack[CD_BVH_DEPTH + 2];
    stack[0] = root;
    for (size_t count = 1; count > 0;) {
        task work = stack[--count];
        task next[2];
        if (build_child(&work, next)) {
            stack[count++] = next[0];
            stack[count++] = next[1];
        }
    }
}

typedef struct round_of_tasks {
    CD_ARRAY(task) now, next; /* the second has two for each of the first, with no count where there is none */
} round_of_tasks;

static void run_tasks(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    round_of_tasks *round = user;
    for (size_t i = begin; i < end; i++) {
        task *next = &round->next.items[2 * i];
        next[0].count = next[1].count = 0;
        if (round->now.items[i].count < TASK_ITEMS)
            build_subtree(round->now.items[i]);
        else
            build_child(&round->now.items[i], next);
    }
}

bool cd_bvh_build(cd_bvh *trees, size_t count, cd_jobs *jobs) {
    const cd_bvh_child empty = {.link = CD_BVH_LEAF, .extent = {CD_BVH_EMPTY, CD_BVH_EMPTY, CD_BVH_EMPTY}};
    round_of_tasks round = {0};
    bool ok = true;
    for (cd_bvh *tree = trees; ok && tree < trees + count; tree++) {
        tree->nodes = malloc(tree->item_count * sizeof *tree->nodes);
        ok = tree->nodes && cd_array_push(&round.now, (task){tree, 0, tree->item_count});
        if (ok)
            tree->nodes[0] = (cd_bvh_node){{empty, empty}};
        atomic_init(&tree->node_count, 1);
    }
    while (ok && round.now.count > 0) {
        ok = cd_array_resize(&round.next, 2 * round.now.count);
        if (ok)
            cd_jobs_loop(jobs, round.now.count, 1, run_tasks, &round);
        round.now.count = 0;
        for (size_t i = 0; ok && i < round.next.count; i++)
            ok = round.next.items[i].count == 0 || cd_array_push(&round.now, round.next.items[i]);
    }
    free(round.now.items);
    free(round.next.items);
    return ok;
}

bool cd_bvh_list_triangles(cd_bvh *tree, const cd_geometry *geometry) {
    *tree = (cd_bvh){malloc(geometry->triangle_count * sizeof *tree->items), 0, LEAF_TRIANGLES};
    for (uint32_t i = 0; tree->items && i < geometry->cluster_count; i++) {
        const cd_cluster *cluster = &geometry->clusters[i];
        for (uint32_t k = 0; k < (cluster->counts >> 8 & 255); k++) {
            uint32_t word = geometry->triangles[cluster->first_triangle + k];
            box own = NO_BOX;
            for (int corner = 0; corner < 3; corner++) {
                cd_float3 at = geometry->vertices[cluster->first_vertex + (word >> 8 * corner & 255)].position;
                grow(&own, &(box){{at.x, at.y, at.z}, {at.x, at.y, at.z}});
            }
            cd_bvh_item *item = &tree->items[tree->item_count++];
            *item = (cd_bvh_item){.id = cluster->first_vertex, .tag = word};
            for (int axis = 0; axis < 3; axis++) {
                item->low[axis] = CD_MIN(CD_MAX(own.low[axis], -FARTHEST), FARTHEST);
                item->high[axis] = CD_MIN(CD_MAX(own.high[axis], -FARTHEST), FARTHEST);
            }
        }
    }
    return tree->items != NULL;
}

void cd_bvh_free(cd_bvh *tree) {
    free(tree->items);
    free(tree->nodes);
}
