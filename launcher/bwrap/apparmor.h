/* The remedy where AppArmor grants user namespaces only by a profile, as on Ubuntu. */
#pragma once

#include "base/error.h"

/* Adds a hint that ends in a line of shell, which gives this very program a profile. */
int apparmor_hint(struct error *error);
