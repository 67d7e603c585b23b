/*
 * Records a file's baseline as soon as the run has copied it up. At the end of the run it would be
 * too late for a file that the host has edited by then: no version would be left to merge from.
 * A thread does it, so that reading a file never holds up the sandbox's owner. What the thread
 * misses is recorded at the end, like all else.
 */
#pragma once

#include "launcher/draft/store.h"

/* It has the records of "baselines", in no order, until those of the run are stored. */
#define COPY_UPS_FILE "early"

/* Borrows the draft, which has its `host_changes`. NULL if there can be no thread. */
struct copy_ups *copy_ups_start(const struct draft *draft);
/* Takes NULL too. */
void copy_ups_stop(struct copy_ups *copy_ups);
