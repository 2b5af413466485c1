#include "base/shelf.h"

#include "base/thread.h"

#include <stdlib.h>

struct fy_shelf {
    const fy_shelf_rules *rules;
    fy_mutex lock;
    fy_shelved *items; /* the latest used first */
};

ferry_status fy_shelf_create(const fy_shelf_rules *rules, void **shelf) {
    fy_shelf *made = calloc(1, sizeof *made);
    if (!made) return fy_no_host_memory();

    made->rules = rules;
    fy_mutex_init(&made->lock);
    *shelf = made;
    return FERRY_OK;
}

void fy_shelf_destroy(void *shelf) {
    fy_shelf *own = shelf;

    while (own->items) {
        fy_shelved *next = own->items->next;
        own->rules->destroy(own->items);
        own->items = next;
    }
    fy_mutex_destroy(&own->lock);
    free(own);
}

/* Finds the item or else, if it is given, shelves `*fresh`, and counts one more user. It leaves in
 * `*fresh` what is to be destroyed. */
static fy_shelved *take(fy_shelf *shelf, const void *key, fy_shelved **fresh) {
    fy_shelved **idlest = NULL;
    int count = 0;

    fy_lock(&shelf->lock);
    fy_shelved **link = &shelf->items;
    for (; *link && !shelf->rules->matches(*link, key); link = &(*link)->next) {
        if (!(*link)->users) idlest = link;
        count++;
    }

    fy_shelved *item = *link;
    if (item) {
        *link = item->next;
    } else if (*fresh) {
        item = *fresh;
        *fresh = count >= shelf->rules->capacity && idlest ? *idlest : NULL;
        if (*fresh) *idlest = (*fresh)->next;
    }
    if (item) {
        item->users++;
        item->next = shelf->items;
        shelf->items = item;
    }
    fy_unlock(&shelf->lock);
    return item;
}

fy_shelved *fy_shelf_find(fy_shelf *shelf, const void *key) {
    fy_shelved *none = NULL;
    return take(shelf, key, &none);
}

fy_shelved *fy_shelf_add(fy_shelf *shelf, const void *key, fy_shelved *fresh) {
    *fresh = (fy_shelved){.shelf = shelf};

    fy_shelved *item = take(shelf, key, &fresh);
    if (fresh) shelf->rules->destroy(fresh);
    return item;
}

void fy_shelf_release(fy_shelved *item) {
    fy_shelf *shelf = item->shelf;

    fy_lock(&shelf->lock);
    item->users--;
    fy_unlock(&shelf->lock);
}
