/* Which of the user's settings may enter a sandbox. None that does holds a secret by design. */
#pragma once

#include "launcher/git/config.h"

enum git_setting_class {
	GIT_SETTING_IGNORED,
	GIT_SETTING_ALLOWED,
	GIT_SETTING_IDENTITY,
	GIT_SETTING_SIGNING,  /* allowed if the sandbox can sign, and else withheld */
	GIT_SETTING_WITHHELD, /* stays out, though it changes what is committed */
};

enum git_setting_class git_allowlist_classify(const struct git_setting *setting);
