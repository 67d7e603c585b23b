/* JSON from users' bytes. The caller owns each value. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"

DEFINE_AUTO(json, json_t *, json_decref)

/* A string that is valid whatever the bytes, by text_utf8(); null for NULL. */
json_t *json_text(const char *text);
json_t *json_texts(const struct strings *list);
/* An object with code, message, hint, path, file and line. */
json_t *json_fault(const struct fault *fault);
/* Gives `object` the members "ok" and "faults", and returns it. */
json_t *json_add_faults(json_t *object, const struct error *error);
