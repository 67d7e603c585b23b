#include "launcher/net/helper/notes.h"

#include <stdio.h>
#include <string.h>

#include "base/fd.h"

void notes_add(struct notes *notes, enum note_kind kind, const char *host, uint16_t port,
	       const char *detail)
{
	struct note note = { .kind = NOTE_MORE };

	if (notes->written.count > MAX_NOTES)
		return;
	VEC_EACH (old, &notes->written) {
		if (old->kind == kind && old->port == port && strcmp(old->host, host) == 0)
			return;
	}
	if (notes->written.count < MAX_NOTES) {
		note.kind = kind;
		note.port = port;
		snprintf(note.host, sizeof(note.host), "%s", host);
		snprintf(note.detail, sizeof(note.detail), "%s", detail);
	}
	if (fd_write_all(notes->file, &note, sizeof(note)) == 0)
		VEC_PUSH(&notes->written, note);
}
