// The library's version, for the preprocessor.
#pragma once

#define REGRAFT_VERSION_MAJOR 0
#define REGRAFT_VERSION_MINOR 2
#define REGRAFT_VERSION_PATCH 0
