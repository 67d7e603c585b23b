#include "launcher/trace/renames.h"

static struct finding *add(struct findings *findings, enum finding_kind kind,
			   const struct unmoved *entry, uint64_t time)
{
	return VEC_PUSH(findings, (struct finding){ .kind = kind,
						    .subject = xstrdup(entry->path),
						    .cause = xstrdup(entry->cause),
						    .time = time });
}

void renames_conclude(const struct renamer *renamer, const struct seccomp_policy *policy,
		      uint64_t time, struct findings *findings)
{
	VEC_EACH (entry, &renamer->unmoved) {
		if (!policy->rename_directories.value)
			finding_offer(add(findings, FINDING_RENAME_OFF, entry, time), "seccomp",
				      "rename-directories", "yes",
				      &policy->rename_directories.from);
		if (policy->nested_sandboxes.value)
			finding_offer(add(findings, FINDING_RENAME_NESTED, entry, time), "seccomp",
				      "nested-sandboxes", "no", &policy->nested_sandboxes.from);
	}
}
