/*
 * Measures what the layers of a sandbox have grown by. A child process scans them, so that a large
 * tree can't hold up the owner's loop. It is in the sandbox's user namespace, where no mode that a
 * command gives a directory keeps it out.
 */
#pragma once

#include "base/clock.h"
#include "launcher/init/client.h"
#include "launcher/limits/disk-scan.h"

/* Moments are by clock_now(). */
struct disk {
	pid_t scanner; /* 0 if nothing is measured */
	int socket;
	uint64_t growth;      /* bytes */
	uint64_t measured_at; /* `growth` has all that was written before this; else NEVER */
	uint64_t asked_at;    /* of the scan that is under way, or NEVER */
	uint64_t rests_until;
	uint64_t wanted_at; /* no rest until a scan is as new as this */
	bool is_fresh;      /* the last disk_read() brought a new figure, or none is needed */
};

#define DISK_NONE                                                                       \
	{                                                                               \
		.socket = -1, .measured_at = NEVER, .asked_at = NEVER, .is_fresh = true \
	}

/* Before the command starts. Does nothing without a layer. */
int disk_open(struct disk *disk, const struct disk_layers *layers, const struct init_client *init,
	      uint64_t limit, struct error *error);
/* Starts a scan if one is due, and waits until `deadline` for the one that is under way. */
int disk_read(struct disk *disk, uint64_t deadline, struct error *error);
/* Has further calls of that bring a figure no older than `moment`. Returns whether there is one. */
bool disk_want(struct disk *disk, uint64_t moment);
/* Waits for a figure of this moment. */
int disk_finish(struct disk *disk, struct error *error);
void disk_cleanup(struct disk *disk);
