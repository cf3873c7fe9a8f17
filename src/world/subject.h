// Which of a world's parts a picture should be of.
#pragma once

#include "world/parts.h"

// Drops a ground or a backdrop that dwarfs the rest, and strays. Some part always stays. Only ratios of lengths count,
// so the unit does not matter.
bool keep_subject(Context *cx, Parts *parts);
