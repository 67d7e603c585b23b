#include "policy/layers.h"

#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/profile.h"
#include "policy/reader.h"
#include "policy/value.h"

/* Gathers one of the three parts: the base, the project's layers, or those that the flags name. */
struct gatherer {
	struct policy *policy;
	struct project *project; /* where files come from; NULL for the disk */
	const char *directory;   /* where the paths of built-in profiles start */
	struct error *error;
	struct layers layers;
	/* For each layer: the canonical path of its file, or its profile's origin, or "". */
	struct strings identities;
	/* A file counts once, which also ends a cycle of includes. */
	VEC(struct stat) files;
	struct strings begun; /* identities */
	unsigned depth;
	enum policy_base base;
	bool names_base;
};

/* NOLINTBEGIN(misc-no-recursion): includes nest, at most LAYERS_MAX_DEPTH deep. */
static void add_layer(struct gatherer *gatherer, struct layer layer, const char *identity);

static void parse(struct gatherer *gatherer, const char *name, const char *text, size_t length,
		  struct layer *layer)
{
	struct strings *origins = &gatherer->policy->origins;

	strings_add(origins, name);
	reader_parse(text, length, origins->items[origins->count - 1], &layer->statements,
		     gatherer->error);
}

static void add_built_in(struct gatherer *gatherer, const char *name)
{
	AUTO(string) char *origin = xasprintf("profile:%s", name);

	if (strings_contain(&gatherer->begun, origin))
		return;

	const char *text = profile_built_in(name);
	struct layer layer = { .directory = xstrdup(gatherer->directory), .built_in = text };

	strings_add(&gatherer->begun, origin);
	parse(gatherer, origin, text, strlen(text), &layer);
	add_layer(gatherer, layer, origin);
}

/* `real` is NULL for what lies in no directory. */
static void add_text(struct gatherer *gatherer, const char *path, const char *real,
		     const struct buffer *text)
{
	const char *current = gatherer->policy->directory;
	const char *near = current[1] ? path_below(path, current) : NULL;
	struct layer layer = { .directory = real ? path_parent(real) : xstrdup(current) };

	parse(gatherer, near ? near : path, text->data, text->length, &layer);
	add_layer(gatherer, layer, real ? real : "");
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

static int refuse_type(const char *path, struct error *error)
{
	error_set(error, ERROR_SOURCE_TYPE, "the policy is not a regular file: %s", path);
	error_hint(error, "name an INI file; only -p takes a pipe");
	return error_path(error, path);
}

static int check_room(const struct gatherer *gatherer, const char *path, size_t files)
{
	struct error *error = gatherer->error;

	if (gatherer->depth > LAYERS_MAX_DEPTH + 1) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "includes are more than %d deep at %s",
			  LAYERS_MAX_DEPTH, path);
		error_hint(error, "include it from a file nearer the top");
	} else if (files == LAYERS_MAX_FILES) {
		error_set(error, ERROR_LIMIT_EXCEEDED, "the policy has more than %d files at %s",
			  LAYERS_MAX_FILES, path);
		error_hint(error, "join some of them");
	} else {
		return 0;
	}
	return error_path(error, path);
}

/* Returns 1 if the file is new, and 0 if it counts already. */
static int admit_file(struct gatherer *gatherer, const char *path, const struct stat *status,
		      bool may_be_pipe)
{
	VEC_EACH (file, &gatherer->files)
		if (fd_same_file(file, status))
			return 0;
	if (!S_ISREG(status->st_mode) &&
	    !(may_be_pipe && (S_ISFIFO(status->st_mode) || S_ISCHR(status->st_mode))))
		return refuse_type(path, gatherer->error);
	if (check_room(gatherer, path, gatherer->files.count) < 0)
		return -1;
	VEC_PUSH(&gatherer->files, *status);
	return 1;
}

static struct project_file *get_project_file(struct gatherer *gatherer, const char *path)
{
	struct project *project = gatherer->project;
	struct project_file *file = project_find(project, path);

	if (file)
		return file;
	if (project->read_trusted) {
		project_refuse(project, path, "was no part of it", gatherer->error);
		return NULL;
	}
	if (check_room(gatherer, path, project->files.count) < 0)
		return NULL;
	file = project_read(project, path);
	if (!file)
		(errno == EINVAL ? refuse_type : refuse_file)(path, gatherer->error);
	return file;
}

/* It counts once by its canonical path: by its inode, a new hard link could drop a layer. */
static int add_project_file(struct gatherer *gatherer, const char *path)
{
	struct project_file *file = get_project_file(gatherer, path);

	if (!file)
		return -1;
	if (!file->is_used)
		strings_add(&gatherer->policy->files, path);
	file->is_used = true;
	if (strings_contain(&gatherer->begun, file->real))
		return 0;
	strings_add(&gatherer->begun, file->real);
	add_text(gatherer, path, file->real, &file->text);
	return 0;
}

static int add_file(struct gatherer *gatherer, const char *path, bool may_be_pipe)
{
	if (gatherer->project)
		return add_project_file(gatherer, path);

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

	if (real)
		strings_add(&gatherer->policy->files, by_descriptor ? real : path);
	add_text(gatherer, path, real, &text);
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
	gatherer->names_base = true;
	*earlier = context->statement;
	return 0;
}

/* Takes over the layer. Its includes come first, so that its own base overrules theirs. */
static void add_layer(struct gatherer *gatherer, struct layer layer, const char *identity)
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
	VEC_PUSH(&gatherer->layers, layer);
	strings_add(&gatherer->identities, identity);
}
/* NOLINTEND(misc-no-recursion) */

static void layer_cleanup(struct layer *layer)
{
	statements_cleanup(&layer->statements);
	free(layer->directory);
}

static void gatherer_cleanup(struct gatherer *gatherer)
{
	free(gatherer->layers.items);
	free(gatherer->files.items);
	strings_cleanup(&gatherer->identities);
	strings_cleanup(&gatherer->begun);
}

/* Moves the layers to the end of `all`, but for those that count already. */
static void append(struct layers *all, struct strings *identities, struct gatherer *part)
{
	for (size_t i = 0; i < part->layers.count; i++) {
		const char *identity = part->identities.items[i];

		if (identity[0] && strings_contain(identities, identity)) {
			layer_cleanup(&part->layers.items[i]);
		} else {
			VEC_PUSH(all, part->layers.items[i]);
			strings_add(identities, identity);
		}
	}
}

/* Whether the last "path" of [workspace], if a file or a flag has one, is not `directory`. */
static bool names_other_workspace(const struct gatherer *named, const char *directory)
{
	AUTO(error) struct error found_again_later = { 0 };
	struct value_context last = { .policy = named->policy, .error = &found_again_later };

	VEC_EACH (layer, &named->layers) {
		VEC_EACH (statement, &layer->statements) {
			if (layer->built_in || statement->heading.name ||
			    statement->key->type != KEY_PATH ||
			    statement->key->field !=
				    offsetof(struct policy, workspace.mount.source))
				continue;
			last.layer = layer;
			last.statement = statement;
		}
	}
	if (!last.statement)
		return false;

	AUTO(string) char *text = NULL;
	AUTO(string) char *path = NULL;

	if (value_expand(&last, EXPAND_TEXT, &text) < 0 || !text[0] ||
	    value_host_path(&last, text, false, &path) < 0)
		return true;

	AUTO(string) char *real = realpath(path, NULL);

	return strcmp(real ? real : path, directory) != 0;
}

static enum project_use use_of(const struct gatherer *named, const char *directory)
{
	if (named->base != BASE_DEFAULT)
		return PROJECT_OTHER_BASE;
	return names_other_workspace(named, directory) ? PROJECT_OTHER_WORKSPACE : PROJECT_APPLIES;
}

static void add_project(struct gatherer *gatherer)
{
	struct project *project = gatherer->project;
	size_t earlier = gatherer->error->faults.count;

	if (project->read_trusted && project->read_trusted(project, gatherer->error) < 0)
		return;
	/* As deep as a file that a flag names. */
	gatherer->depth = 1;
	add_project_file(gatherer, project->path);
	/* As when a variable in an include has another value. */
	VEC_EACH (file, &project->files)
		if (!file->is_used && gatherer->error->faults.count == earlier)
			project_refuse(project, file->path, "is no longer included",
				       gatherer->error);
}

void layers_gather(struct statements *flags, struct project *project, struct policy *policy,
		   struct layers *layers, struct error *error)
{
	struct gatherer blank = { .policy = policy,
				  .directory = policy->directory,
				  .error = error };
	AUTO(gatherer) struct gatherer named = blank;
	AUTO(gatherer) struct gatherer own = blank;
	AUTO(gatherer) struct gatherer base = blank;
	AUTO(string) char *directory = project ? path_parent(project->path) : NULL;
	AUTO(strings) struct strings identities = { 0 };

	add_layer(&named,
		  (struct layer){ .statements = *flags,
				  .directory = xstrdup(policy->directory),
				  .literal = true },
		  "");
	*flags = (struct statements){ 0 };
	if (project)
		project->use = use_of(&named, directory);
	if (project && project->use == PROJECT_APPLIES) {
		own.project = project;
		/* So the base's "path = ." makes the project's directory the workspace. */
		own.directory = base.directory = directory;
		add_project(&own);
	}

	/* Only now is the base known. It goes first, even if it was named later on as well. */
	enum policy_base chosen = named.names_base ? named.base : own.base;

	if (chosen != BASE_NONE)
		add_built_in(&base, chosen == BASE_SYSTEM ? "system" : "default");
	append(layers, &identities, &base);
	append(layers, &identities, &own);
	append(layers, &identities, &named);
}

void layers_cleanup(struct layers *layers)
{
	VEC_EACH (layer, layers)
		layer_cleanup(layer);
	free(layers->items);
}
