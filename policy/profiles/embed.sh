#!/bin/sh
# Prints the C table that holds the given profiles.
set -eu

echo '#include "policy/profile.h"'
echo 'const struct profile_text profile_texts[] = {'
for file; do
	printf '{ "%s", ""\n' "$(basename "$file" .ini)"
	LC_ALL=C sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' "$file"
	echo '},'
done
echo '{ 0 } };'
