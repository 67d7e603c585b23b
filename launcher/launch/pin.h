/* Opens and checks all that the policy mounts or protects. */
#pragma once

#include "launcher/gateway/gateway.h"
#include "launcher/git/git.h"

struct pin_request {
	const struct policy *policy; /* must outlive the sources */
	const char *resolv_conf;
	const char *network_status;
	const struct gateway *gateway;
	struct git *git;          /* is filled in */
	struct strings *withheld; /* likewise: the paths that stay out of /etc */
	bool is_draft;            /* a draft lies over the workspace */
	bool may_create;          /* else nothing is written */
};

/*
 * The two steps. The first pins all that bwrap may mount, and sets `*out` in any case. Both go on
 * after a fault, so as to list them all.
 */
int pin_main_sources(const struct pin_request *request, struct sources **out, struct error *error);
int pin_other_sources(const struct pin_request *request, struct sources *sources,
		      struct error *error);
