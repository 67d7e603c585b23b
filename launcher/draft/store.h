/* A draft's directory in the state directory: its record and its files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "launcher/draft/host-changes.h"

enum {
	DRAFT_FORMAT = 2, /* of the record, and of the journal */
};

/* In the draft's directory: the layers of a repository that lies outside the workspace. */
#define STORE_REPOSITORY "repository"

struct copy_ups;

struct draft {
	char *name;
	char *path; /* of its directory */
	char *workspace_path;
	char *upper_path;
	/* Each is -1 until it is opened. */
	int parent;    /* the directory of all drafts */
	int directory; /* holds the lock */
	int views;     /* holds the lock that views share */
	int workspace;
	int upper;
	int format;
	struct host_changes *host_changes; /* of the run in progress */
	struct copy_ups *copy_ups;         /* likewise */
	uint64_t deadline; /* after it, the end of a run leaves its reading to the next command */
	bool is_shared;    /* others may be using it, so nothing in it is written */
	bool only_reads;   /* of a review: nothing will be applied */
	bool is_for_run;   /* opened for a command that may change it */
	bool is_on_frozen; /* the workspace is a frozen tree, which runs see thawed */
	bool unused;       /* made by this process, and no command has started in it */
};

/* Checks the name and works out the paths. The caller closes the result. */
struct draft *store_name(const char *name, struct error *error);
/* Unlocks and frees the draft, and removes its directory if it is `unused`. */
void store_close(struct draft *draft);
DEFINE_AUTO(store, struct draft *, store_close)
/* Opens the draft's directory. Returns 1, or 0 if there is none. */
int store_find(struct draft *draft, struct error *error);
/* Adds the fault for a draft that does not exist. */
int store_missing(const struct draft *draft, struct error *error);
/* Adds the fault for a file of the draft that makes no sense. */
int store_damaged(const struct draft *draft, const char *file, struct error *error);
/* Adds the fault for errno, after a write in the draft's directory. */
int store_write_failed(const struct draft *draft, struct error *error);
/* Reads the field that has the format of `file`, and returns it. Refuses a later one. */
int store_take_format(const struct draft *draft, const char *file, const char **text,
		      struct error *error);
/* Whether the end of a run is to stop reading: by `deadline`, or for a signal. */
bool store_is_out_of_time(const struct draft *draft);

/* Sets `workspace_path`. Returns 1, or 0 if the draft has no record yet. */
int store_read_record(struct draft *draft, struct error *error);
int store_write_record(const struct draft *draft, struct error *error);
/* Opens `upper`, and `workspace` unless that is set. */
int store_open_layers(struct draft *draft, struct error *error);

/* Returns 1, or 0 if the draft has no such file. */
int store_read(const struct draft *draft, const char *file, struct buffer *content,
	       struct error *error);
/* Replaces `file` in `directory` atomically. With `durable`, it is synced too. */
int store_write(const struct draft *draft, int directory, const char *file,
		const struct buffer *content, bool durable, struct error *error);
/* Renames the draft away, then removes its files. store_sweep() finishes that after a crash. */
int store_remove(struct draft *draft, struct error *error);
/* The name under which a directory is swept, unless it is locked. The caller frees it. */
char *store_trash_name(uint64_t number);
void store_sweep(void);
