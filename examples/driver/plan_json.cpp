// Writes a partition plan as JSON.
#include "driver/plan_json.hpp"
