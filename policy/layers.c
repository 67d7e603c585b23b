#include "policy/layers.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/profile.h"
#include "policy/reader.h"
#include "policy/value.h"

struct gatherer {
	struct policy *policy;
	struct layers *layers;
	struct error *error;
	/* A file counts once, which also ends a cycle of includes. */
	VEC(struct stat) files;
	struct strings built_ins;
	unsigned depth;
	enum policy_base base;
};

/* NOLINTBEGIN(misc-no-recursion): includes nest, at most LAYERS_MAX_DEPTH deep. */
static void add_layer(struct gatherer *gatherer, struct layer layer);

static void add_text(struct gatherer *gatherer, const char *name, const char *text, size_t length,
		     struct layer layer)
{
	struct strings *origins = &gatherer->policy->origins;

	strings_add(origins, name);
	reader_parse(text, length, origins->items[origins->count - 1], &layer.statements,
		     gatherer->error);
	add_layer(gatherer, layer);
}

static void add_built_in(struct gatherer *gatherer, const char *name)
{
	if (strings_contain(&gatherer->built_ins, name))
		return;

	const char *text = profile_built_in(name);
	AUTO(string) char *origin = xasprintf("profile:%s", name);
	struct layer layer = { .directory = xstrdup(gatherer->policy->directory),
			       .built_in = text };

	strings_add(&gatherer->built_ins, name);
	add_text(gatherer, origin, text, strlen(text), layer);
}

static int refuse_file(const char *path, struct error *error)
{
	if (errno == EFBIG) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "the policy is larger than 1 MiB: %s", path);
		error_hint(error, "split it, and \"include\" the parts");
	} else {
		error_errno(error, ERROR_SOURCE_UNAVAILABLE, "can't read the policy %s", path);
		error_hint(error,
			   "name a file that you can read, or a profile from \"pinwrap list\"");
	}
	return error_path(error, path);
}

/* Returns 1 if the file is new, and 0 if it counts already. */
static int admit_file(struct gatherer *gatherer, const char *path, const struct stat *status,
		      bool may_be_pipe)
{
	struct error *error = gatherer->error;

	VEC_EACH (file, &gatherer->files)
		if (fd_same_file(file, status))
			return 0;
	if (!S_ISREG(status->st_mode) &&
	    !(may_be_pipe && (S_ISFIFO(status->st_mode) || S_ISCHR(status->st_mode)))) {
		error_set(error, ERROR_SOURCE_TYPE, "the policy is not a regular file: %s", path);
		error_hint(error, "name an INI file; only -p takes a pipe");
	} else if (gatherer->depth > LAYERS_MAX_DEPTH + 1) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "includes are more than %d deep at %s",
			  LAYERS_MAX_DEPTH, path);
		error_hint(error, "include it from a file nearer the top");
	} else if (gatherer->files.count == LAYERS_MAX_FILES) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "the policy has more than %d files at %s",
			  LAYERS_MAX_FILES, path);
		error_hint(error, "join some of them");
	} else {
		VEC_PUSH(&gatherer->files, *status);
		return 1;
	}
	return error_path(error, path);
}

static int add_file(struct gatherer *gatherer, const char *path, bool may_be_pipe)
{
	struct policy *policy = gatherer->policy;
	/* O_PATH, so that a FIFO planted here can't block the open. */
	AUTO(fd) int found = open(path, O_PATH | O_CLOEXEC);
	struct stat status;

	if (found < 0 || fstat(found, &status) < 0)
		return refuse_file(path, gatherer->error);

	int admitted = admit_file(gatherer, path, &status, may_be_pipe);

	if (admitted <= 0)
		return admitted;

	AUTO(fd) int fd = fd_reopen(found, O_RDONLY | O_NOCTTY);
	AUTO(buffer) struct buffer text = { 0 };
	/* A pipe or a here-document lies in no directory. */
	bool has_place = S_ISREG(status.st_mode) && status.st_nlink > 0;
	AUTO(string) char *real = has_place ? fd_path(found) : NULL;

	if (fd < 0 || (has_place && !real) || fd_read_all(fd, READER_MAX_FILE, &text) < 0)
		return refuse_file(path, gatherer->error);

	bool by_descriptor = path_within(path, "/dev/fd") || path_within(path, "/dev/stdin") ||
			     path_within(path, "/proc");
	const char *near = policy->directory[1] ? path_below(path, policy->directory) : NULL;
	struct layer layer = { .directory = real ? path_parent(real) : xstrdup(policy->directory) };

	if (real)
		strings_add(&policy->files, by_descriptor ? real : path);
	add_text(gatherer, near ? near : path, text.data, text.length, layer);
	return 0;
}

static int refuse_profile(const char *name, struct error *error)
{
	AUTO(profile_entries) struct profile_entries known = { 0 };
	struct suggestion suggestion = { .word = name };

	profile_list(&known);
	VEC_EACH (entry, &known)
		text_suggest(&suggestion, entry->name);
	error_set(error, ERROR_POLICY_VALUE, "there is no profile \"%s\"", name);
	if (suggestion.best)
		return error_hint(error, "did you mean \"%s\"?", suggestion.best);
	return error_hint(error, "\"pinwrap list\" names the profiles; a file is written ./%s",
			  name);
}

static int add_profile(struct gatherer *gatherer, const char *name, bool from_built_in)
{
	AUTO(string) char *path = from_built_in ? NULL : profile_user_file(name);

	if (path && !profile_is_reserved(name))
		return add_file(gatherer, path, false);
	if (!profile_built_in(name))
		return refuse_profile(name, gatherer->error);
	if (path) {
		error_set(gatherer->error, ERROR_POLICY_CONFLICT,
			  "\"%s\" is both a built-in profile and %s", name, path);
		error_path(gatherer->error, path);
		return error_hint(gatherer->error, "rename your file, or name it by its path");
	}
	add_built_in(gatherer, name);
	return 0;
}

static int add_include(struct gatherer *gatherer, const struct value_context *context)
{
	AUTO(string) char *name = NULL;

	if (value_expand(context, EXPAND_TEXT, &name) < 0)
		return -1;
	if (!name[0]) {
		error_set(gatherer->error, ERROR_POLICY_VALUE, "an include can't be empty");
		return error_hint(gatherer->error, "name a file or a profile, or drop the line");
	}
	if (!strchr(name, '/') && !text_ends_with(name, ".ini"))
		return add_profile(gatherer, name, context->layer->built_in);

	AUTO(string) char *path = NULL;

	if (value_host_path(context, name, false, &path) < 0)
		return -1;
	return add_file(gatherer, path, context->layer->literal);
}

static int choose_base(struct gatherer *gatherer, const struct value_context *context,
		       const struct statement **earlier)
{
	AUTO(string) char *name = NULL;

	if (value_expand(context, EXPAND_TEXT, &name) < 0)
		return -1;

	int base = keys_find_choice(context->statement->key, name, gatherer->error);

	if (base < 0)
		return -1;
	if (*earlier && gatherer->base != (enum policy_base)base)
		return value_refuse_conflict("base", (*earlier)->origin, gatherer->error);
	gatherer->base = (enum policy_base)base;
	*earlier = context->statement;
	return 0;
}

/* Takes over the layer. Its includes come first, so that its own base overrules theirs. */
static void add_layer(struct gatherer *gatherer, struct layer layer)
{
	struct value_context context = { .policy = gatherer->policy,
					 .layer = &layer,
					 .error = gatherer->error };
	const struct statement *base = NULL;
	size_t earlier = gatherer->error->faults.count;

	gatherer->depth++;
	VEC_EACH (statement, &layer.statements) {
		if (statement->key->type != KEY_INCLUDE)
			continue;
		if (statements_give_up(gatherer->error, earlier, statement->origin))
			break;
		context.statement = statement;
		if (add_include(gatherer, &context) < 0)
			error_at(gatherer->error, statement->origin);
	}
	gatherer->depth--;
	VEC_EACH (statement, &layer.statements) {
		context.statement = statement;
		if (statement->key->type == KEY_BASE && choose_base(gatherer, &context, &base) < 0)
			error_at(gatherer->error, statement->origin);
	}
	VEC_PUSH(gatherer->layers, layer);
}
/* NOLINTEND(misc-no-recursion) */

static void layer_cleanup(struct layer *layer)
{
	statements_cleanup(&layer->statements);
	free(layer->directory);
}

static bool holds_built_in(const struct layers *layers, const char *text)
{
	VEC_EACH (layer, layers)
		if (layer->built_in == text)
			return true;
	return false;
}

void layers_gather(struct statements *flags, struct policy *policy, struct layers *layers,
		   struct error *error)
{
	struct layers named = { 0 };
	struct gatherer gatherer = { .policy = policy, .layers = &named, .error = error };

	add_layer(&gatherer, (struct layer){ .statements = *flags,
					     .directory = xstrdup(policy->directory),
					     .literal = true });
	*flags = (struct statements){ 0 };

	/* Only now is the base known. It goes first, even if it was named later on as well. */
	strings_cleanup(&gatherer.built_ins);
	gatherer.layers = layers;
	if (gatherer.base != BASE_NONE)
		add_built_in(&gatherer, gatherer.base == BASE_SYSTEM ? "system" : "default");
	VEC_EACH (layer, &named) {
		if (layer->built_in && holds_built_in(layers, layer->built_in))
			layer_cleanup(layer);
		else
			VEC_PUSH(layers, *layer);
	}
	free(named.items);
	free(gatherer.files.items);
	strings_cleanup(&gatherer.built_ins);
}

void layers_cleanup(struct layers *layers)
{
	VEC_EACH (layer, layers)
		layer_cleanup(layer);
	free(layers->items);
}
