// Reads the file of the option `backends`.
#include "driver/backends_file.hpp"
