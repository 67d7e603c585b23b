/* Recognises the syntax of shells and of other formats in a value, and translates it. */
#pragma once

#include "base/buffer.h"

enum foreign_syntax {
	FOREIGN_NONE,
	FOREIGN_QUOTES,
	FOREIGN_ARRAY,
	FOREIGN_REGEX,
	FOREIGN_BRACES,
	FOREIGN_LIST,
	FOREIGN_UNEXPANDED,
	FOREIGN_BACKSLASH,
	FOREIGN_BRACKET,
	FOREIGN_WILDCARD,
};

struct foreign_value {
	const char *text;
	bool is_pattern;
	bool expands; /* "~" and variables have their meaning in it */
};

struct foreign_reading {
	enum foreign_syntax syntax;
	struct strings meant; /* the values that would say the same; none if it can't tell */
	bool is_doubtful;     /* ordinary names look like this too */
};

/* `reading` starts zeroed. */
void foreign_read(struct foreign_value value, struct foreign_reading *reading);
void foreign_reading_cleanup(struct foreign_reading *reading);
