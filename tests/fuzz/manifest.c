/* Whatever the reader accepts is written back as the same bytes, and names nothing outside. */
#include "launcher/tree/manifest.h"

#include <string.h>

#include "base/path.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	AUTO(error) struct error error = { 0 };
	AUTO(buffer) struct buffer input = { 0 };
	AUTO(buffer) struct buffer again = { 0 };
	AUTO(manifest_reader) struct manifest_reader reader = { .shown = "manifest" };
	int more;

	buffer_append(&input, data, size);
	buffer_printf(&again, MANIFEST_HEADER);
	reader.file = fmemopen(input.data, size, "r");
	if (!reader.file)
		abort();
	while ((more = manifest_read(&reader, &error)) > 0) {
		if (!path_within(reader.record.path, "."))
			abort();
		manifest_format(&reader.record, &again);
	}
	fclose(reader.file);
	if (more < 0 ? error.faults.count != 1
		     : again.length != size || memcmp(again.data, data, size) != 0)
		abort();
	return 0;
}
