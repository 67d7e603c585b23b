#include "launcher/git/allowlist.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"

/* clang-format off */
/* The first row that matches decides. `names` has a space on either side of each; NULL is any. */
static const struct row {
	const char *section; /* with its subsection, for fnmatch() */
	const char *names;
	enum git_setting_class class;
} rows[] = {
	{ "user",       " name email useconfigonly ", GIT_SETTING_IDENTITY },
	{ "author",     " name email ", GIT_SETTING_IDENTITY },
	{ "committer",  " name email ", GIT_SETTING_IDENTITY },

	{ "commit",     " gpgsign ", GIT_SETTING_SIGNING },
	{ "tag",        " gpgsign forcesignannotated ", GIT_SETTING_SIGNING },

	{ "filter.lfs", " clean smudge process ", GIT_SETTING_ALLOWED },
	{ "filter.*",   " clean smudge process ", GIT_SETTING_WITHHELD },
	{ "merge.*",    " driver ", GIT_SETTING_WITHHELD },
	{ "trailer.*",  " cmd command ", GIT_SETTING_WITHHELD },
	{ "core",       " hookspath ", GIT_SETTING_WITHHELD },
	{ "url.*",      " insteadof pushinsteadof ", GIT_SETTING_WITHHELD },

	{ "advice",     NULL, GIT_SETTING_ALLOWED },
	{ "alias",      NULL, GIT_SETTING_ALLOWED },
	{ "am",         " keepcr threeway messageid ", GIT_SETTING_ALLOWED },
	{ "apply",      " whitespace ignorewhitespace ", GIT_SETTING_ALLOWED },
	{ "blame",      " date coloring ignorerevsfile showemail ", GIT_SETTING_ALLOWED },
	{ "branch",     " autosetupmerge autosetuprebase sort ", GIT_SETTING_ALLOWED },
	{ "checkout",   " defaultremote guess workers ", GIT_SETTING_ALLOWED },
	{ "clean",      " requireforce ", GIT_SETTING_ALLOWED },
	{ "clone",      " defaultremotename ", GIT_SETTING_ALLOWED },
	{ "color",      NULL, GIT_SETTING_ALLOWED },
	{ "color.*",    NULL, GIT_SETTING_ALLOWED },
	{ "column",     NULL, GIT_SETTING_ALLOWED },
	{ "commit",     " cleanup status verbose ", GIT_SETTING_ALLOWED },
	{ "core",       " abbrev autocrlf checkroundtripencoding commentchar commentstring"
			" compression eol filemode ignorecase logallrefupdates precomposeunicode"
			" quotepath safecrlf sharedrepository symlinks whitespace ",
			GIT_SETTING_ALLOWED },
	{ "diff",       " algorithm colormoved colormovedws context ignoresubmodules"
			" indentheuristic interhunkcontext mnemonicprefix noprefix relative"
			" renamelimit renames submodule wserrorhighlight ", GIT_SETTING_ALLOWED },
	{ "fetch",      " all fsckobjects parallel prune prunetags recursesubmodules ",
			GIT_SETTING_ALLOWED },
	{ "format",     " pretty signoff ", GIT_SETTING_ALLOWED },
	{ "gc",         " auto pruneexpire reflogexpire reflogexpireunreachable"
			" worktreepruneexpire ", GIT_SETTING_ALLOWED },
	{ "gc.*",       " reflogexpire reflogexpireunreachable ", GIT_SETTING_ALLOWED },
	{ "grep",       " column extendedregexp fullname linenumber patterntype ",
			GIT_SETTING_ALLOWED },
	{ "help",       " autocorrect ", GIT_SETTING_ALLOWED },
	{ "i18n",       " commitencoding logoutputencoding ", GIT_SETTING_ALLOWED },
	{ "init",       " defaultbranch defaultobjectformat defaultrefformat ",
			GIT_SETTING_ALLOWED },
	{ "lfs",        " concurrenttransfers fetchexclude fetchinclude locksverify ",
			GIT_SETTING_ALLOWED },
	{ "log",        " abbrevcommit date decorate follow mailmap showroot ",
			GIT_SETTING_ALLOWED },
	{ "maintenance", " auto ", GIT_SETTING_ALLOWED },
	{ "merge",      " autostash branchdesc conflictstyle defaulttoupstream directoryrenames ff"
			" log renamelimit renames renormalize stat suppressdest verifysignatures ",
			GIT_SETTING_ALLOWED },
	{ "notes",      " displayref mergestrategy rewritemode rewriteref ", GIT_SETTING_ALLOWED },
	{ "notes.rewrite", " amend rebase ", GIT_SETTING_ALLOWED },
	{ "pretty",     NULL, GIT_SETTING_ALLOWED },
	{ "protocol",   " allow version ", GIT_SETTING_ALLOWED },
	{ "protocol.*", " allow ", GIT_SETTING_ALLOWED },
	{ "pull",       " autostash ff rebase twohead ", GIT_SETTING_ALLOWED },
	{ "push",       " autosetupremote default followtags recursesubmodules"
			" useforceifincludes ", GIT_SETTING_ALLOWED },
	{ "rebase",     " abbreviatecommands autosquash autostash backend forkpoint"
			" instructionformat missingcommitscheck rebasemerges stat updaterefs ",
			GIT_SETTING_ALLOWED },
	{ "remote",     " pushdefault ", GIT_SETTING_ALLOWED },
	{ "rerere",     " autoupdate enabled ", GIT_SETTING_ALLOWED },
	{ "revert",     " reference ", GIT_SETTING_ALLOWED },
	{ "safe",       " barerepository directory ", GIT_SETTING_ALLOWED },
	{ "stash",      " index showincludeuntracked showpatch showstat ", GIT_SETTING_ALLOWED },
	{ "status",     " branch relativepaths renames short showstash showuntrackedfiles"
			" submodulesummary ", GIT_SETTING_ALLOWED },
	{ "submodule",  " fetchjobs recurse ", GIT_SETTING_ALLOWED },
	{ "tag",        " sort ", GIT_SETTING_ALLOWED },
	{ "trailer",    " ifexists ifmissing separators where ", GIT_SETTING_ALLOWED },
	{ "trailer.*",  " ifexists ifmissing key where ", GIT_SETTING_ALLOWED },
	{ "transfer",   " fsckobjects ", GIT_SETTING_ALLOWED },
	{ "worktree",   " guessremote userelativepaths ", GIT_SETTING_ALLOWED },
};
/* clang-format on */

enum git_setting_class git_allowlist_classify(const struct git_setting *setting)
{
	const char *dot = strrchr(setting->key, '.');
	AUTO(string) char *section = xstrndup(setting->key, (size_t)(dot - setting->key));
	AUTO(string) char *name = xasprintf(" %s ", dot + 1);

	/* A line of shell can hold a token. */
	if (strcmp(section, "alias") == 0 && setting->value[0] == '!')
		return GIT_SETTING_IGNORED;
	/* A remote may be given as its URL, with a password. */
	if (strcmp(section, "remote") == 0 && strchr(setting->value, ':'))
		return GIT_SETTING_IGNORED;
	/* The usual way to keep one's own side of a merge. */
	if (text_starts_with(section, "merge.") && strcmp(setting->value, "true") == 0)
		return GIT_SETTING_ALLOWED;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (rows[i].section[0] == section[0] && fnmatch(rows[i].section, section, 0) == 0 &&
		    (!rows[i].names || strstr(rows[i].names, name)))
			return rows[i].class;
	return GIT_SETTING_IGNORED;
}
