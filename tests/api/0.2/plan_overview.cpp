// The public names of: plan_overview.
