/*
 * The values of a rolling window in order, as a B+ tree that counts the values below each branch.
 * A full node is split. Nodes are never merged, but freed when they are empty.
 */
#include <stdlib.h>

#include "core/memory.h"
#include "tavg.h"

enum { NODE_ENTRIES = 64 };

typedef struct {
    struct RankNode *child;
    uint64_t count; /* of the values below it */
} Branch;

typedef struct RankNode {
    size_t size, height;         /* a leaf has height 0 */
    double values[NODE_ENTRIES]; /* ascending; above the leaves, the max of each branch */
    Branch branches[];           /* none in a leaf */
} RankNode;

static RankNode *node_new(size_t height)
{
    RankNode *node = allocate(1, sizeof *node + (height ? NODE_ENTRIES * sizeof(Branch) : 0));
    node->height = height;
    return node;
}

/* How many of the node's entries are less than the value. */
static size_t count_below(const RankNode *node, double value)
{
    size_t count = 0;
    for (size_t step = NODE_ENTRIES / 2; step; step /= 2)
        count += step * ((count + step <= node->size) & (node->values[count + step - 1] < value));
    return count;
}

/* Moves the entries of `from` that start at `first` to `position` in `to`, where they come last. */
static void move_tail(RankNode *to, size_t position, RankNode *from, size_t first)
{
    const size_t count = from->size - first;
    memmove(to->values + position, from->values + first, count * sizeof *to->values);
    if (to->height)
        memmove(to->branches + position, from->branches + first, count * sizeof *to->branches);
    from->size = first;
    to->size = position + count;
}

static void set_branch(RankNode *node, size_t index, RankNode *child)
{
    uint64_t count = child->height ? 0 : child->size;
    for (size_t i = 0; child->height && i < child->size; i++)
        count += child->branches[i].count;
    node->branches[index] = (Branch){child, count};
    node->values[index] = child->values[child->size - 1];
}

static void split_child(RankNode *node, size_t index, RankNode *child)
{
    RankNode *upper = node_new(child->height);
    move_tail(upper, 0, child, NODE_ENTRIES / 2);
    move_tail(node, index + 2, node, index + 1);
    set_branch(node, index, child);
    set_branch(node, index + 1, upper);
}

/* The node is not full, but may become so. */
static void insert(RankNode *node, double value) /* NOLINT(misc-no-recursion) */
{
    size_t index = count_below(node, value);
    if (node->height == 0) {
        move_tail(node, index + 1, node, index);
        node->values[index] = value;
        return;
    }
    if (index == node->size)
        node->values[--index] = value;
    Branch *branch = &node->branches[index];
    branch->count++;
    insert(branch->child, value);
    if (branch->child->size == NODE_ENTRIES)
        split_child(node, index, branch->child);
}

static void erase(RankNode *node, double value) /* NOLINT(misc-no-recursion) */
{
    const size_t index = count_below(node, value);
    if (node->height) {
        RankNode *child = node->branches[index].child;
        erase(child, value);
        if (--node->branches[index].count) {
            node->values[index] = child->values[child->size - 1];
            return;
        }
        free(child);
    }
    move_tail(node, index, node, index + 1);
}

void ranking_add(Ranking *ranking, double value)
{
    RankNode *root = ranking->root ? ranking->root : node_new(0);
    insert(root, value);
    *ranking = (Ranking){.root = root};
    if (root->size == NODE_ENTRIES) {
        ranking->root = node_new(root->height + 1);
        ranking->root->size = 1;
        split_child(ranking->root, 0, root);
    }
}

void ranking_remove(Ranking *ranking, double value)
{
    RankNode *root = ranking->root;
    erase(root, value);
    while (root->height && root->size == 1) {
        RankNode *child = root->branches[0].child;
        free(root);
        root = child;
    }
    *ranking = (Ranking){.root = root};
}

double ranking_value(void *context, uint64_t rank)
{
    Ranking *ranking = context;
    if (!ranking->leaf || rank - ranking->leaf_rank >= ranking->leaf->size) {
        const RankNode *node = ranking->root;
        uint64_t passed = 0;
        while (node->height) {
            const Branch *branch = node->branches;
            while (passed + branch->count <= rank)
                passed += branch++->count;
            node = branch->child;
        }
        ranking->leaf = node;
        ranking->leaf_rank = passed;
    }
    return ranking->leaf->values[rank - ranking->leaf_rank];
}

static void node_free(RankNode *node) /* NOLINT(misc-no-recursion) */
{
    for (size_t i = 0; node && node->height && i < node->size; i++)
        node_free(node->branches[i].child);
    free(node);
}

void ranking_release(Ranking *ranking)
{
    node_free(ranking->root);
}
