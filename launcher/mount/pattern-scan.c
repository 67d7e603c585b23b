/*
 * All patterns run at once, as one automaton over the tree. This is on the launch path, so it asks
 * the kernel for no more than a directory's listing, and not even that where only names are sought.
 */
#include "launcher/mount/pattern-scan.h"

#include <dirent.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "launcher/mount/protect.h"

enum {
	MAX_MATCHES = 100000,
	/* Directories, and matches, for SCAN_LOOKS_ON: some tens of milliseconds. */
	MAX_LOOKS = 5000,
};

/* A pattern that has matched up to `part`, and has spent `depth` on "**": at most the limit + 1. */
struct state {
	size_t pattern;
	size_t part;
	uint64_t depth;
};

/* In the order of their patterns. */
struct states {
	struct state *items;
	size_t count;
	size_t capacity;
};

struct visit {
	char *path;
	bool through_link;
	struct states states; /* borrowed from the scanner */
};

struct scanner {
	struct pattern_scan *scan;
	int top_fd;
	const char *top;
	bool top_is_root;
	uint64_t depth;
	size_t looks;
	size_t missed; /* of the matches, those that only tell what is missed */
	VEC(struct visit) waiting;
	struct states below;      /* of the entry at hand */
	VEC(struct states) known; /* most directories share theirs with many others */
};

static void visit_cleanup(struct visit *visit)
{
	free(visit->path);
}

static void scanner_cleanup(struct scanner *scanner)
{
	VEC_EACH (visit, &scanner->waiting)
		visit_cleanup(visit);
	VEC_EACH (states, &scanner->known)
		free(states->items);
	free(scanner->waiting.items);
	free(scanner->below.items);
	free(scanner->known.items);
}

static const struct scan_pattern *pattern_of(const struct scanner *scanner,
					     const struct state *state)
{
	return &scanner->scan->patterns.items[state->pattern];
}

static const char *part_of(const struct scanner *scanner, const struct state *state)
{
	return pattern_of(scanner, state)->pattern.parts.items[state->part];
}

static bool only_looks(const struct scanner *scanner, const struct state *state)
{
	return state->depth > scanner->depth && pattern_of(scanner, state)->reach == SCAN_LOOKS_ON;
}

static void add_one_state(struct states *states, struct state state)
{
	for (size_t i = states->count; i-- > 0 && states->items[i].pattern == state.pattern;) {
		if (states->items[i].part == state.part) {
			states->items[i].depth = MIN(states->items[i].depth, state.depth);
			return;
		}
	}
	VEC_PUSH(states, state);
}

/* "**" may stand for nothing, and another kind of part follows it. */
static void add_state(struct scanner *scanner, struct state state)
{
	add_one_state(&scanner->below, state);
	if (pattern_part_is_any_depth(part_of(scanner, &state))) {
		state.part++;
		add_one_state(&scanner->below, state);
	}
}

/* Empties scanner->below into a set that lasts as long as the scanner. */
static struct states take_states(struct scanner *scanner)
{
	struct states below = scanner->below;

	for (size_t i = scanner->known.count; i-- > 0;) {
		struct states known = scanner->known.items[i];

		if (known.count == below.count &&
		    memcmp(known.items, below.items, below.count * sizeof(*below.items)) == 0) {
			scanner->below.count = 0;
			return known;
		}
	}
	scanner->below = (struct states){ 0 };
	return *VEC_PUSH(&scanner->known, below);
}

static void add_match(struct scanner *scanner, const struct visit *visit, const char *name,
		      struct scan_match match)
{
	match.path = path_join(visit->path, name);
	VEC_PUSH(&scanner->scan->matches, match);
}

static void add_missed(struct scanner *scanner, const struct visit *visit, const char *name,
		       struct scan_match match)
{
	add_match(scanner, visit, name, match);
	scanner->missed++;
}

static unsigned char type_at(int directory, const char *name, int flags)
{
	struct stat status;

	if (fstatat(directory, name, &status, flags | AT_STATX_DONT_SYNC) < 0)
		return DT_UNKNOWN;
	return (unsigned char)IFTODT(status.st_mode);
}

struct entry {
	int directory;
	const char *name;
	unsigned char type;
};

static int open_through_links(const struct scanner *scanner, const char *path, int flags)
{
	return scanner->scan->is_image ? fd_open_in_root(scanner->top_fd, path, flags)
				       : openat(scanner->top_fd, path, flags | O_CLOEXEC);
}

static bool leads_to_directory(const struct scanner *scanner, const struct visit *visit,
			       const struct entry *link)
{
	if (!scanner->scan->is_image)
		return type_at(link->directory, link->name, 0) == DT_DIR;

	AUTO(string) char *path = path_join(visit->path, link->name);
	AUTO(fd) int directory = open_through_links(scanner, path, O_PATH | O_DIRECTORY);

	return directory >= 0;
}

/* Takes a state whose part matches the entry one step further. */
static void advance(struct scanner *scanner, const struct visit *visit, const struct state *state,
		    const struct entry *entry)
{
	const struct scan_pattern *pattern = pattern_of(scanner, state);
	struct state next = { state->pattern, state->part + 1, state->depth };
	struct scan_match match = { .pattern = state->pattern };
	bool is_last = next.part == pattern->pattern.parts.count;

	match.is_directory = entry->type == DT_DIR ||
			     (entry->type == DT_LNK &&
			      (is_last || strcmp(part_of(scanner, state), entry->name) == 0) &&
			      leads_to_directory(scanner, visit, entry));
	if (!match.is_directory && (!is_last || pattern->pattern.directory_only))
		return;
	if (only_looks(scanner, state)) {
		match.finding = SCAN_TOO_DEEP;
		if (scanner->missed < MAX_LOOKS)
			add_missed(scanner, visit, entry->name, match);
	} else if (is_last) {
		add_match(scanner, visit, entry->name, match);
	} else if (entry->type == DT_DIR || pattern->follows_links) {
		add_state(scanner, next);
	} else {
		match.finding = SCAN_LINK_ON_THE_WAY;
		add_match(scanner, visit, entry->name, match);
	}
}

static bool is_open_to_any(const struct scanner *scanner, const struct visit *visit,
			   const struct entry *entry)
{
	if (entry->type != DT_DIR || strcmp(entry->name, ".git") == 0)
		return false;
	return !scanner->top_is_root || strcmp(visit->path, ".") != 0 ||
	       (strcmp(entry->name, "proc") != 0 && strcmp(entry->name, "sys") != 0);
}

static bool goes_deeper(const struct scanner *scanner, const struct visit *visit,
			const struct state *state, const char *name)
{
	if (pattern_of(scanner, state)->reach == SCAN_STOPS)
		return false;
	if (!scanner->scan->sources || visit->through_link)
		return true;

	AUTO(string) char *directory = path_join(scanner->top, visit->path);
	AUTO(string) char *path = path_join(directory, name);

	return protect_is_exposed(scanner->scan->sources, path);
}

static void consider(struct scanner *scanner, const struct visit *visit, const struct entry *entry)
{
	bool is_open = is_open_to_any(scanner, visit, entry);
	bool is_node_modules = is_open && strcmp(entry->name, "node_modules") == 0;

	VEC_EACH (state, &visit->states) {
		const char *part = part_of(scanner, state);

		if (!pattern_part_is_any_depth(part)) {
			if (pattern_part_matches(part, entry->name))
				advance(scanner, visit, state, entry);
		} else if (is_open &&
			   (!is_node_modules || pattern_of(scanner, state)->enters_node_modules) &&
			   (state->depth < scanner->depth ||
			    goes_deeper(scanner, visit, state, entry->name))) {
			uint64_t depth = MIN(state->depth, scanner->depth) + 1;

			add_state(scanner, (struct state){ state->pattern, state->part, depth });
		}
	}
	if (scanner->below.count > 0)
		VEC_PUSH(&scanner->waiting,
			 (struct visit){ path_join(visit->path, entry->name),
					 visit->through_link || entry->type == DT_LNK,
					 take_states(scanner) });
}

static int consider_listing(struct scanner *scanner, const struct visit *visit, int directory)
{
	struct fd_entries entries = { .fd = directory };

	for (const struct dirent64 *found; (found = fd_entries_next(&entries));) {
		struct entry entry = { directory, found->d_name, found->d_type };

		if (entry.type == DT_UNKNOWN)
			entry.type = type_at(directory, entry.name, AT_SYMLINK_NOFOLLOW);
		consider(scanner, visit, &entry);
	}
	return entries.length < 0 ? -1 : 0;
}

static int consider_names(struct scanner *scanner, const struct visit *visit, int directory)
{
	AUTO(strings) struct strings asked = { 0 };

	VEC_EACH (state, &visit->states) {
		struct entry entry = { directory, part_of(scanner, state), DT_UNKNOWN };

		if (strings_contain(&asked, entry.name))
			continue;
		strings_add(&asked, entry.name);
		entry.type = type_at(directory, entry.name, AT_SYMLINK_NOFOLLOW);
		if (entry.type != DT_UNKNOWN)
			consider(scanner, visit, &entry);
		else if (errno != ENOENT && errno != ENAMETOOLONG)
			return -1;
	}
	return 0;
}

static int open_visit(const struct scanner *scanner, const struct visit *visit, const char *suffix,
		      int flags)
{
	AUTO(string) char *path = xasprintf("%s%s", visit->path, suffix);

	if (!visit->through_link)
		return fd_open(scanner->top_fd, path, flags | O_DIRECTORY);
	return open_through_links(scanner, path, flags | O_DIRECTORY);
}

/* An earlier run may have closed a directory just to get what is in it past this search. */
static void note_closed(struct scanner *scanner, const struct visit *visit)
{
	bool is_dead = errno == ENOTCONN;
	AUTO(fd) int directory = open_visit(scanner, visit, "", O_PATH);
	struct stat status;

	if (directory < 0 || fd_stat(directory, &status) < 0 ||
	    (!is_dead && status.st_uid != geteuid() &&
	     faccessat(directory, "", X_OK, AT_EMPTY_PATH | AT_EACCESS) < 0))
		return;
	VEC_EACH (state, &visit->states)
		if (!only_looks(scanner, state))
			add_match(scanner, visit, ".",
				  (struct scan_match){ state->pattern, NULL, true,
						       SCAN_CLOSED_DIRECTORY });
}

static void note_unseen(struct scanner *scanner, const struct visit *visit)
{
	VEC_EACH (state, &visit->states) {
		struct scan_pattern *pattern = &scanner->scan->patterns.items[state->pattern];

		if (!pattern->gave_up)
			add_missed(scanner, visit, ".",
				   (struct scan_match){ state->pattern, NULL, true,
							SCAN_UNSEEN_DIRECTORY });
		pattern->gave_up = true;
	}
}

static int visit_directory(struct scanner *scanner, const struct visit *visit)
{
	bool needs_listing = false;
	bool is_look = true;

	VEC_EACH (state, &visit->states) {
		needs_listing |= pattern_part_is_wild(part_of(scanner, state));
		is_look &= only_looks(scanner, state);
	}
	if (is_look && scanner->looks++ >= MAX_LOOKS) {
		note_unseen(scanner, visit);
		return 0;
	}

	/* By way of ".", so that one which can be listed but not entered counts as closed. */
	AUTO(fd)
	int directory = open_visit(scanner, visit, "/.", needs_listing ? O_RDONLY : O_PATH);

	if (directory >= 0 && (needs_listing ? consider_listing(scanner, visit, directory)
					     : consider_names(scanner, visit, directory)) == 0)
		return 0;
	/* ENOTCONN: a FUSE mount whose server is gone, perhaps not for good. */
	if (errno == EACCES || errno == ENOTCONN)
		note_closed(scanner, visit);
	else if (errno != ENOENT && is_look)
		note_unseen(scanner, visit);
	else if (errno != ENOENT)
		return -1;
	return 0;
}

int pattern_scan_run(struct pattern_scan *scan, int top_fd, const char *top, uint64_t depth,
		     struct error *error)
{
	AUTO(scanner) struct scanner scanner = { .scan = scan, .top_fd = top_fd, .depth = depth };

	scanner.top = top;
	scanner.top_is_root = strcmp(top, "/") == 0;
	for (size_t i = 0; i < scan->patterns.count; i++)
		add_state(&scanner, (struct state){ .pattern = i });
	VEC_PUSH(&scanner.waiting, (struct visit){ xstrdup("."), false, take_states(&scanner) });
	while (scanner.waiting.count > 0) {
		AUTO(visit) struct visit visit = scanner.waiting.items[--scanner.waiting.count];

		if (visit_directory(&scanner, &visit) < 0) {
			error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't search %s in %s",
				    visit.path, top);
			return error_hint(
				error,
				"try again, or keep the patterns out of it: name their directories, without **");
		}
		if (scan->matches.count - scanner.missed > MAX_MATCHES) {
			error_set(error, ERROR_LIMIT_EXCEEDED,
				  "patterns match more than %d paths in %s", MAX_MATCHES, top);
			return error_hint(error, "name the directories that hold them");
		}
	}
	return 0;
}

void pattern_scan_cleanup(struct pattern_scan *scan)
{
	VEC_EACH (pattern, &scan->patterns)
		pattern_cleanup(&pattern->pattern);
	VEC_EACH (match, &scan->matches)
		free(match->path);
	free(scan->patterns.items);
	free(scan->matches.items);
}
