/* The doctor's checks. One that fails adds a fault, whose hint is the remedy. */
#pragma once

#include "launcher/tree/scratch.h"

/* What checks leave for later ones. */
struct check_context {
	char *bwrap;
	struct scratch scratch; /* holds the trials' workspace and their state directory */
	char *workspace;
	char *detail; /* a check that passes may say more than its row does */
};

/* What every run stands on. */
int check_bubblewrap(struct check_context *context, struct error *error);
int check_user_namespaces(struct check_context *context, struct error *error);
int check_proc(struct check_context *context, struct error *error);
int check_apparmor(struct check_context *context, struct error *error);
int check_landlock(struct check_context *context, struct error *error);

/* By real runs. */
int check_run(struct check_context *context, struct error *error);
int check_seccomp(struct check_context *context, struct error *error);
int check_state(struct check_context *context, struct error *error);
int check_protection(struct check_context *context, struct error *error);
int check_overlays(struct check_context *context, struct error *error);
int check_drafts(struct check_context *context, struct error *error);
int check_git(struct check_context *context, struct error *error);
int check_sampling(struct check_context *context, struct error *error);
int check_cgroup(struct check_context *context, struct error *error);
int check_network(struct check_context *context, struct error *error);
