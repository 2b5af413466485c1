/* A shelf keeps things that are dear to make, for several threads. When it is full, the one that
 * was not used for longest goes, unless all are in use. */
#ifndef FY_BASE_SHELF_H
#define FY_BASE_SHELF_H

#include "base/error.h"

typedef struct fy_shelf fy_shelf;

/* The first member of what is kept. The fields are the shelf's own. */
typedef struct fy_shelved {
    fy_shelf *shelf;
    size_t users;
    struct fy_shelved *next;
} fy_shelved;

typedef struct fy_shelf_rules {
    int capacity;
    bool (*matches)(const fy_shelved *item, const void *key);
    void (*destroy)(fy_shelved *item);
} fy_shelf_rules;

/* In the form that a context's attachment takes. The rules must outlive the shelf. */
ferry_status fy_shelf_create(const fy_shelf_rules *rules, void **shelf);
void fy_shelf_destroy(void *shelf);

/* The item that matches, held until its release; or NULL. */
fy_shelved *fy_shelf_find(fy_shelf *shelf, const void *key);

/* Takes over an item that was made after a vain search, and holds it. If another thread has added a
 * match meanwhile, that is given instead, and `fresh` is destroyed. */
fy_shelved *fy_shelf_add(fy_shelf *shelf, const void *key, fy_shelved *fresh);

void fy_shelf_release(fy_shelved *item);

#endif
