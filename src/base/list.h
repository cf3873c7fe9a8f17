// Intrusive lists, which never allocate. A list is a pointer to its first link, and null is an empty one.
#pragma once

#include <stddef.h>

// All zeros is in no list.
typedef struct ListLink {
    struct ListLink *next;
    struct ListLink **from; // What points to it.
} ListLink;

static inline void link_insert(ListLink **list, ListLink *link) {
    *link = (ListLink){*list, list};
    if (link->next) link->next->from = &link->next;
    *list = link;
}

static inline void link_remove(ListLink *link) {
    if (link->from) *link->from = link->next;
    if (link->next) link->next->from = link->from;
    *link = (ListLink){0};
}

// The object whose `member` is the link.
#define LINKED(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))
