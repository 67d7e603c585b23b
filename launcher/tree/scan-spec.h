/* What a scan is asked to do. */
#pragma once

#include "launcher/tree/claim.h"
#include "launcher/tree/criteria.h"
#include "launcher/tree/observer.h"
#include "launcher/tree/omission.h"
#include "launcher/tree/stat-index.h"

struct scan_spec {
	struct place source;
	const struct criteria *criteria;
	const struct place *copy;    /* where to make one, or NULL */
	bool merges;                 /* into a copy that is there, and `omissions` is set */
	bool writable;               /* the copy has modes 0600 and 0700, not 0400 and 0500 */
	bool will_sync;              /* start writing to the disk early */
	struct observer *observer;   /* or NULL */
	struct omissions *omissions; /* or NULL, to refuse what could be left out */
	/*
	 * The source is a sandbox's, and `omissions` is set: the kernel's file systems are
	 * left out, and a special file is not opened even if it takes a file's place.
	 */
	bool is_live;
	const struct claim *staging;     /* or NULL; its names are skipped */
	struct stat_index_update *index; /* or NULL; not with `copy` */
};
