#include "launcher/json.h"

#include "base/text.h"

json_t *json_text(const char *text)
{
	AUTO(string) char *valid = text ? text_utf8(text) : NULL;

	return valid ? json_string(valid) : json_null();
}

json_t *json_texts(const struct strings *list)
{
	json_t *array = json_array();

	VEC_EACH (text, list)
		json_array_append_new(array, json_text(*text));
	return array;
}

json_t *json_fault(const struct fault *fault)
{
	return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o}", "code", error_code_name(fault->code),
			 "message", json_text(fault->message), "hint", json_text(fault->hint),
			 "path", json_text(fault->path), "file", json_text(fault->file), "line",
			 fault->line ? json_integer(fault->line) : json_null());
}

json_t *json_add_faults(json_t *object, const struct error *error)
{
	json_t *faults = json_array();

	VEC_EACH (fault, &error->faults)
		json_array_append_new(faults, json_fault(fault));
	json_object_set_new(object, "ok", json_pack("b", error->faults.count == 0));
	json_object_set_new(object, "faults", faults);
	return object;
}
