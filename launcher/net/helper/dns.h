/* The sandbox's name server. It answers from the rules alone, and never asks another. */
#pragma once

#include "launcher/net/helper/helper.h"

int dns_serve(struct helper *helper, struct error *error);
