#include "launcher/mount/refusal.h"

#include "base/path.h"
#include "base/text.h"
#include "launcher/mount/protect.h"

/* Only a pattern's hide can be cancelled, so any other on the same path decides the hint. */
static void hint_at_hidden(const struct sources *sources, const char *path, struct error *error)
{
	AUTO(strings) struct strings flags = { 0 };

	VEC_EACH (hidden, &sources->protections) {
		if (hidden->kind != PROTECT_HIDE || !path_within(path, hidden->path))
			continue;
		if (!text_starts_with(hidden->reason, "hide = ")) {
			error_hint(error, "no sandbox may reach it; mount a copy");
			return;
		}

		AUTO(string)
		char *flag = protect_spell(sources, "show", hidden->path, (struct origin){ 0 });

		if (!strings_contain(&flags, flag))
			strings_add(&flags, flag);
	}

	AUTO(string) char *all = strings_join(&flags, " ");

	error_hint(error,
		   "leave it out; or, if that is no secret, cancel the rule with \"show\": add %s",
		   all);
}

int refusal_hidden(const struct sources *sources, const struct source *source, const char *path,
		   const struct protection *hidden, struct error *error)
{
	AUTO(string) char *where = error_origin_text(hidden->from.origin);

	if (source->best_effort)
		return 0;
	error_set(error, ERROR_POLICY_CONFLICT, "can't mount %s: %s is hidden (%s, %s)", path,
		  hidden->path, hidden->reason, where);
	hint_at_hidden(sources, hidden->path, error);
	error_path(error, path);
	return error_at(error, source->from.origin);
}

int refusal_read_only_image(const struct source *image, const struct protection *protection,
			    struct error *error)
{
	error_set(error, ERROR_POLICY_CONFLICT, "can't write the image: %s is read-only (%s)",
		  protection->path, protection->reason);
	error_hint(error, "leave out that rule, or \"mode = rw\"");
	error_path(error, image->path);
	return error_at(error, protection->from.origin);
}

int refusal_missing(const struct source *source, const struct mount_op *above, struct error *error)
{
	if (source->best_effort)
		return 0;

	AUTO(string) char *on_host = source_host_path(above->source, source->target);
	AUTO(string) char *parent = path_parent(on_host);
	AUTO(string) char *word = text_quote(on_host);
	AUTO(string) char *parent_word = text_quote(parent);

	error_set(error, ERROR_TARGET_INVALID,
		  "mount target %s does not exist, and %s is read-only", source->target,
		  above->target);
	if (source_is_directory(source))
		error_hint(error,
			   "choose another target, or make it on the host first: mkdir -p %s",
			   word);
	error_hint(error,
		   "choose another target, or make it on the host first: mkdir -p %s && touch %s",
		   parent_word, word);
	error_path(error, source->target);
	return error_at(error, source->from.origin);
}
