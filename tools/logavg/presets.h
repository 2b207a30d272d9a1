/* Ready-made options for well-known logs. */
#pragma once

#include "settings.h"

/* Adds the patterns of settings->preset, and its columns where the command line names none. */
void presets_apply(Settings *settings);

/* Writes each preset as the options that it stands for. */
void presets_list(void);
