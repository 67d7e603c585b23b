/* What the kernel needs to start a file, and opens without a call of the command's. */
#pragma once

#include <stdbool.h>

struct executable {
	char *interpreter; /* of a script, or a program's loader; absolute, or NULL */
	bool is_script;
	bool is_32_bit;
};

/* `held` may be O_PATH. What is no readable program needs nothing. */
struct executable executable_read(int held);
