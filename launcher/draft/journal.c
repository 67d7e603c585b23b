#include "launcher/draft/journal.h"

#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/user.h"
#include "launcher/draft/record.h"

static const char directory_name[] = "journals";

char *journal_temporary_name(const struct journal *journal, const struct swap *swap)
{
	return xasprintf(".pinwrap-%016llx-%td", journal->token, swap - journal->swaps.items);
}

void journal_format(const struct journal *journal, struct buffer *content)
{
	record_add(content, "pinwrap-journal %d %u %d %016llx %s", journal->lists_applied ? 2 : 1,
		   journal->phase, journal->keeps_draft, journal->token, journal->workspace_path);
	VEC_EACH (swap, &journal->swaps) {
		record_add(content, "swap %d %d %llu %s %s", swap->has_old, swap->has_new,
			   swap->inode, node_hash_text(&swap->stamp), swap->path);
	}
	VEC_EACH (step, &journal->modes) {
		record_add(content, "mode %d %o %o %s", step->is_new, step->before, step->after,
			   step->path);
	}
	VEC_EACH (path, &journal->applied)
		record_add(content, "applied %s", *path);
}

static bool parse_head(const char *text, struct journal *journal)
{
	unsigned long long format;
	unsigned long long phase;

	if (!text || !record_take_word(&text, "pinwrap-journal") ||
	    !record_take_number(&text, 10, &format) || format == 0 || format > DRAFT_FORMAT ||
	    !record_take_number(&text, 10, &phase) || phase > JOURNAL_APPLIED ||
	    !record_take_flag(&text, &journal->keeps_draft) ||
	    !record_take_number(&text, 16, &journal->token) || text[0] != '/')
		return false;
	journal->lists_applied = format > 1;
	journal->phase = (enum journal_phase)phase;
	journal->workspace_path = xstrdup(text);
	return true;
}

static bool parse_swap(const char *text, struct journal *journal)
{
	struct swap swap = { 0 };

	if (!record_take_word(&text, "swap") || !record_take_flag(&text, &swap.has_old) ||
	    !record_take_flag(&text, &swap.has_new) ||
	    !record_take_number(&text, 10, &swap.inode) || !node_take_hash(&text, &swap.stamp) ||
	    !record_is_path(text))
		return false;
	swap.path = xstrdup(text);
	VEC_PUSH(&journal->swaps, swap);
	return true;
}

static bool parse_mode_step(const char *text, struct journal *journal)
{
	struct mode_step step = { 0 };

	if (!record_take_word(&text, "mode") || !record_take_flag(&text, &step.is_new) ||
	    !record_take_mode(&text, &step.before) || !record_take_mode(&text, &step.after) ||
	    !(record_is_path(text) || strcmp(text, ".") == 0))
		return false;
	step.path = xstrdup(text);
	VEC_PUSH(&journal->modes, step);
	return true;
}

static bool parse_applied(const char *text, struct journal *journal)
{
	if (!journal->lists_applied || !record_take_word(&text, "applied") || !record_is_path(text))
		return false;
	strings_add(&journal->applied, text);
	return true;
}

bool journal_parse(const struct buffer *content, struct journal *journal)
{
	const char *record = record_next(content, NULL);

	if (!parse_head(record, journal))
		return false;
	while ((record = record_next(content, record)))
		if (!parse_swap(record, journal) && !parse_mode_step(record, journal) &&
		    !parse_applied(record, journal))
			return false;
	return true;
}

void journal_cleanup(struct journal *journal)
{
	VEC_EACH (swap, &journal->swaps)
		free(swap->path);
	VEC_EACH (step, &journal->modes)
		free(step->path);
	strings_cleanup(&journal->applied);
	free(journal->swaps.items);
	free(journal->modes.items);
	free(journal->workspace_path);
	*journal = (struct journal){ 0 };
}

void journal_names(struct strings *names)
{
	AUTO(fd) int parent = user_state_find(directory_name);

	if (parent >= 0)
		fd_list(parent, names);
}

int journal_save(const struct draft *draft, const struct journal *journal, struct error *error)
{
	AUTO(fd) int parent = user_state_open(directory_name, error);
	AUTO(buffer) struct buffer content = { 0 };

	if (parent < 0)
		return -1;
	journal_format(journal, &content);
	return store_write(draft, parent, draft->name, &content, true, error);
}

int journal_load(const struct draft *draft, struct journal *journal, struct error *error)
{
	AUTO(fd) int parent = user_state_open(directory_name, error);
	AUTO(buffer) struct buffer content = { 0 };

	if (parent < 0)
		return -1;
	if (fd_read_file(parent, draft->name, SIZE_MAX, &content) < 0)
		return errno == ENOENT
			       ? 0
			       : error_errno(error, ERROR_IO, "can't read the journal of draft %s",
					     draft->name);

	const char *head = content.data;

	if (record_take_word(&head, "pinwrap-journal") &&
	    store_take_format(draft, "journal", &head, error) < 0)
		return -1;
	return journal_parse(&content, journal) ? 1 : store_damaged(draft, "journal", error);
}

int journal_remove(const struct draft *draft, struct error *error)
{
	AUTO(fd) int parent = user_state_open(directory_name, error);

	if (parent < 0)
		return -1;
	if (unlinkat(parent, draft->name, 0) < 0 && errno != ENOENT)
		return error_errno(error, ERROR_IO, "can't remove the journal of draft %s",
				   draft->name);
	return 0;
}

int journal_lock_orphans(bool alone)
{
	AUTO(fd) int parent = user_state_find(directory_name);

	return flock(parent, alone ? LOCK_EX | LOCK_NB : LOCK_SH) < 0 ? -1 : fd_steal(&parent);
}

int journal_check_none(const struct draft *draft, struct error *error)
{
	AUTO(fd) int parent = user_state_find(directory_name);

	if (parent < 0 || faccessat(parent, draft->name, F_OK, 0) < 0)
		return 0;
	error_set(error, ERROR_DRAFT_REFUSED, "an apply of draft %s is unfinished", draft->name);
	return error_hint(error,
			  "mend what \"pinwrap list\" says of it, or give it up with "
			  "\"pinwrap discard %s\"",
			  draft->name);
}
