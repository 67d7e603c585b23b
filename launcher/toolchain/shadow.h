/* Tools for which the sandbox's PATH would find another program than the user's does. */
#pragma once

#include "launcher/mount/plan.h"

/*
 * Adds the names that may be such: those with a namesake inside, in the directories that PATH has
 * ahead of /usr/bin and the sandbox lacks. It makes no system call if there is no such directory.
 */
void shadow_list_suspects(const struct policy *policy, const struct plan *plan,
			  struct strings *tools);
/* Whether the tool is a link in one of the other directories there, and so may lead outside. */
bool shadow_is_link(const struct policy *policy, const struct plan *plan, const char *tool);

/* The program that the sandbox runs in place of the user's, or NULL. The caller frees it. */
char *shadow_find(const struct policy *policy, const struct plan *plan, const char *tool);
/* Whether the sandbox's PATH finds the program that the user's does. */
bool shadow_is_users(const struct policy *policy, const struct plan *plan, const char *tool);
bool shadow_is_on_path(const struct policy *policy, const struct plan *plan, const char *directory);
