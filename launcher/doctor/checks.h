/* The doctor's checks. One that fails adds a fault, whose hint is the remedy. */
#pragma once

#include "launcher/tree/scratch.h"

/* What checks leave for later ones. */
struct clinic {
	char *bwrap;
	struct scratch scratch; /* holds the trials' workspace and their state directory */
	char *workspace;
	char *detail; /* a check that passes may say more than its row does */
};

/* What every run stands on. */
int check_bubblewrap(struct clinic *clinic, struct error *error);
int check_user_namespaces(struct clinic *clinic, struct error *error);
int check_proc(struct clinic *clinic, struct error *error);
int check_apparmor(struct clinic *clinic, struct error *error);
int check_landlock(struct clinic *clinic, struct error *error);

/* By real runs. */
int check_run(struct clinic *clinic, struct error *error);
int check_seccomp(struct clinic *clinic, struct error *error);
int check_state(struct clinic *clinic, struct error *error);
int check_protection(struct clinic *clinic, struct error *error);
int check_overlays(struct clinic *clinic, struct error *error);
int check_drafts(struct clinic *clinic, struct error *error);
int check_git(struct clinic *clinic, struct error *error);
int check_sampling(struct clinic *clinic, struct error *error);
int check_cgroup(struct clinic *clinic, struct error *error);
int check_network(struct clinic *clinic, struct error *error);
