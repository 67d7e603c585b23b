#include "launcher/git/config.h"

#include <ctype.h>
#include <string.h>

#include "base/fd.h"
#include "launcher/mount/resolve.h"

/* About what a setting takes in memory, beside its text. */
enum {
	SETTING_BYTES = 128
};

static const char blanks[] = " \t\r";

static const char *parse_name(const char *at, const char *marks, struct buffer *key)
{
	for (; isalnum((unsigned char)*at) || (*at && strchr(marks, *at)); at++)
		buffer_append(key, &(char){ (char)tolower((unsigned char)*at) }, 1);
	return at + strspn(at, blanks);
}

static const char *parse_section(const char *at, struct buffer *section)
{
	buffer_truncate(section, 0);
	at = parse_name(at, "-.", section);
	if (*at == '"') {
		buffer_append(section, ".", 1);
		for (at++; *at && *at != '"' && *at != '\n'; at++) {
			at += *at == '\\' && at[1] && at[1] != '\n';
			buffer_append(section, at, 1);
		}
		at += *at == '"';
	}
	buffer_append(section, ".", 1);
	return at + (*at == ']');
}

static char unescape(char letter)
{
	static const char letters[] = "ntb";
	const char *known = strchr(letters, letter);

	if (known)
		return "\n\t\b"[known - letters];
	return letter;
}

static const char *parse_value(const char *at, struct buffer *value)
{
	bool quoted = false;
	size_t without_blanks = 0;

	for (at += strspn(at, blanks); *at && *at != '\n' && (quoted || !strchr("#;", *at)); at++) {
		if (*at == '\\' && (at[1] == '\n' || (at[1] == '\r' && at[2] == '\n'))) {
			at = strchr(at, '\n');
			continue;
		}

		bool is_blank = !quoted && strchr(blanks, *at);

		if (*at == '"')
			quoted = !quoted;
		else if (*at == '\\' && at[1])
			buffer_append(value, &(char){ unescape(*++at) }, 1);
		else
			buffer_append(value, at, 1);
		without_blanks = is_blank ? without_blanks : value->length;
	}
	buffer_truncate(value, without_blanks);
	return at;
}

static const char *parse_setting(const char *at, const struct buffer *section,
				 struct git_config *config)
{
	struct buffer key = { 0 };
	struct buffer value = { 0 };

	buffer_append(&key, section->data, section->length);
	at = parse_name(at, "-", &key);
	if (*at == '=') {
		at = parse_value(at + 1, &value);
	} else {
		buffer_printf(&value, "true");
		at = strchrnul(at, '\n');
	}
	VEC_PUSH(&config->settings, (struct git_setting){ buffer_take(&key), buffer_take(&value) });
	return at;
}

bool git_config_parse(struct git_config *config, const char *text)
{
	AUTO(buffer) struct buffer section = { 0 };
	size_t spelled_out = 0;

	config->bytes += strlen(text);
	for (const char *at = text; *at;) {
		if (*at == '[') {
			at = parse_section(at + 1, &section);
		} else if (isalpha((unsigned char)*at) && section.length > 0) {
			spelled_out += section.length + SETTING_BYTES;
			config->bytes += section.length + SETTING_BYTES;
			if (spelled_out > 2 * (size_t)GIT_LARGEST_FILE)
				return false;
			at = parse_setting(at, &section, config);
		} else {
			at = *at == '#' || *at == ';' ? strchrnul(at, '\n') : at + 1;
		}
	}
	return true;
}

void git_config_add(struct git_config *config, const char *key, const char *value)
{
	VEC_PUSH(&config->settings, (struct git_setting){ xstrdup(key), xstrdup(value) });
}

int git_read_text(const char *path, struct buffer *text)
{
	AUTO(resolved) struct resolved resolved = RESOLVED_NONE;

	if (resolve_path(path, &resolved) < 0)
		return -1;
	return fd_read_file(AT_FDCWD, resolved.path, GIT_LARGEST_FILE, text);
}

int git_config_read(struct git_config *config, const char *path)
{
	AUTO(buffer) struct buffer text = { 0 };

	if (git_read_text(path, &text) < 0)
		return -1;
	errno = EFBIG;
	return git_config_parse(config, text.data) ? 0 : -1;
}

const char *git_config_get(const struct git_config *config, const char *key)
{
	for (size_t i = config->settings.count; i-- > 0;)
		if (strcmp(config->settings.items[i].key, key) == 0)
			return config->settings.items[i].value;
	return NULL;
}

bool git_config_is_true(const char *value)
{
	return value && (strcasecmp(value, "true") == 0 || strcasecmp(value, "yes") == 0 ||
			 strcasecmp(value, "on") == 0 || strtol(value, NULL, 10) != 0);
}

char *git_config_subsection(const char *key, const char *section, const char *name)
{
	const char *first = strchr(key, '.'), *last = strrchr(key, '.');

	if (first == last || strncmp(key, section, (size_t)(first - key)) != 0 ||
	    section[first - key] || (name && strcmp(last + 1, name) != 0))
		return NULL;
	return xstrndup(first + 1, (size_t)(last - first - 1));
}

static void print_quoted(struct buffer *text, const char *from, const char *end)
{
	buffer_append(text, "\"", 1);
	for (; from < end; from++) {
		if (strchr("\"\\\n", *from))
			buffer_append(text, "\\", 1);
		buffer_append(text, *from == '\n' ? "n" : from, 1);
	}
	buffer_append(text, "\"", 1);
}

void git_config_print(struct buffer *text, const char *key, const char *value)
{
	const char *first = strchr(key, '.'), *last = strrchr(key, '.');

	buffer_printf(text, "[%.*s%s", (int)(first - key), key, first == last ? "" : " ");
	if (first != last)
		print_quoted(text, first + 1, last);
	buffer_printf(text, "]\n\t%s = ", last + 1);
	print_quoted(text, value, strchr(value, '\0'));
	buffer_append(text, "\n", 1);
}

void git_config_cleanup(struct git_config *config)
{
	VEC_EACH (setting, &config->settings) {
		free(setting->key);
		free(setting->value);
	}
	free(config->settings.items);
}
