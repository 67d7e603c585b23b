/* The doctor's checks. One that fails adds a fault, whose hint is the remedy. */
#pragma once

#include "base/buffer.h"
#include "launcher/tree/scratch.h"

/* What earlier checks found or made, for later ones to use. */
struct check_context {
	const struct strings *policies; /* given with -p */
	char *bwrap;
	struct scratch scratch; /* holds the trials' workspace and their state directory */
	char *workspace;
	char *detail; /* if set by a check that passes, replaces its usual message */
};

/* Checks of what every run needs. */
int check_bubblewrap(struct check_context *context, struct error *error);
int check_user_namespaces(struct check_context *context, struct error *error);
int check_proc(struct check_context *context, struct error *error);
int check_apparmor(struct check_context *context, struct error *error);
int check_landlock(struct check_context *context, struct error *error);

/* Checks that start pinwrap. */
int check_run(struct check_context *context, struct error *error);
int check_seccomp(struct check_context *context, struct error *error);
int check_state(struct check_context *context, struct error *error);
int check_protection(struct check_context *context, struct error *error);
int check_overlays(struct check_context *context, struct error *error);
int check_drafts(struct check_context *context, struct error *error);
int check_git(struct check_context *context, struct error *error);
int check_image(struct check_context *context, struct error *error);
int check_as_root(struct check_context *context, struct error *error);
int check_nesting(struct check_context *context, struct error *error);
int check_named(struct check_context *context, struct error *error);
int check_sampling(struct check_context *context, struct error *error);
int check_cgroup(struct check_context *context, struct error *error);
int check_network(struct check_context *context, struct error *error);
int check_credentials(struct check_context *context, struct error *error);
int check_policy(struct check_context *context, struct error *error);
