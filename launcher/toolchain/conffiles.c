#include "launcher/toolchain/conffiles.h"

#include <nettle/base16.h>
#include <nettle/md5.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "launcher/tree/nettle-version.h"

enum {
	LARGEST_DATABASE = 256 << 20
};

/* The sections of Debian's archive that hold languages. */
static const char *const sections[] = {
	"cli-mono", "devel", "gnu-r", "golang", "haskell", "interpreters", "java", "javascript",
	"lisp",     "math",  "ocaml", "perl",   "php",     "python",       "ruby", "rust",
};

struct reader {
	struct conffiles *conffiles;
	struct strings runtimes; /* the packages of those sections */
	struct strings own;      /* the entries of /etc in which one of them has a file */
	struct strings foreign;  /* and those in which another package has */
};

static void reader_cleanup(struct reader *reader)
{
	strings_cleanup(&reader->runtimes);
	strings_cleanup(&reader->own);
	strings_cleanup(&reader->foreign);
}

static bool is_runtime_section(const char *section)
{
	const char *slash = strrchr(section, '/');

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (strcmp(slash ? slash + 1 : section, sections[i]) == 0)
			return true;
	return false;
}

static void add_file(struct reader *reader, const char *package, const char *path, const char *md5)
{
	static const char etc[] = "/etc/";
	bool is_runtime = strings_contain(&reader->runtimes, package);
	struct strings *tops = is_runtime ? &reader->own : &reader->foreign;

	if (!text_starts_with(path, etc))
		return;

	AUTO(string) char *top = xstrndup(path, strlen(etc) + strcspn(path + strlen(etc), "/"));

	if (!strings_contain(tops, top))
		strings_take(tops, STEAL(top));
	if (is_runtime)
		VEC_PUSH(&reader->conffiles->files,
			 (struct conffile){ xstrdup(path), xstrdup(md5) });
}

/* Empty if the file can't be read. The caller frees it. */
static char *read_database(const char *path)
{
	AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO(buffer) struct buffer text = { 0 };

	return fd < 0 || fd_read_all(fd, LARGEST_DATABASE, &text) < 0 ? xstrdup("")
								      : buffer_take(&text);
}

/* dpkg writes a package's fields in a fixed order: the name, the section, the files. */
static void read_dpkg(struct reader *reader, char *text)
{
	const char *package = "", *field = "";

	for (char *next = text, *line; (line = strsep(&next, "\n"));) {
		field = line[0] == ' ' ? field : line;
		if (text_starts_with(line, "Package: ")) {
			package = line + strlen("Package: ");
		} else if (text_starts_with(line, "Section: ")) {
			if (is_runtime_section(line + strlen("Section: ")))
				strings_add(&reader->runtimes, package);
		} else if (line[0] == ' ' && strcmp(field, "Conffiles:") == 0) {
			AUTO(strings) struct strings words = { 0 };

			strings_split(&words, line, " ");
			if (words.count >= 2)
				add_file(reader, package, words.items[0], words.items[1]);
		}
	}
}

/* ucf keeps the files that a package's scripts install: "PACKAGE PATH", and "MD5 PATH". */
static void read_ucf(struct reader *reader, const char *registry, const char *hashfile)
{
	AUTO(strings) struct strings owners = { 0 };
	AUTO(strings) struct strings hashes = { 0 };

	strings_split(&owners, registry, " \t\n");
	strings_split(&hashes, hashfile, " \t\n");
	for (size_t i = 0; i + 1 < owners.count; i += 2)
		for (size_t j = 0; j + 1 < hashes.count; j += 2)
			if (strcmp(hashes.items[j + 1], owners.items[i + 1]) == 0)
				add_file(reader, owners.items[i], owners.items[i + 1],
					 hashes.items[j]);
}

void conffiles_parse(struct conffiles *conffiles, char *status, const char *registry,
		     const char *hashfile)
{
	AUTO(reader) struct reader reader = { .conffiles = conffiles };

	read_dpkg(&reader, status);
	read_ucf(&reader, registry, hashfile);
	VEC_EACH (top, &reader.own)
		if (!strings_contain(&reader.foreign, *top))
			strings_add(&conffiles->tops, *top);
}

void conffiles_read(struct conffiles *conffiles)
{
	AUTO(string) char *status = read_database(CONFFILES_DPKG);
	AUTO(string) char *registry = read_database("/var/lib/ucf/registry");
	AUTO(string) char *hashfile = read_database(CONFFILES_UCF);

	conffiles_parse(conffiles, status, registry, hashfile);
}

bool conffiles_match(const struct conffiles *conffiles, const char *path,
		     const struct buffer *content)
{
	struct md5_ctx context;
	uint8_t digest[MD5_DIGEST_SIZE];
	char hex[BASE16_ENCODE_LENGTH(MD5_DIGEST_SIZE) + 1] = "";

	md5_init(&context);
	md5_update(&context, content->length,
		   (const uint8_t *)(content->data ? content->data : ""));
	md5_digest(&context, DIGEST_LENGTH(sizeof(digest)) digest);
	base16_encode_update(hex, sizeof(digest), digest);
	VEC_EACH (file, &conffiles->files)
		if (strcmp(file->path, path) == 0 && strcmp(file->md5, hex) == 0)
			return true;
	return false;
}

void conffiles_cleanup(struct conffiles *conffiles)
{
	VEC_EACH (file, &conffiles->files) {
		free(file->path);
		free(file->md5);
	}
	free(conffiles->files.items);
	strings_cleanup(&conffiles->tops);
}
