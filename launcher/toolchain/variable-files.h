/* A variable that the command gets brings the file without which it would mean nothing. */
#pragma once

#include "launcher/mount/sources.h"

/* Adds copies of the terminal's description, the time zone, and mise's choice of versions. */
int variable_files_pin(struct sources *sources, const struct policy *policy, struct error *error);
