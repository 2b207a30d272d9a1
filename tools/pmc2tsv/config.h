/* Where the panels come from. */
#pragma once

#include "document.h"
#include "system.h"

typedef struct {
    const Yaml *config; /* what `Panel Config` holds */
    int64_t id;
    size_t position; /* in the order of reading */
} Panel;

/* It owns everything. The panels are in order of their ids. */
typedef struct {
    const char *origin; /* what messages call their directory */
    Panel *panels;
    size_t count, capacity;
    Arena arena;
} Config;

/* Reads from `directory`; if that is NULL, from an installed ROCm, or else the built-in panels. */
Config config_read(const char *directory, const System *system);
void config_release(Config *config);

/* The `id` of a panel or table, such as 1602. Anything but a whole number is trouble. */
int64_t config_id(const Yaml *mapping);
