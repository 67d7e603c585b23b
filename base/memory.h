/* Allocation that can't fail, ownership by scope, and growable arrays. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* The object of `type` whose `member` is at `pointer`. */
#define CONTAINER_OF(pointer, type, member) \
	((type *)(void *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* AUTO(name) calls name_cleanup(&variable) when the variable's scope ends. */
#define AUTO(name) __attribute__((cleanup(name##_cleanup)))

/* Defines AUTO(name) for a pointer that `release` frees. */
#define DEFINE_AUTO(name, type, release)                         \
	static inline void name##_cleanup(typeof(type) *pointer) \
	{                                                        \
		if (*pointer)                                    \
			release(*pointer);                       \
	}

/* Moves a pointer out of a variable that owns it. */
#define STEAL(pointer)                               \
	({                                           \
		typeof(pointer) stolen_ = (pointer); \
		(pointer) = NULL;                    \
		stolen_;                             \
	})

DEFINE_AUTO(string, char *, free)

/* These end the program when memory runs out. The caller frees what they return. */
_Noreturn void memory_exhausted(void);
void *xcalloc(size_t count, size_t size);
void *xreallocarray(void *memory, size_t count, size_t size);
char *xstrdup(const char *text);
char *xstrndup(const char *text, size_t length);
char *xasprintf(const char *format, ...) PRINTF(1);
char *xvasprintf(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

/* A growable array, empty when zeroed. Its owner frees `items`. */
#define VEC(type)                    \
	struct {                     \
		typeof(type) *items; \
		size_t count;        \
		size_t capacity;     \
	}

/* Appends an item and gives its address, which is good until the next push. */
#define VEC_PUSH(vec, ...)                                                                       \
	({                                                                                       \
		typeof(vec) vec_ = (vec);                                                        \
		typeof(*vec_->items) item_ = (__VA_ARGS__);                                      \
		if (vec_->count == vec_->capacity) {                                             \
			vec_->capacity = vec_->capacity ? 2 * vec_->capacity : 8;                \
			vec_->items = xreallocarray(vec_->items, vec_->capacity, sizeof(item_)); \
		}                                                                                \
		vec_->items[vec_->count] = item_;                                                \
		&vec_->items[vec_->count++];                                                     \
	})

/* Declares `item`, a pointer to each element in turn. The body must not push. */
#define VEC_EACH(item, vec)                                \
	for (typeof(*(vec)->items) *(item) = (vec)->items; \
	     (item) && (item) < (vec)->items + (vec)->count; (item)++)
