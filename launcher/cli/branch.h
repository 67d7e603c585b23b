/* `diff --branch` and `apply --branch`. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/draft/patch.h"
#include "launcher/draft/preflight.h"

int branch_diff(const struct arguments *arguments, enum patch_form form, struct error *error);
int branch_apply(const struct arguments *arguments, const struct preflight_options *options,
		 struct error *error);
