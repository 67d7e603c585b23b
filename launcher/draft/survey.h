/*
 * Tells, after a run, whether the host may have changed a path during it. What exists has a change
 * time. What is missing has none, so the top of the workspace is listed before the run, as far as
 * a fixed budget goes; deeper down, a missing name is in doubt if its directory changed.
 */
#pragma once

#include <stdbool.h>
#include <time.h>

#include "base/memory.h"

struct survey;

/* Starts the clock, and lists. */
struct survey *survey_take(int workspace);
/* For a run of which only the start is known. */
struct survey *survey_since(struct timespec start);
struct timespec survey_start(const struct survey *survey);
/* Returns once every further change gets a later time than the start. */
void survey_wait(const struct survey *survey);
bool survey_doubts(const struct survey *survey, int workspace, const char *path);
void survey_free(struct survey *survey);
DEFINE_AUTO(survey, struct survey *, survey_free)
