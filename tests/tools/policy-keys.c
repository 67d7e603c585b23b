/* Prints the key table: a section, a key and its choices on each line. */
#include <stdio.h>

#include "policy/keys.h"

int main(void)
{
	for (const struct section *section = keys_sections; section->name; section++) {
		for (const struct key *key = section->keys; key->name; key++) {
			printf("%s %s", section->name, key->name);
			for (const char *const *choice = key->choices; choice && *choice; choice++)
				printf(" %s", *choice);
			printf("\n");
		}
	}
	return 0;
}
