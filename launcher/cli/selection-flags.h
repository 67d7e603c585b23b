/* The options that `diff` and `apply` share, so that both mean the same changes by them. */
#pragma once

#include "launcher/cli/command.h"
#include "launcher/draft/review.h"

extern const struct flag selection_flags[];

/* Opens the draft that the first operand names, and gives its selected changes. */
int selection_flags_load(const struct arguments *arguments, bool only_reads, struct draft **draft,
			 struct changes *changes, struct error *error);
/* Refuses them, and any of the `others`, which end in NULL: --branch takes commits whole. */
int selection_flags_refuse(const struct arguments *arguments, const char *const *others,
			   struct error *error);
/* As they were given, each after a space, for a shell. The caller frees it. */
char *selection_flags_text(const struct arguments *arguments);
